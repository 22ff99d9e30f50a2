//! A regular expression as an automaton, so that strings can be searched for and ruled out.
//!
//! An automaton reads a character at a time. For `^ab`, reading `a` leaves it open, and reading `x`
//! settles that it will never match, whatever follows.
//!
//! It takes one byte, called a symbol, for each character. ASCII stands for itself, and other
//! characters share a symbol if the expression cannot tell them apart. So `\p{L}` needs just two:
//! one for letters and one for all the rest.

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
const LAST_IN_ASCII: char = '\x7f';
const FIRST_OUTSIDE_ASCII: char = '\u{80}';

/// Where an automaton stands after some characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Open(LazyStateID),
    /// Whatever follows, it has matched, or it never will.
    Settled(bool),
}

/// A method gives `None` where the automaton would pass its limit on memory.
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

    /// The state before any character. States from before this call must not be used again.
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
        if id.is_match() || id.is_dead() {
            return Some(State::Settled(id.is_match()));
        }
        Some(State::Open(id))
    }

    /// Whether a string that ends in this state matches.
    pub fn accepts(&self, state: State) -> Option<bool> {
        match state {
            State::Settled(matched) => Some(matched),
            State::Open(id) => {
                let at_end = self.dfa.next_eoi_state(&mut self.cache.borrow_mut(), id);
                Some(at_end.ok()?.is_match())
            }
        }
    }

    pub fn matches(&self, text: &str) -> Option<bool> {
        let mut state = self.restart()?;
        for character in text.chars() {
            state = self.step(state, character)?;
        }
        self.accepts(state)
    }
}

/// Sorted ranges of characters, both ends included.
type Set = Vec<(char, char)>;

/// The symbol of each run of characters outside ASCII, by its first character.
struct Symbols(BTreeMap<char, u8>);

impl Symbols {
    /// `None` if there are more groups of characters than symbols.
    fn new(hir: &Hir) -> Option<Self> {
        let sets = sets_outside_ascii(hir);
        // A run starts wherever a range starts, and just after one ends.
        let mut starts = BTreeSet::from([FIRST_OUTSIDE_ASCII]);
        for &(first, last) in sets.iter().flatten() {
            starts.insert(first);
            if let Some(after) = (last..=char::MAX).nth(1) {
                starts.insert(after);
            }
        }
        // Runs that are in the same sets share a symbol.
        let mut groups = IndexSet::new();
        let mut symbols = BTreeMap::new();
        for &start in starts.range(FIRST_OUTSIDE_ASCII..) {
            let membership: Vec<bool> = sets.iter().map(|set| contains(set, start)).collect();
            let (group, _) = groups.insert_full(membership);
            let symbol = u8::try_from(FIRST_OUTSIDE_ASCII as usize + group).ok()?;
            symbols.insert(start, symbol);
        }
        Some(Self(symbols))
    }

    fn of(&self, character: char) -> u8 {
        match self.0.range(..=character).next_back() {
            Some((_, symbol)) => *symbol,
            None => character as u8,
        }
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

    /// The class of the symbols of a set's characters.
    fn class(&self, set: &Set) -> Hir {
        let mut ranges = Vec::new();
        for &(first, last) in set {
            if first.is_ascii() {
                ranges.push(ClassBytesRange::new(
                    first as u8,
                    last.min(LAST_IN_ASCII) as u8,
                ));
            }
            for (_, &symbol) in self.0.range(first..=last) {
                ranges.push(ClassBytesRange::new(symbol, symbol));
            }
        }
        Hir::class(Class::Bytes(ClassBytes::new(ranges)))
    }
}

/// Every set in the expression that has a character outside ASCII.
fn sets_outside_ascii(hir: &Hir) -> BTreeSet<Set> {
    let mut sets = BTreeSet::new();
    let mut pending = vec![hir];
    while let Some(part) = pending.pop() {
        for set in sets_of(part) {
            if set.last().is_some_and(|(_, last)| !last.is_ascii()) {
                sets.insert(set);
            }
        }
        pending.extend(part.kind().subs());
    }
    sets
}

/// For a literal or a class, the set that each character in turn must be in.
fn sets_of(hir: &Hir) -> Vec<Set> {
    match hir.kind() {
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0);
            text.chars().map(|only| vec![(only, only)]).collect()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.iter().map(|range| (range.start(), range.end()));
            vec![ranges.collect()]
        }
        HirKind::Class(Class::Bytes(class)) => {
            let ranges = class
                .iter()
                .map(|range| (range.start().into(), range.end().into()));
            vec![ranges.collect()]
        }
        _ => Vec::new(),
    }
}

fn contains(set: &Set, character: char) -> bool {
    let index = set.partition_point(|(_, last)| *last < character);
    set.get(index).is_some_and(|(first, _)| *first <= character)
}
