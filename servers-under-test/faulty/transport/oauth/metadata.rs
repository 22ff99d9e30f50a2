//! The resource metadata, and that of the authorization server.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::authority::{Authority, SharedAuthority, in_json};
use crate::faulty::script::AuthFault;

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

pub async fn serve(State(authority): SharedAuthority, uri: Uri) -> Response {
    let own_path = if authority.has(AuthFault::OpenidDiscovery) {
        "/tenant/.well-known/openid-configuration"
    } else {
        "/.well-known/oauth-authorization-server"
    };
    let document = match uri.path().strip_prefix(RESOURCE_METADATA) {
        Some(endpoint @ ("/mcp" | "/sse")) if !authority.has(AuthFault::NoResourceMetadata) => {
            of_resource(&authority, endpoint)
        }
        None if uri.path() == own_path && !authority.has(AuthFault::NoServerMetadata) => {
            of_server(&authority)
        }
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    in_json(StatusCode::OK, &document)
}

fn of_resource(authority: &Authority, endpoint: &str) -> Value {
    let mut document = json!({
        "resource": format!("{}{endpoint}", authority.origin),
        "authorization_servers": [authority.issuer()],
        "scopes_supported": ["read", "write"],
    });
    for (fault, member, value) in [
        (
            AuthFault::WrongResource,
            "resource",
            json!("https://resource.invalid/mcp"),
        ),
        (
            AuthFault::NoAuthorizationServers,
            "authorization_servers",
            json!([]),
        ),
        (
            AuthFault::ListsOfflineAccess,
            "scopes_supported",
            json!(["read", "offline_access"]),
        ),
    ] {
        if authority.has(fault) {
            document[member] = value;
        }
    }
    document
}

fn of_server(authority: &Authority) -> Value {
    let origin = &authority.origin;
    let mut document = json!({
        "issuer": authority.stated_issuer(),
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
        "token_endpoint_auth_methods_supported": ["none", "client_secret_basic"],
        "code_challenge_methods_supported": ["S256"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    });
    if authority.has(AuthFault::PlainHttpEndpoint) {
        document["token_endpoint"] = "http://issuer.invalid/token".into();
    }
    for (fault, member) in [
        (AuthFault::NoRegistration, "registration_endpoint"),
        (AuthFault::NoResponseTypes, "response_types_supported"),
        (
            AuthFault::PkceNotAdvertised,
            "code_challenge_methods_supported",
        ),
        (
            AuthFault::NoClientDocuments,
            "client_id_metadata_document_supported",
        ),
        (
            AuthFault::NoIss,
            "authorization_response_iss_parameter_supported",
        ),
        (
            AuthFault::IssNotAdvertised,
            "authorization_response_iss_parameter_supported",
        ),
    ] {
        if authority.has(fault)
            && let Some(members) = document.as_object_mut()
        {
            members.remove(member);
        }
    }
    document
}
