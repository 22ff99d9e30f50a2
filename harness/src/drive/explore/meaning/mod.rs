//! What a tool's definition says about how to call it. Nothing here sends or sees a result.

pub(super) mod arguments;
pub(super) mod declared;
pub(super) mod forms;
pub(super) mod hints;
pub(super) mod operation;
pub(super) mod parameter;
pub(super) mod purpose;
pub(super) mod role;
pub(super) mod words;
pub(super) mod wrap;
