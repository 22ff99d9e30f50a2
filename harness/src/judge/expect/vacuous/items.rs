//! The doubts that one condition of `every` leaves on the items of a list.

use crate::base::files::Doubt;
use crate::judge::expect::spot::Spot;

#[derive(Clone, Default)]
pub struct ItemDoubts {
    found: Vec<(Doubt, Spot)>,
    has_tested_an_item: bool,
}

impl ItemDoubts {
    pub fn add(&mut self, of_item: Vec<(Doubt, Spot)>) {
        self.has_tested_an_item |= of_item.is_empty();
        for (doubt, spot) in of_item {
            add_once(&mut self.found, doubt, &spot);
        }
    }

    /// A condition that has tested one item can fail, even if others are null or empty.
    pub fn lasting(mut self) -> Vec<(Doubt, Spot)> {
        self.found
            .retain(|(doubt, _)| doubt.is_slip || !self.has_tested_an_item);
        self.found
    }
}

/// What is doubted of every item of a list is said once.
pub fn add_once(known: &mut Vec<(Doubt, Spot)>, doubt: Doubt, spot: &Spot) {
    if !known.iter().any(|(old, _)| old.problem == doubt.problem) {
        known.push((doubt, spot.clone()));
    }
}
