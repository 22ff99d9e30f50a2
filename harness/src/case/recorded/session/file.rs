//! The case file of a conversation: one case for each server and revision in it.

use super::selection;
use super::steps::{self, Sides, WrittenStep};
use super::tools::Tools;
use crate::base::files::{self, Layout};
use crate::base::json::{Json, json};
use crate::base::secrets::{redact, redact_json};
use crate::base::text;
use crate::case::recorded::known::Known;
use crate::case::recorded::requires::{Needs, Offered};
use crate::case::step::ANY_REPLY;
use crate::model::revision::Revision;
use crate::talk::dialogue::{Call, Connection};
use indexmap::IndexMap;

const LINE_WIDTH: usize = 100;
const NOTHING_RECORDED: &str =
    "Nothing was recorded: the client sent no request that a case can repeat.";
const STANDING_ROOTS: &str = "Left out: the roots that the client gave outside any call. Give the server those folders \
    in its command.";

/// A conversation, as far as it has come.
pub(crate) struct Session<'a> {
    pub calls: &'a [Call],
    pub connections: &'a [Connection],
    /// Whether a call with no reply may still get one, or would have, had the client stayed.
    pub is_cut_off: bool,
}

#[derive(Clone)]
pub(crate) struct Naming {
    /// Of the first case. Others get `-2` and so on.
    pub id: String,
    /// Where the calls come from, for the file's comment: `Imported from mcp.log`.
    pub origin: String,
    pub known: Known,
}

pub(crate) struct CaseText {
    pub text: String,
    pub steps: usize,
    /// Whether any step is more than a list.
    pub has_calls: bool,
    /// The steps that take any reply, since none was seen.
    pub unanswered: usize,
    /// The log has requests alone, so each step is only expected to succeed.
    pub lacks_replies: bool,
    /// The variables that must be set for it to run.
    pub env: Vec<String>,
}

/// What the calls of one case share: the server's label and name, and the revision.
type CaseKey<'a> = (&'a str, Option<&'a str>, Option<Revision>);

impl<'a> Session<'a> {
    pub fn to_case_file(&self, naming: &Naming) -> CaseText {
        let mut cases = Vec::new();
        let mut layout = Layout::new(LINE_WIDTH);
        let mut steps = 0;
        let (calls, cut_off) = self.repeatable_calls();
        for group in self.grouped(&calls).into_values() {
            let tools = Tools::of(&group);
            let written = steps::write(&group, &tools, &naming.known, self.sides());
            if written.is_empty() {
                continue;
            }
            steps += written.len();
            let id = match cases.len() {
                0 => naming.id.clone(),
                earlier => format!("{}-{}", naming.id, earlier + 1),
            };
            let listed =
                with_expectations(written, &format!("/cases/{}", cases.len()), &mut layout);
            cases.push(case(
                id,
                listed,
                &tools,
                &self.connections[group[0].connection],
            ));
        }
        let mut comment = self.comment(naming, &calls, cut_off);
        if cases.is_empty() {
            comment += &format!("\n{NOTHING_RECORDED}");
            cases.push(stand_in(&naming.id));
        }
        let env = cases
            .iter()
            .flat_map(|case| case["requires"]["env"].items());
        let env = env.filter_map(Json::as_str).map(str::to_owned).collect();
        let all_steps = cases.iter().flat_map(|case| case["steps"].items());
        let unanswered = all_steps
            .filter(|step| step["fails"].as_str() == Some(ANY_REPLY))
            .count();
        let file = json!({"version": 1, "cases": cases});
        CaseText {
            text: files::to_yaml_with(&redact(&comment), &file, &layout),
            steps,
            unanswered,
            lacks_replies: steps > 0 && self.sides() == Sides::OnlyRequests,
            has_calls: calls.iter().any(|call| !selection::is_list(call)),
            env,
        }
    }

    fn sides(&self) -> Sides {
        let shows_server = |call: &Call| call.is_over() && !call.is_cancelled;
        if self.calls.iter().any(shows_server) {
            Sides::Both
        } else {
            Sides::OnlyRequests
        }
    }

    /// Also gives the number of calls at the end that were left out for want of a reply.
    fn repeatable_calls(&self) -> (Vec<&'a Call>, usize) {
        let mut calls: Vec<&Call> = self.calls.iter().collect();
        calls.retain(|call| selection::can_be_repeated(call, &self.connections[call.connection]));
        let count = calls.len();
        if self.is_cut_off {
            calls.retain(|call| call.is_over());
        }
        let cut_off = count - calls.len();
        (calls, cut_off)
    }

    fn grouped(&self, calls: &[&'a Call]) -> IndexMap<CaseKey<'a>, Vec<&'a Call>> {
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for &call in calls {
            let connection = &self.connections[call.connection];

            let key = (
                connection.label.as_str(),
                connection.server_name.as_deref(),
                connection.revision,
            );
            groups.entry(key).or_default().push(call);
        }
        groups
    }

    fn comment(&self, naming: &Naming, calls: &[&Call], cut_off: usize) -> String {
        let used = calls.iter().map(|call| &self.connections[call.connection]);
        let servers: indexmap::IndexSet<&str> = used
            .filter_map(|used| used.server_name.as_deref())
            .collect();
        let mut comment = naming.origin.clone();
        if !servers.is_empty() {
            comment += &format!(", with the server {}", text::list(servers, 5));
        }
        comment += match self.sides() {
            Sides::Both => ".\nIt expects what the server did then, right or wrong.",
            Sides::OnlyRequests => {
                ".\nNo reply was seen, so it expects only that each request succeeds."
            }
        };
        if cut_off > 0 {
            comment += &format!(
                "\nLeft out: {} that had no reply yet.",
                text::count(cut_off, "request")
            );
        }
        if self
            .connections
            .iter()
            .any(|connection| connection.has_standing_roots)
        {
            comment += &format!("\n{STANDING_ROOTS}");
        }
        comment
    }
}

/// The list of steps. Their notes go to `layout`.
fn with_expectations(written: Vec<WrittenStep>, case_at: &str, layout: &mut Layout) -> Json {
    let mut steps = Vec::new();
    for (
        position,
        WrittenStep {
            mut step,
            note,
            expect,
        },
    ) in written.into_iter().enumerate()
    {
        let at = format!("{case_at}/steps/{position}");
        layout.spread.insert(at.clone());
        layout
            .notes
            .extend(note.map(|note| (at.clone(), note.to_owned())));
        let mut expectations = Vec::new();
        for (index, line) in expect.into_iter().enumerate() {
            layout
                .notes
                .extend(line.note.map(|note| (format!("{at}/expect/{index}"), note)));
            expectations.push(line.expectation);
        }
        if !expectations.is_empty() {
            step.set("expect", expectations);
        }
        steps.push(step);
    }
    let mut steps = steps.into();
    redact_json(&mut steps);
    steps
}

fn case(id: String, steps: Json, tools: &Tools<'_>, connection: &Connection) -> Json {
    let mut needs = Needs::default();
    needs.add_steps(&steps);
    let mut case = json!({"id": id});
    if let Some(revision) = connection.revision {
        case.set("protocols", protocols(revision, &steps));
    }
    case.set("fresh", true);
    case.set("steps", steps);
    let offered = Offered {
        tool: &|name| tools.is_there_at_start(name),
        capability: &|name| declares(&connection.capabilities, name),
    };
    needs.write(&mut case, &offered);
    case
}

/// The revisions on which the same results can be expected. The two newest with a handshake differ
/// only in how a call is refused.
fn protocols(recorded: Revision, steps: &Json) -> Json {
    let has_error = steps.items().iter().any(|step| step.get("error").is_some());
    if recorded.is_modern() {
        json!({"from": (recorded.as_str())})
    } else if recorded == Revision::V2025_06_18 && !has_error {
        json!({"to": (Revision::NEWEST_LEGACY.as_str())})
    } else {
        json!({"to": (recorded.as_str())})
    }
}

/// Where the handshake was not seen, a server is taken to declare what it has served.
fn declares(capabilities: &Json, name: &str) -> bool {
    let declared = name.split('.').fold(capabilities, |outer, key| &outer[key]);
    capabilities.is_null() || !matches!(declared, Json::Null | Json::Bool(false))
}

/// A case file must hold a case.
fn stand_in(id: &str) -> Json {
    json!({
        "id": id,
        "requires": {"capabilities": ["tools"]},
        "title": "The server lists its tools",
        "steps": [{"request": "tools/list"}]
    })
}
