//! Overlapping calls that each add to a number, such as a stock or a balance, lose no step.

use super::batch::Pace;
use super::confirm::Trial;
use super::glimpse::Glimpse;
use super::overlapping::{CALLS_AT_ONCE, SLOWEST, overlap_finding};
use super::sight::Sight;
use crate::base::order::Order as _;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::reading::changes::Fact;
use crate::drive::explore::views::View;
use crate::drive::explore::world::draft::Aim;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence};

const MOST_TOOLS: usize = 8;
/// Sums of fractions differ by this little when they are made in another order.
const ROUNDING: f64 = 1e-6;

/// Several like calls on one new thing.
struct Burst {
    before: Glimpse,
    calls: Vec<Call>,
    after: Glimpse,
}

impl Explorer<'_> {
    pub async fn check_counts(&mut self, recipes: &[Recipe], sight: &Sight) {
        let mut changers: Vec<(&Recipe, &View)> = Vec::new();
        for recipe in recipes {
            let role = recipe.operation.role();
            let is_quick = self.tool(&recipe.operation).meter.usual_time() <= SLOWEST;
            if let Some((noun, _)) = self.target_of(recipe)
                && let Some(view) = sight.steady(&noun)
                && !role.reads()
                && !role.spoils()
                && is_quick
            {
                changers.push((recipe, view));
            }
        }
        changers.order_by(|(recipe, _)| recipe.operation.parameter(Meaning::Number).is_none());
        for (recipe, view) in changers.into_iter().take(MOST_TOOLS) {
            let trial = async |explorer: &mut Self| explorer.try_counting(recipe, view).await;
            self.confirm(&recipe.operation, GeneratedCheck::OverlappingCalls, trial)
                .await;
        }
    }

    async fn try_counting(&mut self, recipe: &Recipe, view: &View) -> Option<Trial> {
        let control = self.burst(recipe, view, Pace::InTurn).await?;
        let growth = control.before.facts.growth(&control.after.facts);
        if growth.is_empty() {
            return None;
        }
        let raced = self.burst(recipe, view, Pace::Together).await?;
        let raced_growth = raced.before.facts.growth(&raced.after.facts);
        let short = growth.iter().find_map(|(due, by)| {
            let is_alike = |fact: &Fact| fact.is_like(due);
            let (fact, grown) = raced_growth.iter().find(|(fact, _)| is_alike(fact))?;
            let share = grown / by;
            (share > 0.0 && share < 1.0 - ROUNDING).then_some((*due, *fact))
        });
        let Some((due, fact)) = short else {
            return Some(Trial::Sound);
        };
        let what = format!("succeed, but {} does not count them all", view.name());
        let finding = overlap_finding(&raced.calls, &what)?
            .kind("write-lost")
            .detail("in turn", due.brief())
            .detail("at once", fact.brief());
        let read = &raced.after.call;
        let counted = Due::Text {
            pattern: due.pattern_of_its_change(fact),
            matches: true,
        };
        let sequence = Sequence::of(raced.calls.iter().chain([read]).map(|call| &call.step))
            .expecting(&read.step, counted);
        let finding = self.proving_overlap(finding, &sequence, &raced.calls);
        Some(Trial::Suspect(Box::new(finding)))
    }

    /// None unless every call succeeds.
    async fn burst(&mut self, recipe: &Recipe, view: &View, pace: Pace) -> Option<Burst> {
        let thing = *self.fresh_target(recipe).await?.first()?;
        let before = self.glimpse(view, thing).await?;
        let mut drafts = Vec::new();
        for _ in 0..CALLS_AT_ONCE {
            drafts.push(self.draft(recipe, &Aim::at(&[thing])).await?);
        }
        let calls = self.send_batch(drafts, pace).await?;
        let was_lost = pace == Pace::Together && self.note_lost_server(&calls);
        if was_lost || !calls.iter().all(Call::is_accepted) {
            return None;
        }
        Some(Burst {
            before,
            calls,
            after: self.glimpse(view, thing).await?,
        })
    }
}
