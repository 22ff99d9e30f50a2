//! Asserting `format` on results, as clients do and the specification does not.

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::Part;
use crate::model::finding::Finding;
use crate::schema::{Dialect, Validator, Violation, walk};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const MOST_REMEMBERED: usize = 256;

thread_local! {
    /// One tool can be called thousands of times in a run.
    static COMPILED: RefCell<HashMap<String, Rc<Result<Validator, String>>>> = RefCell::default();
}

/// `with.standard` lists the formats to assert as they are, and `with.as` maps others to schemas.
pub(crate) fn hold(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let (schema, Some(structure)) = (
        &part.tool["outputSchema"],
        part.value.get("structuredContent"),
    ) else {
        return Vec::new();
    };
    let Some(strict) = asserting(schema, with) else {
        return Vec::new();
    };
    let violations = compiled(&strict)
        .as_ref()
        .as_ref()
        .map_err(String::clone)
        .and_then(|validator| validator.violations(structure));
    // A schema that cannot be used, or a result that breaks it anyway, is the specification's finding.
    let is_otherwise_valid = || {
        compiled(schema)
            .as_ref()
            .as_ref()
            .is_ok_and(|lenient| lenient.is_valid(structure) == Ok(true))
    };
    match violations {
        Ok(none) if none.is_empty() => Vec::new(),
        _ if !is_otherwise_valid() => Vec::new(),
        Ok(violations) => violations
            .iter()
            .map(|violation| describe(part, structure, violation))
            .collect(),
        Err(problem) => {
            vec![Finding::unjudged(format!(
                "the formats of {} could not be judged: {problem}",
                part.tool_name()
            ))]
        }
    }
}

fn describe(part: &Part<'_>, structure: &Json, violation: &Violation) -> Finding {
    let outwards = std::iter::successors(Some(violation.schema_pointer.as_str()), |at| {
        pointer::parent(at)
    });
    let declared = outwards
        .take(6)
        .find_map(|at| part.tool["outputSchema"].pointer(at)?["format"].as_str());
    let format = declared.map_or_else(
        || "the `format` that".to_owned(),
        |name| format!("the format `{name}` that"),
    );
    let value = structure
        .pointer(&violation.pointer)
        .map(text::brief)
        .unwrap_or_default();
    Finding::error(format!(
        "{} returns {value}, which lacks {format} its outputSchema declares",
        part.tool_name()
    ))
    .at(format!("/structuredContent{}", violation.pointer))
    .cause(format)
}

/// The schema with its formats as the client reads them; none if it has no format.
fn asserting(schema: &Json, with: &Json) -> Option<Json> {
    let mut strict = None;
    for node in walk::all(schema) {
        let Some(format) = node.schema["format"].as_str() else {
            continue;
        };
        let target = strict
            .get_or_insert_with(|| schema.clone())
            .pointer_mut(&node.pointer)?;
        if !with["standard"].items().contains(&node.schema["format"]) {
            target.remove("format");
        }
        if let Some(reading) = with["as"].get(format) {
            target.set(
                "allOf",
                node.schema["allOf"]
                    .items()
                    .iter()
                    .chain([reading])
                    .collect::<Json>(),
            );
        }
    }
    let mut strict = strict?;
    strict.set(ASSERTS, true);
    Some(strict)
}

/// Marks a schema whose formats are asserted.
const ASSERTS: &str = "x-asserts-formats";

fn compiled(schema: &Json) -> Rc<Result<Validator, String>> {
    COMPILED.with_borrow_mut(|known| {
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        let build =
            || Validator::build(schema, Dialect::of(schema)?, schema.get(ASSERTS).is_some());
        Rc::clone(
            known
                .entry(schema.compact())
                .or_insert_with(|| Rc::new(build())),
        )
    })
}
