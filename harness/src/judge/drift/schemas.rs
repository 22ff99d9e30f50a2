//! Compares one schema of a tool: what it declares, then which values it accepts.

use super::place::Version;
use super::{Change, Side, Verdict, declarations, values};
use crate::base::json::Json;
use crate::schema::generate::read;
use crate::schema::logic::{Compiled, Solver, Source, Taste};

/// The work that one schema may take. Real ones take a few thousand steps.
const STEPS: usize = 5_000_000;

/// `roomy` says that this thread has the large stack. An absent schema is null.
pub(super) fn compare(side: Side, old: &Json, new: &Json, roomy: bool) -> Vec<Change> {
    let whole = |verdict, kind, message: &str| {
        vec![Change::new(verdict, kind, side, "", message.to_owned())]
    };
    if side == Side::Output && new.is_null() {
        let message = "the `outputSchema` is gone; clients that hold the old one refuse results without structured content";
        return whole(Verdict::Breaking, "output-schema-removed", message);
    }
    if side == Side::Output && old.is_null() {
        return whole(
            Verdict::Compatible,
            "output-schema-added",
            "the tool now has an `outputSchema`",
        );
    }
    let mut solver = Solver::new(Taste::default(), STEPS);
    if roomy {
        solver.use_roomy_stack();
    }
    let versions =
        [("old", old), ("new", new)].map(|(age, schema)| version(side, age, schema, &mut solver));
    let [Ok(old), Ok(new)] = &versions else {
        return versions.into_iter().filter_map(Result::err).collect();
    };
    let declared = declarations::compare(side, old, new, &mut solver);
    let changes = values::compare(side, old, new, declared, &mut solver);
    if changes.is_empty() {
        let message = format!(
            "the `{}` is written another way, with the same meaning",
            side.key()
        );
        return whole(Verdict::Cosmetic, "respelled", &message);
    }
    changes
}

fn version<'a>(
    side: Side,
    age: &str,
    schema: &'a Json,
    solver: &mut Solver,
) -> Result<Version<'a>, Change> {
    let readable = if crate::schema::walk::is_schema(schema) {
        read(schema)
    } else {
        Err(format!("it is {}", schema.kind()))
    };
    let (dialect, validator) = readable.map_err(|problem| {
        let message = format!("the {age} `{}` cannot be read: {problem}", side.key());
        Change::new(
            Verdict::Undecided,
            "schema-unreadable",
            side,
            &place_of_fault(schema),
            message,
        )
    })?;
    let source = Source::new(schema, dialect);
    let compiled = Compiled::new(&source, &mut solver.terms);
    Ok(Version {
        source,
        compiled,
        validator,
    })
}

fn place_of_fault(schema: &Json) -> String {
    use crate::schema::refs::{Graph, Target};
    let Ok(dialect) = crate::schema::Dialect::of(schema) else {
        return "/$schema".to_owned();
    };
    let graph = Graph::new(schema, dialect);
    match graph
        .reachable_references()
        .find(|reference| !matches!(reference.target, Target::Local(_)))
    {
        Some(broken) => {
            crate::base::json::pointer::join(&graph.nodes[broken.from].pointer, broken.keyword)
        }
        None => crate::schema::meta_violations(schema, dialect)
            .into_iter()
            .next()
            .map(|fault| fault.pointer)
            .unwrap_or_default(),
    }
}
