//! Running the binary in a folder of its own, and reading what it wrote.

use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcp-conform");

/// A file of the repository, or `None` in the published crate, which has no docs folder.
pub fn read_from_repository(name: &str) -> Option<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    if !root.join("docs").is_dir() {
        return None;
    }
    let text = std::fs::read_to_string(root.join(name)).unwrap();
    Some(text.replace("\r\n", "\n"))
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `line` is split as by a shell; the word `@` is the binary, as in `-- @ serve faulty`.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line)
            .unwrap()
            .into_iter()
            .map(|word| if word == "@" { BINARY.into() } else { word });
        let mut command = Command::new(BINARY);
        command
            .args(words)
            .current_dir(self.0.path())
            .env("NO_COLOR", "1")
            .env("MCP_CONFORM_SIGN_INS", self.path("sign-ins"))
            .env_remove("GITHUB_ACTIONS");
        command
    }

    pub fn conform(&self, line: &str) -> Output {
        self.finish(&mut self.command(line))
    }

    /// `mcp-conform run --verbose`, with the JSON and JUnit reports added and read.
    pub fn run(&self, line: &str) -> Output {
        self.finish(&mut self.run_command(line))
    }

    pub fn run_command(&self, line: &str) -> Command {
        // Remove the reports of an earlier run, if there was one.
        for name in ["out/report.json", "out/junit.xml"] {
            let _ = std::fs::remove_file(self.path(name));
        }
        self.command(&format!(
            "run --verbose --json out/report.json --junit out/junit.xml {line}"
        ))
    }

    pub fn finish(&self, command: &mut Command) -> Output {
        self.collect(command.output().unwrap())
    }

    pub fn collect(&self, output: std::process::Output) -> Output {
        let written = |name| std::fs::read_to_string(self.path(name)).ok();
        let junit = written("out/junit.xml");
        if let Some(xml) = &junit {
            roxmltree::Document::parse(xml).expect("the JUnit report is well-formed XML");
        }
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        let report = written("out/report.json").map(|json| serde_json::from_str(&json).unwrap());
        Output {
            code: output.status.code(),
            stdout,
            stderr,
            report: report.unwrap_or_default(),
            junit: junit.unwrap_or_default(),
        }
    }

    /// Starts `mcp-conform serve ARGUMENTS` over HTTP on a free port.
    pub fn serve(&self, arguments: &str) -> Served {
        let mut child = self
            .command(&format!("serve {arguments} --http 127.0.0.1:0"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        Served {
            child,
            url: url.trim().to_owned(),
        }
    }
}

pub struct Served {
    child: Child,
    pub url: String,
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
    pub junit: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn results(&self) -> &[Value] {
        self.report["results"].as_array().map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn result(&self, id: &str) -> &Value {
        self.results()
            .iter()
            .find(|result| result["id"] == id)
            .unwrap_or_else(|| panic!("no {id} in {}", self.report))
    }

    #[track_caller]
    pub fn status(&self, id: &str) -> &str {
        self.result(id)["status"].as_str().unwrap()
    }

    /// The ids of the cases with this status.
    pub fn cases(&self, status: &str) -> Vec<&str> {
        self.results()
            .iter()
            .filter(|result| result["status"] == status)
            .map(|result| result["id"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn messages(&self, id: &str) -> Vec<&str> {
        self.result(id)["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["message"].as_str().unwrap())
            .collect()
    }
}

/// A script for the faulty server with one tool, whose parameter `user` stands behind a `$ref`.
pub fn tool_with_ref(name: &str) -> String {
    format!(
        "  - {{name: {name}, description: d, inputSchema: {{type: object, \
         properties: {{user: {{$ref: '#/$defs/U'}}}}, $defs: {{U: {{type: string}}}}}}}}\n"
    )
}

pub fn plain_tool(name: &str) -> String {
    format!(
        "  - {{name: {name}, description: d, inputSchema: {{type: object, \
         properties: {{user: {{type: string}}}}}}}}\n"
    )
}

/// The faulty server on the script `server.yaml`.
pub const SCRIPTED: &str = "-- @ serve faulty --script server.yaml";

/// One case that calls `echo`.
pub const ECHO_CASE: &str =
    "cases:\n  - {id: my/echo, steps: [{call: echo, arguments: {value: a}}]}\n";

/// The head and body of the next HTTP request.
pub fn read_http_request(stream: &std::net::TcpStream) -> String {
    let mut reader = BufReader::new(stream);
    let mut request = String::new();
    while reader
        .read_line(&mut request)
        .is_ok_and(|length| length > 2)
    {}
    let length = request
        .to_lowercase()
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let _ = reader
        .take(length.unwrap_or(0))
        .read_to_string(&mut request);
    request
}

pub fn free_address() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().to_string()
}

/// Gives every request the response that `respond` makes of its head and body.
pub fn canned(respond: impl Fn(&str) -> String + Send + 'static) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request = read_http_request(&stream);
            let _ = stream.write_all(respond(&request).as_bytes());
        }
    });
    url
}

pub fn response(status: &str, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nconnection: close\r\n{headers}\r\n\r\n{body}")
}
