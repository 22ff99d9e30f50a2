//! What an exploration has to look for. A run of `explore/pages` alone makes no call for the rest.

use crate::case::check::{Check, GeneratedCheck, ProbeCheck};
use crate::case::{Body, Case};
use crate::model::about::Family;
use std::collections::HashSet;

#[derive(Clone, Default)]
pub(super) enum Focus {
    #[default]
    Everything,
    Only(HashSet<GeneratedCheck>),
}

impl Focus {
    pub fn of<'a>(cases: impl Iterator<Item = &'a Case>) -> Self {
        let mut checks = HashSet::new();
        for case in cases {
            match generated_check(case) {
                Some(check) if case.about.family == Family::Explore => {
                    checks.insert(check);
                }
                // These may find their fault in any call.
                Some(_) => return Self::Everything,
                None if case.watches() || case.through_check().is_some() => {
                    return Self::Everything;
                }
                None => {}
            }
        }
        if checks.is_empty() {
            Self::Everything
        } else {
            Self::Only(checks)
        }
    }

    pub fn includes(&self, check: GeneratedCheck) -> bool {
        match self {
            Self::Everything => true,
            Self::Only(checks) => checks.contains(&check),
        }
    }
}

fn generated_check(case: &Case) -> Option<GeneratedCheck> {
    match &case.body {
        Body::Check(named) if let Check::Probe(ProbeCheck::Generated(check)) = named.check => {
            Some(check)
        }
        _ => None,
    }
}
