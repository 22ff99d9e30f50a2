//! Validation that always ends, and says so when it could not reach a verdict.
//!
//! `Validator::new(&schema)?.is_valid(&value)` has three answers: `Ok(true)`, `Ok(false)`, and an
//! `Err` with a reason. A schema with recursion or backtracking can take any time, and nothing can
//! stop `jsonschema` once it runs. So such a schema is validated on a thread of its own, which is
//! left behind if it takes too long.

use super::backtracking::{self, WatchedPattern, can_backtrack};
use super::dialect::Dialect;
use super::refs::{Graph, Target};
use super::violation::{self, Violation};
use crate::base::json::Json;
use crate::base::limits::SCHEMA_NODES;
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(5);
/// Validation recurses through the value, and along every chain of references.
const BASE_STACK_BYTES: usize = 16 << 20;
const STACK_BYTES_PER_REFERENCE: usize = 16 << 10;
/// A chain of this many references fits on any thread's stack.
const FEW_REFERENCES: usize = 64;

/// Every `Err` is a reason why no verdict can be given.
pub(crate) struct Validator {
    engine: Arc<Engine>,
    runs_on: RunsOn,
    /// Once it has left a thread behind, it starts no more validations.
    gave_up: AtomicBool,
}

struct Engine {
    validator: jsonschema::Validator,
    /// Patterns of `patternProperties` that can backtrack.
    key_patterns: Vec<WatchedPattern>,
}

/// How `jsonschema` is to read a schema.
struct EngineOptions {
    dialect: Dialect,
    assert_formats: bool,
    /// Whether some `pattern` can backtrack.
    watch_patterns: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RunsOn {
    CallersThread,
    OwnThread { stack_bytes: usize },
}

impl Validator {
    /// Reads the schema in its own dialect, with `format` as an annotation.
    pub fn new(schema: &Json) -> Result<Self, String> {
        Self::in_dialect(schema, Dialect::of(schema)?)
    }

    /// As [`Self::new`], but in `dialect`, whatever the schema's label says.
    pub fn in_dialect(schema: &Json, dialect: Dialect) -> Result<Self, String> {
        let assert_formats = false;
        Self::build(schema, dialect, assert_formats)
    }

    /// Reads the schema in `dialect`. With `assert_formats`, a string must have its `format`.
    pub fn build(schema: &Json, dialect: Dialect, assert_formats: bool) -> Result<Self, String> {
        let graph = Graph::new(schema, dialect);
        check_references(&graph)?;
        let watch_patterns = graph
            .nodes
            .iter()
            .any(|node| node.schema["pattern"].as_str().is_some_and(can_backtrack));
        let key_patterns = backtracking_key_patterns(&graph);
        let references = graph.reachable_references().count();
        let may_be_slow = watch_patterns || !key_patterns.is_empty() || graph.leads_to_cycle(0);
        let runs_on = if may_be_slow || references > FEW_REFERENCES {
            let stack_bytes = BASE_STACK_BYTES + references * STACK_BYTES_PER_REFERENCE;
            RunsOn::OwnThread { stack_bytes }
        } else {
            RunsOn::CallersThread
        };
        let mut unlabelled = schema.to_serde();
        if let Some(members) = unlabelled.as_object_mut() {
            members.shift_remove("$schema");
        }
        let options = EngineOptions {
            dialect,
            assert_formats,
            watch_patterns,
        };
        let validator = runs_on.run(move || options.compile(&unlabelled))?;
        Ok(Self {
            engine: Arc::new(Engine {
                validator,
                key_patterns,
            }),
            runs_on,
            gave_up: AtomicBool::new(false),
        })
    }

    pub fn is_valid(&self, value: &Json) -> Result<bool, String> {
        self.run(value, |validator, value| validator.is_valid(value))
    }

    /// As [`Self::is_valid`], for a value that many validators share and that was converted once.
    pub fn accepts(&self, value: &Value) -> Result<bool, String> {
        match self.runs_on {
            RunsOn::CallersThread => Ok(self.engine.validator.is_valid(value)),
            RunsOn::OwnThread { .. } => self.is_valid(&value.into()),
        }
    }

    /// The first few ways in which `value` breaks the schema; none when it is valid.
    pub fn violations(&self, value: &Json) -> Result<Vec<Violation>, String> {
        self.run(value, violation::first_few)
    }

    fn run<T: Send + 'static>(
        &self,
        value: &Json,
        job: fn(&jsonschema::Validator, &Value) -> T,
    ) -> Result<T, String> {
        if self.gave_up.load(Ordering::Relaxed) {
            return Err(too_slow());
        }
        let engine = Arc::clone(&self.engine);
        let value = value.to_serde();
        let verdict = self
            .runs_on
            .run(move || Ok(engine.verdict(&value, job)))
            .inspect_err(|_| self.gave_up.store(true, Ordering::Relaxed))?;
        verdict.ok_or_else(|| "a `pattern` backtracks too much to be matched".to_owned())
    }
}

impl Drop for Validator {
    /// Freeing a long chain of references recurses as deeply as building it did, so it needs the
    /// same stack. An empty engine takes the place of the one that is sent away.
    fn drop(&mut self) {
        if self.runs_on != RunsOn::CallersThread
            && let Ok(validator) = jsonschema::validator_for(&Value::Bool(true))
        {
            let empty = Arc::new(Engine {
                validator,
                key_patterns: Vec::new(),
            });
            let engine = std::mem::replace(&mut self.engine, empty);
            let _ = self.runs_on.run(move || {
                drop(engine);
                Ok(())
            });
        }
    }
}

impl Engine {
    /// `None` if the regex engine gave up on a pattern.
    fn verdict<T>(&self, value: &Value, job: fn(&jsonschema::Validator, &Value) -> T) -> Option<T> {
        backtracking::unless_given_up(|| {
            for pattern in &self.key_patterns {
                pattern.try_keys(value);
            }
            job(&self.validator, value)
        })
    }
}

impl EngineOptions {
    fn compile(&self, schema: &Value) -> Result<jsonschema::Validator, String> {
        let mut options = jsonschema::options()
            .with_draft(self.dialect.draft())
            .should_validate_formats(self.assert_formats)
            .offline();
        if self.watch_patterns {
            options = options.with_keyword("pattern", |_, pattern, _| {
                Ok(Box::new(WatchedPattern::new(pattern.clone())?))
            });
        }
        for keyword in self.wrongly_enforced() {
            options = options.with_keyword(keyword, |_, _, _| Ok(Box::new(Annotation)));
        }
        options.build(schema).map_err(|error| {
            let dialect = self.dialect.name();
            let at = error.instance_path();
            let problem = violation::describe(&error);
            format!("it is not valid {dialect} at `{at}`: {problem}")
        })
    }

    /// Keywords that `jsonschema` would enforce, although the dialect has dropped them or leaves
    /// them to the reader.
    fn wrongly_enforced(&self) -> Vec<&'static str> {
        let mut keywords = Vec::new();
        if !self.assert_formats {
            keywords.extend(["contentEncoding", "contentMediaType"]);
        }
        if self.dialect >= Dialect::Draft2019 {
            keywords.push("dependencies");
        }
        keywords
    }
}

impl RunsOn {
    /// What the job gives, or why it gave nothing.
    fn run<T: Send + 'static>(
        self,
        job: impl FnOnce() -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let Self::OwnThread { stack_bytes } = self else {
            return job();
        };
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new()
            .stack_size(stack_bytes)
            .spawn(move || {
                // Nobody receives a result that comes too late.
                let _ = sender.send(job());
            })
            .map_err(|error| format!("no thread could be started for validation: {error}"))?;
        receiver
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|_| Err(too_slow()))
    }
}

fn too_slow() -> String {
    format!("validation did not end within {} s", PATIENCE.as_secs())
}

fn backtracking_key_patterns(graph: &Graph<'_>) -> Vec<WatchedPattern> {
    graph
        .nodes
        .iter()
        .flat_map(|node| node.schema["patternProperties"].members())
        .filter(|(key, _)| can_backtrack(key))
        .filter_map(|(key, _)| WatchedPattern::new(key.as_str().into()).ok())
        .collect()
}

/// Refuses references that cannot be followed, or that multiply past the limit.
fn check_references(graph: &Graph<'_>) -> Result<(), String> {
    for reference in graph.reachable_references() {
        let problem = match reference.target {
            Target::Local(_) => continue,
            // The validator carries the meta-schemas itself.
            Target::External if Dialect::from_label(reference.text).is_some() => continue,
            Target::External => "leads to another document, and nothing is fetched",
            Target::Dangling => "leads nowhere",
        };
        let address = reference.clipped_text();
        let at = graph.pointer_to(reference);
        return Err(format!("the reference \"{address}\" at `{at}` {problem}"));
    }
    if graph.inlined_size(0) > SCHEMA_NODES.get() {
        return Err(format!(
            "with its references inlined it passes {SCHEMA_NODES}"
        ));
    }
    Ok(())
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
