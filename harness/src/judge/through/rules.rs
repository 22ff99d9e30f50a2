//! From what was seen of one client to the outcome of each `through/` rule.

use crate::case::check::ThroughCheck;
use crate::model::finding::{Finding, Level};
use crate::model::observed::{
    CallSeen, ClientRun, Deviation, LossCause, Obstacle, Offering, Reach, ResultFate, ServerLoss,
    ToolSeen,
};
use crate::model::outcome::Outcome;

/// `is_first` is true for the first of the client's rules that were selected. That one says so if
/// the client did not come as far as the tools, and the others are skipped.
pub(crate) fn outcome(check: ThroughCheck, run: &ClientRun, is_first: bool) -> Outcome {
    let client = run.label();
    match &run.reach {
        Reach::NotRun(obstacle) if is_first => not_run(&client, obstacle).into(),
        Reach::NotRun(_) => Outcome::skip(format!("{client} did not run")),
        Reach::ServerLost(loss) if is_first => server_lost(&client, loss).into(),
        Reach::ServerLost(_) => Outcome::skip(format!("{client} lost the server")),
        Reach::Ran => {
            let mut tally = Tally {
                client,
                findings: Vec::new(),
                seen: 0,
            };
            for tool in &run.tools {
                tally.add(check, tool);
            }
            Outcome::judged(tally.findings, tally.seen, subject(check))
        }
    }
}

fn subject(check: ThroughCheck) -> &'static str {
    match check {
        ThroughCheck::Server | ThroughCheck::Tools | ThroughCheck::Definitions => "tool",
        ThroughCheck::Calls | ThroughCheck::Arguments => "call",
        ThroughCheck::Results => "result",
    }
}

fn not_run(client: &str, obstacle: &Obstacle) -> Finding {
    let mut finding =
        Finding::unjudged(format!("{client} {}", obstacle.problem)).kind(obstacle.kind);
    finding.fix.clone_from(&obstacle.fix);
    with_output(finding, &obstacle.output)
}

fn server_lost(client: &str, loss: &ServerLoss) -> Vec<Finding> {
    let (kind, why) = match &loss.cause {
        LossCause::Tools {
            culprits,
            may_be_more,
        } => {
            let findings = culprits.iter().map(|culprit| {
                let tool = &culprit.tool;
                let message = format!("{client} loses every tool of the server because of {tool}");
                let mut finding = Finding::error(message).kind("culprit").tool(tool);
                if *may_be_more {
                    finding =
                        finding.detail("note", "the search stopped early; others may do it too");
                }
                with_output(finding, &culprit.output)
            });
            return findings.collect();
        }
        LossCause::WholeList => (
            "whole-list",
            "no single tool was found to cause it; look at the number of tools, their names \
             and the pages",
        ),
        LossCause::Revision => (
            "revision",
            "it speaks none of the revisions that were tested",
        ),
    };
    let message = format!("{client} loses every tool of the server: {why}");
    vec![with_output(
        Finding::error(message).kind(kind),
        &loss.output,
    )]
}

fn with_output(finding: Finding, output: &str) -> Finding {
    if output.is_empty() {
        finding
    } else {
        finding.detail("output", output)
    }
}

struct Tally {
    client: String,
    findings: Vec<Finding>,
    seen: usize,
}

impl Tally {
    fn add(&mut self, check: ThroughCheck, tool: &ToolSeen) {
        match (check, &tool.offering) {
            (ThroughCheck::Server, _) | (ThroughCheck::Tools, Offering::Offered { .. }) => {
                self.seen += 1;
            }
            (ThroughCheck::Tools, Offering::Absent(why)) => self.note(Level::Error, tool, why),
            (ThroughCheck::Definitions, Offering::Offered { changes, .. }) => {
                self.seen += 1;
                for change in changes {
                    self.note(Level::Warning, tool, change);
                }
            }
            _ => {}
        }
        for call in &tool.calls {
            self.add_call(check, tool, call);
        }
        if check == ThroughCheck::Calls
            && let Some(reason) = &tool.untested
        {
            let message = format!("{}, {}: {reason}", self.client, tool.tool);
            let finding = Finding::unjudged(message)
                .kind("not-called")
                .cause(reason)
                .fix("write a case that calls the tool, so that its call is replayed");
            self.findings.push(finding.tool(&tool.tool));
        }
    }

    fn add_call(&mut self, check: ThroughCheck, tool: &ToolSeen, call: &CallSeen) {
        let (level, deviations): (Level, &[Deviation]) = match check {
            ThroughCheck::Calls if call.reached_tool() => (Level::Error, &[]),
            ThroughCheck::Calls => (Level::Error, &call.arguments.deviations),
            ThroughCheck::Arguments if call.reached_tool() => {
                (Level::Warning, &call.arguments.deviations)
            }
            ThroughCheck::Results => match call.result.fate {
                ResultFate::NotSeen => return,
                ResultFate::Error => (Level::Error, &call.result.deviations),
                _ => (Level::Warning, &call.result.deviations),
            },
            _ => return,
        };
        self.seen += 1;
        for deviation in deviations {
            self.note(level, tool, deviation);
        }
    }

    fn note(&mut self, level: Level, tool: &ToolSeen, deviation: &Deviation) {
        let message = format!("{}, {}: {}", self.client, tool.tool, deviation.message);
        let mut finding = Finding::new(level, message)
            .tool(&tool.tool)
            .kind(deviation.kind)
            .cause(cause_of(deviation));
        finding.location.pointer.clone_from(&deviation.pointer);
        finding.evidence.details.clone_from(&deviation.details);
        self.findings.push(finding);
    }
}

/// Findings with one cause are shown as one, so each keyword that a schema loses is a cause.
fn cause_of(deviation: &Deviation) -> String {
    let pointer = deviation.pointer.as_deref().unwrap_or_default();
    let in_schema = pointer.strip_prefix("/inputSchema");
    match in_schema.and_then(|at| at.rsplit_once('/')) {
        Some((holder, keyword)) if !holder.ends_with("/properties") => {
            format!("{} {keyword}", deviation.kind)
        }
        _ => deviation.kind.to_owned(),
    }
}
