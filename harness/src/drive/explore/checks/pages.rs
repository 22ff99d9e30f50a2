//! Pages that lose or repeat items, held against one large page.

use super::confirm::Trial;
use super::paged::{Paged, Walk};
use super::sight::Sight;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::drive::explore::world::thing::{Standing, ThingId};
use crate::judge::roundtrip::marker;
use crate::model::finding::Finding;
use indexmap::IndexSet;

const THINGS_FOR_SMALL_PAGES: usize = 5;
/// Enough to fill a usual page of fixed size.
const MOST_THINGS: usize = 26;
/// Every marker starts with it, so a search for it finds them all.
const COMMON_LETTER: &str = "z";

impl Explorer<'_> {
    pub async fn check_pages(&mut self, reader: &Recipe, sight: &Sight) {
        let operation = &reader.operation;
        let Some(turner) = [Meaning::Cursor, Meaning::Offset, Meaning::Page]
            .into_iter()
            .find_map(|meaning| operation.parameter(meaning))
        else {
            return;
        };
        let listed = sight.listed_by(reader);
        let mut recipe = listed.map_or(reader, |(_, view)| &view.recipe).clone();
        if let Some(query) = operation
            .parameter(Meaning::Passage)
            .filter(|query| recipe.has(*query))
        {
            let is_required = operation.parameters[query].is_required();
            recipe = if is_required {
                recipe.with_value(query, COMMON_LETTER)
            } else {
                recipe.without(query)
            };
        }
        let noun = listed.map(|(noun, _)| noun);
        let trial = async |explorer: &mut Self| explorer.try_pages(&recipe, turner, noun).await;
        self.confirm(operation, GeneratedCheck::Pages, trial).await;
        if let Some(noun) = noun {
            let trial = async |explorer: &mut Self| {
                explorer.try_filtered_pages(&recipe, turner, noun).await
            };
            self.confirm(operation, GeneratedCheck::Filters, trial)
                .await;
        }
    }

    async fn try_pages(
        &mut self,
        recipe: &Recipe,
        turner: usize,
        noun: Option<&str>,
    ) -> Option<Trial> {
        let mut paged = Paged {
            recipe,
            turner,
            things: Vec::new(),
            markers: Vec::new(),
            older: Vec::new(),
        };
        let has_size = recipe.operation.parameter(Meaning::PageSize).is_some();
        if let Some(noun) = noun {
            let count = if has_size {
                THINGS_FOR_SMALL_PAGES
            } else {
                MOST_THINGS
            };
            self.fill(&mut paged, noun, count).await?;
        }
        let whole = self
            .page(&paged, paged.largest_size(), None)
            .await?
            .accepted()?;
        let mut expected = paged.items_of(&whole);
        if !has_size {
            expected.extend(paged.markers.iter().cloned());
        }
        let mut has_turned = false;
        for size in paged.sizes(expected.len()) {
            let walk = self.walk(&paged, size).await?;
            has_turned |= walk.pages.len() > 1;
            if has_turned && let Some(suspect) = self.judge_walk(&paged, &walk, &expected) {
                return Some(with_order_noted(suspect, &paged.markers, &expected));
            }
        }
        // With pages of a fixed size, only one more item makes the last page another length.
        if let Some(noun) = noun.filter(|_| !has_size && has_turned) {
            self.fill(&mut paged, noun, 1).await?;
            expected.extend(paged.markers.iter().cloned());
            let walk = self.walk(&paged, None).await?;
            let trial = self.judge_walk(&paged, &walk, &expected);
            let trial = trial.unwrap_or(Trial::Sound);
            return Some(with_order_noted(trial, &paged.markers, &expected));
        }
        has_turned.then_some(Trial::Sound)
    }

    async fn fill(&mut self, paged: &mut Paged<'_>, noun: &str, count: usize) -> Option<()> {
        for _ in 0..count {
            let thing = self
                .make(noun, &paged.things[..paged.things.len().min(1)])
                .await?;
            paged.things.push(thing);
        }
        // A list may show only one of a thing's texts, the same for all.
        let first = self.page(paged, paged.largest_size(), None).await?;
        let things = &self.knowledge.things;
        let signs_of = |thing: &ThingId| things[*thing].signs();
        let of_its_noun: Vec<ThingId> = (0..things.len())
            .filter(|thing| {
                things[*thing].noun == noun && things[*thing].standing != Standing::Removed
            })
            .collect();
        let shown = of_its_noun.iter().rev().find_map(|thing| {
            let signs = signs_of(thing);
            let position = signs.iter().position(|sign| first.shows(sign))?;
            Some((position, marker::first_in(&signs[position]).is_none()))
        });
        let sign_of = |thing: &ThingId| match shown? {
            (_, true) => signs_of(thing)
                .into_iter()
                .find(|sign| marker::first_in(sign).is_none()),
            (position, false) => signs_of(thing).into_iter().nth(position),
        };
        paged.markers = paged.things.iter().filter_map(sign_of).collect();
        let older = of_its_noun
            .iter()
            .filter(|thing| !paged.things.contains(thing));
        paged.older = older.filter_map(sign_of).collect();
        Some(())
    }

    fn judge_walk(
        &self,
        paged: &Paged<'_>,
        walk: &Walk,
        expected: &IndexSet<String>,
    ) -> Option<Trial> {
        let tool = paged.recipe.operation.name();
        let mut seen = IndexSet::new();
        for (position, page) in walk.pages.iter().enumerate() {
            if let Some(item) = paged
                .items_of(page)
                .into_iter()
                .find(|item| !seen.insert(item.clone()))
            {
                let sequence = Sequence::of(
                    self.makers_of_list(paged)
                        .chain(walk.pages[..=position].iter().map(|page| &page.step)),
                );
                let finding = Finding::warning(format!("{tool} gives the same item on two pages"))
                    .kind("repeats-items");
                return self.suspect(
                    finding.detail("item", &item),
                    &sequence.expecting(&page.step, Due::NoMention(item)),
                );
            }
        }
        self.judge_losses(paged, walk, expected)
    }

    fn judge_losses(
        &self,
        paged: &Paged<'_>,
        walk: &Walk,
        expected: &IndexSet<String>,
    ) -> Option<Trial> {
        let seen: IndexSet<String> = walk
            .pages
            .iter()
            .flat_map(|page| paged.items_of(page))
            .collect();
        let lost = expected
            .iter()
            .enumerate()
            .filter(|(_, item)| walk.is_complete && !seen.contains(*item));
        // A saved case can name an item of its own making.
        let (position, item) = lost.min_by_key(|(_, item)| !paged.markers.contains(item))?;
        let asked_size = walk.size.and_then(|size| usize::try_from(size).ok());
        let size = asked_size
            .unwrap_or(paged.items_of(walk.pages.first()?).len())
            .max(1);
        let pages = &walk.pages[..walk.pages.len().min(position / size + 1)];
        let page = pages.last()?;
        // Where the pages end too soon, a mended server has one more, which no step can ask for.
        let due = if position / size < pages.len() {
            Due::Mention(item.clone())
        } else {
            Due::differs_from(&page.reading.text)
        };
        let turned = pages.iter().map(|page| &page.step);
        let sequence = Sequence::of(self.makers_of_list(paged).chain(turned));
        let tool = paged.recipe.operation.name();
        let message = format!("the pages of {tool} leave out an item that is there");
        let finding = Finding::warning(message)
            .kind("loses-items")
            .detail("item", item);
        self.suspect(finding, &sequence.expecting(&page.step, due))
    }
}

/// A saved case expects an item on a certain page. That holds only if the list goes by age, and
/// has no items of other cases.
fn with_order_noted(mut trial: Trial, made: &[String], listed: &IndexSet<String>) -> Trial {
    if let Trial::Suspect(finding) = &mut trial {
        let places = Vec::from_iter(made.iter().filter_map(|sign| listed.get_index_of(sign)));
        let goes_by_age = places.is_sorted() || places.iter().rev().is_sorted();
        finding.evidence.is_reproduced_by_chance = !goes_by_age;
        if let Some(case) = &mut finding.evidence.reproduction {
            case.set("fresh", true);
        }
    }
    trial
}
