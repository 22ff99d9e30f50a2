//! Reading a document's values into Rust types, with errors that show the line.

use super::Document;
use crate::base::error::{Error, Result};
use crate::base::json::{Json, Map, pointer};
use crate::base::{limits, text};
use std::time::Duration;

/// A value and its place in a document.
#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub document: &'a Document,
    pub pointer: String,
    pub value: &'a Json,
}

/// A mapping whose keys are all known.
pub(crate) struct Fields<'a>(pub Field<'a>);

impl Document {
    pub fn root(&self) -> Field<'_> {
        Field {
            document: self,
            pointer: String::new(),
            value: &self.value,
        }
    }
}

impl<'a> Field<'a> {
    fn child(&self, token: &str, value: &'a Json) -> Self {
        let mut at = String::with_capacity(self.pointer.len() + token.len() + 1);
        at.push_str(&self.pointer);
        pointer::push(&mut at, token);
        Self {
            document: self.document,
            pointer: at,
            value,
        }
    }

    pub fn error(&self, message: impl AsRef<str>) -> Error {
        self.document.error(&self.pointer, message)
    }

    /// "`timeout` must be {wanted}, not a string".
    pub fn must_be(&self, wanted: &str) -> Error {
        let found = match self.value {
            Json::Null => "empty".to_owned(),
            Json::Array(_) => "a list".to_owned(),
            Json::Object(_) => "a mapping".to_owned(),
            scalar => text::brief(scalar),
        };
        self.error(format!("{} must be {wanted}, not {found}", self.name()))
    }

    /// What a message calls this value.
    fn name(&self) -> String {
        let mut tokens = pointer::tokens(&self.pointer).rev();
        match (tokens.next(), tokens.next()) {
            (Some(index), Some(list)) if index.parse::<usize>().is_ok() => {
                format!("an entry of `{list}`")
            }
            (Some(key), _) => format!("`{key}`"),
            (None, _) => "the file".to_owned(),
        }
    }

    pub fn str(&self) -> Result<&'a str> {
        let wanted = if matches!(self.value, Json::Number(_) | Json::Bool(_)) {
            "text in quotes"
        } else {
            "text"
        };
        self.value.as_str().ok_or_else(|| self.must_be(wanted))
    }

    pub fn string(&self) -> Result<String> {
        self.str().map(str::to_owned)
    }

    pub fn bool(&self) -> Result<bool> {
        self.value
            .as_bool()
            .ok_or_else(|| self.must_be("true or false"))
    }

    pub fn integer<T: TryFrom<i64>>(&self) -> Result<T> {
        let fitting = self.value.as_i64().and_then(|whole| whole.try_into().ok());
        fitting.ok_or_else(|| self.must_be("a whole number in range"))
    }

    pub fn seconds(&self) -> Result<Duration> {
        let seconds = self
            .value
            .as_number()
            .and_then(|number| limits::seconds(number.as_f64()));
        seconds.ok_or_else(|| self.must_be("a number of seconds above zero"))
    }

    /// One of a closed set of names.
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let name = self.str()?;
        if let Some((_, value)) = choices.iter().find(|(known, _)| *known == name) {
            return Ok(*value);
        }
        let names = choices.iter().map(|(known, _)| *known);
        Err(self.error(text::unknown(what, name, names)))
    }

    pub fn list<T>(&self, mut read: impl FnMut(Field<'a>) -> Result<T>) -> Result<Vec<T>> {
        let items = self
            .value
            .as_array()
            .ok_or_else(|| self.must_be("a list"))?;
        // `collect` would leave room for four steps in each case that has one.
        let mut list = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            list.push(read(self.child(&index.to_string(), item))?);
        }
        Ok(list)
    }

    /// A list that may not be empty, or a single value that stands for a list of one.
    pub fn one_or_more<T>(&self, mut read: impl FnMut(Field<'a>) -> Result<T>) -> Result<Vec<T>> {
        match self.value.as_array() {
            Some([]) => Err(self.error(format!("{} must not be empty", self.name()))),
            Some(_) => self.list(read),
            None => Ok(vec![read(self.clone())?]),
        }
    }

    /// A list of texts, or a single one.
    pub fn strings(&self) -> Result<Vec<String>> {
        match self.value {
            Json::Array(_) => self.list(|item| item.string()),
            _ => Ok(vec![self.string()?]),
        }
    }

    /// A mapping with any keys.
    pub fn entries<T>(
        &self,
        mut read: impl FnMut(&'a str, Field<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.mapping()?
            .iter()
            .map(|(key, value)| read(key, self.child(key, value)))
            .collect()
    }

    /// A mapping with no key outside `keys`.
    pub fn fields(&self, keys: &[&str]) -> Result<Fields<'a>> {
        for (key, value) in self.mapping()? {
            if !keys.contains(&key.as_str()) {
                let problem = text::unknown_key(key, keys);
                return Err(self.child(key, value).error(problem));
            }
        }
        Ok(Fields(self.clone()))
    }

    fn mapping(&self) -> Result<&'a Map> {
        self.value
            .as_object()
            .ok_or_else(|| self.must_be("a mapping"))
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<Field<'a>> {
        self.0.value.get(key).map(|value| self.0.child(key, value))
    }

    pub fn required(&self, key: &str) -> Result<Field<'a>> {
        self.get(key)
            .ok_or_else(|| self.0.error(format!("{} needs `{key}`", self.0.name())))
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    pub fn or_default<T: Default>(
        &self,
        key: &str,
        read: impl FnOnce(&Field<'a>) -> Result<T>,
    ) -> Result<T> {
        self.optional(key, read).map(Option::unwrap_or_default)
    }

    /// The one key of `keys` that is present.
    pub fn exactly_one<'k>(&self, keys: &[&'k str]) -> Result<(&'k str, Field<'a>)> {
        let mut present = keys.iter().filter_map(|key| Some((*key, self.get(key)?)));
        let Some((key, field)) = present.next() else {
            let choices = keys.join("`, `");
            return Err(self
                .0
                .error(format!("{} needs one of `{choices}`", self.0.name())));
        };
        if let Some((other_key, other_field)) = present.next() {
            let problem = format!("`{key}` and `{other_key}` cannot stand together");
            return Err(other_field.error(problem).with_fix("keep one"));
        }
        Ok((key, field))
    }

    /// Refuses a file from a later release, which this one could misread.
    pub fn check_version(&self) -> Result<()> {
        let Some(version) = self.get("version") else {
            return Ok(());
        };
        let Some(number) = version.value.as_number() else {
            return Err(version.must_be("the number 1"));
        };
        if number.as_i64() != Some(1) {
            let found = text::brief(version.value);
            return Err(version.error(format!("this release reads format version 1, not {found}")));
        }
        Ok(())
    }
}
