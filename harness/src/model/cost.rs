//! What a fault costs in one client, and how that is known.
//!
//! A case lists its costs under `clients`. This one says that the client drops a tool, but only
//! for findings in the tool's input schema:
//!
//! ```yaml
//! clients:
//!   - { client: my-client, effect: tool, basis: docs, at: ^/inputSchema }
//! ```

use super::claim::{Basis, Claim, Effect};
use super::finding::{Finding, Level};
use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Name, Origin};
use crate::base::json::{Json, Map, pointer};
use crate::schema::{UserSchema, walk};
use regex::Regex;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use strum::{IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum CostKey {
    Client,
    Effect,
    Note,
    Basis,
    Date,
    Source,
    Fixed,
    Level,
    Kind,
    At,
    NotAt,
    When,
    Beside,
    Root,
}

/// A claim, and the findings of its rule to which it applies.
pub(crate) struct Cost {
    /// One or more, which all fare alike.
    pub clients: Vec<String>,
    pub claim: Arc<Claim>,
    conditions: Conditions,
}

/// Which findings of a rule something is for. All must hold of a finding.
#[derive(Default)]
pub(super) struct Conditions(Vec<CostCondition>);

enum CostCondition {
    /// The finding is of one of these kinds.
    Kind(Vec<String>),
    /// Its pointer matches.
    At(PointerPattern),
    /// Its pointer does not match.
    NotAt(PointerPattern),
    /// Something near its pointer fits a schema.
    Fits(Nearby, UserSchema),
}

/// A regular expression that is compiled when first used, since most costs never are.
struct PointerPattern {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

/// What a condition looks at, for a finding at `/inputSchema/properties/a/type`.
#[derive(Clone, Copy)]
enum Nearby {
    /// `/inputSchema/properties/a/type`
    Value,
    /// `/inputSchema/properties/a`
    Parent,
    /// `/inputSchema`
    Root,
}

impl std::fmt::Debug for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?}: {:?}", self.clients, self.claim)
    }
}

impl Cost {
    /// An entry of a case's `clients`.
    pub fn read(field: &Field<'_>, origin: Origin) -> Result<Self> {
        let fields = Keyed::read(field)?;
        let named = fields.required(CostKey::Client)?;
        let clients = named.strings()?;
        if clients.is_empty() {
            return Err(named.must_be("the name of a client, or a list of names"));
        }
        Self::from_fields(&fields, clients, origin)
    }

    /// An entry of a profile's `rules`. It names no client, and a bare effect will do.
    pub fn read_for(client: &str, field: &Field<'_>) -> Result<Self> {
        if field.value.as_str().is_some() {
            return Ok(Self {
                clients: vec![client.to_owned()],
                claim: Arc::new(bare_claim(field.variant("effect")?)),
                conditions: Conditions::default(),
            });
        }
        let mut keys = CostKey::VARIANTS.to_vec();
        keys.retain(|key| *key != CostKey::Client.name());
        Self::from_fields(
            &Keyed::allowing(field, &keys)?,
            vec![client.to_owned()],
            Origin::User,
        )
    }

    fn from_fields(
        fields: &Keyed<'_, CostKey>,
        clients: Vec<String>,
        origin: Origin,
    ) -> Result<Self> {
        Ok(Self {
            clients,
            claim: Arc::new(read_claim(fields)?),
            conditions: Conditions(read_conditions(fields, origin)?),
        })
    }

    /// Whether it holds for only some of its rule's findings.
    pub fn is_conditional(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// `subject` gives the tool or list that the finding's pointer leads into.
    pub fn applies<'a>(&self, finding: &Finding, subject: &dyn Fn() -> Option<&'a Json>) -> bool {
        self.conditions.hold(finding, subject)
    }
}

impl Conditions {
    pub fn keys() -> [&'static str; 6] {
        use CostKey::{At, Beside, Kind, NotAt, Root, When};
        [Kind, At, NotAt, When, Beside, Root].map(Name::name)
    }

    /// From a mapping that has only these `keys`.
    pub fn read(field: &Field<'_>, keys: &[&str], origin: Origin) -> Result<Self> {
        read_conditions(&Keyed::allowing(field, keys)?, origin).map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hold<'a>(&self, finding: &Finding, subject: &dyn Fn() -> Option<&'a Json>) -> bool {
        let at = finding.location.pointer.as_deref().unwrap_or_default();
        self.0.iter().all(|condition| match condition {
            CostCondition::Kind(kinds) => finding
                .kind
                .as_ref()
                .is_some_and(|kind| kinds.contains(kind)),
            CostCondition::At(pattern) => pattern.matches(at),
            CostCondition::NotAt(pattern) => !pattern.matches(at),
            // A condition that cannot be judged counts as met.
            CostCondition::Fits(nearby, schema) => subject()
                .and_then(|subject| nearby.fits(schema, subject, at))
                .unwrap_or(true),
        })
    }
}

fn bare_claim(effect: Effect) -> Claim {
    Claim {
        effect,
        note: None,
        basis: Basis::Report,
        date: None,
        source: None,
        fixed: None,
        level: level_of(effect, Basis::Report),
    }
}

fn read_claim(fields: &Keyed<'_, CostKey>) -> Result<Claim> {
    let effect = fields.required(CostKey::Effect)?.variant("effect")?;
    let basis = fields
        .optional(CostKey::Basis, |basis| basis.variant("basis"))?
        .unwrap_or(Basis::Report);
    let level = match fields.optional(CostKey::Level, Level::read)? {
        Some(level) => level,
        None if fields.get(CostKey::Fixed).is_some() => Level::Warning,
        None => level_of(effect, basis),
    };
    Ok(Claim {
        effect,
        note: fields.optional(CostKey::Note, Field::string)?,
        basis,
        date: fields.optional(CostKey::Date, Field::string)?,
        source: fields.optional(CostKey::Source, Field::string)?,
        fixed: fields.optional(CostKey::Fixed, Field::string)?,
        level,
    })
}

/// Only a loss that is known fails a run.
fn level_of(effect: Effect, basis: Basis) -> Level {
    if effect == Effect::Silent || basis.is_doubtful() {
        Level::Warning
    } else {
        Level::Error
    }
}

/// The cheapest to judge come first.
fn read_conditions(fields: &Keyed<'_, CostKey>, origin: Origin) -> Result<Vec<CostCondition>> {
    let mut conditions = Vec::new();
    let kinds = fields.or_default(CostKey::Kind, Field::strings)?;
    if !kinds.is_empty() {
        conditions.push(CostCondition::Kind(kinds));
    }
    if let Some(field) = fields.get(CostKey::At) {
        conditions.push(CostCondition::At(PointerPattern::read(&field, origin)?));
    }
    if let Some(field) = fields.get(CostKey::NotAt) {
        conditions.push(CostCondition::NotAt(PointerPattern::read(&field, origin)?));
    }
    let schemas = [
        (CostKey::When, Nearby::Value),
        (CostKey::Beside, Nearby::Parent),
        (CostKey::Root, Nearby::Root),
    ];
    for (key, nearby) in schemas {
        if let Some(field) = fields.get(key) {
            conditions.push(CostCondition::Fits(
                nearby,
                UserSchema::read(&field, origin)?,
            ));
        }
    }
    Ok(conditions)
}

impl Nearby {
    /// `None` where that cannot be judged.
    fn fits(self, schema: &UserSchema, subject: &Json, at: &str) -> Option<bool> {
        let validator = schema.validator().ok()?;
        let value = self.value(subject, at)?;
        validator.is_valid(&value).ok()
    }

    fn value<'a>(self, subject: &'a Json, at: &str) -> Option<Cow<'a, Json>> {
        match self {
            Self::Value => subject.pointer(at).map(Cow::Borrowed),
            Self::Parent => subject.pointer(pointer::parent(at)?).map(Cow::Borrowed),
            Self::Root => {
                let root = subject.get(&pointer::tokens(at).next()?)?;
                Some(Cow::Owned(without_subschemas(root)))
            }
        }
    }
}

/// The subschemas of a large schema would otherwise be read again for every finding in it.
fn without_subschemas(schema: &Json) -> Json {
    let own: Map = schema
        .members()
        .filter(|(keyword, _)| walk::holds(keyword).is_none())
        .map(|(keyword, value)| (keyword.clone(), value.clone()))
        .collect();
    own.into()
}

impl PointerPattern {
    fn read(field: &Field<'_>, origin: Origin) -> Result<Self> {
        let source = field.string()?;
        if origin == Origin::User
            && let Err(problem) = Regex::new(&source)
        {
            return Err(field.error(format!("invalid regular expression: {problem}")));
        }
        Ok(Self {
            source,
            compiled: OnceLock::new(),
        })
    }

    fn matches(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| Regex::new(&self.source).ok());
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
