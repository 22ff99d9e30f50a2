//! A string of a given length that matches some patterns and not others.

use super::automaton::{Automaton, State};
use super::pattern;
use super::solve::{Fact, OVER_BUDGET, Outcome, Solver, TOO_LARGE, sizes};
use super::terms::Term;
use crate::base::json::Json;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use std::collections::HashSet;

const LONGEST: u64 = 1 << 24;
/// The search through automata keeps something for every character.
const LONGEST_MATCHED: u64 = 1 << 18;
/// Characters in the order in which they make good examples.
const READABLE: &str = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:/@+!#$%&*,;=?^~|()<>[]{}'`\"\\ é";
const TOO_COMPLEX: &str = "a `pattern` is too complex to compare";
const NOT_REGULAR: &str =
    "a `pattern` uses look-around or a back-reference, so it cannot be compared exactly";

/// Automata that read the same string, and whether each must match it.
struct Product<'a> {
    automata: Vec<(&'a Automaton, bool)>,
    alphabet: Vec<char>,
    states: IndexSet<Vec<State>, RandomState>,
    /// For each state whose moves are known: the states that it leads to, and by which character.
    moves: Vec<Option<Vec<(usize, char)>>>,
}

impl Solver {
    pub(super) fn string(&mut self, facts: &[Fact]) -> Outcome {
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
        let Some((least, most)) = sizes(facts) else {
            return Outcome::Empty;
        };
        if least <= LONGEST
            && self
                .spend(least as usize / 64 + excluded.len() / 8)
                .is_some()
        {
            let letter = char::from(b'a' + (self.taste.seed % 26) as u8).to_string();
            for start in [
                letter.clone(),
                format!("{letter}{}", excluded.len()),
                "1".into(),
                "A".into(),
                "-".into(),
            ] {
                let padding = start[..1].repeat((least as usize).saturating_sub(start.len()));
                let guess = Json::String(start + &padding);
                if self.all_hold(facts, &guess) == Some(true) {
                    return Outcome::Found(guess);
                }
            }
        }
        if least <= LONGEST_MATCHED {
            return self.matching(facts, &excluded, (least, most));
        }
        match self.matching(facts, &excluded, (0, most)) {
            Outcome::Empty => Outcome::Empty,
            _ => Outcome::Unknown(TOO_LARGE),
        }
    }

    fn matching(&mut self, facts: &[Fact], excluded: &[&String], lengths: (u64, u64)) -> Outcome {
        let patterns = facts.iter().filter_map(|fact| match &*fact.term {
            Term::Pattern(text) => Some((pattern::compiled(text), fact.holds)),
            _ => None,
        });
        let patterns: Vec<_> = patterns.collect();
        let listed: Vec<String> = excluded
            .iter()
            .map(|text| regex_syntax::escape(text))
            .collect();
        let listed = (!listed.is_empty())
            .then(|| Automaton::new(&format!("^(?:{})$", listed.join("|"))))
            .flatten();
        // An automaton that matches too much can rule a string in, but not out.
        let usable = patterns
            .iter()
            .filter(|(pattern, holds)| *holds || pattern.exact);
        let usable =
            usable.filter_map(|(pattern, holds)| Some((pattern.automaton.as_ref()?, *holds)));
        let automata: Vec<_> = usable
            .chain(listed.iter().map(|listed| (listed, false)))
            .collect();
        let exact = automata.len() == patterns.len() + usize::from(!excluded.is_empty())
            && patterns.iter().all(|(pattern, _)| pattern.exact);
        let alphabet = alphabet(&Vec::from_iter(
            patterns
                .iter()
                .filter_map(|(pattern, _)| pattern.automaton.as_ref())
                .chain(&listed),
        ));
        // Regex engines disagree on line ends and on letters outside ASCII, so those come last.
        let plain: Vec<char> = alphabet
            .iter()
            .copied()
            .filter(|character| matches!(character, ' '..='~'))
            .collect();
        let mut outcome = Outcome::Empty;
        for alphabet in [plain, alphabet] {
            let mut product = Product {
                automata: automata.clone(),
                alphabet,
                states: IndexSet::default(),
                moves: Vec::new(),
            };
            outcome = match self.shortest(&mut product, lengths, if exact { 1 } else { 40 }) {
                Ok(texts) if texts.is_empty() => Outcome::Empty,
                Ok(texts) => Outcome::Unknown(NOT_REGULAR)
                    .or_else(|| self.first_fitting(facts, texts, &product.alphabet)),
                Err(reason) => Outcome::Unknown(reason),
            };
            if matches!(outcome, Outcome::Found(_)) {
                break;
            }
        }
        outcome
    }

    /// Where the automata are not exact, small edits of what they accept may fit instead.
    fn first_fitting(&mut self, facts: &[Fact], texts: Vec<String>, alphabet: &[char]) -> Outcome {
        let letters = || alphabet.iter().take(24);
        let longer = texts
            .iter()
            .flat_map(|text| (2..5).map(|times| text.repeat(times)));
        let extended = texts.iter().take(4).flat_map(|text| {
            letters().flat_map(move |added| {
                [
                    format!("{text}{added}"),
                    format!("{added}{text}"),
                    format!("{text}{added}{added}{text}"),
                ]
            })
        });
        let edited = texts.iter().take(2).flat_map(|text| {
            let places = text.char_indices().take(40);
            places.flat_map(move |(at, old)| {
                letters()
                    .map(move |new| format!("{}{new}{}", &text[..at], &text[at + old.len_utf8()..]))
            })
        });
        Outcome::first(
            texts
                .iter()
                .cloned()
                .chain(longer)
                .chain(extended)
                .chain(edited),
            |text| {
                let (paid, text) = (self.spend(20 + text.len() / 8), Json::String(text));
                match paid.and_then(|()| self.all_hold(facts, &text)) {
                    Some(true) => Outcome::Found(text),
                    _ if paid.is_none() => Outcome::Unknown(OVER_BUDGET),
                    _ => Outcome::Empty,
                }
            },
        )
    }

    /// Up to `wanted` accepted strings, shortest first. None at all proves that there is none.
    fn shortest(
        &mut self,
        product: &mut Product<'_>,
        (least, most): (u64, u64),
        wanted: usize,
    ) -> Result<Vec<String>, &'static str> {
        let start = product
            .automata
            .iter()
            .map(|(automaton, _)| automaton.restart())
            .collect::<Option<_>>();
        product.states.insert(start.ok_or(TOO_COMPLEX)?);
        // Each visit is a state and a length, with the visit before it. Lengths past `enough` are all alike.
        let enough = least.max(if wanted > 1 { 12 } else { 0 });
        let mut visits: IndexMap<(usize, u64), (usize, char, u64), RandomState> =
            IndexMap::default();
        visits.insert((0, 0), (0, ' ', 0));
        let (mut found, mut next) = (Vec::new(), 0);
        while let Some((&(state, _), &(.., length))) =
            visits.get_index(next).filter(|_| found.len() < wanted)
        {
            self.spend(product.cost(state)).ok_or(if least > 10_000 {
                TOO_LARGE
            } else {
                TOO_COMPLEX
            })?;
            if length >= least && product.accepts(state).ok_or(TOO_COMPLEX)? {
                let trail = std::iter::successors(Some(next), |visit| Some(visits[*visit].0))
                    .take(length as usize);
                let characters: Vec<char> = trail.map(|visit| visits[visit].1).collect();
                found.push(characters.into_iter().rev().collect());
            }
            if length < most {
                for (target, character) in product.moves(state).ok_or(TOO_COMPLEX)? {
                    visits.entry((*target, enough.min(length + 1))).or_insert((
                        next,
                        *character,
                        length + 1,
                    ));
                }
            }
            next += 1;
        }
        Ok(found)
    }
}

impl Product<'_> {
    fn cost(&self, state: usize) -> usize {
        match self.moves.get(state) {
            Some(Some(moves)) => 4 + moves.len(),
            _ => 1 + self.alphabet.len() * self.automata.len() / 2,
        }
    }

    fn accepts(&self, state: usize) -> Option<bool> {
        let mut parts = self.automata.iter().zip(&self.states[state]);
        parts.try_fold(true, |so_far, ((automaton, wanted), state)| {
            Some(so_far && automaton.accepts(*state)? == *wanted)
        })
    }

    fn moves(&mut self, state: usize) -> Option<&[(usize, char)]> {
        self.moves.resize(self.states.len(), None);
        if self.moves[state].is_none() {
            let mut moves: Vec<(usize, char)> = Vec::new();
            for character in &self.alphabet {
                let parts = self.automata.iter().zip(&self.states[state]);
                let next: Vec<State> = parts
                    .map(|((automaton, _), state)| automaton.step(*state, *character))
                    .collect::<Option<_>>()?;
                if self
                    .automata
                    .iter()
                    .zip(&next)
                    .all(|((_, wanted), state)| *state != State::Settled(!wanted))
                {
                    let target = self.states.insert_full(next).0;
                    if moves.iter().all(|(known, _)| *known != target) {
                        moves.push((target, *character));
                    }
                }
            }
            self.moves[state] = Some(moves);
        }
        self.moves[state].as_deref()
    }
}

/// One character for each group of characters that none of the automata tells apart.
fn alphabet(automata: &[&Automaton]) -> Vec<char> {
    let others =
        ('\0'..='\u{80}').chain(automata.iter().flat_map(|automaton| automaton.boundaries()));
    let mut seen = HashSet::new();
    let is_new = |character: &char| {
        seen.insert(
            automata
                .iter()
                .map(|automaton| automaton.class(*character))
                .collect::<Vec<_>>(),
        )
    };
    READABLE.chars().chain(others).filter(is_new).collect()
}
