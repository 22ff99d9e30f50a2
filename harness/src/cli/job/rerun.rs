//! The commands that run one case again, or all of them.

use crate::base::secrets;
use crate::base::shell::{self, ShellLine};
use crate::cli::args::{RunArgs, TargetArgs};
use crate::cli::target::{header_without_value, written_oauth_options};
use crate::model::program::Program;
use crate::model::results::CaseResult;
use crate::run::baseline;

/// `flags` are as they were typed: what came from the config will come from it again.
pub(super) fn command(flags: &RunArgs, result: &CaseResult, seed: u64) -> String {
    let mut line = ShellLine::new(verb(flags));
    // A case that watches the others has nothing to see without them.
    // One about a real client replays their results.
    let needs_other_cases = result.role.watches() || result.about.real_client.is_some();
    if !needs_other_cases {
        line.word(&result.about.id);
        line.word("--exact");
    }
    if needs_other_cases || !result.about.builtin {
        line.paths("--cases", &flags.cases);
    }
    add_options(&mut line, flags);
    if result.findings.iter().any(baseline::is_of_stale_entry) {
        line.paths("--baseline", &flags.baseline);
    }
    if result.is_of_coverage() {
        line.option("--min-coverage", flags.min_coverage);
    }
    if flags.program.is_none() {
        line.option("--seed", [seed]);
    }
    add_limits(&mut line, &flags.target);
    add_server(&mut line, &flags.target);
    line.into_text()
}

/// The same cases and verdicts, with no file written.
pub(super) fn whole(flags: &RunArgs) -> String {
    let mut line = ShellLine::new(verb(flags));
    for filter in &flags.filters {
        line.redacted_word(filter);
    }
    if flags.exact {
        line.word("--exact");
    }
    line.option("--skip", &flags.skip);
    line.option("--tag", &flags.tag);
    line.paths("--cases", &flags.cases);
    add_options(&mut line, flags);
    line.option("--accept-sdk", &flags.accept_sdk);
    line.paths("--baseline", &flags.baseline);
    line.option("--min-coverage", flags.min_coverage);
    line.option("--seed", flags.seed);
    line.option("--jobs", flags.jobs);
    line.option("--concurrency", flags.concurrency);
    add_limits(&mut line, &flags.target);
    add_server(&mut line, &flags.target);
    line.into_text()
}

/// A command of this file, with `--verbose` after its verb.
pub(super) fn verbose(command: &str) -> String {
    let position = shell::program().split(' ').count() + 1;
    let mut words: Vec<&str> = command.splitn(position + 1, ' ').collect();
    words.insert(words.len().min(position), "--verbose");
    words.join(" ")
}

/// `fix`, on the same server.
pub(super) fn fixing(target: &TargetArgs) -> String {
    let mut line = ShellLine::new("fix");
    if target.no_config {
        line.word("--no-config");
    }
    add_limits(&mut line, target);
    add_server(&mut line, target);
    line.into_text()
}

pub(super) fn explaining(id: &str) -> String {
    let mut line = ShellLine::new("explain");
    line.word(id);
    line.into_text()
}

fn verb(flags: &RunArgs) -> &'static str {
    flags.program.map_or("run", Program::command)
}

fn add_options(line: &mut ShellLine, flags: &RunArgs) {
    if flags.no_builtin {
        line.word("--no-builtin");
    }
    if flags.target.no_config && flags.program.is_none() {
        line.word("--no-config");
    }
    if flags.deny_warnings {
        line.word("--deny-warnings");
    }
    line.option("--profile", &flags.profile);
    line.option("--through", &flags.through);
    line.option("--protocol", &flags.target.protocol);
    line.option("--call", &flags.call);
    line.option("--max-calls", flags.max_calls);
    line.seconds("--call-time", flags.call_time);
    line.option("--var", flags.var.iter().map(written_variable));
}

/// A secret one is read from the environment.
fn written_variable((name, value): &(String, String)) -> String {
    let hidden = secrets::redact(value);
    if hidden == format!("${{var.{name}}}") {
        format!("{name}={}", secrets::placeholder(name))
    } else {
        format!("{name}={hidden}")
    }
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
