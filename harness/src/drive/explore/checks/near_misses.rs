//! Values just past one bound of a schema, which keep its other rules where they can.
//!
//! A server that has forgotten one rule still refuses a value that breaks another too.

use crate::base::json::{Json, json};
use crate::drive::explore::meaning::declared::Declared;

const ODD_STRING: &str = "zq 7";
/// Past a common `maxLength`.
const LONG_STRING: usize = 300;
const LONGEST_STRING: usize = 10_000;
const LONGEST_LIST: usize = 100;
/// Just past common bounds.
const LOW_NUMBERS: [i64; 3] = [-1, 0, -1001];
const HIGH_NUMBERS: [i64; 4] = [11, 101, 1001, 100_001];

/// Past an `enum` or a `pattern`.
pub(super) fn unlisted(valid: &str) -> Vec<Json> {
    let mut stem = valid.chars();
    stem.next_back();
    let as_long = ['q', '~'].map(|last| format!("{}{last}", stem.as_str()).into());
    [ODD_STRING.into()].into_iter().chain(as_long).collect()
}

pub(super) fn below(valid: &Json, declared: &Declared) -> Vec<Json> {
    match valid {
        Json::String(text) => {
            let length = declared.min_length.unwrap_or(1).saturating_sub(1);
            vec![text.chars().take(length).collect::<String>().into()]
        }
        Json::Number(_) => {
            let step = declared.whole_step.unwrap_or(1);
            let least = declared.minimum.as_ref().and_then(Json::as_i64);
            let just_below =
                least.and_then(|least| least.checked_sub(1)?.div_euclid(step).checked_mul(step));
            let whole = just_below.into_iter().chain(LOW_NUMBERS).map(Json::from);
            declared
                .exclusive_minimum
                .clone()
                .into_iter()
                .chain(whole)
                .collect()
        }
        Json::Array(items) => {
            let shorter = &items[..items.len().saturating_sub(1)];
            vec![shorter.to_vec().into(), json!([])]
        }
        _ => Vec::new(),
    }
}

/// No number is larger than `largest`.
pub(super) fn above(valid: &Json, declared: &Declared, largest: i64) -> Vec<Json> {
    match valid {
        Json::String(text) => {
            let most = declared.max_length.filter(|most| *most < LONGEST_STRING);
            let length = most.map_or(LONG_STRING, |most| most + 1);
            let padding = std::iter::repeat(text.chars().next_back().unwrap_or('x'));
            let padded: String = text.chars().chain(padding).take(length).collect();
            vec!["x".repeat(length).into(), padded.into()]
        }
        Json::Array(items) => {
            let most = declared.max_items.filter(|most| *most <= LONGEST_LIST);
            most.map(|most| longer(items, most + 1).to_vec())
                .unwrap_or_default()
        }
        Json::Number(number) => {
            let step = declared.whole_step.unwrap_or(1);
            let most = declared.maximum.as_ref().and_then(Json::as_i64);
            let just_past =
                most.and_then(|most| most.div_euclid(step).checked_add(1)?.checked_mul(step));
            let edge = declared.exclusive_maximum.as_ref().and_then(Json::as_i64);
            let numbers = edge.or(just_past).into_iter().chain(HIGH_NUMBERS);
            let higher = numbers.filter(|high| *high as f64 > number.as_f64() && *high <= largest);
            higher.map(Json::from).collect()
        }
        _ => Vec::new(),
    }
}

/// The list at this length: with its items repeated, and with new ones for `uniqueItems`.
pub(super) fn longer(items: &[Json], length: usize) -> [Json; 2] {
    let repeated = || items.iter().cycle().take(length);
    let varied = repeated().enumerate().map(|(position, item)| match item {
        _ if position < items.len() => item.clone(),
        Json::String(text) => {
            let number = position.to_string();
            let stem: String = text.chars().skip(number.len()).collect();
            format!("{stem}{number}").into()
        }
        _ => {
            let moved = item.as_i64().zip(i64::try_from(position).ok());
            moved.map_or_else(
                || item.clone(),
                |(number, by)| number.saturating_add(by).into(),
            )
        }
    });
    [repeated().cloned().collect(), varied.collect()]
}
