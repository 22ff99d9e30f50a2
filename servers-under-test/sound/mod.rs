//! Servers on rmcp: one that does everything right, and one with the fixtures of `--profile sdk`.

mod batches;
mod fixtures;
mod handler;
mod library;

use std::sync::Arc;

use self::handler::Handler;
use axum::Router;
use axum::middleware::from_fn;
use axum::serve::ListenerExt;
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;

/// The size of the pipe between the splitter of batches and the server.
const PIPE_BYTES: usize = 64 << 10;

/// Serves one client until it closes the input.
pub(crate) async fn serve(
    reader: impl AsyncRead + Unpin + Send + 'static,
    writer: impl AsyncWrite + Unpin + Send + 'static,
) {
    let (unbatched, input) = tokio::io::duplex(PIPE_BYTES);
    let splitting = async {
        // However the input ends, the server sees its end next and finishes by itself.
        let _ = batches::split_lines(reader, unbatched).await;
        std::future::pending().await
    };
    tokio::select! {
        () = over_stdio(Handler::Library, Box::new(input), Box::new(writer)) => {}
        () = splitting => {}
    }
}

/// Serves Streamable HTTP at `/mcp` until the future is dropped.
pub(crate) async fn serve_http(listener: TcpListener) {
    let routes = routes(Handler::Library).layer(from_fn(batches::split_posts));
    over_http(routes, listener).await;
}

pub(crate) async fn serve_fixtures(
    reader: impl AsyncRead + Unpin + Send + 'static,
    writer: impl AsyncWrite + Unpin + Send + 'static,
) {
    over_stdio(Handler::Fixtures, Box::new(reader), Box::new(writer)).await;
}

pub(crate) async fn serve_fixtures_http(listener: TcpListener) {
    over_http(routes(Handler::Fixtures), listener).await;
}

async fn over_stdio(
    handler: Handler,
    reader: Box<dyn AsyncRead + Unpin + Send>,
    writer: Box<dyn AsyncWrite + Unpin + Send>,
) {
    // Either error means that the client left, which is how a stdio server ends.
    if let Ok(running) = handler.serve((reader, writer)).await {
        let _ = running.waiting().await;
    }
}

fn routes(handler: Handler) -> Router {
    let config = StreamableHttpServerConfig::default()
        .with_allowed_origins(["http://localhost:*", "http://127.0.0.1:*"]);
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler), sessions, config);
    Router::new().route_service("/mcp", service)
}

async fn over_http(routes: Router, listener: TcpListener) {
    let listener = listener.tap_io(|socket| {
        // Without this, small events wait for a delayed acknowledgement.
        let _ = socket.set_nodelay(true);
    });
    // axum retries a failed accept by itself, so this never returns.
    let _ = axum::serve(listener, routes).await;
}
