use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Script, serve};

const META: &str = concat!(
    r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","#,
    r#""io.modelcontextprotocol/clientCapabilities":{}}"#,
);

/// The exit status and the lines written for this input.
async fn talk(script: &str, input: &[String]) -> (i32, Vec<String>) {
    let (mut client, server) = tokio::io::duplex(1 << 20);
    let (reader, writer) = tokio::io::split(server);
    client
        .write_all((input.join("\n") + "\n").as_bytes())
        .await
        .unwrap();
    client.shutdown().await.unwrap();
    let status = tokio::spawn(serve(Script::parse(script).unwrap(), reader, writer))
        .await
        .unwrap();
    let mut output = String::new();
    client.read_to_string(&mut output).await.unwrap();
    (status, output.lines().map(str::to_owned).collect())
}

fn call(name: &str, arguments: &str) -> String {
    let params = format!(r#"{{"name":"{name}","arguments":{arguments},{META}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)
}

fn initialize(version: &str) -> String {
    let params = json!({ "protocolVersion": version, "capabilities": {} });
    json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }).to_string()
}

fn parsed(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

#[tokio::test]
async fn values_come_back_exactly() {
    let value = r#"{"value":[18446744073709551617,1.10,-0,1e400,"\ud800","a\\b"]}"#;
    let (status, lines) = talk("{}", &[call("echo_value", value)]).await;
    assert_eq!(status, 0);
    assert!(
        lines[0].contains(&format!(r#""structuredContent":{value}"#)),
        "{lines:?}"
    );
}

#[tokio::test]
async fn forbidden_arguments_are_refused() {
    let (_, lines) = talk("{}", &[call("echo", r#"{"value":1}"#)]).await;
    assert_eq!(parsed(&lines[0])["result"]["isError"], true);
}

#[tokio::test]
async fn a_scripted_result_takes_arguments() {
    let script = r#"{"tools":[{"name":"t"}],"results":{"t":{"a":"{{/n}}","b":"{{{/n}}} {{/s}}"}}}"#;
    let (_, lines) = talk(script, &[call("t", r#"{"n":5,"s":"x"}"#)]).await;
    let result = &parsed(&lines[0])["result"];
    assert_eq!(result["a"], 5);
    assert_eq!(result["b"], "{5} x");
    assert_eq!(result["resultType"], "complete");
}

#[tokio::test]
async fn only_one_revision_takes_batches() {
    let batch = r#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#.to_owned();
    let (_, lines) = talk("{}", &[initialize("2025-03-26"), batch.clone()]).await;
    assert_eq!(parsed(&lines[1])[0]["result"], json!({}));
    let (_, lines) = talk("{}", &[initialize("2025-06-18"), batch]).await;
    assert_eq!(parsed(&lines[1])["error"]["code"], -32600);
}

#[tokio::test]
async fn a_crash_returns_its_status() {
    let input = [call("echo", r#"{"value":""}"#)];
    assert_eq!(
        talk(r#"{"faults":["crash-on-call"]}"#, &input).await,
        (3, vec![])
    );
}

#[test]
fn a_bad_script_is_named() {
    for (script, cause) in [
        (r#"{"tool":[]}"#, "`tool` is not a script key"),
        (r#"{"faults":["nope"]}"#, "unknown fault `nope`"),
        (r#"{"protocols":["2020"]}"#, "`protocols` must list some of"),
        (
            r#"{"replies":{"ping":{}}}"#,
            "`ping` that must hold `result` or `error`",
        ),
    ] {
        let message = Script::parse(script).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_list_of_faults_gives_each_a_line_and_a_name_that_a_script_takes() {
    let message = Script::parse(r#"{"faults":["nope"]}"#).unwrap_err();
    assert!(message.contains("\n  ignores-ping: does not answer ping\n"));
    for line in message.lines().skip(1) {
        let (name, what) = line.trim_start().split_once(": ").expect(line);
        assert!(!what.is_empty(), "{name} has no doc comment");
        Script::parse(&json!({ "faults": [name] }).to_string()).unwrap();
    }
}
