//! A regular expression as an automaton, so that strings can be searched for and ruled out.
//!
//! It reads one byte for each character: ASCII as itself, and one symbol for each group of other
//! characters that the expression cannot tell apart. That keeps classes such as `\p{L}` small.

use indexmap::IndexSet;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, HirKind};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

const MOST_BYTES: usize = 4 << 20;
const FIRST_OUTSIDE_ASCII: char = '\u{80}';

/// Where an automaton stands after some characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Open(LazyStateID),
    /// Whatever follows, it has matched, or it never will.
    Settled(bool),
}

/// Every `None` means that it ran out of room.
pub(super) struct Automaton {
    dfa: DFA,
    cache: RefCell<Cache>,
    symbols: Symbols,
}

impl Automaton {
    /// From the syntax of the `regex` crate.
    pub fn new(text: &str) -> Option<Self> {
        let hir = regex_syntax::parse(text).ok()?;
        let symbols = Symbols::new(&hir)?;
        let limits = thompson::Config::new()
            .utf8(false)
            .nfa_size_limit(Some(MOST_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(limits)
            .build_from_hir(&symbols.respell(&hir))
            .ok()?;
        // Clearing the cache would change the meaning of the states that a search holds.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MOST_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        Some(Self {
            cache: RefCell::new(dfa.create_cache()),
            dfa,
            symbols,
        })
    }

    /// Characters with the same class are all the same to it.
    pub fn class(&self, character: char) -> u8 {
        self.dfa.byte_classes().get(self.symbols.of(character))
    }

    /// The characters outside ASCII at which the class may change.
    pub fn boundaries(&self) -> impl Iterator<Item = char> {
        self.symbols.0.keys().copied()
    }

    /// Ends every earlier use of this automaton.
    pub fn restart(&self) -> Option<State> {
        let cache = &mut *self.cache.borrow_mut();
        if cache.memory_usage() > MOST_BYTES / 4 {
            *cache = self.dfa.create_cache();
        }
        self.dfa
            .start_state(cache, &start::Config::new().anchored(Anchored::No))
            .ok()
            .map(State::Open)
    }

    pub fn step(&self, state: State, character: char) -> Option<State> {
        let State::Open(id) = state else {
            return Some(state);
        };
        let id = self
            .dfa
            .next_state(&mut self.cache.borrow_mut(), id, self.symbols.of(character))
            .ok()?;
        Some(if id.is_match() || id.is_dead() {
            State::Settled(id.is_match())
        } else {
            State::Open(id)
        })
    }

    pub fn accepts(&self, state: State) -> Option<bool> {
        match state {
            State::Settled(matched) => Some(matched),
            State::Open(id) => Some(
                self.dfa
                    .next_eoi_state(&mut self.cache.borrow_mut(), id)
                    .ok()?
                    .is_match(),
            ),
        }
    }

    pub fn matches(&self, text: &str) -> Option<bool> {
        self.accepts(text.chars().try_fold(self.restart()?, |state, character| {
            self.step(state, character)
        })?)
    }
}

/// Sorted ranges of characters, both ends included.
type Set = Vec<(char, char)>;

/// The symbol of each run of characters outside ASCII, by its first character.
struct Symbols(BTreeMap<char, u8>);

impl Symbols {
    fn new(hir: &Hir) -> Option<Self> {
        let (mut sets, mut pending) = (BTreeSet::new(), vec![hir]);
        while let Some(hir) = pending.pop() {
            sets.extend(
                sets_of(hir)
                    .into_iter()
                    .filter(|set| set.last().is_some_and(|(_, last)| !last.is_ascii())),
            );
            pending.extend(hir.kind().subs());
        }
        let ends = sets
            .iter()
            .flatten()
            .flat_map(|&(first, last)| [Some(first), (last..=char::MAX).nth(1)])
            .flatten();
        let starts: BTreeSet<char> = ends
            .filter(|start| !start.is_ascii())
            .chain([FIRST_OUTSIDE_ASCII])
            .collect();
        let mut groups = IndexSet::new();
        let symbol = |start: char| {
            let (group, _) = groups.insert_full(
                sets.iter()
                    .map(|set| contains(set, start))
                    .collect::<Vec<_>>(),
            );
            Some((
                start,
                u8::try_from(group + FIRST_OUTSIDE_ASCII as usize).ok()?,
            ))
        };
        starts
            .into_iter()
            .map(symbol)
            .collect::<Option<_>>()
            .map(Self)
    }

    fn of(&self, character: char) -> u8 {
        self.0
            .range(..=character)
            .next_back()
            .map_or(character as u8, |(_, symbol)| *symbol)
    }

    /// The same expression over symbols. The parser's limit on nesting bounds the recursion.
    fn respell(&self, hir: &Hir) -> Hir {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => hir.clone(),
            HirKind::Literal(_) | HirKind::Class(_) => {
                Hir::concat(sets_of(hir).iter().map(|set| self.class(set)).collect())
            }
            HirKind::Repetition(repetition) => {
                Hir::repetition(repetition.with(self.respell(&repetition.sub)))
            }
            HirKind::Capture(capture) => self.respell(&capture.sub),
            HirKind::Concat(parts) => {
                Hir::concat(parts.iter().map(|part| self.respell(part)).collect())
            }
            HirKind::Alternation(parts) => {
                Hir::alternation(parts.iter().map(|part| self.respell(part)).collect())
            }
        }
    }

    fn class(&self, set: &Set) -> Hir {
        let ascii = set
            .iter()
            .filter(|(first, _)| first.is_ascii())
            .map(|&(first, last)| (first as u8, last.min('\x7f') as u8));
        let others = set
            .iter()
            .flat_map(|&(first, last)| self.0.range(first..=last))
            .map(|(_, symbol)| (*symbol, *symbol));
        Hir::class(Class::Bytes(ClassBytes::new(
            ascii
                .chain(others)
                .map(|(first, last)| ClassBytesRange::new(first, last)),
        )))
    }
}

/// For a literal or a class, the set that each character in turn must be in.
fn sets_of(hir: &Hir) -> Vec<Set> {
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0)
            .chars()
            .map(|only| vec![(only, only)])
            .collect(),
        HirKind::Class(Class::Unicode(class)) => vec![
            class
                .iter()
                .map(|range| (range.start(), range.end()))
                .collect(),
        ],
        HirKind::Class(Class::Bytes(class)) => {
            vec![
                class
                    .iter()
                    .map(|range| (range.start().into(), range.end().into()))
                    .collect(),
            ]
        }
        _ => Vec::new(),
    }
}

fn contains(set: &Set, character: char) -> bool {
    set.get(set.partition_point(|(_, last)| *last < character))
        .is_some_and(|(first, _)| *first <= character)
}
