//! The fake client's side of the four model APIs, without streaming.

use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::TcpStream;

pub struct Conversation {
    api: String,
    address: String,
    history: Vec<Value>,
}

pub struct ToolCall {
    id: Value,
    pub name: String,
    pub arguments: Value,
}

impl Conversation {
    pub fn new(api: &str, url: &str, prompt: &str) -> Self {
        Self {
            api: api.to_owned(),
            address: url.trim_start_matches("http://").to_owned(),
            history: vec![json!({"role": "user", "content": prompt})],
        }
    }

    /// `tools` are MCP definitions. Gives the call that the model asks for, if any.
    pub fn ask(&mut self, tools: &[Value]) -> Option<ToolCall> {
        let (path, body) = self.request(tools);
        self.call_in(&self.post(path, &body))
    }

    fn call_in(&mut self, answer: &Value) -> Option<ToolCall> {
        let (entry, call, arguments) = match self.api.as_str() {
            "chat" => ("/choices/0/message", "/tool_calls/0/function", "arguments"),
            "responses" => ("/output/0", "", "arguments"),
            "messages" => ("", "/content/0", "input"),
            _ => ("/candidates/0/content", "/parts/0/functionCall", "args"),
        };
        let entry = answer.pointer(entry).unwrap();
        self.history.push(entry.clone());
        let call = entry.pointer(call)?;
        let ids = [&entry["tool_calls"][0]["id"], &call["call_id"], &call["id"]];
        Some(ToolCall {
            id: ids.into_iter().find(|id| !id.is_null()).cloned().into(),
            name: call["name"].as_str()?.to_owned(),
            arguments: match &call[arguments] {
                Value::String(text) => serde_json::from_str(text).unwrap(),
                value => value.clone(),
            },
        })
    }

    /// Shows the tools, and forbids the model to call them. Gives the call that it asks for anyway.
    pub fn ask_for_words(&mut self, tools: &[Value]) -> Option<ToolCall> {
        let (path, mut body) = self.request(tools);
        match self.api.as_str() {
            "chat" | "responses" => body["tool_choice"] = json!("none"),
            "messages" => body["tool_choice"] = json!({"type": "none"}),
            _ => body["toolConfig"] = json!({"functionCallingConfig": {"mode": "NONE"}}),
        }
        self.call_in(&self.post(path, &body))
    }

    pub fn tell(&mut self, call: &ToolCall, text: &str) {
        let id = &call.id;
        self.history.push(match self.api.as_str() {
            "chat" => json!({"role": "tool", "tool_call_id": id, "content": text}),
            "responses" => json!({"type": "function_call_output", "call_id": id, "output": text}),
            "messages" => {
                let block = json!({"type": "tool_result", "tool_use_id": id, "content": text});
                json!({"role": "user", "content": [block]})
            }
            _ => {
                let response = json!({"name": call.name, "response": {"output": text}});
                json!({"role": "user", "parts": [{"functionResponse": response}]})
            }
        });
    }

    fn request(&self, tools: &[Value]) -> (&'static str, Value) {
        let functions = |key: &str| -> Vec<Value> {
            let function = |tool: &Value| json!({"name": tool["name"], "description": tool["description"], key: tool["inputSchema"]});
            tools.iter().map(function).collect()
        };
        let history = &self.history;
        match self.api.as_str() {
            "chat" => {
                let tools = functions("parameters").into_iter();
                let tools: Vec<Value> = tools.map(|tool| json!({"function": tool})).collect();
                (
                    "/v1/chat/completions",
                    json!({"messages": history, "tools": tools}),
                )
            }
            "responses" => (
                "/v1/responses",
                json!({"input": history, "tools": functions("parameters")}),
            ),
            "messages" => (
                "/v1/messages",
                json!({"messages": history, "tools": functions("input_schema")}),
            ),
            _ => {
                let tools = json!([{"functionDeclarations": functions("parametersJsonSchema")}]);
                (
                    "/v1beta/models/m:generateContent",
                    json!({"contents": history, "tools": tools}),
                )
            }
        }
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let body = body.to_string();
        let length = body.len();
        let head = format!("POST {path} HTTP/1.1\r\nhost: model\r\nconnection: close");
        let request = format!("{head}\r\ncontent-length: {length}\r\n\r\n{body}");
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}
