//! Something in a user's file that does not do what it seems to, such as an assertion that cannot
//! fail. The file still opens: a doubt is a warning in `run`, and an error in `lint`.

use super::Document;
use crate::base::error::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Doubt {
    /// A pointer into whatever was looked at. It ends up as one into the file.
    pub at: String,
    pub problem: String,
    pub fix: String,
    /// One value with the name that was meant shows it, whatever other values have.
    pub is_slip: bool,
}

impl Doubt {
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            at: String::new(),
            problem: problem.into(),
            fix: fix.into(),
            is_slip: false,
        }
    }

    pub fn slip(problem: impl Into<String>, meant: &str) -> Self {
        Self {
            is_slip: true,
            ..Self::new(problem, format!("did you mean `{meant}`?"))
        }
    }

    /// The same doubt, as seen from further out: `outer` leads to what was looked at.
    pub fn under(mut self, outer: &str) -> Self {
        self.at.insert_str(0, outer);
        self
    }

    /// With its file and line.
    pub fn placed_in(self, document: &Document) -> Error {
        document.error(&self.at, self.problem).with_fix(self.fix)
    }
}
