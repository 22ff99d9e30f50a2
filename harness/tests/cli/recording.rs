//! `record` and `import`: the client sees no difference, and the case passes on a new server.

use crate::support::{Folder, Output};
use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt as _;
use std::process::{Child, Stdio};

const FAULTY: &str = "-- @ serve faulty";
const CHANGED: &str = "-- @ serve faulty --fault doubled-backslashes";
const ECHO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"value":"a\\b"}}}"#;

/// A run of these cases is the client.
const CLIENT: &str = r#"cases:
  - id: client/work
    steps:
      - { call: put, arguments: { value: "a\\b ${$}{tmp}\u2028" } }
      - { call: get }
      - { call: every_content }
      - { call: ask, arguments: { what: elicitation }, answers: { elicitation: { action: accept, content: { name: Ada } } } }
      - { call: ask, arguments: { what: roots }, answers: { roots: { roots: [{ uri: "file:///a" }] } } }
      - { call: echo, arguments: { value: 1 }, fails: true }
      - { request: tools/call, params: { name: absent }, fails: true }"#;

fn be_the_client(folder: &Folder, options: &str) {
    folder.write("client.yaml", CLIENT);
    folder
        .run(&format!("--no-builtin --cases client.yaml {options}"))
        .exits(0);
}

fn replay(folder: &Folder, target: &str) -> Output {
    folder.run(&format!(
        "--no-builtin --deny-warnings --cases a.yaml {target}"
    ))
}

#[track_caller]
fn replays_and_sees_a_change(folder: &Folder) {
    let file = folder.read("a.yaml");
    assert_eq!(file.matches("fails: true").count(), 2, "{file}");
    assert_eq!(file.matches("answers:").count(), 2, "{file}");
    assert_eq!(
        replay(folder, FAULTY).exits(0).status("recorded/a"),
        "passed"
    );
    assert_eq!(
        replay(folder, CHANGED).exits(1).status("recorded/a"),
        "failed"
    );
}

fn start(folder: &Folder, options: &str) -> Child {
    let mut command = folder.command(&format!("record -o a.yaml {options}"));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn first_line(recorder: &mut Child) -> String {
    let mut line = String::new();
    BufReader::new(recorder.stdout.as_mut().unwrap())
        .read_line(&mut line)
        .unwrap();
    line.trim().to_owned()
}

fn kill(mut recorder: Child) {
    recorder.kill().unwrap();
    recorder.wait().unwrap();
}

#[test]
fn a_recording_and_a_transcript_give_the_same_case_in_each_era() {
    for revision in ["2025-06-18", "2026-07-28"] {
        let folder = Folder::new();
        let recorder = format!("-- @ record -o a.yaml {FAULTY}");
        be_the_client(
            &folder,
            &format!("--protocol {revision} --transcript log {recorder}"),
        );
        replays_and_sees_a_change(&folder);
        let imported = folder.conform("import --id recorded/a log").exits(0).stdout;
        let recorded = folder.read("a.yaml");
        assert!(
            imported.lines().skip(1).eq(recorded.lines().skip(1)),
            "{imported}{recorded}"
        );
        assert_eq!(
            replay(&folder, "-- @ serve sound").status("recorded/a"),
            "skipped"
        );
    }
}

#[test]
fn an_http_server_is_recorded_for_a_client_on_http_or_on_stdio() {
    for (revision, path) in [
        ("2026-07-28", "/mcp"),
        ("2025-11-25", "/mcp"),
        ("2025-11-25", "/sse"),
    ] {
        let folder = Folder::new();
        let server = folder.serve("faulty");
        let url = server.url.replace("/mcp", path);
        let mut recorder = start(&folder, &format!("--listen 127.0.0.1:0 --url {url}"));
        let address = first_line(&mut recorder);
        be_the_client(&folder, &format!("--protocol {revision} --url {address}"));
        kill(recorder);
        replays_and_sees_a_change(&folder);
        be_the_client(
            &folder,
            &format!("--protocol {revision} -- @ record -o b.yaml --id recorded/a --url {url}"),
        );
        assert_eq!(folder.read("a.yaml"), folder.read("b.yaml"));
    }
}

#[test]
fn an_event_reaches_the_client_while_its_stream_is_open() {
    let folder = Folder::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut recorder = start(
        &folder,
        &format!(
            "--listen 127.0.0.1:0 --url http://{}/",
            server.local_addr().unwrap()
        ),
    );
    let address = first_line(&mut recorder)
        .replace("http://", "")
        .replace('/', "");
    let post = |host: &str| {
        let mut client = TcpStream::connect(&address).unwrap();
        let body = ECHO.replace(r"a\\b", "caracal-9911");
        let headers = format!(
            "host: {host}\r\nauthorization: Bearer caracal-9911\r\ncontent-length: {}",
            body.len()
        );
        write!(client, "POST /x?y HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();
        BufReader::new(client).lines().map(Result::unwrap)
    };
    assert!(post("elsewhere.invalid").next().unwrap().contains("403"));
    let mut response = post(&address);
    let (mut stream, _) = server.accept().unwrap();
    let request = crate::support::read_http_request(&stream);
    assert!(
        request.starts_with("POST /x?y ") && request.contains("Bearer caracal-9911"),
        "{request}"
    );
    let event = r#"data:  {"jsonrpc":"2.0", "id":1,"result":{"n":1.0}}"#;
    write!(
        stream,
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{event}\n\n"
    )
    .unwrap();
    assert!(response.any(|line| line == event));
    kill(recorder);
    let file = folder.read("a.yaml");
    assert!(
        file.contains("${env.AUTHORIZATION}") && !file.contains("caracal"),
        "{file}"
    );
}

#[test]
fn every_byte_the_exit_code_and_stderr_pass() {
    let folder = Folder::new();
    let mut recorder = start(&folder, "-- sh -c 'cat; echo said >&2; exit 7'");
    let bytes = b"{ \"id\" : 1.0 }\r\n\xFF\x00 no JSON\n\n{\"unfinished";
    recorder.stdin.take().unwrap().write_all(bytes).unwrap();
    let output = recorder.wait_with_output().unwrap();
    assert_eq!(output.stdout, bytes);
    assert!(output.stderr.starts_with(b"said\n"));
    assert_eq!(output.status.code(), Some(7));
    folder.conform("lint a.yaml").exits(0);
}

#[test]
fn a_signal_reaches_the_server_and_one_that_ends_it_ends_the_recorder() {
    let folder = Folder::new();
    let script = "trap 'echo heard; kill -USR2 $$' TERM; echo ready; while :; do sleep 0.05; done";
    let mut recorder = start(&folder, &format!("-- sh -c \"{script}\""));
    assert_eq!(first_line(&mut recorder), "ready");
    let id = nix::unistd::Pid::from_raw(recorder.id().try_into().unwrap());
    nix::sys::signal::kill(id, nix::sys::signal::SIGTERM).unwrap();
    let mut rest = String::new();
    recorder
        .stdout
        .take()
        .unwrap()
        .read_to_string(&mut rest)
        .unwrap();
    assert_eq!(rest, "heard\n");
    assert_eq!(recorder.wait().unwrap().signal(), Some(nix::libc::SIGUSR2));
}

#[test]
fn a_call_that_ends_the_server_is_kept_and_an_idle_client_wipes_nothing() {
    let folder = Folder::new();
    let mut recorder = start(&folder, "-- sh -c 'read -r line; exit 3'");
    writeln!(recorder.stdin.as_ref().unwrap(), "{ECHO}").unwrap();
    assert_eq!(recorder.wait().unwrap().code(), Some(3));
    let file = folder.read("a.yaml");
    assert!(file.contains("fails: maybe"), "{file}");
    folder
        .conform("record -o a.yaml -- cat")
        .exits(0)
        .says("left as it was");
    assert_eq!(folder.read("a.yaml"), file);
}

#[test]
fn misuse_is_an_error_that_writes_nothing() {
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let folder = Folder::new()
        .with("empty.log", "started\n")
        .with("ping.log", ping);
    for (line, message) in [
        (
            "import -o a.yaml empty.log",
            "holds no JSON-RPC message; expected",
        ),
        (
            "import -o a.yaml ping.log",
            "no request that a case can repeat",
        ),
        ("import -o ping.log ping.log", "names the log itself"),
        ("record -o - -- cat", "cannot be a stream"),
        (
            "record -o a.yaml --listen 127.0.0.1:0 -- cat",
            "--listen needs --url",
        ),
        ("record -o a.yaml -- ./absent", "cannot start"),
    ] {
        folder.conform(line).exits(2).says(message);
        assert!(!folder.path("a.yaml").exists(), "{line}");
    }
}

#[test]
fn nothing_is_lost_on_streams_that_do_not_block() {
    const CALLS: usize = 8;
    let value = "x".repeat(500_000);
    let handshake = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}"#;
    let mut requests = format!("{handshake}\n");
    for id in 1..=CALLS {
        let call = ECHO.replace(r#""id":1"#, &format!(r#""id":{id}"#));
        requests += &(call.replace(r"a\\b", &value) + "\n");
    }
    let folder = Folder::new();
    let server = folder.serve("faulty");
    for target in [FAULTY.to_owned(), format!("--url {}", server.url)] {
        let (mut input, its_input) = UnixStream::pair().unwrap();
        let (output, its_output) = UnixStream::pair().unwrap();
        its_input.set_nonblocking(true).unwrap();
        its_output.set_nonblocking(true).unwrap();
        let recorder = (folder.command(&format!("record -o a.yaml {target}")))
            .stdin(OwnedFd::from(its_input))
            .stdout(OwnedFd::from(its_output))
            .spawn();

        let requests = requests.clone();
        // The thread hands its end back, so that stdin stays open until the replies are in.
        let sending =
            std::thread::spawn(move || input.write_all(requests.as_bytes()).map(|()| input));
        let replies = BufReader::new(output).lines().take(CALLS + 1);
        let whole = replies.filter(|reply| reply.as_ref().unwrap().contains(&value));
        assert_eq!(whole.count(), CALLS, "{target}");
        drop(sending.join().unwrap().unwrap());
        assert!(recorder.unwrap().wait().unwrap().success());
    }
}
