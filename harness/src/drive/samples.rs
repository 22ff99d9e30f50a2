//! What a probe that passes has seen only in part, so that the summary can say so.

use crate::base::text;
use indexmap::{IndexMap, IndexSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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

#[derive(Default)]
struct Partial {
    lists: IndexMap<&'static str, Sample>,
    /// The forms of a rule on which the replies proved nothing.
    forms: IndexSet<&'static str>,
}

/// Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Samples(Arc<Mutex<Partial>>);

impl Samples {
    fn partial(&self) -> MutexGuard<'_, Partial> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note(&self, sample: Sample) {
        self.partial().lists.insert(sample.noun, sample);
    }

    pub fn note_unproven(&self, form: &'static str) {
        self.partial().forms.insert(form);
    }

    /// For a form that a later probe has tried in a way that does prove something.
    pub(super) fn note_proven(&self, form: &'static str) {
        self.partial().forms.shift_remove(form);
    }

    /// "the contents of 37 of 40 resources", and the like. Leaves it empty for the next run.
    pub fn take_left_out(&self) -> Vec<String> {
        let Partial { lists, forms } = std::mem::take(&mut *self.partial());
        let parts: Vec<String> = lists
            .into_iter()
            .map(|(noun, sample)| {
                format!(
                    "{} of {}",
                    sample.left_out,
                    text::count(sample.listed, noun)
                )
            })
            .collect();
        let contents =
            (!parts.is_empty()).then(|| format!("the contents of {}", parts.join(" and ")));
        contents
            .into_iter()
            .chain(forms.into_iter().map(str::to_owned))
            .collect()
    }
}
