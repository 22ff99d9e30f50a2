//! For each sort of thing that the run can make, the readers that show it.

use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::views::View;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::thing::ThingId;
use indexmap::{IndexMap, IndexSet};

const MOST_READS_AFTER: usize = 2;

/// By noun.
pub struct Sight(IndexMap<String, Vec<View>>);

impl Sight {
    pub fn of(&self, noun: &str) -> &[View] {
        self.0.get(noun).map_or(&[], Vec::as_slice)
    }

    /// Those that show what is there now, and in the form in which it was written.
    pub fn current(&self, noun: &str) -> impl Iterator<Item = &View> {
        self.of(noun)
            .iter()
            .filter(|view| !view.recipe.operation.keeps_history())
    }

    /// The best of those, among the ones that find a thing whatever its texts are.
    pub fn steady(&self, noun: &str) -> Option<&View> {
        self.current(noun)
            .find(|view| !view.recipe.has_passage() && !view.shows_only_ids)
    }

    /// The sort of thing that a reader lists, and how to ask it.
    pub fn listed_by(&self, reader: &Recipe) -> Option<(&str, &View)> {
        let mut shown = self.0.iter().filter_map(|(noun, views)| {
            let view = views
                .iter()
                .find(|view| view.recipe.operation.number == reader.operation.number)?;
            (!view.recipe.links_to(noun)).then_some((noun.as_str(), view))
        });
        let first = shown.clone().next();
        shown
            .find(|(noun, _)| *noun == reader.operation.noun())
            .or(first)
    }
}

impl Explorer<'_> {
    pub async fn find_sight(&mut self) -> Sight {
        let nouns: IndexSet<String> = self
            .knowledge
            .things
            .iter()
            .map(|thing| thing.noun.clone())
            .collect();
        let mut sight = IndexMap::new();
        for noun in nouns {
            let mark = self.knowledge.things.len();
            if let Some(thing) = self.make(&noun, &[]).await {
                let mut views = self.views_of(thing).await;
                if !views.iter().any(|view| view.is_direct) {
                    views.splice(..0, self.direct_views_of_a_full(&noun).await);
                }
                sight.insert(noun, views);
            }
            self.discard_since(mark).await;
        }
        Sight(sight)
    }

    /// A reader that is sent the name of a thing shows nothing new of one that has only a name.
    async fn direct_views_of_a_full(&mut self, noun: &str) -> Vec<View> {
        let Some(thing) = self.make_fully(noun).await else {
            return Vec::new();
        };
        let mut views = self.views_of(thing).await;
        views.retain(|view| view.is_direct && !view.recipe.operation.renders());
        views
    }

    /// Reads what a call has changed, so that the checks on every result see that state too.
    pub(super) async fn read_after(&mut self, call: &Call, sight: &Sight) {
        let things = call.things();
        let changed = things
            .first()
            .filter(|_| !call.draft.recipe.operation.role().reads());
        let views = changed.map_or(&[][..], |thing| {
            sight.of(&self.knowledge.things[*thing].noun)
        });
        for view in views
            .iter()
            .filter(|view| view.recipe.operation.is_tool())
            .take(MOST_READS_AFTER)
        {
            self.read(view, &things).await;
        }
    }

    /// A marker or an id of the thing that the result has.
    pub(super) fn marker_shown(&self, call: &Call, thing: ThingId) -> Option<String> {
        let signs = self.knowledge.things[thing].signs();
        signs.into_iter().find(|sign| call.shows(sign))
    }

    /// As [`Self::make`], with every optional field.
    pub(super) async fn make_fully(&mut self, noun: &str) -> Option<ThingId> {
        let maker = self.full_recipe_of(&self.maker(noun, None)?);
        self.support(&maker, &[]).await?.made
    }
}
