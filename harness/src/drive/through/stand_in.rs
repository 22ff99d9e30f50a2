//! The server that the client gets: the scripted one, with the tested server's pages and results.

use super::control;
use super::replays::Page;
use crate::base::json::{self, Json, json};
use crate::faulty;
use crate::model::revision::Revision;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// It listens for as long as it lives.
pub(super) struct StandIn {
    /// Where the relay of a stdio connection is taken.
    pub relay_port: u16,
    pub url: String,
    desk: Arc<Mutex<Desk>>,
    _serving: JoinSet<()>,
}

/// What the stand-in lists.
#[derive(Clone, Default)]
pub(super) struct ToolList {
    pub pages: Vec<Page>,
    /// The first call adds these to the last page, and the change is announced.
    pub late: Vec<Json>,
}

impl ToolList {
    /// One page, with the plain tool before these.
    pub fn with_control(tools: &[&Json]) -> Self {
        let mut tools: Vec<Json> = tools.iter().map(|tool| (*tool).clone()).collect();
        tools.insert(0, control::definition());
        Self {
            pages: vec![Page {
                tools,
                next_cursor: None,
            }],
            late: Vec::new(),
        }
    }
}

/// What the stand-in has to give, and what it has been asked. All connections share it.
#[derive(Default)]
pub(super) struct Desk {
    list: ToolList,
    pub has_changed_list: bool,
    /// The answer to any call.
    pub result: Json,
    pub was_reached: bool,
    /// The number of the last page that was asked for, counted from 1.
    pub pages_read: usize,
    /// The `params` of each call.
    pub calls: Vec<Json>,
}

impl StandIn {
    pub async fn start(list: ToolList, revisions: &[Revision]) -> io::Result<Self> {
        let script = server_script(&list, revisions);
        let desk = Arc::new(Mutex::new(Desk {
            list,
            ..Desk::default()
        }));
        let answering = Arc::clone(&desk);
        let script = faulty::Script::parse(&script.compact())
            .map_err(io::Error::other)?
            .answered_by(move |method, params| {
                let params = json::parse(params).unwrap_or_default();
                let result = lock(&answering).answer(method, params)?;
                Some(result.compact())
            });

        let relays = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let http = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let relay_port = relays.local_addr()?.port();
        let url = format!("http://{}/mcp", http.local_addr()?);
        let mut serving = JoinSet::new();
        serving.spawn(serve_relays(script.clone(), relays, Arc::clone(&desk)));
        serving.spawn(faulty::serve_http(script, http));
        Ok(Self {
            relay_port,
            url,
            desk,
            _serving: serving,
        })
    }

    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        lock(&self.desk)
    }
}

/// The desk gives the tools. The scripted server's own list only has it announce a change.
fn server_script(list: &ToolList, revisions: &[Revision]) -> Json {
    let protocols: Json = revisions.iter().map(|revision| revision.as_str()).collect();
    let mut script = json!({"protocols": protocols, "capabilities": {"tools": {}}, "tools": []});
    if !list.late.is_empty() {
        let mut after = Json::object();
        after.set(
            control::NAME,
            json!({"tools": [control::late_definition()]}),
        );
        script.set("after", after);
        script.set("capabilities", json!({"tools": {"listChanged": true}}));
    }
    script
}

fn lock(desk: &Mutex<Desk>) -> MutexGuard<'_, Desk> {
    desk.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A client may connect any number of times, even once for each call.
async fn serve_relays(script: faulty::Script, listener: TcpListener, desk: Arc<Mutex<Desk>>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        lock(&desk).was_reached = true;
        // Without it the connection is only slower.
        let _ = stream.set_nodelay(true);
        let (input, output) = stream.into_split();
        connections.spawn(faulty::serve(script.clone(), input, output));
    }
}

impl Desk {
    /// `None` leaves the request to the scripted server.
    fn answer(&mut self, method: &str, params: Json) -> Option<Json> {
        self.was_reached = true;
        match method {
            "tools/list" => self.page(params["cursor"].as_str()),
            "tools/call" => {
                self.calls.push(params);
                self.add_late_tools();
                Some(self.result.clone())
            }
            _ => None,
        }
    }

    fn add_late_tools(&mut self) {
        if !self.list.late.is_empty()
            && let Some(last) = self.list.pages.last_mut()
        {
            last.tools.append(&mut self.list.late);
            self.has_changed_list = true;
        }
    }

    fn page(&mut self, cursor: Option<&str>) -> Option<Json> {
        let leads_on = |page: &Page| page.next_cursor.as_deref() == cursor;
        let index = match cursor {
            Some(_) => self.list.pages.iter().position(leads_on)? + 1,
            None => 0,
        };
        let page = self.list.pages.get(index)?;
        self.pages_read = self.pages_read.max(index + 1);
        let mut result = json!({"tools": page.tools.clone()});
        if let Some(cursor) = &page.next_cursor {
            result.set("nextCursor", cursor);
        }
        Some(result)
    }
}
