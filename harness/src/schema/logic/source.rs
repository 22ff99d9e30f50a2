//! A schema read in one dialect: which keywords count, and where each leads.
//!
//! In `{"$ref": "#/definitions/a", "minimum": 1, ...}`, `child(0, "$ref")` is the number of the
//! subschema `a`. `keyword(0, "minimum")` is `1` in 2020-12, and `None` in Draft-07, which ignores
//! what stands beside `$ref`.

use super::pattern;
use crate::base::json::Json;
use crate::schema::Dialect;
use crate::schema::refs::{self, Graph, RefTarget, Reference};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::HashMap;

/// A subschema is called a node, and goes by its index in the graph. The root is 0.
pub(crate) struct SchemaSource<'a> {
    graph: Graph<'a>,
    dialect: Dialect,
    by_address: HashMap<*const Json, usize, RandomState>,
    /// By node and keyword, where a reference leads, if that is one known place.
    references: HashMap<(usize, &'static str), Option<usize>, RandomState>,
}

impl<'a> SchemaSource<'a> {
    pub fn new(root: &'a Json, dialect: Dialect) -> Self {
        let graph = Graph::new(root, dialect);
        let by_address = graph
            .nodes
            .iter()
            .enumerate()
            .map(|(index, node)| (&raw const *node.schema, index))
            .collect();
        let references = graph
            .references
            .iter()
            .map(|link| ((link.from, link.keyword), fixed_target(&graph, link)))
            .collect();
        Self {
            graph,
            dialect,
            by_address,
            references,
        }
    }

    pub fn len(&self) -> usize {
        self.graph.nodes.len()
    }

    pub fn schema(&self, node: usize) -> &'a Json {
        self.graph.nodes[node].schema
    }

    pub fn pointer(&self, node: usize) -> &str {
        &self.graph.nodes[node].pointer
    }

    /// The index of a subschema that was taken from this schema.
    pub fn index(&self, schema: &Json) -> Option<usize> {
        self.by_address.get(&&raw const *schema).copied()
    }

    /// The value of a keyword, if the dialect gives it a meaning at this node.
    pub fn keyword(&self, node: usize, keyword: &str) -> Option<&'a Json> {
        let schema = self.schema(node);
        let value = schema.get(keyword)?;
        let ignored = self.dialect.ignores_ref_siblings()
            && keyword != "$ref"
            && schema.get("$ref").is_some();
        (!ignored && self.knows(keyword)).then_some(value)
    }

    /// Whether the dialect has this keyword.
    fn knows(&self, keyword: &str) -> bool {
        match keyword {
            "const" | "contains" | "propertyNames" => self.dialect >= Dialect::Draft6,
            "if" | "then" | "else" => self.dialect >= Dialect::Draft7,
            "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties" => self.dialect >= Dialect::Draft2019,
            "$recursiveRef" => self.dialect == Dialect::Draft2019,
            "prefixItems" | "$dynamicRef" => self.dialect == Dialect::Draft2020,
            "dependencies" => self.dialect <= Dialect::Draft7,
            "additionalItems" => self.dialect < Dialect::Draft2020,
            _ => true,
        }
    }

    /// The subschema that a keyword holds or refers to.
    pub fn child(&self, node: usize, keyword: &'static str) -> Option<usize> {
        let value = self.keyword(node, keyword)?;
        if keyword.starts_with('$') {
            *self.references.get(&(node, keyword))?
        } else {
            self.index(value)
        }
    }

    /// The subschemas that a keyword lists.
    pub fn listed(&self, node: usize, keyword: &str) -> Vec<usize> {
        self.keyword(node, keyword)
            .into_iter()
            .flat_map(Json::items)
            .filter_map(|item| self.index(item))
            .collect()
    }

    /// The subschemas that a keyword holds by name.
    pub fn named(&self, node: usize, keyword: &str) -> impl Iterator<Item = (&'a str, usize)> {
        let members = self
            .keyword(node, keyword)
            .into_iter()
            .flat_map(Json::members);
        members.filter_map(|(name, schema)| Some((name.as_str(), self.index(schema)?)))
    }

    /// The subschemas that always apply to the same value: references and `allOf`.
    pub fn conjuncts(&self, node: usize) -> Vec<usize> {
        let references = refs::KEYWORDS
            .into_iter()
            .filter_map(|keyword| self.child(node, keyword));
        references.chain(self.listed(node, "allOf")).collect()
    }

    /// The nodes and all that always applies with them.
    pub fn certain(&self, nodes: &[usize]) -> Vec<usize> {
        Self::closure(nodes, |node| self.conjuncts(node))
    }

    /// The nodes and all that `next` leads to from them, nearest first.
    pub fn closure(nodes: &[usize], mut next: impl FnMut(usize) -> Vec<usize>) -> Vec<usize> {
        let mut found: IndexSet<usize, RandomState> = nodes.iter().copied().collect();
        let mut position = 0;
        while let Some(&node) = found.get_index(position) {
            found.extend(next(node));
            position += 1;
        }
        found.into_iter().collect()
    }

    /// The values of the shortest `const` or `enum` that applies with these nodes, if any does.
    pub fn listed_values(&self, nodes: &[usize]) -> Option<&'a [Json]> {
        self.certain(nodes)
            .into_iter()
            .filter_map(|node| self.own_values(node))
            .min_by_key(|values| values.len())
    }

    fn own_values(&self, node: usize) -> Option<&'a [Json]> {
        match self.keyword(node, "const") {
            Some(only) => Some(std::slice::from_ref(only)),
            None => self.keyword(node, "enum")?.as_array(),
        }
    }

    /// The subschema that `properties` gives for this name.
    pub(super) fn property(&self, node: usize, name: &str) -> Option<usize> {
        self.index(self.keyword(node, "properties")?.get(name)?)
    }

    /// The schemas that apply when a member is present, by the member's name.
    pub fn dependents(&self, node: usize) -> impl Iterator<Item = (&'a str, usize)> {
        self.named(node, "dependentSchemas")
            .chain(self.named(node, "dependencies"))
    }

    /// The schemas of an array's first items and of the rest, however the dialect spells them.
    pub fn tuple(&self, node: usize) -> (Vec<usize>, Option<usize>) {
        match self.keyword(node, "items") {
            Some(Json::Array(_)) => (
                self.listed(node, "items"),
                self.child(node, "additionalItems"),
            ),
            _ => (self.listed(node, "prefixItems"), self.child(node, "items")),
        }
    }

    /// The subschemas of this node that apply to a member of this name.
    pub fn of_member(&self, node: usize, name: &str) -> Vec<usize> {
        let declared = self.property(node, name);
        let matching = self
            .named(node, "patternProperties")
            .filter(|(text, _)| pattern::compiled(text).matches(name) != Some(false));
        let mut found: Vec<usize> = declared
            .into_iter()
            .chain(matching.map(|(_, child)| child))
            .collect();
        if found.is_empty() {
            found.extend(self.child(node, "additionalProperties"));
        }
        found
    }
}

/// Where a reference leads in this document, unless that depends on the path taken to it. A dynamic
/// reference can lead to any subschema that declares its anchor.
fn fixed_target(graph: &Graph<'_>, reference: &Reference<'_>) -> Option<usize> {
    let RefTarget::Local(target) = reference.target else {
        return None;
    };
    let anchor = match reference.keyword {
        "$dynamicRef" => "$dynamicAnchor",
        "$recursiveRef" => "$recursiveAnchor",
        _ => return Some(target),
    };
    let Some(name) = graph.nodes[target].schema.get(anchor) else {
        return Some(target);
    };
    // The root's anchor is the outermost in every scope.
    if graph.nodes[0].schema.get(anchor) == Some(name) && !reference.text.contains("#/") {
        return Some(0);
    }
    let rivals = graph
        .nodes
        .iter()
        .filter(|node| node.schema.get(anchor) == Some(name));
    (rivals.count() == 1).then_some(target)
}
