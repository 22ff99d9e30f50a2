//! What the authorization server has registered and issued.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use reqwest::Url;
use serde_json::{Value, json};

use crate::faulty::exchange::peer::lock;
use crate::faulty::script::{AuthFault, Script};

/// A client that is registered from the start.
pub const ROBOT: &str = "robot";
pub const ROBOT_SECRET: &str = "robot-secret";
const ROBOT_REDIRECT: &str = "http://127.0.0.1/callback";

pub type SharedAuthority = State<Arc<Authority>>;

/// What a code or token stands for.
#[derive(Clone)]
pub struct Consent {
    pub client: String,
    pub scope: String,
    pub resource: String,
}

pub struct IssuedCode {
    pub consent: Consent,
    pub challenge: Option<String>,
    pub is_used: bool,
}

pub struct AccessToken {
    pub consent: Consent,
    pub expires: Instant,
    pub uses: usize,
}

pub struct RefreshToken {
    pub consent: Consent,
    pub successor: Option<String>,
}

#[derive(Default)]
pub struct Ledger {
    /// The redirect addresses of each client.
    pub clients: HashMap<String, Vec<String>>,
    pub codes: HashMap<String, IssuedCode>,
    pub access_tokens: HashMap<String, AccessToken>,
    pub refresh_tokens: HashMap<String, RefreshToken>,
}

impl Ledger {
    /// What a server may do on seeing that a code or refresh token was stolen.
    pub fn revoke_all_of(&mut self, client: &str) {
        self.access_tokens
            .retain(|_, token| token.consent.client != client);
        self.refresh_tokens
            .retain(|_, token| token.consent.client != client);
    }
}

pub struct Authority {
    /// Such as `http://127.0.0.1:3000`.
    pub origin: String,
    /// The script's `token`, which is good for everything.
    pub fixed_token: Option<String>,
    faults: Vec<AuthFault>,
    ledger: Mutex<Ledger>,
}

impl Authority {
    pub fn new(script: &Script, address: SocketAddr) -> Self {
        let mut ledger = Ledger::default();
        ledger
            .clients
            .insert(ROBOT.to_owned(), vec![ROBOT_REDIRECT.to_owned()]);
        Self {
            origin: format!("http://{address}"),
            fixed_token: script.token.clone(),
            faults: script.auth_faults.clone(),
            ledger: Mutex::new(ledger),
        }
    }

    pub fn has(&self, fault: AuthFault) -> bool {
        self.faults.contains(&fault)
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    pub fn issuer(&self) -> String {
        let path = if self.has(AuthFault::OpenidDiscovery) {
            "/tenant"
        } else {
            ""
        };
        format!("{}{path}", self.origin)
    }

    /// The issuer as its own metadata and redirects name it.
    pub fn stated_issuer(&self) -> String {
        if self.has(AuthFault::WrongIssuer) {
            "https://issuer.invalid".to_owned()
        } else if self.has(AuthFault::IssuerWithSlash) {
            self.issuer() + "/"
        } else {
            self.issuer()
        }
    }

    /// The two endpoints, for Streamable HTTP and for HTTP+SSE.
    pub fn resources(&self) -> [String; 2] {
        ["mcp", "sse"].map(|path| format!("{}/{path}", self.origin))
    }
}

/// The parameters of a query or a form.
pub struct Parameters(HashMap<String, String>);

impl Parameters {
    pub fn parse(encoded: &str) -> Self {
        let url = Url::parse(&format!("form:?{encoded}"));
        Self(
            url.map(|url| url.query_pairs().into_owned().collect())
                .unwrap_or_default(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }
}

/// Each starts with its kind, so that a test can look for it in what the harness writes.
pub fn mint(kind: &str) -> String {
    format!("{kind}-{:032x}", fastrand::u128(..))
}

pub fn in_json(status: StatusCode, body: &Value) -> Response {
    (
        status,
        [("content-type", "application/json")],
        body.to_string(),
    )
        .into_response()
}

pub fn refuse(error: &str) -> Response {
    in_json(StatusCode::BAD_REQUEST, &json!({"error": error}))
}
