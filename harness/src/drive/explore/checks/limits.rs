//! A limit on a number or on the length of a list, which the schema does not state.
//!
//! A limit on the length of a text shows as a refused payload.

use super::confirm::Trial;
use crate::base::json::{Json, pointer};
use crate::case::check::GeneratedCheck;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::draft::{Aim, Draft};
use crate::drive::explore::world::recipe::Recipe;
use crate::drive::explore::world::safety::selects;
use crate::model::finding::Finding;

const LARGE_PAGE: i64 = 500;
const LARGE_AMOUNT: i64 = 25;
const LARGE_NUMBER: i64 = 20_000;
const LONG_LIST: usize = 60;
const MOST_PARAMETERS: usize = 8;

#[derive(Clone, Copy)]
enum Stretch {
    Number(i64),
    List,
}

impl Explorer<'_> {
    pub async fn check_limits(&mut self, plain: &Recipe) {
        let operation = &plain.operation;
        if operation.role().spoils() {
            return;
        }
        let numbered = operation.parameters.iter().enumerate();
        let free =
            numbered.filter(|(_, parameter)| !selects(&self.knowledge, operation, parameter));
        let stretches: Vec<(usize, Stretch)> = free
            .filter_map(|(number, parameter)| Some((number, stretch(parameter)?)))
            .collect();
        for (number, stretch) in stretches.into_iter().take(MOST_PARAMETERS) {
            let trial =
                async |explorer: &mut Self| explorer.try_limit(plain, number, stretch).await;
            self.confirm(operation, GeneratedCheck::UndeclaredLimits, trial)
                .await;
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
        let draft = self
            .stretched(&twin, number, stretch, &Aim::at(&focus))
            .await?;
        let call = self.send_valid(draft, Use::Test).await?;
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

    /// None if the schema forbids it.
    async fn stretched(
        &mut self,
        twin: &Recipe,
        number: usize,
        stretch: Stretch,
        aim: &Aim,
    ) -> Option<Draft> {
        let draft = match stretch {
            Stretch::Number(large) => self.draft(&twin.with_value(number, large), aim).await?,
            Stretch::List => {
                let mut draft = self.draft(twin, aim).await?;
                let first = draft.sent(number)?.as_str()?.to_owned();
                let items: Json = (0..LONG_LIST)
                    .map(|index| format!("{first}{index}"))
                    .collect();
                draft.arguments.put(
                    pointer::parent(&twin.operation.parameters[number].at)?,
                    items,
                );
                draft
            }
        };
        twin.operation.is_valid(&draft.arguments).then_some(draft)
    }
}

fn stretch(parameter: &Parameter) -> Option<Stretch> {
    match parameter.meaning {
        _ if parameter.declared.maximum.is_some() => None,
        Meaning::PageSize => Some(Stretch::Number(LARGE_PAGE)),
        Meaning::Number
            if HINTS.words.waiting.has_any(&parameter.words) || !parameter.hints.is_empty() =>
        {
            None
        }
        Meaning::Number if parameter.is_amount() => Some(Stretch::Number(LARGE_AMOUNT)),
        Meaning::Number if HINTS.words.quantity.has_any(&parameter.words) => {
            Some(Stretch::Number(LARGE_NUMBER))
        }
        Meaning::Number => Some(Stretch::Number(LARGE_AMOUNT)),
        Meaning::Text if parameter.at.ends_with("/0") => Some(Stretch::List),
        _ => None,
    }
}
