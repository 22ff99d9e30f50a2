//! Values that results held, and that this run did not make. Only read-only tools get them.

use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::drive::explore::meaning::arguments::last_name;
use crate::drive::explore::meaning::parameter::Parameter;
use crate::drive::explore::meaning::words;
use crate::drive::explore::reading::ids::{self, as_word, is_scalar};
use crate::drive::explore::reading::result::Reading;
use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

const MOST_KEYS: usize = 2000;
const MOST_FOR_A_KEY: usize = 3;
const MOST_IDS: usize = 100_000;
const MOST_FOLDERS: usize = 3;
const LONGEST_VALUE: usize = 200;

static ABSOLUTE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[\s'"\[(])(/[\w.@+-]+(?:/[\w.@+-]+)*)"#).expect("a valid pattern")
});
/// The first word of an item of a list in prose, as in `- plan.txt (2 kB)` or `[FILE] plan.txt`.
static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(?:[-*•]|\d+\.|\[\w+\])\s+\**([\w./-]*\w)").expect("a valid pattern")
});

#[derive(Default)]
pub struct Found {
    /// By the noun of the tool that gave them, and their key.
    values: IndexMap<(String, String), IndexSet<Json>>,
    /// Each with that noun.
    ids: HashSet<(String, String)>,
    keeps_ids: bool,
    /// Absolute ones, from the server's command and from what it says about itself.
    pub folders: IndexSet<String>,
}

impl Found {
    pub fn add(&mut self, noun: &str, reading: &Reading, is_all_the_users: bool) {
        self.keeps_ids = is_all_the_users;
        for document in reading.documents.iter().take(1) {
            document
                .walk(&mut |at, value| self.add_value(noun, &words::key(&last_name(at)), value));
        }
        if reading.documents.is_empty() {
            for (_, word) in ids::labelled_words(&reading.text, noun) {
                self.add_value(noun, "id", &word.into());
            }
            for bullet in BULLET.captures_iter(&reading.text) {
                self.add_value(noun, "name", &bullet[1].into());
            }
        }
    }

    fn add_value(&mut self, noun: &str, key: &str, value: &Json) {
        let word = as_word(value);
        if !is_scalar(value) || word.len() > LONGEST_VALUE || self.values.len() >= MOST_KEYS {
            return;
        }
        let values = self
            .values
            .entry((noun.to_owned(), key.to_owned()))
            .or_default();
        if values.len() < MOST_FOR_A_KEY {
            values.insert(value.clone());
        }
        let is_own_id = key == "id" || key == format!("{noun} id");
        if is_own_id && self.keeps_ids && self.ids.len() < MOST_IDS {
            self.ids.insert((noun.to_owned(), word));
        }
    }

    pub fn add_folders(&mut self, text: &str) {
        for path in ABSOLUTE_PATH.captures_iter(text) {
            let path = path[1].trim_end_matches('.');
            let has_extension =
                std::path::Path::new(path).extension().is_some() && !path.contains("/.");
            if !has_extension && self.folders.len() < MOST_FOLDERS {
                self.folders.insert(path.to_owned());
            }
        }
    }

    /// Whether a thing of this noun had the id before the run made anything.
    pub fn has_id(&self, noun: &str, id: &Json) -> bool {
        self.ids.contains(&(noun.to_owned(), as_word(id)))
    }

    /// The likeliest come first. `subject` is that of the parameter's tool.
    pub fn values_for(&self, parameter: &Parameter, subject: &[String]) -> Vec<Json> {
        let wanted = parameter.key();
        let nouns = if parameter.nouns.is_empty() {
            subject
        } else {
            &parameter.nouns
        };
        let mut ranked = Vec::new();
        for ((noun, key), values) in &self.values {
            let has_noun = nouns.contains(noun);
            let is_general =
                ["id", "name", "path", "title", "", noun.as_str()].contains(&key.as_str());
            let rank = match (wanted.ends_with(key.as_str()) && !key.is_empty(), has_noun) {
                (true, true) => 0,
                (true, false) if *key == wanted => 1,
                (false, true) if is_general && parameter.meaning.is_reference() => 2,
                _ if is_general
                    && parameter.meaning.is_reference()
                    && parameter.nouns.is_empty() =>
                {
                    3
                }
                _ => continue,
            };
            ranked.extend(values.iter().take(2).map(|value| (rank, value.clone())));
        }
        ranked.order_by(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, value)| value).take(4).collect()
    }

    /// Words that a search is likely to find.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let texts = self
            .values
            .iter()
            .filter(|((_, key), _)| key == "title" || key == "name");
        texts
            .filter_map(|(_, values)| values.first()?.as_str()?.split(' ').next())
            .take(2)
    }
}
