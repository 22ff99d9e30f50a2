//! What reports and `explain` say of a case.

use super::advice::Advice;
use super::cost::Cost;
use super::habit::Habit;
use std::sync::Arc;
use strum::{EnumString, IntoStaticStr};

/// The parts of a case that describe it, and play no part in running it.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    pub id: String,
    pub family: Family,
    pub title: Option<String>,
    pub why: Option<String>,
    pub fix: Advice,
    /// How to fix the cause in a schema library, by the library's name.
    pub fix_in: Vec<(&'static str, Advice)>,
    /// What its findings cost in each client.
    pub clients: Vec<Arc<Cost>>,
    /// Clients that were run on its examples. Each copes with the findings that cost it nothing.
    pub run_on: Vec<String>,
    /// Which of its findings an SDK causes on every server.
    pub sdks: Vec<Habit>,
    pub sources: Vec<String>,
    pub tags: Vec<String>,
    pub builtin: bool,
    /// The client of `--through` that this copy of a rule is about.
    pub real_client: Option<String>,
    /// The name of its file.
    pub file: String,
}

impl About {
    /// Each library for which there is advice, with its text.
    pub fn library_fixes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let all = self.fix_in.iter();
        all.filter_map(|(library, advice)| Some((*library, advice.text()?)))
    }
}

/// The group of rules that a case is in. An id starts with it, as in `portable/no-ref`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Family {
    Protocol,
    Tools,
    Auth,
    Drift,
    Roundtrip,
    Explore,
    Portable,
    Client,
    Sdk,
    Through,
    ClientSide,
    Proxy,
    /// Any other id, as most of a user's are.
    #[default]
    Other,
}

impl Family {
    /// Those with a folder of built-in cases, in the order of the reports.
    pub const BUILTIN: [Self; 12] = [
        Self::Protocol,
        Self::Tools,
        Self::Auth,
        Self::Drift,
        Self::Roundtrip,
        Self::Explore,
        Self::Portable,
        Self::Client,
        Self::Sdk,
        Self::Through,
        Self::ClientSide,
        Self::Proxy,
    ];

    /// Only the reader of case files needs this. Everything after it has [`About::family`].
    pub fn of_id(id: &str) -> Self {
        id.split_once('/')
            .and_then(|(first, _)| first.parse().ok())
            .unwrap_or_default()
    }

    /// Its folder in cases/.
    pub fn folder(self) -> &'static str {
        self.into()
    }
}
