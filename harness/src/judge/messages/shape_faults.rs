//! Picks the entry of shapes.yaml that applies to a message, and compares the two.

use super::shape_table::TableSection;
use super::shapes::{ShapeComparison, ShapeFault, compare};
use crate::base::json::Json;
use crate::model::revision::Revision;

/// How one tool's definition differs from what the revision says.
pub(crate) fn tool_faults(tool: &Json, revision: Revision) -> Vec<ShapeFault> {
    compare_type("Tool", tool, revision).faults
}

/// How a message differs from its shape, with no conversation around it.
/// For a reply, `method` is that of its request.
pub(crate) fn shape_faults(method: &str, message: &Json, revision: Revision) -> Vec<ShapeFault> {
    let comparison = if let Some(result) = message.get("result") {
        compare_result(method, result, revision)
    } else if let Some(error) = message.get("error") {
        compare_error(error, revision)
    } else {
        compare_params(method, message, revision)
    };
    comparison.faults
}

pub(super) fn compare_result(method: &str, result: &Json, revision: Revision) -> ShapeComparison {
    if let Some(name) = special_result_type(method, result, revision) {
        return compare_type(name, result, revision);
    }
    // A call is the only request that a server can make a task of.
    let method = if method == "tasks/result" && revision == Revision::V2025_11_25 {
        "tools/call"
    } else {
        method
    };
    compare(TableSection::Results, method, result, revision)
        .unwrap_or_else(|| compare_type("Result", result, revision))
}

/// The type of a result that stands in for the usual result of its method.
fn special_result_type(method: &str, result: &Json, revision: Revision) -> Option<&'static str> {
    if revision.is_modern() {
        return match result["resultType"].as_str() {
            None | Some("complete") => None,
            Some("input_required") => Some("InputRequired"),
            // An extension defines the rest of such a result.
            Some(_) => Some("Result"),
        };
    }
    (method == "tools/call" && is_task(result, revision)).then_some("TaskCreated")
}

/// Whether the result of a call is a task, which will give the real result later.
pub(crate) fn is_task(result: &Json, revision: Revision) -> bool {
    revision == Revision::V2025_11_25
        && result.get("task").is_some()
        && result.get("content").is_none()
}

pub(super) fn compare_error(error: &Json, revision: Revision) -> ShapeComparison {
    let mut comparison = compare_type("Error", error, revision);
    let code = error["code"].as_i64().unwrap_or_default().to_string();
    let in_data = compare(TableSection::Errors, &code, &error["data"], revision);
    let in_data = in_data.unwrap_or_default();
    comparison.formats.extend(in_data.formats);
    for mut fault in in_data.faults {
        fault.pointer.insert_str(0, "/data");
        comparison.faults.push(fault);
    }
    comparison
}

/// How the `params` of a server's notification or request differ from their shape.
pub(super) fn compare_params(method: &str, message: &Json, revision: Revision) -> ShapeComparison {
    // Absent `params` count as `{}`. A cancellation is the exception: in 2025-11-25 it has no
    // required member, yet its `params` are required.
    let absent = if method == "notifications/cancelled" {
        Json::Null
    } else {
        Json::object()
    };
    let params = message.get("params").unwrap_or(&absent);
    match compare(TableSection::Params, method, params, revision) {
        Some(comparison) => comparison,
        // The rules for `_meta` hold whatever the method.
        None if params.as_object().is_none() => ShapeComparison::default(),
        None if message.get("id").is_some() => compare_type("Question", params, revision),
        None => compare_type("Notice", params, revision),
    }
}

fn compare_type(name: &str, value: &Json, revision: Revision) -> ShapeComparison {
    compare(TableSection::Types, name, value, revision).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    fn problems(method: &str, params: Json) -> Vec<String> {
        let faults = shape_faults(method, &json!({"params": params}), Revision::V2025_11_25);
        let words = |fault: ShapeFault| format!("{} {}", fault.pointer, fault.problem);
        faults.into_iter().map(words).collect()
    }

    #[test]
    fn a_wrong_word_beside_the_tag_does_not_rule_out_its_alternative() {
        let field = json!({"type": "string", "format": "password"});
        let form = json!({"type": "object", "properties": {"key": field}});
        let found = problems(
            "elicitation/create",
            json!({"message": "", "requestedSchema": form}),
        );
        assert_eq!(found.len(), 1);
        assert!(found[0].contains("key/format is \"password\""), "{found:?}");
    }

    #[test]
    fn a_wrong_token_is_told_both_types_that_it_may_have() {
        assert_eq!(
            problems(
                "notifications/progress",
                json!({"progressToken": null, "progress": 1})
            ),
            ["/progressToken is null, not a string or an integer"]
        );
    }
}
