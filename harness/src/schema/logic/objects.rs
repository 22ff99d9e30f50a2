//! Builds an object with some members present, some absent, and rules for the rest.
//!
//! The hard part is a rule that must fail. To break `"additionalProperties": {"type": "string"}`,
//! some member that is not declared must be no string. So such a member gets a name first, and
//! then every member gets a value: `{"extra": 1}`.

use super::facts::{Fact, Sizes};
use super::kind::ValueKind;
use super::outcome::SearchResult;
use super::solver::Solver;
use super::terms::{Formula, Term};
use super::undecidable::Undecidable;
use crate::base::json::Map;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::collections::HashMap;

const MOST_MEMBERS: u64 = 2_000;
const NAMES_PER_STEP: usize = 8;
/// The first choice for a name that has to be made up, as JSON text.
const MADE_UP_NAME: &str = "\"extra\"";

/// What is demanded of the member of one name.
#[derive(Clone, Default)]
struct NamedMember {
    required: bool,
    /// For its value, if it is there. A member that must be absent has the goal "never".
    goals: Vec<Formula>,
}

#[derive(Clone, Copy)]
struct MemberRule {
    names: Formula,
    value: Formula,
}

#[derive(Clone, Default)]
struct ObjectRules {
    named: IndexMap<String, NamedMember, RandomState>,
    /// Every member with such a name has such a value.
    for_every: Vec<MemberRule>,
    /// Some member with such a name has such a value.
    for_some: Vec<MemberRule>,
    sizes: Sizes,
}

impl ObjectRules {
    /// `None` if the facts allow no size.
    fn new(facts: &[Fact]) -> Option<Self> {
        let mut rules = Self {
            sizes: Sizes::of(facts)?,
            ..Self::default()
        };
        for fact in facts {
            match *fact.term {
                Term::Required(ref name) if fact.holds => rules.require(name, Formula::ALWAYS),
                Term::Required(ref name) => rules.restrict(name, Formula::NEVER),
                Term::Member(ref name, goal) if fact.holds => rules.restrict(name, goal),
                Term::Member(ref name, goal) => rules.require(name, !goal),
                Term::Members { names, each } if fact.holds => {
                    rules.for_every.push(MemberRule { names, value: each });
                }
                Term::Members { names, each } => {
                    rules.for_some.push(MemberRule {
                        names,
                        value: !each,
                    });
                }
                _ => {}
            }
        }
        Some(rules)
    }

    /// The member satisfies `goal` if it is there.
    fn restrict(&mut self, name: &str, goal: Formula) {
        self.named
            .entry(name.to_owned())
            .or_default()
            .goals
            .push(goal);
    }

    /// The member is there, and satisfies `goal`.
    fn require(&mut self, name: &str, goal: Formula) {
        let member = self.named.entry(name.to_owned()).or_default();
        member.required = true;
        member.goals.push(goal);
    }
}

impl Solver {
    pub(super) fn object(&mut self, facts: &[Fact]) -> SearchResult {
        match ObjectRules::new(facts) {
            Some(rules) => self.name_members(rules),
            None => SearchResult::Empty,
        }
    }

    /// What these facts demand of each member by name.
    pub(super) fn member_goals(&self, facts: &[Formula]) -> HashMap<String, Vec<Formula>> {
        let mut goals: HashMap<String, Vec<Formula>> = HashMap::new();
        for fact in facts {
            if let Term::Member(name, goal) = &*self.terms.get(*fact) {
                let goal = goal.when(fact.is_positive());
                goals.entry(name.clone()).or_default().push(goal);
            }
        }
        goals
    }

    /// Whether `option` asks for a member that the `goals` for its name rule out. That is much
    /// quicker to see than by building the whole object again.
    pub(super) fn contradicts_member(
        &mut self,
        goals: &HashMap<String, Vec<Formula>>,
        option: Formula,
    ) -> bool {
        if !option.is_positive()
            && let Term::Member(name, refused) = &*self.terms.get(option)
            && let Some(goals) = goals.get(name)
        {
            return self.solve(goals.iter().copied().chain([!*refused])) == SearchResult::Empty;
        }
        false
    }

    /// Chooses a name for each rule that some member must meet, then builds the object. Names that
    /// the rules mention are tried before new ones.
    fn name_members(&mut self, mut rules: ObjectRules) -> SearchResult {
        let Some(wanted) = rules.for_some.pop() else {
            return self.fill(&rules);
        };
        let with_known_name = SearchResult::first(rules.named.keys(), |name| {
            match self.holds(wanted.names, &name.into()) {
                Some(true) => self.with_member(&rules, name, wanted.value),
                Some(false) => SearchResult::Empty,
                None => SearchResult::Unknown(Undecidable::UnmatchedName),
            }
        });
        with_known_name.or_else(|| {
            let other_rules = rules.for_every.iter().chain(&rules.for_some);
            let tests: Vec<Formula> = other_rules.map(|rule| rule.names).collect();
            let mut name_goals = vec![self.unused_name(rules.named.keys()), wanted.names];
            self.each_sort_of_name(&mut name_goals, &tests, &mut |solver, name| {
                solver.with_member(&rules, name, wanted.value)
            })
        })
    }

    /// Goes on naming members, with this one required to satisfy `goal`.
    fn with_member(&mut self, rules: &ObjectRules, name: &str, goal: Formula) -> SearchResult {
        let mut rules = rules.clone();
        rules.require(name, goal);
        if self.spend(rules.named.len()).is_none() {
            return SearchResult::Unknown(Undecidable::OverBudget);
        }
        self.deeper(|solver| solver.name_members(rules))
            .unwrap_or(SearchResult::Unknown(Undecidable::OverBudget))
    }

    /// The formula for a string that is none of `used`.
    fn unused_name<'a>(&mut self, used: impl Iterator<Item = &'a String>) -> Formula {
        let used: Vec<&String> = used.collect();
        self.spend(used.len() / NAMES_PER_STEP);
        let parts = [
            self.terms.kinds([ValueKind::String]),
            !self.terms.strings(used),
            self.terms.add(Term::Hint(MADE_UP_NAME.into())),
        ];
        self.terms.all(parts)
    }

    /// Tries one name for each way in which a name that satisfies `goals` can pass and fail
    /// `tests`. With the tests `^a` and `z$`, four names stand for all: one that matches neither,
    /// one for each alone, and one that matches both.
    fn each_sort_of_name(
        &mut self,
        goals: &mut Vec<Formula>,
        tests: &[Formula],
        attempt: &mut dyn FnMut(&mut Self, &str) -> SearchResult,
    ) -> SearchResult {
        let name = match self.solve(goals.iter().copied()) {
            SearchResult::Found(name) => name,
            none => return none,
        };
        let Some((&test, others)) = tests.split_first() else {
            return attempt(self, name.as_str().unwrap_or_default());
        };
        SearchResult::first([!test, test], |side| {
            goals.push(side);
            let outcome = self.deeper(|solver| solver.each_sort_of_name(goals, others, attempt));
            goals.pop();
            outcome.unwrap_or(SearchResult::Unknown(Undecidable::OverBudget))
        })
    }

    /// A value for the member of this name, under every rule that applies to it.
    fn member_value(&mut self, rules: &ObjectRules, name: &str) -> SearchResult {
        let mut goals = match rules.named.get(name) {
            Some(member) => member.goals.clone(),
            None => Vec::new(),
        };
        for rule in &rules.for_every {
            match self.holds(rule.names, &name.into()) {
                Some(true) => goals.push(rule.value),
                Some(false) => {}
                None => return SearchResult::Unknown(Undecidable::UnmatchedName),
            }
        }
        self.solve(goals)
    }

    /// Gives a value to each required member, then adds members until there are enough.
    fn fill(&mut self, rules: &ObjectRules) -> SearchResult {
        let mut members = match self.required_members(rules) {
            Ok(members) => members,
            Err(none) => return none,
        };
        let shortfall = self.add_optional(rules, &mut members);
        let least = rules.sizes.least;
        let wanted = if self.fills_a_map(rules) {
            least.max(1)
        } else {
            least
        };
        while (members.len() as u64) < wanted {
            match self.add_unnamed(rules, &mut members) {
                SearchResult::Found(_) if least > MOST_MEMBERS => {
                    return SearchResult::Unknown(Undecidable::TooLarge);
                }
                SearchResult::Found(_) => {}
                _ if members.len() as u64 >= least => break,
                none => return shortfall.or_else(|| none),
            }
        }
        SearchResult::Found(members.into())
    }

    fn required_members(&mut self, rules: &ObjectRules) -> Result<Map, SearchResult> {
        let required = rules.named.iter().filter(|(_, member)| member.required);
        if required.clone().count() as u64 > rules.sizes.most {
            return Err(SearchResult::Empty);
        }
        let mut members = Map::default();
        let mut doubt = None;
        for (name, _) in required {
            match self.member_value(rules, name) {
                SearchResult::Found(value) => {
                    members.insert(name.clone(), value);
                }
                SearchResult::Empty => return Err(SearchResult::Empty),
                // A later member may still prove that there is no such object.
                unknown => doubt = Some(unknown),
            }
        }
        match doubt {
            Some(unknown) => Err(unknown),
            None => Ok(members),
        }
    }

    /// Adds optional members: as many as are needed, or as fit in a full value. Gives `Unknown` if
    /// the search gave up on one, since it is then no proof that the object stays too small.
    fn add_optional(&mut self, rules: &ObjectRules, members: &mut Map) -> SearchResult {
        let wanted = if self.fills() {
            rules.sizes.most
        } else {
            rules.sizes.least
        };
        let mut shortfall = SearchResult::Empty;
        for (name, member) in &rules.named {
            if member.required || members.len() as u64 >= wanted {
                continue;
            }
            match self.member_value(rules, name) {
                SearchResult::Found(value) => {
                    members.insert(name.clone(), value);
                }
                none => shortfall = shortfall.or_else(|| none),
            }
        }
        shortfall
    }

    /// Whether this is a full value of a map: an object that names no members, and gets one entry.
    fn fills_a_map(&self, rules: &ObjectRules) -> bool {
        let is_tool_without_parameters = self.is_at_root() && rules.for_every.is_empty();
        self.fills()
            && rules.named.is_empty()
            && rules.sizes.most > 0
            && !is_tool_without_parameters
    }

    /// Adds a member under a name that is made up.
    fn add_unnamed(&mut self, rules: &ObjectRules, members: &mut Map) -> SearchResult {
        let tests: Vec<Formula> = rules.for_every.iter().map(|rule| rule.names).collect();
        let unused = self.unused_name(rules.named.keys().chain(members.keys()));
        self.each_sort_of_name(&mut vec![unused], &tests, &mut |solver, name| {
            let outcome = solver.member_value(rules, name);
            if let SearchResult::Found(value) = &outcome {
                members.insert(name.to_owned(), value.clone());
            }
            outcome
        })
    }
}
