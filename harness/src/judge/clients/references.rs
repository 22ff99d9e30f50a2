//! References, definitions and ids.

use super::whole_schema::{on_schema, place, side};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::judge::Part;
use crate::judge::part::parameter_name;
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use crate::schema::refs::{Graph, Reference, Target};
use std::collections::{HashMap, HashSet};

/// Each reachable `$ref`. `with.cyclic` picks only those that lead to a cycle, or only the others.
pub(crate) fn none(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        let is_cyclic = |reference: &Reference<'_>| matches!(reference.target, Target::Local(to) if graph.leads_to_cycle(to));
        let is_wanted = |reference: &&Reference<'_>| {
            with["cyclic"]
                .as_bool()
                .is_none_or(|wanted| wanted == is_cyclic(reference))
        };
        let plain = graph
            .reachable_references()
            .filter(|reference| reference.keyword == "$ref");
        let mut wanted: Vec<_> = plain.filter(is_wanted).collect();
        // A parameter makes a better first example than a place deep in a definition.
        wanted.sort_by_key(|reference| {
            !graph.nodes[reference.from]
                .pointer
                .starts_with("/properties/")
        });
        wanted
            .into_iter()
            .map(|reference| describe(part, graph, reference, is_cyclic(reference)))
            .collect()
    })
}

fn describe(
    part: &Part<'_>,
    graph: &Graph<'_>,
    reference: &Reference<'_>,
    is_cyclic: bool,
) -> Finding {
    let holder = &graph.nodes[reference.from];
    let name = parameter_name(&holder.pointer);
    let is_input = side(part) == "inputSchema";
    let what = match &name {
        Some(name) => format!("`{name}`"),
        None => if is_input {
            "its arguments"
        } else {
            "its result"
        }
        .to_owned(),
    };
    let (verb, how) = (
        if is_input { "takes" } else { "returns" },
        if is_cyclic {
            "a $ref that leads to a cycle"
        } else {
            "a $ref"
        },
    );
    // A string that is sent as a string comes to no harm.
    let is_text = matches!(reference.target, Target::Local(to) if graph.nodes[to].schema["type"].as_str() == Some("string"));
    let key = pointer::tokens(&holder.pointer)
        .next_back()
        .filter(|key| Some(&**key) == name.as_deref());
    let mut finding = Finding::error(format!("{} {verb} {what} through {how}", part.tool_name()))
        .at(place(part, &holder.pointer, "$ref"))
        .kind(if is_text { "string" } else { "value" })
        .cause(how);
    if let Some(key) = key {
        finding = finding.excerpt(format!("{}: {}", Json::from(&*key), holder.schema));
    }
    if is_input && !is_text {
        finding = finding.label("some clients send this argument as a JSON string");
    }
    finding
}

pub(crate) fn definitions_used(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    on_schema(part, |graph| {
        if graph
            .reachable_references()
            .any(|reference| reference.keyword != "$ref")
        {
            // A dynamic reference can land on a definition that nothing names.
            return Vec::new();
        }
        // A definition is in use if anything inside it is.
        let mut in_use = HashSet::new();
        for node in graph.reachable_nodes() {
            let outwards =
                std::iter::successors(Some(node.pointer.as_str()), |at| pointer::parent(at));
            outwards.take_while(|at| in_use.insert(*at)).for_each(drop);
        }
        let is_outermost = |at: &str| {
            pointer::parent(at)
                .and_then(pointer::parent)
                .is_some_and(|holder| in_use.contains(holder))
        };
        let unused = graph
            .nodes
            .iter()
            .filter(|node| node.is_definition() && !in_use.contains(node.pointer.as_str()));
        let describe = |at: &str| {
            let name = pointer::tokens(at).next_back().unwrap_or_default();
            Finding::error(format!(
                "{} never uses the definition `{name}` of its {}",
                part.tool_name(),
                side(part)
            ))
            .at(format!("{}{at}", part.pointer))
            .cause("unused definition")
            .excerpt(format!("{}: …", Json::from(&*name)))
        };
        unused
            .filter(|node| is_outermost(&node.pointer))
            .map(|node| describe(&node.pointer))
            .collect()
    })
}

/// For `each: list`.
pub(crate) fn distinct_ids(part: &Part<'_>, _: &Json) -> Vec<Finding> {
    let mut first_with: HashMap<&str, &Json> = HashMap::new();
    let clashes = part.listing.tools().iter().filter_map(|tool| {
        let id = &tool["outputSchema"]["$id"];
        let first = *first_with.entry(id.as_str()?).or_insert(tool);
        (first["outputSchema"] != tool["outputSchema"]).then(|| {
            let (name, id) = (name_of(tool), text::brief(id));
            Finding::error(format!(
                "{name} has another outputSchema than {}, under the same `$id` {id}",
                name_of(first)
            ))
            .tool(name)
            .at("/outputSchema/$id")
            .cause(id)
        })
    });
    clashes.collect()
}
