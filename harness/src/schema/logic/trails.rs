//! The record of a breadth-first search, which keeps the first way found to each position.
//!
//! Strings grow by a character at a time, and arrays by an item. If `a` leads from the start to
//! position 1, and `b` from there to position 2, then the steps to position 2 are `a`, `b`.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::hash::Hash;

/// Positions are numbered in the order reached, so going through the numbers is breadth-first.
pub(super) struct Trails<Position, Step>(IndexMap<Position, Arrival<Step>, RandomState>);

/// How a position was reached.
struct Arrival<Step> {
    from: usize,
    /// `None` at the start.
    step: Option<Step>,
    length: u64,
}

impl<Position: Hash + Eq, Step: Copy> Trails<Position, Step> {
    pub fn new(start: Position) -> Self {
        let arrival = Arrival {
            from: 0,
            step: None,
            length: 0,
        };
        Self(IndexMap::from_iter([(start, arrival)]))
    }

    /// The position of this number, and how many steps lead to it.
    pub fn get(&self, number: usize) -> Option<(&Position, u64)> {
        let (position, arrival) = self.0.get_index(number)?;
        Some((position, arrival.length))
    }

    /// Records a step, unless a way to its end is known already.
    pub fn add(&mut self, from: usize, step: Step, to: Position) {
        let length = self.0[from].length + 1;
        self.0.entry(to).or_insert(Arrival {
            from,
            step: Some(step),
            length,
        });
    }

    pub fn steps_to(&self, number: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut arrival = &self.0[number];
        while let Some(step) = arrival.step {
            steps.push(step);
            arrival = &self.0[arrival.from];
        }
        steps.reverse();
        steps
    }
}
