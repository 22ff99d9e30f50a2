//! An optional parameter that is really required.
//!
//! "Give `a` or `b`" and "`amount` is needed when `action` is `add`" are no such thing. So the call
//! must be refused without it however the other parameters are set.

use super::confirm::Trial;
use crate::base::json::pointer;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::judge::roundtrip::wording;
use crate::model::finding::Finding;
use std::collections::HashSet;

const MOST_PARAMETERS: usize = 6;
const MOST_OTHER_CHOICES: usize = 6;

impl Explorer<'_> {
    pub async fn check_optional(&mut self, plain: &Recipe) {
        let operation = &plain.operation;
        // Each action needs its own parameters, which one list of `required` cannot say.
        if operation.action.is_some() {
            return;
        }
        let is_optional = |number: &usize| !operation.parameters[*number].is_required();
        let mut parts = HashSet::new();
        let mut sent: Vec<usize> = plain.sources.keys().copied().filter(is_optional).collect();
        sent.retain(|number| {
            operation.parameters[*number].meaning != Meaning::Given
                && parts.insert(&operation.parameters[*number].optional_part)
        });
        if sent.is_empty() && (0..operation.parameters.len()).any(|number| is_optional(&number)) {
            self.tool(operation)
                .judged
                .insert(GeneratedCheck::OptionalParameters);
        }
        for number in sent.into_iter().take(MOST_PARAMETERS) {
            let trial = async |explorer: &mut Self| explorer.try_without(plain, number).await;
            self.confirm(operation, GeneratedCheck::OptionalParameters, trial)
                .await;
        }
        let full = self.full_recipe_of(plain);
        for number in optional_members(plain, &full) {
            let trial =
                async |explorer: &mut Self| explorer.try_without_member(&full, number).await;
            self.confirm(operation, GeneratedCheck::OptionalParameters, trial)
                .await;
        }
    }

    /// One member of an object may rightly need another, so only a handler that breaks is blamed.
    async fn try_without_member(&mut self, full: &Recipe, number: usize) -> Option<Trial> {
        let focus = self.own_target(full).await;
        let call = self.call(&full.without(number), &focus, Use::Test).await?;
        if call.is_accepted() {
            return Some(Trial::Sound);
        }
        call.refusal().filter(|refusal| refusal.is_crash())?;
        self.call(full, &focus, Use::Test).await?.accepted()?;
        self.suspect_refusal(really_required(full, number), &call)
    }

    async fn try_without(&mut self, plain: &Recipe, number: usize) -> Option<Trial> {
        let focus = self.own_target(plain).await;
        let call = self.call(&plain.without(number), &focus, Use::Test).await?;
        let Some(refusal) = call.refusal() else {
            return call.is_accepted().then_some(Trial::Sound);
        };
        let parameter = call.draft.parameter(number);
        // "Nothing to update" is a fair answer.
        let may_want_any_field = plain.operation.role() == Role::Update
            && !refusal.names(parameter)
            && !refusal.is_about_support();
        if may_want_any_field {
            return None;
        }
        for other in self.other_ways(plain, number) {
            if self.call(&other, &focus, Use::Test).await?.is_accepted() {
                return Some(Trial::Sound);
            }
        }
        self.call(plain, &focus, Use::Test).await?.accepted()?;
        let finding =
            really_required(plain, number).detail("answer", wording::answer(&refusal.words));
        self.suspect(
            finding,
            &Sequence::of([&call.step]).expecting(&call.step, Due::Success),
        )
    }

    /// Calls without the parameter: with all the others, and under each other choice.
    fn other_ways(&self, plain: &Recipe, left_out: usize) -> Vec<Recipe> {
        let operation = &plain.operation;
        let bare = plain.without(left_out);
        let full = self.fullest(plain).without(left_out);
        let mut ways = vec![full.clone()];
        let others = (0..operation.parameters.len())
            .filter(|number| !bare.has(*number) && full.has(*number));
        ways.extend(
            others
                .take(MOST_PARAMETERS)
                .map(|number| bare.with_part_of(&full, number)),
        );
        let choices = full
            .sources
            .keys()
            .filter(|number| !operation.parameters[**number].declared.choices.is_empty());
        let changed = choices.flat_map(|number| {
            self.candidates(operation, *number)
                .all()
                .into_iter()
                .map(|source| full.with(*number, source))
        });
        ways.extend(changed.take(MOST_OTHER_CHOICES));
        let mut seen = HashSet::from([bare.sources]);
        ways.retain(|way| seen.insert(way.sources.clone()));
        ways
    }
}

fn really_required(recipe: &Recipe, number: usize) -> Finding {
    let operation = &recipe.operation;
    let message = format!(
        "{} refuses a call without {}, which its definition does not list as required",
        operation.name(),
        operation.parameters[number].quoted()
    );
    Finding::warning(message).kind("really-required")
}

/// The optional members of the optional objects, which a plain call leaves out as a whole.
fn optional_members(plain: &Recipe, full: &Recipe) -> Vec<usize> {
    let is_member = |number: &usize| {
        let parameter = &full.operation.parameters[*number];
        let is_nested = pointer::parent(&parameter.at).is_some_and(|holder| !holder.is_empty());
        is_nested && parameter.optional_part.as_ref() == Some(&parameter.at) && !plain.has(*number)
    };
    let numbers = full.sources.keys().copied();
    numbers.filter(is_member).take(MOST_PARAMETERS).collect()
}
