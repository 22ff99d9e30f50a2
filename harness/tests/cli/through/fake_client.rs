//! A small agent that is faithful unless `QUIRKS` names a fault. The recipes of these tests start
//! the test program once more to run it.

use super::fake_api::{Conversation, ToolCall};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub const PREFIX: &str = "tested_";
const KEPT_BYTES: usize = 1000;

#[test]
#[ignore = "it is the client that the other tests start"]
fn main() {
    if std::env::var_os("UPSTREAM").is_none() {
        return;
    }
    if has("crashes") {
        fail("the settings are wrong");
    }
    if has("starts-once") && std::fs::File::create_new(setting("NOTES")).is_err() {
        fail("it has run before");
    }
    if has("spies") {
        spy();
    }
    let mut server = Upstream::start();
    let mut tools = server.list();
    let names: Vec<String> = tools.iter().map(offered_name).collect();
    let prompt = format!("There are: {}", names.join(" "));
    let mut model = Conversation::new(&setting("API"), &setting("MODEL"), &prompt);
    let mut offers = if has("defers") {
        vec![own_tool("ToolSearch")]
    } else {
        offers_of(&tools)
    };
    if has("plans-first") && model.ask_for_words(&offers).is_some() {
        fail("the model called a tool although that was forbidden");
    }
    if has("only-plans") {
        return;
    }
    let mut turns = 0;
    let mut first_said = None;
    while let Some(call) = model.ask(&offers) {
        turns += 1;
        if has("two-turns") && turns > 2 {
            fail("too many turns");
        }
        if call.name == "ToolSearch" {
            // It keeps only the tools that were asked for last.
            let query = call.arguments["query"].as_str().unwrap();
            let wanted: Vec<&str> = query.trim_start_matches("select:").split(',').collect();
            offers = offers_of(&tools);
            offers.retain(|offer| wanted.contains(&offer["name"].as_str().unwrap()));
            offers.push(own_tool("ToolSearch"));
            model.tell(&call, "found");
            continue;
        }
        if offers
            .iter()
            .all(|offer| offer["name"] != call.name.as_str())
        {
            fail("the model called a tool that it does not have");
        }
        let Some(tool) = tools.iter().rfind(|tool| offered_name(tool) == call.name) else {
            std::fs::write(setting("NOTES"), "the model called a tool of the client").unwrap();
            return;
        };
        let said = carry_out(&mut server, tool, &call);
        let first_said = first_said.get_or_insert_with(|| said.clone());
        model.tell(&call, if has("caches") { first_said } else { &said });
        if has("withdraws") {
            offers.truncate(2);
        }
        if has("forgets-descriptions") {
            offers
                .iter_mut()
                .for_each(|offer| offer["description"] = "".into());
        }
        if std::mem::take(&mut server.has_changed) && !has("lists-once") {
            if has("dies-on-change") {
                fail("the list must not change");
            }
            tools = server.list();
            offers = offers_of(&tools);
        }
    }
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap()
}

fn has(quirk: &str) -> bool {
    setting("QUIRKS").split(' ').any(|word| word == quirk)
}

fn fail(words: &str) -> ! {
    eprintln!("{words}");
    std::process::exit(3)
}

/// Notes what it was given, and leaves a process behind.
fn spy() {
    let mut sleeper = Command::new("sleep");
    std::os::unix::process::CommandExt::process_group(sleeper.arg("600"), 0);
    let notes = json!({
        "env": std::env::vars().collect::<std::collections::HashMap<_, _>>(),
        "cwd": std::env::current_dir().unwrap(),
        "settings": std::fs::read_to_string(setting("HOME") + "/.fake/settings.toml").unwrap(),
        "child": sleeper.spawn().unwrap().id()
    });
    std::fs::write(setting("NOTES"), notes.to_string()).unwrap();
}

fn own_tool(name: &str) -> Value {
    json!({"name": name, "description": "Does it.", "inputSchema": {"type": "object"}})
}

fn offered_name(tool: &Value) -> String {
    let name = tool["name"].as_str().unwrap();
    if has("no-prefix") {
        name.to_owned()
    } else if has("shortens") {
        format!("{PREFIX}{name:.4}")
    } else if has("renames") {
        format!("{PREFIX}{}", name.replace('.', "_"))
    } else {
        format!("{PREFIX}{name}")
    }
}

fn offers_of(tools: &[Value]) -> Vec<Value> {
    let is_odd = |tool: &Value| tool["name"].as_str().unwrap().starts_with("odd");
    let mut offers = vec![own_tool("shell")];
    let names: HashSet<String> = tools.iter().map(offered_name).collect();
    if has("one-name-each") && names.len() < tools.len()
        || has("strict") && tools.iter().any(is_odd)
        || has("few") && tools.len() > 2
    {
        eprintln!("this list will not do");
        return offers;
    }
    for tool in tools.iter().filter(|tool| !(has("drops") && is_odd(tool))) {
        let mut offer = tool.clone();
        offer["name"] = offered_name(tool).into();
        if has("simplifies") {
            offer["inputSchema"]["properties"]["n"] = json!({"type": "string"});
            offer["description"] = "A tool.".into();
        }
        if offers.iter().all(|other| other["name"] != offer["name"]) {
            offers.push(offer);
        }
    }
    offers
}

/// What the model is told.
fn carry_out(server: &mut Upstream, tool: &Value, call: &ToolCall) -> String {
    let mut arguments = call.arguments.clone();
    if has("refuses") && arguments.get("n").is_some() {
        return "Error: n is not allowed".to_owned();
    }
    if has("rounds")
        && let Some(number) = arguments["n"].as_f64()
    {
        arguments["n"] = (number as i64).into();
    }
    if has("tidies") {
        tidy(&mut arguments);
    }
    let params = json!({"name": tool["name"], "arguments": arguments});
    if has("calls-twice") {
        server.ask("tools/call", params.clone());
    }
    let result = server.ask("tools/call", params);
    let text = result["content"][0]["text"].as_str().unwrap_or_default();
    match result.get("structuredContent") {
        Some(_) if has("dies-on-structure") => fail("cannot take a structure"),
        Some(_) if has("fails-on-structure") => "Error: bad structure".to_owned(),
        Some(structure) if has("rounds") => {
            json!({"sum": structure["sum"].as_f64().unwrap() as i64}).to_string()
        }
        _ if has("text-only") => text[..text.floor_char_boundary(KEPT_BYTES)].to_owned(),
        _ => result.to_string(),
    }
}

/// Each of these changes is harmless to a plain value.
fn tidy(arguments: &mut Value) {
    let members = arguments.as_object_mut().unwrap();
    members.retain(|_, value| !value.is_null());
    for value in members.values_mut() {
        match value {
            Value::String(text) => *text = text.trim().to_owned(),
            Value::Array(items) => items.truncate(1),
            Value::Number(number) => *value = (number.as_f64().unwrap() as i64).into(),
            _ => {}
        }
    }
}

struct Upstream {
    process: Child,
    replies: BufReader<ChildStdout>,
    has_changed: bool,
}

impl Upstream {
    fn start() -> Self {
        let mut command = Command::new(setting("UPSTREAM"));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self {
            process,
            replies,
            has_changed: false,
        };
        let client = json!({"name": "fake", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        if server.ask("initialize", hello).is_null() {
            fail("the handshake failed");
        }
        server
    }

    fn list(&mut self) -> Vec<Value> {
        let mut tools = Vec::new();
        let mut params = json!({});
        loop {
            let page = self.ask("tools/list", params);
            tools.extend_from_slice(page["tools"].as_array().unwrap());
            match page.get("nextCursor") {
                Some(cursor) if !has("one-page") => params = json!({"cursor": cursor}),
                _ => return tools,
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(self.process.stdin.as_ref().unwrap(), "{request}").unwrap();
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).unwrap();
            let mut message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] != "notifications/tools/list_changed" {
                return message["result"].take();
            }
            self.has_changed = true;
        }
    }
}
