//! The lists of which only some items were fetched, so that the summary can say so.

use crate::base::text;
use indexmap::IndexMap;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy)]
pub(super) struct Sample {
    noun: &'static str,
    left_out: usize,
    listed: usize,
}

impl Sample {
    /// None if every item was fetched.
    pub fn of(noun: &'static str, fetched: usize, listed: usize) -> Option<Self> {
        (fetched < listed).then(|| Self {
            noun,
            left_out: listed - fetched,
            listed,
        })
    }
}

/// Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Samples(Arc<Mutex<IndexMap<&'static str, Sample>>>);

impl Samples {
    pub(super) fn note(&self, sample: Sample) {
        let mut samples = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        samples.insert(sample.noun, sample);
    }

    /// "the contents of 37 of 40 resources". Leaves it empty for the next run.
    pub fn take_left_out(&self) -> Option<String> {
        let mut samples = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let parts: Vec<String> = samples
            .drain(..)
            .map(|(noun, sample)| {
                format!(
                    "{} of {}",
                    sample.left_out,
                    text::count(sample.listed, noun)
                )
            })
            .collect();
        (!parts.is_empty()).then(|| format!("the contents of {}", parts.join(" and ")))
    }
}
