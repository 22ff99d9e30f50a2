//! Builds a number within bounds, on or off given steps, in exact decimal arithmetic.
//!
//! For `{"minimum": 10, "multipleOf": 4, "not": {"const": 12}}` the multiples of 4 are tried
//! outwards from the bound: 8 is too small, 12 is excluded, and 16 fits. With no step, ever finer
//! ones are tried: 0.5, 0.01, 0.001 and so on.

use super::facts::Fact;
use super::kind::ValueKind;
use super::outcome::SearchResult;
use super::solver::Solver;
use super::terms::Term;
use super::undecidable::Undecidable;
use crate::base::json::{self, Json};
use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, One as _, RoundingMode, Signed as _, Zero as _};

/// How many multiples to try beyond the values that are ruled out by name.
const MOST_TRIES: usize = 500;
const MOST_DECIMAL_PLACES: i64 = 39;
/// The seed chooses one of this many small numbers to start from.
const STARTING_POINTS: u64 = 3;
/// A number with this many decimal places, or zeros at its end, is written with an exponent.
const EXPONENT_FROM: i64 = 25;

/// The facts about a number. Whether a bound is exclusive is left to the check of each candidate.
#[derive(Default)]
struct NumberRules {
    lower: Option<BigDecimal>,
    upper: Option<BigDecimal>,
    /// The number is a multiple of this.
    step: Option<BigDecimal>,
    /// It is a multiple of none of these.
    avoided_steps: Vec<BigDecimal>,
    /// How many numbers are ruled out by name.
    excluded: usize,
}

impl NumberRules {
    fn new(kind: ValueKind, facts: &[Fact]) -> Self {
        let mut rules = Self::default();
        if kind == ValueKind::Integer {
            rules.add_step(&BigDecimal::one());
        } else {
            rules.avoided_steps.push(BigDecimal::one());
        }
        for fact in facts {
            match &*fact.term {
                // A minimum that must fail is a maximum, and the other way round.
                Term::Bound { limit, upper, .. } if *upper == fact.holds => {
                    rules.add_upper_bound(limit)
                }
                Term::Bound { limit, .. } => rules.add_lower_bound(limit),
                Term::MultipleOf(step) if fact.holds => rules.add_step(step),
                Term::MultipleOf(step) => rules.avoided_steps.push(step.clone()),
                Term::Numbers(numbers) => rules.excluded += numbers.len(),
                _ => {}
            }
        }
        rules
    }

    fn add_upper_bound(&mut self, limit: &BigDecimal) {
        if self.upper.as_ref().is_none_or(|known| limit < known) {
            self.upper = Some(limit.clone());
        }
    }

    fn add_lower_bound(&mut self, limit: &BigDecimal) {
        if self.lower.as_ref().is_none_or(|known| limit >= known) {
            self.lower = Some(limit.clone());
        }
    }

    fn add_step(&mut self, step: &BigDecimal) {
        self.step = Some(match &self.step {
            None => step.clone(),
            Some(earlier) => least_common_multiple(earlier, step),
        });
    }

    fn is_in_bounds(&self, number: &BigDecimal) -> bool {
        self.lower.as_ref().is_none_or(|lower| number >= lower)
            && self.upper.as_ref().is_none_or(|upper| number <= upper)
    }

    /// The number within the bounds that is nearest to `wanted`.
    fn nearest(&self, wanted: BigDecimal) -> BigDecimal {
        let mut nearest = wanted;
        if let Some(lower) = &self.lower {
            nearest = nearest.max(lower.clone());
        }
        if let Some(upper) = &self.upper {
            nearest = nearest.min(upper.clone());
        }
        // Past 64 bits the validator rounds, and could not tell a bound from its neighbour.
        let well_clear = nearest.double();
        if nearest.abs() >= i64::MAX && self.is_in_bounds(&well_clear) {
            well_clear
        } else {
            nearest
        }
    }
}

impl Solver {
    pub(super) fn number(&mut self, kind: ValueKind, facts: &[Fact]) -> SearchResult {
        for fact in facts.iter().filter(|fact| fact.holds) {
            if let Term::Numbers(numbers) = &*fact.term {
                return self.pick(facts, of_kind(kind, numbers));
            }
        }
        let rules = NumberRules::new(kind, facts);
        if let Some(lower) = &rules.lower
            && let Some(upper) = &rules.upper
            && lower >= upper
        {
            return self.pick(facts, of_kind(kind, [lower]));
        }
        if let Some(step) = &rules.step {
            return self.multiple(kind, facts, &rules, step);
        }
        match SearchResult::first(finer_steps(), |step| {
            self.multiple(kind, facts, &rules, &step)
        }) {
            found @ SearchResult::Found(_) => found,
            // There is always a number between two different bounds, so this is no proof.
            _ => SearchResult::Unknown(Undecidable::NoNumberFound),
        }
    }

    /// Tries the multiples of `step`, outwards from a small one.
    fn multiple(
        &mut self,
        kind: ValueKind,
        facts: &[Fact],
        rules: &NumberRules,
        step: &BigDecimal,
    ) -> SearchResult {
        // Every multiple of 4 is a multiple of 2, so none can avoid that.
        if rules
            .avoided_steps
            .iter()
            .any(|avoided| (step % avoided).is_zero())
        {
            return SearchResult::Empty;
        }
        let small = 1 + self.taste.seed % STARTING_POINTS + rules.excluded as u64;
        let mut below = round_down(&rules.nearest(BigDecimal::from(small)), step);
        let mut above = &below + step;
        if below.is_zero() && rules.is_in_bounds(&above) {
            // Zero makes a poor example, so it comes after its neighbour.
            below = above;
            above = &below + step;
        }
        for _ in 0..MOST_TRIES + rules.excluded {
            if !rules.is_in_bounds(&below) && !rules.is_in_bounds(&above) {
                return SearchResult::Empty;
            }
            for number in of_kind(kind, [&below, &above]) {
                match self.all_hold(facts, &number) {
                    Some(true) => return SearchResult::Found(number),
                    Some(false) => {}
                    None => return SearchResult::Unknown(Undecidable::NoNumberFound),
                }
            }
            below -= step;
            above += step;
        }
        SearchResult::Unknown(Undecidable::NoNumberFound)
    }
}

/// 0.5, 0.01, 0.001 and so on.
fn finer_steps() -> impl Iterator<Item = BigDecimal> {
    (1..=MOST_DECIMAL_PLACES).map(|places| {
        let digit = if places == 1 { 5 } else { 1 };
        BigDecimal::new(BigInt::from(digit), places)
    })
}

/// The greatest multiple of `step` that is not above `number`.
fn round_down(number: &BigDecimal, step: &BigDecimal) -> BigDecimal {
    let remainder = number % step;
    let towards_zero = number - &remainder;
    if remainder.is_negative() {
        towards_zero - step
    } else {
        towards_zero
    }
}

/// Works on whole numbers: 0.4 and 0.06 are 40 and 6 hundredths, which gives 120 hundredths.
fn least_common_multiple(left: &BigDecimal, right: &BigDecimal) -> BigDecimal {
    let scale = left
        .fractional_digit_count()
        .max(right.fractional_digit_count());
    let left = digits_at_scale(left, scale);
    let right = digits_at_scale(right, scale);
    let divisor = greatest_common_divisor(left.clone(), right.clone());
    BigDecimal::new(left / divisor * right, scale)
}

fn digits_at_scale(number: &BigDecimal, scale: i64) -> BigInt {
    let scaled = number.with_scale_round(scale, RoundingMode::Down);
    let (digits, _) = scaled.into_bigint_and_scale();
    digits
}

fn greatest_common_divisor(mut divisor: BigInt, mut rest: BigInt) -> BigInt {
    while !rest.is_zero() {
        let remainder = divisor % &rest;
        divisor = rest;
        rest = remainder;
    }
    divisor
}

/// Those of the numbers that are of this kind.
fn of_kind<'a>(kind: ValueKind, numbers: impl IntoIterator<Item = &'a BigDecimal>) -> Vec<Json> {
    let values = numbers.into_iter().map(to_json);
    values
        .filter(|value| ValueKind::of(value) == kind)
        .collect()
}

fn to_json(number: &BigDecimal) -> Json {
    let number = number.normalized();
    let text = if number.fractional_digit_count().abs() < EXPONENT_FROM {
        number.to_plain_string()
    } else {
        number.to_scientific_notation()
    };
    json::parse(text).unwrap_or_default()
}
