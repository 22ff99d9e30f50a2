//! `rmcp-driver UPSTREAM`: the driver of rmcp. Build it with `cargo build --example rmcp-driver`.

use rmcp::model::{
    CallToolRequest, ClientConfig, ClientRequest, ErrorData, ProtocolVersion, SubscriptionFilter,
};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt as _, PeerRequestOptions, RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, from_value, json};
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt as _, BufReader};

type Client = RunningService<RoleClient, ClientConfig>;
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible<()> {
    let client = connect(&std::env::args().nth(1).ok_or("name the upstream")?).await?;
    // In 2026-07-28 only a subscriber hears of list changes.
    let changes = SubscriptionFilter::builder().tools_list_changed().build();
    let is_modern = client
        .peer_info()
        .is_some_and(|server| server.protocol_version == ProtocolVersion::V_2026_07_28);
    let _subscription = if is_modern {
        client.listen(changes).await.ok()
    } else {
        None
    };
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        // serde_json refuses some JSON, such as a lone surrogate. The error then has a null id.
        let request: Value = serde_json::from_str(&line).unwrap_or_default();
        let mut reply = json!({"jsonrpc": "2.0", "id": request["id"]});
        match carry_out(&client, &request).await {
            Ok(result) => reply["result"] = result,
            Err(error) => {
                reply["error"] = match error.downcast_ref() {
                    Some(ServiceError::McpError(own)) => json!(own),
                    _ => json!(ErrorData::internal_error(error.to_string(), None)),
                }
            }
        }
        println!("{reply}");
    }
    client.cancel().await?;
    Ok(())
}

async fn connect(upstream: &str) -> Fallible<Client> {
    let lifecycle = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: Some(ProtocolVersion::V_2025_11_25),
    };
    let config = ClientConfig::default();
    if upstream.starts_with("http://") {
        let transport = StreamableHttpClientTransport::with_client(
            plain_http()?,
            StreamableHttpClientTransportConfig::with_uri(upstream),
        );
        return Ok(config.serve_with_lifecycle(transport, lifecycle).await?);
    }
    let mut command = tokio::process::Command::new(upstream);
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let pipes = server
        .stdout
        .take()
        .zip(server.stdin.take())
        .ok_or("no pipes")?;
    Ok(config.serve_with_lifecycle(pipes, lifecycle).await?)
}

fn plain_http() -> Fallible<reqwest::Client> {
    #[expect(
        deprecated,
        reason = "it is the only provider that this package builds"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Ok(reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()?)
}

async fn carry_out(client: &Client, request: &Value) -> Fallible<Value> {
    let params = request["params"].clone();
    let timeout = params["_meta"]["mcp-conform/timeoutMs"].as_u64();
    let method = request["method"].as_str().ok_or("unreadable")?;
    Ok(match (method, timeout) {
        ("tools/list", _) => json!({"tools": client.list_all_tools().await?}),
        ("tools/call", None) => json!(client.call_tool(from_value(params)?).await?),
        ("tools/call", Some(milliseconds)) => {
            let call = ClientRequest::CallToolRequest(CallToolRequest::new(from_value(params)?));
            let options = PeerRequestOptions::with_timeout(Duration::from_millis(milliseconds));
            let sent = client.send_cancellable_request(call, options).await?;
            json!(sent.await_response().await?)
        }
        ("resources/read", _) => json!(client.read_resource(from_value(params)?).await?),
        ("prompts/get", _) => json!(client.get_prompt(from_value(params)?).await?),
        _ => {
            let unknown = from_value(json!({"code": -32601, "message": "Method not found"}))?;
            return Err(ServiceError::McpError(unknown).into());
        }
    })
}
