//! The steps of one case, from the calls of a conversation.

use super::credentials::placeholders_in;
use super::repeats::{Chosen, is_poll, says_finished, unsteady_places, without_polls};
use super::selection::{is_list, own_params};
use super::tools::Tools;
use crate::base::json::{Json, json};
use crate::case::recorded::expect::{Captured, ClientValues, Line, Lines, ResultContext};
use crate::case::recorded::known::Known;
use crate::case::recorded::names::Words;
use crate::case::recorded::place::{ResultPlace, key_of};
use crate::case::recorded::recording::{Names, Recording};
use crate::case::recorded::trace::Doubtful;
use crate::case::template;
use crate::model::exchange::{Answer, Exchange};
use crate::talk::dialogue::Call;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

/// A replay may be this many times slower than the recording.
const SLOWDOWN: u32 = 3;
const SHORTEST_UNTIL: Duration = Duration::from_secs(10);
/// What `--timeout` is by default.
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
/// Where a log has no times.
const USUAL_CANCEL_AFTER: Duration = Duration::from_millis(100);
/// The member by which the items of each kind of list are known.
const LISTS: [(&str, &str); 4] = [
    ("tools", "name"),
    ("prompts", "name"),
    ("resources", "uri"),
    ("resourceTemplates", "uriTemplate"),
];

pub(super) struct WrittenStep {
    /// Without its `expect`.
    pub step: Json,
    pub note: Option<&'static str>,
    pub expect: Vec<Line>,
}

/// Which messages the log has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sides {
    Both,
    /// A missing reply then says nothing about the server.
    OnlyRequests,
}

struct StepWriter<'a> {
    chosen: Vec<Chosen<'a>>,
    tools: &'a Tools<'a>,
    has_made: Vec<bool>,
    recording: Recording,
    unsteady: HashMap<&'a str, HashSet<ResultPlace>>,
    said: ClientValues,
}

pub(super) fn write(
    calls: &[&Call],
    tools: &Tools<'_>,
    known: &Known,
    sides: Sides,
) -> Vec<WrittenStep> {
    let mut writer = StepWriter::new(calls, tools, known.clone());
    let positions = writer.recording.with_sources(&writer.worth_a_step());
    let names = writer.recording.names(&positions);
    let mut steps = Vec::new();
    let mut previous = None;
    for &position in &positions {
        if previous.is_some_and(|previous| writer.is_restart(previous, position, &positions)) {
            steps.push(WrittenStep {
                step: json!({"restart": true}),
                note: None,
                expect: Vec::new(),
            });
        }
        steps.push(writer.step(position, &names, sides));
        previous = Some(position);
    }
    steps
}

fn exchange_of(call: &Call, tools: &Tools<'_>) -> Arc<Exchange> {
    let answer = match call.success() {
        // Names, defaults and examples in a tool's definition are not minted.
        Some(list) if call.method() == "tools/list" => {
            Answer::Success(json!({"nextCursor": &list["nextCursor"]}))
        }
        Some(result) if has_ended(call) => Answer::Success(result.clone()),
        _ => Answer::Other,
    };
    Arc::new(Exchange {
        method: call.method().to_owned(),
        params: own_params(call),
        calls_listed_tool: tools.was_listed(call),
        answer,
    })
}

fn has_ended(call: &Call) -> bool {
    call.reply.is_some() && call.input_required().is_none()
}

impl<'a> StepWriter<'a> {
    fn new(calls: &[&'a Call], tools: &'a Tools<'a>, mut known: Known) -> Self {
        let chosen = without_polls(calls, tools);
        let mut has_made = Vec::new();
        for Chosen { call, .. } in &chosen {
            has_made.push(has_made.last() == Some(&true) || !tools.only_reads(call));
        }
        let placeholders: BTreeSet<String> = calls
            .iter()
            .flat_map(|call| placeholders_in(call.params()))
            .collect();
        for placeholder in placeholders {
            known.add_template(&placeholder, &placeholder);
        }
        let exchanges = chosen
            .iter()
            .map(|chosen| exchange_of(chosen.call, tools))
            .collect();
        Self {
            recording: Recording::traced(
                exchanges,
                known,
                Doubtful::Keep {
                    has_made: &has_made,
                },
            ),
            unsteady: unsteady_places(calls, tools),
            said: ClientValues::default(),
            chosen,
            tools,
            has_made,
        }
    }

    /// A client fetches lists by itself. One is kept if a call changed it, or if there is nothing else.
    fn worth_a_step(&self) -> Vec<usize> {
        let has_only_lists = self.chosen.iter().all(|chosen| is_list(chosen.call));
        let mut latest = HashMap::new();
        let mut worth = Vec::new();
        for (position, Chosen { call, .. }) in self.chosen.iter().enumerate() {
            if !is_list(call) {
                worth.push(position);
            } else if let Some(list) = call.success() {
                let items = listed_items(list);
                let is_news = match latest.insert((call.method(), own_params(call)), items.clone())
                {
                    Some(earlier) => earlier != items,
                    None => {
                        has_only_lists
                            || (self.has_made[position] && call.method() == "resources/list")
                    }
                };
                worth.extend(is_news.then_some(position));
            }
        }
        worth
    }

    /// Two clients at once are replayed on one connection.
    fn is_restart(&self, previous: usize, position: usize, all: &BTreeSet<usize>) -> bool {
        let connection_of = |position: &usize| self.chosen[*position].call.connection;
        if connection_of(&previous) == connection_of(&position) {
            return false;
        }
        let earlier: HashSet<usize> = all.range(..position).map(connection_of).collect();
        all.range(position..)
            .all(|later| !earlier.contains(&connection_of(later)))
    }

    fn step(&mut self, position: usize, names: &Names, sides: Sides) -> WrittenStep {
        let call = self.chosen[position].call;
        let mut step = self.recording.step(position, names);
        let mut captures = step.remove("capture").unwrap_or_else(Json::object);
        self.said.add(&own_params(call));
        for (_, answer) in &call.answers {
            self.said.add(answer);
        }
        if !call.answers.is_empty() {
            step.set("answers", answers(call));
        }
        let note = set_outcome(&mut step, call, sides);
        self.set_waits(&mut step, position);
        let lines = self.expectations(position, names);
        if let Some((name, at)) = lines.capture {
            captures.set(name, at);
        }
        if captures != Json::object() {
            step.set("capture", captures);
        }
        WrittenStep {
            step,
            note,
            expect: lines.lines,
        }
    }

    fn set_waits(&self, step: &mut Json, position: usize) {
        let call = self.chosen[position].call;
        if !has_ended(call) {
            return;
        }
        if let Some(since) = self.waiting_since(position) {
            let waited = call
                .ended_at
                .zip(since.sent_at)
                .map(|(end, start)| end.saturating_sub(start));
            let patience = waited.unwrap_or_default().saturating_mul(SLOWDOWN);
            step.set("until", patience.max(SHORTEST_UNTIL).as_secs());
        }
        // With answers, most of the time was a person's.
        let patience = call.duration().unwrap_or_default().saturating_mul(SLOWDOWN);
        if patience > USUAL_TIMEOUT && call.answers.is_empty() {
            step.set("timeout", patience.as_secs());
        }
    }

    /// The call with which a wait began, if this one ends it.
    /// A person may ask only once whether a job is done, long after a replay would.
    fn waiting_since(&self, position: usize) -> Option<&'a Call> {
        let Chosen {
            call,
            first_poll,
            is_unfinished,
        } = self.chosen[position];
        if first_poll.is_some() || !is_poll(call, self.tools) || is_unfinished {
            return first_poll;
        }
        let trace = &self.recording.trace;
        let mut sources = trace.uses[position]
            .iter()
            .map(|used| &self.chosen[trace.minted[used.minted].source]);
        let start = sources.find(|source| source.is_unfinished || says_finished(call))?;
        call.success().map(|_| start.call)
    }

    fn expectations(&self, position: usize, names: &Names) -> Lines {
        let call = self.chosen[position].call;
        let reply = call.error().or(call.result());
        let Some(reply) = reply.filter(|_| has_ended(call)) else {
            return Lines::default();
        };
        let steady = HashSet::new();
        let subject = call.tool().unwrap_or(call.method());
        let context = ResultContext {
            subject: Words::of(subject),
            only_reads: self.tools.only_reads(call),
            has_made: self.has_made[position],
            said: &self.said,
            known: &self.recording.known,
            captured: self.captured(position, names),
            unsteady: self.unsteady.get(subject).unwrap_or(&steady),
        };
        match listed_items(reply) {
            Some((key, items)) if is_list(call) => Lines::of_list(key, &items, &context),
            _ => Lines::of(reply, &context),
        }
    }

    fn captured<'b>(&'b self, position: usize, names: &'b Names) -> Vec<Captured<'b>> {
        let trace = &self.recording.trace;
        let mut captured = Vec::new();
        for (&index, name) in names {
            let minted = &trace.minted[index];
            if minted.source <= position {
                let sent = trace.uses[position]
                    .iter()
                    .find(|used| used.minted == index);
                captured.push(Captured {
                    name,
                    value: &minted.value,
                    place: (minted.source == position).then_some(&minted.origin.place),
                    sent_as: sent.map(|used| key_of(&used.at)),
                });
            }
        }
        captured
    }
}

/// The key of a list, and its items with nothing but their names.
fn listed_items(result: &Json) -> Option<(&'static str, Json)> {
    let (key, name) = LISTS
        .into_iter()
        .find(|(key, _)| result.get(key).is_some())?;
    let items = result[key]
        .items()
        .iter()
        .map(|item| json!({(name): &item[name]}));
    Some((key, items.collect()))
}

fn answers(call: &Call) -> Json {
    let mut answers = Json::object();
    for (capability, _) in &call.answers {
        let given = call.answers.iter().filter(|(other, _)| other == capability);
        let mut results: Vec<Json> = given.map(|(_, answer)| template::literal(answer)).collect();
        match results.len() {
            1 => answers.set(*capability, results.remove(0)),
            _ => answers.set(*capability, results),
        }
    }
    answers
}

/// Says how the step must end, and gives a note where that was not seen.
fn set_outcome(step: &mut Json, call: &Call, sides: Sides) -> Option<&'static str> {
    if call.is_cancelled {
        let delay = call.duration().unwrap_or_default().max(USUAL_CANCEL_AFTER);
        step.remove("fails");
        step.set("cancel_after", (delay.as_secs_f64() * 10.0).round() / 10.0);
        return None;
    }
    if sides == Sides::OnlyRequests {
        step.remove("fails");
        return None;
    }
    if !has_ended(call) {
        return Some("No reply to this was recorded, so any reply will do.");
    }
    if call.success().is_none() {
        step.set("fails", true);
    }
    if let Some(code) = call.error().and_then(|error| error["code"].as_i64()) {
        step.set("error", code);
    }
    None
}
