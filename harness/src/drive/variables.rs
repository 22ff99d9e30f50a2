//! The values of `${name}`.

use super::Settings;
use crate::base::json::{Json, Map};
use crate::case::template;

/// `${unique}` is a `u` and this many hexadecimal digits.
const UNIQUE_DIGITS: usize = 12;

#[derive(Clone)]
pub(crate) struct Variables<'a> {
    settings: &'a Settings,
    /// Captures, `payload` and `unique`.
    values: Map,
}

impl<'a> Variables<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let mut variables = Self {
            settings,
            values: Map::default(),
        };
        variables.renew_unique();
        variables
    }

    /// Not seeded: what an earlier run left behind must not collide. It is fit for an SQL name.
    pub fn renew_unique(&mut self) {
        self.set(
            "unique",
            format!(
                "u{:0UNIQUE_DIGITS$x}",
                fastrand::u64(..1 << (4 * UNIQUE_DIGITS))
            )
            .into(),
        );
    }

    pub fn set(&mut self, name: &str, value: Json) {
        self.values.insert(name.to_owned(), value);
    }

    /// Takes over the captures of a case, for the clean-up of its file.
    pub fn absorb(&mut self, other: Self) {
        self.values.extend(
            other
                .values
                .into_iter()
                .filter(|(name, _)| name != "unique"),
        );
    }

    /// Takes the values that a copy has gained.
    pub fn take_over(&mut self, copy: Variables<'_>) {
        self.values = copy.values;
    }

    pub fn env(&self, name: &str) -> Option<String> {
        last(&self.settings.env, name).or_else(|| std::env::var(name).ok())
    }

    pub fn get(&self, name: &str) -> Result<Json, String> {
        let missing = |advice: &str| format!("`${{{name}}}` has no value: {advice}");
        match name.split_once('.') {
            Some(("var", key)) => match last(&self.settings.variables, key) {
                Some(value) => Ok(value.into()),
                None => Err(missing(&format!("pass --var {key}=VALUE"))),
            },
            Some(("env", key)) => match self.env(key) {
                Some(value) => Ok(value.into()),
                None => Err(missing(
                    "set it, or list it under `requires.env` to skip the case",
                )),
            },
            _ if name == "tmp" => Ok(self.settings.tmp.to_string_lossy().into_owned().into()),
            _ => match self.values.get(name) {
                Some(value) => Ok(value.clone()),
                None => Err(missing("the step that captures it did not succeed")),
            },
        }
    }

    pub fn expand(&self, value: &Json) -> Result<Json, String> {
        template::expand(value, &|name| self.get(name))
    }

    pub fn expand_text(&self, text: &str) -> Result<String, String> {
        template::expand_text(text, &|name| self.get(name))
    }
}

/// The values of `${unique}` in a text, which are known by their form.
pub(crate) fn unique_values_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('u')
        .filter_map(|(start, _)| text.get(start..=start + UNIQUE_DIGITS))
        .filter(|word| word.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit()))
}

fn last(pairs: &[(String, String)], key: &str) -> Option<String> {
    pairs
        .iter()
        .rfind(|(name, _)| name == key)
        .map(|(_, value)| value.clone())
}
