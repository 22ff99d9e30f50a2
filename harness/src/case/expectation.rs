//! The entries of a step's `expect`.

use super::selector::{Selector, SelectorKey};
use super::template;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Name, Origin};
use crate::base::json::{Json, pointer};
use crate::model::finding::Level;
use crate::schema::UserSchema;
use fancy_regex::Regex;
use strum::{EnumIter, IntoStaticStr, VariantNames};

/// These stand only at the top of an expectation, and not under `every`, `some` or `not`.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ExpectationKey {
    Level,
    Message,
}

/// A condition has one or more of these.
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
    Length,
    Min,
    Max,
    Sorted,
    Unique,
    Every,
    Some,
    Not,
}

pub(super) fn condition_keys() -> Vec<&'static str> {
    [SelectorKey::VARIANTS, AssertionKey::VARIANTS].concat()
}

pub(super) fn expectation_keys() -> Vec<&'static str> {
    [&condition_keys(), ExpectationKey::VARIANTS].concat()
}

pub(crate) struct Expectation {
    pub condition: Condition,
    pub level: Level,
    /// Said before what was found.
    pub message: Option<String>,
}

/// A part of a value, and all that must hold of it.
pub(crate) struct Condition {
    /// The pointer to it in its file.
    pub place: String,
    pub selector: Selector,
    pub assertions: Vec<Assertion>,
}

/// Any `Json` or `String` in it may hold variables.
pub(crate) enum Assertion {
    Equals(Json),
    Contains(Json),
    Like(Json),
    Matches(String),
    Schema(UserSchema),
    Exists(bool),
    Lacks(String),
    Length(Json),
    /// `length: { min: 1 }`.
    LengthMeets(Condition),
    Min(Json),
    Max(Json),
    Sorted(Order),
    Unique(bool),
    /// Each item meets all of them.
    Every(Vec<Condition>),
    /// Some item meets all of them.
    Some(Vec<Condition>),
    /// The value meets none of them. Each comes with its written form, for the message.
    Not(Vec<(Condition, Json)>),
}

impl Assertion {
    /// Whether it says only what a value does not have.
    pub fn is_of_absence(&self) -> bool {
        matches!(self, Self::Lacks(_) | Self::Exists(false) | Self::Not(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Order {
    Ascending,
    Descending,
}

pub(super) fn read_expectation(field: &Field<'_>, origin: Origin) -> Result<Expectation> {
    let fields = Keyed::allowing(field, &expectation_keys())?;
    Ok(Expectation {
        condition: read_condition(field, &expectation_keys(), origin)?,
        level: fields.or_default(ExpectationKey::Level, Level::read)?,
        message: fields.optional(ExpectationKey::Message, Field::string)?,
    })
}

/// An entry of `expect_headers`: a condition with no `at`, or the text that the header must be.
/// It is about an object that holds the headers by their names in lower case.
pub(super) fn read_header_expectation(
    name: &str,
    field: &Field<'_>,
    origin: Origin,
) -> Result<Expectation> {
    let at = pointer::join("", name.to_ascii_lowercase());
    if field.value.as_object().is_some() {
        let mut keys = expectation_keys();
        keys.retain(|key| *key != SelectorKey::At.name());
        field.fields(&keys)?;
        let mut expectation = read_expectation(field, origin)?;
        expectation.condition.selector.at = at;
        return Ok(expectation);
    }
    Ok(Expectation {
        condition: Condition {
            place: field.pointer.clone(),
            selector: Selector { at, json: None },
            assertions: vec![Assertion::Equals(field.str()?.into())],
        },
        level: Level::Error,
        message: None,
    })
}

/// A condition that stands by itself, as under `every`.
fn read_inner(field: &Field<'_>, origin: Origin) -> Result<Condition> {
    read_condition(field, &condition_keys(), origin)
}

fn read_condition(field: &Field<'_>, keys: &[&str], origin: Origin) -> Result<Condition> {
    let fields = Keyed::<AssertionKey>::allowing(field, keys)?;
    let mut assertions = Vec::new();
    for (key, wanted) in fields.present() {
        assertions.push(read_assertion(key, &wanted, origin)?);
    }
    if assertions.is_empty() {
        let keys = AssertionKey::VARIANTS.join("`, `");
        return Err(field.error(format!("an expectation needs one of `{keys}`")));
    }
    Ok(Condition {
        place: field.pointer.clone(),
        selector: Selector::read(field, keys)?,
        assertions,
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
        AssertionKey::Length => read_length(wanted, origin)?,
        AssertionKey::Min => Assertion::Min(read_bound(wanted)?),
        AssertionKey::Max => Assertion::Max(read_bound(wanted)?),
        AssertionKey::Sorted => Assertion::Sorted(wanted.variant("order")?),
        AssertionKey::Unique => Assertion::Unique(wanted.bool()?),
        AssertionKey::Every => {
            Assertion::Every(wanted.one_or_more(|one| read_inner(&one, origin))?)
        }
        AssertionKey::Some => Assertion::Some(wanted.one_or_more(|one| read_inner(&one, origin))?),
        AssertionKey::Not => Assertion::Not(
            wanted.one_or_more(|one| Ok((read_inner(&one, origin)?, one.value.clone())))?,
        ),
    })
}

fn read_length(field: &Field<'_>, origin: Origin) -> Result<Assertion> {
    const OF_A_NUMBER: [AssertionKey; 4] = [
        AssertionKey::Equals,
        AssertionKey::Min,
        AssertionKey::Max,
        AssertionKey::Not,
    ];
    if field.value.as_object().is_some() {
        let keys = OF_A_NUMBER.map(Name::name);
        return read_condition(field, &keys, origin).map(Assertion::LengthMeets);
    }
    if is_variable(field) || field.value.as_i64().is_some_and(|length| length >= 0) {
        return Ok(Assertion::Length(field.value.clone()));
    }
    Err(field.must_be("a whole number from 0, or a mapping such as { min: 1 }"))
}

fn read_bound(field: &Field<'_>) -> Result<Json> {
    if is_variable(field) || field.value.as_number().is_some() {
        return Ok(field.value.clone());
    }
    Err(field.must_be("a number"))
}

fn is_variable(field: &Field<'_>) -> bool {
    field.value.as_str().and_then(template::lone_name).is_some()
}

pub(super) fn read_regex(field: &Field<'_>) -> Result<Regex> {
    Regex::new(field.str()?)
        .map_err(|error| field.error(format!("invalid regular expression: {error}")))
}
