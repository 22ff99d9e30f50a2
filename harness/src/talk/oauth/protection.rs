//! What the `auth/` cases have learnt about a server, for the length of a run.

use super::discovery::Advertised;
use crate::model::finding::Finding;
use std::cell::RefCell;
use std::collections::HashMap;

pub(crate) struct Protection {
    /// The names of the headers that hold the user's credentials.
    pub credentials: Vec<String>,
    pub advertised: Advertised,
    /// By the name of the check, for those that need not run again in another revision.
    pub findings: RefCell<HashMap<&'static str, Vec<Finding>>>,
}
