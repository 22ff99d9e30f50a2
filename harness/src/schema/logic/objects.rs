//! An object with some members present, some absent, and rules for the rest.

use super::solve::{Fact, OVER_BUDGET, Outcome, Solver, TOO_LARGE, sizes};
use super::terms::{Formula, Kind, Term};
use crate::base::json::{Json, Map};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::collections::HashMap;

const MOST_MEMBERS: u64 = 2_000;
const UNMATCHED: &str = "a member's name could not be matched against a `pattern`";

#[derive(Clone, Default)]
struct Slot {
    present: bool,
    goals: Vec<Formula>,
}

/// A rule for members: a formula for their names and one for their values.
type Rule = (Formula, Formula);

#[derive(Clone, Default)]
struct Shape {
    slots: IndexMap<String, Slot, RandomState>,
    /// Every member with such a name has such a value.
    always: Vec<Rule>,
    /// Some member with such a name has such a value.
    sometimes: Vec<Rule>,
    sizes: (u64, u64),
}

impl Shape {
    fn demand(&mut self, name: &str, present: bool, goal: Formula) {
        let slot = self.slots.entry(name.to_owned()).or_default();
        slot.present |= present;
        slot.goals.push(goal);
    }
}

impl Solver {
    pub(super) fn object(&mut self, facts: &[Fact]) -> Outcome {
        let Some(sizes) = sizes(facts) else {
            return Outcome::Empty;
        };
        let mut shape = Shape {
            sizes,
            ..Shape::default()
        };
        for fact in facts {
            match (&*fact.term, fact.holds) {
                (Term::Required(name), present) => {
                    shape.demand(name, present, Formula::ALWAYS.when(present))
                }
                (Term::Member(name, goal), holds) => shape.demand(name, !holds, goal.when(holds)),
                (Term::Members { names, each }, true) => shape.always.push((*names, *each)),
                (Term::Members { names, each }, false) => shape.sometimes.push((*names, !*each)),
                _ => {}
            }
        }
        self.place_members(shape)
    }

    /// What these facts demand of each member by name.
    pub(super) fn member_goals(&self, facts: &[Formula]) -> HashMap<String, Vec<Formula>> {
        let mut goals: HashMap<String, Vec<Formula>> = HashMap::new();
        for fact in facts {
            if let Term::Member(name, goal) = &*self.terms.get(*fact) {
                goals
                    .entry(name.clone())
                    .or_default()
                    .push(goal.when(fact.is_positive()));
            }
        }
        goals
    }

    /// Rules out a demand on one member by that member alone, without building the whole object again.
    pub(super) fn contradicts_member(
        &mut self,
        goals: &HashMap<String, Vec<Formula>>,
        option: Formula,
    ) -> bool {
        match (&*self.terms.get(option), option.is_positive()) {
            (Term::Member(name, refused), false) => goals.get(name).is_some_and(|goals| {
                self.solve(goals.iter().copied().chain([!*refused])) == Outcome::Empty
            }),
            _ => false,
        }
    }

    /// Chooses a name for each member that must exist: a known one, or a new one of each sort.
    fn place_members(&mut self, mut shape: Shape) -> Outcome {
        let Some((names, goal)) = shape.sometimes.pop() else {
            return self.fill(&shape);
        };
        let attempt = |solver: &mut Self, name: &str| {
            let mut shape = shape.clone();
            shape.demand(name, true, goal);
            let placed = solver
                .spend(shape.slots.len())
                .and_then(|()| solver.deeper(|solver| solver.place_members(shape)));
            placed.unwrap_or(Outcome::Unknown(OVER_BUDGET))
        };
        let known = Outcome::first(shape.slots.keys(), |name| {
            match self.holds(names, &name.into()) {
                Some(true) => attempt(self, name),
                Some(false) => Outcome::Empty,
                None => Outcome::Unknown(UNMATCHED),
            }
        });
        known.or_else(|| {
            let tests: Vec<Formula> = shape
                .always
                .iter()
                .chain(&shape.sometimes)
                .map(|(names, _)| *names)
                .collect();
            let unused = self.unused_name(shape.slots.keys());
            self.each_sort_of_name(&mut vec![unused, names], &tests, &mut |solver, name| {
                attempt(solver, name)
            })
        })
    }

    fn unused_name<'a>(&mut self, used: impl Iterator<Item = &'a String>) -> Formula {
        let used: Vec<&String> = used.collect();
        self.spend(used.len() / 8);
        let parts = [
            self.terms.kinds([Kind::String]),
            !self.terms.strings(used),
            self.terms.add(Term::Hint("\"extra\"".into())),
        ];
        self.terms.all(parts)
    }

    /// Tries one name for each way in which a name that satisfies `goals` can pass and fail `tests`.
    fn each_sort_of_name(
        &mut self,
        goals: &mut Vec<Formula>,
        tests: &[Formula],
        attempt: &mut dyn FnMut(&mut Self, &str) -> Outcome,
    ) -> Outcome {
        match (self.solve(goals.iter().copied()), tests.split_first()) {
            (Outcome::Found(name), None) => attempt(self, name.as_str().unwrap_or_default()),
            (Outcome::Found(_), Some((test, others))) => Outcome::first([!*test, *test], |test| {
                goals.push(test);
                let outcome =
                    self.deeper(|solver| solver.each_sort_of_name(goals, others, attempt));
                goals.pop();
                outcome.unwrap_or(Outcome::Unknown(OVER_BUDGET))
            }),
            (none, _) => none,
        }
    }

    fn member_value(&mut self, shape: &Shape, name: &str) -> Outcome {
        let mut goals = shape
            .slots
            .get(name)
            .map(|slot| slot.goals.clone())
            .unwrap_or_default();
        for (names, each) in &shape.always {
            match self.holds(*names, &name.into()) {
                Some(applies) => goals.extend(applies.then_some(*each)),
                None => return Outcome::Unknown(UNMATCHED),
            }
        }
        self.solve(goals)
    }

    /// Gives a value to each member that must be present, then adds members until there are enough.
    fn fill(&mut self, shape: &Shape) -> Outcome {
        let (present, optional): (Vec<_>, Vec<_>) =
            shape.slots.iter().partition(|(_, slot)| slot.present);
        let (least, most) = shape.sizes;
        if present.len() as u64 > most {
            return Outcome::Empty;
        }
        let (mut members, mut doubt) = (Map::default(), None);
        for (name, _) in present {
            match self.member_value(shape, name) {
                Outcome::Found(value) => drop(members.insert(name.clone(), value)),
                Outcome::Empty => return Outcome::Empty,
                unknown => doubt = Some(unknown),
            }
        }
        if let Some(unknown) = doubt {
            return unknown;
        }
        let (wanted, mut shortfall) = (if self.fills() { most } else { least }, Outcome::Empty);
        for (name, _) in optional {
            if (members.len() as u64) < wanted {
                match self.member_value(shape, name) {
                    Outcome::Found(value) => drop(members.insert(name.clone(), value)),
                    none => shortfall = shortfall.or_else(|| none),
                }
            }
        }
        // A map has no names of its own, so a full one gets one entry. A tool without parameters is no map.
        let is_map = self.fills()
            && shape.slots.is_empty()
            && most > 0
            && !(self.is_at_root() && shape.always.is_empty());
        while (members.len() as u64) < least.max(u64::from(is_map)) {
            match self.add_unnamed(shape, &mut members) {
                Outcome::Found(_) if least > MOST_MEMBERS => return Outcome::Unknown(TOO_LARGE),
                Outcome::Found(_) => {}
                _ if members.len() as u64 >= least => break,
                none => return shortfall.or_else(|| none),
            }
        }
        Outcome::Found(members.into())
    }

    fn add_unnamed(&mut self, shape: &Shape, members: &mut Map) -> Outcome {
        let tests: Vec<Formula> = shape.always.iter().map(|(names, _)| *names).collect();
        let unused = self.unused_name(shape.slots.keys().chain(members.keys()));
        self.each_sort_of_name(&mut vec![unused], &tests, &mut |solver, name| {
            let outcome = solver.member_value(shape, name);
            if let Outcome::Found(value) = &outcome {
                members.insert(name.to_owned(), Json::clone(value));
            }
            outcome
        })
    }
}
