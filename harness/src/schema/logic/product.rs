//! Several automata that read the same string, of which some must match and the others must not.
//!
//! For "matches `^[a-c]+$` and not `a`", reading `a` ends all hope, so that move is left out.
//! Reading `b` leads to a state in which the first has matched and the second has not: `"b"` fits.
//! Every `None` means that an automaton ran out of room.

use super::automaton::{Automaton, State};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::HashSet;

/// Characters in the order in which they make good examples.
const READABLE: &str = concat!(
    "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "-_.:/@+!#$%&*,;=?^~|()<>[]{}'`\"\\ é",
);
const STEPS_PER_REVISIT: usize = 4;
const TRANSITIONS_PER_STEP: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub automaton: &'a Automaton,
    pub must_match: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub character: char,
    /// The state that it leads to.
    pub target: usize,
}

/// Its states are numbered as they are found. Each is one state of every automaton.
pub(super) struct Product<'a> {
    matchers: &'a [Matcher<'a>],
    alphabet: &'a [char],
    states: IndexSet<Vec<State>, RandomState>,
    /// The moves from each state, once they are known.
    moves: Vec<Option<Vec<Move>>>,
}

impl<'a> Product<'a> {
    /// The state before any character.
    pub const START: usize = 0;

    pub fn new(matchers: &'a [Matcher<'a>], alphabet: &'a [char]) -> Option<Self> {
        let start = matchers.iter().map(|matcher| matcher.automaton.restart());
        Some(Self {
            matchers,
            alphabet,
            states: IndexSet::from_iter([start.collect::<Option<Vec<State>>>()?]),
            moves: Vec::new(),
        })
    }

    /// The steps of the budget that it takes to go on from this state.
    pub fn cost(&self, state: usize) -> usize {
        match self.moves.get(state) {
            Some(Some(moves)) => STEPS_PER_REVISIT + moves.len(),
            _ => 1 + self.alphabet.len() * self.matchers.len() / TRANSITIONS_PER_STEP,
        }
    }

    /// Whether a string that ends in this state fits.
    pub fn accepts(&self, state: usize) -> Option<bool> {
        for (matcher, own_state) in self.matchers.iter().zip(&self.states[state]) {
            if matcher.automaton.accepts(*own_state)? != matcher.must_match {
                return Some(false);
            }
        }
        Some(true)
    }

    /// One move to each state that can follow this one, hopeless states apart.
    pub fn moves(&mut self, state: usize) -> Option<&[Move]> {
        self.moves.resize(self.states.len(), None);
        if self.moves[state].is_none() {
            self.moves[state] = Some(self.find_moves(state)?);
        }
        self.moves[state].as_deref()
    }

    fn find_moves(&mut self, state: usize) -> Option<Vec<Move>> {
        let mut moves: Vec<Move> = Vec::new();
        for &character in self.alphabet {
            let next = self.step(state, character)?;
            if self.is_hopeless(&next) {
                continue;
            }
            let (target, _) = self.states.insert_full(next);
            if moves.iter().all(|known| known.target != target) {
                moves.push(Move { character, target });
            }
        }
        Some(moves)
    }

    fn step(&self, state: usize, character: char) -> Option<Vec<State>> {
        let parts = self.matchers.iter().zip(&self.states[state]);
        parts
            .map(|(matcher, own_state)| matcher.automaton.step(*own_state, character))
            .collect()
    }

    /// Whether an automaton has settled on the wrong answer.
    fn is_hopeless(&self, states: &[State]) -> bool {
        let mut parts = self.matchers.iter().zip(states);
        parts.any(|(matcher, state)| *state == State::Settled(!matcher.must_match))
    }
}

/// One character for each group of characters that none of the automata tells apart.
pub(super) fn alphabet(automata: &[&Automaton]) -> Vec<char> {
    let boundaries = automata.iter().flat_map(|automaton| automaton.boundaries());
    let mut seen = HashSet::new();
    let mut alphabet = Vec::new();
    for character in READABLE.chars().chain('\0'..='\u{80}').chain(boundaries) {
        let classes: Vec<u8> = automata
            .iter()
            .map(|automaton| automaton.class(character))
            .collect();
        if seen.insert(classes) {
            alphabet.push(character);
        }
    }
    alphabet
}
