//! One thing that a check found, as every report shows it.

use super::claim::Hurt;
use super::revision::Revision;
use crate::base::error::Error;
use crate::base::files::Doubt;
use crate::base::json::Json;
use crate::base::text;

pub(crate) use super::level::Level;

const EXCERPT_CHARACTERS: usize = 200;

/// Text in a finding may hold anything that a server sent. Reports make it safe to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Finding {
    pub severity: Severity,
    /// One line that names the tool and says what is wrong.
    pub message: String,
    /// A stable name for the sort of fault, such as `encoded-twice`.
    pub kind: Option<String>,
    /// Findings of one case with the same cause are one entry in the readable reports.
    pub cause: Option<String>,
    pub fix: Option<String>,
    pub location: Location,
    pub evidence: Evidence,
    pub impact: Impact,
}

/// The `kind` of a reply that differs from its snapshot.
pub(crate) const SNAPSHOT_DIFFERS: &str = "snapshot-differs";

/// What a finding means for its case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Severity {
    /// The case itself may test nothing. It is a warning, whatever the level of the case.
    Doubt,
    Warning,
    /// Its check gave it as a warning, and a profile or `--deny-warnings` made it an error.
    Raised,
    #[default]
    Error,
    /// The server crashed, hung or could not be reached. No option makes this a warning.
    NoReply,
    /// The check applied but could not reach a verdict, which makes its case `errored`.
    Unjudged,
}

/// Where a finding is.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Location {
    /// A method, or a case file and line.
    pub place: Option<String>,
    pub tool: Option<String>,
    /// Into the tool's definition or the result.
    pub pointer: Option<String>,
}

/// What shows that a finding is true.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Evidence {
    /// The offending JSON or line.
    pub excerpt: Option<String>,
    /// Written under the excerpt, beside a row of carets.
    pub label: Option<String>,
    /// Labelled lines shown under the message, such as `sent` and `received`.
    pub details: Vec<(&'static str, String)>,
    /// A value that one schema takes and the other refuses.
    pub witness: Option<Json>,
    /// In place of the reply came something that could not be used, so the server may be running.
    pub has_sign_of_life: bool,
    /// The `cases` entry of a file that reproduces it, where the case that found it would not.
    pub reproduction: Option<Json>,
    /// The `reproduction` counts on an order of items that will differ next time.
    pub is_reproduced_by_chance: bool,
}

/// Whom a finding concerns. The run fills this in; a check leaves it empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Impact {
    /// The revisions on which it was found.
    pub protocols: Vec<Revision>,
    /// The clients that it hurts, worst first.
    pub clients: Vec<Hurt>,
    /// The clients that were run on such a fault, and came to no harm.
    pub coping: Vec<String>,
    /// The SDKs that cause it on every server.
    pub sdks: Vec<String>,
    /// Known from the baseline or accepted in the config, with the reason given there.
    pub accepted: Option<String>,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Self {
        match level {
            Level::Warning => Self::Warning,
            Level::Error => Self::Error,
        }
    }
}

impl From<Doubt> for Finding {
    fn from(doubt: Doubt) -> Self {
        Self::new(Severity::Doubt, doubt.problem)
            .kind("ineffective")
            .fix(doubt.fix)
    }
}

impl Finding {
    pub fn new(severity: impl Into<Severity>, message: impl Into<String>) -> Self {
        Self {
            severity: severity.into(),
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Level::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Level::Warning, message)
    }

    pub fn unjudged(message: impl Into<String>) -> Self {
        Self::new(Severity::Unjudged, message)
    }

    /// For a doubt that has its place in a file.
    pub fn of_doubt(placed: &Error) -> Self {
        let doubt = Doubt::new(placed.problem(), placed.fix().unwrap_or_default());
        let mut finding = Self::from(doubt);
        finding.location.place = placed.place().map(ToString::to_string);
        finding
    }

    pub fn is_doubt(&self) -> bool {
        self.severity == Severity::Doubt
    }

    pub fn level(&self) -> Level {
        if matches!(self.severity, Severity::Doubt | Severity::Warning) {
            Level::Warning
        } else {
            Level::Error
        }
    }

    /// Whether some SDK causes this on every server.
    pub fn is_sdks(&self) -> bool {
        !self.impact.sdks.is_empty()
    }

    pub fn is_unjudged(&self) -> bool {
        self.severity == Severity::Unjudged
    }

    /// Whether it says that its case did not get to its end.
    pub fn is_cut_short(&self) -> bool {
        matches!(self.severity, Severity::NoReply | Severity::Unjudged)
    }

    /// Whether it says that its rule is broken, and not that the rule could not be tested.
    pub fn breaks_rule(&self) -> bool {
        !matches!(
            self.severity,
            Severity::Doubt | Severity::NoReply | Severity::Unjudged
        )
    }

    /// Gives it the level that its case asks for.
    pub fn set_level(&mut self, level: Level) {
        if self.breaks_rule() {
            self.severity = level.into();
        }
    }

    /// Gives it the level that the run's options ask for, and remembers if that is a higher one.
    pub fn weigh(&mut self, level: Level) {
        match (self.severity, level) {
            (Severity::Doubt | Severity::Warning, Level::Error) => self.severity = Severity::Raised,
            (_, Level::Warning) => self.set_level(level),
            (_, Level::Error) => {}
        }
    }

    pub fn severity(mut self, severity: impl Into<Severity>) -> Self {
        self.severity = severity.into();
        self
    }

    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.kind = Some(kind.into());
        self
    }

    pub fn cause(mut self, cause: impl Into<String>) -> Self {
        self.cause = Some(cause.into());
        self
    }

    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    pub fn place(mut self, place: impl Into<String>) -> Self {
        self.location.place = Some(place.into());
        self
    }

    pub fn tool(mut self, tool: impl Into<String>) -> Self {
        self.location.tool = Some(tool.into());
        self
    }

    pub fn at(mut self, pointer: impl Into<String>) -> Self {
        self.location.pointer = Some(pointer.into());
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.evidence.label = Some(label.into());
        self
    }

    pub fn excerpt(mut self, excerpt: impl AsRef<str>) -> Self {
        self.evidence.excerpt = Some(text::clip(excerpt.as_ref(), EXCERPT_CHARACTERS));
        self
    }

    pub fn detail(mut self, label: &'static str, text: impl Into<String>) -> Self {
        self.evidence.details.push((label, text.into()));
        self
    }

    /// The end of the server's stderr, if it wrote anything.
    pub fn stderr(self, excerpt: &str) -> Self {
        if excerpt.is_empty() {
            return self;
        }
        self.detail("stderr", excerpt)
    }

    pub fn witness(mut self, witness: impl Into<Option<Json>>) -> Self {
        self.evidence.witness = witness.into();
        self
    }

    pub fn reproduction(mut self, case: impl Into<Option<Json>>) -> Self {
        self.evidence.reproduction = case.into();
        self
    }
}
