//! A filter that holds on the first page, and that the cursor leaves behind.

use super::confirm::Trial;
use super::paged::Paged;
use crate::base::json::Json;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::safety::may_choose;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::model::finding::Finding;

const THINGS_OF_EACH_SORT: usize = 4;

impl Explorer<'_> {
    /// Two sorts of thing are made in turn, and one is asked for.
    pub(super) async fn try_filtered_pages(
        &mut self,
        recipe: &Recipe,
        turner: usize,
        noun: &str,
    ) -> Option<Trial> {
        let maker = self.maker(noun, None)?;
        let (filter, field, [wanted, unwanted]) = shared_choice(recipe, &maker)?;
        let mut things = Vec::new();
        let mut strangers = Vec::new();
        for choice in [&wanted, &unwanted].repeat(THINGS_OF_EACH_SORT) {
            let beside = &things[..things.len().min(1)];
            let thing = self
                .support(&maker.with_value(field, choice), beside)
                .await?
                .made?;
            things.push(thing);
            if *choice == unwanted {
                strangers.extend(self.knowledge.things[thing].signs());
            }
        }
        let filtered = recipe.with_value(filter, &wanted);
        let paged = Paged {
            recipe: &filtered,
            turner,
            things,
            markers: Vec::new(),
            older: Vec::new(),
        };
        let stranger_in = |page: &Call| strangers.iter().find(|sign| page.shows(sign));
        let whole = self.page(&paged, paged.largest_size(), None).await?;
        let walk = self
            .walk(&paged, Some(2).filter(|size| paged.takes_size(*size)))
            .await?;
        if stranger_in(&whole).is_some() || walk.pages.len() < 2 {
            return None;
        }
        let Some(last) = walk
            .pages
            .iter()
            .position(|page| stranger_in(page).is_some())
        else {
            return Some(Trial::Sound);
        };
        let page = &walk.pages[last];
        let message = format!(
            "a later page of {} lists an item that does not match {}",
            recipe.operation.name(),
            recipe.operation.parameters[filter].quoted()
        );
        let turned = walk.pages[..=last].iter().map(|page| &page.step);
        let sequence = Sequence::of(self.makers_of_list(&paged).chain(turned))
            .expecting(&page.step, Due::NoMention(stranger_in(page)?.clone()));
        self.suspect(Finding::warning(message).kind("ignores-filter"), &sequence)
    }
}

/// An enum that both have: its number in the list and in the maker, and two of its values.
fn shared_choice(list: &Recipe, maker: &Recipe) -> Option<(usize, usize, [Json; 2])> {
    let mut filters = list.operation.parameters.iter().enumerate();
    filters.find_map(|(filter, parameter)| {
        let mut fields = maker.operation.parameters.iter();
        let field = fields.position(|field| field.key() == parameter.key())?;
        let made = &maker.operation.parameters[field];
        let mut shared = parameter.declared.choices.iter().filter(|choice| {
            made.declared.choices.contains(choice) && may_choose(&maker.operation, made, choice)
        });
        let values = [shared.next()?.clone(), shared.next()?.clone()];
        (!HINTS.words.presentation.has_any(&parameter.words)).then_some((filter, field, values))
    })
}
