//! Finds the keyword that refuses a value.

use super::place::{Place, Version};
use crate::base::json::Json;
use crate::schema::logic::{Compiled, Formula, Kind, Solver, Terms, Waiver, Waivers};

/// References can loop without going into the value.
const MOST_STEPS: usize = 2_000;

/// In place of a keyword: all that a subschema says of objects, where the other schema takes any.
pub(super) const ANY_OBJECT: &str = "any object";

#[derive(Clone, Copy)]
pub(super) enum Step<'w> {
    /// By way of this node, and whether its `properties` names the member.
    Member {
        node: usize,
        name: &'w str,
        declared: bool,
    },
    /// Whether the item has a schema of its own, as in a tuple.
    Item { index: usize, single: bool },
}

impl Step<'_> {
    pub fn taken_from<'v, 'a>(self, place: &Place<'v, 'a>) -> Place<'v, 'a> {
        match self {
            Self::Member { name, .. } => place.whole().member(name),
            Self::Item { index, .. } => place
                .whole()
                .item(index)
                .unwrap_or_else(|| place.version.place([])),
        }
    }
}

pub(super) struct Blame<'w> {
    pub node: usize,
    pub keyword: &'w str,
    /// The member that is missing or not allowed.
    pub name: Option<&'w str>,
    /// From the witness to `value`.
    pub steps: Vec<Step<'w>>,
    pub value: &'w Json,
    /// Whether the keyword applies only under `if` or a dependency.
    pub conditional: bool,
    /// Whether the fault is that two branches of `oneOf` match.
    pub overlap: bool,
}

impl<'w> Blame<'w> {
    /// The outermost object on the way at which `accepting` takes any object: one change, not one for each rule in it.
    pub fn at_free_object(
        &self,
        witness: &'w Json,
        accepting: &Version<'_>,
        terms: &mut Terms,
    ) -> Option<Self> {
        let (mut place, mut value) = (accepting.root(), witness);
        for taken in 0..=self.steps.len() {
            let holder = match self.steps.get(taken) {
                Some(Step::Member { node, .. }) => Some(*node),
                step => Some(self.node).filter(|_| step.is_none() && self.keyword == "required"),
            };
            let formula = place.formula(terms);
            if let Some(node) = holder.filter(|_| {
                !place.roots.is_empty() && terms.project(formula, Kind::Object) == Formula::ALWAYS
            }) {
                return Some(Self {
                    node,
                    keyword: ANY_OBJECT,
                    steps: self.steps[..taken].to_vec(),
                    ..Self::whole(value)
                });
            }
            let step = *self.steps.get(taken)?;
            place = step.taken_from(&place);
            value = match step {
                Step::Member { name, .. } => &value[name],
                Step::Item { index, .. } => &value[index],
            };
        }
        None
    }

    /// The schema as a whole, with no keyword.
    pub fn whole(value: &'w Json) -> Self {
        Self {
            node: 0,
            keyword: "",
            name: None,
            steps: Vec::new(),
            value,
            conditional: false,
            overlap: false,
        }
    }
}

pub(super) struct Judge<'j, 'a> {
    pub version: &'j Version<'a>,
    /// The schema without the waived parts.
    pub relaxed: &'j Compiled<'a>,
    pub waivers: &'j Waivers,
    pub solver: &'j mut Solver,
}

impl<'a> Judge<'_, 'a> {
    pub fn blame<'w>(&mut self, witness: &'w Json) -> Option<Blame<'w>>
    where
        'a: 'w,
    {
        let mut blame = Blame::whole(witness);
        for _ in 0..MOST_STEPS {
            let rules = self.relaxed.rules(blame.node).iter();
            let verdicts = rules
                .map(|(keyword, rule)| (*keyword, *rule, self.solver.holds(*rule, blame.value)));
            let failed = verdicts.filter(|(.., holds)| *holds != Some(true));
            let (keyword, rule, _) =
                failed.min_by_key(|(keyword, _, holds)| (holds.is_none(), *keyword != "type"))?;
            blame.keyword = keyword;
            match self.descend(&mut blame, rule) {
                Some(child) => blame.node = child,
                None => break,
            }
        }
        Some(blame)
    }

    fn refuses(&mut self, node: usize, value: &Json) -> bool {
        self.solver.holds(self.relaxed.formula(node), value) != Some(true)
    }

    fn waived(&self, node: usize, waiver: fn(String) -> Waiver, name: &str) -> bool {
        self.waivers.contains(&(node, waiver(name.to_owned())))
    }

    /// The subschema to blame in place of the keyword, if there is one.
    fn descend<'w>(&mut self, blame: &mut Blame<'w>, rule: Formula) -> Option<usize>
    where
        'a: 'w,
    {
        let (source, node, value) = (&self.version.source, blame.node, blame.value);
        match blame.keyword {
            "$ref" | "$dynamicRef" | "$recursiveRef" | "allOf" => source
                .conjuncts(node)
                .into_iter()
                .find(|child| self.refuses(*child, value)),
            "anyOf" | "oneOf" => {
                let branches = source.listed(node, blame.keyword);
                blame.overlap = !branches.iter().all(|branch| self.refuses(*branch, value));
                self.meant_branch(&branches, value)
                    .filter(|_| !blame.overlap)
            }
            "if" => {
                let passed = self.solver.holds(
                    self.version.compiled.formula(source.child(node, "if")?),
                    value,
                )?;
                blame.conditional = true;
                source.child(node, if passed { "then" } else { "else" })
            }
            "dependentSchemas" | "dependencies" => {
                blame.conditional = true;
                let mut applied = source
                    .dependents(node)
                    .filter(|(name, _)| value.get(name).is_some());
                applied
                    .find(|(_, child)| self.refuses(*child, value))
                    .map(|(_, child)| child)
            }
            "required" => {
                let mut names = source.schema(node)["required"]
                    .items()
                    .iter()
                    .filter_map(Json::as_str);
                let waived = |name| {
                    self.waived(node, Waiver::Presence, name)
                        || self.waived(node, Waiver::Member, name)
                };
                blame.name = names.find(|name| value.get(name).is_none() && !waived(name));
                None
            }
            "properties"
            | "patternProperties"
            | "additionalProperties"
            | "unevaluatedProperties" => self.member(blame, rule),
            "prefixItems" | "items" | "additionalItems" => {
                let (first, rest) = source.tuple(node);
                let mut items = value
                    .items()
                    .iter()
                    .enumerate()
                    .filter_map(|(index, item)| {
                        Some((index, item, first.get(index).copied().or(rest)?))
                    });
                let (index, item, child) =
                    items.find(|(_, item, child)| self.refuses(*child, item))?;
                blame.steps.push(Step::Item {
                    index,
                    single: !first.is_empty(),
                });
                blame.value = item;
                Some(child)
            }
            _ => None,
        }
    }

    fn member<'w>(&mut self, blame: &mut Blame<'w>, rule: Formula) -> Option<usize> {
        let (source, node, value) = (&self.version.source, blame.node, blame.value);
        // What counts as evaluated depends on the other members, so there a member is judged by its absence.
        let in_context = blame.keyword == "unevaluatedProperties";
        let (name, member) = value.members().find(|(name, member)| {
            let mut trial = if in_context {
                value.clone()
            } else {
                Json::object()
            };
            if in_context {
                drop(trial.remove(name))
            } else {
                trial.set(*name, *member)
            }
            (self.solver.holds(rule, &trial) == Some(true)) == in_context
        })?;
        let children = if in_context {
            source
                .child(node, "unevaluatedProperties")
                .into_iter()
                .collect()
        } else {
            source.of_member(node, name)
        };
        let child = children
            .into_iter()
            .find(|child| self.refuses(*child, member))?;
        let declared = blame.keyword == "properties";
        if !declared && self.relaxed.formula(child) == Formula::NEVER {
            blame.name = Some(name);
            return None;
        }
        blame.steps.push(Step::Member {
            node,
            name,
            declared,
        });
        blame.value = member;
        Some(child)
    }

    /// The branch that a value was written for, if its type, tag and members point to one.
    fn meant_branch(&mut self, branches: &[usize], value: &Json) -> Option<usize> {
        let mut scored = Vec::new();
        for branch in branches {
            let place = self.version.place([*branch]);
            let form = place.whole();
            let other_tag = |(name, member): (&String, &Json)| matches!(form.member(name).listed(), Some([only]) if only != member);
            let has_forms = form
                .values("anyOf")
                .chain(form.values("oneOf"))
                .next()
                .is_some();
            let possible = self
                .solver
                .terms
                .project(self.relaxed.formula(*branch), Kind::of(value))
                != Formula::NEVER;
            if possible && (has_forms || !value.members().any(other_tag)) {
                let declared = form.declared();
                scored.push((
                    value
                        .members()
                        .filter(|(name, _)| declared.contains_key(name.as_str()))
                        .count(),
                    *branch,
                ));
            }
        }
        scored.sort_unstable();
        match scored[..] {
            [(_, only)] => Some(only),
            [.., (second, _), (most, best)] if most > second => Some(best),
            _ => None,
        }
    }
}
