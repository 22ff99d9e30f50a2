//! A sound server behind a gateway that limits, refuses or drops requests.

use crate::support::{ECHO_CASE, Folder, Output, read_http_request};
use std::io::Write as _;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

const CALL: &str = r#""name":"echo""#;

enum Treatment {
    Pass,
    /// A status, with any headers on further lines.
    Refuse(&'static str),
    /// The connection is closed with no response.
    Drop,
    /// The connection is closed in the middle of the body.
    Cut,
    /// An event stream is cut after a notification.
    CutStream,
}

struct Gateway {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Gateway {
    /// `treat` gets each request, and all those before it.
    fn new(server: &str, treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let server = server.split('/').nth(2).unwrap().to_owned();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let request = read_http_request(&client);
                let treatment = treat(&request, &log.lock().unwrap());
                log.lock().unwrap().push(request.clone());
                match treatment {
                    Treatment::Pass => forward(&request, &server, client),
                    Treatment::Refuse(status) => {
                        let _ = write!(client, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n");
                    }
                    Treatment::Drop => {}
                    Treatment::Cut => {
                        let _ = write!(client, "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{{");
                    }
                    Treatment::CutStream => {
                        let head = "content-type: text/event-stream\r\ncontent-length: 999";
                        let note = r#"{"jsonrpc":"2.0","method":"notifications/other"}"#;
                        let _ = write!(client, "HTTP/1.1 200 OK\r\n{head}\r\n\r\ndata: {note}\n\n");
                    }
                }
            }
        });
        Self { url, requests }
    }

    fn calls(&self) -> usize {
        count(&self.requests.lock().unwrap(), CALL)
    }
}

fn forward(request: &str, server: &str, mut client: TcpStream) {
    let mut server = TcpStream::connect(server).unwrap();
    let request = request.replacen("\r\n", "\r\nconnection: close\r\n", 1);
    server.write_all(request.as_bytes()).unwrap();
    std::thread::spawn(move || std::io::copy(&mut server, &mut client));
}

fn count(requests: &[String], text: &str) -> usize {
    requests
        .iter()
        .filter(|request| request.contains(text))
        .count()
}

/// Runs `my/echo`, and gives the number of times that its call was sent.
fn run(
    options: &str,
    treat: impl Fn(&str, &[String]) -> Treatment + Send + 'static,
) -> (Output, usize) {
    let refused = ECHO_CASE.replace("arguments:", "fails: true, arguments:");
    let folder = Folder::new()
        .with("a.yaml", ECHO_CASE)
        .with("refused.yaml", refused);
    let served = folder.serve("faulty");
    let gateway = Gateway::new(&served.url, treat);
    let output = folder.run(&format!("{options} --url {}", gateway.url));
    (output, gateway.calls())
}

/// Treats the first request that holds `text` so, and passes all others.
fn once(text: &'static str, treatment: fn() -> Treatment) -> impl Fn(&str, &[String]) -> Treatment {
    move |request, earlier| {
        if request.contains(text) && count(earlier, text) == 0 {
            treatment()
        } else {
            Treatment::Pass
        }
    }
}

#[test]
fn a_rate_limit_is_waited_out() {
    let (output, _) = run(
        "--cases a.yaml --profile spec --deny-warnings",
        |_, earlier| match earlier.len() % 7 {
            0 => Treatment::Refuse("429 Too Many Requests\r\nretry-after: 0"),
            _ => Treatment::Pass,
        },
    );
    let protocols = &output.exits(0).report["server"]["protocols"];
    assert_eq!(protocols.as_array().unwrap().len(), 2);
}

#[test]
fn a_list_or_a_probe_whose_stream_is_cut_is_sent_again() {
    let options = "protocol/resources --exact --profile spec";
    for method in ["resources/list", "resources/read"] {
        let (output, _) = run(options, once(method, || Treatment::CutStream));
        assert_eq!(output.exits(0).status("protocol/resources"), "passed");
    }
    let (output, _) = run(options, |request, _| {
        if request.contains("resources/read") {
            Treatment::CutStream
        } else {
            Treatment::Pass
        }
    });
    output.exits(1).says("cut short");
}

#[test]
fn one_accident_on_discover_does_not_lose_its_revision() {
    let accidents: [fn() -> Treatment; 4] = [
        || Treatment::Refuse("500 Internal Server Error"),
        || Treatment::Refuse("503 Service Unavailable"),
        || Treatment::Drop,
        || Treatment::Cut,
    ];
    for accident in accidents {
        let (output, _) = run(
            "--no-builtin --cases a.yaml",
            once("server/discover", accident),
        );
        assert_eq!(
            output.exits(0).result("my/echo")["protocols"][0],
            "2026-07-28"
        );
    }
}

#[test]
fn a_call_is_sent_again_only_if_it_cannot_have_run() {
    let options = "--no-builtin --cases a.yaml";
    let (output, calls) = run(
        options,
        once(CALL, || Treatment::Refuse("429 Too Many Requests")),
    );
    output.exits(0);
    assert_eq!(calls, 2);
    let (output, calls) = run(
        options,
        once(CALL, || Treatment::Refuse("504 Gateway Timeout")),
    );
    assert_eq!((output.exits(1).status("my/echo"), calls), ("errored", 1));
    let (output, calls) = run(options, once(CALL, || Treatment::Drop));
    output.exits(1).says("the tool may have run");
    assert_eq!(calls, 1);
    let (output, calls) = run(options, once(CALL, || Treatment::Cut));
    output.exits(1).says("cut short");
    assert_eq!(calls, 1);
}

#[test]
fn a_lasting_refusal_is_neither_a_broken_rule_nor_the_failure_that_a_step_wants() {
    for (status, advice) in [
        (
            "429 Too Many Requests\r\nretry-after: 3600",
            "run again later",
        ),
        ("401 Unauthorized", "--header"),
        ("403 Forbidden", "--header"),
    ] {
        let (output, _) = run("--cases refused.yaml --profile spec", move |request, _| {
            if request.contains("\"tools/call\"") {
                Treatment::Refuse(status)
            } else {
                Treatment::Pass
            }
        });
        let output = output.exits(1).says(advice);
        assert_eq!(output.status("my/echo"), "errored");
        assert_eq!(output.status("tools/unknown-tool"), "errored");
        assert_eq!(output.cases("failed"), [""; 0], "{status}");
    }
}

#[test]
fn a_list_that_is_denied_is_not_judged() {
    let (output, _) = run(
        "tools/list --exact",
        once("tools/list", || Treatment::Refuse("403 Forbidden")),
    );
    assert_eq!(output.exits(1).status("tools/list"), "errored");
}

#[test]
fn a_step_can_ask_for_a_status_that_usually_means_busy() {
    let folder = Folder::new().with(
        "a.yaml",
        ECHO_CASE.replace("arguments:", "status: 429, arguments:"),
    );
    let served = folder.serve("faulty");
    let gateway = Gateway::new(
        &served.url,
        once(CALL, || Treatment::Refuse("429 Too Many Requests")),
    );
    folder
        .run(&format!(
            "--no-builtin --cases a.yaml --url {}",
            gateway.url
        ))
        .exits(0);
}

#[test]
fn a_call_never_meets_a_connection_that_the_server_has_given_up() {
    let folder = Folder::new().with("a.yaml", ECHO_CASE);
    let served = folder.serve("faulty");
    let server = served.url.split('/').nth(2).unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let mut server = TcpStream::connect(&server).unwrap();
            let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            std::thread::spawn(move || {
                let mut request = read_http_request(&client);
                while !request.is_empty() && server.write_all(request.as_bytes()).is_ok() {
                    request = read_http_request(&client);
                    if request.contains(CALL) {
                        break;
                    }
                }
                client.shutdown(Shutdown::Both)
            });
        }
    });
    let output = folder.run(&format!(
        "--no-builtin --cases a.yaml --url http://{address}/mcp"
    ));
    assert_eq!(output.exits(0).status("my/echo"), "passed");
}
