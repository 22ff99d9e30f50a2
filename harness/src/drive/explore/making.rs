//! Finding or making the things that a call needs.

use super::call::Call;
use super::explorer::Explorer;
use super::meaning::role::Role;
use super::meter::Use;
use super::reading::ids::as_word;
use super::world::draft::{Aim, Bindings, Draft};
use super::world::learn::Lesson;
use super::world::recipe::Recipe;
use super::world::thing::{Standing, Thing, ThingId};
use crate::base::order::Order as _;

/// Things inside things inside things, and so on. It also ends a circle of needs.
const DEEPEST: usize = 5;

impl Explorer<'_> {
    /// One call with plain values.
    pub async fn call(&mut self, recipe: &Recipe, focus: &[ThingId], purpose: Use) -> Option<Call> {
        self.call_within(recipe, focus, purpose, DEEPEST).await
    }

    /// A call that makes, reads or changes a thing for a test. None unless it succeeds.
    pub async fn support(&mut self, recipe: &Recipe, focus: &[ThingId]) -> Option<Call> {
        self.call(recipe, focus, Use::Support).await?.accepted()
    }

    pub async fn draft(&mut self, recipe: &Recipe, aim: &Aim) -> Option<Draft> {
        self.draft_within(recipe, aim, DEEPEST).await
    }

    /// A new thing of this noun, inside those of `focus` where it needs any.
    pub async fn make(&mut self, noun: &str, focus: &[ThingId]) -> Option<ThingId> {
        let maker = self.maker(noun, None)?;
        self.support(&maker, focus).await?.made
    }

    /// A new thing for the recipe to work on. Empty if it works on none.
    pub async fn fresh_target(&mut self, recipe: &Recipe) -> Option<Vec<ThingId>> {
        let Some((noun, key)) = self.target_of(recipe) else {
            return Some(Vec::new());
        };
        let maker = self.maker(&noun, Some(&key))?;
        let thing = self.support(&maker, &[]).await?.made?;
        self.prepare_for(recipe, thing).await?;
        Some(vec![thing])
    }

    /// The noun of the thing that the recipe works on, and the key by which it names it.
    pub fn target_of(&self, recipe: &Recipe) -> Option<(String, String)> {
        let subject = &recipe.operation.purpose.subject;
        let links = recipe.links().into_iter().rev();
        let (_, noun, key) = links.max_by_key(|(_, noun, _)| {
            (subject.iter().any(|own| own == noun), self.depth_of(noun))
        })?;
        Some((noun.to_owned(), key.to_owned()))
    }

    /// How the first such thing was made. With `key`, it must have had that handle.
    pub fn maker(&self, noun: &str, key: Option<&str>) -> Option<Recipe> {
        let mut things = self.knowledge.things.iter();
        let first = things.find(|thing| {
            thing.noun == noun && key.is_none_or(|key| thing.handles.contains_key(key))
        })?;
        Some(first.maker.clone())
    }

    fn depth_of(&self, noun: &str) -> usize {
        let first = self
            .knowledge
            .things
            .iter()
            .position(|thing| thing.noun == noun);
        first.map_or(0, |thing| self.knowledge.depth(thing))
    }

    async fn call_within(
        &mut self,
        recipe: &Recipe,
        focus: &[ThingId],
        purpose: Use,
        depth: usize,
    ) -> Option<Call> {
        let draft = self.draft_within(recipe, &Aim::at(focus), depth).await?;
        let mut call = self.send_valid(draft, purpose).await?;
        if let Some(gone) = self.vanished(&call, focus) {
            self.knowledge.set_standing(gone, Standing::Spent);
            let draft = self.draft_within(recipe, &Aim::at(focus), depth).await?;
            call = self.send_valid(draft, purpose).await?;
        }
        self.look_up_id(&call).await;
        Some(call)
    }

    /// A shared thing on which a call that has worked is refused. Some tool has closed it, or removed it without
    /// saying so in its name.
    fn vanished(&self, call: &Call, focus: &[ThingId]) -> Option<ThingId> {
        let has_worked = self
            .recipes
            .contains_key(&call.draft.recipe.operation.number);
        let refusal = call.refusal().filter(|_| has_worked)?;
        let family = self.knowledge.with_ancestors(focus);
        if !refusal.is_about_absence() {
            return self
                .closed_target(call)
                .filter(|thing| !family.contains(thing));
        }
        let mut shared = call
            .draft
            .bindings
            .iter()
            .filter(|(_, thing)| !family.contains(thing));
        let is_quoted = |parameter: usize| {
            call.draft
                .sent(parameter)
                .is_some_and(|sent| refusal.has_value(&as_word(sent).into()))
        };
        shared
            .find(|(parameter, _)| is_quoted(*parameter))
            .map(|(_, thing)| *thing)
    }

    /// The thing of a call that has worked just as it is, and that needs no prelude.
    fn closed_target(&self, call: &Call) -> Option<ThingId> {
        let recipe = &call.draft.recipe;
        let operation = &recipe.operation;
        let is_as_before = self.recipes.get(&operation.number)?.sources == recipe.sources;
        let needs_only_a_new_one = self.works_on_new_things.contains(&operation.number);
        self.knowledge
            .target(&call.draft)
            .filter(|_| is_as_before && needs_only_a_new_one)
    }

    async fn draft_within(&mut self, recipe: &Recipe, aim: &Aim, depth: usize) -> Option<Draft> {
        let mut links = recipe.links();
        // A sheet comes first, since it decides which workbook is meant.
        links.order_by(|(_, noun, _)| std::cmp::Reverse(self.depth_of(noun)));
        let mut bindings = Bindings::new();
        for &(parameter, noun, key) in &links {
            let is_twin = |(other, _): &&(usize, ThingId)| links.contains(&(*other, noun, key));
            let taken: Vec<ThingId> = bindings
                .iter()
                .filter(is_twin)
                .map(|(_, thing)| *thing)
                .collect();
            let mut near = aim.focus.clone();
            near.extend(bindings.iter().map(|(_, thing)| *thing));
            let fits = |id: ThingId, thing: &Thing| {
                thing.noun == noun && thing.handles.contains_key(key) && !taken.contains(&id)
            };
            let thing = match self.pick(&near, &fits) {
                Some(thing) => thing,
                None => {
                    let maker = self.maker(noun, Some(key))?;
                    let making =
                        self.call_within(&maker, &near, Use::Support, depth.checked_sub(1)?);
                    Box::pin(making).await?.made?
                }
            };
            bindings.push((parameter, thing));
        }
        bindings.order();
        Draft::new(&mut self.knowledge, recipe, bindings, aim)
    }

    /// One of `near` or what they are in, or else the oldest that is in nothing else.
    fn pick(&self, near: &[ThingId], fits: &dyn Fn(ThingId, &Thing) -> bool) -> Option<ThingId> {
        let knowledge = &self.knowledge;
        let family = knowledge.with_ancestors(near);
        if let Some(related) = family.iter().find(|id| fits(**id, &knowledge.things[**id])) {
            return Some(*related);
        }
        let is_at_odds = |parent: &ThingId| {
            let noun = &knowledge.things[*parent].noun;
            !family.contains(parent)
                && family
                    .iter()
                    .any(|other| knowledge.things[*other].noun == *noun)
        };
        let mut usable = knowledge.usable();
        usable
            .find(|(id, thing)| fits(*id, thing) && !thing.parents.iter().any(is_at_odds))
            .map(|(id, _)| id)
    }

    /// A maker may answer just "Saved". Then the new thing's id is read from a list.
    pub async fn look_up_id(&mut self, call: &Call) {
        let Some(thing) = call.made else { return };
        let made = &self.knowledge.things[thing];
        if made.has_id() || made.markers.is_empty() {
            return;
        }
        let noun = made.noun.clone();
        let readers: Vec<Recipe> = match self.id_readers.get(&noun) {
            Some(known) => known.iter().cloned().collect(),
            None => self
                .recipes
                .values()
                .filter(|recipe| lists(recipe, &noun))
                .cloned()
                .collect(),
        };
        for reader in &readers {
            if self.read_id(thing, reader).await {
                self.id_readers.insert(noun, Some(reader.clone()));
                return;
            }
        }
        if !readers.is_empty() {
            self.id_readers.entry(noun).or_default();
        }
    }

    async fn read_id(&mut self, thing: ThingId, reader: &Recipe) -> bool {
        let aim = Aim::at(&[thing]);
        let wide = reader.with_widest_page();
        let Some(mut draft) = Box::pin(self.draft_within(&wide, &aim, 0)).await else {
            return false;
        };
        draft.needs.push(self.knowledge.things[thing].step.clone());
        let Some(call) = self.send_valid(draft, Use::Support).await else {
            return false;
        };
        let lesson = Lesson {
            draft: &call.draft,
            reading: &call.reading,
            step: &call.step,
        };
        self.knowledge.learn_id_from_list(thing, &lesson)
    }
}

fn lists(recipe: &Recipe, noun: &str) -> bool {
    let operation = &recipe.operation;
    let is_about_it =
        operation.purpose.subject.iter().any(|own| own == noun) || operation.role() != Role::Read;
    operation.role().reads() && is_about_it && !recipe.links_to(noun) && !operation.keeps_history()
}
