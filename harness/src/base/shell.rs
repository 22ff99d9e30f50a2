//! Writing a command that can be pasted into the user's shell.

use crate::base::secrets::redact;
use indexmap::IndexSet;
use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What each shell takes literally, beside letters and digits.
const PLAIN_IN_POSIX: &str = "-_./:=@+,";
const PLAIN_ON_WINDOWS: &str = r"-_./:=+\";
/// What PowerShell or cmd.exe still reads between double quotes.
const LIVE_IN_DOUBLE_QUOTES: &str = "$`\"%!“”„";
/// PowerShell takes each of these for a single quote.
const SINGLE_QUOTES: &str = "'‘’‚‛";

#[derive(Clone, Copy)]
enum Shell {
    Posix,
    /// PowerShell, in a form that cmd.exe reads too wherever there is one.
    Windows,
}

impl Shell {
    fn current() -> Self {
        // Git Bash and MSYS2 set this.
        if cfg!(windows) && env::var_os("MSYSTEM").is_none() {
            Self::Windows
        } else {
            Self::Posix
        }
    }

    fn quoted(self, word: &str) -> String {
        match self {
            Self::Posix if is_made_of(word, PLAIN_IN_POSIX) => word.to_owned(),
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''")),
            Self::Windows => quoted_for_windows(word),
        }
    }
}

fn is_made_of(word: &str, punctuation: &str) -> bool {
    let is_plain = |sign: char| sign.is_alphanumeric() || punctuation.contains(sign);
    !word.is_empty() && word.chars().all(is_plain)
}

fn quoted_for_windows(word: &str) -> String {
    // PowerShell cuts `-Dx.y` in two, and keeps `--` from a script such as those that npm installs.
    let is_misread = word == "--" || word.starts_with('-') && word.contains(['.', ':']);
    if is_made_of(word, PLAIN_ON_WINDOWS) && !is_misread {
        return word.to_owned();
    }
    if !word.contains(|sign| LIVE_IN_DOUBLE_QUOTES.contains(sign)) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let mut quoted = String::from("'");
    for sign in word.chars() {
        if SINGLE_QUOTES.contains(sign) {
            quoted.push(sign);
        }
        quoted.push(sign);
    }
    quoted + "'"
}

/// How this program is started again. `npx` and `uvx` put it on the `PATH` for one run only.
pub(crate) fn program() -> String {
    // As after `./mcp-conform` or `cargo run`, where it is not on the `PATH` at all.
    let typed = PathBuf::from(env::args_os().next().unwrap_or_default());
    if typed.is_relative() && typed.components().count() > 1 {
        return Shell::current().quoted(&typed.to_string_lossy());
    }
    let own_path = env::current_exe().unwrap_or_default();
    program_at(&own_path, |name| env::var_os(name).is_some()).to_owned()
}

fn program_at(own_path: &Path, is_set: impl Fn(&str) -> bool) -> &'static str {
    let is_under = |folder: &str| own_path.iter().any(|part| part == folder);
    if is_set("npm_execpath") && is_under("node_modules") {
        "npx mcp-conform"
    } else if is_set("UV") && is_under("archive-v0") {
        "uvx mcp-conform"
    } else if is_set("UV") && is_under(".venv") {
        "uv run mcp-conform"
    } else {
        "mcp-conform"
    }
}

/// The NAME of each `${env.NAME}` in a command or a config that the environment lacks.
pub(crate) fn unset_variables(text: &str) -> IndexSet<&str> {
    text.split("${env.")
        .skip(1)
        .filter_map(|rest| rest.split('}').next())
        .filter(|name| env::var_os(name).is_none())
        .collect()
}

pub(crate) struct ShellLine {
    shell: Shell,
    text: String,
}

impl ShellLine {
    /// Starts with this program and one of its commands, such as `run`.
    pub fn new(verb: &str) -> Self {
        Self {
            shell: Shell::current(),
            text: format!("{} {verb}", program()),
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn word(&mut self, word: &str) {
        self.text.push(' ');
        self.text += &self.shell.quoted(word);
    }

    pub fn redacted_word(&mut self, word: &str) {
        self.word(&redact(word));
    }

    /// Adds `flag VALUE` for each value, and so nothing for `None` or an empty list.
    pub fn option(&mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) {
        for value in values {
            let value = value.to_string();
            // Apart, it would be taken for a flag.
            if value.starts_with('-') && value != "-" {
                self.redacted_word(&format!("{flag}={value}"));
            } else {
                self.redacted_word(flag);
                self.redacted_word(&value);
            }
        }
    }

    pub fn paths<'a>(&mut self, flag: &str, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.option(flag, paths.into_iter().map(|path| path.display()));
    }

    pub fn pairs(&mut self, flag: &str, pairs: &[(String, String)]) {
        let values = pairs.iter().map(|(name, value)| format!("{name}={value}"));
        self.option(flag, values);
    }

    pub fn seconds(&mut self, flag: &str, time: Option<Duration>) {
        self.option(flag, time.map(|time| time.as_secs_f64()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_its_own_quotes() {
        for (word, posix, windows) in [
            ("--cases", "--cases", "--cases"),
            ("--", "--", r#""--""#),
            ("", "''", r#""""#),
            (r"C:\mcp\a.py", r"'C:\mcp\a.py'", r"C:\mcp\a.py"),
            (r"C:\My Files", r"'C:\My Files'", r#""C:\My Files""#),
            (r"My Files\", r"'My Files\'", r"'My Files\'"),
            ("@scope/a,b", "@scope/a,b", r#""@scope/a,b""#),
            ("-Dlog.level=1", "-Dlog.level=1", r#""-Dlog.level=1""#),
            ("it's", r"'it'\''s'", r#""it's""#),
            ("'${env.A}’", r"''\''${env.A}’'", "'''${env.A}’’'"),
        ] {
            assert_eq!(Shell::Posix.quoted(word), posix);
            assert_eq!(Shell::Windows.quoted(word), windows);
        }
    }

    #[test]
    fn a_program_that_a_package_manager_started_is_named_with_it() {
        let named = |path, variable| program_at(Path::new(path), |name| name == variable);
        let from_npm = "/app/node_modules/mcp-conform-linux-x64/mcp-conform";
        let from_uvx = "/cache/uv/archive-v0/x/bin/mcp-conform";
        assert_eq!(named(from_npm, "npm_execpath"), "npx mcp-conform");
        assert_eq!(named(from_uvx, "UV"), "uvx mcp-conform");
        assert_eq!(named("/a/.venv/bin/x", "UV"), "uv run mcp-conform");
        // It was installed for good, and a script of the project calls it.
        assert_eq!(named(from_npm, ""), "mcp-conform");
        assert_eq!(named("/usr/bin/x", "npm_execpath"), "mcp-conform");
    }
}
