//! The specification's rules that take a conversation to test, where steps cannot say them.
//!
//! A probe sends requests that have one flaw, such as an unknown version, and judges the refusals.
//! It tries the flaw on every method to which the rule applies. Where a refusal could have another
//! cause, it also sends a control: the same request without the flaw.
//!
//! No probe calls a listed tool, but for one call of `--call` that a few of them repeat.
//! They share one connection, so each leaves it as it was found.

mod auth;
mod client_capabilities;
mod closing;
mod completion;
mod dispatch;
mod features;
mod first_request;
mod forms;
mod guarded_call;
mod hidden_revision;
mod http_clients;
mod http_headers;
mod http_media_types;
mod http_names;
mod http_origin;
mod http_resume;
mod http_sessions;
mod http_status;
mod http_versions;
mod lists;
mod logging;
mod made_up;
mod negotiation;
mod params;
mod pieces;
mod probe;
mod renewing;
#[cfg(test)]
mod requirements;
mod rpc;
mod second_sessions;
mod stable_lists;
mod subscriptions;
mod tasks;
mod template_decoding;
mod templates;
mod variations;
mod versions;

pub(super) use auth::run as run_auth;
pub(super) use dispatch::run;
