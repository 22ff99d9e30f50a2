//! Calls that are open at the same time each get their own answer, and lose no write.
//!
//! The control is the same calls one after another. Only what holds for those is asked of the
//! overlapping ones, so a tool that overwrites, or that gives nothing back, is never blamed.

use super::batch::Pace;
use super::confirm::Trial;
use crate::base::json::json;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::{Call, Verdict};
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::reading::paging;
use crate::drive::explore::views::View;
use crate::drive::explore::world::draft::Aim;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::model::finding::Finding;
use std::collections::HashMap;
use std::time::Duration;

pub(super) const CALLS_AT_ONCE: usize = 4;
/// Each try takes some twenty calls, and tools of one role mostly share their code.
const MOST_TOOLS_OF_A_ROLE: usize = 4;
const CROWD: usize = 12;
const MOST_WITNESSES: usize = 2;
pub(super) const SLOWEST: Duration = Duration::from_secs(2);

impl Explorer<'_> {
    pub async fn check_overlapping(&mut self, recipes: &[Recipe]) {
        let mut tried: HashMap<Role, usize> = HashMap::new();
        for recipe in recipes {
            let operation = &recipe.operation;
            let of_its_role = tried.entry(operation.role()).or_default();
            let is_quick = self.tool(operation).meter.usual_time() <= SLOWEST;
            if operation.role().spoils() || !is_quick || *of_its_role == MOST_TOOLS_OF_A_ROLE {
                continue;
            }
            *of_its_role += 1;
            let variants = self.variants(recipe);
            let trial = async |explorer: &mut Self| explorer.try_overlapping(&variants).await;
            self.confirm(operation, GeneratedCheck::OverlappingCalls, trial)
                .await;
        }
        if self.focus.includes(GeneratedCheck::OverlappingCalls) {
            self.send_a_crowd(recipes).await;
        }
    }

    /// A pool of workers may drop what it has no room for, and a few calls do not fill one.
    async fn send_a_crowd(&mut self, recipes: &[Recipe]) -> Option<()> {
        let is_fit = |recipe: &&Recipe| {
            let tool = self.tools.get(recipe.operation.name());
            recipe.operation.role().reads()
                && tool.is_some_and(|tool| {
                    let has_lost_calls = tool
                        .findings
                        .iter()
                        .any(|(check, _)| *check == GeneratedCheck::OverlappingCalls);
                    tool.judged.contains(&GeneratedCheck::OverlappingCalls) && !has_lost_calls
                })
        };
        let reader = recipes.iter().find(is_fit)?;
        let draft = self.draft(reader, &Aim::default()).await?;
        let calls = self.send_batch(vec![draft; CROWD], Pace::Together).await?;
        self.note_lost_server(&calls);
        Some(())
    }

    /// One recipe for each call. Updates each set another text, so that none overwrites another.
    fn variants(&self, plain: &Recipe) -> Vec<Recipe> {
        let full = self.full_recipe_of(plain);
        let parameters = &plain.operation.parameters;
        let mut fields: Vec<usize> = full.sources.keys().copied().collect();
        fields.retain(|field| full.sources[field].is_fresh() && !parameters[*field].is_required());
        if plain.operation.role() != Role::Update || fields.len() < 2 {
            return vec![plain.clone(); CALLS_AT_ONCE];
        }
        let bare = fields
            .iter()
            .fold(plain.clone(), |recipe, field| recipe.without(*field));
        let single = fields.iter().map(|field| bare.with_part_of(&full, *field));
        single.take(CALLS_AT_ONCE).collect()
    }

    async fn try_overlapping(&mut self, variants: &[Recipe]) -> Option<Trial> {
        let control = self.call_each(variants, Pace::InTurn).await?;
        if !control.iter().all(Call::is_accepted) {
            return None;
        }
        let witnesses = self.views_of_all(&control).await.unwrap_or_default();
        let calls = self.call_each(variants, Pace::Together).await?;
        if self.note_lost_server(&calls) {
            return None;
        }
        if control.iter().all(|call| self.has_own_answer(call))
            && let Some(trial) = self.mixed_up(&calls)
        {
            return Some(trial);
        }
        if self.have_distinct_ids(&control) && !self.have_distinct_ids(&calls) {
            let finding = overlap_finding(&calls, "get the same id")?.kind("same-id");
            let sequence = Sequence::of(calls.iter().map(|call| &call.step));
            return Some(Trial::Suspect(Box::new(sequence.shown_in(finding, &[]))));
        }
        for view in &witnesses {
            if let Some(suspect @ Trial::Suspect(_)) = self.lost_write(&calls, view).await {
                return Some(suspect);
            }
        }
        Some(Trial::Sound)
    }

    /// Readers each ask for a thing of their own. Writers all work on one.
    async fn call_each(&mut self, variants: &[Recipe], pace: Pace) -> Option<Vec<Call>> {
        let mut drafts = Vec::new();
        let mut target = Vec::new();
        for recipe in variants {
            if drafts.is_empty() || recipe.operation.role().reads() {
                target = self.fresh_target(recipe).await?;
            }
            drafts.push(self.draft(recipe, &Aim::at(&target)).await?);
        }
        self.send_batch(drafts, pace).await
    }

    /// A hang or a crash needs no second try.
    pub(super) fn note_lost_server(&mut self, calls: &[Call]) -> bool {
        let lost = calls.iter().find_map(|call| match &call.verdict {
            Verdict::Lost(diagnosis, loss) => Some((call, diagnosis, loss)),
            _ => None,
        });
        let Some((call, diagnosis, loss)) = lost else {
            return false;
        };
        let operation = &call.draft.recipe.operation;
        let message = format!(
            "a call of {} that overlaps with others {}, although the same calls work in turn",
            operation.name(),
            diagnosis.what()
        );
        let finding = loss.shown_in(Finding::error(message).kind(diagnosis.name()));
        let steps = calls.iter().map(|call| &call.step);
        let sequence = steps.clone().fold(Sequence::of(steps), |sequence, step| {
            sequence.expecting(step, Due::AnyReply)
        });
        let finding = self.proving_overlap(finding, &sequence, calls);
        self.note(operation, GeneratedCheck::OverlappingCalls, finding);
        true
    }

    /// What only the answer to this call should have. A call that changes a shared thing may
    /// rightly answer with what another has written, and so has none.
    fn own_markers(&self, call: &Call) -> Vec<String> {
        let target = self.knowledge.target(&call.draft);
        match target {
            Some(thing) if call.draft.recipe.operation.role().reads() => {
                self.knowledge.things[thing].markers.clone()
            }
            Some(_) if call.made.is_none() => Vec::new(),
            _ => call.draft.markers(),
        }
    }

    fn has_own_answer(&self, call: &Call) -> bool {
        let markers = self.own_markers(call);
        markers.iter().any(|marker| call.reading.mentions(marker))
    }

    fn mixed_up(&self, calls: &[Call]) -> Option<Trial> {
        let all: Vec<String> = calls
            .iter()
            .flat_map(|call| self.own_markers(call))
            .collect();
        let (wrong, foreign) = calls
            .iter()
            .filter(|call| !self.has_own_answer(call))
            .find_map(|call| Some((call, all.iter().find(|marker| call.shows(marker))?)))?;
        let finding = overlap_finding(calls, "get one another's answers")?.kind("answers-mixed-up");
        let sequence = Sequence::of(calls.iter().map(|call| &call.step))
            .expecting(&wrong.step, Due::NoMention(foreign.clone()));
        Some(Trial::Suspect(Box::new(
            self.proving_overlap(finding, &sequence, calls),
        )))
    }

    fn have_distinct_ids(&self, calls: &[Call]) -> bool {
        let made = calls.iter().filter_map(|call| call.made);
        let ids: Vec<_> = made
            .filter_map(|thing| self.knowledge.things[thing].handles.get("id"))
            .map(|id| &id.value)
            .collect();
        (1..ids.len()).all(|later| !ids[..later].contains(&ids[later]))
    }

    /// The markers that a call has sent, and the ids of what it has made.
    fn signs_of(&self, write: &Call) -> Vec<String> {
        match write.made {
            Some(thing) => self.knowledge.things[thing].signs(),
            None => write.draft.markers(),
        }
    }

    fn shows_write(&self, read: &Call, write: &Call) -> bool {
        self.signs_of(write).iter().any(|sign| read.shows(sign))
    }

    /// The readers that show what each of these calls has written. A write may reach an item, and
    /// be lost to the list that it is in.
    async fn views_of_all(&mut self, calls: &[Call]) -> Option<Vec<View>> {
        let first = calls.first()?;
        let signs = self.signs_of(first);
        let mut witnesses = Vec::new();
        if first.draft.recipe.operation.role().reads() || signs.is_empty() {
            return Some(witnesses);
        }
        'views: for view in self.views(&first.things(), &signs).await {
            if view.recipe.operation.keeps_history() || witnesses.len() == MOST_WITNESSES {
                continue;
            }
            for call in calls {
                let read = self.read(&view, &call.things()).await?;
                if !self.shows_write(&read, call) {
                    continue 'views;
                }
            }
            witnesses.push(view);
        }
        Some(witnesses)
    }

    /// A call that was refused, as a busy server may do, has promised nothing.
    async fn lost_write(&mut self, calls: &[Call], view: &View) -> Option<Trial> {
        for call in calls.iter().filter(|call| call.is_accepted()) {
            let read = self.read(view, &call.things()).await?;
            if self.shows_write(&read, call) {
                continue;
            }
            // Newer items may only have pushed it off the page.
            if !view.is_direct && may_be_cut(view, &read) {
                return None;
            }
            let what = format!(
                "succeed, but {} does not show all that they wrote",
                view.name()
            );
            let finding = overlap_finding(calls, &what)?.kind("write-lost");
            let mut signs = self.signs_of(call);
            let marker = if view.shows_only_ids {
                signs.pop()
            } else {
                signs.into_iter().next()
            }?;
            let sequence = Sequence::of(calls.iter().chain([&read]).map(|call| &call.step))
                .expecting(&read.step, Due::Mention(marker));
            return Some(Trial::Suspect(Box::new(
                self.proving_overlap(finding, &sequence, calls),
            )));
        }
        Some(Trial::Sound)
    }

    /// As [`Self::proving`], with `together` in one `parallel` step.
    pub(super) fn proving_overlap(
        &self,
        finding: Finding,
        sequence: &Sequence,
        together: &[Call],
    ) -> Finding {
        let mut steps = sequence.as_case(&self.settings.tmp)["steps"]
            .items()
            .to_vec();
        let start = together
            .first()
            .and_then(|call| sequence.position_of(&call.step));
        if let Some(start) = start.filter(|start| start + together.len() <= steps.len()) {
            let parallel: Vec<_> = steps.drain(start..start + together.len()).collect();
            steps.insert(start, json!({"parallel": parallel}));
        }
        sequence
            .shown_in(finding, &[])
            .reproduction(json!({"steps": steps}))
    }
}

/// `what` completes "overlapping calls of add_note ...".
pub(super) fn overlap_finding(calls: &[Call], what: &str) -> Option<Finding> {
    let tool = calls.first()?.draft.recipe.operation.name();
    let note = format!(
        "the {} calls of {tool} were sent at once; in turn they work",
        calls.len()
    );
    Some(Finding::warning(format!("overlapping calls of {tool} {what}")).detail("note", note))
}

/// Whether a list may be too long for its page. That of a new parent is not.
fn may_be_cut(view: &View, read: &Call) -> bool {
    let operation = &view.recipe.operation;
    if !view.recipe.links().is_empty()
        || view.recipe.has_passage()
        || paging::is_last(&read.reading)
    {
        return false;
    }
    let mut parameters = operation.parameters.iter();
    // "Shows the first 50" is a page too.
    parameters.any(|parameter| parameter.meaning.is_paging())
        || operation.definition.about.contains(char::is_numeric)
}
