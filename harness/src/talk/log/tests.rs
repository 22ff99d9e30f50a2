use super::read;
use crate::base::error::Result;
use crate::base::files::Source;
use crate::base::json::{self, Json, json};
use crate::talk::dialogue::Dialogue;
use base64::prelude::{BASE64_STANDARD, Engine as _};

const REQUEST: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}"#;
const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"text":"{é}"}}"#;

/// With the lines on which a message is damaged.
fn dialogue(bytes: impl AsRef<[u8]>) -> Result<(Dialogue, Vec<usize>)> {
    let (source, is_lossy) = Source::read_lossy("log".to_owned(), Ok(bytes.as_ref()))?;
    let log = read(&source, is_lossy)?;
    let mut dialogue = Dialogue::default();
    for overheard in log.overheard {
        dialogue.add(overheard);
    }
    Ok((dialogue, log.damaged_lines))
}

fn results(dialogue: &Dialogue) -> Vec<Json> {
    let calls = dialogue.calls.iter();
    calls
        .map(|call| call.result().cloned().unwrap_or_default())
        .collect()
}

#[test]
fn messages_are_found_whatever_stands_around_them() {
    let forms: [fn(&str) -> String; 10] = [
        |message| message.to_owned(),
        |message| format!("[{message}]"),
        |message| {
            format!(
                "0.012 #1 {} {message}",
                if message == REQUEST { '>' } else { '<' }
            )
        },
        |message| format!("12:00 [a] [info] Message from x: {message} {{ metadata: undefined }}"),
        |message| format!("\u{1b}[32m{{pid=1}} \"{{\u{1b}[0m --> {message}\r\nother {{\"id\": 1}}"),
        |message| format!("event: message\ndata: {message}\n"),
        |message| format!(r#"{{"direction":"out","id":9,"message":{message}}}"#),
        |message| json!({"level": 30, "msg": (format!("sent {message}"))}).compact(),
        |message| {
            format!(
                "level=info msg={}",
                Json::from(format!("sent {message}")).compact()
            )
        },
        |message| format!("Sent:\n{}", json::parse(message).unwrap().pretty()),
    ];
    for form in forms {
        let log = format!("starting\n{}\n{}\n", form(REQUEST), form(REPLY));
        let (dialogue, damaged) = dialogue(&log).unwrap();
        assert_eq!(results(&dialogue), [json!({"text": "{é}"})], "{log}");
        assert!(damaged.is_empty(), "{log}");
    }
}

#[test]
fn a_damaged_message_is_named_and_spares_the_next_line() {
    let cut = r#"{"jsonrpc":"2.0","id":1,"result":{"text":"a...[99 chars truncated]...z"}}"#;
    let broken: [&[u8]; 4] = [
        cut.as_bytes(),
        br#"{"jsonrpc":"2.0","id":1,"result":"#,
        br#"{"jsonrpc":"2.0","id":1,"result":{"text":"a"#,
        b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"text\":\"\xE9\"}}",
    ];
    for line in broken {
        let log = [REQUEST.as_bytes(), line, REPLY.as_bytes()].join(&b'\n');
        let (dialogue, damaged) = dialogue(log).unwrap();
        assert_eq!(results(&dialogue), [json!({"text": "{é}"})]);
        assert_eq!(damaged, [2]);
    }
}

#[test]
fn the_servers_of_one_log_keep_their_own_ids() {
    let line =
        |server: &str, message: &str| format!("[{server}] [info] Message from client: {message}\n");
    let log = line("a", REQUEST) + &line("b", REQUEST) + &line("a", REPLY);
    assert_eq!(
        results(&dialogue(log).unwrap().0),
        [json!({"text": "{é}"}), Json::Null]
    );
}

#[test]
fn a_transcript_gets_its_invisible_characters_back() {
    let reply = r#"{"id":1,<U+000A>"result":{"text":"<U+2028> <U+0041>"}}"#;
    let log = format!("0.001 #1 > {REQUEST}\n0.002 #1 * HTTP 200 text/plain\n0.002 #1 < {reply}\n");
    assert_eq!(
        results(&dialogue(log).unwrap().0),
        [json!({"text": "\u{2028} <U+0041>"})]
    );
}

fn entry(sent: &str, content: Json) -> Json {
    let request = json!({"url": "http://localhost/mcp", "postData": {"text": sent}});
    json!({"request": request, "response": {"status": 200, "content": content}})
}

#[test]
fn a_har_file_is_retold_in_the_order_in_which_things_happened() {
    let question = r#"{"jsonrpc":"2.0","id":1,"method":"elicitation/create"}"#;
    let answer = r#"{"jsonrpc":"2.0","id":1,"result":{"action":"cancel"}}"#;
    let events = format!("id: 1\r\ndata: {question}\r\n\r\n: ping\r\n\r\ndata: {REPLY}");
    let stream = json!({"encoding": "base64", "text": (BASE64_STANDARD.encode(&events))});
    let page = entry("a=1", json!({"text": "<html>"}));
    let streamable = json!([
        page,
        (entry(REQUEST, stream.clone())),
        (entry(answer, json!({})))
    ]);
    let older = json!([
        (entry("", stream)),
        (entry(REQUEST, json!({}))),
        (entry(answer, json!({})))
    ]);
    for entries in [streamable, older] {
        let (dialogue, _) = dialogue(format!(
            "```json\n{}\n```",
            json!({"log": {"entries": entries}}).pretty()
        ))
        .unwrap();
        assert_eq!(results(&dialogue), [json!({"text": "{é}"})]);
        assert_eq!(
            dialogue.calls[0].answers,
            [("elicitation", json!({"action": "cancel"}))]
        );
    }
}

#[test]
fn a_log_without_a_message_says_what_was_expected() {
    for log in [
        "",
        "GET /mcp 200\n",
        r#"{"method":"GET","id":7}"#,
        r#"{"log":{"entries":[]}}"#,
    ] {
        let error = dialogue(log).err().unwrap().to_string();
        assert!(error.contains("no JSON-RPC message; expected"), "{error}");
    }
    let cut_har = dialogue("{\"log\":{\n\"entries\":[{").err().unwrap();
    assert_eq!(cut_har.place().unwrap().line, Some(2));
}
