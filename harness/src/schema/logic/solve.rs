//! The search: split by kind, then by choices, and leave what remains to that kind's own rules.

use super::terms::{Formula, Kind, Term, Terms};
use crate::base::json;
use crate::base::json::Json;
use crate::base::limits::MAX_DEPTH;
use foldhash::fast::RandomState;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// How deeply the search may recurse. It fits the smallest stack that a thread is given.
const DEEPEST: usize = 500;
/// A stack on which the search may go a hundred times as deep. Only what is used takes memory.
pub(crate) const ROOMY_STACK: usize = 256 << 20;
/// Through recursion the first value found can be far deeper than need be, so these depths come first.
const SHALLOW_LEVELS: [usize; 5] = [2, 3, 4, 6, 9];
const SHALLOW_STEPS: usize = 20_000;
pub(super) const OVER_BUDGET: &str = "the search passed its limit on work";
pub(super) const TOO_LARGE: &str = "the smallest such value is too large to build";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Found(Json),
    /// Proved to have no value.
    Empty,
    Unknown(&'static str),
}

impl Outcome {
    /// The outcome of a choice between this and another way, which is tried only if needed.
    pub(super) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Empty => other(),
            Self::Unknown(_) => match other() {
                found @ Self::Found(_) => found,
                _ => self,
            },
        }
    }

    /// The first way that leads to a value.
    pub(super) fn first<T>(
        ways: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(T) -> Self,
    ) -> Self {
        let mut outcome = Self::Empty;
        for way in ways {
            outcome = outcome.or_else(|| attempt(way));
            if matches!(outcome, Self::Found(_) | Self::Unknown(OVER_BUDGET)) {
                break;
            }
        }
        outcome
    }
}

/// Which of the possible values to prefer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Taste {
    /// Picks among equally small values.
    pub seed: u64,
    /// The levels of nesting in which optional members and items are filled in.
    pub filled_levels: usize,
}

/// A term that cannot be split further, and whether it must hold or fail.
pub(super) struct Fact {
    pub term: Rc<Term>,
    pub holds: bool,
}

/// What is known of the value on one path of the search.
#[derive(Clone, Default)]
struct Branch {
    assumed: HashSet<Formula, RandomState>,
    facts: Vec<Formula>,
    /// Negated conjunctions: one part of each must fail.
    choices: Vec<Formula>,
}

pub(crate) struct Solver {
    pub terms: Terms,
    pub(super) taste: Taste,
    budget: usize,
    /// How much deeper the search may recurse.
    room: usize,
    /// How many levels the value may have.
    levels: usize,
    /// The goals that are being solved, outermost first, and whether each was met again inside itself.
    open: Vec<(Formula, bool)>,
    solved: HashMap<Formula, Outcome, RandomState>,
    /// The goals that were found empty, in order, some of them on the assumption that an open goal is.
    emptied: Vec<Formula>,
}

impl Solver {
    /// `budget` counts small steps, so that the same input always gets the same answer.
    pub fn new(taste: Taste, budget: usize) -> Self {
        let (open, solved, emptied) = Default::default();
        Self {
            terms: Terms::default(),
            taste,
            budget,
            room: DEEPEST,
            levels: usize::MAX,
            open,
            solved,
            emptied,
        }
    }

    /// For a thread with a [`ROOMY_STACK`].
    pub fn use_roomy_stack(&mut self) {
        self.room = 100 * DEEPEST;
    }

    /// Lowers the budget, once what is left to find matters less.
    pub fn limit(&mut self, steps: usize) {
        self.budget = self.budget.min(steps);
    }

    /// `None` once the budget is gone.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(steps);
        (self.budget > 0).then_some(())
    }

    pub(super) fn deeper<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(1).filter(|()| self.room > 0)?;
        self.room -= 1;
        let result = job(self);
        self.room += 1;
        Some(result)
    }

    pub(super) fn fills(&self) -> bool {
        self.open.len().max(1) <= self.taste.filled_levels
    }

    /// A small value that satisfies all of `goals`.
    pub fn smallest(&mut self, goals: impl IntoIterator<Item = Formula>) -> Outcome {
        let goal = self.terms.all(goals);
        if self.spend(1).is_none() {
            return Outcome::Unknown(OVER_BUDGET);
        }
        for levels in if self.terms.has_links() && !self.fills() {
            &SHALLOW_LEVELS[..]
        } else {
            &[]
        } {
            let reserve = self.budget.saturating_sub(SHALLOW_STEPS);
            (self.levels, self.budget) = (*levels, self.budget - reserve);
            let outcome = self.solve([goal]);
            (self.levels, self.budget) = (usize::MAX, self.budget + reserve);
            if !matches!(outcome, Outcome::Unknown(_)) {
                return outcome;
            }
        }
        match self.solve([goal]) {
            Outcome::Found(value) if depth(&value) > MAX_DEPTH => Outcome::Unknown(TOO_LARGE),
            outcome => outcome,
        }
    }

    pub(super) fn solve(&mut self, goals: impl IntoIterator<Item = Formula>) -> Outcome {
        let goal = self.terms.all(goals);
        // The smallest value for a goal never holds a smaller one for the same goal.
        if let Some((_, met_again)) = self.open.iter_mut().find(|(open, _)| *open == goal) {
            *met_again = true;
            return Outcome::Empty;
        }
        if let Some(known) = self.solved.get(&goal) {
            let known = known.clone();
            let steps = if let Outcome::Found(value) = &known {
                weight(value)
            } else {
                1
            };
            return self
                .spend(steps)
                .map_or(Outcome::Unknown(OVER_BUDGET), |()| known);
        }
        if self.open.len() >= self.levels {
            return Outcome::Unknown(TOO_LARGE);
        }
        let emptied_before = self.emptied.len();
        self.open.push((goal, false));
        let outcome = Outcome::first(self.kinds_in_order(goal), |kind| {
            match self.terms.project(goal, kind) {
                Formula::NEVER => Outcome::Empty,
                projected => self.search(kind, Branch::default(), projected),
            }
        });
        let met_again = self.open.pop().is_some_and(|(_, met_again)| met_again);
        if outcome == Outcome::Empty {
            self.emptied.push(goal);
        } else if met_again {
            self.emptied
                .drain(emptied_before..)
                .for_each(|doubtful| drop(self.solved.remove(&doubtful)));
        }
        // Nearer the root, a goal that was cut short has more levels to use.
        if self.levels == usize::MAX || !matches!(outcome, Outcome::Unknown(_)) {
            self.solved.insert(goal, outcome.clone());
        }
        outcome
    }

    /// A full value is a structure wherever the schema describes one.
    fn kinds_in_order(&mut self, goal: Formula) -> [Kind; 8] {
        let mut kinds = Kind::ALL;
        if self.fills() {
            kinds.sort_by_key(|kind| {
                !matches!(kind, Kind::Object | Kind::Array)
                    || self.terms.project(goal, *kind) == Formula::ALWAYS
            });
        }
        kinds
    }

    pub(super) fn is_at_root(&self) -> bool {
        self.open.len() == 1
    }

    /// Builds a value from the facts alone, and splits only on a choice that this value breaks.
    fn search(&mut self, kind: Kind, mut branch: Branch, formula: Formula) -> Outcome {
        let outcome = self.deeper(|solver| {
            if !solver.assume(&mut branch, formula) {
                return Outcome::Empty;
            }
            if solver.spend(branch.assumed.len()).is_none() {
                return Outcome::Unknown(OVER_BUDGET);
            }
            let candidate = solver.build(kind, &branch.facts);
            let Some(choice) = solver.next_choice(&branch, &candidate) else {
                return candidate;
            };
            let choice = branch.choices.remove(choice);
            let options = solver.options(&branch, choice).unwrap_or_default();
            let members = solver.member_goals(&branch.facts);
            Outcome::first(options, |option| {
                match solver.contradicts_member(&members, option) {
                    true => Outcome::Empty,
                    false => solver.search(kind, branch.clone(), option),
                }
            })
        });
        outcome.unwrap_or(Outcome::Unknown(OVER_BUDGET))
    }

    /// Adds a formula and every choice that then has one option left. False on a contradiction.
    fn assume(&mut self, branch: &mut Branch, formula: Formula) -> bool {
        let mut pending = vec![formula];
        while !pending.is_empty() {
            while let Some(formula) = pending.pop() {
                if branch.assumed.contains(&!formula) {
                    return false;
                }
                match (
                    branch.assumed.insert(formula),
                    &*self.terms.get(formula),
                    formula.is_positive(),
                ) {
                    (false, ..) => {}
                    (_, Term::All(parts), true) => pending.extend(parts.iter().rev()),
                    (_, Term::All(_), false) => branch.choices.push(formula),
                    (_, Term::Hint(_), false) => return false,
                    _ => branch.facts.push(formula),
                }
            }
            self.spend(branch.choices.len());
            for choice in std::mem::take(&mut branch.choices) {
                match self.options(branch, choice).as_deref() {
                    None => {}
                    Some([]) => return false,
                    Some([only]) => pending.push(*only),
                    Some(_) => branch.choices.push(choice),
                }
            }
        }
        true
    }

    /// The ways that are left to satisfy a choice; `None` if it is satisfied already.
    fn options(&self, branch: &Branch, choice: Formula) -> Option<Vec<Formula>> {
        let Term::All(parts) = &*self.terms.get(choice) else {
            return None;
        };
        let open = parts
            .iter()
            .filter(|part| !branch.assumed.contains(part))
            .map(|part| !*part);
        let contradicts = |option: &Formula| match (&*self.terms.get(*option), option.is_positive())
        {
            (Term::All(parts), true) => parts.iter().any(|part| branch.assumed.contains(&!*part)),
            _ => false,
        };
        let open: Vec<Formula> = open.filter(|option| !contradicts(option)).collect();
        (!open.iter().any(|option| branch.assumed.contains(option))).then_some(open)
    }

    /// The choice with the fewest options among those that the candidate does not settle.
    fn next_choice(&mut self, branch: &Branch, candidate: &Outcome) -> Option<usize> {
        let mut order: Vec<usize> = (0..branch.choices.len()).collect();
        order.sort_by_cached_key(|index| {
            self.options(branch, branch.choices[*index])
                .map(|options| options.len())
        });
        order.into_iter().find(|index| match candidate {
            Outcome::Empty => false,
            // A full value takes its members from a branch of every union.
            Outcome::Found(value) if !self.fills() => {
                self.holds_projected(branch.choices[*index], value) != Some(true)
            }
            _ => true,
        })
    }

    fn build(&mut self, kind: Kind, formulas: &[Formula]) -> Outcome {
        let fact = |formula: &Formula| Fact {
            term: self.terms.get(*formula),
            holds: formula.is_positive(),
        };
        let facts: Vec<Fact> = formulas.iter().map(fact).collect();
        for fact in &facts {
            if let Term::Hint(text) = &*fact.term
                && let Some(hint) = json::parse(text).ok().filter(|hint| Kind::of(hint) == kind)
                && self.all_hold(&facts, &hint) == Some(true)
            {
                return Outcome::Found(hint);
            }
        }
        match kind {
            Kind::Null => Outcome::Found(Json::Null),
            Kind::False | Kind::True => Outcome::Found(Json::Bool(kind == Kind::True)),
            Kind::Integer | Kind::Fraction => self.number(kind, &facts),
            Kind::String => self.string(&facts),
            Kind::Array => self.array(&facts),
            Kind::Object => self.object(&facts),
        }
    }

    /// Opaque facts are taken on trust, since the validator has the last word on any value.
    pub(super) fn all_hold(&mut self, facts: &[Fact], value: &Json) -> Option<bool> {
        self.spend(facts.len())?;
        let judged = facts
            .iter()
            .filter(|fact| !matches!(*fact.term, Term::Opaque(..)));
        super::evaluate::every(
            judged.map(|fact| Some(self.term_holds(&fact.term, value)? == fact.holds)),
        )
    }

    /// The first of all the possible values that satisfies the facts, starting where the seed says.
    pub(super) fn pick(&mut self, facts: &[Fact], mut values: Vec<Json>) -> Outcome {
        self.spend(values.len() / 4);
        let start = self
            .taste
            .seed
            .checked_rem(values.len() as u64)
            .unwrap_or(0);
        values.rotate_left(start as usize);
        Outcome::first(values, |value| match self.all_hold(facts, &value) {
            Some(true) => Outcome::Found(value),
            Some(false) => Outcome::Empty,
            None => Outcome::Unknown("a listed value could not be checked"),
        })
    }
}

/// The least and the greatest size that the facts allow; `None` if they allow none.
pub(super) fn sizes(facts: &[Fact]) -> Option<(u64, u64)> {
    let (mut least, mut most) = (0, u64::MAX);
    for fact in facts {
        match (&*fact.term, fact.holds) {
            (Term::MinSize(_, size), true) => least = least.max(*size),
            (Term::MinSize(_, size), false) => most = most.min(size.checked_sub(1)?),
            (Term::MaxSize(_, size), true) => most = most.min(*size),
            (Term::MaxSize(_, size), false) => least = least.max(size + 1),
            _ => {}
        }
    }
    (least <= most).then_some((least, most))
}

fn depth(value: &Json) -> usize {
    let inner = value
        .items()
        .iter()
        .chain(value.members().map(|(_, member)| member));
    inner.map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}

/// The steps that it costs to copy a value.
fn weight(value: &Json) -> usize {
    let inner = value
        .items()
        .iter()
        .chain(value.members().map(|(_, member)| member))
        .map(weight);
    1 + value.as_str().map_or(0, |text| text.len() / 64) + inner.sum::<usize>()
}
