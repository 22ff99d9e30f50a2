//! The scripted server behind OAuth, and a person who approves a sign-in to it.

use crate::support::{ECHO_CASE, Folder, Output, Served};
use serde_json::Value;
use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Stdio};

/// The client that the scripted server always knows.
pub const ROBOT: &str = "--oauth-client-id robot --oauth-client-secret robot-secret";

pub struct Protected {
    pub folder: Folder,
    pub server: Served,
}

impl Protected {
    /// `faults` are names with spaces between them.
    pub fn with(faults: &str) -> Self {
        Self::scripted(&format!("faults: [{}]", faults.replace(' ', ", ")))
    }

    pub fn scripted(script: &str) -> Self {
        let folder = Folder::new()
            .with("echo.yaml", ECHO_CASE)
            .with("server.yaml", script);
        let server = folder.serve("faulty --script server.yaml");
        Self { folder, server }
    }

    pub fn run(&self, options: &str) -> Output {
        self.folder
            .run(&format!("--url {} {options}", self.server.url))
    }

    /// One call, for which the server wants more scope than its 401 names.
    pub fn call_echo(&self, options: &str) -> Output {
        self.run(&format!("--no-builtin --cases echo.yaml {options}"))
    }

    pub fn conform(&self, line: &str) -> Output {
        self.folder
            .conform(&format!("{line} --url {}", self.server.url))
    }

    /// Starts `login`, and gives the address that it asks the person to open.
    pub fn start_login(&self, options: &str) -> (Child, String) {
        let line = format!("login --no-browser --url {} {options}", self.server.url);
        let mut command = self.folder.command(&line);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut login = command.spawn().unwrap();
        let mut address = String::new();
        BufReader::new(login.stdout.as_mut().unwrap())
            .read_line(&mut address)
            .unwrap();
        (login, address.trim().to_owned())
    }

    pub fn end_login(&self, login: Child) -> Output {
        self.folder.collect(login.wait_with_output().unwrap())
    }

    pub fn log_in(&self, options: &str) -> Output {
        let (login, address) = self.start_login(options);
        visit("GET", &approve(&address));
        self.end_login(login).exits(0)
    }

    pub fn saved_files(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder.path("sign-ins")).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().unwrap() == "json");
        paths
    }

    pub fn saved(&self) -> Value {
        serde_json::from_slice(&std::fs::read(&self.saved_files()[0]).unwrap()).unwrap()
    }
}

/// The whole response.
pub fn visit(method: &str, address: &str) -> String {
    let (host, path) = address["http://".len()..].split_once('/').unwrap();
    let mut stream = TcpStream::connect(host).unwrap();
    let head = format!("{method} /{path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\r\n");
    stream.write_all(head.as_bytes()).unwrap();
    let mut response = String::new();
    // `login` may exit as soon as it has the answer.
    let _ = stream.read_to_string(&mut response);
    response
}

/// Presses the button of the page at `address`, and gives the redirect that follows.
pub fn approve(address: &str) -> String {
    let response = visit("POST", address);
    let mut lines = response.lines();
    let location = lines.find_map(|line| line.strip_prefix("location: "));
    location.unwrap_or_else(|| panic!("{response}")).to_owned()
}

/// The scripted server starts each secret with its kind.
#[track_caller]
pub fn assert_no_secret_in(text: &str) {
    let secret = regex::Regex::new("(access|refresh|code)-[0-9a-f]{8}|robot-secret").unwrap();
    assert!(!secret.is_match(text), "{:?}", secret.find(text));
}

/// The ids of the `auth/` cases with this status.
pub fn auth_cases<'a>(output: &'a Output, status: &str) -> Vec<&'a str> {
    let mut cases = output.cases(status);
    cases.retain(|id| id.starts_with("auth/"));
    cases.sort_unstable();
    cases
}

/// The status of the summary's line on authorization.
pub fn verdict(output: &Output) -> &str {
    output.report["verdicts"]["authorization"].as_str().unwrap()
}
