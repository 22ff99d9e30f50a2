//! The server behind the program under test. It listens for as long as it lives.

use super::tap::{UpstreamTap, tap_http};
use crate::base::json::{self, Json};
use crate::faulty::{LiveServer, Script};
use crate::talk::record::Record;
use crate::talk::served::ServedLog;
use crate::talk::wire::{Launch, relay};
use axum::serve::ListenerExt as _;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, MutexGuard};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// What a command can say in place of the upstream: over stdio, Streamable HTTP and HTTP+SSE.
const VARIABLES: [&str; 3] = ["${upstream}", "${upstream.url}", "${upstream.sse}"];

/// Whether a word of a command tells the program where the upstream is.
pub(crate) fn names_upstream(word: &str) -> bool {
    VARIABLES.iter().any(|variable| word.contains(variable))
}

/// An upstream that has its addresses, which its script may use, and does not serve yet.
pub(crate) struct Sockets {
    relays: TcpListener,
    http: TcpListener,
    /// Such as `http://127.0.0.1:4711`.
    pub origin: String,
    /// The path of `${upstream}`, in `folder`.
    program: String,
    folder: TempDir,
}

impl Sockets {
    pub async fn bind() -> io::Result<Self> {
        let relays = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let http = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let folder = tempfile::Builder::new().prefix("mcp-conform-").tempdir()?;
        let path = std::path::absolute(folder.path())?;
        let program = relay::write_program(&path, relays.local_addr()?.port())?;
        Ok(Self {
            origin: format!("http://{}", http.local_addr()?),
            program: program.to_string_lossy().into_owned(),
            relays,
            http,
            folder,
        })
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.origin)
    }

    /// Puts the addresses in place of `${upstream}` and the like.
    pub fn fill_in(&self, launch: &mut Launch) {
        let values = [
            self.program.clone(),
            self.url(),
            format!("{}/sse", self.origin),
        ];
        let of_env = launch.env.iter_mut().map(|(_, value)| value);
        for word in launch
            .arguments
            .iter_mut()
            .chain(of_env)
            .chain([&mut launch.program])
        {
            for (variable, value) in VARIABLES.iter().zip(&values) {
                *word = word.replace(variable, value);
            }
        }
    }
}

pub(crate) struct Upstream {
    server: LiveServer,
    tap: Arc<UpstreamTap>,
    _serving: JoinSet<()>,
    _folder: TempDir,
}

impl Upstream {
    /// `record` is that of `--transcript`, with the number that the upstream gets there.
    pub fn start(
        sockets: Sockets,
        script: &Json,
        record: Option<(Record, usize)>,
    ) -> Result<Self, String> {
        let server = LiveServer::new(read(script)?);
        let tap = Arc::new(UpstreamTap::new(record));
        let mut serving = JoinSet::new();
        serving.spawn(serve_relays(
            sockets.relays,
            server.clone(),
            Arc::clone(&tap),
        ));
        serving.spawn(serve_http(sockets.http, server.clone(), Arc::clone(&tap)));
        Ok(Self {
            server,
            tap,
            _serving: serving,
            _folder: sockets.folder,
        })
    }

    /// Let go of it before the next `await`, or the upstream stands still.
    pub fn log(&self) -> MutexGuard<'_, ServedLog> {
        self.tap.log()
    }

    /// The whole list as it is now.
    pub fn tools(&self) -> Vec<Json> {
        let list = json::parse(self.server.tools()).unwrap_or_default();
        list.items().to_vec()
    }

    /// Takes the `tools` and the `rules` of this script, where it has them.
    pub fn change(&self, script: &Json) -> Result<(), String> {
        let changed = read(script)?;
        self.server.take_tools(&changed);
        if script.get("rules").is_some() {
            self.server.take_rules(&changed);
        }
        Ok(())
    }

    /// To its clients it is as if its process had ended and another had taken its place.
    pub fn restart(&self) {
        self.server.end_sessions();
        self.tap.restart();
    }
}

fn read(script: &Json) -> Result<Script, String> {
    Script::parse(&script.compact()).map_err(|problem| format!("in the upstream, {problem}"))
}

/// A client may connect any number of times, even once for each call.
async fn serve_relays(listener: TcpListener, server: LiveServer, tap: Arc<UpstreamTap>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        // Without it the connection is only slower.
        let _ = stream.set_nodelay(true);
        connections.spawn(Arc::clone(&tap).serve_stdio(server.clone(), stream));
    }
}

async fn serve_http(listener: TcpListener, server: LiveServer, tap: Arc<UpstreamTap>) {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let layer = axum::middleware::from_fn_with_state(tap, tap_http);
    let _ = axum::serve(listener, server.routes().layer(layer)).await;
}
