//! Mappings whose keys are the variants of an enum, so that each key is written down once.
//!
//! ```text
//! #[derive(Clone, Copy, IntoStaticStr, VariantNames)]
//! #[strum(serialize_all = "snake_case")]
//! enum CaptureKey { At, Secret }
//!
//! let fields = Keyed::<CaptureKey>::read(field)?;  // refuses any key but `at` and `secret`
//! let at = fields.required(CaptureKey::At)?;
//! ```
//!
//! A key that is not in the enum cannot be read, and one that nothing reads is dead code.

use super::fields::{Field, Fields};
use crate::base::error::Result;
use crate::base::text;
use std::marker::PhantomData;
use strum::{IntoEnumIterator, VariantNames};

/// A variant of an enum that has a name in files.
pub(crate) trait Name: Copy + Into<&'static str> {
    fn name(self) -> &'static str {
        self.into()
    }
}

impl<T: Copy + Into<&'static str>> Name for T {}

/// A mapping that is read by the keys `K`.
pub(crate) struct Keyed<'a, K> {
    fields: Fields<'a>,
    keys: PhantomData<K>,
}

impl<'a, K: Name + VariantNames> Keyed<'a, K> {
    /// Refuses any key that is not one of `K`.
    pub fn read(field: &Field<'a>) -> Result<Self> {
        Self::allowing(field, K::VARIANTS)
    }

    /// For a mapping that takes more keys than those of `K`, or fewer.
    pub fn allowing(field: &Field<'a>, keys: &[&str]) -> Result<Self> {
        Ok(Self {
            fields: field.fields(keys)?,
            keys: PhantomData,
        })
    }

    /// The mapping itself.
    pub fn whole(&self) -> &Field<'a> {
        &self.fields.0
    }

    pub fn get(&self, key: K) -> Option<Field<'a>> {
        self.fields.get(key.name())
    }

    pub fn required(&self, key: K) -> Result<Field<'a>> {
        self.fields.required(key.name())
    }

    pub fn optional<T>(
        &self,
        key: K,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.fields.optional(key.name(), read)
    }

    pub fn or_default<T: Default>(
        &self,
        key: K,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) -> Result<T> {
        self.fields.or_default(key.name(), read)
    }

    /// Those keys of another enum that are present, in the order of that enum.
    pub fn present<G: Name + IntoEnumIterator>(&self) -> impl Iterator<Item = (G, Field<'a>)> {
        G::iter().filter_map(|key| Some((key, self.fields.get(key.name())?)))
    }

    /// The one key of another enum that is present.
    pub fn exactly_one<G>(&self) -> Result<(G, Field<'a>)>
    where
        G: Name + IntoEnumIterator + VariantNames,
    {
        let (name, field) = self.fields.exactly_one(G::VARIANTS)?;
        Ok((find(&field, "key", name, G::iter())?, field))
    }

    /// Refuses a file from a later release, which this one could misread.
    pub fn check_version(&self) -> Result<()> {
        self.fields.check_version()
    }
}

impl Field<'_> {
    /// The variant that this value names. `what` is for the error, as in "unknown effect `tol`".
    pub fn variant<T: Name + IntoEnumIterator>(&self, what: &str) -> Result<T> {
        self.one_of(what, T::iter())
    }

    /// As [`Self::variant`], with the choices given.
    pub fn one_of<T: Name>(
        &self,
        what: &str,
        choices: impl Iterator<Item = T> + Clone,
    ) -> Result<T> {
        find(self, what, self.str()?, choices)
    }
}

fn find<T: Name>(
    field: &Field<'_>,
    what: &str,
    name: &str,
    choices: impl Iterator<Item = T> + Clone,
) -> Result<T> {
    let chosen = choices.clone().find(|choice| choice.name() == name);
    chosen.ok_or_else(|| {
        field.error(text::unknown(
            what,
            name,
            choices.map(|choice| choice.name()),
        ))
    })
}
