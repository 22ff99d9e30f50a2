//! The forms that a value can take at one place.
//!
//! `{"oneOf": [Circle, Square]}` has one *form* for each branch. If both have a member `shape`, one
//! with `"const": "circle"` and one with `"const": "square"`, then that member is their *tag*.

use super::place::{SchemaPlace, Version, admits};
use crate::base::json::Json;
use crate::schema::logic::{Formula, SchemaSource, Solver, Terms, ValueKind};
use crate::schema::walk;
use indexmap::IndexMap;

/// Past this many, the forms of a union are taken together.
const MOST_FORMS: usize = 512;
/// The same for the choices of branches that are tried on the way to them.
const MOST_CHOICES: usize = 4 * MOST_FORMS;
/// Looking for a node in a list of this many takes a step of the solver's budget.
const COMPARISONS_PER_STEP: usize = 256;
/// A member that lists more values is no tag, and would make matching forms slow.
const MOST_TAG_VALUES: usize = 32;

/// The members that have listed values, and those values.
type Tags<'a> = IndexMap<&'a str, Vec<&'a Json>>;

/// The subschemas that describe a position, for one choice of branches or for all.
#[derive(Clone)]
pub(super) struct SchemaForm<'v, 'a> {
    pub version: &'v Version<'a>,
    pub nodes: Vec<usize>,
    /// The branches that were chosen.
    pub branches: Vec<usize>,
    tags: Tags<'a>,
}

impl<'v, 'a> SchemaPlace<'v, 'a> {
    /// Every branch taken together.
    pub fn whole(&self) -> SchemaForm<'v, 'a> {
        let nodes = SchemaSource::closure(&self.roots, |node| self.version.within(node));
        SchemaForm::of(self.version, nodes)
    }

    /// Without the branches that refuse this value.
    pub fn form_of(&self, value: &Json, solver: &mut Solver) -> SchemaForm<'v, 'a> {
        let version = self.version;
        let nodes = SchemaSource::closure(&self.roots, |node| {
            let mut inner = version.within(node);
            inner
                .retain(|node| solver.holds(version.compiled.formula(*node), value) != Some(false));
            inner
        });
        SchemaForm::of(version, nodes)
    }

    /// One form for each choice of branches that an object could take.
    pub fn object_forms(&self, solver: &mut Solver) -> Vec<SchemaForm<'v, 'a>> {
        let version = self.version;
        let mut forms = Vec::new();
        let mut choices = vec![Vec::new()];
        for _ in 0..MOST_CHOICES {
            let Some(branches) = choices.pop() else {
                return forms;
            };
            let roots = [&self.roots[..], &branches].concat();
            let certain = version.source.certain(&roots);
            let comparisons =
                certain.len() * (branches.len() + certain.len()) / COMPARISONS_PER_STEP;
            if solver.spend(certain.len() + comparisons).is_none() {
                break;
            }
            if let Some(union) = undecided_union(version, &certain, &branches) {
                // In reverse, so that the first branch is the first to be popped.
                for branch in union.into_iter().rev() {
                    if admits(
                        &mut solver.terms,
                        version.compiled.formula(branch),
                        ValueKind::Object,
                    ) {
                        choices.push([&branches[..], &[branch]].concat());
                    }
                }
            } else {
                let nodes = chosen_nodes(version, &roots, &certain);
                forms.push(SchemaForm {
                    version,
                    nodes,
                    branches,
                    tags: tags(version, &certain),
                });
            }
            if forms.len() + choices.len() > MOST_FORMS {
                break;
            }
        }
        vec![self.whole()]
    }
}

/// The branches of the first union in `nodes` of which none has been chosen.
fn undecided_union(version: &Version<'_>, nodes: &[usize], chosen: &[usize]) -> Option<Vec<usize>> {
    for node in nodes {
        for keyword in ["anyOf", "oneOf"] {
            let union = version.source.listed(*node, keyword);
            if !union.is_empty() && !union.iter().any(|branch| chosen.contains(branch)) {
                return Some(union);
            }
        }
    }
    None
}

/// The nodes of one form. The unions of the `certain` nodes have their chosen branch among
/// `roots`. Any other union, such as one under `then`, counts with all its branches.
fn chosen_nodes(version: &Version<'_>, roots: &[usize], certain: &[usize]) -> Vec<usize> {
    SchemaSource::closure(roots, |node| {
        if certain.contains(&node) {
            version.beside(node)
        } else {
            version.within(node)
        }
    })
}

fn tags<'a>(version: &Version<'a>, nodes: &[usize]) -> Tags<'a> {
    let mut tags = Tags::new();
    for node in nodes {
        for (name, child) in version.source.named(*node, "properties") {
            if let Some(values) = version.place([child]).listed()
                && values.len() <= MOST_TAG_VALUES
            {
                // Where several subschemas list values, only those in every list are allowed.
                let allowed = tags.entry(name).or_insert_with(|| values.iter().collect());
                allowed.retain(|value| values.contains(value));
            }
        }
    }
    tags.retain(|_, values| !values.is_empty());
    tags
}

/// Whether a keyword can say something about the members or items of a value, other than by way of
/// `allOf`, `anyOf`, `oneOf` or a reference.
fn is_structural(keyword: &str) -> bool {
    match keyword {
        "allOf" | "anyOf" | "oneOf" => false,
        "required" | "dependentRequired" | "maxItems" | "const" | "enum" => true,
        _ => walk::holds(keyword).is_some(),
    }
}

impl<'v, 'a> SchemaForm<'v, 'a> {
    fn of(version: &'v Version<'a>, nodes: Vec<usize>) -> Self {
        Self {
            version,
            nodes,
            branches: Vec::new(),
            tags: Tags::new(),
        }
    }

    /// All of `forms` taken together, if there are any.
    pub fn merged<'f>(forms: impl IntoIterator<Item = &'f Self>) -> Option<Self>
    where
        Self: 'f,
    {
        let mut forms = forms.into_iter().peekable();
        let version = forms.peek()?.version;
        let nodes = forms.flat_map(|form| form.nodes.iter().copied());
        Some(Self::of(version, version.place(nodes).roots))
    }

    /// With the subschemas of `if` and `not` too, which speak of members without declaring them.
    pub fn with_tests(&self) -> Self {
        let source = &self.version.source;
        let nodes = SchemaSource::closure(&self.nodes, |node| {
            let mut next = Vec::new();
            next.extend(source.child(node, "if"));
            next.extend(source.child(node, "not"));
            if !self.nodes.contains(&node) {
                next.extend(self.version.within(node));
            }
            next
        });
        Self::of(self.version, nodes)
    }

    /// The nodes that say anything of members or items. All places that refer to one definition
    /// have the same structure, so it serves to compare that definition only once.
    pub fn structure(&self) -> Vec<usize> {
        let mut nodes = self.nodes.clone();
        nodes.retain(|node| {
            let schema = self.version.source.schema(*node);
            schema.members().any(|(keyword, _)| is_structural(keyword))
        });
        nodes
    }

    /// Holds for the values that satisfy the chosen branches.
    pub fn formula(&self, terms: &mut Terms) -> Formula {
        let compiled = &self.version.compiled;
        terms.all(self.branches.iter().map(|branch| compiled.formula(*branch)))
    }

    /// Whether a tag tells the two apart, so that no value has both forms.
    pub fn excludes(&self, other: &SchemaForm<'_, '_>) -> bool {
        self.tags.iter().any(|(name, own_values)| {
            let Some(other_values) = other.tags.get(name) else {
                return false;
            };
            !own_values.iter().any(|value| other_values.contains(value))
        })
    }

    /// The members that `properties` names and allows, each with its first subschema.
    pub fn declared(&self) -> IndexMap<&'a str, usize> {
        let mut declared = IndexMap::new();
        for node in &self.nodes {
            for (name, child) in self.version.source.named(*node, "properties") {
                if self.version.compiled.formula(child) != Formula::NEVER {
                    declared.entry(name).or_insert(child);
                }
            }
        }
        declared
    }

    /// The value of a keyword in each node that has it.
    pub fn values(&self, keyword: &str) -> impl Iterator<Item = &'a Json> {
        self.nodes
            .iter()
            .filter_map(move |node| self.version.source.keyword(*node, keyword))
    }

    /// Every value that an `enum` or a `const` names.
    pub fn constants(&self) -> impl Iterator<Item = &'a Json> {
        self.values("enum")
            .flat_map(Json::items)
            .chain(self.values("const"))
    }

    /// Whether it says outright that any member will do, and has no `properties` at all.
    pub fn is_free_form(&self) -> bool {
        if self.values("properties").next().is_some() {
            return false;
        }
        self.nodes.iter().any(|node| {
            let others = self.version.source.child(*node, "additionalProperties");
            self.takes_anything(*node) || others.is_some_and(|others| self.takes_anything(others))
        })
    }

    /// Whether it names no member, but states a rule for all: then it has spoken of each of them.
    pub fn speaks_of_every_member(&self) -> bool {
        let has_rule = ["additionalProperties", "propertyNames"]
            .into_iter()
            .any(|keyword| self.values(keyword).next().is_some());
        has_rule && self.values("properties").next().is_none()
    }

    fn takes_anything(&self, node: usize) -> bool {
        self.version.compiled.formula(node) == Formula::ALWAYS
    }

    pub fn requires(&self, name: &str) -> bool {
        self.values("required").any(|names| lists_name(names, name))
    }

    /// Whether anything here names this member or restricts its value.
    pub fn speaks_of(&self, name: &str) -> bool {
        self.values("properties")
            .any(|declared| declared.get(name).is_some())
            || self.requires(name)
            || self.restricts_value_of(name)
            || self.has_dependency_with(name)
            || self
                .constants()
                .any(|constant| constant.get(name).is_some())
    }

    /// A subschema that refuses everything does not count: a closed branch beside an open one says
    /// nothing about what the open one lets in.
    fn restricts_value_of(&self, name: &str) -> bool {
        let unevaluated = self
            .nodes
            .iter()
            .filter_map(|node| self.version.source.child(*node, "unevaluatedProperties"));
        let mut applied = self.member(name).roots.into_iter().chain(unevaluated);
        applied.any(|node| {
            let formula = self.version.compiled.formula(node);
            formula != Formula::ALWAYS && formula != Formula::NEVER
        })
    }

    fn has_dependency_with(&self, name: &str) -> bool {
        ["dependentRequired", "dependentSchemas", "dependencies"]
            .into_iter()
            .flat_map(|keyword| self.values(keyword))
            .flat_map(Json::members)
            .any(|(trigger, needed)| trigger == name || lists_name(needed, name))
    }

    pub fn member(&self, name: &str) -> SchemaPlace<'v, 'a> {
        let source = &self.version.source;
        let roots = self
            .nodes
            .iter()
            .flat_map(|node| source.of_member(*node, name));
        self.version.place(roots)
    }

    /// The members that `properties` does not name: the values of a map.
    pub fn other_members(&self) -> SchemaPlace<'v, 'a> {
        let source = &self.version.source;
        let mut roots = Vec::new();
        for node in &self.nodes {
            roots.extend(
                source
                    .named(*node, "patternProperties")
                    .map(|(_, child)| child),
            );
            roots.extend(source.child(*node, "additionalProperties"));
            roots.extend(source.child(*node, "unevaluatedProperties"));
        }
        self.version.place(roots)
    }

    /// From this index on, all items have the same place.
    pub fn tuple_length(&self) -> usize {
        let mut longest = 0;
        for node in &self.nodes {
            let (leading, _) = self.version.source.tuple(*node);
            longest = longest.max(leading.len());
        }
        longest
    }

    /// `None` where `maxItems` leaves no room for the item.
    pub fn item(&self, index: usize) -> Option<SchemaPlace<'v, 'a>> {
        let source = &self.version.source;
        let mut roots = Vec::new();
        let mut is_capped = false;
        for node in &self.nodes {
            let most_items = source.keyword(*node, "maxItems").and_then(Json::as_i64);
            if most_items.is_some_and(|most| most <= index as i64) {
                is_capped = true;
                continue;
            }
            let (leading, rest) = source.tuple(*node);
            let own = leading.get(index).copied().or(rest);
            roots.extend(own.or_else(|| source.child(*node, "unevaluatedItems")));
        }
        if is_capped && roots.is_empty() {
            return None;
        }
        Some(self.version.place(roots))
    }
}

fn lists_name(names: &Json, name: &str) -> bool {
    names
        .items()
        .iter()
        .any(|listed| listed.as_str() == Some(name))
}
