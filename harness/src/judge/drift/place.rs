//! What a schema says about one position in a value, wherever in the schema that is written.

use crate::base::json::Json;
use crate::schema::logic::{Compiled, Formula, Kind, Source, Terms};
use crate::schema::{Validator, walk};
use indexmap::{IndexMap, IndexSet};

/// Past this many, the forms of a union are taken together.
const MOST_FORMS: usize = 512;

/// The old or the new schema.
pub(super) struct Version<'a> {
    pub source: Source<'a>,
    pub compiled: Compiled<'a>,
    pub validator: Validator,
}

impl<'a> Version<'a> {
    pub fn root(&self) -> Place<'_, 'a> {
        self.place([0])
    }

    pub fn place(&self, roots: impl IntoIterator<Item = usize>) -> Place<'_, 'a> {
        Place {
            version: self,
            roots: roots
                .into_iter()
                .collect::<IndexSet<_>>()
                .into_iter()
                .collect(),
        }
    }

    /// The subschemas that describe the same value as `node`, but for the branches of its unions.
    fn beside(&self, node: usize) -> Vec<usize> {
        let source = &self.source;
        let arms = ["then", "else"]
            .into_iter()
            .filter_map(|arm| source.child(node, "if").and(source.child(node, arm)));
        source
            .conjuncts(node)
            .into_iter()
            .chain(arms)
            .chain(source.dependents(node).map(|(_, child)| child))
            .collect()
    }

    fn within(&self, node: usize) -> Vec<usize> {
        [
            self.beside(node),
            self.source.listed(node, "anyOf"),
            self.source.listed(node, "oneOf"),
        ]
        .concat()
    }
}

/// The subschemas that are applied to a position directly. None means that any value will do.
#[derive(Clone)]
pub(super) struct Place<'v, 'a> {
    pub version: &'v Version<'a>,
    pub roots: Vec<usize>,
}

/// The subschemas that describe a position, for one choice of branches or for all.
#[derive(Clone)]
pub(super) struct Form<'v, 'a> {
    version: &'v Version<'a>,
    pub nodes: Vec<usize>,
    /// The branches that were chosen.
    pub branches: Vec<usize>,
    /// The members that have listed values, and those values.
    tags: IndexMap<&'a str, Vec<&'a Json>>,
}

impl<'v, 'a> Place<'v, 'a> {
    pub fn pointer(&self) -> Option<&'v str> {
        self.roots
            .first()
            .map(|root| self.version.source.pointer(*root))
    }

    pub fn formula(&self, terms: &mut Terms) -> Formula {
        let each = self
            .roots
            .iter()
            .map(|root| self.version.compiled.formula(*root));
        if self.roots.is_empty() {
            Formula::ALWAYS
        } else {
            terms.any(each)
        }
    }

    pub fn kinds(&self, terms: &mut Terms) -> Vec<Kind> {
        let formula = self.formula(terms);
        Kind::ALL
            .into_iter()
            .filter(|kind| terms.project(formula, *kind) != Formula::NEVER)
            .collect()
    }

    /// Every branch taken together.
    pub fn whole(&self) -> Form<'v, 'a> {
        Form::of(
            self.version,
            Source::closure(&self.roots, |node| self.version.within(node)),
        )
    }

    /// The outermost values of an annotation. One beside a `$ref` counts in every dialect.
    pub fn annotation(&self, keyword: &str) -> Vec<&'a Json> {
        let mut values = Vec::new();
        Source::closure(&self.roots, |node| {
            match self.version.source.schema(node).get(keyword) {
                Some(value) => {
                    values.extend((!values.contains(&value)).then_some(value));
                    Vec::new()
                }
                None => self.version.within(node),
            }
        });
        values
    }

    /// The values that `const` or `enum` lists.
    pub fn listed(&self) -> Option<&'a [Json]> {
        self.version.source.listed_values(&self.roots)
    }

    /// One form for each choice of branches that an object could take.
    pub fn object_forms(&self, terms: &mut Terms) -> Vec<Form<'v, 'a>> {
        let (version, source) = (self.version, &self.version.source);
        let (mut forms, mut pending) = (Vec::new(), vec![Vec::new()]);
        for _ in 0..4 * MOST_FORMS {
            let Some(branches) = pending.pop() else {
                return forms;
            };
            let roots = [&self.roots[..], &branches].concat();
            let certain = source.certain(&roots);
            let unions = certain
                .iter()
                .flat_map(|node| ["anyOf", "oneOf"].map(|keyword| source.listed(*node, keyword)));
            let mut open = unions.filter(|union| {
                !union.is_empty() && !union.iter().any(|branch| branches.contains(branch))
            });
            if let Some(union) = open.next() {
                let possible = |branch: &usize| {
                    terms.project(version.compiled.formula(*branch), Kind::Object) != Formula::NEVER
                };
                pending.extend(
                    union
                        .into_iter()
                        .rev()
                        .filter(possible)
                        .map(|branch| [&branches[..], &[branch]].concat()),
                );
            } else {
                let next = |node| {
                    if certain.contains(&node) {
                        version.beside(node)
                    } else {
                        version.within(node)
                    }
                };
                forms.push(Form {
                    branches,
                    tags: tags(version, &certain),
                    ..Form::of(version, Source::closure(&roots, next))
                });
            }
            if forms.len() + pending.len() > MOST_FORMS {
                break;
            }
        }
        vec![self.whole()]
    }
}

fn tags<'a>(version: &Version<'a>, nodes: &[usize]) -> IndexMap<&'a str, Vec<&'a Json>> {
    let mut tags: IndexMap<&str, Vec<&Json>> = IndexMap::new();
    for (name, child) in nodes
        .iter()
        .flat_map(|node| version.source.named(*node, "properties"))
    {
        // A long list is an ordinary member's, and would make matching forms slow.
        if let Some(values) = version
            .place([child])
            .listed()
            .filter(|values| values.len() <= 32)
        {
            tags.entry(name)
                .or_insert_with(|| values.iter().collect())
                .retain(|value| values.contains(value));
        }
    }
    tags.retain(|_, values| !values.is_empty());
    tags
}

impl<'v, 'a> Form<'v, 'a> {
    fn of(version: &'v Version<'a>, nodes: Vec<usize>) -> Self {
        Self {
            version,
            nodes,
            branches: Vec::new(),
            tags: IndexMap::new(),
        }
    }

    pub fn merged<'f>(forms: impl IntoIterator<Item = &'f Self>) -> Option<Self>
    where
        Self: 'f,
    {
        let mut forms = forms.into_iter().peekable();
        let version = forms.peek()?.version;
        Some(Self::of(
            version,
            version
                .place(forms.flat_map(|form| form.nodes.iter().copied()))
                .roots,
        ))
    }

    /// With the subschemas of `if` and `not` too, which speak of members without declaring them.
    pub fn with_tests(&self) -> Self {
        let tests = |node| {
            ["if", "not"]
                .into_iter()
                .filter_map(move |test| self.version.source.child(node, test))
        };
        let next = |node| {
            tests(node)
                .chain(if self.nodes.contains(&node) {
                    Vec::new()
                } else {
                    self.version.within(node)
                })
                .collect()
        };
        Self::of(self.version, Source::closure(&self.nodes, next))
    }

    /// The nodes that say anything of members or items. Every reference to one definition has the same.
    pub fn structure(&self) -> Vec<usize> {
        let is_wrapping = |keyword: &str| {
            matches!(keyword, "allOf" | "anyOf" | "oneOf")
                || (walk::holds(keyword).is_none()
                    && !["required", "dependentRequired", "maxItems", "const", "enum"]
                        .contains(&keyword))
        };
        let says_more = |node: &usize| {
            !self
                .version
                .source
                .schema(*node)
                .members()
                .all(|(keyword, _)| is_wrapping(keyword))
        };
        self.nodes.iter().copied().filter(says_more).collect()
    }

    /// Whether a member with listed values tells the two apart.
    pub fn excludes(&self, other: &Form<'_, '_>) -> bool {
        let apart =
            |own: &[&Json], others: &[&Json]| !own.iter().any(|value| others.contains(value));
        self.tags.iter().any(|(name, own)| {
            other
                .tags
                .get(name)
                .is_some_and(|others| apart(own, others))
        })
    }

    /// The members that `properties` names and allows, each with its first subschema.
    pub fn declared(&self) -> IndexMap<&'a str, usize> {
        let source = &self.version.source;
        let mut declared = IndexMap::new();
        for (name, child) in self
            .nodes
            .iter()
            .flat_map(|node| source.named(*node, "properties"))
        {
            if self.version.compiled.formula(child) != Formula::NEVER {
                declared.entry(name).or_insert(child);
            }
        }
        declared
    }

    pub fn values(&self, keyword: &str) -> impl Iterator<Item = &'a Json> {
        self.nodes
            .iter()
            .filter_map(move |node| self.version.source.keyword(*node, keyword))
    }

    /// Whether it says outright that any member will do, and has no `properties` at all.
    pub fn is_free_form(&self) -> bool {
        let (source, compiled) = (&self.version.source, &self.version.compiled);
        let is_free = |node: usize| compiled.formula(node) == Formula::ALWAYS;
        let says_so = |node: &usize| {
            is_free(*node)
                || source
                    .child(*node, "additionalProperties")
                    .is_some_and(is_free)
        };
        self.values("properties").next().is_none() && self.nodes.iter().any(says_so)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.values("required")
            .flat_map(Json::items)
            .any(|required| required.as_str() == Some(name))
    }

    /// Whether anything here names this member or restricts its value.
    pub fn speaks_of(&self, name: &str) -> bool {
        let (source, compiled) = (&self.version.source, &self.version.compiled);
        let is_name = |value: &Json| value.as_str() == Some(name);
        let mut dependencies = ["dependentRequired", "dependentSchemas", "dependencies"]
            .into_iter()
            .flat_map(|keyword| self.values(keyword));
        let mut constants = self
            .values("enum")
            .flat_map(Json::items)
            .chain(self.values("const"));
        let left_over = self
            .nodes
            .iter()
            .filter_map(|node| source.child(*node, "unevaluatedProperties"));
        // A closed branch beside an open one says nothing about what the open one lets in.
        let restricts =
            |node: usize| ![Formula::ALWAYS, Formula::NEVER].contains(&compiled.formula(node));
        self.values("properties")
            .any(|declared| declared.get(name).is_some())
            || self.requires(name)
            || self
                .member(name)
                .roots
                .into_iter()
                .chain(left_over)
                .any(restricts)
            || dependencies.any(|all| {
                all.members()
                    .any(|(key, needs)| key == name || needs.items().iter().any(is_name))
            })
            || constants.any(|constant| constant.get(name).is_some())
    }

    pub fn member(&self, name: &str) -> Place<'v, 'a> {
        self.version.place(
            self.nodes
                .iter()
                .flat_map(|node| self.version.source.of_member(*node, name)),
        )
    }

    /// The members that `properties` does not name: the values of a map.
    pub fn other_members(&self) -> Place<'v, 'a> {
        let source = &self.version.source;
        self.version.place(self.nodes.iter().flat_map(|node| {
            let rest = ["additionalProperties", "unevaluatedProperties"]
                .map(|keyword| source.child(*node, keyword));
            source
                .named(*node, "patternProperties")
                .map(|(_, child)| child)
                .chain(rest.into_iter().flatten())
        }))
    }

    /// From this index on, all items have the same place.
    pub fn tuple_length(&self) -> usize {
        self.nodes
            .iter()
            .map(|node| self.version.source.tuple(*node).0.len())
            .max()
            .unwrap_or(0)
    }

    /// `None` where `maxItems` leaves no room for the item.
    pub fn item(&self, index: usize) -> Option<Place<'v, 'a>> {
        let source = &self.version.source;
        let (mut roots, mut capped) = (Vec::new(), false);
        for node in &self.nodes {
            let (first, rest) = source.tuple(*node);
            match source.keyword(*node, "maxItems").and_then(Json::as_i64) {
                Some(most) if most <= index as i64 => capped = true,
                _ => roots.extend(
                    first
                        .get(index)
                        .copied()
                        .or(rest)
                        .or_else(|| source.child(*node, "unevaluatedItems")),
                ),
            }
        }
        (!capped || !roots.is_empty()).then(|| self.version.place(roots))
    }
}
