//! The real rmcp client on a connection of its own.

use super::explore::allowed;
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::base::limits::{MESSAGE_BYTES, PAGES};
use crate::base::text;
use crate::drive::{Context, Settings};
use crate::model::catalog::Listing;
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::schema::generate::Generator;
use crate::talk::session::{Cause, EXIT_PATIENCE, Failure};
use crate::talk::wire::Pooling;
use crate::talk::wire::{Endpoint, Event, HttpEndpoint, Stdio};
use rmcp::model::{CallToolRequestParams, ClientConfig, ProtocolVersion, Tool};
use rmcp::service::{ClientCacheConfig, ClientLifecycleMode, ClientServiceExt as _};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{Peer, RoleClient, ServiceError};
use std::rc::Rc;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, DuplexStream};

/// Pages that a list may have beyond one for each tool.
const SPARE_PAGES: usize = 100;
const PIPE_BYTES: usize = 64 << 10;

/// What the client is to do, and what the harness saw for comparison.
struct RmcpVisit<'a> {
    revision: Revision,
    settings: &'a Settings,
    listing: Option<&'a Listing>,
}

pub(super) async fn connects(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let link = &mut *context.link;
    let Some(server) = link.server().map(Rc::clone) else {
        return Ok(Outcome::skip("needs a server"));
    };
    if link.transport() == Some(Transport::Sse) {
        let finding = Finding::error("rmcp has no client for the HTTP+SSE transport");
        return Ok(finding.kind("connect").into());
    }
    let mut listing = None;
    if link.declares("tools") {
        let known = link.known_listing().await;
        listing = Some(known.map_err(|failure| failure.as_consequence())?);
    }
    let visit = RmcpVisit {
        revision: link.revision,
        settings: context.settings,
        listing: listing.as_deref(),
    };
    // One server process at a time.
    link.close().await;
    let interrupt = &server.options.interrupt;
    match &server.endpoint {
        Endpoint::Stdio(launch) => {
            let stdio = Stdio::start(launch).map_err(not_started)?;
            visit.over_stdio(stdio, interrupt).await
        }
        Endpoint::InProcess(serve) => visit.over_stdio(Stdio::in_process(serve), interrupt).await,
        Endpoint::Http(endpoint) => {
            // An earlier probe may have ended the process behind the address.
            server.start_http(endpoint).await?;
            let transport = over_http(endpoint).await.map_err(not_started)?;
            tokio::select! {
                findings = visit.run(transport) => Ok(Outcome::judged(findings, 1, "connection")),
                () = interrupt.wait() => Err(Failure::interrupted()),
            }
        }
    }
}

fn not_started(problem: String) -> Failure {
    Failure::new(Cause::NotSent, problem)
}

async fn over_http(
    endpoint: &HttpEndpoint,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let headers = endpoint
        .headers
        .iter()
        .filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
    let mut config = StreamableHttpClientTransportConfig::with_uri(endpoint.url.as_str())
        .custom_headers(headers.collect());
    if let Some(sign_in) = &endpoint.sign_in {
        config.auth_header = sign_in.token().await;
    }
    Ok(StreamableHttpClientTransport::with_client(
        endpoint.client(Pooling::KeepAlive)?,
        config,
    ))
}

/// Passes lines both ways untouched, so that the process is started and ended like any other.
async fn relay<T>(server: &mut Stdio, client: DuplexStream) -> T {
    let (reader, mut writer) = tokio::io::split(client);
    let mut lines = BufReader::new(reader).lines();
    while server.backlog() <= MESSAGE_BYTES.get() {
        tokio::select! {
            Ok(Some(line)) = lines.next_line() => server.send(line.as_bytes()),
            event = server.next() => {
                let Event::Data(mut line, _) = event else { break };
                line.push(b'\n');
                if writer.write_all(&line).await.is_err() {
                    break;
                }
            }
        }
    }
    drop((lines, writer));
    std::future::pending().await
}

impl RmcpVisit<'_> {
    async fn over_stdio(
        &self,
        mut stdio: Stdio,
        interrupt: &Interrupt,
    ) -> Result<Outcome, Failure> {
        let (client_end, relay_end) = tokio::io::duplex(PIPE_BYTES);
        let outcome = tokio::select! {
            findings = self.run(client_end) => Ok(Outcome::judged(findings, 1, "connection")),
            never = relay(&mut stdio, relay_end) => never,
            () = interrupt.wait() => Err(Failure::interrupted()),
        };
        stdio.close(EXIT_PATIENCE, drop).await;
        outcome
    }

    async fn run<E, A>(&self, transport: impl IntoTransport<RoleClient, E, A>) -> Vec<Finding>
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        let version: ProtocolVersion =
            serde_json::from_value(self.revision.as_str().into()).unwrap_or_default();
        let lifecycle = if self.revision.is_modern() {
            ClientLifecycleMode::Discover {
                preferred_versions: vec![version.clone()],
            }
        } else {
            ClientLifecycleMode::Initialize
        };
        let connecting = ClientConfig::default()
            .with_protocol_version(version)
            .serve_with_lifecycle(transport, lifecycle);
        let client = match within(self.settings.start_timeout, connecting).await {
            Ok(client) => client,
            Err(problem) => {
                return vec![
                    Finding::error(format!("rmcp cannot connect: {problem}")).kind("connect"),
                ];
            }
        };
        client
            .set_response_cache_config(ClientCacheConfig::disabled())
            .await;
        let findings = match self.listing {
            Some(listing) => self.use_tools(&client, listing).await,
            None => Vec::new(),
        };
        let _ = within(EXIT_PATIENCE, client.cancel()).await;
        findings
    }

    async fn use_tools(&self, client: &Peer<RoleClient>, listing: &Listing) -> Vec<Finding> {
        // The definition that rmcp cannot read is a finding already.
        if listing
            .tools()
            .iter()
            .any(|tool| serde_json::from_str::<Tool>(&tool.compact()).is_err())
        {
            return Vec::new();
        }
        // A list that never ends would otherwise be held whole, page after page.
        let pages = (listing.tools().len() + SPARE_PAGES).min(PAGES.get());
        if let Err(problem) = within(
            self.settings.timeout,
            client.list_all_tools_with_max_pages(pages),
        )
        .await
        {
            return vec![
                Finding::error(format!("rmcp cannot list the tools: {problem}"))
                    .kind("list")
                    .place("tools/list"),
            ];
        }
        let mut findings = Vec::new();
        for tool in allowed(&self.settings.calls, listing.tools()) {
            let Err(problem) = self.call(client, tool).await else {
                continue;
            };
            let name = name_of(tool);
            findings.push(
                Finding::error(format!("rmcp cannot call {name}: {problem}"))
                    .tool(name)
                    .kind("call")
                    .place("tools/call"),
            );
            if client.is_transport_closed() {
                break;
            }
        }
        findings
    }

    /// A refusal is an answer too: the arguments are generated, and may name nothing that exists.
    async fn call(&self, client: &Peer<RoleClient>, tool: &Json) -> Result<(), String> {
        // Where no arguments can be made, the round trips of `--call` say so.
        let Ok(arguments) = Generator::new(&tool["inputSchema"])
            .and_then(|generator| generator.minimal(self.settings.seed))
        else {
            return Ok(());
        };
        let mut request = CallToolRequestParams::new(name_of(tool).to_owned());
        request.arguments = serde_json::from_value(arguments.to_serde()).ok();
        let answered = async {
            match client.call_tool_once(request).await {
                Ok(_) | Err(ServiceError::McpError(_)) => Ok(()),
                Err(other) => Err(other),
            }
        };
        within(self.settings.timeout, answered).await
    }
}

async fn within<T, E: std::fmt::Display>(
    patience: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, String> {
    match tokio::time::timeout(patience, work).await {
        Ok(done) => done.map_err(|error| text::clip(&error.to_string(), 400)),
        Err(_) => Err(format!(
            "no answer that it can read came within {} s",
            patience.as_secs_f64()
        )),
    }
}
