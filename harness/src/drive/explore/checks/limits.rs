//! A limit on a number or on the length of a list, which the schema does not state.
//!
//! A limit on the length of a text shows as a refused payload.

use super::confirm::Trial;
use crate::base::json::{Json, pointer};
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::draft::Aim;
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::safety::selects;
use crate::drive::explore::world::thing::ThingId;
use crate::model::finding::Finding;
use std::time::{Duration, Instant};

const LARGE_PAGE: i64 = 500;
/// Each is tried only if the one before was no work.
const LARGE_AMOUNTS: [i64; 3] = [25, 120, 600];
/// An answer that takes longer, or is larger, shows that the number is work.
const QUICK: Duration = Duration::from_millis(100);
const SMALL_ANSWER: usize = 4000;
const LARGE_NUMBER: i64 = 20_000;
const HUGE_NUMBER: i64 = 2_000_000;
const LONG_LIST: usize = 60;
const MOST_PARAMETERS: usize = 8;

#[derive(Clone, Copy)]
enum Stretch {
    /// In rising order.
    Numbers(&'static [i64]),
    List,
}

impl Explorer<'_> {
    pub async fn check_limits(&mut self, plain: &Recipe) {
        let operation = &plain.operation;
        if operation.role().spoils() {
            return;
        }
        let numbered = operation.parameters.iter().enumerate();
        let free = numbered.filter(|(_, parameter)| {
            operation.is_read_only || !selects(&self.knowledge, operation, parameter)
        });
        let stretches: Vec<(usize, Stretch)> = free
            .filter_map(|(number, parameter)| Some((number, stretch(parameter)?)))
            .collect();
        for (number, stretch) in stretches.into_iter().take(MOST_PARAMETERS) {
            let trial =
                async |explorer: &mut Self| explorer.try_limit(plain, number, stretch).await;
            self.confirm(operation, GeneratedCheck::UndeclaredLimits, trial)
                .await;
            // To a tool that changes things, an empty list could mean all of them.
            let may_be_empty = operation.role().reads() || self.knowledge.has_thing_from(operation);
            if may_be_empty && matches!(stretch, Stretch::List) {
                let trial =
                    async |explorer: &mut Self| explorer.try_empty_list(plain, number).await;
                self.confirm(operation, GeneratedCheck::UndeclaredLimits, trial)
                    .await;
            }
        }
    }

    async fn try_limit(
        &mut self,
        plain: &Recipe,
        number: usize,
        stretch: Stretch,
    ) -> Option<Trial> {
        let twin = self.including(plain, number)?;
        let focus = self.own_target(plain).await;
        let call = self.stretched(&twin, number, stretch, &focus).await?;
        let Some(refusal) = call.refusal() else {
            return call.is_accepted().then_some(Trial::Sound);
        };
        let operation = &plain.operation;
        let parameter = &operation.parameters[number];
        let names_another = operation.parameters.iter().any(|other| {
            other.name != parameter.name
                && other.meaning == parameter.meaning
                && refusal.names(other)
        });
        // A page size has nothing to do with the state, whatever words it is refused in.
        let is_limit = parameter.meaning == Meaning::PageSize
            || refusal.is_about_a_limit() && !refusal.is_about_state();
        if !is_limit
            || names_another
            || refusal.is_foretold_by(&[&parameter.says, &operation.definition.about])
        {
            return None;
        }
        self.call(&twin, &focus, Use::Test).await?.accepted()?;
        let message = format!(
            "{} has a limit on {} that its inputSchema does not state",
            operation.name(),
            parameter.quoted()
        );
        self.suspect_refusal(Finding::warning(message).kind("undeclared-limit"), &call)
    }

    /// The call that went furthest. None if the schema forbids every one.
    async fn stretched(
        &mut self,
        twin: &Recipe,
        number: usize,
        stretch: Stretch,
        focus: &[ThingId],
    ) -> Option<Call> {
        let Stretch::Numbers(numbers) = stretch else {
            return self.with_long_list(twin, number, focus).await;
        };
        let mut furthest = None;
        let declared = &twin.operation.parameters[number].declared;
        let most = declared.maximum.as_ref().and_then(Json::as_i64);
        let mut numbers: Vec<i64> = numbers
            .iter()
            .map(|large| most.unwrap_or(*large).min(*large))
            .collect();
        numbers.dedup();
        for large in numbers {
            let draft = self
                .draft(&twin.with_value(number, large), &Aim::at(focus))
                .await?;
            if !twin.operation.is_valid(&draft.arguments) {
                break;
            }
            let started = Instant::now();
            let call = furthest.insert(self.send_valid(draft, Use::Test).await?);
            let was_work = started.elapsed() > QUICK || call.reading.text.len() > SMALL_ANSWER;
            if was_work || !call.is_accepted() {
                break;
            }
        }
        furthest
    }

    async fn with_long_list(
        &mut self,
        twin: &Recipe,
        number: usize,
        focus: &[ThingId],
    ) -> Option<Call> {
        let mut draft = self.draft(twin, &Aim::at(focus)).await?;
        let parameter = &twin.operation.parameters[number];
        let first = draft.sent(number)?.clone();
        // Only a reader gets a list of names, and gets the one that is known again and again.
        let item = |index: usize| match first.as_str() {
            Some(text) if parameter.meaning == Meaning::Text => format!("{text}{index}").into(),
            _ => first.clone(),
        };
        // The longest that the schema allows.
        for length in (2..=LONG_LIST).rev() {
            let items: Json = (0..length).map(item).collect();
            draft.arguments.put(pointer::parent(&parameter.at)?, items);
            if twin.operation.is_valid(&draft.arguments) {
                return self.send_valid(draft, Use::Test).await;
            }
        }
        None
    }

    async fn try_empty_list(&mut self, plain: &Recipe, number: usize) -> Option<Trial> {
        let twin = self.including(plain, number)?;
        let parameter = &plain.operation.parameters[number];
        let focus = self.own_target(plain).await;
        let mut draft = self.draft(&twin, &Aim::at(&focus)).await?;
        draft
            .arguments
            .put(pointer::parent(&parameter.at)?, Json::Array(Vec::new()));
        draft.new_values.retain(|new| new.parameter != number);
        if !plain.operation.is_valid(&draft.arguments) {
            return None;
        }
        let call = self.send_valid(draft, Use::Test).await?;
        let Some(refusal) = call.refusal() else {
            return call.is_accepted().then_some(Trial::Sound);
        };
        // A tool that needs the list is right to want something in it.
        if plain.has(number) && !refusal.is_crash() {
            return None;
        }
        self.call(&twin, &focus, Use::Test).await?.accepted()?;
        let message = format!(
            "{} refuses an empty list as `{}`, which its inputSchema allows",
            plain.operation.name(),
            parameter.name
        );
        self.suspect_refusal(Finding::warning(message).kind("undeclared-limit"), &call)
    }
}

fn stretch(parameter: &Parameter) -> Option<Stretch> {
    match parameter.meaning {
        // Any other bound is tried as a declared value.
        Meaning::Number if parameter.declared.maximum.is_some() && !parameter.is_amount() => None,
        Meaning::PageSize if parameter.declared.maximum.is_some() => None,
        Meaning::PageSize => Some(Stretch::Numbers(&[LARGE_PAGE])),
        Meaning::Number
            if HINTS.words.waiting.has_any(&parameter.words) || !parameter.hints.is_empty() =>
        {
            None
        }
        Meaning::Number if parameter.is_amount() => Some(Stretch::Numbers(&LARGE_AMOUNTS)),
        Meaning::Number if HINTS.words.quantity.has_any(&parameter.words) => {
            Some(Stretch::Numbers(&[LARGE_NUMBER, HUGE_NUMBER]))
        }
        Meaning::Number => Some(Stretch::Numbers(&LARGE_AMOUNTS)),
        Meaning::Text | Meaning::Id | Meaning::Name if parameter.at.ends_with("/0") => {
            Some(Stretch::List)
        }
        _ => None,
    }
}
