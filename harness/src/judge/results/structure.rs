//! `structuredContent` must be there when it is promised, and fit the tool's `outputSchema`.

use crate::base::json::{self, Json, pointer};
use crate::judge::call::AnsweredCall;
use crate::model::finding::{Finding, Level, Severity};
use crate::model::revision::Revision;
use crate::schema::{Dialect, Validator, Violation, vocabulary};

pub(super) const STRUCTURED: &str = "/structuredContent";

/// A finding at `structuredContent`. `what` completes a sentence that starts with the tool's name.
pub(super) fn finding(
    call: &AnsweredCall<'_>,
    severity: impl Into<Severity>,
    what: &str,
) -> Finding {
    let name = call.name();
    Finding::new(severity, format!("{name} {what}"))
        .tool(name)
        .at(STRUCTURED)
}

pub(super) fn absent(call: &AnsweredCall<'_>) -> Option<Finding> {
    if !call.has_output_schema() || call.structure().is_some() {
        return None;
    }
    let what = "declares an outputSchema, but its result has no structuredContent";
    // Some clients take a text that is a JSON object for the structure.
    let first = call.texts().next();
    let parsed = first.and_then(|block| json::parse(block.text).ok());
    let kind = match parsed {
        Some(Json::Object(_)) => "only-as-text",
        _ => "missing",
    };
    Some(finding(call, Level::Error, what).kind(kind))
}

pub(super) fn not_an_object(call: &AnsweredCall<'_>) -> Option<Finding> {
    let structure = call.result.get("structuredContent")?;
    let must_be_object = (Revision::V2025_06_18..=Revision::NEWEST_LEGACY).contains(&call.revision);
    if !must_be_object || structure.as_object().is_some() {
        return None;
    }
    let kind = structure.kind();
    let what =
        format!("gives {kind} as structuredContent, which must be an object before 2026-07-28");
    Some(finding(call, Level::Error, &what))
}

pub(super) fn invalid(
    call: &AnsweredCall<'_>,
    validator: &Result<Validator, String>,
) -> Vec<Finding> {
    let Some(structure) = call.structure() else {
        return Vec::new();
    };
    let violations = match validator {
        Ok(validator) => validator.violations(structure),
        Err(why) => Err(why.clone()),
    };
    match violations {
        Ok(violations) => violations
            .iter()
            .map(|violation| describe(call, violation))
            .collect(),
        Err(why) => {
            let what =
                format!("gives a result that cannot be checked against its outputSchema: {why}");
            vec![finding(call, Severity::Unjudged, &what)]
        }
    }
}

fn describe(call: &AnsweredCall<'_>, violation: &Violation) -> Finding {
    let is_newer_than_draft_7 = pointer::tokens(&violation.schema_pointer)
        .any(|keyword| vocabulary::is_ignored(&keyword, &Json::Null, Dialect::Draft7));
    let kind = if is_newer_than_draft_7 {
        "newer-keyword"
    } else {
        "mismatch"
    };
    let problem = &violation.message;
    let what = format!("gives structuredContent that its outputSchema forbids: {problem}");
    finding(call, Level::Error, &what)
        .kind(kind)
        .cause(kind)
        .at(format!("{STRUCTURED}{}", violation.pointer))
        .detail(
            "schema",
            format!("/outputSchema{}", violation.schema_pointer),
        )
}
