//! What the real clients did with each tool, for the JSON report.

use crate::base::json::{Json, json};
use crate::model::claim::Effect;
use crate::model::grid::Standing;
use crate::model::observed::{
    CallSeen, ClientRun, Deviation, LossCause, Offering, Reach, ToolSeen,
};
use crate::model::results::Report;

pub(super) fn to_json(report: &Report) -> Json {
    let runs = report.through.iter();
    runs.map(|run| client(run, &report.clients.tools)).collect()
}

fn client(run: &ClientRun, listed: &[String]) -> Json {
    let mut entry = json!({
        "client": &run.client,
        "title": &run.title,
        "version": run.version.as_ref(),
        "status": <&str>::from(&run.reach),
        "problem": null,
        "culprits": [],
        "tools": run.tools.iter().map(tool).collect::<Json>()
    });
    match &run.reach {
        Reach::Ran => {}
        Reach::NotRun(obstacle) => entry.set("problem", &obstacle.problem),
        Reach::ServerLost(loss) => {
            entry.set("tools", listed.iter().map(lost_tool).collect::<Json>());
            if let LossCause::Tools { culprits, .. } = &loss.cause {
                let names = culprits.iter().map(|culprit| &culprit.tool);
                entry.set("culprits", names.collect::<Json>());
            }
        }
    }
    entry
}

/// A tool of a server that the client lost.
fn lost_tool(name: &String) -> Json {
    json!({
        "tool": name,
        "verdict": Standing::Broken.as_str(),
        "effect": Effect::Server.as_str(),
        "offered": false,
        "name": null,
        "schema": null,
        "changes": [],
        "calls": []
    })
}

fn tool(seen: &ToolSeen) -> Json {
    let mut entry = lost_tool(&seen.tool);
    entry.set("verdict", seen.standing().as_str());
    entry.set("effect", seen.effect().map(Effect::as_str));
    entry.set("calls", seen.calls.iter().map(call).collect::<Json>());
    match &seen.offering {
        Offering::Offered {
            name,
            notation,
            changes,
        } => {
            entry.set("offered", true);
            entry.set("name", name);
            entry.set("schema", <&str>::from(notation));
            entry.set("changes", changes.iter().map(change).collect::<Json>());
        }
        Offering::Absent(why) => entry.set("changes", vec![change(why)]),
        Offering::Withheld => {}
    }
    if let Some(reason) = &seen.untested {
        entry.set("not_called", reason);
    }
    entry
}

fn call(seen: &CallSeen) -> Json {
    json!({
        "replayed": seen.replayed,
        "arguments": <&str>::from(seen.arguments.fate),
        "result": <&str>::from(seen.result.fate),
        "changes": seen.deviations().map(change).collect::<Json>()
    })
}

fn change(deviation: &Deviation) -> Json {
    json!({
        "kind": deviation.kind,
        "pointer": deviation.pointer.as_ref(),
        "message": &deviation.message
    })
}
