//! Builds a string of a given length that matches some patterns and not others.
//!
//! A few guesses come first: `"aaa"` does for `"minLength": 3`. For `"pattern": "^x-\\d$"` none
//! fits, so the patterns' automata are searched for the shortest string that they accept: `"x-1"`.
//! If they accept none, that proves that there is none.

use super::automaton::Automaton;
use super::facts::{Fact, Sizes};
use super::outcome::SearchResult;
use super::pattern::{self, EcmaPattern};
use super::product::{self, Matcher, Product};
use super::solver::Solver;
use super::terms::Term;
use super::trails::Trails;
use super::undecidable::Undecidable;
use crate::base::json::Json;
use std::ops::RangeInclusive;
use std::rc::Rc;

const LONGEST_GUESSED: u64 = 1 << 24;
/// The search through automata keeps something for every character.
const LONGEST_MATCHED: u64 = 1 << 18;
/// Where the budget runs out on a longer string, its length is to blame and not the pattern.
const LONG: u64 = 10_000;

/// Where the automata accept too much, this many of their strings are tried. Strings that end in
/// the same state count as different ones up to this length.
const INEXACT_CANDIDATES: usize = 40;
const INEXACT_LENGTH: u64 = 12;
/// Limits on the edits of those strings.
const REPETITIONS: RangeInclusive<usize> = 2..=4;
const EDIT_LETTERS: usize = 24;
const TEXTS_EXTENDED: usize = 4;
const TEXTS_RESPELT: usize = 2;
const PLACES_RESPELT: usize = 40;

const GUESSED_CHARACTERS_PER_STEP: usize = 64;
const EXCLUDED_STRINGS_PER_STEP: usize = 8;
const STEPS_PER_CANDIDATE: usize = 20;
const CANDIDATE_BYTES_PER_STEP: usize = 8;

/// The patterns among some facts, and the strings that the facts exclude.
struct StringRules {
    /// Each with whether it must match.
    patterns: Vec<(Rc<EcmaPattern>, bool)>,
    /// Matches the excluded strings, if there are any and they fit in an automaton.
    excluded: Option<Automaton>,
    /// Whether every string that the matchers accept meets these rules.
    is_exact: bool,
}

impl StringRules {
    fn new(facts: &[Fact], excluded_texts: &[&String]) -> Self {
        let mut patterns = Vec::new();
        for fact in facts {
            if let Term::Pattern(text) = &*fact.term {
                patterns.push((pattern::compiled(text), fact.holds));
            }
        }
        let excluded = automaton_for(excluded_texts);
        let is_exact = patterns.iter().all(|(pattern, _)| pattern.exact)
            && (excluded_texts.is_empty() || excluded.is_some());
        Self {
            patterns,
            excluded,
            is_exact,
        }
    }

    /// Together they accept at least every string that meets the rules.
    fn matchers(&self) -> Vec<Matcher<'_>> {
        let mut matchers = Vec::new();
        for &(ref pattern, must_match) in &self.patterns {
            // An automaton that matches too much would, once negated, rule out good strings.
            if let Some(automaton) = &pattern.automaton
                && (must_match || pattern.exact)
            {
                matchers.push(Matcher {
                    automaton,
                    must_match,
                });
            }
        }
        if let Some(automaton) = &self.excluded {
            matchers.push(Matcher {
                automaton,
                must_match: false,
            });
        }
        matchers
    }

    fn alphabet(&self) -> Vec<char> {
        let of_patterns = self
            .patterns
            .iter()
            .filter_map(|(pattern, _)| pattern.automaton.as_ref());
        let automata: Vec<&Automaton> = of_patterns.chain(&self.excluded).collect();
        product::alphabet(&automata)
    }
}

impl Solver {
    pub(super) fn string(&mut self, facts: &[Fact]) -> SearchResult {
        let mut excluded: Vec<&String> = Vec::new();
        for fact in facts {
            match &*fact.term {
                Term::Strings(texts) if fact.holds => {
                    return self.pick(facts, texts.iter().map(Json::from).collect());
                }
                Term::Strings(texts) => excluded.extend(texts),
                _ => {}
            }
        }
        let Some(sizes) = Sizes::of(facts) else {
            return SearchResult::Empty;
        };
        if let Some(guess) = self.guess(facts, sizes.least, excluded.len()) {
            return SearchResult::Found(guess);
        }
        let rules = StringRules::new(facts, &excluded);
        if sizes.least <= LONGEST_MATCHED {
            return self.matching(facts, &rules, sizes);
        }
        // A search with no least length may still show that there is no string at all.
        match self.matching(facts, &rules, Sizes { least: 0, ..sizes }) {
            SearchResult::Empty => SearchResult::Empty,
            _ => SearchResult::Unknown(Undecidable::TooLarge),
        }
    }

    /// The first of a few simple strings, padded to `length`, that satisfies the facts.
    fn guess(&mut self, facts: &[Fact], length: u64, excluded_count: usize) -> Option<Json> {
        if length > LONGEST_GUESSED {
            return None;
        }
        let length = length as usize;
        self.spend(
            length / GUESSED_CHARACTERS_PER_STEP + excluded_count / EXCLUDED_STRINGS_PER_STEP,
        )?;
        let letter = char::from(b'a' + (self.taste.seed % 26) as u8).to_string();
        // Strings that must all differ come out as "a", "a1", "a2" and so on.
        let numbered = format!("{letter}{excluded_count}");
        for start in [letter, numbered, "1".into(), "A".into(), "-".into()] {
            let padding = start[..1].repeat(length.saturating_sub(start.len()));
            let guess = Json::String(start + &padding);
            if self.all_hold(facts, &guess) == Some(true) {
                return Some(guess);
            }
        }
        None
    }

    fn matching(&mut self, facts: &[Fact], rules: &StringRules, sizes: Sizes) -> SearchResult {
        let alphabet = rules.alphabet();
        // Regex engines disagree on line ends and on letters outside ASCII, so those come last.
        let mut printable = alphabet.clone();
        printable.retain(|character| matches!(character, ' '..='~'));
        match self.matching_in(&printable, facts, rules, sizes) {
            found @ SearchResult::Found(_) => found,
            _ => self.matching_in(&alphabet, facts, rules, sizes),
        }
    }

    fn matching_in(
        &mut self,
        alphabet: &[char],
        facts: &[Fact],
        rules: &StringRules,
        sizes: Sizes,
    ) -> SearchResult {
        let matchers = rules.matchers();
        let Some(product) = Product::new(&matchers, alphabet) else {
            return SearchResult::Unknown(Undecidable::ComplexPattern);
        };
        let wanted = if rules.is_exact {
            1
        } else {
            INEXACT_CANDIDATES
        };
        match self.shortest(product, sizes, wanted) {
            Ok(texts) if texts.is_empty() => SearchResult::Empty,
            Ok(texts) => match self.first_fitting(facts, &texts, alphabet) {
                found @ SearchResult::Found(_) => found,
                _ => SearchResult::Unknown(Undecidable::IrregularPattern),
            },
            Err(reason) => SearchResult::Unknown(reason),
        }
    }

    /// The first of `texts`, or else of their edits, that satisfies the facts.
    fn first_fitting(
        &mut self,
        facts: &[Fact],
        texts: &[String],
        alphabet: &[char],
    ) -> SearchResult {
        let candidates = texts.iter().cloned().chain(edits(texts, alphabet));
        SearchResult::first(candidates, |text| {
            let steps = STEPS_PER_CANDIDATE + text.len() / CANDIDATE_BYTES_PER_STEP;
            if self.spend(steps).is_none() {
                return SearchResult::Unknown(Undecidable::OverBudget);
            }
            let text = Json::String(text);
            match self.all_hold(facts, &text) {
                Some(true) => SearchResult::Found(text),
                _ => SearchResult::Empty,
            }
        })
    }

    /// Up to `wanted` accepted strings, shortest first. An empty list proves that there is none.
    fn shortest(
        &mut self,
        mut product: Product<'_>,
        sizes: Sizes,
        wanted: usize,
    ) -> Result<Vec<String>, Undecidable> {
        let out_of_budget = if sizes.least > LONG {
            Undecidable::TooLarge
        } else {
            Undecidable::ComplexPattern
        };
        // A position is a state and a length. Longer lengths count as this one, so the search ends.
        let alike_from = if wanted > 1 {
            sizes.least.max(INEXACT_LENGTH)
        } else {
            sizes.least
        };
        let mut trails: Trails<(usize, u64), char> = Trails::new((Product::START, 0));
        let mut found = Vec::new();
        let mut current = 0;
        while found.len() < wanted
            && let Some((&(state, _), length)) = trails.get(current)
        {
            self.spend(product.cost(state)).ok_or(out_of_budget)?;
            if length >= sizes.least && product.accepts(state).ok_or(Undecidable::ComplexPattern)? {
                found.push(String::from_iter(trails.steps_to(current)));
            }
            if length < sizes.most {
                for next in product.moves(state).ok_or(Undecidable::ComplexPattern)? {
                    let position = (next.target, alike_from.min(length + 1));
                    trails.add(current, next.character, position);
                }
            }
            current += 1;
        }
        Ok(found)
    }
}

/// An automaton that matches exactly these strings.
fn automaton_for(texts: &[&String]) -> Option<Automaton> {
    if texts.is_empty() {
        return None;
    }
    let escaped: Vec<String> = texts
        .iter()
        .map(|text| regex_syntax::escape(text))
        .collect();
    Automaton::new(&format!("^(?:{})$", escaped.join("|")))
}

/// Strings near to `texts`, which may satisfy the look-around or back-reference that the automata
/// left out. For `ab` they include `abab`, `abc` and `cb`.
fn edits(texts: &[String], alphabet: &[char]) -> impl Iterator<Item = String> {
    let letters = &alphabet[..alphabet.len().min(EDIT_LETTERS)];
    let repeated = texts
        .iter()
        .flat_map(|text| REPETITIONS.map(|times| text.repeat(times)));
    let extended = texts
        .iter()
        .take(TEXTS_EXTENDED)
        .flat_map(|text| with_letters_added(text, letters));
    let respelt = texts
        .iter()
        .take(TEXTS_RESPELT)
        .flat_map(|text| with_a_letter_replaced(text, letters));
    repeated.chain(extended).chain(respelt)
}

fn with_letters_added(text: &str, letters: &[char]) -> impl Iterator<Item = String> {
    letters.iter().flat_map(move |added| {
        [
            format!("{text}{added}"),
            format!("{added}{text}"),
            format!("{text}{added}{added}{text}"),
        ]
    })
}

fn with_a_letter_replaced(text: &str, letters: &[char]) -> impl Iterator<Item = String> {
    let places = text.char_indices().take(PLACES_RESPELT);
    places.flat_map(move |(at, old)| {
        let before = &text[..at];
        let after = &text[at + old.len_utf8()..];
        letters
            .iter()
            .map(move |new| format!("{before}{new}{after}"))
    })
}
