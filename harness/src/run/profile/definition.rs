//! A profile's file: the built-in ones and a user's own have one format.

use crate::base::error::Result;
use crate::base::files::{Document, Field, Source};
use crate::base::text;
use crate::model::about::About;
use crate::model::cost::Cost;
use crate::model::revision::Revision;
use include_dir::{Dir, include_dir};
use std::path::Path;

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/harness/profiles");

const KEYS: [&str; 6] = ["version", "name", "title", "extends", "newest", "rules"];
/// Names that select cases and stand for no client.
pub(super) const SUITES: [&str; 4] = ["spec", "portable", "sdk", "all"];

#[derive(Debug)]
pub(crate) struct Profile {
    pub name: String,
    pub title: String,
    /// Built-in profiles whose costs apply where this one has none, nearest first.
    pub extends: Vec<String>,
    /// The newest revision that the client speaks.
    pub newest: Revision,
    /// These take the place of what the rules themselves say. A rule with no costs is switched off.
    pub rules: Vec<(String, Vec<Cost>)>,
    pub document: Document,
}

impl Profile {
    /// In order of name.
    pub fn builtin() -> Result<Vec<Self>> {
        let read = |file: &'static include_dir::File<'_>| {
            let name = format!("harness/profiles/{}", file.path().display());
            Self::read(Document::parse(Source::embedded(
                name,
                file.contents_utf8().unwrap_or_default(),
            ))?)
        };
        let mut profiles = BUILTIN.files().map(read).collect::<Result<Vec<_>>>()?;
        profiles.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(profiles)
    }

    /// A user's profile, which takes on all that the profiles which it extends do.
    pub(super) fn from_path(path: &Path, builtin: &[Self]) -> Result<Self> {
        let mut profile = Self::read(Document::read(path)?)?;
        let clients = || builtin.iter().map(|client| client.name.as_str());
        if clients().chain(SUITES).any(|name| name == profile.name) {
            return Err(profile.document.error(
                "/name",
                format!(
                    "`{}` is a built-in profile; choose another name",
                    profile.name
                ),
            ));
        }
        for parent in std::mem::take(&mut profile.extends) {
            let client = builtin.iter().find(|client| client.name == parent);
            if client.is_none() && parent != "portable" && parent != "spec" {
                return Err(profile.document.error(
                    "/extends",
                    text::unknown("profile", &parent, clients().chain(["portable", "spec"])),
                ));
            }
            profile.newest =
                client.map_or(profile.newest, |client| client.newest.min(profile.newest));
            profile.extends.push(parent);
            profile.extends.extend(
                client
                    .into_iter()
                    .flat_map(|client| client.extends.iter().cloned()),
            );
        }
        Ok(profile)
    }

    fn read(document: Document) -> Result<Self> {
        let fields = document.root().fields(&KEYS)?;
        fields.check_version()?;
        let name = fields.required("name")?.string()?;
        let read_rule = |id: &str, costs: Field<'_>| {
            let is_off = costs.value.as_str() == Some("off");
            Ok((
                id.to_owned(),
                if is_off {
                    Vec::new()
                } else {
                    costs.one_or_more(|cost| Cost::read_for(&name, &cost))?
                },
            ))
        };
        let newest = fields.optional("newest", |newest| {
            Revision::parse(newest.str()?).map_err(|problem| newest.error(problem))
        })?;
        Ok(Self {
            newest: newest.unwrap_or(Revision::NEWEST),
            title: fields
                .optional("title", Field::string)?
                .unwrap_or_else(|| name.clone()),
            extends: fields.or_default("extends", Field::strings)?,
            rules: fields.or_default("rules", |rules| rules.entries(read_rule))?,
            name,
            document,
        })
    }

    /// What a rule can cost this client. For each finding the first that applies counts.
    pub fn costs<'a>(&'a self, rule: &'a About) -> Vec<&'a Cost> {
        if let Some((_, own)) = self.rules.iter().find(|(id, _)| *id == rule.id) {
            return own.iter().collect();
        }
        let lineage = std::iter::once(&self.name).chain(&self.extends);
        lineage
            .flat_map(|name| {
                rule.clients
                    .iter()
                    .map(|cost| &**cost)
                    .filter(move |cost| cost.client == *name)
            })
            .collect()
    }

    /// Whether it takes a `portable` rule as that profile does.
    pub(super) fn inherits_portable(&self, rule: &About) -> bool {
        self.extends.iter().any(|parent| parent == "portable")
            && !self.rules.iter().any(|(id, _)| *id == rule.id)
    }
}
