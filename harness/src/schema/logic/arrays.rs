//! An array with rules for single items, for how many items are of a sort, and for repeats.

use super::solve::{Fact, OVER_BUDGET, Outcome, Solver, TOO_LARGE, sizes};
use super::terms::{Formula, Term};
use crate::base::json::Json;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

const LONGEST: u64 = 100_001;
const MOST_TALLIES: usize = 10;
const REPEATS: &str = "`uniqueItems` meets rules for single items, and no array was found";

/// At least, or fewer than, `limit` items from index `from` on satisfy `each`.
struct Tally {
    from: usize,
    each: Formula,
    limit: u64,
    at_least: bool,
}

#[derive(Default)]
struct Shape {
    at: Vec<(usize, Formula)>,
    from: Vec<(usize, Formula)>,
    tallies: Vec<Tally>,
    /// From this index on, every position has the same rules.
    uniform: u64,
    most: u64,
}

/// An array's length so far, and its count for each tally.
type Progress = (u64, Vec<u64>);

/// The goal of each item, or why there is no such list.
type Plan = Result<Vec<Formula>, Outcome>;

impl Shape {
    fn goals_at(&self, index: usize) -> impl Iterator<Item = Formula> {
        let single = self.at.iter().filter(move |(at, _)| *at == index);
        single
            .chain(self.from.iter().filter(move |(from, _)| *from <= index))
            .map(|(_, goal)| *goal)
    }
}

impl Solver {
    pub(super) fn array(&mut self, facts: &[Fact]) -> Outcome {
        let Some((mut least, most)) = sizes(facts) else {
            return Outcome::Empty;
        };
        let (mut shape, mut unique) = (
            Shape {
                most,
                ..Shape::default()
            },
            None,
        );
        for fact in facts {
            match (&*fact.term, fact.holds) {
                (Term::Item(index, goal), holds) => {
                    shape.at.push((*index, goal.when(holds)));
                    least = least.max(if holds { 0 } else { *index as u64 + 1 });
                }
                (
                    &Term::Count {
                        from,
                        each,
                        least: 1,
                    },
                    false,
                ) => shape.from.push((from, !each)),
                (
                    &Term::Count {
                        from,
                        each,
                        least: limit,
                    },
                    at_least,
                ) => shape.tallies.push(Tally {
                    from,
                    each,
                    limit,
                    at_least,
                }),
                (Term::Unique, holds) => unique = Some(holds),
                _ => {}
            }
        }
        let starts = shape
            .from
            .iter()
            .map(|(from, _)| *from)
            .chain(shape.tallies.iter().map(|tally| tally.from));
        shape.uniform = starts
            .chain(shape.at.iter().map(|(index, _)| index + 1))
            .max()
            .unwrap_or(0) as u64;
        if self.fills()
            && let full @ Outcome::Found(_) =
                self.items(&shape, least.max(shape.uniform).max(1), unique)
        {
            return full;
        }
        self.items(&shape, least, unique)
    }

    fn items(&mut self, shape: &Shape, least: u64, unique: Option<bool>) -> Outcome {
        let built = match unique {
            None => self.plan(shape, least).map(|plan| self.values(&plan)),
            Some(true) => self
                .plan(shape, least)
                .map(|plan| self.distinct(shape, &plan)),
            Some(false) => Ok(self.repeating(shape, least.max(2))),
        };
        built.unwrap_or_else(|none| none)
    }

    /// The shortest list of goals, each with a value, that meets the tallies.
    fn plan(&mut self, shape: &Shape, least: u64) -> Plan {
        if least > shape.most {
            return Err(Outcome::Empty);
        }
        if least > LONGEST {
            return self
                .plan(shape, shape.uniform.min(LONGEST - 1) + 1)
                .and(Err(Outcome::Unknown(TOO_LARGE)));
        }
        if shape.tallies.len() > MOST_TALLIES {
            return Err(Outcome::Unknown(
                "an array has too many competing rules for its items",
            ));
        }
        // Each visit keeps the visit before it, the last item's goal and the true length.
        let mut visits: IndexMap<Progress, (usize, Formula, u64), RandomState> =
            IndexMap::default();
        visits.insert((0, vec![0; shape.tallies.len()]), (0, Formula::ALWAYS, 0));
        let (mut next, mut outcome) = (0, Outcome::Empty);
        while let Some(((_, counts), &(.., length))) = visits.get_index(next) {
            let counts = counts.clone();
            if length >= least
                && shape
                    .tallies
                    .iter()
                    .zip(&counts)
                    .all(|(tally, count)| !tally.at_least || *count >= tally.limit)
            {
                let trail = std::iter::successors(Some(next), |visit| Some(visits[*visit].0))
                    .take(length as usize);
                let goals: Vec<Formula> = trail.map(|visit| visits[visit].1).collect();
                return Ok(goals.into_iter().rev().collect());
            }
            for chosen in (0..1 << shape.tallies.len()).filter(|_| length < shape.most) {
                self.spend(1 + shape.at.len() / 8)
                    .ok_or(Outcome::Unknown(OVER_BUDGET))?;
                let Some((goal, counts)) =
                    self.next_item(shape, length as usize, counts.clone(), chosen)
                else {
                    continue;
                };
                match self.solve([goal]) {
                    Outcome::Found(_) => {
                        visits
                            .entry(((length + 1).min(least.max(shape.uniform)), counts))
                            .or_insert((next, goal, length + 1));
                    }
                    none => outcome = outcome.or_else(|| none),
                }
            }
            next += 1;
        }
        Err(outcome)
    }

    /// The goal of an item that counts for the tallies in the bit set `chosen`, and the counts after it.
    fn next_item(
        &mut self,
        shape: &Shape,
        index: usize,
        mut counts: Vec<u64>,
        chosen: usize,
    ) -> Option<(Formula, Vec<u64>)> {
        let mut goals: Vec<Formula> = shape.goals_at(index).collect();
        for (position, (tally, count)) in shape.tallies.iter().zip(&mut counts).enumerate() {
            let counted = chosen >> position & 1 == 1;
            if counted && (index < tally.from || *count + u64::from(!tally.at_least) >= tally.limit)
            {
                return None;
            }
            *count += u64::from(counted);
            if counted || (index >= tally.from && !tally.at_least) {
                goals.push(tally.each.when(counted));
            }
        }
        Some((self.terms.all(goals), counts))
    }

    fn values(&mut self, plan: &[Formula]) -> Outcome {
        let mut items = Vec::new();
        for goal in plan {
            match self.solve([*goal]) {
                Outcome::Found(item) => items.push(item),
                none => return none,
            }
        }
        Outcome::Found(Json::Array(items))
    }

    fn distinct(&mut self, shape: &Shape, plan: &[Formula]) -> Outcome {
        // An item that a tally counts is the harder to find, and plans put those last.
        let reversed: Vec<Formula> = plan.iter().rev().copied().collect();
        if let Ok(items) = self.different_values(plan) {
            return Outcome::Found(Json::Array(items));
        }
        if let Ok(items) = self.different_values(&reversed) {
            return Outcome::Found(items.into_iter().rev().collect());
        }
        // No plan is shorter, so if there are fewer possible items than places, there is no array.
        let positions: Vec<Formula> = (0..=shape.uniform as usize)
            .map(|index| self.terms.all(shape.goals_at(index)))
            .collect();
        let anywhere = self.terms.any(positions);
        match self.different_values(&vec![anywhere; plan.len()]) {
            Err(none) => none,
            Ok(_) => Outcome::Unknown(REPEATS),
        }
    }

    fn different_values(&mut self, plan: &[Formula]) -> Result<Vec<Json>, Outcome> {
        let mut items = Vec::new();
        for goal in plan {
            self.spend(items.len() / 2)
                .ok_or(Outcome::Unknown(TOO_LARGE))?;
            let outcome = self.differing_in_a_member(*goal, &items).or_else(|| {
                let taken = self.terms.constants(&items);
                self.solve([*goal, !taken])
            });
            match outcome {
                Outcome::Found(item) => items.push(item),
                none => return Err(none),
            }
        }
        Ok(items)
    }

    /// The quick way to a new object: one member with a value that it has in none of the others.
    fn differing_in_a_member(&mut self, goal: Formula, items: &[Json]) -> Outcome {
        Outcome::first(
            items.last().into_iter().flat_map(Json::members).take(8),
            |(name, _)| {
                let taken = self
                    .terms
                    .constants(items.iter().filter_map(|item| item.get(name)));
                let differs = !self.terms.member(name, taken);
                self.solve([goal, differs])
            },
        )
    }

    /// An array in which two items are equal. Two places past the last special one cover every case.
    fn repeating(&mut self, shape: &Shape, least: u64) -> Outcome {
        let longest = least.max(shape.uniform + 2) + shape.tallies.len() as u64;
        let mut any_plan = false;
        let outcome = Outcome::first(least..=longest, |length| {
            let plan = match self.plan(shape, length) {
                Ok(plan) => plan,
                Err(none) => return none,
            };
            any_plan = true;
            let pairs =
                (1..plan.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
            Outcome::first(pairs, |(first, second)| {
                let mut plan = plan.clone();
                let both = self.terms.all([plan[first], plan[second]]);
                (plan[first], plan[second]) = (both, both);
                self.values(&plan)
            })
        });
        // Other plans could meet the tallies with other items.
        outcome.or_else(|| {
            if any_plan && !shape.tallies.is_empty() {
                Outcome::Unknown(REPEATS)
            } else {
                Outcome::Empty
            }
        })
    }
}
