//! Matches a form of an old union with its *heir*: the form of the new union that took its place.
//!
//! Branches can be reordered, split or merged, so their positions say nothing.

use super::change::Side;
use super::form::SchemaForm;
use indexmap::IndexMap;

/// The new forms that may have taken the place of one old form.
pub(super) struct Succession<'f, 'v, 'a> {
    form: &'f SchemaForm<'v, 'a>,
    /// The members that it declares.
    names: IndexMap<&'a str, usize>,
    old_forms: &'f [SchemaForm<'v, 'a>],
    /// The new forms that no tag tells from it.
    candidates: Vec<&'f SchemaForm<'v, 'a>>,
}

/// How much a new form is like an old one. Earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FormLikeness {
    /// In thousandths of the names that either declares.
    shared_names: usize,
    members_with_same_values: usize,
    members_with_same_default: usize,
    same_size: bool,
}

impl<'f, 'v, 'a> Succession<'f, 'v, 'a> {
    pub fn new(
        form: &'f SchemaForm<'v, 'a>,
        old_forms: &'f [SchemaForm<'v, 'a>],
        new_forms: &'f [SchemaForm<'v, 'a>],
    ) -> Self {
        Self {
            form,
            names: form.declared(),
            old_forms,
            candidates: new_forms
                .iter()
                .filter(|other| !form.excludes(other))
                .collect(),
        }
    }

    /// The members that finding the heir compares.
    pub fn comparisons(&self) -> usize {
        self.candidates.len() * self.names.len()
    }

    /// `None` if the form is gone as a whole.
    pub fn heir(&self, side: Side) -> Option<SchemaForm<'v, 'a>> {
        // The old forms that compete for the same candidates, with this one.
        let rivals = self
            .old_forms
            .iter()
            .filter(|other| !self.form.excludes(other))
            .count();
        let enough_for_all = self.candidates.len() >= rivals;
        // A result that never takes this form any more has lost no field.
        if side == Side::Output
            && !enough_for_all
            && self
                .candidates
                .iter()
                .all(|new| self.continues_another(new))
        {
            return None;
        }
        // In reverse, since `max_by_key` takes the last of equals and the first is wanted.
        let candidates = self.candidates.iter().copied();
        let best = candidates
            .clone()
            .rev()
            .max_by_key(|new| self.likeness(new))?;
        if has_all(&best.declared(), &self.names) || (rivals > 1 && enough_for_all) {
            Some(best.clone())
        } else {
            // The form may have been split, with its members spread over several new ones.
            SchemaForm::merged(candidates)
        }
    }

    /// Whether `new` has all the members of some other old form, and not all of this one's.
    fn continues_another(&self, new: &SchemaForm<'v, 'a>) -> bool {
        let declared = new.declared();
        !has_all(&declared, &self.names)
            && self.old_forms.iter().any(|other| {
                let others_names = other.declared();
                !others_names.is_empty() && has_all(&declared, &others_names)
            })
    }

    fn likeness(&self, new: &SchemaForm<'v, 'a>) -> FormLikeness {
        let declared = new.declared();
        let mut shared = 0;
        let mut same_values = 0;
        let mut same_default = 0;
        for name in self
            .names
            .keys()
            .filter(|name| declared.contains_key(*name))
        {
            let before = self.form.member(name);
            let after = new.member(name);
            shared += 1;
            if before.formulas().eq(after.formulas()) {
                same_values += 1;
            }
            if before.annotation("default") == after.annotation("default") {
                same_default += 1;
            }
        }
        let in_either = self.names.len() + declared.len() - shared;
        FormLikeness {
            shared_names: 1000 * shared / in_either.max(1),
            members_with_same_values: same_values,
            members_with_same_default: same_default,
            same_size: declared.len() == self.names.len(),
        }
    }
}

fn has_all(declared: &IndexMap<&str, usize>, wanted: &IndexMap<&str, usize>) -> bool {
    wanted.keys().all(|name| declared.contains_key(name))
}
