//! Finds where a value differs from the one that a case wants, for `equals` and `like`.

use crate::base::json::{Json, pointer};
use crate::base::text::brief;

pub(super) struct Mismatch {
    pub pointer: String,
    /// Completes a sentence about the value at `pointer`, as in "is 1, expected 2".
    pub problem: String,
}

impl Mismatch {
    pub fn new(at: &str, problem: String) -> Self {
        Self {
            pointer: at.to_owned(),
            problem,
        }
    }

    /// Says "is VALUE, REMARK".
    pub fn showing(value: &Json, at: &str, remark: &str) -> Self {
        Self::new(at, format!("is {}, {remark}", brief(value)))
    }
}

/// The innermost place at which two unequal values first differ.
pub(super) fn first_difference(value: &Json, wanted: &Json, at: &str) -> Mismatch {
    if have_same_keys(value, wanted) {
        for (key, wanted) in wanted.members() {
            let member = &value[key.as_str()];
            if member != wanted {
                return first_difference(member, wanted, &pointer::join(at, key));
            }
        }
    }
    if value.items().len() == wanted.items().len() {
        for (index, (item, wanted)) in value.items().iter().zip(wanted.items()).enumerate() {
            if item != wanted {
                return first_difference(item, wanted, &pointer::join(at, index));
            }
        }
    }
    let mut remark = format!("expected {}", brief(wanted));
    // Long strings are cut short, and may then look the same.
    if let (Some(text), Some(wanted_text)) = (value.as_str(), wanted.as_str())
        && brief(value) == brief(wanted)
    {
        let pairs = text.chars().zip(wanted_text.chars());
        let common = pairs.take_while(|(one, other)| one == other).count();
        remark += &format!(" (they differ from character {})", common + 1);
    }
    Mismatch::showing(value, at, &remark)
}

fn have_same_keys(one: &Json, other: &Json) -> bool {
    one.members().count() == other.members().count()
        && other.members().all(|(key, _)| one.get(key).is_some())
}

/// The first way in which `value` does not hold at least the keys and items of `wanted`.
pub(super) fn unlike(value: &Json, wanted: &Json, at: &str) -> Option<Mismatch> {
    match (value, wanted) {
        (Json::Object(members), Json::Object(wanted)) => wanted.iter().find_map(|(key, wanted)| {
            let inner = pointer::join(at, key);
            match members.get(key) {
                Some(member) => unlike(member, wanted, &inner),
                None => {
                    let problem = format!("is missing; expected {}", brief(wanted));
                    Some(Mismatch::new(&inner, problem))
                }
            }
        }),
        (Json::Array(items), Json::Array(wanted)) => {
            let remark = format!("which lacks {}", brief(first_lacking(items, wanted)?));
            Some(Mismatch::showing(value, at, &remark))
        }
        _ if value == wanted => None,
        _ => Some(Mismatch::showing(
            value,
            at,
            &format!("expected {}", brief(wanted)),
        )),
    }
}

/// Each wanted item needs an item of its own that is like it, in any order.
///
/// Taking the first that fits is not enough. In `[{x: 1, y: 2}, {x: 1}]`, a wanted `{x: 1}` must
/// leave the first item to a wanted `{y: 2}`.
fn first_lacking<'a>(items: &[Json], wanted: &'a [Json]) -> Option<&'a Json> {
    let fits: Vec<_> = wanted.iter().map(|one| indices_like(items, one)).collect();
    let mut taken_by = vec![None; items.len()];
    for (index, one) in wanted.iter().enumerate() {
        let mut tried = vec![false; items.len()];
        if !assign(index, &fits, &mut taken_by, &mut tried) {
            return Some(one);
        }
    }
    None
}

fn indices_like(items: &[Json], wanted: &Json) -> Vec<usize> {
    (0..items.len())
        .filter(|&index| unlike(&items[index], wanted, "").is_none())
        .collect()
}

/// Gives a wanted item an item of its own, moving others aside where they have another choice.
/// `fits` is indexed by wanted item; `taken_by` and `tried` are indexed by item.
fn assign(
    wanted: usize,
    fits: &[Vec<usize>],
    taken_by: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    if let Some(&free) = fits[wanted].iter().find(|&&item| taken_by[item].is_none()) {
        taken_by[free] = Some(wanted);
        return true;
    }
    for &item in &fits[wanted] {
        if tried[item] {
            continue;
        }
        tried[item] = true;
        if taken_by[item].is_some_and(|holder| assign(holder, fits, taken_by, tried)) {
            taken_by[item] = Some(wanted);
            return true;
        }
    }
    false
}
