//! Sorting, with one copy of the algorithm in the binary.
//!
//! `sort_by_key` is compiled anew for each place that calls it, at 5 kB each.

use std::cmp::Ordering;

pub(crate) trait Order<T> {
    /// As `sort_by_key`. Each key is made once.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    /// As `sort_by`.
    fn order_with(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// As `sort`.
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_with(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let swaps = swaps_that_sort(keys.len(), &|one, other| keys[one].cmp(&keys[other]));
        swap_all(self, swaps);
    }

    fn order_with(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps_that_sort(self.len(), &|one, other| compare(&self[one], &self[other]));
        swap_all(self, swaps);
    }
}

fn swap_all<T>(items: &mut [T], swaps: Vec<usize>) {
    for (place, other) in swaps.into_iter().enumerate() {
        items.swap(place, other);
    }
}

/// For each place in turn, the place to swap it with.
fn swaps_that_sort(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|one, other| compare(*one, *other));
    for place in 0..length {
        // An item from an earlier place has been swapped on since.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::Order;

    proptest::proptest! {
        #[test]
        fn it_gives_what_the_standard_sort_gives(mut pairs: Vec<(u8, u8)>) {
            let mut expected = pairs.clone();
            expected.sort_by_key(|(first, _)| first % 8);
            let mut compared = pairs.clone();
            compared.order_with(|left, right| (left.0 % 8).cmp(&(right.0 % 8)));
            proptest::prop_assert_eq!(&compared, &expected);
            pairs.order_by(|(first, _)| first % 8);
            proptest::prop_assert_eq!(pairs, expected);
        }
    }
}
