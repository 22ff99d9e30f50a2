//! How much work a JSONPath may be. `serde_json_path` cannot be stopped once it has begun.
//!
//! Most paths visit each value once. Three things multiply that: a second `..`, a list of selectors,
//! and a filter that searches from `$`.

use super::Json;

const FREE_STEPS: f64 = 2e6;
const STEPS_PER_VALUE: f64 = 50.0;
/// A search inside a filter keeps nothing, so it may take this many times as long.
const SEARCH_DISCOUNT: f64 = 64.0;

/// `outline` is a path with one letter for each of its names, strings and numbers.
pub(super) fn is_too_costly(outline: &str, value: &Json) -> bool {
    let descents = outline.matches("..").count();
    let copies = copies(outline);
    let searches = outline.split('$').skip(2).filter(|rest| is_search(rest));
    let searches = searches.count();
    if descents <= 1 && copies <= 1.0 && searches == 0 {
        return false;
    }
    let values = value.size() as f64;
    let repeats = (values.powf(searches as f64) / SEARCH_DISCOUNT).max(1.0);
    steps(value, 0, descents) * copies * repeats > FREE_STEPS + STEPS_PER_VALUE * values
}

/// In how many ways the descents can reach each value, since each match keeps the way to it.
fn steps(value: &Json, depth: usize, descents: usize) -> f64 {
    let ways = (1..=descents).map(|descent| (depth + descent) as f64 / descent as f64);
    let members = value.members().map(|(_, member)| member);
    let inside = members.chain(value.items());
    let inner_steps = inside.map(|inner| steps(inner, depth + 1, descents));
    ways.product::<f64>() + inner_steps.sum::<f64>()
}

/// `[0, 0][0, 0]` gives one value four times.
fn copies(outline: &str) -> f64 {
    let mut selectors_so_far = Vec::new();
    let mut copies = 1.0;
    for sign in outline.chars() {
        match sign {
            '[' | '(' => selectors_so_far.push(1.0),
            ',' if let Some(selectors) = selectors_so_far.last_mut() => *selectors += 1.0,
            ']' => copies *= selectors_so_far.pop().unwrap_or(1.0),
            ')' => drop(selectors_so_far.pop()),
            _ => {}
        }
    }
    copies
}

/// Whether what follows an inner `$` can have many matches.
fn is_search(rest: &str) -> bool {
    let query = rest.split(['=', '<', '>', '&', '|', ')']).next();
    query.is_some_and(|query| query.contains(['*', '?', ':']) || query.contains(".."))
}
