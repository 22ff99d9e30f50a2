//! A profile's file: the built-in ones and a user's own have one format.

use crate::base::error::{Error, Result};
use crate::base::files::{Document, Doubt, Field, Keyed, Name, Source};
use crate::base::json::pointer;
use crate::base::order::Order as _;
use crate::base::text;
use crate::model::about::{About, Family};
use crate::model::cost::Cost;
use crate::model::revision::Revision;
use include_dir::{Dir, include_dir};
use std::path::Path;
use strum::{IntoStaticStr, VariantNames};

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/harness/profiles");

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ProfileKey {
    #[expect(dead_code, reason = "`check_version` reads it")]
    Version,
    Name,
    Title,
    Extends,
    Newest,
    Rules,
}

/// The profiles that select cases and stand for no client.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Preset {
    Spec,
    Portable,
    Sdk,
    All,
}

/// The presets that a user's profile can extend.
const EXTENDABLE: [Preset; 2] = [Preset::Portable, Preset::Spec];

/// The names that `--profile` takes besides those of files.
pub(super) fn builtin_names(builtin: &[Profile]) -> impl Iterator<Item = &str> {
    let clients = builtin.iter().map(|client| client.name.as_str());
    Preset::VARIANTS.iter().copied().chain(clients)
}

#[derive(Debug)]
pub(crate) struct Profile {
    pub name: String,
    pub title: String,
    /// Built-in profiles whose costs apply where this one has none, nearest first.
    pub extends: Vec<String>,
    /// The newest revision that the client speaks.
    pub newest: Revision,
    pub rules: Vec<RuleOverride>,
    pub document: Document,
}

/// An entry of `rules`. It takes the place of what the rule itself says of the client.
#[derive(Debug)]
pub(crate) struct RuleOverride {
    pub id: String,
    /// With none, the rule is switched off.
    costs: Vec<Cost>,
}

impl Profile {
    /// In order of name.
    pub fn builtin() -> Result<Vec<Self>> {
        let mut profiles = Vec::new();
        for file in BUILTIN.files() {
            let name = format!("harness/profiles/{}", file.path().display());
            let source = Source::embedded(name, file.contents_utf8().unwrap_or_default());
            profiles.push(Self::read(Document::parse(source)?)?);
        }
        profiles.order_with(|left, right| left.name.cmp(&right.name));
        Ok(profiles)
    }

    /// A user's profile.
    pub(super) fn from_path(path: &Path, builtin: &[Self]) -> Result<Self> {
        let mut profile = Self::read(Document::read(path)?)?;
        if builtin_names(builtin).any(|name| name == profile.name) {
            let problem = format!("`{}` is a built-in profile", profile.name);
            let error = profile.document.error("/name", problem);
            return Err(error.with_fix("choose another name"));
        }
        for parent in std::mem::take(&mut profile.extends) {
            profile.inherit(parent, builtin)?;
        }
        Ok(profile)
    }

    /// Extends `parent`, and with it all that `parent` extends.
    fn inherit(&mut self, parent: String, builtin: &[Self]) -> Result<()> {
        let presets = EXTENDABLE.map(Preset::name);
        if let Some(client) = builtin.iter().find(|client| client.name == parent) {
            self.newest = self.newest.min(client.newest);
            self.extends.push(parent);
            self.extends.extend_from_slice(&client.extends);
        } else if presets.contains(&parent.as_str()) {
            self.extends.push(parent);
        } else {
            let clients = builtin.iter().map(|client| client.name.as_str());
            let problem = text::unknown("profile", &parent, clients.chain(presets));
            return Err(self.document.error("/extends", problem));
        }
        Ok(())
    }

    fn read(document: Document) -> Result<Self> {
        let fields = Keyed::read(&document.root())?;
        fields.check_version()?;
        let name = fields.required(ProfileKey::Name)?.string()?;
        Ok(Self {
            newest: fields
                .optional(ProfileKey::Newest, Revision::read)?
                .unwrap_or(Revision::NEWEST),
            title: fields
                .optional(ProfileKey::Title, Field::string)?
                .unwrap_or_else(|| name.clone()),
            extends: fields.or_default(ProfileKey::Extends, Field::strings)?,
            rules: fields.or_default(ProfileKey::Rules, |rules| {
                rules.entries(|id, costs| RuleOverride::read(&name, id, &costs))
            })?,
            name,
            document,
        })
    }

    /// What a rule can cost this client. For each finding the first that applies counts.
    pub fn costs<'a>(&'a self, rule: &'a About) -> Vec<&'a Cost> {
        if let Some(own) = self.override_of(rule) {
            return own.costs.iter().collect();
        }
        self.inherited_costs(rule)
    }

    /// What the rule itself says of this client, and of those that it extends.
    fn inherited_costs<'a>(&self, rule: &'a About) -> Vec<&'a Cost> {
        let mut costs = Vec::new();
        for client in std::iter::once(&self.name).chain(&self.extends) {
            let of_client = rule
                .clients
                .iter()
                .filter(|cost| cost.clients.contains(client));
            costs.extend(of_client.map(AsRef::as_ref));
        }
        costs
    }

    /// Whether a rule can cost this client anything.
    pub(super) fn minds(&self, rule: &About) -> bool {
        !self.costs(rule).is_empty()
    }

    /// Whether it takes a `portable` rule as that profile does.
    pub(super) fn inherits_portable(&self, rule: &About) -> bool {
        self.extends_portable() && self.override_of(rule).is_none()
    }

    fn extends_portable(&self) -> bool {
        let portable = Preset::Portable.name();
        self.extends.iter().any(|parent| parent == portable)
    }

    /// A doubt, if it says `off` of this rule and that changes no verdict.
    pub(super) fn idle_off(&self, rule: &About) -> Option<Error> {
        if !self.override_of(rule)?.costs.is_empty() {
            return None;
        }
        let id = &rule.id;
        let can_be_off = rule.builtin && matches!(rule.family, Family::Portable | Family::Client);
        let was_on = !self.inherited_costs(rule).is_empty()
            || (rule.family == Family::Portable && self.extends_portable());
        let doubt = if !can_be_off {
            Doubt::new(
                format!("a profile cannot switch `{id}` off"),
                "leave it out with --skip, or accept its failures with --baseline",
            )
        } else if !was_on {
            Doubt::new(
                format!("`{id}` is off already, since nothing that this profile extends has it"),
                "remove the line, or add to `extends`",
            )
        } else {
            return None;
        };
        let at = pointer::join("/rules", id);
        Some(doubt.under(&at).placed_in(&self.document))
    }

    fn override_of(&self, rule: &About) -> Option<&RuleOverride> {
        self.rules.iter().find(|own| own.id == rule.id)
    }
}

impl RuleOverride {
    fn read(client: &str, id: &str, field: &Field<'_>) -> Result<Self> {
        let costs = if field.value.as_str() == Some("off") {
            Vec::new()
        } else {
            field.one_or_more(|cost| Cost::read_for(client, &cost))?
        };
        Ok(Self {
            id: id.to_owned(),
            costs,
        })
    }
}
