//! One server for all its clients and transports, whose script can be changed while it runs.

use std::sync::Arc;

use axum::Router;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};

use super::site::HttpSite;
use super::{http, stdio};
use crate::faulty::exchange::peer::lock;
use crate::faulty::script::{Script, exact};

/// Its clones are the same server.
#[derive(Clone)]
pub(crate) struct LiveServer(Arc<HttpSite>);

impl LiveServer {
    pub fn new(script: Script) -> Self {
        Self(Arc::new(HttpSite::new(script)))
    }

    /// Serves one client as over stdio, until its input ends.
    pub async fn serve(
        &self,
        reader: impl AsyncRead + Unpin + Send + 'static,
        writer: impl AsyncWrite + Unpin + Send + 'static,
    ) {
        stdio::serve_with(&self.0.server, reader, writer).await;
    }

    pub fn routes(&self) -> Router {
        http::routes(&self.0, None)
    }

    /// The whole list as it is now, as the text of a JSON array.
    pub fn tools(&self) -> String {
        let list = lock(&self.0.server.toolbox).list.clone();
        exact::write(&Value::Array(list))
    }

    /// Takes the tools of this script, and tells nobody.
    pub fn take_tools(&self, script: &Script) {
        if let Some(tools) = &script.tools {
            lock(&self.0.server.toolbox).replace_list(tools);
        }
    }

    pub fn take_rules(&self, script: &Script) {
        lock(&self.0.server.rules).clone_from(&script.rules);
    }

    /// Their ids get HTTP 404 from now on.
    pub fn end_sessions(&self) {
        self.0.end_all_sessions();
    }
}
