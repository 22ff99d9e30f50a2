//! What an exploration could not test.

use super::exercised::Exercised;
use super::phases::Thoroughness;
use super::reading::refusal::Refusal;
use crate::base::json::Json;
use crate::base::{secrets, text};
use crate::judge::roundtrip::wording;
use crate::model::finding::Finding;
use indexmap::IndexMap;

const MOST_NAMED_TOOLS: usize = 8;
const GIVE_ARGUMENTS: &str = "allow the tool that makes what it needs, or give arguments that work under [arguments] in mcp-conform.toml";

/// One finding for each tool that never worked, and one for all those that were cut short.
pub(super) fn findings(
    tools: &IndexMap<String, Exercised>,
    thoroughness: Thoroughness,
) -> Vec<Finding> {
    let tools = || tools.iter().filter(|(_, tool)| tool.is_tool);
    let mut findings: Vec<Finding> = tools()
        .filter_map(|(name, tool)| never_worked(name, tool))
        .collect();
    // A short pass has too few calls to blame a single tool.
    if thoroughness == Thoroughness::Short {
        let some_tool_works = tools().any(|(_, tool)| tool.acceptance.is_accepted);
        findings.retain(|_| !some_tool_works);
        return findings;
    }
    let late = tools().filter(|(_, tool)| tool.was_cut_short);
    let (uncalled, called): (Vec<_>, Vec<_>) = late.partition(|(_, tool)| tool.meter.calls == 0);
    let clauses = [("not reached", uncalled), ("tested only in part", called)]
        .into_iter()
        .filter(|(_, tools)| !tools.is_empty());
    let clauses: Vec<String> = clauses
        .map(|(label, tools)| format!("{label}: {}", names(tools.into_iter())))
        .collect();
    if !clauses.is_empty() {
        let message = format!(
            "the time for generated calls ran out; {}",
            clauses.join("; ")
        );
        findings.push(
            Finding::warning(message)
                .kind("out-of-time")
                .fix("raise --call-time, or allow fewer tools"),
        );
    }
    findings.extend(tools().filter_map(|(name, tool)| incomplete(name, tool)));
    findings
}

fn names<'a>(tools: impl Iterator<Item = (&'a String, &'a Exercised)>) -> String {
    text::list(tools.map(|(name, _)| name), MOST_NAMED_TOOLS)
}

fn never_worked(name: &str, tool: &Exercised) -> Option<Finding> {
    if tool.acceptance.is_accepted || tool.was_cut_short || !tool.plain_losses.is_empty() {
        return None;
    }
    let finding = match (&tool.acceptance.first_refused, &tool.withheld) {
        (Some((arguments, words)), _) => {
            let message =
                format!("{name} refused every generated call, so no result of it was checked");
            let finding = Finding::warning(message)
                .kind("never-accepted")
                .cause("never-accepted");
            finding
                .detail("sent", text::brief(arguments))
                .detail("answer", wording::answer(words))
                .fix(advice(arguments, words))
        }
        (None, Some(why)) => Finding::warning(format!("{name} was not called, because {why}"))
            .kind("withheld")
            .cause("withheld")
            .fix(GIVE_ARGUMENTS),
        (None, None) => return None,
    };
    Some(finding.tool(name))
}

fn advice(arguments: &Json, refusal: &str) -> &'static str {
    // A tool that takes the credentials as an argument needs that argument.
    let sends_a_secret = arguments
        .members()
        .any(|(name, _)| secrets::looks_secret(name));
    if Refusal::new(refusal, false).is_about_credentials() && !sends_a_secret {
        "give the server credentials for a test account, with --env or --header"
    } else {
        GIVE_ARGUMENTS
    }
}

fn incomplete(name: &str, tool: &Exercised) -> Option<Finding> {
    if tool.was_cut_short
        || tool.is_turned_away
        || !tool.acceptance.is_accepted
        || (tool.unsent.is_empty() && !tool.meter.ran_out && !tool.is_throttled)
    {
        return None;
    }
    let (why, fix) = if tool.is_throttled {
        (
            "a rate limit refused its calls".to_owned(),
            "raise the server's rate limit for the test",
        )
    } else if tool.meter.is_slow {
        (
            format!("its calls took {} s", tool.meter.waited.as_secs()),
            "raise --timeout; a tool gets twice that in all",
        )
    } else if tool.meter.ran_out {
        (
            "its budget of calls ran out".to_owned(),
            "raise --max-calls",
        )
    } else {
        (
            "it or its readers stopped answering, or began to refuse every call".to_owned(),
            "mend what stops it, and run again",
        )
    };
    let message = format!("{name} was tested only in part: {why}");
    Some(
        Finding::warning(message)
            .tool(name)
            .kind("incomplete")
            .cause(fix)
            .fix(fix),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn a_refusal_for_want_of_credentials_gets_its_own_advice() {
        assert!(advice(&json!({}), "401 Unauthorized").contains("--env"));
        assert_eq!(
            advice(&json!({"api_key": "a"}), "Unauthorized"),
            GIVE_ARGUMENTS
        );
        assert_eq!(advice(&json!({}), "no such note"), GIVE_ARGUMENTS);
    }
}
