//! What the explorer looks for, once it knows how to call the tools.

mod batch;
mod cancelling;
mod confirm;
mod counts;
mod deep_states;
mod effects;
mod filters;
mod forbidden;
mod glimpse;
mod kept;
mod limits;
mod no_matches;
mod optional;
mod overlapping;
mod paged;
mod paged_filters;
mod pages;
pub(super) mod payloads;
mod removal;
mod reproduce;
mod ripples;
mod second_write;
pub(super) mod sight;
mod slot_channel;
mod slots;
mod updates;
mod values;
