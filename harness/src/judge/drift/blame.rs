//! Finds the keyword that refuses a value.
//!
//! For the value `{"n": 7}` and the schema `{"properties": {"n": {"maximum": 5}}}`, it goes down
//! from `properties` to the member `n`, and blames `maximum` there.

use super::form::SchemaForm;
use super::place::{ROOT, SchemaPlace, Version, admits};
use super::wording;
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::schema::logic::{Compiled, Formula, Solver, Terms, ValueKind, Waiver, Waivers};

/// References can loop without going into the value.
const MOST_STEPS: usize = 2_000;

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
pub(super) enum ValueStep<'w> {
    Member {
        /// The subschema of the object.
        node: usize,
        name: &'w str,
        /// Whether that subschema's `properties` names the member.
        declared: bool,
    },
    Item {
        index: usize,
        in_tuple: bool,
    },
}

impl ValueStep<'_> {
    fn in_schema<'v, 'a>(self, form: &SchemaForm<'v, 'a>) -> SchemaPlace<'v, 'a> {
        match self {
            Self::Member { name, .. } => form.member(name),
            Self::Item { index, .. } => form.item(index).unwrap_or_else(|| form.version.place([])),
        }
    }

    fn in_value(self, value: &Json) -> &Json {
        match self {
            Self::Member { name, .. } => &value[name],
            Self::Item { index, .. } => &value[index],
        }
    }
}

/// The part of a subschema that refuses a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Culprit<'w> {
    Keyword(&'w str),
    /// A union that refuses the value although a branch matches, as `oneOf` does when two match.
    Overlap(&'w str),
    /// All that the subschema says of objects, where the other schema takes any object.
    ObjectRules,
    /// No single keyword could be found.
    WholeSchema,
}

pub(super) struct Blame<'w> {
    pub node: usize,
    pub culprit: Culprit<'w>,
    /// The member that is missing or not allowed.
    pub name: Option<&'w str>,
    /// From the witness to `value`.
    pub steps: Vec<ValueStep<'w>>,
    pub value: &'w Json,
    /// Whether the keyword applies only under `if` or a dependency.
    pub conditional: bool,
}

impl<'w> Blame<'w> {
    pub fn whole_schema(value: &'w Json) -> Self {
        Self {
            node: ROOT,
            culprit: Culprit::WholeSchema,
            name: None,
            steps: Vec::new(),
            value,
            conditional: false,
        }
    }

    /// The path of the refused value, for a message.
    pub fn path(&self) -> String {
        let mut path = String::new();
        for step in &self.steps {
            path = match *step {
                ValueStep::Member { name, declared, .. } => {
                    wording::member_path(&path, if declared { name } else { "*" })
                }
                ValueStep::Item { index, in_tuple } => {
                    wording::item_path(&path, in_tuple.then_some(index))
                }
            };
        }
        path
    }

    /// The place of the refused value in either schema.
    pub fn place_in<'v, 'a>(&self, version: &'v Version<'a>) -> SchemaPlace<'v, 'a> {
        self.steps
            .iter()
            .fold(version.root(), |place, step| step.in_schema(&place.whole()))
    }

    /// What a schema that accepts `witness` says at this place, in the branches that it takes.
    pub fn form_in<'v, 'a>(
        &self,
        version: &'v Version<'a>,
        witness: &Json,
        solver: &mut Solver,
    ) -> SchemaForm<'v, 'a> {
        let mut value = witness;
        let mut form = version.root().form_of(value, solver);
        for step in &self.steps {
            value = step.in_value(value);
            form = step.in_schema(&form).form_of(value, solver);
        }
        form
    }

    /// What to leave out of the schema so that it accepts the value in this respect.
    pub fn waiver(&self) -> Option<Waiver> {
        match (self.culprit, self.name) {
            (Culprit::Keyword("required"), Some(name)) => Some(Waiver::Presence(name.to_owned())),
            (Culprit::Keyword(keyword), _) => Some(Waiver::Keyword(keyword.to_owned())),
            (Culprit::Overlap(_), _) => Some(Waiver::Overlap),
            (Culprit::ObjectRules | Culprit::WholeSchema, _) => None,
        }
    }

    /// Moves the blame to the outermost object on the way at which `accepting` takes any object.
    /// A model that gave way to "any object" is then one change, not one for each rule in it.
    pub fn at_free_object(
        &self,
        witness: &'w Json,
        accepting: &Version<'_>,
        terms: &mut Terms,
    ) -> Option<Self> {
        let mut place = accepting.root();
        let mut value = witness;
        for taken in 0..=self.steps.len() {
            let formula = place.formula(terms);
            if let Some(node) = self.object_node_after(taken)
                && place.is_described()
                && terms.project(formula, ValueKind::Object) == Formula::ALWAYS
            {
                return Some(Self {
                    node,
                    culprit: Culprit::ObjectRules,
                    steps: self.steps[..taken].to_vec(),
                    ..Self::whole_schema(value)
                });
            }
            let step = self.steps.get(taken)?;
            place = step.in_schema(&place.whole());
            value = step.in_value(value);
        }
        None
    }

    /// The refusing subschema after this many steps, if it objects to a member there.
    fn object_node_after(&self, taken: usize) -> Option<usize> {
        match self.steps.get(taken) {
            Some(ValueStep::Member { node, .. }) => Some(*node),
            None if self.culprit == Culprit::Keyword("required") => Some(self.node),
            _ => None,
        }
    }
}

pub(super) struct BlameFinder<'j, 'a> {
    pub version: &'j Version<'a>,
    /// The schema without the waived parts.
    pub relaxed: &'j Compiled<'a>,
    pub waivers: &'j Waivers,
    pub solver: &'j mut Solver,
}

impl<'a> BlameFinder<'_, 'a> {
    pub fn blame<'w>(&mut self, witness: &'w Json) -> Blame<'w>
    where
        'a: 'w,
    {
        let mut blame = Blame::whole_schema(witness);
        for _ in 0..MOST_STEPS {
            let Some((keyword, rule)) = self.failed_rule(blame.node, blame.value) else {
                return Blame::whole_schema(witness);
            };
            blame.culprit = Culprit::Keyword(keyword);
            match self.descend(&mut blame, keyword, rule) {
                Some(child) => blame.node = child,
                None => break,
            }
        }
        blame
    }

    /// The keyword of `node` that best explains the refusal, with its formula. One that surely
    /// fails comes before one that may fail, and among those, `type` comes first.
    fn failed_rule(&mut self, node: usize, value: &Json) -> Option<(&'a str, Formula)> {
        let mut failing = Vec::new();
        let mut doubtful = Vec::new();
        for &(keyword, rule) in self.relaxed.rules(node) {
            match self.solver.holds(rule, value) {
                Some(true) => {}
                Some(false) => failing.push((keyword, rule)),
                None => doubtful.push((keyword, rule)),
            }
        }
        let suspects = if failing.is_empty() {
            doubtful
        } else {
            failing
        };
        let wrong_type = suspects.iter().find(|(keyword, _)| *keyword == "type");
        wrong_type.or(suspects.first()).copied()
    }

    fn surely_holds(&mut self, rule: Formula, value: &Json) -> bool {
        self.solver.holds(rule, value) == Some(true)
    }

    fn refuses(&mut self, node: usize, value: &Json) -> bool {
        !self.surely_holds(self.relaxed.formula(node), value)
    }

    fn first_refusing(
        &mut self,
        nodes: impl IntoIterator<Item = usize>,
        value: &Json,
    ) -> Option<usize> {
        nodes.into_iter().find(|node| self.refuses(*node, value))
    }

    /// The subschema to blame in place of the keyword, if there is one.
    fn descend<'w>(
        &mut self,
        blame: &mut Blame<'w>,
        keyword: &'w str,
        rule: Formula,
    ) -> Option<usize>
    where
        'a: 'w,
    {
        let source = &self.version.source;
        let Blame { node, value, .. } = *blame;
        match keyword {
            "$ref" | "$dynamicRef" | "$recursiveRef" | "allOf" => {
                self.first_refusing(source.conjuncts(node), value)
            }
            "anyOf" | "oneOf" => {
                let branches = source.listed(node, keyword);
                let none_matches = branches.iter().all(|branch| self.refuses(*branch, value));
                let meant = self.meant_branch(&branches, value);
                if none_matches {
                    return meant;
                }
                blame.culprit = Culprit::Overlap(keyword);
                None
            }
            "if" => {
                let test = self.version.compiled.formula(source.child(node, "if")?);
                let passed = self.solver.holds(test, value)?;
                blame.conditional = true;
                source.child(node, if passed { "then" } else { "else" })
            }
            "dependentSchemas" | "dependencies" => {
                blame.conditional = true;
                let applied = source
                    .dependents(node)
                    .filter(|(name, _)| value.get(name).is_some())
                    .map(|(_, child)| child);
                self.first_refusing(applied, value)
            }
            "required" => {
                blame.name = self.missing_member(node, value);
                None
            }
            "properties"
            | "patternProperties"
            | "additionalProperties"
            | "unevaluatedProperties" => self.descend_to_member(blame, keyword, rule),
            "prefixItems" | "items" | "additionalItems" => self.descend_to_item(blame),
            _ => None,
        }
    }

    /// The first required member that `object` lacks, of those that are not waived.
    fn missing_member(&self, node: usize, object: &Json) -> Option<&'a str> {
        let required = self.version.source.schema(node)["required"].items();
        required.iter().filter_map(Json::as_str).find(|name| {
            object.get(name).is_none()
                && !self
                    .waivers
                    .contains(&(node, Waiver::Presence((*name).to_owned())))
                && !self
                    .waivers
                    .contains(&(node, Waiver::Member((*name).to_owned())))
        })
    }

    fn descend_to_item(&mut self, blame: &mut Blame<'_>) -> Option<usize> {
        let (leading, rest) = self.version.source.tuple(blame.node);
        for (index, item) in blame.value.items().iter().enumerate() {
            if let Some(child) = leading.get(index).copied().or(rest)
                && self.refuses(child, item)
            {
                blame.steps.push(ValueStep::Item {
                    index,
                    in_tuple: !leading.is_empty(),
                });
                blame.value = item;
                return Some(child);
            }
        }
        None
    }

    fn descend_to_member(
        &mut self,
        blame: &mut Blame<'_>,
        keyword: &str,
        rule: Formula,
    ) -> Option<usize> {
        let source = &self.version.source;
        let Blame { node, value, .. } = *blame;
        let (name, member) = value
            .members()
            .find(|(name, _)| self.is_at_fault(value, name, keyword, rule))?;
        let child = if keyword == "unevaluatedProperties" {
            self.first_refusing(source.child(node, "unevaluatedProperties"), member)?
        } else {
            self.first_refusing(source.of_member(node, name), member)?
        };
        let declared = keyword == "properties";
        // As with `additionalProperties: false`: the member is refused whatever its value.
        if !declared && self.relaxed.formula(child) == Formula::NEVER {
            blame.name = Some(name);
            return None;
        }
        blame.steps.push(ValueStep::Member {
            node,
            name,
            declared,
        });
        blame.value = member;
        Some(child)
    }

    /// Whether the member `name` is why `object` fails a keyword's rule.
    fn is_at_fault(&mut self, object: &Json, name: &str, keyword: &str, rule: Formula) -> bool {
        if keyword == "unevaluatedProperties" {
            // What counts as evaluated depends on the other members, so they have to stay.
            let mut without_it = object.clone();
            without_it.remove(name);
            self.surely_holds(rule, &without_it)
        } else {
            let mut alone = Json::object();
            alone.set(name, &object[name]);
            !self.surely_holds(rule, &alone)
        }
    }

    /// The branch that a value was written for, if its type, tag and members point to one.
    fn meant_branch(&mut self, branches: &[usize], value: &Json) -> Option<usize> {
        let mut scored = Vec::new();
        for branch in branches {
            if let Some(score) = self.fit(*branch, value) {
                scored.push((score, *branch));
            }
        }
        scored.order();
        match scored[..] {
            [(_, only)] => Some(only),
            [.., (second_score, _), (best_score, best)] if best_score > second_score => Some(best),
            _ => None,
        }
    }

    /// How many of the value's members the branch declares. `None` if its type or tag is another.
    fn fit(&mut self, branch: usize, value: &Json) -> Option<usize> {
        if !admits(
            &mut self.solver.terms,
            self.relaxed.formula(branch),
            ValueKind::of(value),
        ) {
            return None;
        }
        let form = self.version.place([branch]).whole();
        let is_union = form
            .values("anyOf")
            .chain(form.values("oneOf"))
            .next()
            .is_some();
        // A branch that is a union itself has many tags, so one that differs proves nothing.
        if !is_union {
            for (name, member) in value.members() {
                if let Some([tag]) = form.member(name).listed()
                    && tag != member
                {
                    return None;
                }
            }
        }
        let declared = form.declared();
        let known = value
            .members()
            .filter(|(name, _)| declared.contains_key(name.as_str()));
        Some(known.count())
    }
}
