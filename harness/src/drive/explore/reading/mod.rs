//! What results and refusals say, whether in structure, JSON text or prose.

pub(super) mod changes;
pub(super) mod fields;
pub(super) mod ids;
pub(super) mod paging;
pub(super) mod refusal;
pub(super) mod result;
pub(super) mod spots;
