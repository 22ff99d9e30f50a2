//! The error for anything that stops a command before it can test, such as a bad input file.

use std::fmt;
use std::path::Path;

/// Why a command could not do its job. It displays as a complete message for the user:
///
/// ```text
/// cases.yaml:3: the file is not valid UTF-8; save it as UTF-8
/// ^^^^^^^^^^^^  ^^^^^^^^^^^^^^^^^^^^^^^^^^^  ^^^^^^^^^^^^^^^^
/// place         problem                      fix
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    kind: ErrorKind,
    place: Option<Place>,
    problem: String,
    fix: Option<String>,
    /// Other errors that were found together with this one.
    further: Vec<Error>,
}

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options are wrong or contradict each other.
    Usage,
    /// A file was read, and what it holds is wrong.
    Input,
    /// The system refused something, such as reading a file or listening on a port.
    System,
    /// The server could not be started or spoken to.
    Server,
    /// The harness itself is at fault.
    Internal,
}

/// Where in a file an [`Error`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The path as the user gave it.
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// The text of that line, safe to print. It is shown under the message.
    pub(crate) quoted: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    fn new(kind: ErrorKind, problem: String) -> Self {
        Self(Box::new(Parts {
            kind,
            place: None,
            problem,
            fix: None,
            further: Vec::new(),
        }))
    }

    pub(crate) fn usage(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, problem.into())
    }

    pub(crate) fn input(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, problem.into())
    }

    /// Reads "cannot ACTION: CAUSE".
    pub(crate) fn cannot(action: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::System, format!("cannot {action}: {cause}"))
    }

    pub(crate) fn server(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Server, problem.into())
    }

    pub(crate) fn internal(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, problem.into())
    }

    /// One error that shows them all, or `Ok` where there are none.
    pub(crate) fn all(errors: Vec<Self>) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else {
            return Ok(());
        };
        first.0.further.extend(errors);
        Err(first)
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.0.fix = Some(fix.into());
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file and line at fault, where there is one.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    pub(crate) fn problem(&self) -> &str {
        &self.0.problem
    }

    /// What to do about it, where the problem does not say so itself.
    pub fn fix(&self) -> Option<&str> {
        self.0.fix.as_deref()
    }
}

impl Place {
    pub(crate) fn file(path: &Path) -> Self {
        Self {
            file: path.display().to_string(),
            line: None,
            quoted: String::new(),
        }
    }
}

/// Reads "cases.yaml:3".
impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}", self.file),
            None => formatter.write_str(&self.file),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(formatter, "{place}: ")?;
        }
        formatter.write_str(&self.0.problem)?;
        if let Some(fix) = self.fix() {
            write!(formatter, "; {fix}")?;
        }
        if let Some(place) = self.place()
            && let Some(line) = place.line
            && !place.quoted.is_empty()
        {
            write!(formatter, "\n{line:>5} | {}", place.quoted)?;
        }
        for error in &self.0.further {
            write!(formatter, "\n\n{error}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
