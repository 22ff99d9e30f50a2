//! A list that comes in pages, and a walk through them.

use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::words::{self, has_word};
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::ids::as_word;
use crate::drive::explore::reading::paging;
use crate::drive::explore::reading::result::Reading;
use crate::drive::explore::world::link::converted;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::Step;
use crate::drive::explore::world::thing::{Standing, ThingId};
use crate::judge::roundtrip::marker;
use crate::model::exchange::gist;
use indexmap::IndexSet;
use std::rc::Rc;

const MOST_PAGES: usize = 30;
const LARGE_PAGE: i64 = 100;

/// A list, and the things that were made to stand in it.
pub(super) struct Paged<'a> {
    pub recipe: &'a Recipe,
    /// The cursor, offset or page number.
    pub turner: usize,
    pub things: Vec<ThingId>,
    /// One for each of them.
    pub markers: Vec<String>,
    /// One for each earlier thing of the run, which may stand where two pages meet.
    pub older: Vec<String>,
}

pub(super) struct Walk {
    pub size: Option<i64>,
    pub pages: Vec<Call>,
    pub is_complete: bool,
}

impl Explorer<'_> {
    pub(super) async fn page(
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

    pub(super) async fn walk(&mut self, paged: &Paged<'_>, size: Option<i64>) -> Option<Walk> {
        let mut pages = vec![self.page(paged, size, None).await?.accepted()?];
        while pages.len() < MOST_PAGES {
            let Some(turn) = paged.next_turn(&pages, size) else {
                return Some(Walk {
                    size,
                    pages,
                    is_complete: true,
                });
            };
            if !paged.takes_turn(&turn) {
                break;
            }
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

    /// The calls that made the run's items in this list. Each decides where the pages break.
    pub(super) fn makers_of_list<'s>(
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

    pub fn takes_size(&self, size: i64) -> bool {
        let operation = &self.recipe.operation;
        let parameter = operation.parameter(Meaning::PageSize);
        parameter.is_some_and(|number| operation.takes(&operation.parameters[number], &size.into()))
    }

    /// A page number or an offset may have a `maximum`. A cursor is the server's own word.
    fn takes_turn(&self, turn: &Json) -> bool {
        let operation = &self.recipe.operation;
        self.meaning() == Meaning::Cursor
            || operation.takes(&operation.parameters[self.turner], turn)
    }

    pub fn largest_size(&self) -> Option<i64> {
        (1..=LARGE_PAGE).rev().find(|size| self.takes_size(*size))
    }

    /// Small ones, and those that leave a last page which is full or has one item.
    pub fn sizes(&self, count: usize) -> Vec<Option<i64>> {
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

    fn signs(&self) -> impl Iterator<Item = &String> {
        self.markers.iter().chain(&self.older)
    }

    /// The cursor that a page gives, or else the id of its last item for a parameter such as
    /// `starting_after`.
    fn cursor_after(&self, page: &Reading) -> Option<Json> {
        let operation = &self.recipe.operation;
        let parameter = &operation.parameters[self.turner];
        let takes_an_id = parameter.has_word("after")
            && (parameter.has_word("id") || has_word(&parameter.says, "id"));
        let cursor = match paging::next(page) {
            None if takes_an_id => id_of(page.items()?.last()?, operation.noun())?.clone(),
            given => given?,
        };
        Some(converted(&as_word(&cursor).into(), parameter))
    }

    /// A thing of this run by its marker, and another by its id.
    pub fn items_of(&self, page: &Call) -> IndexSet<String> {
        let Some(items) = page.reading.items() else {
            let mut shown: Vec<&String> = self.signs().filter(|sign| page.shows(sign)).collect();
            shown.order_by(|marker| page.reading.text.find(marker.as_str()));
            return shown.into_iter().cloned().collect();
        };
        let identity = |item: &Json| {
            let text = item.compact();
            let is_in_it = |sign: &&String| match marker::first_in(sign) {
                Some(_) => text.contains(sign.as_str()),
                None => has_word(&text, sign),
            };
            let sign = self.signs().find(is_in_it).cloned();
            sign.or_else(|| id_of(item, self.recipe.operation.noun()).map(as_word))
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
            Meaning::Cursor => return self.cursor_after(last),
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

/// Its `id`, or its `task_id` in a list of tasks.
fn id_of<'a>(item: &'a Json, noun: &str) -> Option<&'a Json> {
    let keys = ["id".to_owned(), format!("{noun} id")];
    let found = item
        .members()
        .find(|(name, _)| keys.contains(&words::key(name)));
    found.map(|(_, id)| id)
}
