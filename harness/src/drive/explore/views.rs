//! The readers through which a thing can be seen.

use super::call::Call;
use super::explorer::Explorer;
use super::meaning::parameter::Meaning;
use super::meaning::role::Role;
use super::meter::Use;
use super::reading::fields::Extent;
use super::world::draft::Aim;
use super::world::recipe::{Recipe, Source};
use super::world::thing::ThingId;
use crate::base::order::Order as _;
use crate::judge::roundtrip::marker;

const MOST_VIEWS: usize = 6;
const LARGE_PAGE: i64 = 100;
const MOST_SEARCHED_KEYS: usize = 2;

/// A way to read that has shown a thing.
#[derive(Clone)]
pub(super) struct View {
    pub recipe: Recipe,
    /// It asks for one thing by name, and so may be expected to show all of it, in one place.
    pub is_direct: bool,
    /// It is a list that has the id of a thing, and none of its texts.
    pub shows_only_ids: bool,
}

impl View {
    /// How much of its result is about one thing of this noun.
    pub fn extent_of(&self, noun: &str) -> Extent {
        if self.is_direct && self.recipe.links_to(noun) {
            Extent::Whole
        } else {
            Extent::BesideItsMarker
        }
    }

    pub fn name(&self) -> &str {
        self.recipe.operation.name()
    }
}

impl Explorer<'_> {
    /// Those that show one of `signs` when they are asked about `things`. Direct ones come first.
    pub async fn views(&mut self, things: &[ThingId], signs: &[String]) -> Vec<View> {
        let readers: Vec<Recipe> = self
            .recipes
            .values()
            .filter(|recipe| self.may_show(recipe, things))
            .cloned()
            .collect();
        let mut views = Vec::new();
        for reader in readers {
            // A search may go by an index, where the same tool with no query does not.
            for ways in [self.ways_to_search(&reader, things), ways_to_list(&reader)] {
                views.extend(self.first_view(ways, things, signs).await);
            }
        }
        views.order_by(|view| {
            (
                view.shows_only_ids,
                view.recipe.operation.renders(),
                !view.is_direct,
                !view.recipe.operation.is_tool(),
            )
        });
        views.truncate(MOST_VIEWS);
        views
    }

    async fn first_view(
        &mut self,
        ways: Vec<Recipe>,
        things: &[ThingId],
        signs: &[String],
    ) -> Option<View> {
        for recipe in ways {
            let reads_one = recipe.operation.role() == Role::Read;
            let mut view = View {
                is_direct: reads_one
                    && !recipe.links().is_empty()
                    && !recipe.operation.summarises(),
                shows_only_ids: false,
                recipe,
            };
            let seen = self.read(&view, things).await;
            let shown = seen.and_then(|call| signs.iter().find(|sign| call.shows(sign)));
            let Some(shown) = shown else { continue };
            view.shows_only_ids = marker::first_in(shown).is_none();
            // A summary may name the latest id long after its thing is gone.
            if !view.shows_only_ids || !reads_one {
                return Some(view);
            }
        }
        None
    }

    pub async fn views_of(&mut self, thing: ThingId) -> Vec<View> {
        let signs = self.knowledge.things[thing].signs();
        self.views(&[thing], &signs).await
    }

    /// A refusal is a call too. It makes nothing, so a reader of another kind of thing gives none.
    pub async fn read(&mut self, view: &View, things: &[ThingId]) -> Option<Call> {
        let draft = self.draft(&view.recipe, &Aim::at(things)).await?;
        self.send_valid(draft, Use::Support).await
    }

    /// A reader that names things must name one of these, or what they are in.
    pub fn may_show(&self, recipe: &Recipe, things: &[ThingId]) -> bool {
        let family = self.knowledge.with_ancestors(things);
        let is_related = |(_, noun, _): &(usize, &str, &str)| {
            family
                .iter()
                .any(|id| self.knowledge.things[*id].noun == *noun)
        };
        let sends_only_its_own = recipe.links().is_empty()
            && !recipe.has_passage()
            && recipe.operation.role() == Role::Read
            && recipe
                .sources
                .values()
                .any(|source| source.is_fresh() || *source == Source::Statement);
        recipe.operation.role().reads()
            && recipe.links().iter().all(is_related)
            && !sends_only_its_own
    }

    /// A search is asked for each text of the thing, by the start of its marker and by all of it.
    fn ways_to_search(&self, reader: &Recipe, things: &[ThingId]) -> Vec<Recipe> {
        let operation = &reader.operation;
        let query = operation
            .parameter(Meaning::Passage)
            .filter(|number| reader.has(*number) || operation.role() == Role::Search);
        let (Some(query), Some(thing)) = (query, things.first()) else {
            return Vec::new();
        };
        let passages = &self.knowledge.things[*thing].passages;
        let keys = passages.keys().take(MOST_SEARCHED_KEYS).cloned();
        let sources = keys.flat_map(|key| {
            [
                Source::PassageStart { key: key.clone() },
                Source::Passage { key },
            ]
        });
        let wide = reader.with_widest_page();
        sources.map(|source| wide.with(query, source)).collect()
    }
}

/// Empty for a reader that needs a query.
fn ways_to_list(reader: &Recipe) -> Vec<Recipe> {
    let operation = &reader.operation;
    if operation
        .parameter(Meaning::Passage)
        .is_some_and(|query| reader.has(query))
    {
        return Vec::new();
    }
    let wide = reader.with_widest_page();
    // With no bound declared a large page may be refused, so the usual one is tried next.
    let unbounded = operation
        .parameter(Meaning::PageSize)
        .filter(|size| !wide.has(*size));
    let large = unbounded.map(|size| wide.with_value(size, LARGE_PAGE));
    large.into_iter().chain([wide]).collect()
}
