//! Explorations of servers that are plain functions.

mod desk;
mod echoes;
mod forbidden;
mod lending;
mod paging;
mod reach;
mod safety;
mod shop;
mod suspicious;

use super::exercised::Exercised;
use super::explorer::Explorer;
use super::focus::Focus;
use super::meter::Budget;
use super::phases::{Phases, Thoroughness};
use super::setup::Limits;
use super::shortfalls;
use crate::base::interrupt::Interrupt;
use crate::base::json::{self, Json, json};
use crate::base::runtime::block_on;
use crate::case::payload;
use crate::drive::{Link, Settings};
use crate::judge::roundtrip::marker::Markers;
use crate::model::revision::Revision;
use crate::schema::Validator;
use crate::talk::wire::Endpoint;
use indexmap::IndexMap;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, DuplexStream};

/// A string is given as text, and anything else as structure. `Err` is a result with `isError`.
type Answer = Result<Json, String>;
type Handler = Box<dyn FnMut(&str, &Json) -> Answer + Send>;

/// A tool of this name ignores a call behind which many more are waiting.
const DROPS_A_CROWD: &str = "get_from_pool";

thread_local! {
    /// Whether a later request has arrived before the one that is being served is answered.
    static ANOTHER_IS_OPEN: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

struct Functions {
    /// Each refuses what its `inputSchema` forbids, or else the schema that it `enforces`.
    tools: Vec<(Json, Validator)>,
    handler: Handler,
    calls: Vec<(String, Json)>,
}

struct Explored {
    tools: IndexMap<String, Exercised>,
    messages: Vec<String>,
    calls: Vec<(String, Json)>,
    left_behind: Vec<String>,
    not_tested: Vec<String>,
}

impl Explored {
    fn works(&self, tool: &str) -> bool {
        self.tools[tool].acceptance.is_accepted
    }

    fn sent_to(&self, tool: &str) -> Vec<&Json> {
        let calls = self.calls.iter().filter(|(name, _)| name == tool);
        calls.map(|(_, arguments)| arguments).collect()
    }
}

/// A parameter is required unless its name ends with `?`. A type's name stands for its schema.
fn tool(name: &str, description: &str, parameters: Json) -> Json {
    let mut properties = Json::object();
    let mut required = Vec::new();
    for (key, schema) in parameters.members() {
        let schema = schema
            .as_str()
            .map_or(schema.clone(), |kind| json!({"type": kind}));
        properties.set(key.trim_end_matches('?'), schema);
        required.extend((!key.ends_with('?')).then(|| key.clone()));
    }
    let schema = json!({"type": "object", "properties": properties, "required": required});
    json!({"name": name, "description": description, "inputSchema": schema})
}

fn read_only(mut tool: Json) -> Json {
    tool.set("annotations", json!({"readOnlyHint": true}));
    tool
}

fn explore(
    tools: &[Json],
    handler: impl FnMut(&str, &Json) -> Answer + Send + 'static,
) -> Explored {
    explore_with(tools, |_| {}, handler)
}

fn explore_with(
    tools: &[Json],
    adjust: impl FnOnce(&mut Settings),
    handler: impl FnMut(&str, &Json) -> Answer + Send + 'static,
) -> Explored {
    let with_validator = |tool: &Json| {
        let schema = tool.get("enforces").unwrap_or(&tool["inputSchema"]);
        (tool.clone(), Validator::new(schema).unwrap())
    };
    let functions = Arc::new(Mutex::new(Functions {
        tools: tools.iter().map(with_validator).collect(),
        handler: Box::new(handler),
        calls: Vec::new(),
    }));
    let served = Arc::clone(&functions);
    let endpoint = Endpoint::InProcess(Arc::new(move |input, output| {
        Box::pin(serve(Arc::clone(&served), input, output))
    }));
    let mut settings = Settings::new("/scratch".into());
    settings.calls = vec!["*".to_owned()];
    adjust(&mut settings);
    let mut explored = block_on(run(&endpoint, &settings)).unwrap();
    explored.calls = std::mem::take(&mut functions.lock().unwrap().calls);
    explored
}

async fn run(endpoint: &Endpoint, settings: &Settings) -> Explored {
    let server = settings.server(
        endpoint,
        Json::object(),
        &Interrupt::never(),
        Rc::new(|_| {}),
    );
    let mut link = Link::live(&server, server.open(Revision::NEWEST_LEGACY).await.unwrap());
    let limits = Limits {
        budget: Budget {
            tests: 100,
            calls: 1000,
            is_strict: false,
            time: Duration::MAX,
        },
        deadline: Instant::now() + settings.call_time,
        focus: Focus::Everything,
    };
    let mut payloads = payload::all().unwrap();
    payloads.retain(|payload| payload.set != Some("large"));
    let phases = Phases {
        payloads: &payloads,
        thoroughness: Thoroughness::Full,
        failing: &HashMap::new(),
    };
    let explorer = Explorer::new(&mut link, settings, &limits, Markers::new(settings.seed));
    let explorer = Box::pin(phases.run(explorer.await.unwrap())).await;
    let findings = explorer.tools.values().flat_map(|tool| &tool.findings);
    let mut messages: Vec<String> = findings
        .map(|(_, finding)| finding.message.clone())
        .collect();
    let shortfalls = shortfalls::findings(&explorer.tools, Thoroughness::Full);
    messages.extend(shortfalls.into_iter().map(|finding| finding.message));
    Explored {
        left_behind: explorer.left_behind(),
        not_tested: settings.samples.take_left_out(),
        tools: explorer.tools,
        messages,
        calls: Vec::new(),
    }
}

async fn serve(
    functions: Arc<Mutex<Functions>>,
    input: DuplexStream,
    mut output: DuplexStream,
) -> i32 {
    let mut lines = BufReader::new(input).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let request = json::parse(line).unwrap();
        let waiting = memchr::memchr_iter(b'\n', lines.get_ref().buffer()).count();
        ANOTHER_IS_OPEN.set(waiting > 0);
        let is_dropped = request["params"]["name"].as_str() == Some(DROPS_A_CROWD) && waiting > 6;
        if let Some(id) = request.get("id").filter(|_| !is_dropped) {
            let result = functions.lock().unwrap().result(&request);
            let reply = json!({"jsonrpc": "2.0", "id": id, "result": result}).compact() + "\n";
            let _ = output.write_all(reply.as_bytes()).await;
        }
    }
    0
}

impl Functions {
    fn result(&mut self, request: &Json) -> Json {
        let params = &request["params"];
        match request["method"].as_str().unwrap() {
            "initialize" => json!({
                "protocolVersion": &params["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "functions", "version": "1"},
            }),
            "tools/list" => {
                json!({"tools": (self.tools.iter().map(|(tool, _)| tool).collect::<Json>())})
            }
            "tools/call" => match self.call(params["name"].as_str().unwrap(), &params["arguments"])
            {
                Ok(Json::String(text)) => json!({"content": [{"type": "text", "text": text}]}),
                Ok(structure) => json!({"content": [], "structuredContent": structure}),
                Err(words) => {
                    json!({"content": [{"type": "text", "text": words}], "isError": true})
                }
            },
            _ => json!({}),
        }
    }

    fn call(&mut self, name: &str, arguments: &Json) -> Answer {
        self.calls.push((name.to_owned(), arguments.clone()));
        let (_, validator) = self
            .tools
            .iter()
            .find(|(tool, _)| tool["name"].as_str() == Some(name))
            .unwrap();
        if validator.is_valid(arguments) != Ok(true) {
            return Err("bad arguments".to_owned());
        }
        (self.handler)(name, arguments)
    }
}

/// Records with the ids 1, 2 and so on. The first two are the user's.
struct Records {
    all: Vec<Json>,
    last_id: i64,
}

impl Records {
    fn new() -> Self {
        let all = vec![
            json!({"id": 1, "title": "Rent"}),
            json!({"id": 2, "title": "Milk"}),
        ];
        Self { all, last_id: 2 }
    }

    fn add(&mut self, fields: &Json) -> Json {
        self.last_id += 1;
        let mut record = fields.clone();
        record.set("id", self.last_id);
        self.all.push(record.clone());
        record
    }

    fn get(&mut self, id: &Json) -> Result<&mut Json, String> {
        let record = self.all.iter_mut().find(|record| record["id"] == *id);
        record.ok_or_else(|| "no such task".to_owned())
    }

    fn remove(&mut self, id: &Json) -> Answer {
        self.get(id)?;
        self.all.retain(|record| record["id"] != *id);
        Ok("Gone".into())
    }

    fn list(&self) -> Json {
        json!({"tasks": (self.all.clone())})
    }
}
