//! The paths of the authorization server, and the gate in front of the others.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};

use super::authority::Authority;
use super::{approval, gate, metadata, tokens};
use crate::faulty::script::Script;

pub(crate) fn protect(mcp: Router, script: &Script, address: SocketAddr) -> Router {
    let authority = Arc::new(Authority::new(script, address));
    let own = Router::new()
        .route("/.well-known/{*document}", get(metadata::serve))
        .route("/tenant/.well-known/{*document}", get(metadata::serve))
        .route("/register", post(approval::register))
        .route(
            "/authorize",
            get(approval::authorize).post(approval::authorize),
        )
        .route("/token", post(tokens::issue))
        .with_state(authority.clone());
    mcp.route_layer(from_fn_with_state(authority, gate::admit))
        .merge(own)
}
