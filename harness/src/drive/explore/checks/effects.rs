//! A `readOnlyHint` or an `idempotentHint` that is untrue.
//!
//! The state is read three times. Nothing happens between the first two, which shows what changes
//! by itself. The call is made before the third.

use super::confirm::Trial;
use super::sight::Sight;
use crate::base::order::Order as _;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::changes::Facts;
use crate::drive::explore::views::View;
use crate::drive::explore::world::draft::{Aim, Draft};
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence, Step};
use crate::drive::explore::world::thing::ThingId;
use crate::judge::roundtrip::marker;
use crate::model::finding::Finding;
use std::rc::Rc;

const MOST_OBSERVERS: usize = 4;

/// How the thing that a tool reads is made. A read may wipe a field, or move a draft on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Filling {
    EveryField,
    Defaults,
    /// A read may use up what is in it.
    WithParts,
}

/// What a reader showed differently after a call.
struct Effect {
    reader: String,
    changed: String,
    /// What the last read shows if nothing has changed.
    due: Due,
    after: Call,
}

impl Explorer<'_> {
    pub async fn check_hints(&mut self, recipe: &Recipe, sight: &Sight) {
        let operation = &recipe.operation;
        if !operation.is_tool() {
            return;
        }
        if operation.definition.claims_read_only {
            for filling in [Filling::EveryField, Filling::Defaults, Filling::WithParts] {
                let trial = async |explorer: &mut Self| {
                    explorer.try_read_only(recipe, filling, sight).await
                };
                self.confirm(operation, GeneratedCheck::ReadOnlyHint, trial)
                    .await;
            }
        } else if operation.definition.claims_idempotent && !operation.role().reads() {
            // A toggle may show only with the default, and an append only with a list.
            let mut recipes = vec![self.full_recipe_of(recipe), recipe.clone()];
            recipes.dedup_by(|one, other| one.sources == other.sources);
            for recipe in &recipes {
                let trial = async |explorer: &mut Self| explorer.try_repeating(recipe, sight).await;
                self.confirm(operation, GeneratedCheck::IdempotentHint, trial)
                    .await;
            }
        }
    }

    async fn try_read_only(
        &mut self,
        recipe: &Recipe,
        filling: Filling,
        sight: &Sight,
    ) -> Option<Trial> {
        // A tool that names a thing is watched on that thing, whatever it lists of its contents.
        let listed = sight
            .listed_by(recipe)
            .filter(|_| recipe.links().is_empty());
        let recipe = listed.map_or(recipe, |(_, view)| &view.recipe);
        let noun = match listed {
            Some((noun, _)) => Some(noun.to_owned()),
            None => self.target_of(recipe).map(|(noun, _)| noun),
        };
        let things = match noun {
            Some(noun) if filling == Filling::Defaults => vec![self.make(&noun, &[]).await?],
            Some(noun) => vec![self.make_fully(&noun).await?],
            None => Vec::new(),
        };
        if filling == Filling::WithParts {
            let thing = *things.first()?;
            let parts = self.add_each_part(thing).await;
            if let Some(suspect) = self.try_reading_again(recipe, thing, &parts).await {
                return Some(suspect);
            }
            self.add_each_part(thing).await.first()?;
        }
        let draft = self.draft(recipe, &Aim::at(&things)).await?;
        let (call, effect) = self.effect_of(draft, &things, sight).await?;
        let Some(effect) = effect else {
            return call.is_accepted().then_some(Trial::Sound);
        };
        let tool = recipe.operation.name();
        let message = format!(
            "{tool} has `readOnlyHint: true`, but changes what {} shows",
            effect.reader
        );
        self.suspect_effect(
            Finding::warning(message).kind("not-read-only"),
            &[&call.step],
            &things,
            &effect,
        )
    }

    /// Calls each tool that adds to the thing.
    async fn add_each_part(&mut self, thing: ThingId) -> Vec<Call> {
        let mut adders = self.changers_of(&self.knowledge.things[thing].noun);
        adders.retain(|adder| adder.operation.role().makes());
        let mut parts = Vec::new();
        for adder in &adders {
            if let Some(part) = self.support(adder, &[thing]).await {
                self.knowledge.things[thing]
                    .history
                    .push(Rc::clone(&part.step));
                parts.push(part);
            }
        }
        parts
    }

    /// The tool itself may be the only one that shows what it uses up.
    async fn try_reading_again(
        &mut self,
        recipe: &Recipe,
        thing: ThingId,
        parts: &[Call],
    ) -> Option<Trial> {
        let operation = &recipe.operation;
        if recipe.links().is_empty()
            || HINTS
                .phrases
                .picks_by_chance
                .is_in(&operation.definition.about)
        {
            return None;
        }
        let first = self.support(recipe, &[thing]).await?;
        let mut markers = parts.iter().flat_map(|part| part.draft.markers());
        let marker = markers.find(|marker| first.shows(marker))?;
        let second = self.support(recipe, &[thing]).await?;
        if second.shows(&marker) {
            return None;
        }
        let message = format!(
            "{} has `readOnlyHint: true`, but takes away what it shows",
            operation.name()
        );
        let finding = Finding::warning(message).kind("not-read-only");
        self.suspect_after(finding, thing, &[&first, &second], Due::Mention(marker))
    }

    async fn try_repeating(&mut self, recipe: &Recipe, sight: &Sight) -> Option<Trial> {
        let target = self.fresh_target(recipe).await?;
        let first = self.support(recipe, &target).await?;
        let things = first.things();
        let (second, effect) = self.effect_of(first.draft.clone(), &things, sight).await?;
        let Some(effect) = effect else {
            return Some(Trial::Sound);
        };
        let tool = recipe.operation.name();
        let message = format!(
            "{tool} has `idempotentHint: true`, but the same call again changes what {} shows",
            effect.reader
        );
        self.suspect_effect(
            Finding::warning(message).kind("not-idempotent"),
            &[&first.step, &second.step],
            &things,
            &effect,
        )
    }

    /// None if no reader could watch.
    async fn effect_of(
        &mut self,
        draft: Draft,
        things: &[ThingId],
        sight: &Sight,
    ) -> Option<(Call, Option<Effect>)> {
        let observers = self.observers(&draft.recipe, things, sight);
        // The same arguments each time, since a reader may repeat a new word that it is sent.
        let mut questions = Vec::new();
        for view in &observers {
            questions.push(self.draft(&view.recipe, &Aim::at(things)).await?);
        }
        let first = self.ask_each(&questions).await?;
        let second = self.ask_each(&questions).await?;
        let call = self.send_valid(draft, Use::Support).await?;
        let third = self.ask_each(&questions).await?;
        let mut reads = first.into_iter().zip(second).zip(third);
        let effect = reads.find_map(|((control, before), after)| effect(&control, before, after));
        Some((call, effect))
    }

    /// The readers that show these things, and then the lists of anything else.
    fn observers(&self, watched: &Recipe, things: &[ThingId], sight: &Sight) -> Vec<View> {
        let nouns = things
            .iter()
            .map(|thing| self.knowledge.things[*thing].noun.as_str());
        let mut views: Vec<View> = nouns
            .flat_map(|noun| sight.current(noun))
            .cloned()
            .collect();
        // A reader of sizes and types shows no marker, and may still show a change.
        let is_about_one = |recipe: &&Recipe| {
            recipe.operation.role() == Role::Read
                && self.may_show(recipe, things)
                && !recipe.links().is_empty()
        };
        views.extend(
            self.recipes
                .values()
                .filter(is_about_one)
                .map(|recipe| View {
                    recipe: recipe.clone(),
                    is_direct: true,
                    shows_only_ids: false,
                }),
        );
        let lists = self
            .recipes
            .values()
            .filter(|recipe| recipe.operation.role() == Role::List && recipe.links().is_empty());
        views.extend(lists.map(|recipe| View {
            recipe: recipe.with_widest_page(),
            is_direct: false,
            shows_only_ids: false,
        }));
        let mut seen = vec![watched.operation.number];
        views.retain(|view| {
            let operation = &view.recipe.operation;
            let is_new = !seen.contains(&operation.number)
                && !operation.keeps_history()
                && !operation.renders();
            seen.push(operation.number);
            is_new
        });
        views.truncate(MOST_OBSERVERS);
        views
    }

    async fn ask_each(&mut self, questions: &[Draft]) -> Option<Vec<Call>> {
        let mut calls = Vec::new();
        for question in questions {
            calls.push(self.send_valid(question.clone(), Use::Support).await?);
        }
        (!calls.is_empty()).then_some(calls)
    }

    fn suspect_effect(
        &self,
        finding: Finding,
        calls: &[&Rc<Step>],
        things: &[ThingId],
        effect: &Effect,
    ) -> Option<Trial> {
        let made = things
            .iter()
            .map(|thing| &self.knowledge.things[*thing].step);

        let sequence = Sequence::of(
            made.chain(calls.iter().copied())
                .chain([&effect.after.step]),
        );
        self.suspect(
            finding.detail("changed", &effect.changed),
            &sequence.expecting(&effect.after.step, effect.due.clone()),
        )
    }
}

fn effect(control: &Call, before: Call, after: Call) -> Option<Effect> {
    let [control_facts, before_facts, after_facts] =
        [control, &before, &after].map(|call| Facts::of(&call.reading));
    let restless = control_facts.changes(&before_facts);
    let mut changes = before_facts.changes(&after_facts);
    // A saved case can look for a marker, and not for an emptied field.
    changes.order_by(|fact| marker::first_in(&fact.shown).is_none());
    let fact = changes
        .into_iter()
        .find(|fact| !restless.iter().any(|other| other.subject == fact.subject));
    let (changed, due) = match fact {
        Some(fact) => {
            let due = Due::as_often(fact.pattern(), &before.reading.text, &after.reading.text);
            (fact.brief(), due)
        }
        None => (
            "the order of its items".to_owned(),
            lost_order(control, &before, &after)?,
        ),
    };
    let reader = before.draft.recipe.operation.name().to_owned();
    before.is_accepted().then_some(Effect {
        reader,
        changed,
        due,
        after,
    })
}

/// The order that the parts of one thing had. A list of all things may put the last read first.
fn lost_order(control: &Call, before: &Call, after: &Call) -> Option<Due> {
    let texts = [control, before, after].map(|call| match call.reading.documents.first() {
        Some(document) => document.compact(),
        None => call.reading.text.clone(),
    });
    let [control, old, new] = texts.each_ref().map(|text| markers_in(text));
    if before.draft.bindings.is_empty() || control != old {
        return None;
    }
    let (first, moved) = old.iter().zip(&new).find(|(one, other)| one != other)?;
    Some(Due::Text {
        pattern: format!("(?s){first}.*{moved}"),
        matches: true,
    })
}

fn markers_in(mut text: &str) -> Vec<&str> {
    let mut markers = Vec::new();
    while let Some(marker) = marker::first_in(text) {
        markers.push(marker);
        text = text.split_once(marker).map_or("", |(_, rest)| rest);
    }
    markers
}
