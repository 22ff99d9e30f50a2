//! What can be expected of one value.

use crate::base::json::Json;
use crate::case::recorded::changing::Change;

/// Its values, keys and patterns are templates.
pub(super) enum Wanted {
    Exactly(Json),
    Matching {
        pattern: String,
        left_out: Vec<Change>,
        /// Of a long text whose middle is left out.
        length: Option<usize>,
    },
    /// A small number that may be a captured id, or may only equal one.
    OneOf(Json),
    Anything(Change),
    /// These three have something inside that is not wanted exactly, or are too large to write.
    Array(Vec<Wanted>),
    Object {
        members: Vec<(String, Wanted)>,
        /// The members whose keys will differ.
        unnamed: usize,
    },
    JsonText(Box<Wanted>),
}

impl Wanted {
    pub fn exact(&self) -> Option<&Json> {
        match self {
            Self::Exactly(value) => Some(value),
            _ => None,
        }
    }

    pub fn members(&self) -> &[(String, Wanted)] {
        match self {
            Self::Object { members, .. } => members,
            _ => &[],
        }
    }
}
