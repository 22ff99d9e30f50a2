//! The state of one exploration, and the one way in which it sends.

use super::call::{Call, Verdict};
use super::exercised::{self, Exercised};
use super::focus::Focus;
use super::meaning::operation::Operation;
use super::meaning::role::Role;
use super::meter::{Budget, Use};
use super::reading::refusal::Refusal;
use super::reading::result::Reading;
use super::world::draft::Draft;
use super::world::knowledge::Knowledge;
use super::world::learn::Lesson;
use super::world::recipe::Recipe;
use super::world::safety;
use super::world::sequence::{Due, Sequence, Step};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::case::payload;
use crate::drive::roundtrip::channel;
use crate::drive::{Link, Settings};
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::judge::roundtrip::disguise;
use crate::judge::roundtrip::marker::Class;
use crate::judge::roundtrip::reply::{Loss, TripReply};
use crate::model::exchange::{Answer, Exchange};
use crate::model::finding::Finding;
use crate::talk::session::{Cause, Failure, LOG_LEVEL_KEY, Request};
use indexmap::IndexMap;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A value of such a length is written in pieces, as a network may deliver it.
const SENT_IN_PIECES: std::ops::Range<usize> = 8_000..20_000;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_FACTOR: u32 = 10;
/// A result is kept only to find the ids in it when a case is written.
const LARGEST_KEPT_TEXT: usize = 32 << 10;

pub(super) struct Explorer<'a> {
    pub link: &'a mut Link,
    pub settings: &'a Settings,
    pub operations: Vec<Rc<Operation>>,
    pub knowledge: Knowledge,
    /// By the number of the operation, the plainest call that it has accepted.
    pub recipes: BTreeMap<usize, Recipe>,
    /// As `recipes`, with every optional parameter that it takes.
    pub full_recipes: BTreeMap<usize, Recipe>,
    /// By a noun, the reader that tells the id of a new thing whose maker does not.
    pub id_readers: HashMap<String, Option<Recipe>>,
    /// By the number of an operation, the call that a thing needs before that works on it.
    pub preludes: HashMap<usize, Recipe>,
    /// The numbers of the operations that were seen to need none.
    pub works_on_new_things: HashSet<usize>,
    /// By the name of the tool, resource or prompt.
    pub tools: IndexMap<String, Exercised>,
    pub focus: Focus,
    pub budget: Budget,
    pub deadline: Instant,
    /// Why nothing more could be sent.
    pub stopped: Option<Failure>,
    /// Why the first tool that an HTTP status barred got no more calls.
    pub turned_away: Option<Failure>,
    /// A value that JSON does not promise to carry got no answer.
    pub was_ignored: bool,
    /// What is tested now gets only the calls that are left, and no warning if there are none.
    pub spends_leftovers: bool,
    pub steps_made: usize,
    pub slowest_answer: Duration,
}

impl Explorer<'_> {
    pub fn tool(&mut self, operation: &Operation) -> &mut Exercised {
        self.tools.entry(operation.name().to_owned()).or_default()
    }

    /// Each sort of fault is reported once for a tool.
    pub fn note(&mut self, operation: &Operation, check: GeneratedCheck, mut finding: Finding) {
        if operation.is_tool() {
            finding = finding.tool(operation.name());
        } else {
            // Only a tool is called, and only its result can have `isError`.
            finding.message = finding.message.replacen("a call of ", "a request for ", 1);
            let fix = finding.fix.take();
            finding.fix = fix.map(|fix| fix.replace("`isError`", "an error"));
        }
        let findings = &mut self.tool(operation).findings;
        if !findings
            .iter()
            .any(|(_, known)| known.message == finding.message)
        {
            findings.push((check, finding));
        }
    }

    pub fn proving(&self, finding: Finding, sequence: &Sequence) -> Finding {
        sequence.proving(finding, &self.settings.tmp)
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    pub fn may_call(&mut self, operation: &Operation, purpose: Use) -> bool {
        let budget = self.budget;
        let is_late = self.is_out_of_time() && purpose != Use::Cleanup;
        let has_stopped = self.stopped.is_some() && purpose != Use::Cleanup;
        let has_made_nothing = self.knowledge.things.is_empty();
        let tool = self.tool(operation);
        let is_allowed = tool.meter.allows(&budget, purpose);
        tool.meter.ran_out |= !is_allowed;
        // The further calls are for making and reading things, and there are none.
        let is_allowed = is_allowed
            && !(has_made_nothing && tool.meter.calls >= budget.tests && purpose == Use::Support);
        tool.was_cut_short |= is_late;
        let is_barred = (tool.is_throttled || tool.is_turned_away) && purpose != Use::Cleanup;
        is_allowed && !is_late && !has_stopped && !is_barred && !tool.is_broken()
    }

    /// As [`Self::send`], and a hang or a crash becomes a finding.
    pub async fn send_valid(&mut self, draft: Draft, purpose: Use) -> Option<Call> {
        let call = self.send(draft, purpose).await?;
        if let Verdict::Lost(diagnosis, loss) = &call.verdict {
            self.note_loss(&call, *diagnosis, loss);
        }
        Some(call)
    }

    fn note_loss(&mut self, call: &Call, diagnosis: Diagnosis, loss: &Loss) {
        let operation = &call.draft.recipe.operation;
        let message = format!(
            "a call of {} with plain, valid arguments {}",
            operation.name(),
            diagnosis.what()
        );
        let level = exercised::level(diagnosis, Class::Text, operation);
        let finding = Finding::new(level, message)
            .kind(diagnosis.name())
            .detail("sent", text::brief(&call.draft.arguments))
            .fix(diagnosis.fix());
        let sequence = Sequence::of([&call.step]).expecting(&call.step, Due::AnyReply);
        let mut finding = self.proving(loss.shown_in(finding), &sequence);
        // Its `sent` line says as much.
        finding
            .evidence
            .details
            .retain(|(label, _)| *label != "call" || !sequence.is_one_call());
        self.note(operation, GeneratedCheck::PayloadSurvived, finding);
        self.tool(operation).plain_losses.push(diagnosis);
    }

    /// None if it may not or cannot be sent. What a success has done is learned.
    pub async fn send(&mut self, draft: Draft, purpose: Use) -> Option<Call> {
        let mut call = self.send_unlearned(draft, purpose).await?;
        let operation = Rc::clone(&call.draft.recipe.operation);
        self.tool(&operation).note_answer(&call);
        if call.is_accepted() {
            let changes_no_thing = operation.role().reads()
                || operation.role() == Role::Other
                || (operation.definition.claims_read_only && !operation.role().spoils());
            if operation.is_tool() && changes_no_thing && call.draft.needs.is_empty() {
                let repeatable = &self.settings.repeatable_call;
                repeatable.offer(operation.name(), &call.draft.arguments);
            }
            let lesson = Lesson {
                draft: &call.draft,
                reading: &call.reading,
                step: &call.step,
            };
            call.made = self.knowledge.learn(&lesson);
        }
        Some(call)
    }

    /// For arguments that need not be valid.
    pub async fn send_unlearned(&mut self, draft: Draft, purpose: Use) -> Option<Call> {
        let operation = Rc::clone(&draft.recipe.operation);
        safety::check(&self.knowledge, &draft.recipe).ok()?;
        let purpose = match purpose {
            Use::Test if self.spends_leftovers => Use::Support,
            other => other,
        };
        if !self.may_call(&operation, purpose) {
            return None;
        }
        let (method, mut params) = operation.request(&draft.arguments);
        let is_modern = self.link.revision.is_modern();
        // One call of a tool that works shows what it does when no progress is asked for.
        let tool = self.tool(&operation);
        let is_without_token = tool.acceptance.is_accepted && !tool.has_run_without_token;
        // From 2026-07-28 a tool logs only for a call that asks.
        if is_without_token && is_modern && !std::mem::replace(&mut tool.was_asked_for_logs, true) {
            params.set("_meta", json!({(LOG_LEVEL_KEY): "debug"}));
        }
        let request = Request {
            is_without_token,
            ascii: draft.ascii,
            cleanup: purpose == Use::Cleanup,
            in_pieces: draft.new_values.iter().any(|new| {
                new.value
                    .as_str()
                    .is_some_and(|text| SENT_IN_PIECES.contains(&text.len()))
            }),
            timeout: self.patience(&draft),
            ..Request::new(method, params)
        };
        let spare = self.spare(&request, &draft, purpose);
        let started = Instant::now();
        let reply = self.request(request, &draft).await;
        let is_answered = matches!(reply, TripReply::Result(_) | TripReply::Refused(_));
        let waited = if is_answered {
            started.elapsed()
        } else {
            Duration::ZERO
        };
        self.slowest_answer = self.slowest_answer.max(waited);
        let budget = self.budget;
        let tool = self.tool(&operation);
        tool.meter.count(&budget, purpose, waited);
        tool.has_run_without_token |= is_without_token && matches!(reply, TripReply::Result(_));
        let reply = Box::pin(self.confirmed(reply, spare, &draft, purpose)).await;
        self.call_of(draft, reply)
    }

    /// A server may drop what JSON does not promise to carry, and that only warns. So it is not
    /// worth the whole timeout, unless the server is slow anyway.
    fn patience(&self, draft: &Draft) -> Option<Duration> {
        let patience = (self.slowest_answer * PATIENCE_FACTOR).max(LEAST_PATIENCE);
        (!payload::is_interoperable(&draft.arguments)).then(|| patience.min(self.settings.timeout))
    }

    pub async fn request(&mut self, request: Request, draft: &Draft) -> TripReply {
        let generation = self.link.generation;
        // Every check awaits this, and each would hold a copy of the large future on the stack.
        let reply = match Box::pin(self.request_past_gateway(request, draft)).await {
            Ok(None) => TripReply::Stopped,
            Ok(Some(reply)) => match reply.success() {
                Some(result) => TripReply::Result(result.clone()),
                None => TripReply::Refused(reply.describe()),
            },
            Err(failure) => self.reply_of(failure, draft),
        };
        let has_restarted =
            self.link.generation != generation && self.knowledge.usable().next().is_some();
        if has_restarted || reply.has_ended_the_session() {
            self.knowledge.note_restart();
        }
        reply
    }

    fn reply_of(&mut self, failure: Failure, draft: &Draft) -> TripReply {
        let reply = channel::reply_of_failure(&failure, self.link);
        // Some JSON readers silently drop a message that they cannot parse.
        self.was_ignored |=
            failure.cause == Cause::Timeout && !payload::is_interoperable(&draft.arguments);
        if matches!(failure.cause, Cause::Busy | Cause::Denied) && self.link.is_open() {
            self.note_turned_away(&draft.recipe.operation, failure);
        } else if matches!(reply, TripReply::Stopped) {
            self.stopped.get_or_insert(failure);
        }
        reply
    }

    /// A gateway or a missing scope may bar one tool or resource, so the others are still tried.
    fn note_turned_away(&mut self, operation: &Operation, failure: Failure) {
        self.tool(operation).is_turned_away = true;
        if operation.is_tool() {
            self.turned_away.get_or_insert(failure);
        } else {
            let form = "the generated reads and prompts that an HTTP status turned away";
            self.settings.samples.note_unproven(form);
        }
    }

    /// None if nothing was sent.
    pub fn call_of(&mut self, draft: Draft, reply: TripReply) -> Option<Call> {
        let (verdict, result) = match reply {
            TripReply::Result(result) => match disguise::refusal_of(&draft.arguments, &result) {
                Some(words) => (Verdict::Refused(Refusal::new(&words, true)), result),
                None => (Verdict::Accepted, result),
            },
            TripReply::Refused(words) => {
                (Verdict::Refused(Refusal::new(&words, false)), Json::Null)
            }
            TripReply::Lost(diagnosis, loss) => (Verdict::Lost(diagnosis, loss), Json::Null),
            TripReply::Stopped => return None,
        };
        let reading = if matches!(verdict, Verdict::Accepted) {
            Reading::of(&result)
        } else {
            Reading::default()
        };
        let answer = match verdict {
            Verdict::Lost(..) => Answer::Missing,
            _ if result.is_null() => Answer::Other,
            _ if reading.text.len() > LARGEST_KEPT_TEXT => Answer::Success(Json::Null),
            _ => Answer::Success(result.clone()),
        };
        let step = self.step(&draft, answer);
        Some(Call {
            draft,
            step,
            verdict,
            result,
            reading,
            made: None,
        })
    }

    fn step(&mut self, draft: &Draft, answer: Answer) -> Rc<Step> {
        let operation = &draft.recipe.operation;
        let (method, params) = operation.request(&draft.arguments);
        let exchange = Exchange {
            method: method.to_owned(),
            params,
            calls_listed_tool: operation.is_tool(),
            answer,
        };
        self.steps_made += 1;
        Rc::new(Step {
            number: self.steps_made,
            exchange: Arc::new(exchange),
            markers: draft.markers(),
            needs: draft.needs.clone(),
        })
    }
}
