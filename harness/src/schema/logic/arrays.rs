//! Builds an array with rules for single items, for how many items are of a sort, and for repeats.
//!
//! First comes a plan, which is a goal for each item. For
//! `{"items": {"type": "integer"}, "contains": {"minimum": 5}, "minItems": 2}` the shortest plan is
//! `[integer, integer and >= 5]`. Then each goal is solved: `[1, 5]`.

use super::facts::{Fact, Sizes};
use super::outcome::SearchResult;
use super::solve::{LARGEST_VALUE, steps_to_copy};
use super::solver::Solver;
use super::terms::{Formula, Term};
use super::trails::Trails;
use super::undecidable::Undecidable;
use crate::base::json::Json;

const LONGEST: u64 = 100_001;
/// Each tally doubles the sorts of item that a plan has to try.
const MOST_TALLIES: usize = 10;
/// How many members of an object are tried, to make it differ from the other items.
const MOST_VARIED_MEMBERS: usize = 8;
const ITEM_RULES_PER_STEP: usize = 8;
const EARLIER_ITEMS_PER_STEP: usize = 2;

/// At least, or else fewer than, `limit` items from index `from` on satisfy `each`.
struct Tally {
    from: usize,
    each: Formula,
    limit: u64,
    at_least: bool,
}

impl Tally {
    /// Whether the item at `index` may count, after `count` others. There is no need to count past
    /// a least number, and a greatest one must not be passed.
    fn can_count(&self, index: usize, count: u64) -> bool {
        let has_room = if self.at_least {
            count < self.limit
        } else {
            count + 1 < self.limit
        };
        index >= self.from && has_room
    }
}

/// Whether two items may be equal.
#[derive(Default)]
enum Repeats {
    #[default]
    Allowed,
    Forbidden,
    Required,
}

#[derive(Default)]
struct ArrayRules {
    /// An index, and a goal for the item there.
    at: Vec<(usize, Formula)>,
    /// An index, and a goal for every item from there on.
    from: Vec<(usize, Formula)>,
    tallies: Vec<Tally>,
    repeats: Repeats,
    /// From this index on, every item has the same rules.
    uniform_from: u64,
    sizes: Sizes,
}

/// How far a plan has come. Plans that have come equally far can go on in the same ways.
#[derive(PartialEq, Eq, Hash)]
struct PlanState {
    /// It stops growing where a greater length makes no difference.
    length: u64,
    /// One for each tally.
    counts: Vec<u64>,
}

impl ArrayRules {
    /// `None` if the facts allow no size.
    fn new(facts: &[Fact]) -> Option<Self> {
        let mut rules = Self {
            sizes: Sizes::of(facts)?,
            ..Self::default()
        };
        for fact in facts {
            rules.add(fact);
        }
        let past_single_items = rules.at.iter().map(|(index, _)| index + 1);
        let starts = rules.from.iter().map(|(from, _)| *from);
        let tally_starts = rules.tallies.iter().map(|tally| tally.from);
        let last_change = past_single_items.chain(starts).chain(tally_starts).max();
        rules.uniform_from = last_change.unwrap_or(0) as u64;
        Some(rules)
    }

    fn add(&mut self, fact: &Fact) {
        match *fact.term {
            Term::Item(index, goal) if fact.holds => self.at.push((index, goal)),
            // An item has to be there to break its rule.
            Term::Item(index, goal) => {
                self.at.push((index, !goal));
                self.sizes.least = self.sizes.least.max(index as u64 + 1);
            }
            // Not even one item satisfies `each`, so every item fails it.
            Term::Count { from, each, least } if least == 1 && !fact.holds => {
                self.from.push((from, !each))
            }
            Term::Count { from, each, least } => {
                self.tallies.push(Tally {
                    from,
                    each,
                    limit: least,
                    at_least: fact.holds,
                });
            }
            Term::Unique if fact.holds => self.repeats = Repeats::Forbidden,
            Term::Unique => self.repeats = Repeats::Required,
            _ => {}
        }
    }

    fn goals_at(&self, index: usize) -> impl Iterator<Item = Formula> {
        let single = self.at.iter().filter(move |(at, _)| *at == index);
        let shared = self.from.iter().filter(move |(from, _)| *from <= index);
        single.chain(shared).map(|(_, goal)| *goal)
    }

    fn tallies_are_met(&self, counts: &[u64]) -> bool {
        let mut tallies = self.tallies.iter().zip(counts);
        tallies.all(|(tally, count)| !tally.at_least || *count >= tally.limit)
    }
}

impl Solver {
    pub(super) fn array(&mut self, facts: &[Fact]) -> SearchResult {
        let Some(rules) = ArrayRules::new(facts) else {
            return SearchResult::Empty;
        };
        if self.fills() {
            // A full array has every item that has a rule of its own, and at least one item.
            let full_length = rules.sizes.least.max(rules.uniform_from).max(1);
            if let full @ SearchResult::Found(_) = self.items(&rules, full_length) {
                return full;
            }
        }
        self.items(&rules, rules.sizes.least)
    }

    /// An array of at least `least` items.
    fn items(&mut self, rules: &ArrayRules, least: u64) -> SearchResult {
        if matches!(rules.repeats, Repeats::Required) {
            return self.repeating(rules, least.max(2));
        }
        match self.plan(rules, least) {
            Ok(plan) if matches!(rules.repeats, Repeats::Forbidden) => self.distinct(rules, &plan),
            Ok(plan) => self.values(&plan),
            Err(none) => none,
        }
    }

    /// The shortest list of at least `least` goals that meets the tallies, where each goal has a
    /// value. The error says why there is no such list.
    fn plan(&mut self, rules: &ArrayRules, least: u64) -> Result<Vec<Formula>, SearchResult> {
        if least > rules.sizes.most {
            return Err(SearchResult::Empty);
        }
        if least > LONGEST {
            // A shorter array may still show that there is none at all.
            self.plan(rules, rules.uniform_from.min(LONGEST - 1) + 1)?;
            return Err(SearchResult::Unknown(Undecidable::TooLarge));
        }
        if rules.tallies.len() > MOST_TALLIES {
            return Err(SearchResult::Unknown(Undecidable::CompetingItemRules));
        }
        self.shortest_plan(rules, least)
    }

    fn shortest_plan(
        &mut self,
        rules: &ArrayRules,
        least: u64,
    ) -> Result<Vec<Formula>, SearchResult> {
        let alike_from = least.max(rules.uniform_from);
        let mut trails = Trails::new(PlanState {
            length: 0,
            counts: vec![0; rules.tallies.len()],
        });
        let mut shortfall = SearchResult::Empty;
        for current in 0.. {
            let Some((state, length)) = trails.get(current) else {
                break;
            };
            if length >= least && rules.tallies_are_met(&state.counts) {
                return Ok(trails.steps_to(current));
            }
            if length >= rules.sizes.most {
                continue;
            }
            let counts_before = state.counts.clone();
            for chosen in 0..1 << rules.tallies.len() {
                self.spend(1 + rules.at.len() / ITEM_RULES_PER_STEP)
                    .ok_or(SearchResult::Unknown(Undecidable::OverBudget))?;
                let mut counts = counts_before.clone();
                let Some(goal) = self.next_item(rules, length as usize, &mut counts, chosen) else {
                    continue;
                };
                match self.solve([goal]) {
                    SearchResult::Found(_) => {
                        let length = alike_from.min(length + 1);
                        trails.add(current, goal, PlanState { length, counts });
                    }
                    none => shortfall = shortfall.or_else(|| none),
                }
            }
        }
        Err(shortfall)
    }

    /// The goal of an item that counts for some tallies, which it adds to `counts`. Each bit of
    /// `chosen` stands for one tally. `None` if the item cannot count for them all.
    fn next_item(
        &mut self,
        rules: &ArrayRules,
        index: usize,
        counts: &mut [u64],
        chosen: usize,
    ) -> Option<Formula> {
        let mut goals: Vec<Formula> = rules.goals_at(index).collect();
        for (bit, tally) in rules.tallies.iter().enumerate() {
            if chosen >> bit & 1 == 1 {
                if !tally.can_count(index, counts[bit]) {
                    return None;
                }
                counts[bit] += 1;
                goals.push(tally.each);
            } else if !tally.at_least && index >= tally.from {
                // Under a greatest number, an item must not match without being counted.
                goals.push(!tally.each);
            }
        }
        Some(self.terms.all(goals))
    }

    fn values(&mut self, plan: &[Formula]) -> SearchResult {
        let mut items = Vec::new();
        let mut size = 0;
        for goal in plan {
            let item = match self.solve([*goal]) {
                SearchResult::Found(item) => item,
                none => return none,
            };
            size += steps_to_copy(&item);
            if size > LARGEST_VALUE {
                return SearchResult::Unknown(Undecidable::TooLarge);
            }
            items.push(item);
        }
        SearchResult::Found(Json::Array(items))
    }

    /// An array in which no two items are equal.
    fn distinct(&mut self, rules: &ArrayRules, plan: &[Formula]) -> SearchResult {
        if let Ok(items) = self.different_values(plan) {
            return SearchResult::Found(Json::Array(items));
        }
        // Plans put the items that a tally counts last, and an earlier item may have taken the one
        // value that fits there. So those get to choose first.
        let reversed: Vec<Formula> = plan.iter().rev().copied().collect();
        if let Ok(items) = self.different_values(&reversed) {
            return SearchResult::Found(items.into_iter().rev().collect());
        }
        // No plan is shorter, so if there are fewer possible items than places, there is no array.
        let positions: Vec<Formula> = (0..=rules.uniform_from as usize)
            .map(|index| self.terms.all(rules.goals_at(index)))
            .collect();
        let anywhere = self.terms.any(positions);
        match self.different_values(&vec![anywhere; plan.len()]) {
            Err(none) => none,
            Ok(_) => SearchResult::Unknown(Undecidable::RepeatedItems),
        }
    }

    /// A value for each goal in turn that differs from those before it.
    fn different_values(&mut self, plan: &[Formula]) -> Result<Vec<Json>, SearchResult> {
        let mut items = Vec::new();
        for goal in plan {
            self.spend(items.len() / EARLIER_ITEMS_PER_STEP)
                .ok_or(SearchResult::Unknown(Undecidable::TooLarge))?;
            let outcome = self.differing_in_a_member(*goal, &items).or_else(|| {
                let taken = self.terms.constants(&items);
                self.solve([*goal, !taken])
            });
            match outcome {
                SearchResult::Found(item) => items.push(item),
                none => return Err(none),
            }
        }
        Ok(items)
    }

    /// The quick way to a new object: one member with a value that it has in none of the others.
    fn differing_in_a_member(&mut self, goal: Formula, items: &[Json]) -> SearchResult {
        let Some(last) = items.last() else {
            return SearchResult::Empty;
        };
        SearchResult::first(last.members().take(MOST_VARIED_MEMBERS), |(name, _)| {
            let taken = self
                .terms
                .constants(items.iter().filter_map(|item| item.get(name)));
            let differs = !self.terms.member(name, taken);
            self.solve([goal, differs])
        })
    }

    /// An array in which two items are equal. Two places past `uniform_from` are enough to try,
    /// since any further ones have the same rules.
    fn repeating(&mut self, rules: &ArrayRules, least: u64) -> SearchResult {
        let longest = least.max(rules.uniform_from + 2) + rules.tallies.len() as u64;
        let mut found_a_plan = false;
        let outcome =
            SearchResult::first(least..=longest, |length| match self.plan(rules, length) {
                Ok(plan) => {
                    found_a_plan = true;
                    self.with_an_equal_pair(&plan)
                }
                Err(none) => none,
            });
        // Other plans could meet the tallies with other items, so this failure is no proof.
        if outcome == SearchResult::Empty && found_a_plan && !rules.tallies.is_empty() {
            return SearchResult::Unknown(Undecidable::RepeatedItems);
        }
        outcome
    }

    /// Tries each pair of places. Two items with the same goal get the same value.
    fn with_an_equal_pair(&mut self, plan: &[Formula]) -> SearchResult {
        let pairs =
            (1..plan.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        SearchResult::first(pairs, |(first, second)| {
            let both = self.terms.all([plan[first], plan[second]]);
            let mut plan = plan.to_vec();
            plan[first] = both;
            plan[second] = both;
            self.values(&plan)
        })
    }
}
