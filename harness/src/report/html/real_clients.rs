//! What the page says of each client that `--through` ran.

use crate::base::order::Order as _;
use crate::base::text;
use crate::model::grid::Standing;
use crate::model::observed::{ClientRun, LossCause, Notation, Offering, Reach, ToolSeen};
use indexmap::IndexSet;
use std::cmp::Reverse;

const MOST_CULPRITS: usize = 6;
const MOST_REMARKS: usize = 4;
const REMARK_CHARACTERS: usize = 300;

pub(super) struct ClientPart<'a> {
    pub label: String,
    pub standing: Standing,
    /// One sentence on how far it came.
    pub outcome: String,
    /// Worst first.
    pub tools: Vec<SeenRow<'a>>,
}

/// What became of one tool.
pub(super) struct SeenRow<'a> {
    pub tool: &'a str,
    pub standing: Standing,
    /// The name that the model was given, if it was given the tool.
    pub offered_as: Option<&'a str>,
    pub arguments: String,
    pub results: String,
    pub remarks: Vec<String>,
}

pub(super) fn part(run: &ClientRun) -> ClientPart<'_> {
    let mut tools: Vec<SeenRow<'_>> = run.tools.iter().map(row).collect();
    tools.order_by(|row| Reverse(row.standing));
    let standing = match &run.reach {
        Reach::Ran => tools
            .first()
            .map_or(Standing::NotJudged, |row| row.standing),
        Reach::ServerLost(_) => Standing::Broken,
        Reach::NotRun(_) => Standing::NotJudged,
    };
    ClientPart {
        label: run.label(),
        standing,
        outcome: outcome(run, &tools),
        tools,
    }
}

fn outcome(run: &ClientRun, rows: &[SeenRow<'_>]) -> String {
    let cause = match &run.reach {
        Reach::Ran => {
            let offered = rows.iter().filter(|row| row.offered_as.is_some()).count();
            let listed = text::count(rows.len(), "tool");
            let mut said = format!("offered {offered} of {listed} to the model");
            if run.tools.iter().any(is_in_typescript) {
                said += ", declared in TypeScript";
            }
            return said;
        }
        Reach::NotRun(obstacle) => return obstacle.problem.clone(),
        Reach::ServerLost(loss) => &loss.cause,
    };
    match cause {
        LossCause::Tools { culprits, .. } => {
            let names = culprits.iter().map(|culprit| &culprit.tool);
            let names = text::list(names, MOST_CULPRITS);
            format!("lost every tool, because of {names}")
        }
        LossCause::WholeList => "lost every tool".to_owned(),
        LossCause::Revision => "speaks none of the server's revisions".to_owned(),
    }
}

fn is_in_typescript(seen: &ToolSeen) -> bool {
    matches!(&seen.offering, Offering::Offered { notation, .. } if *notation == Notation::Typescript)
}

fn row(seen: &ToolSeen) -> SeenRow<'_> {
    let mut remarks: IndexSet<&str> = IndexSet::new();
    let mut offered_as = None;
    match &seen.offering {
        Offering::Offered { name, changes, .. } => {
            offered_as = Some(name.as_str());
            remarks.extend(changes.iter().map(|change| change.message.as_str()));
        }
        Offering::Absent(why) => remarks.extend([why.message.as_str()]),
        Offering::Withheld => remarks.extend(["it asks to be kept from the model"]),
    }
    for call in &seen.calls {
        let deviations = call.deviations();
        remarks.extend(deviations.map(|deviation| deviation.message.as_str()));
    }
    remarks.extend(seen.untested.as_deref());
    let remarks = remarks.iter().take(MOST_REMARKS);
    SeenRow {
        tool: &seen.tool,
        standing: seen.standing(),
        offered_as,
        arguments: fates(seen.calls.iter().map(|call| call.arguments.fate.into())),
        results: fates(seen.calls.iter().map(|call| call.result.fate.into())),
        remarks: Vec::from_iter(remarks.map(|said| text::clip(said, REMARK_CHARACTERS))),
    }
}

/// "intact, changed".
fn fates(of_calls: impl Iterator<Item = &'static str>) -> String {
    let distinct: IndexSet<&str> = of_calls.collect();
    if distinct.is_empty() {
        return "no call".to_owned();
    }
    Vec::from_iter(distinct).join(", ").replace('-', " ")
}
