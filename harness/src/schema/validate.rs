//! Validation that always ends, and says so when it could not reach a verdict.
//!
//! `Validator::new(&schema)?.is_valid(&value)` has three answers: `Ok(true)`, `Ok(false)`, and an
//! `Err` with a reason. Every validation runs under the `meter`, and where that is not enough, on a
//! `worker`.

use super::backtracking::{WatchedPattern, can_backtrack};
use super::dialect::Dialect;
use super::instance::{Instance, Metered, steps_to_read};
use super::meter::{self, Cutoff, WorkAllowance};
use super::recent::Recent;
use super::refs::{Graph, RefTarget};
use super::violation::{self, Violation};
use super::worker;
use super::workload::Workload;
use crate::base::interrupt;
use crate::base::json::Json;
use crate::base::limits::{MIB, SCHEMA_NODES};
use crate::base::patience::{PATIENCE, SHORT_WORK};
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

/// A validation may take so many steps for each subschema that the limit allows, and besides may
/// read all of its value so many times.
const STEPS_PER_NODE: usize = 20;
const MOST_READINGS: usize = 1000;
/// For the errors of one validation, which `jsonschema` collects before it gives the first.
const ERROR_BYTES: usize = 32 * MIB;
/// Validation recurses through the value, and along every chain of references.
const BASE_STACK_BYTES: usize = 16 << 20;
const STACK_BYTES_PER_REFERENCE: usize = 16 << 10;
/// A chain of this many references fits on any thread's stack.
const FEW_REFERENCES: usize = 64;
/// A match is short if the states of the pattern, times the steps to read the value, are fewer.
const SHORT_MATCH: usize = 1_000_000;

/// A pattern with this many states, such as `.{1,256}`, takes half a megabyte.
const LARGE_PATTERN: usize = 500;
/// What the engines with such patterns may weigh together, in `Workload::pattern_nodes`.
const MOST_KEPT_PATTERN_NODES: usize = 1000;

static LARGE_ENGINES: Recent<Engine> = Recent::new(MOST_KEPT_PATTERN_NODES);

/// What the keyword `format` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Formats {
    /// It only describes, as the standard has it by default.
    Ignored,
    /// A string must have its format.
    Asserted,
}

/// Every `Err` is a reason why no verdict can be given.
pub(crate) struct Validator {
    engine: HeldEngine,
    workload: Workload,
    /// Once one validation has taken too long, it starts no more.
    gave_up: OnceLock<Cutoff>,
    /// Many validations that each end in time can still hold a run up.
    spent: Mutex<SpentTime>,
    deadline: Option<Instant>,
}

enum HeldEngine {
    /// `None` only while it is dropped.
    Own(Option<Arc<Engine>>),
    /// A thousand tools may each have a large pattern, so it is built again once it has made room.
    Recent(Mutex<Weak<Engine>>, Box<Blueprint>),
}

/// All that an engine is built from.
struct Blueprint {
    options: EngineOptions,
    schema: Arc<Value>,
    key_patterns: Vec<WatchedPattern>,
}

#[derive(Default)]
struct SpentTime {
    in_all: Duration,
    without_verdict: Duration,
}

struct Engine {
    validator: jsonschema::Validator<Metered>,
    /// Patterns of `patternProperties` that can backtrack.
    key_patterns: Vec<WatchedPattern>,
}

/// How `jsonschema` is to read a schema.
#[derive(Clone, Copy)]
struct EngineOptions {
    dialect: Dialect,
    formats: Formats,
    /// Whether some pattern can backtrack.
    watch_patterns: bool,
}

type Question<T> = fn(&jsonschema::Validator<Metered>, &Json) -> T;

impl Validator {
    /// Reads the schema in its own dialect, with `format` as an annotation.
    pub fn new(schema: &Json) -> Result<Self, String> {
        Self::in_dialect(schema, Dialect::of(schema)?)
    }

    /// As [`Self::new`], but in `dialect`, whatever the schema's label says.
    pub fn in_dialect(schema: &Json, dialect: Dialect) -> Result<Self, String> {
        Self::build(schema, dialect, Formats::Ignored)
    }

    pub fn build(schema: &Json, dialect: Dialect, formats: Formats) -> Result<Self, String> {
        let graph = Graph::new(schema, dialect);
        check_references(&graph)?;
        let workload = Workload::of(&graph);
        if workload.pattern_nodes > SCHEMA_NODES.get() {
            return Err(format!(
                "with its patterns compiled it passes {SCHEMA_NODES}"
            ));
        }
        let key_patterns = backtracking_key_patterns(&graph);
        let mut unlabelled = schema.to_serde();
        if let Some(members) = unlabelled.as_object_mut() {
            members.shift_remove("$schema");
        }
        let options = EngineOptions {
            dialect,
            formats,
            watch_patterns: workload.can_backtrack,
        };
        let blueprint = Blueprint {
            options,
            schema: Arc::new(unlabelled),
            key_patterns,
        };
        let built = blueprint.build(&workload)?;
        let engine = if workload.most_states >= LARGE_PATTERN && !is_deep(&workload) {
            let recent = LARGE_ENGINES.keep(&built, workload.pattern_nodes);
            HeldEngine::Recent(Mutex::new(recent), Box::new(blueprint))
        } else {
            HeldEngine::Own(Some(built))
        };
        Ok(Self {
            engine,
            workload,
            gave_up: OnceLock::new(),
            spent: Mutex::default(),
            deadline: None,
        })
    }

    /// After `deadline` it answers only if it has been quick so far.
    pub fn until(mut self, deadline: Instant) -> Self {
        self.deadline = Some(deadline);
        self
    }

    pub fn is_valid(&self, value: &Json) -> Result<bool, String> {
        let started = Instant::now();
        // It keeps no errors.
        let verdict = self.ask(value, usize::MAX, |validator, value| {
            validator.is_valid(Instance::root(value))
        });
        if let Err(cutoff @ (Cutoff::Steps | Cutoff::Time)) = verdict {
            self.gave_up.get_or_init(|| cutoff);
        }
        if let Some(cutoff) = self.charge(started, verdict.is_ok()) {
            self.gave_up.get_or_init(|| cutoff);
        }
        verdict.map_err(|cutoff| cutoff.to_string())
    }

    /// Counts the time of one validation, and says why there is to be no other.
    fn charge(&self, started: Instant, has_verdict: bool) -> Option<Cutoff> {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let took = started.elapsed();
        spent.in_all += took;
        if !has_verdict {
            spent.without_verdict += took;
        }
        let is_late = self.deadline.is_some_and(|deadline| started > deadline);
        if spent.without_verdict > PATIENCE {
            Some(Cutoff::Time)
        } else if spent.in_all < SHORT_WORK {
            None
        } else if interrupt::is_signalled() {
            Some(Cutoff::Signal)
        } else {
            is_late.then_some(Cutoff::Time)
        }
    }

    /// The first few ways in which `value` breaks the schema; none when it is valid.
    pub fn violations(&self, value: &Json) -> Result<Vec<Violation>, String> {
        if self.is_valid(value)? {
            return Ok(Vec::new());
        }
        // The verdict stands, even where there are too many errors to say much about them.
        let listed = self
            .ask(value, ERROR_BYTES, violation::first_few)
            .or_else(|_| self.ask(value, ERROR_BYTES, violation::first));
        Ok(listed.unwrap_or_else(|_| vec![Violation::of_whole(value)]))
    }

    fn engine(&self) -> Option<Arc<Engine>> {
        let (recent, blueprint) = match &self.engine {
            HeldEngine::Own(engine) => return engine.clone(),
            HeldEngine::Recent(recent, blueprint) => (recent, blueprint),
        };
        let mut recent = recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.upgrade().or_else(|| {
            let built = blueprint.build(&self.workload).ok()?;
            *recent = LARGE_ENGINES.keep(&built, self.workload.pattern_nodes);
            Some(built)
        })
    }

    /// `bytes` is the memory for errors.
    fn ask<T: Send + 'static>(
        &self,
        value: &Json,
        bytes: usize,
        question: Question<T>,
    ) -> Result<T, Cutoff> {
        if let Some(cutoff) = self.gave_up.get() {
            return Err(*cutoff);
        }
        let engine = self.engine().ok_or(Cutoff::NoThread)?;
        let reading = steps_to_read(value);
        let for_schema = SCHEMA_NODES.get().saturating_mul(STEPS_PER_NODE);
        let allowance = WorkAllowance {
            steps: for_schema.saturating_add(reading.saturating_mul(MOST_READINGS)),
            bytes,
            bytes_per_error: self.workload.bytes_per_error,
        };
        let matches_are_short = self.workload.most_states.saturating_mul(reading) < SHORT_MATCH;
        if matches_are_short && !needs_worker(&self.workload) {
            return engine.answer(value, allowance, question);
        }
        let value = value.clone();
        worker::run(stack_bytes(&self.workload), move || {
            engine.answer(&value, allowance, question)
        })?
    }
}

impl Drop for Validator {
    /// Freeing a long chain of references recurses as deeply as building it did, so it needs the
    /// same stack.
    fn drop(&mut self) {
        if let HeldEngine::Own(engine) = &mut self.engine
            && needs_worker(&self.workload)
        {
            let engine = engine.take();
            let _ = worker::run(stack_bytes(&self.workload), move || drop(engine));
        }
    }
}

fn needs_worker(workload: &Workload) -> bool {
    workload.can_backtrack || is_deep(workload)
}

fn is_deep(workload: &Workload) -> bool {
    workload.is_recursive || workload.references > FEW_REFERENCES
}

impl Blueprint {
    fn build(&self, workload: &Workload) -> Result<Arc<Engine>, String> {
        let (options, schema) = (self.options, Arc::clone(&self.schema));
        let compile = move || options.compile(&schema);
        let validator = if needs_worker(workload) {
            worker::run(stack_bytes(workload), compile).map_err(|cutoff| cutoff.to_string())?
        } else {
            compile()
        }?;
        Ok(Arc::new(Engine {
            validator,
            key_patterns: self.key_patterns.clone(),
        }))
    }
}

fn stack_bytes(workload: &Workload) -> usize {
    BASE_STACK_BYTES + workload.references * STACK_BYTES_PER_REFERENCE
}

impl Engine {
    fn answer<T>(
        &self,
        value: &Json,
        allowance: WorkAllowance,
        question: Question<T>,
    ) -> Result<T, Cutoff> {
        meter::run(allowance, || {
            for pattern in &self.key_patterns {
                pattern.try_keys(value);
            }
            question(&self.validator, value)
        })
    }
}

impl EngineOptions {
    fn compile(&self, schema: &Value) -> Result<jsonschema::Validator<Metered>, String> {
        let mut options = jsonschema::options_for::<Metered>()
            .with_draft(self.dialect.draft())
            .should_validate_formats(self.formats == Formats::Asserted)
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
            let problem = violation::unknown_type(&error)
                .unwrap_or_else(|| violation::describe(&error, &error.instance().as_ref().into()));
            format!("it is not valid {dialect} at `{at}`: {problem}")
        })
    }

    /// Keywords that `jsonschema` would enforce, although the dialect has dropped them or leaves
    /// them to the reader.
    fn wrongly_enforced(&self) -> Vec<&'static str> {
        let mut keywords = Vec::new();
        if self.formats == Formats::Ignored {
            keywords.extend(["contentEncoding", "contentMediaType"]);
        }
        if self.dialect >= Dialect::Draft2019 {
            keywords.push("dependencies");
        }
        keywords
    }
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
            RefTarget::Local(_) => continue,
            // The validator carries the meta-schemas itself.
            RefTarget::External if Dialect::from_label(reference.text).is_some() => continue,
            RefTarget::External => "leads to another document, and nothing is fetched",
            RefTarget::Dangling => "leads nowhere",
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

impl<'i> Keyword<'i, Metered> for Annotation {
    fn validate(&self, _: Instance<'i>) -> Result<(), ValidationError<'i>> {
        Ok(())
    }

    fn is_valid(&self, _: Instance<'i>) -> bool {
        true
    }
}
