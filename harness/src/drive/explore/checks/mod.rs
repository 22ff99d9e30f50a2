//! What the explorer looks for, once it knows how to call the tools.

mod batch;
mod cancelling;
mod confirm;
mod counts;
mod effects;
mod filters;
mod forbidden;
mod glimpse;
mod kept;
mod limits;
mod no_matches;
mod optional;
mod overlapping;
mod pages;
pub(super) mod payloads;
mod removal;
mod reproduce;
mod ripples;
pub(super) mod sight;
mod slot_channel;
mod slots;
mod updates;
mod values;
