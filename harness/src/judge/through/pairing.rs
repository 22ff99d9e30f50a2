//! Which offer stands for which of the server's tools.
//!
//! The tools carry no mark, since a mark would change what is tested. A client may rewrite a name,
//! shorten it or give two tools the same one, so the description counts too.

use super::offer::Offer;
use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::model::catalog::name_of;
use std::collections::HashMap;

/// A client may cut a description, so only its start is looked for.
const OPENING_CHARACTERS: usize = 200;
/// A name or description with this many characters is not met with by chance.
const TELLING_CHARACTERS: usize = 16;

/// For each tool, the position of its offer.
pub(crate) fn pair(tools: &[&Json], offers: &[Offer], prefix: &str) -> Vec<Option<usize>> {
    let names: Vec<String> = offers.iter().map(|offer| offer.bare_name(prefix)).collect();
    let mut by_name = HashMap::new();
    for (position, name) in names.iter().enumerate() {
        by_name.entry(name.as_str()).or_insert(position);
    }
    let mut paired = vec![None; tools.len()];
    let mut is_taken = vec![false; offers.len()];
    for (tool, slot) in tools.iter().zip(&mut paired) {
        if let Some(&position) = by_name.get(name_of(tool))
            && has_description_of(&offers[position], tool) != Some(false)
        {
            *slot = Some(position);
            is_taken[position] = true;
        }
    }

    let mut candidates = Vec::new();
    for (index, tool) in tools.iter().enumerate() {
        if paired[index].is_some() {
            continue;
        }
        for position in (0..offers.len()).filter(|position| !is_taken[*position]) {
            if let Some(score) = score(tool, &offers[position], &names[position]) {
                candidates.push((score, index, position));
            }
        }
    }
    candidates.order_with(|left, right| right.0.total_cmp(&left.0));
    for (_, index, position) in candidates {
        if paired[index].is_none() && !is_taken[position] {
            paired[index] = Some(position);
            is_taken[position] = true;
        }
    }
    paired
}

/// A name as it is after any client has replaced the characters that it dislikes.
pub(crate) fn flattened(name: &str) -> String {
    let flatten = |character: char| {
        if character.is_ascii_alphanumeric() {
            character.to_ascii_lowercase()
        } else {
            '_'
        }
    };
    name.chars().map(flatten).collect()
}

/// `None` where nothing ties the offer to the tool.
fn score(tool: &Json, offer: &Offer, offered_name: &str) -> Option<f64> {
    let name = flattened(name_of(tool));
    let offered_name = flattened(offered_name);
    let likeness = strsim::jaro_winkler(&name, &offered_name);
    let has_like_name = offered_name.contains(&name[..name.len().min(TELLING_CHARACTERS)]);
    if has_description_of(offer, tool) != Some(true) {
        return has_like_name.then_some(likeness);
    }
    let is_telling = tool["description"].as_str()?.len() >= TELLING_CHARACTERS;
    (has_like_name || is_telling).then_some(likeness + 1.0)
}

/// `None` for a tool that has none.
fn has_description_of(offer: &Offer, tool: &Json) -> Option<bool> {
    let description = tool["description"].as_str()?.trim();
    let opening: String = description.chars().take(OPENING_CHARACTERS).collect();
    (!opening.is_empty()).then(|| offer.description.contains(&opening))
}
