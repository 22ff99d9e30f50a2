//! What a fault costs in one client, and how that is known.

use super::claim::{Basis, Claim, Effect};
use crate::base::error::Result;
use crate::base::files::{Field, Fields};
use crate::base::json::{Json, Map, pointer};
use crate::model::finding::{Finding, Level};
use crate::schema::UserSchema;
use crate::schema::walk;
use regex::Regex;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub(crate) const COST_KEYS: [&str; 14] = [
    "client", "effect", "note", "basis", "date", "source", "fixed", "level", "kind", "at",
    "not_at", "when", "beside", "root",
];

/// A claim, and the findings of its rule to which it applies.
pub(crate) struct Cost {
    pub client: String,
    pub claim: Arc<Claim>,
    kinds: Vec<String>,
    /// Each with whether the finding's pointer must match it.
    places: Vec<(Pattern, bool)>,
    values: Vec<(Scope, UserSchema)>,
}

/// Compiled when first used, since most costs never are.
struct Pattern(String, OnceLock<Option<Regex>>);

#[derive(Clone, Copy)]
enum Scope {
    Value,
    Parent,
    Schema,
}

impl std::fmt::Debug for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {:?}", self.client, self.claim)
    }
}

impl Cost {
    /// An entry of a case's `clients`.
    pub fn read(field: &Field<'_>, trusted: bool) -> Result<Self> {
        let fields = field.fields(&COST_KEYS)?;
        Self::from_fields(&fields, fields.required("client")?.string()?, trusted)
    }

    /// An entry of a profile's `rules`, where a bare effect will do.
    pub fn read_for(client: &str, field: &Field<'_>) -> Result<Self> {
        if field.value.as_str().is_none() {
            return Self::from_fields(&field.fields(&COST_KEYS[1..])?, client.to_owned(), false);
        }
        let effect = field.choice("effect", &Effect::NAMES)?;
        let level = level_of(effect, Basis::Report, false);
        let claim = Claim {
            effect,
            note: None,
            basis: Basis::Report,
            date: None,
            source: None,
            fixed: None,
            level,
        };
        Ok(Self {
            client: client.to_owned(),
            claim: Arc::new(claim),
            kinds: Vec::new(),
            places: Vec::new(),
            values: Vec::new(),
        })
    }

    fn from_fields(fields: &Fields<'_>, client: String, trusted: bool) -> Result<Self> {
        let text = |key| fields.optional(key, Field::string);
        let effect = fields
            .required("effect")?
            .choice("effect", &Effect::NAMES)?;
        let basis = fields
            .optional("basis", |basis| basis.choice("basis", &Basis::NAMES))?
            .unwrap_or(Basis::Report);
        let level = fields.optional("level", |level| {
            level.choice(
                "level",
                &[("error", Level::Error), ("warning", Level::Warning)],
            )
        })?;
        let level = level.unwrap_or(level_of(effect, basis, fields.get("fixed").is_some()));
        let claim = Claim {
            effect,
            note: text("note")?,
            basis,
            date: text("date")?,
            source: text("source")?,
            fixed: text("fixed")?,
            level,
        };
        let place = |(key, wanted)| {
            Some(Pattern::read(&fields.get(key)?, trusted).map(|pattern| (pattern, wanted)))
        };
        let value = |(key, scope)| {
            Some(UserSchema::read(&fields.get(key)?, trusted).map(|schema| (scope, schema)))
        };
        Ok(Self {
            client,
            claim: Arc::new(claim),
            kinds: fields.or_default("kind", Field::strings)?,
            places: [("at", true), ("not_at", false)]
                .into_iter()
                .filter_map(place)
                .collect::<Result<_>>()?,
            values: [
                ("when", Scope::Value),
                ("beside", Scope::Parent),
                ("root", Scope::Schema),
            ]
            .into_iter()
            .filter_map(value)
            .collect::<Result<_>>()?,
        })
    }

    /// Whether it holds for only some of its rule's findings.
    pub fn is_conditional(&self) -> bool {
        !(self.kinds.is_empty() && self.places.is_empty() && self.values.is_empty())
    }

    /// `subject` gives what the finding's pointer leads into. A condition that cannot be judged counts as met.
    pub fn applies<'a>(&self, finding: &Finding, subject: &dyn Fn() -> Option<&'a Json>) -> bool {
        let at = finding.location.pointer.as_deref().unwrap_or_default();
        let holds = |(scope, schema): &(Scope, UserSchema)| {
            let verdict = subject().and_then(|subject| {
                schema
                    .validator()
                    .ok()?
                    .is_valid(&*scope.value(subject, at)?)
                    .ok()
            });
            verdict.unwrap_or(true)
        };
        (self.kinds.is_empty()
            || finding
                .kind
                .as_ref()
                .is_some_and(|kind| self.kinds.contains(kind)))
            && self
                .places
                .iter()
                .all(|(pattern, wanted)| pattern.matches(at) == *wanted)
            && self.values.iter().all(holds)
    }
}

/// Only a loss that is known, and still there, fails a run.
fn level_of(effect: Effect, basis: Basis, is_fixed: bool) -> Level {
    if effect == Effect::Silent || basis >= Basis::Inferred || is_fixed {
        Level::Warning
    } else {
        Level::Error
    }
}

impl Scope {
    fn value<'a>(self, subject: &'a Json, at: &str) -> Option<Cow<'a, Json>> {
        match self {
            Self::Value => subject.pointer(at).map(Cow::Borrowed),
            Self::Parent => subject.pointer(pointer::parent(at)?).map(Cow::Borrowed),
            // Without its subschemas, which would otherwise be read again for every finding.
            Self::Schema => {
                let root = subject.get(&pointer::tokens(at).next()?)?;
                let own = root
                    .members()
                    .filter(|(keyword, _)| walk::holds(keyword).is_none());
                Some(Cow::Owned(
                    own.map(|(keyword, value)| (keyword.clone(), value.clone()))
                        .collect::<Map>()
                        .into(),
                ))
            }
        }
    }
}

impl Pattern {
    fn read(field: &Field<'_>, trusted: bool) -> Result<Self> {
        let source = field.string()?;
        if !trusted && let Err(problem) = Regex::new(&source) {
            return Err(field.error(format!("invalid regular expression: {problem}")));
        }
        Ok(Self(source, OnceLock::new()))
    }

    fn matches(&self, text: &str) -> bool {
        self.1
            .get_or_init(|| Regex::new(&self.0).ok())
            .as_ref()
            .is_some_and(|regex| regex.is_match(text))
    }
}
