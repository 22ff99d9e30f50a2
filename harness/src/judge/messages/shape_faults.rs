//! Picks the entry of shapes.yaml that applies to a message, and compares the two.

use super::shape_table::TableSection;
use super::shapes::{ShapeFault, compare};
use crate::base::json::Json;
use crate::model::revision::Revision;

/// How one tool's definition differs from what the revision says.
pub(crate) fn tool_faults(tool: &Json, revision: Revision) -> Vec<ShapeFault> {
    type_faults("Tool", tool, revision)
}

/// How a message differs from its shape, with no conversation around it.
/// For a reply, `method` is that of its request.
pub(crate) fn shape_faults(method: &str, message: &Json, revision: Revision) -> Vec<ShapeFault> {
    if let Some(result) = message.get("result") {
        result_faults(method, result, revision)
    } else if let Some(error) = message.get("error") {
        error_faults(error, revision)
    } else {
        params_faults(method, message, revision)
    }
}

pub(super) fn result_faults(method: &str, result: &Json, revision: Revision) -> Vec<ShapeFault> {
    if let Some(name) = special_result_type(method, result, revision) {
        return type_faults(name, result, revision);
    }
    compare(TableSection::Results, method, result, revision)
        .unwrap_or_else(|| type_faults("Result", result, revision))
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
    let became_a_task = revision == Revision::V2025_11_25
        && method == "tools/call"
        && result.get("task").is_some()
        && result.get("content").is_none();
    became_a_task.then_some("TaskCreated")
}

pub(super) fn error_faults(error: &Json, revision: Revision) -> Vec<ShapeFault> {
    let mut faults = type_faults("Error", error, revision);
    let code = error["code"].compact();
    let in_data = compare(TableSection::Errors, &code, &error["data"], revision);
    for mut fault in in_data.unwrap_or_default() {
        fault.pointer.insert_str(0, "/data");
        faults.push(fault);
    }
    faults
}

/// How the `params` of a server's notification or request differ from their shape.
pub(super) fn params_faults(method: &str, message: &Json, revision: Revision) -> Vec<ShapeFault> {
    // Absent `params` count as `{}`. A cancellation is the exception: in 2025-11-25 it has no
    // required member, yet its `params` are required.
    let absent = if method == "notifications/cancelled" {
        Json::Null
    } else {
        Json::object()
    };
    let params = message.get("params").unwrap_or(&absent);
    compare(TableSection::Params, method, params, revision).unwrap_or_default()
}

fn type_faults(name: &str, value: &Json, revision: Revision) -> Vec<ShapeFault> {
    compare(TableSection::Types, name, value, revision).unwrap_or_default()
}
