//! Tells a rename from one thing gone and another new. Both break, so a wrong guess changes no verdict.

use crate::base::json::Json;
use std::collections::{BTreeSet, HashMap};

/// Past this many pairs, only what is certain counts as a rename.
const MOST_PAIRS: usize = 40_000;

/// What is known of a tool or a member that only one side has.
pub(super) struct Stray {
    /// In lower case and without separators, so that `user_id` equals `userId`.
    plain_name: String,
    words: BTreeSet<String>,
    /// Its type, or a tool's parameters.
    form: String,
    /// Whether the form says enough for two with the same one to be paired without further likeness.
    telling: bool,
}

impl Stray {
    pub fn new(name: &str, description: Option<&str>, form: String, telling: bool) -> Self {
        let plain_name = name
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .take(100)
            .flat_map(char::to_lowercase)
            .collect();
        let words = description
            .unwrap_or_default()
            .split(|letter: char| !letter.is_alphanumeric());
        let words = words
            .filter(|word| !word.is_empty())
            .take(60)
            .map(str::to_lowercase)
            .collect();
        Self {
            plain_name,
            words,
            form,
            telling,
        }
    }

    /// Above zero where `other` is probably this under another name.
    fn likeness(&self, other: &Self, only_pair_of_its_form: bool) -> f64 {
        let shared = self.words.intersection(&other.words).count() as f64;
        let wording = 2.0 * shared / (self.words.len() + other.words.len()).max(1) as f64;
        let name = strsim::sorensen_dice(&self.plain_name, &other.plain_name);
        let undescribed = self.words.is_empty() || other.words.is_empty();
        let likely = match self.form == other.form {
            true => {
                wording >= 0.7
                    || (name >= 0.6 && (undescribed || wording >= 0.4))
                    || (only_pair_of_its_form && self.telling && (undescribed || wording >= 0.3))
            }
            false => wording >= 0.9 && shared >= 3.0,
        };
        if likely { 1.0 + wording + name } else { 0.0 }
    }
}

/// The positions of the pairs that are renames.
pub(super) fn pair(removed: &[Stray], added: &[Stray]) -> Vec<(usize, usize)> {
    let mut scored = Vec::new();
    let by_name: HashMap<_, _> = added
        .iter()
        .enumerate()
        .map(|(index, new)| (&new.plain_name, index))
        .collect();
    let by_content: HashMap<_, _> = added
        .iter()
        .enumerate()
        .map(|(index, new)| ((&new.form, &new.words), index))
        .collect();
    for (index, old) in removed.iter().enumerate() {
        scored.extend(by_name.get(&old.plain_name).map(|new| (9.0, index, *new)));
        if removed.len() * added.len() <= MOST_PAIRS {
            let alone = [removed, added]
                .iter()
                .all(|all| all.iter().filter(|other| other.form == old.form).count() == 1);
            scored.extend(
                added
                    .iter()
                    .enumerate()
                    .map(|(position, new)| (old.likeness(new, alone), index, position)),
            );
        } else if !old.words.is_empty() {
            scored.extend(
                by_content
                    .get(&(&old.form, &old.words))
                    .map(|new| (1.0, index, *new)),
            );
        }
    }
    scored.retain(|(score, ..)| *score > 0.0);
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    let (mut old_taken, mut new_taken) = (vec![false; removed.len()], vec![false; added.len()]);
    let mut pairs = Vec::new();
    for (_, old, new) in scored {
        if !old_taken[old] && !new_taken[new] {
            (old_taken[old], new_taken[new]) = (true, true);
            pairs.push((old, new));
        }
    }
    pairs
}

/// Takes the renamed tools out of both lists, as pairs.
pub(super) fn of_tools<'a>(
    removed: &mut Vec<&'a Json>,
    added: &mut Vec<&'a Json>,
) -> Vec<(&'a Json, &'a Json)> {
    let stray = |tool: &&Json| {
        let parameters: BTreeSet<_> = tool["inputSchema"]["properties"]
            .members()
            .map(|(name, _)| name)
            .collect();
        let form = format!("{parameters:?}");
        Stray::new(
            crate::model::catalog::name_of(tool),
            tool["description"].as_str(),
            form,
            !parameters.is_empty(),
        )
    };
    let positions = pair(
        &removed.iter().map(stray).collect::<Vec<_>>(),
        &added.iter().map(stray).collect::<Vec<_>>(),
    );
    let pairs = positions
        .iter()
        .map(|(old, new)| (removed[*old], added[*new]))
        .collect();
    let (old_taken, new_taken): (BTreeSet<usize>, BTreeSet<usize>) = positions.into_iter().unzip();
    for (list, taken) in [(removed, old_taken), (added, new_taken)] {
        *list = list
            .iter()
            .enumerate()
            .filter(|(index, _)| !taken.contains(index))
            .map(|(_, tool)| *tool)
            .collect();
    }
    pairs
}
