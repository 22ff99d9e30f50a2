//! The table in `hints.yaml`.

use super::role::Role;
use super::words;
use crate::base::files::{Document, Source};
use serde::Deserialize;
use std::collections::HashMap;
use std::sync::LazyLock;

pub static HINTS: LazyLock<Hints> = LazyLock::new(|| {
    let source = Source::embedded("hints.yaml", include_str!("hints.yaml"));
    let document = Document::parse(source).expect("the embedded hints are valid YAML");
    serde_json::from_value(document.value.to_serde()).expect("the embedded hints have their shape")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hints {
    verbs: HashMap<Role, WordList>,
    weak_verbs: HashMap<Role, WordList>,
    described_verbs: HashMap<Role, WordList>,
    pub words: Words,
    pub phrases: Phrases,
    pub extensions: Vec<Extension>,
    pub statements: Vec<Statement>,
    pub values: Vec<ValueHint>,
}

#[derive(Default, Deserialize)]
pub struct WordList(Vec<String>);

impl WordList {
    /// Whether it has the word as it is, or in the singular.
    pub fn has(&self, word: &str) -> bool {
        let singular = words::singular(word);
        self.0
            .iter()
            .any(|known| *known == word || *known == singular)
    }

    pub fn has_any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    /// Whether one of them stands anywhere in `text`, which is in lower case.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|phrase| text.contains(phrase))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Each list is explained in the table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub filler: WordList,
    pub preposition: WordList,
    pub any_noun: WordList,
    pub id: WordList,
    pub serial: WordList,
    pub name: WordList,
    pub path: WordList,
    pub folder: WordList,
    pub side: WordList,
    pub passage: WordList,
    pub content: WordList,
    pub cursor: WordList,
    pub offset: WordList,
    pub start_of_page: WordList,
    pub length_of_page: WordList,
    pub page_size: WordList,
    pub position: WordList,
    pub amount: WordList,
    pub code: WordList,
    pub everything: WordList,
    pub no_effect: WordList,
    pub presentation: WordList,
    pub lower_bound: WordList,
    pub upper_bound: WordList,
    pub history: WordList,
    pub rendering: WordList,
    pub volatile: WordList,
    pub proof: WordList,
    pub derived: WordList,
    pub usual: WordList,
    pub summary: WordList,
    pub changes: WordList,
    pub action: WordList,
    pub waiting: WordList,
    pub quantity: WordList,
    pub not_items: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrases {
    pub keeps_removed: WordList,
    pub replaces_whole: WordList,
    pub finds_similar: WordList,
    pub about_state: WordList,
    pub about_support: WordList,
    pub about_limit: WordList,
    pub about_credentials: WordList,
    pub about_crash: WordList,
    pub about_order: WordList,
    pub about_pattern: WordList,
    pub about_whole_numbers: WordList,
    pub about_form: WordList,
    pub removes_contents: WordList,
    pub about_absence: WordList,
    pub about_no_matches: WordList,
    pub narrows: WordList,
    pub is_sought: WordList,
    pub takes_a_pattern: WordList,
    pub picks_by_chance: WordList,
    pub tidies: WordList,
    pub trims: WordList,
    pub collapses_space: WordList,
    pub folds_case: WordList,
    pub keeps_the_rest: WordList,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extension {
    pub says: WordList,
    pub extension: String,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    pub role: Role,
    pub noun: String,
    pub sql: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ValueHint {
    pub address: bool,
    /// The values name things of the user's, so no writer may get them.
    pub reads_only: bool,
    /// Its `formats` only stand in for `about`.
    pub only_by_name: bool,
    pub formats: WordList,
    pub says: WordList,
    pub names: WordList,
    pub about: WordList,
    pub values: Vec<serde_json::Value>,
    pub fragile: Vec<FragileValue>,
    pub edges: Vec<String>,
}

/// A value of a known form that a store tends to spoil.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FragileValue {
    /// Completes "accepts ...".
    pub name: String,
    pub send: String,
    /// A regular expression that matches it only once it is spoilt.
    pub spoilt: String,
}

impl Hints {
    pub fn verb(&self, word: &str) -> Option<Role> {
        role_in(&self.verbs, word)
    }

    /// For the first word of a description, which is surely a verb.
    pub fn described_verb(&self, word: &str) -> Option<Role> {
        self.verb(word)
            .or_else(|| role_in(&self.described_verbs, word))
    }

    pub fn weak_verb(&self, word: &str) -> Option<Role> {
        role_in(&self.weak_verbs, word)
    }
}

fn role_in(verbs: &HashMap<Role, WordList>, word: &str) -> Option<Role> {
    let entry = verbs
        .iter()
        .find(|(_, verbs)| verbs.0.iter().any(|verb| verb == word));
    entry.map(|(role, _)| *role)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn each_verb_has_one_role() {
        let lists = HINTS.verbs.values().chain(HINTS.weak_verbs.values());
        let mut seen = HashSet::new();
        for verb in lists.flat_map(|list| &list.0) {
            assert!(seen.insert(verb), "{verb}");
        }
    }
}
