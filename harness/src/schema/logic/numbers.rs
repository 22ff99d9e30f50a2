//! A number within bounds, on or off given steps, in exact decimal arithmetic.

use super::solve::{Fact, Outcome, Solver};
use super::terms::{Kind, Term};
use crate::base::json;
use crate::base::json::Json;
use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, One as _, RoundingMode, Signed as _, Zero as _};

/// How many multiples to try beyond the values that are ruled out by name.
const MOST_TRIES: usize = 500;
const GAVE_UP: &str = "no number was found among the many that the bounds and `multipleOf` leave";

/// The facts about a number. Whether a bound is exclusive is left to the check of each candidate.
#[derive(Default)]
struct Range {
    lower: Option<BigDecimal>,
    upper: Option<BigDecimal>,
    step: Option<BigDecimal>,
    avoided_steps: Vec<BigDecimal>,
    excluded: usize,
}

impl Range {
    fn new(kind: Kind, facts: &[Fact]) -> Self {
        let mut range = Self::default();
        range.add_step(&BigDecimal::one(), kind == Kind::Integer);
        for fact in facts {
            match &*fact.term {
                Term::Bound { limit, upper, .. } if *upper == fact.holds => {
                    range.upper = range.upper.take().into_iter().chain([limit.clone()]).min();
                }
                Term::Bound { limit, .. } => {
                    range.lower = range.lower.take().max(Some(limit.clone()))
                }
                Term::MultipleOf(step) => range.add_step(step, fact.holds),
                Term::Numbers(numbers) => range.excluded += numbers.len(),
                _ => {}
            }
        }
        range
    }

    fn add_step(&mut self, step: &BigDecimal, holds: bool) {
        match (holds, &self.step) {
            (false, _) => self.avoided_steps.push(step.clone()),
            (true, None) => self.step = Some(step.clone()),
            (true, Some(earlier)) => self.step = Some(least_common_multiple(earlier, step)),
        }
    }

    fn holds(&self, number: &BigDecimal) -> bool {
        self.lower.as_ref().is_none_or(|lower| number >= lower)
            && self.upper.as_ref().is_none_or(|upper| number <= upper)
    }

    /// The number in the range that is nearest to `wanted`.
    fn nearest(&self, wanted: BigDecimal) -> BigDecimal {
        let raised = self
            .lower
            .iter()
            .fold(wanted, |number, lower| number.max(lower.clone()));
        let nearest = self
            .upper
            .iter()
            .fold(raised, |number, upper| number.min(upper.clone()));
        // Past 64 bits the validator rounds, and could not tell a bound from its neighbour.
        let clear = nearest.double();
        if nearest.abs() >= i64::MAX && self.holds(&clear) {
            clear
        } else {
            nearest
        }
    }
}

impl Solver {
    pub(super) fn number(&mut self, kind: Kind, facts: &[Fact]) -> Outcome {
        for fact in facts.iter().filter(|fact| fact.holds) {
            if let Term::Numbers(numbers) = &*fact.term {
                return self.pick(
                    facts,
                    numbers
                        .iter()
                        .map(to_json)
                        .filter(|number| Kind::of(number) == kind)
                        .collect(),
                );
            }
        }
        let range = Range::new(kind, facts);
        match (&range.lower, &range.upper, &range.step) {
            (Some(lower), Some(upper), _) if lower >= upper => self.pick(
                facts,
                Some(to_json(lower))
                    .filter(|only| Kind::of(only) == kind)
                    .into_iter()
                    .collect(),
            ),
            (.., Some(step)) => self.multiple(kind, facts, &range, step),
            // Between two different bounds there is always a number, at some fineness.
            _ => Outcome::Unknown(GAVE_UP).or_else(|| {
                let steps = (1..40).map(|places| {
                    BigDecimal::new(BigInt::from(if places == 1 { 5 } else { 1 }), places)
                });
                Outcome::first(steps, |step| self.multiple(kind, facts, &range, &step))
            }),
        }
    }

    /// Tries the multiples of `step`, outwards from a small one.
    fn multiple(
        &mut self,
        kind: Kind,
        facts: &[Fact],
        range: &Range,
        step: &BigDecimal,
    ) -> Outcome {
        if range
            .avoided_steps
            .iter()
            .any(|avoided| (step % avoided).is_zero())
        {
            return Outcome::Empty;
        }
        let wanted = range.nearest(BigDecimal::from(
            1 + self.taste.seed % 3 + range.excluded as u64,
        ));
        let remainder = &wanted % step;
        let mut below = &wanted
            - &remainder
            - if remainder.is_negative() {
                step.clone()
            } else {
                BigDecimal::zero()
            };
        let mut above = &below + step;
        if below.is_zero() && range.holds(&above) {
            // Zero makes a poor example, so it comes after its neighbour.
            (below, above) = (above.clone(), &above + step);
        }
        for _ in 0..MOST_TRIES + range.excluded {
            if !range.holds(&below) && !range.holds(&above) {
                return Outcome::Empty;
            }
            for number in [&below, &above]
                .map(to_json)
                .into_iter()
                .filter(|number| Kind::of(number) == kind)
            {
                match self.all_hold(facts, &number) {
                    Some(true) => return Outcome::Found(number),
                    Some(false) => {}
                    None => return Outcome::Unknown(GAVE_UP),
                }
            }
            (below, above) = (below - step, above + step);
        }
        Outcome::Unknown(GAVE_UP)
    }
}

fn least_common_multiple(left: &BigDecimal, right: &BigDecimal) -> BigDecimal {
    let scale = left
        .fractional_digit_count()
        .max(right.fractional_digit_count());
    let [left, right] = [left, right].map(|step| {
        step.with_scale_round(scale, RoundingMode::Down)
            .into_bigint_and_scale()
            .0
    });
    let (mut divisor, mut rest) = (left.clone(), right.clone());
    while !rest.is_zero() {
        (divisor, rest) = (rest.clone(), divisor % rest);
    }
    BigDecimal::new(left / divisor * right, scale)
}

fn to_json(number: &BigDecimal) -> Json {
    let number = number.normalized();
    let plain = number.fractional_digit_count().abs() < 25;
    json::parse(if plain {
        number.to_plain_string()
    } else {
        number.to_scientific_notation()
    })
    .unwrap_or_default()
}
