//! Finds where a value differs from the one that a case wants, for `equals` and `like`.

use crate::base::json::{Json, pointer};
use crate::base::patience::Patience;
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
/// An `Err` says why that could not be told.
pub(super) fn unlike(
    value: &Json,
    wanted: &Json,
    patience: &Patience,
) -> Result<Option<Mismatch>, String> {
    let Some(lack) = first_lack(value, wanted, patience)? else {
        return Ok(None);
    };
    let keys = lack.keys.iter().rev();
    let at = keys.fold(String::new(), |at, key| pointer::join(&at, key));
    let wanted = brief(lack.wanted);
    Ok(Some(match (value.pointer(&at), lack.is_item) {
        (None, _) => Mismatch::new(&at, format!("is missing; expected {wanted}")),
        (Some(list), true) => Mismatch::showing(list, &at, &format!("which lacks {wanted}")),
        (Some(other), false) => Mismatch::showing(other, &at, &format!("expected {wanted}")),
    }))
}

/// It has no words yet, since each wanted item is tried on every item.
struct Lack<'a> {
    /// The way to it, from the inside out.
    keys: Vec<&'a str>,
    wanted: &'a Json,
    /// Whether a list lacks `wanted`.
    is_item: bool,
}

fn first_lack<'a>(
    value: &Json,
    wanted: &'a Json,
    patience: &Patience,
) -> Result<Option<Lack<'a>>, String> {
    let lack = |wanted, is_item| Lack {
        keys: Vec::new(),
        wanted,
        is_item,
    };
    match (value, wanted) {
        (Json::Object(members), Json::Object(wanted)) => {
            for (key, wanted) in wanted.iter() {
                let inner = match members.get(key) {
                    Some(member) => first_lack(member, wanted, patience)?,
                    None => Some(lack(wanted, false)),
                };
                if let Some(mut inner) = inner {
                    inner.keys.push(key);
                    return Ok(Some(inner));
                }
            }
            Ok(None)
        }
        (Json::Array(items), Json::Array(wanted)) => {
            Ok(first_lacking(items, wanted, patience)?.map(|item| lack(item, true)))
        }
        _ => Ok((value != wanted).then(|| lack(wanted, false))),
    }
}

/// Each wanted item needs an item of its own that is like it, in any order.
///
/// Taking the first that fits is not enough. In `[{x: 1, y: 2}, {x: 1}]`, a wanted `{x: 1}` must
/// leave the first item to a wanted `{y: 2}`.
fn first_lacking<'a>(
    items: &[Json],
    wanted: &'a [Json],
    patience: &Patience,
) -> Result<Option<&'a Json>, String> {
    let mut fits = Vec::new();
    let mut taken_by = vec![None; items.len()];
    for (index, one) in wanted.iter().enumerate() {
        patience.check()?;
        fits.push(indices_like(items, one, patience)?);
        let mut tried = vec![false; items.len()];
        if !assign(index, &fits, &mut taken_by, &mut tried) {
            return Ok(Some(one));
        }
    }
    Ok(None)
}

fn indices_like(items: &[Json], wanted: &Json, patience: &Patience) -> Result<Vec<usize>, String> {
    let mut indices = Vec::new();
    for (index, item) in items.iter().enumerate() {
        if first_lack(item, wanted, patience)?.is_none() {
            indices.push(index);
        }
    }
    Ok(indices)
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
