//! Signing in to a server that is behind OAuth.
//!
//! From the bottom up:
//!
//! - `guard` says which addresses a server may send us to, and `web` sends requests under it.
//! - `knock` gets the server's `challenge`, from which `discovery` finds the metadata.
//! - A `provider` is the authorization server in use. There a `client` is made by `registration`,
//!   has a request approved by `authorization`, and gets `tokens` for a `grant`.
//! - `store` keeps what `login` got, and `sign_in` keeps a token at hand during a run.
//! - `attempt` puts that token on one request. `trial` gets other tokens, for the `auth/` cases.

mod assertion;
mod attempt;
mod authorization;
mod challenge;
mod client;
mod discovery;
mod grant;
mod guard;
mod knock;
mod login;
mod obstacle;
mod options;
mod protection;
mod provider;
mod registration;
mod scopes;
mod sign_in;
mod store;
mod tokens;
mod trial;
mod web;

pub(crate) use assertion::SigningKey;
pub(crate) use attempt::{Attempt, StillDenied};
pub(crate) use authorization::{Callback, CodeRequest, Landing};
pub(crate) use challenge::Challenge;
pub(crate) use client::Client;
pub(crate) use discovery::{Advertised, Lookup, NamedIssuer, ResourceMatch};
pub(crate) use guard::is_encrypted_or_local;
pub(crate) use login::Login;
pub(crate) use obstacle::Obstacle;
pub(crate) use options::SignInOptions;
pub(crate) use protection::Protection;
pub(crate) use scopes::Scopes;
pub(crate) use sign_in::SignIn;
pub(crate) use store::Store;
pub(crate) use tokens::{Tokens, claims_of};
pub(crate) use trial::Trial;
pub(crate) use web::{Answer, Web};
