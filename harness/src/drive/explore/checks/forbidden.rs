//! Calls that a tool's schema forbids, which it must refuse.

use super::forbidden_arguments::{ArgumentFlaw, ForbiddenCall, ValidArguments};
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::{Call, Verdict};
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::words::has_word;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::refusal::Refusal;
use crate::drive::explore::world::draft::{Aim, Draft};
use crate::drive::explore::world::learn::Lesson;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::safety::selects;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::model::finding::Finding;
use crate::talk::session::throttling;
use std::rc::Rc;

/// At most one call in this many is a forbidden one.
const CALLS_FOR_EACH_FORBIDDEN: usize = 5;
/// Two refusals that are this alike differ only in a count, a time or an id.
const SAME_REASON: f64 = 0.6;

/// How far the forbidden calls of one tool have come.
#[derive(Default)]
struct Tried {
    passed: usize,
    /// More were due after the last that was sent.
    has_more: bool,
    /// One call is enough to show that a flaw gets through, and each further one may write.
    shown: Vec<ArgumentFlaw>,
    was_refused: bool,
    /// The latest refusal, unless it was a rate limit's.
    last_refusal: Option<Refusal>,
    /// That refusal names the argument with the flaw.
    names_the_flaw: bool,
}

impl Explorer<'_> {
    pub async fn check_forbidden(&mut self, operation: &Rc<Operation>) -> Option<()> {
        if self
            .tool(operation)
            .judged
            .contains(&GeneratedCheck::ForbiddenArguments)
        {
            let form =
                "forbidden calls in a tool's further forms, such as the later branches of a union";
            self.settings.samples.note_unproven(form);
            return None;
        }
        let reached = self.recipes.get(&operation.number).cloned();
        let has_other_form = reached.is_none() && self.tool(operation).acceptance.is_accepted;
        let plain = reached
            .or_else(|| self.first_recipe(operation).ok())
            .filter(|_| !has_other_form)?;
        let mut tried = Tried::default();
        for _ in 0..self.budget.tests.div_ceil(CALLS_FOR_EACH_FORBIDDEN) {
            // The last of its tests is kept for the control.
            let budget = self.budget;
            let meter = &self.tool(operation).meter;
            if tried.passed > 0 && meter.tests_left(&budget) <= 1 {
                break;
            }
            let mark = self.knowledge.things.len();
            let is_over = self.send_forbidden(&plain, &mut tried).await.is_none();
            self.discard_since(mark).await;
            if is_over {
                break;
            }
        }
        let tool = self.tool(operation);
        tool.has_unsent_forbidden_calls =
            tried.has_more && tried.shown.is_empty() && tool.acceptance.is_accepted;
        let is_judged = if tried.shown.is_empty() {
            self.were_refused_for_flaws(&plain, &tried).await
        } else {
            Some(true)
        };
        let tool = self.tool(operation);
        if is_judged == Some(true) {
            tool.judged.insert(GeneratedCheck::ForbiddenArguments);
        } else if tool.is_throttled
            || (is_judged.is_some() && tried.was_refused && tool.acceptance.is_accepted)
        {
            let message = format!(
                "{} was tested only in part: it began to refuse every call, forbidden or not",
                operation.name()
            );
            let finding = Finding::warning(message)
                .kind("incomplete")
                .fix("raise its quota or rate limit, and run again");
            self.note(operation, GeneratedCheck::ForbiddenArguments, finding);
        }
        is_judged.map(drop)
    }

    /// A tool that has begun to refuse everything says the same to a valid call.
    /// None if that call could not be sent.
    async fn were_refused_for_flaws(&mut self, plain: &Recipe, tried: &Tried) -> Option<bool> {
        let Some(last) = &tried.last_refusal else {
            return Some(false);
        };
        if tried.names_the_flaw || !self.tool(&plain.operation).acceptance.is_accepted {
            return Some(true);
        }
        let mark = self.knowledge.things.len();
        let target = self.own_target(plain).await;
        let control = self.call(plain, &target, Use::Test).await;
        self.discard_since(mark).await;
        let is_alike =
            |refusal: &Refusal| strsim::sorensen_dice(&refusal.said(), &last.said()) >= SAME_REASON;
        Some(!control?.refusal().is_some_and(is_alike))
    }

    /// Each has new names, so that "exists already" hides no flaw. None if no more should be sent.
    async fn send_forbidden(&mut self, plain: &Recipe, tried: &mut Tried) -> Option<()> {
        let aim = Aim::at(&self.own_target(plain).await);
        let mut draft = self.draft(plain, &aim).await?;
        let full = self.draft(&with_paging(self.fullest(plain)), &aim).await?;
        let valid = ValidArguments {
            operation: &plain.operation,
            validator: &plain.operation.definition.lax,
            minimal: &draft.arguments,
            full: &full.arguments,
            kept: self.kept_places(&full),
        };
        if tried.passed == 0 {
            self.note_untried(&valid);
        }
        let calls = valid.calls().into_iter().enumerate().skip(tried.passed);
        let mut due = calls.filter(|(_, call)| !tried.shown.contains(&call.flaw));
        let next = due.next();
        tried.has_more = due.next().is_some();
        let (number, forbidden) = next?;
        tried.passed = number + 1;
        draft.arguments = forbidden.arguments.clone();
        let call = self.send_unlearned(draft, Use::Test).await?;
        tried.was_refused |= call.refusal().is_some();
        if let Some(refusal) = call.refusal() {
            let is_limit = throttling::speaks_of_it(&refusal.words);
            tried.last_refusal = (!is_limit).then(|| refusal.clone());
            tried.names_the_flaw = has_word(&refusal.said(), &forbidden.argument.to_lowercase());
        }
        if call.is_accepted() {
            self.knowledge.learn(&Lesson {
                draft: &call.draft,
                reading: &call.reading,
                step: &call.step,
            });
        }
        if let Some((finding, due)) = forbidden.finding(&call) {
            tried.shown.push(forbidden.flaw);
            let steps = Sequence::of([&call.step])
                .expecting(&call.step, due)
                .as_case(&self.settings.tmp);
            self.note(
                &plain.operation,
                GeneratedCheck::ForbiddenArguments,
                finding.reproduction(steps),
            );
        }
        (!matches!(call.verdict, Verdict::Lost(Diagnosis::Hang, _))).then_some(())
    }

    fn note_untried(&self, valid: &ValidArguments<'_>) {
        let samples = &self.settings.samples;
        if valid.keeps_a_bounded_value() {
            samples.note_unproven(
                "values out of bounds for ids, paths and addresses, which are unsafe to send",
            );
        }
        if valid.has_untried_inner_rule() {
            samples.note_unproven(
                "rules such as `not`, `if` or `propertyNames` inside a tool's parameter",
            );
        }
        if valid.has_rules_across_parameters() && valid.forbidden_combinations().is_empty() {
            samples.note_unproven(
                "a rule across a tool's parameters, since no call was found that breaks it",
            );
        }
    }

    /// What ties a writer to this run's things is never changed or left out: without it, or with
    /// an empty one, the call could be about all of them.
    fn kept_places(&self, draft: &Draft) -> Vec<String> {
        let operation = &draft.recipe.operation;
        let is_kept = |(number, source): &(&usize, &Source)| {
            let parameter = draft.parameter(**number);
            let picks = selects(&self.knowledge, operation, parameter)
                || matches!(
                    parameter.meaning,
                    Meaning::Passage | Meaning::Position | Meaning::Sql | Meaning::Given
                );
            let names_a_new_thing =
                operation.role().makes() && source.is_fresh() && parameter.meaning != Meaning::Path;
            parameter.meaning == Meaning::Address
                || !operation.role().reads()
                    && (picks && !names_a_new_thing || operation.role().spoils())
        };
        let kept = draft.recipe.sources.iter().filter(is_kept);
        kept.map(|(number, _)| draft.parameter(*number).at.clone())
            .collect()
    }
}

/// Other checks leave these out, since they would hide items.
fn with_paging(mut recipe: Recipe) -> Recipe {
    let operation = Rc::clone(&recipe.operation);
    for (number, parameter) in operation.parameters.iter().enumerate() {
        if parameter.meaning.is_paging() && !recipe.has(number) {
            recipe = recipe.with_value(number, parameter.sample.clone());
        }
    }
    recipe
}

impl ForbiddenCall {
    /// What is wrong with the reply to this call, which should be a refusal.
    fn finding(&self, call: &Call) -> Option<(Finding, Due)> {
        let tool = call.draft.recipe.operation.name();
        let description = &self.description;
        let (finding, due) = match &call.verdict {
            Verdict::Lost(diagnosis, loss) => {
                let message = format!("a call of {tool} {description} {}", diagnosis.what());
                let finding = Finding::error(message).kind(diagnosis.name());
                (loss.shown_in(finding), Due::AnyReply)
            }
            _ if call.result.is_null() => return None,
            _ => {
                let message =
                    format!("{tool} accepts a call {description}, which its inputSchema forbids");
                let name = self.flaw.name();
                (
                    Finding::new(self.flaw.level(), message)
                        .kind(name)
                        .cause(name),
                    Due::Refusal,
                )
            }
        };
        Some((finding.detail("sent", text::brief(&self.arguments)), due))
    }
}
