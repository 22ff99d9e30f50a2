//! From the name of a check inside `shape` to its function.

use super::clients::{
    closing, defaults, dialect, formats, impossible, keywords, maps, names, references,
    result_size, results, rmcp, size,
};
use super::definitions;
use super::part::Part;
use crate::case::check::{Named, PartCheck};
use crate::model::finding::Finding;

pub(super) fn apply(named: &Named<PartCheck>, part: &Part<'_>) -> Vec<Finding> {
    let with = &named.with;
    match named.check {
        PartCheck::ToolMembers => definitions::members(part.tool, part.revision),
        PartCheck::ValidSchemas => definitions::valid_schemas(part.tool, part.revision),
        PartCheck::ReferencesResolve => definitions::references_resolve(part.tool, part.revision),
        PartCheck::UniqueNames => definitions::unique_names(&part.selected_tools()),
        PartCheck::HeaderAnnotations => definitions::header_annotations(part.tool),
        PartCheck::NoReferences => references::none(part, with),
        PartCheck::DefinitionsUsed => references::definitions_used(part, with),
        PartCheck::DistinctSchemaIds => references::distinct_ids(part, with),
        PartCheck::ReadsAsDraft07 => dialect::reads_as_draft_7(part, with),
        PartCheck::NoKeywords => keywords::absent(part, with),
        PartCheck::ParameterNames => keywords::parameter_names(part, with),
        PartCheck::AllRequired => keywords::all_required(part, with),
        PartCheck::RequiredAreDeclared => keywords::required_are_declared(part),
        PartCheck::RequiredAreAllowed => impossible::required_are_allowed(part),
        PartCheck::PropertyIsObject => keywords::property_is_object(part),
        PartCheck::DistinctRewrittenNames => names::distinct_when_rewritten(part, with),
        PartCheck::AllTyped => keywords::all_typed(part, with),
        PartCheck::SchemaSize => size::within(part, with),
        PartCheck::DefaultsValid => defaults::valid(part),
        PartCheck::MapsHaveRoom => maps::have_room(part),
        PartCheck::ObjectsCanBeClosed => closing::can_be_closed(part),
        PartCheck::ClosedRequiresAll => closing::closed_requires_all(part),
        PartCheck::DescribedOnce => keywords::described_once(part),
        PartCheck::ExactAsDoubles => results::exact_as_doubles(part, with),
        PartCheck::JsonTextIsObject => results::json_text_is_object(part, with),
        PartCheck::JsonNumbersArePlain => results::json_numbers_are_plain(part),
        PartCheck::OnlyText => results::only_text(part),
        PartCheck::ResultSize => result_size::within(part, with),
        PartCheck::FormatsHold => formats::hold(part, with),
        PartCheck::RmcpReadsTool => rmcp::reads_tool(part, with),
        PartCheck::RmcpReadsResult => rmcp::reads_result(part, with),
    }
}
