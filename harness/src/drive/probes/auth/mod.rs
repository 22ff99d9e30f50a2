//! The `auth/` cases.
//!
//! - `protection` finds out, once a run, which headers are credentials and what is advertised.
//! - `metadata` and `documents` judge what is advertised.
//! - `bad_tokens` sends the requests of `gate` with no token, or with one that nobody issued.
//! - `issued_tokens` and `scope` send them with tokens that are real, but not good enough.
//! - `codes` and `redirects` test the authorization server.
//!
//! The last four need `--oauth`. All of them use a client of their own.

mod bad_tokens;
mod codes;
mod dispatch;
mod documents;
mod gate;
mod issued_tokens;
mod metadata;
mod protection;
mod redirects;
mod scope;

pub(in crate::drive) use dispatch::run;
