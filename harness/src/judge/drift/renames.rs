//! Tells a rename from one thing gone and another new.
//!
//! Both break old clients, so a wrong guess changes the wording and never the verdict.

use super::old_and_new::OldAndNew;
use crate::base::order::Order as _;
use std::collections::{BTreeSet, HashMap};

/// Past this many pairs, only equal names or equal descriptions count as a rename.
const MOST_PAIRS: usize = 40_000;
/// Of a name and of a description, for comparing.
const MOST_LETTERS: usize = 100;
const MOST_WORDS: usize = 60;

// How alike two descriptions or two names must be, from 0 to 1.
const NEARLY_SAME_WORDING: f64 = 0.9;
const CLOSE_WORDING: f64 = 0.7;
const RELATED_WORDING: f64 = 0.4;
const LOOSELY_RELATED_WORDING: f64 = 0.3;
const CLOSE_NAME: f64 = 0.6;
/// Fewer shared words than this can be chance.
const FEWEST_SHARED_WORDS: usize = 3;

/// The least score of a likely pair. Likeness of name and of wording each add up to 1.
const BASE_SCORE: f64 = 1.0;
/// Above any score for likeness.
const SAME_NAME_SCORE: f64 = 9.0;

/// A member's type, or a tool's parameters.
pub(super) struct Signature {
    pub text: String,
    /// Whether sharing it is a hint. An empty list of parameters is none.
    pub is_distinctive: bool,
}

/// A tool or a member that only one version has.
pub(super) struct RenameCandidate {
    /// In lower case and without separators, so that `user_id` equals `userId`.
    plain_name: String,
    /// Of its description.
    words: BTreeSet<String>,
    signature: Signature,
}

impl RenameCandidate {
    pub fn new(name: &str, description: Option<&str>, signature: Signature) -> Self {
        let plain_name = name
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .take(MOST_LETTERS)
            .flat_map(char::to_lowercase)
            .collect();
        let words = description
            .unwrap_or_default()
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(MOST_WORDS)
            .map(str::to_lowercase)
            .collect();
        Self {
            plain_name,
            words,
            signature,
        }
    }

    fn content(&self) -> (&str, &BTreeSet<String>) {
        (&self.signature.text, &self.words)
    }

    fn count_lookalikes(&self, all: &[Self]) -> usize {
        all.iter()
            .filter(|other| other.signature.text == self.signature.text)
            .count()
    }

    /// A score, if `other` is probably this under another name.
    fn likeness(&self, other: &Self, signatures: SignatureMatch) -> Option<f64> {
        let shared = self.words.intersection(&other.words).count();
        let wording = 2.0 * shared as f64 / (self.words.len() + other.words.len()).max(1) as f64;
        let name = strsim::sorensen_dice(&self.plain_name, &other.plain_name);
        let undescribed = self.words.is_empty() || other.words.is_empty();

        let is_close = wording >= CLOSE_WORDING
            || (name >= CLOSE_NAME && (undescribed || wording >= RELATED_WORDING));
        let is_likely = match signatures {
            SignatureMatch::Different => {
                wording >= NEARLY_SAME_WORDING && shared >= FEWEST_SHARED_WORDS
            }
            SignatureMatch::Same => is_close,
            SignatureMatch::Unique => is_close || undescribed || wording >= LOOSELY_RELATED_WORDING,
        };
        is_likely.then_some(BASE_SCORE + wording + name)
    }
}

/// How the signatures of two candidates compare. The closer they are, the less else must agree.
#[derive(Clone, Copy)]
enum SignatureMatch {
    Different,
    Same,
    /// The same, distinctive, and shared by no third candidate.
    Unique,
}

struct ScoredPair {
    score: f64,
    positions: OldAndNew<usize>,
}

impl ScoredPair {
    fn new(score: f64, old: usize, new: usize) -> Self {
        Self {
            score,
            positions: OldAndNew { old, new },
        }
    }
}

/// The positions of the pairs that are renames. The likeliest pairs are made first.
pub(super) fn pair(
    removed: &[RenameCandidate],
    added: &[RenameCandidate],
) -> Vec<OldAndNew<usize>> {
    let mut scored = with_same_name(removed, added);
    if removed.len() * added.len() <= MOST_PAIRS {
        scored.extend(with_likeness(removed, added));
    } else {
        scored.extend(with_same_content(removed, added));
    }
    scored.order_with(|left, right| right.score.total_cmp(&left.score));

    let mut old_taken = vec![false; removed.len()];
    let mut new_taken = vec![false; added.len()];
    let mut pairs = Vec::new();
    for ScoredPair { positions, .. } in scored {
        if !old_taken[positions.old] && !new_taken[positions.new] {
            old_taken[positions.old] = true;
            new_taken[positions.new] = true;
            pairs.push(positions);
        }
    }
    pairs
}

fn with_same_name(removed: &[RenameCandidate], added: &[RenameCandidate]) -> Vec<ScoredPair> {
    let by_name: HashMap<_, _> = added
        .iter()
        .enumerate()
        .map(|(index, new)| (&new.plain_name, index))
        .collect();
    let mut scored = Vec::new();
    for (old_index, old) in removed.iter().enumerate() {
        if let Some(new_index) = by_name.get(&old.plain_name) {
            scored.push(ScoredPair::new(SAME_NAME_SCORE, old_index, *new_index));
        }
    }
    scored
}

fn with_likeness(removed: &[RenameCandidate], added: &[RenameCandidate]) -> Vec<ScoredPair> {
    let mut scored = Vec::new();
    for (old_index, old) in removed.iter().enumerate() {
        let is_unique = old.signature.is_distinctive
            && old.count_lookalikes(removed) == 1
            && old.count_lookalikes(added) == 1;
        for (new_index, new) in added.iter().enumerate() {
            let signatures = if old.signature.text != new.signature.text {
                SignatureMatch::Different
            } else if is_unique {
                SignatureMatch::Unique
            } else {
                SignatureMatch::Same
            };
            if let Some(score) = old.likeness(new, signatures) {
                scored.push(ScoredPair::new(score, old_index, new_index));
            }
        }
    }
    scored
}

fn with_same_content(removed: &[RenameCandidate], added: &[RenameCandidate]) -> Vec<ScoredPair> {
    let by_content: HashMap<_, _> = added
        .iter()
        .enumerate()
        .map(|(index, new)| (new.content(), index))
        .collect();
    let mut scored = Vec::new();
    for (old_index, old) in removed.iter().enumerate() {
        if !old.words.is_empty()
            && let Some(new_index) = by_content.get(&old.content())
        {
            scored.push(ScoredPair::new(BASE_SCORE, old_index, *new_index));
        }
    }
    scored
}
