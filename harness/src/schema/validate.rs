//! Validation that always ends, and says so when it could not reach a verdict.

use super::Dialect;
use super::refs::{Graph, Target};
use crate::base::json::{Json, pointer};
use crate::base::limits::SCHEMA_NODES;
use crate::base::text;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

const MOST_VIOLATIONS: usize = 20;
/// Recursion and backtracking can take any time, so such schemas work on a thread that can be left behind.
const PATIENCE: Duration = Duration::from_secs(5);
/// Validation recurses through the value, and along every chain of references.
const BASE_STACK_BYTES: usize = 16 << 20;
const STACK_BYTES_PER_REFERENCE: usize = 16 << 10;
/// A chain of this many references fits on any thread's stack.
const FEW_REFERENCES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Violation {
    /// Into the value.
    pub pointer: String,
    /// Into the schema.
    pub schema_pointer: String,
    pub message: String,
}

/// Every `Err` is a reason why no verdict can be given.
pub(crate) struct Validator {
    compiled: Arc<Compiled>,
    /// The stack of the thread that does its work, if it needs one.
    guard: Option<usize>,
    gave_up: AtomicBool,
}

struct Compiled {
    validator: jsonschema::Validator,
    /// Patterns of `patternProperties` that can backtrack.
    key_patterns: Vec<Pattern>,
}

impl Validator {
    /// Reads the schema in its own dialect, with `format` as an annotation.
    pub fn new(schema: &Json) -> Result<Self, String> {
        Self::build(schema, Dialect::of(schema)?, false)
    }

    /// Reads the schema in `dialect`, whatever its label says.
    pub fn build(schema: &Json, dialect: Dialect, assert_formats: bool) -> Result<Self, String> {
        let graph = Graph::new(schema, dialect);
        usable(&graph)?;
        let has_patterns = graph
            .nodes
            .iter()
            .any(|node| node.schema["pattern"].as_str().is_some_and(can_backtrack));
        let keys = graph
            .nodes
            .iter()
            .flat_map(|node| node.schema["patternProperties"].members());
        let key_patterns: Vec<Pattern> = keys
            .filter(|(key, _)| can_backtrack(key))
            .filter_map(|(key, _)| Pattern::new(key.as_str().into()).ok())
            .collect();
        let guarded = has_patterns
            || !key_patterns.is_empty()
            || graph.leads_to_cycle(0)
            || graph.reachable_references().count() > FEW_REFERENCES;
        let guard = guarded.then(|| {
            BASE_STACK_BYTES + graph.reachable_references().count() * STACK_BYTES_PER_REFERENCE
        });
        let mut value = schema.to_serde();
        if let Some(members) = value.as_object_mut() {
            members.shift_remove("$schema");
        }
        let validator = bounded(guard, move || {
            let mut options = jsonschema::options()
                .with_draft(dialect.draft())
                .should_validate_formats(assert_formats)
                .offline();
            if has_patterns {
                options = options.with_keyword("pattern", |_, pattern, _| {
                    Ok(Box::new(Pattern::new(pattern.clone())?))
                });
            }
            // `jsonschema` enforces these where the dialect has dropped them or leaves them to the reader.
            let content = ["contentEncoding", "contentMediaType"]
                .into_iter()
                .filter(|_| !assert_formats);
            for keyword in content.chain((dialect >= Dialect::Draft2019).then_some("dependencies"))
            {
                options = options.with_keyword(keyword, |_, _, _| Ok(Box::new(Annotation)));
            }
            options.build(&value).map_err(|error| {
                format!(
                    "it is not valid {} at `{}`: {}",
                    dialect.name(),
                    error.instance_path(),
                    describe(&error)
                )
            })
        })??;
        Ok(Self {
            compiled: Arc::new(Compiled {
                validator,
                key_patterns,
            }),
            guard,
            gave_up: AtomicBool::new(false),
        })
    }

    pub fn is_valid(&self, value: &Json) -> Result<bool, String> {
        self.run(value, |validator, value| validator.is_valid(value))
    }

    /// As [`Self::is_valid`], for a value that many validators share and that was converted once.
    pub fn accepts(&self, value: &Value) -> Result<bool, String> {
        if self.guard.is_some() {
            self.is_valid(&value.into())
        } else {
            Ok(self.compiled.validator.is_valid(value))
        }
    }

    /// The first few ways in which `value` breaks the schema; none when it is valid.
    pub fn violations(&self, value: &Json) -> Result<Vec<Violation>, String> {
        self.run(value, |validator, value| match validator.is_valid(value) {
            true => Vec::new(),
            false => validator
                .iter_errors(value)
                .take(MOST_VIOLATIONS)
                .map(|error| violation(&error))
                .collect(),
        })
    }

    fn run<T: Send + 'static>(
        &self,
        value: &Json,
        job: fn(&jsonschema::Validator, &Value) -> T,
    ) -> Result<T, String> {
        if self.gave_up.load(Ordering::Relaxed) {
            return Err(too_slow());
        }
        let (compiled, value) = (Arc::clone(&self.compiled), value.to_serde());
        let outcome = bounded(self.guard, move || {
            BACKTRACKED.set(false);
            compiled
                .key_patterns
                .iter()
                .for_each(|pattern| pattern.try_keys(&value));
            let verdict = job(&compiled.validator, &value);
            (!BACKTRACKED.get()).then_some(verdict)
        });
        outcome
            .inspect_err(|_| self.gave_up.store(true, Ordering::Relaxed))?
            .ok_or_else(|| "a `pattern` backtracks too much to be matched".to_owned())
    }
}

impl Drop for Validator {
    fn drop(&mut self) {
        // Freeing a long chain of references recurses as deeply as building it did.
        if self.guard.is_some()
            && let Ok(validator) = jsonschema::validator_for(&Value::Bool(true))
        {
            let empty = Arc::new(Compiled {
                validator,
                key_patterns: Vec::new(),
            });
            let compiled = std::mem::replace(&mut self.compiled, empty);
            let _ = bounded(self.guard, move || drop(compiled));
        }
    }
}

fn usable(graph: &Graph<'_>) -> Result<(), String> {
    for reference in graph.reachable_references() {
        let problem = match reference.target {
            Target::Local(_) => continue,
            // The validator carries the meta-schemas itself.
            Target::External if Dialect::from_label(reference.text).is_some() => continue,
            Target::External => "leads to another document, and nothing is fetched",
            Target::Dangling => "leads nowhere",
        };
        let at = pointer::join(&graph.nodes[reference.from].pointer, reference.keyword);
        return Err(format!(
            "the reference \"{}\" at `{at}` {problem}",
            text::clip(reference.text, 120)
        ));
    }
    match graph.inlined_size(0) > SCHEMA_NODES.get() {
        true => Err(format!(
            "with its references inlined it passes {SCHEMA_NODES}"
        )),
        false => Ok(()),
    }
}

fn too_slow() -> String {
    format!("validation did not end within {} s", PATIENCE.as_secs())
}

fn bounded<T: Send + 'static>(
    guard: Option<usize>,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    let Some(stack_bytes) = guard else {
        return Ok(job());
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(stack_bytes)
        .spawn(move || drop(sender.send(job())))
        .map_err(|error| format!("no thread could be started for validation: {error}"))?;
    receiver.recv_timeout(PATIENCE).map_err(|_| too_slow())
}

/// The ways in which a schema breaks its dialect's meta-schema.
pub(crate) fn meta_violations(schema: &Json, dialect: Dialect) -> Vec<Violation> {
    let validator = match dialect {
        Dialect::Draft4 => jsonschema::draft4::meta::validator(),
        Dialect::Draft6 => jsonschema::draft6::meta::validator(),
        Dialect::Draft7 => jsonschema::draft7::meta::validator(),
        Dialect::Draft2019 => jsonschema::draft201909::meta::validator(),
        Dialect::Draft2020 => jsonschema::draft202012::meta::validator(),
    };
    let schema = schema.to_serde();
    if validator.is_valid(&schema) {
        return Vec::new();
    }
    let mut violations: Vec<_> = validator
        .iter_errors(&schema)
        .take(200)
        .map(|error| violation(deepest(&error)))
        .collect();
    // Each vocabulary of 2020-12 repeats the same complaint.
    violations.dedup_by(|later, earlier| later.pointer == earlier.pointer);
    violations.truncate(MOST_VIOLATIONS);
    violations
}

/// Within a failed `anyOf`, the complaint that got furthest into the value.
fn deepest<'a, 'e>(error: &'a ValidationError<'e>) -> &'a ValidationError<'e> {
    let ValidationErrorKind::AnyOf { context } = error.kind() else {
        return error;
    };
    let depth = |error: &ValidationError<'_>| error.instance_path().as_str().len();
    let inner = context
        .iter()
        .flatten()
        .map(deepest)
        .max_by_key(|inner| depth(inner));
    inner
        .filter(|inner| depth(inner) > depth(error))
        .unwrap_or(error)
}

fn violation(error: &ValidationError<'_>) -> Violation {
    Violation {
        pointer: error.instance_path().to_string(),
        schema_pointer: error.schema_path().to_string(),
        message: describe(error),
    }
}

fn describe(error: &ValidationError<'_>) -> String {
    let value = text::brief(&Json::from(error.instance().as_ref()));
    text::clip(&error.masked_with(value).to_string(), 400)
}

/// A keyword that every value satisfies.
struct Annotation;

impl<'i> Keyword<'i> for Annotation {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        true
    }
}

thread_local! {
    static BACKTRACKED: Cell<bool> = const { Cell::new(false) };
}

/// Only look-around, back-references and word boundaries need the backtracking engine.
fn can_backtrack(pattern: &str) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!", "(?>"]
        .iter()
        .any(|group| pattern.contains(group))
        || pattern
            .split('\\')
            .skip(1)
            .any(|escape| escape.starts_with(|c| matches!(c, '1'..='9' | 'k' | 'b' | 'B')))
}

/// `pattern`, but noting when the engine gave up, which `jsonschema` reports as a plain mismatch.
struct Pattern(Arc<jsonschema::Validator>);

impl Pattern {
    fn new(pattern: Value) -> Result<Self, ValidationError<'static>> {
        // A server's tools share a few patterns, and compiling one costs more than the rest of a schema.
        static KEPT: Mutex<Vec<(Value, Arc<jsonschema::Validator>)>> = Mutex::new(Vec::new());
        const MOST_KEPT: usize = 64;
        let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = kept().iter().find(|(text, _)| *text == pattern) {
            return Ok(Self(Arc::clone(known)));
        }
        let compiled = Arc::new(
            jsonschema::options()
                .offline()
                .build(&serde_json::json!({ "pattern": pattern }))?,
        );
        let mut kept = kept();
        kept.truncate(MOST_KEPT - 1);
        kept.insert(0, (pattern, Arc::clone(&compiled)));
        Ok(Self(compiled))
    }

    fn try_keys(&self, value: &Value) {
        value
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|item| self.try_keys(item));
        for (key, member) in value.as_object().into_iter().flatten() {
            self.is_valid(&key.as_str().into());
            self.try_keys(member);
        }
    }
}

impl<'i> Keyword<'i> for Pattern {
    fn validate(&self, instance: &'i Value) -> Result<(), ValidationError<'i>> {
        self.0.validate(instance).inspect_err(|error| {
            if !matches!(error.kind(), ValidationErrorKind::Pattern { .. }) {
                BACKTRACKED.set(true);
            }
        })
    }

    fn is_valid(&self, instance: &'i Value) -> bool {
        self.validate(instance).is_ok()
    }
}
