//! Asserting `format` on results, as clients do and the specification does not.

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::part::Part;
use crate::model::finding::Finding;
use crate::schema::Formats;
use crate::schema::{Dialect, Validator, Violation, walk};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const MOST_REMEMBERED: usize = 256;
/// How many steps outwards from a broken keyword its `format` is looked for.
const FARTHEST_FORMAT: usize = 6;
/// The keyword by which [`asserting`] marks a schema whose formats are to be asserted.
const ASSERTS: &str = "x-asserts-formats";

thread_local! {
    /// Validators by the text of their schema. One tool can be called thousands of times in a run.
    static COMPILED: RefCell<HashMap<String, Result<Rc<Validator>, String>>> = RefCell::default();
}

/// `with.standard` lists the formats to assert as they are, and `with.as` maps others to schemas.
pub(crate) fn hold(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let schema = &part.tool["outputSchema"];
    let Some(structure) = part.value.get("structuredContent") else {
        return Vec::new();
    };
    let Some(strict) = asserting(schema, with) else {
        return Vec::new();
    };
    let violations = compiled(&strict).and_then(|validator| validator.violations(structure));
    if violations.as_ref().is_ok_and(Vec::is_empty) {
        return Vec::new();
    }
    // Another case reports a result that breaks its schema anyway.
    let fits_without_formats = compiled(schema).and_then(|lenient| lenient.is_valid(structure));
    if fits_without_formats == Ok(false) {
        return Vec::new();
    }
    match fits_without_formats.and(violations) {
        Ok(violations) => violations
            .iter()
            .map(|violation| describe(part, structure, violation))
            .collect(),
        Err(problem) => {
            let name = part.tool_name();
            let message = format!("the formats of {name} could not be judged: {problem}");
            vec![Finding::unjudged(message)]
        }
    }
}

fn describe(part: &Part<'_>, structure: &Json, violation: &Violation) -> Finding {
    let format_name = format_around(&part.tool["outputSchema"], &violation.schema_pointer);
    let format = match format_name {
        Some(name) => format!("the format `{name}` that"),
        None => "the `format` that".to_owned(),
    };
    let name = part.tool_name();
    let value = structure
        .pointer(&violation.pointer)
        .map(text::brief)
        .unwrap_or_default();
    let message = format!("{name} returns {value}, which lacks {format} its outputSchema declares");
    Finding::error(message)
        .at(format!("/structuredContent{}", violation.pointer))
        .kind(format_name.unwrap_or("format"))
        .cause(format)
}

/// The `format` of the nearest subschema around `at` that has one.
fn format_around<'a>(schema: &'a Json, at: &str) -> Option<&'a str> {
    std::iter::successors(Some(at), |at| pointer::parent(at))
        .take(FARTHEST_FORMAT)
        .find_map(|at| schema.pointer(at)?["format"].as_str())
}

/// The schema with its formats as the client reads them; none if it has no format.
fn asserting(schema: &Json, with: &Json) -> Option<Json> {
    // Copied only once a format is found.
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
            let all_of: Json = node.schema["allOf"]
                .items()
                .iter()
                .chain([reading])
                .collect();
            target.set("allOf", all_of);
        }
    }
    let mut strict = strict?;
    strict.set(ASSERTS, true);
    Some(strict)
}

fn compiled(schema: &Json) -> Result<Rc<Validator>, String> {
    COMPILED.with_borrow_mut(|known| {
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known
            .entry(schema.compact())
            .or_insert_with(|| compile(schema).map(Rc::new))
            .clone()
    })
}

fn compile(schema: &Json) -> Result<Validator, String> {
    let formats = match schema.get(ASSERTS) {
        Some(_) => Formats::Asserted,
        None => Formats::Ignored,
    };
    Validator::build(schema, Dialect::of(schema)?, formats)
}
