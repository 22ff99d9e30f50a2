//! Notices when the regex engine gives up on a pattern.
//!
//! `^(a+)+\1$` takes exponential time on `aaaa…!`, so the engine stops. `jsonschema` counts that as
//! a mismatch, and under `not` a mismatch is a pass. We need to know that there was no verdict.

use super::instance::{Instance, Metered};
use super::meter::{self, Cutoff};
use crate::base::json::Json;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Keyword, ValidationError};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) const BACKTRACKING_GROUPS: [&str; 5] = ["(?=", "(?!", "(?<=", "(?<!", "(?>"];
const MOST_KEPT: usize = 64;

/// Only look-around, back-references and word boundaries need the backtracking engine.
pub(super) fn can_backtrack(pattern: &str) -> bool {
    let mut escapes = pattern.split('\\').skip(1);
    BACKTRACKING_GROUPS
        .iter()
        .any(|group| pattern.contains(group))
        || escapes.any(|escape| matches!(escape.chars().next(), Some('1'..='9' | 'k' | 'b' | 'B')))
}

/// The keyword `pattern`, but ending the validation when the engine gives up.
#[derive(Clone)]
pub(super) struct WatchedPattern(Arc<jsonschema::Validator<Metered>>);

/// The patterns that were compiled last, newest first. A server's tools share a few patterns, and
/// compiling one costs more than the rest of a schema.
fn kept() -> MutexGuard<'static, Vec<(Value, WatchedPattern)>> {
    static KEPT: Mutex<Vec<(Value, WatchedPattern)>> = Mutex::new(Vec::new());
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WatchedPattern {
    pub fn new(pattern: Value) -> Result<Self, ValidationError<'static>> {
        if let Some((_, known)) = kept().iter().find(|(text, _)| *text == pattern) {
            return Ok(known.clone());
        }
        let schema = json!({ "pattern": pattern });
        let compiled = Self(Arc::new(
            jsonschema::options_for::<Metered>()
                .offline()
                .build(&schema)?,
        ));
        let mut kept = kept();
        kept.truncate(MOST_KEPT - 1);
        kept.insert(0, (pattern, compiled.clone()));
        Ok(compiled)
    }

    /// Matches every key in the value, only to see whether the engine gives up on one. That is how
    /// a pattern of `patternProperties` is watched, which `jsonschema` matches by itself.
    pub fn try_keys(&self, value: &Json) {
        for item in value.items() {
            self.try_keys(item);
        }
        for (key, member) in value.members() {
            self.is_valid(Instance::root(&key.into()));
            self.try_keys(member);
        }
    }
}

impl<'i> Keyword<'i, Metered> for WatchedPattern {
    fn validate(&self, instance: Instance<'i>) -> Result<(), ValidationError<'i>> {
        self.0.validate(instance).inspect_err(|error| {
            let is_plain_mismatch = matches!(error.kind(), ValidationErrorKind::Pattern { .. });
            if !is_plain_mismatch {
                meter::stop(Cutoff::Backtracking);
            }
        })
    }

    fn is_valid(&self, instance: Instance<'i>) -> bool {
        self.validate(instance).is_ok()
    }
}
