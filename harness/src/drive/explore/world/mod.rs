//! What the explorer has made and learned, and how that becomes arguments. Nothing here sends.

pub(super) mod candidates;
pub(super) mod draft;
pub(super) mod found;
pub(super) mod knowledge;
pub(super) mod learn;
pub(super) mod link;
pub(super) mod paths;
pub(super) mod recipe;
pub(super) mod safety;
pub(super) mod sequence;
pub(super) mod thing;
