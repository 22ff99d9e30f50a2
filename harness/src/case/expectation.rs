//! The entries of a step's `expect`.

use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Name, Origin};
use crate::base::json::{Json, pointer};
use crate::model::finding::Level;
use crate::schema::UserSchema;
use fancy_regex::Regex;
use strum::{EnumIter, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ExpectationKey {
    At,
    Level,
    Message,
}

/// An expectation has one or more of these.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum AssertionKey {
    Equals,
    Contains,
    Like,
    Matches,
    Schema,
    Exists,
    Lacks,
}

/// Every key of an expectation: `at`, the assertions, and then the rest.
pub(super) fn expectation_keys() -> Vec<&'static str> {
    let (at, rest) = ExpectationKey::VARIANTS.split_at(1);
    [at, AssertionKey::VARIANTS, rest].concat()
}

pub(crate) struct Expectation {
    pub at: String,
    pub assertions: Vec<Assertion>,
    pub level: Level,
    /// Said before what was found.
    pub message: Option<String>,
}

pub(crate) enum Assertion {
    Equals(Json),
    Contains(Json),
    Like(Json),
    Matches(String),
    Schema(UserSchema),
    Exists(bool),
    Lacks(String),
}

pub(super) fn read_expectation(field: &Field<'_>, origin: Origin) -> Result<Expectation> {
    let fields = Keyed::allowing(field, &expectation_keys())?;
    let mut assertions = Vec::new();
    for (key, wanted) in fields.present() {
        assertions.push(read_assertion(key, &wanted, origin)?);
    }
    if assertions.is_empty() {
        let keys = AssertionKey::VARIANTS.join("`, `");
        return Err(field.error(format!("an expectation needs one of `{keys}`")));
    }
    Ok(Expectation {
        at: fields.or_default(ExpectationKey::At, read_pointer)?,
        assertions,
        level: fields.or_default(ExpectationKey::Level, Level::read)?,
        message: fields.optional(ExpectationKey::Message, Field::string)?,
    })
}

fn read_assertion(key: AssertionKey, wanted: &Field<'_>, origin: Origin) -> Result<Assertion> {
    let searches = matches!(
        key,
        AssertionKey::Contains | AssertionKey::Lacks | AssertionKey::Matches
    );
    if searches && wanted.value.as_str() == Some("") {
        let key = key.name();
        let problem = format!("every string holds the empty text, so this `{key}` tests nothing");
        return Err(wanted.error(problem));
    }
    Ok(match key {
        AssertionKey::Equals => Assertion::Equals(wanted.value.clone()),
        AssertionKey::Contains => Assertion::Contains(wanted.value.clone()),
        AssertionKey::Like => Assertion::Like(wanted.value.clone()),
        AssertionKey::Matches => {
            // A pattern with a variable in it cannot be compiled until the case runs.
            if !wanted.str()?.contains("${") {
                read_regex(wanted)?;
            }
            Assertion::Matches(wanted.string()?)
        }
        AssertionKey::Schema => Assertion::Schema(UserSchema::read(wanted, origin)?),
        AssertionKey::Exists => Assertion::Exists(wanted.bool()?),
        AssertionKey::Lacks => Assertion::Lacks(wanted.string()?),
    })
}

pub(super) fn read_pointer(field: &Field<'_>) -> Result<String> {
    let at = field.string()?;
    if !pointer::is_valid(&at) {
        return Err(field.must_be("a JSON Pointer such as /structuredContent/id"));
    }
    Ok(at)
}

pub(super) fn read_regex(field: &Field<'_>) -> Result<Regex> {
    Regex::new(field.str()?)
        .map_err(|error| field.error(format!("invalid regular expression: {error}")))
}
