//! Pages that lose or repeat items, held against one large page.

use super::confirm::Trial;
use super::sight::Sight;
use crate::base::json::Json;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::ids::as_word;
use crate::drive::explore::reading::paging;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence, Step};
use crate::drive::explore::world::thing::{Standing, ThingId};
use crate::judge::roundtrip::marker;
use crate::model::exchange::gist;
use crate::model::finding::Finding;
use indexmap::IndexSet;
use std::rc::Rc;

const THINGS_FOR_SMALL_PAGES: usize = 5;
/// Enough to fill a usual page of fixed size.
const MOST_THINGS: usize = 26;
const MOST_PAGES: usize = 30;
const LARGE_PAGE: i64 = 100;
/// Every marker starts with it, so a search for it finds them all.
const COMMON_LETTER: &str = "z";

/// A list, and the things that were made to stand in it.
struct Paged<'a> {
    recipe: &'a Recipe,
    /// The cursor, offset or page number.
    turner: usize,
    things: Vec<ThingId>,
    /// One for each of them.
    markers: Vec<String>,
}

struct Walk {
    size: Option<i64>,
    pages: Vec<Call>,
    is_complete: bool,
}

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
        };
        let has_size = recipe.operation.parameter(Meaning::PageSize).is_some();
        if let Some(noun) = noun {
            let count = if has_size || self.remover(noun).is_none() {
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
                return Some(suspect);
            }
        }
        // With pages of a fixed size, only one more item makes the last page another length.
        if let Some(noun) = noun.filter(|_| !has_size && has_turned) {
            self.fill(&mut paged, noun, 1).await?;
            expected.extend(paged.markers.iter().cloned());
            let walk = self.walk(&paged, None).await?;
            return self
                .judge_walk(&paged, &walk, &expected)
                .or(Some(Trial::Sound));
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
        let markers_of = |thing: &ThingId| &self.knowledge.things[*thing].markers;
        let shown = paged.things.iter().find_map(|thing| {
            markers_of(thing)
                .iter()
                .position(|marker| first.shows(marker))
        });
        paged.markers = paged
            .things
            .iter()
            .filter_map(|thing| markers_of(thing).get(shown?).cloned())
            .collect();
        Some(())
    }

    async fn page(
        &mut self,
        paged: &Paged<'_>,
        size: Option<i64>,
        turn: Option<Json>,
    ) -> Option<Call> {
        let mut recipe = paged.recipe.clone();
        if let (Some(parameter), Some(size)) = (recipe.operation.parameter(Meaning::PageSize), size)
        {
            recipe = recipe.with_value(parameter, size);
        }
        if let Some(turn) = turn {
            recipe = recipe.with_value(paged.turner, turn);
        }
        self.call(
            &recipe,
            &paged.things[..paged.things.len().min(1)],
            Use::Support,
        )
        .await
    }

    async fn walk(&mut self, paged: &Paged<'_>, size: Option<i64>) -> Option<Walk> {
        let mut pages = vec![self.page(paged, size, None).await?.accepted()?];
        while pages.len() < MOST_PAGES {
            let Some(turn) = paged.next_turn(&pages, size) else {
                return Some(Walk {
                    size,
                    pages,
                    is_complete: true,
                });
            };
            let page = self.page(paged, size, Some(turn)).await?;
            // A number past the end may be refused, or give the last page again.
            let is_past_the_end = paged.meaning() != Meaning::Cursor
                && pages.last().is_some_and(|last| paged.is_same(last, &page));
            if is_past_the_end || !page.is_accepted() {
                return Some(Walk {
                    size,
                    pages,
                    is_complete: true,
                });
            }
            let is_circle = pages
                .iter()
                .any(|known| known.draft.arguments == page.draft.arguments);
            pages.push(page);
            if is_circle {
                break;
            }
        }
        Some(Walk {
            size,
            pages,
            is_complete: false,
        })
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

    /// The calls that made the run's items in this list. Each decides where the pages break.
    fn makers_of_list<'s>(
        &'s self,
        paged: &Paged<'_>,
    ) -> impl Iterator<Item = &'s Rc<Step>> + use<'s> {
        let things = &self.knowledge.things;
        let first = paged.things.first().map(|thing| &things[*thing]);
        let is_in_one_parent = !paged.recipe.links().is_empty();
        let listed = things.iter().filter(move |thing| {
            first.is_some_and(|first| {
                thing.noun == first.noun && (!is_in_one_parent || thing.parents == first.parents)
            }) && matches!(thing.standing, Standing::Usable | Standing::Spent)
        });
        listed.map(|thing| &thing.step)
    }
}

impl Paged<'_> {
    fn meaning(&self) -> Meaning {
        self.recipe.operation.parameters[self.turner].meaning
    }

    fn takes_size(&self, size: i64) -> bool {
        let operation = &self.recipe.operation;
        let parameter = operation.parameter(Meaning::PageSize);
        parameter.is_some_and(|number| operation.takes(&operation.parameters[number], &size.into()))
    }

    fn largest_size(&self) -> Option<i64> {
        (1..=LARGE_PAGE).rev().find(|size| self.takes_size(*size))
    }

    /// Small ones, and those that leave a last page which is full or has one item.
    fn sizes(&self, count: usize) -> Vec<Option<i64>> {
        let count = i64::try_from(count).unwrap_or(LARGE_PAGE);
        let least = (count / 12).max(2);
        let mut sizes: IndexSet<i64> = [least, least + 1, count - 1].into_iter().collect();
        sizes.retain(|size| *size > 0 && self.takes_size(*size));
        if sizes.is_empty() {
            vec![None]
        } else {
            sizes.into_iter().map(Some).collect()
        }
    }

    /// A thing of this run by its marker, and another by its id.
    fn items_of(&self, page: &Call) -> IndexSet<String> {
        let Some(items) = page.reading.items() else {
            let mut shown: Vec<&String> = self
                .markers
                .iter()
                .filter(|marker| page.shows(marker))
                .collect();
            shown.sort_by_key(|marker| page.reading.text.find(marker.as_str()));
            return shown.into_iter().cloned().collect();
        };
        let identity = |item: &Json| {
            let text = item.compact();
            let marker = self
                .markers
                .iter()
                .find(|marker| text.contains(marker.as_str()));
            marker.cloned().or_else(|| item.get("id").map(as_word))
        };
        items.iter().filter_map(identity).collect()
    }

    fn is_same(&self, last: &Call, page: &Call) -> bool {
        // Pages of items that are not this test's look alike, and still differ.
        let [one, other] = [last, page].map(|call| &call.reading);
        self.items_of(last) == self.items_of(page)
            && one.items() == other.items()
            && marker::first_in(&one.text) == marker::first_in(&other.text)
            && gist(&last.reading.text) == gist(&page.reading.text)
    }

    /// None after the last page.
    fn next_turn(&self, pages: &[Call], size: Option<i64>) -> Option<Json> {
        let last = &pages.last()?.reading;
        let length = |page: &Call| {
            page.reading
                .items()
                .and_then(|items| i64::try_from(items.len()).ok())
        };
        let last_length = length(pages.last()?);
        if paging::is_last(last) || last_length == Some(0) && self.meaning() != Meaning::Cursor {
            return None;
        }
        let turns = i64::try_from(pages.len()).ok()?;
        let declared = &self.recipe.operation.parameters[self.turner].declared;
        let first = declared
            .default
            .as_ref()
            .or(declared.minimum.as_ref())
            .and_then(Json::as_i64);
        let number = match self.meaning() {
            Meaning::Cursor => return paging::next(last).map(|cursor| as_word(&cursor).into()),
            Meaning::Page => {
                first.unwrap_or(i64::from(!declared.description.contains('0'))) + turns
            }
            _ => {
                let counted: Option<i64> = pages.iter().map(|page| length(page).or(size)).sum();
                paging::next_number(last).or(Some(first.unwrap_or(0) + counted?))?
            }
        };
        Some(number.into())
    }
}
