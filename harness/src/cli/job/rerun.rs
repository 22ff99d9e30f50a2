//! The command that runs one case again.

use crate::base::secrets::redact;
use crate::cli::args::{RunArgs, TargetArgs};
use crate::cli::target::{header_without_value, written_oauth_options};
use crate::model::results::CaseResult;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

/// What a shell takes literally, beside letters and digits.
const PLAIN_PUNCTUATION: &str = "-_./:=@+,";

/// `flags` are as they were typed: what came from the config will come from it again.
pub(super) fn command(flags: &RunArgs, result: &CaseResult, seed: u64) -> String {
    let mut line = ShellLine(String::from("mcp-conform run"));
    // A case that watches the others has nothing to see without them.
    // One about a real client replays their results.
    let needs_other_cases = result.role.watches() || result.about.real_client.is_some();
    if !needs_other_cases {
        line.word(&result.about.id);
        line.word("--exact");
    }
    if flags.no_builtin {
        line.word("--no-builtin");
    }
    if flags.target.no_config {
        line.word("--no-config");
    }
    if flags.deny_warnings {
        line.word("--deny-warnings");
    }
    if needs_other_cases || !result.about.builtin {
        line.paths("--cases", &flags.cases);
    }
    line.option("--profile", &flags.profile);
    line.option("--through", &flags.through);
    line.option("--protocol", &flags.target.protocol);
    line.option("--call", &flags.call);
    line.option("--max-calls", flags.max_calls);
    line.seconds("--call-time", flags.call_time);
    if result.is_of_coverage() {
        line.option("--min-coverage", flags.min_coverage);
    }
    line.pairs("--var", &flags.var);
    line.option("--seed", [seed]);
    add_limits(&mut line, &flags.target);
    add_server(&mut line, &flags.target);
    line.0
}

fn add_limits(line: &mut ShellLine, target: &TargetArgs) {
    line.seconds("--timeout", target.timeout);
    line.seconds("--start-timeout", target.start_timeout);
    line.option("--max-bytes", target.max_bytes);
    line.option("--max-pages", target.max_pages);
    line.option("--max-tools", target.max_tools);
    line.option("--max-values", target.max_values);
    line.option("--max-schema-nodes", target.max_schema_nodes);
}

fn add_server(line: &mut ShellLine, target: &TargetArgs) {
    line.paths("--config", &target.config);
    line.paths("--mcp-config", &target.mcp_config);
    line.option("--server", target.server());
    line.paths("--tools", &target.tools);
    line.option("--url", &target.url);
    for header in &target.header {
        line.option("--header", [header_without_value(header)]);
    }
    if target.oauth.is_wanted() {
        line.word("--oauth");
    }
    for (name, value) in written_oauth_options(&target.oauth) {
        line.option(&format!("--oauth-{name}"), [value]);
    }
    line.paths("--ca-file", &target.ca_file);
    line.pairs("--env", &target.env);
    line.paths("--cwd", &target.cwd);
    if !target.command.is_empty() {
        line.redacted_word("--");
        for word in &target.command {
            line.redacted_word(word);
        }
    }
}

/// A command that can be pasted into a POSIX shell.
struct ShellLine(String);

impl ShellLine {
    fn word(&mut self, word: &str) {
        self.0.push(' ');
        self.0 += &quoted(word);
    }

    fn redacted_word(&mut self, word: &str) {
        self.word(&redact(word));
    }

    /// Adds `flag VALUE` for each value, and so nothing for `None` or an empty list.
    fn option(&mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) {
        for value in values {
            self.redacted_word(flag);
            self.redacted_word(&value.to_string());
        }
    }

    fn paths<'a>(&mut self, flag: &str, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.option(flag, paths.into_iter().map(|path| path.display()));
    }

    fn pairs(&mut self, flag: &str, pairs: &[(String, String)]) {
        let values = pairs.iter().map(|(name, value)| format!("{name}={value}"));
        self.option(flag, values);
    }

    fn seconds(&mut self, flag: &str, time: Option<Duration>) {
        self.option(flag, time.map(|time| time.as_secs_f64()));
    }
}

fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

fn is_plain(character: char) -> bool {
    character.is_alphanumeric() || PLAIN_PUNCTUATION.contains(character)
}
