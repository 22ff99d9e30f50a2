//! Compares one schema of a tool: what it declares, then which values it accepts.

use super::change::{Change, ChangeKind, Side, Verdict};
use super::old_and_new::{Age, OldAndNew};
use super::place::Version;
use super::{declarations, values};
use crate::base::json::{Json, pointer};
use crate::schema::generate::read;
use crate::schema::logic::{Compiled, SchemaSource, Solver, Taste};
use crate::schema::refs::{Graph, RefTarget};
use crate::schema::{Dialect, meta_violations, walk};

/// The work that one schema may take. Real ones take a few thousand steps.
const STEPS: usize = 5_000_000;

/// The stack of the current thread, which decides how deep the solver may go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StackSize {
    Ordinary,
    Roomy,
}

/// An absent schema is null.
pub(super) fn compare(side: Side, old: &Json, new: &Json, stack: StackSize) -> Vec<Change> {
    if side == Side::Output && new.is_null() {
        let kind = ChangeKind::OutputSchemaRemoved;
        let message = "the `outputSchema` is gone; \
                       clients that hold the old one refuse results without structured content";
        return vec![Change::new(Verdict::Breaking, kind, side, "", message)];
    }
    if side == Side::Output && old.is_null() {
        let kind = ChangeKind::OutputSchemaAdded;
        let message = "the tool now has an `outputSchema`";
        return vec![Change::new(Verdict::Compatible, kind, side, "", message)];
    }
    let mut solver = Solver::new(Taste::default(), STEPS);
    if stack == StackSize::Roomy {
        solver.use_roomy_stack();
    }
    let old = version(side, Age::Old, old, &mut solver);
    let new = version(side, Age::New, new, &mut solver);
    let versions = match (&old, &new) {
        (Ok(old), Ok(new)) => OldAndNew { old, new },
        _ => return [old.err(), new.err()].into_iter().flatten().collect(),
    };
    let declared = declarations::compare(side, versions, &mut solver);
    let changes = values::compare(side, versions, declared, &mut solver);
    if changes.is_empty() {
        let key = side.key();
        let message = format!("the `{key}` is written another way, with the same meaning");
        return vec![Change::new(
            Verdict::Cosmetic,
            ChangeKind::Respelled,
            side,
            "",
            message,
        )];
    }
    changes
}

/// The schema, ready to be compared, or else the change that says why it cannot be.
fn version<'a>(
    side: Side,
    age: Age,
    schema: &'a Json,
    solver: &mut Solver,
) -> Result<Version<'a>, Change> {
    let readable = if walk::is_schema(schema) {
        read(schema)
    } else {
        Err(format!("it is {}", schema.kind()))
    };
    let (dialect, validator) = readable.map_err(|problem| {
        let message = format!("the {age} `{}` cannot be read: {problem}", side.key());
        let at = place_of_fault(schema);
        Change::new(
            Verdict::Undecided,
            ChangeKind::SchemaUnreadable,
            side,
            &at,
            message,
        )
    })?;
    let source = SchemaSource::new(schema, dialect);
    let compiled = Compiled::new(&source, &mut solver.terms);
    Ok(Version {
        source,
        compiled,
        validator,
    })
}

/// The pointer to what makes a schema unreadable: its dialect, a reference, or a keyword.
fn place_of_fault(schema: &Json) -> String {
    let Ok(dialect) = Dialect::of(schema) else {
        return "/$schema".to_owned();
    };
    let graph = Graph::new(schema, dialect);
    for reference in graph.reachable_references() {
        if !matches!(reference.target, RefTarget::Local(_)) {
            return pointer::join(&graph.nodes[reference.from].pointer, reference.keyword);
        }
    }
    let first_fault = meta_violations(schema, dialect).into_iter().next();
    first_fault.map(|fault| fault.pointer).unwrap_or_default()
}
