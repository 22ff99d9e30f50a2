//! A query that matches nothing, and is answered with an error in place of an empty result.

use super::confirm::Trial;
use super::filters::NOTHING_LIKE_IT;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::recipe::Recipe;
use crate::judge::roundtrip::disguise;
use crate::model::finding::Finding;

const MOST_PARAMETERS: usize = 4;

impl Explorer<'_> {
    pub async fn check_no_matches(&mut self, plain: &Recipe) {
        let operation = &plain.operation;
        if !matches!(operation.role(), Role::Search | Role::List) {
            return;
        }
        let numbered = operation.parameters.iter().enumerate();
        let queries = numbered.filter(|(_, parameter)| {
            matches!(
                parameter.meaning,
                Meaning::Passage | Meaning::Text | Meaning::Name
            ) && operation.takes(parameter, &NOTHING_LIKE_IT.into())
        });
        for (number, _) in queries.take(MOST_PARAMETERS) {
            let trial = async |explorer: &mut Self| explorer.try_no_matches(plain, number).await;
            self.confirm(operation, GeneratedCheck::NoMatches, trial)
                .await;
        }
    }

    async fn try_no_matches(&mut self, plain: &Recipe, number: usize) -> Option<Trial> {
        let call = self
            .call(&plain.with_value(number, NOTHING_LIKE_IT), &[], Use::Test)
            .await?;
        let Some(refusal) = call.refusal() else {
            return call.is_accepted().then_some(Trial::Sound);
        };
        let parameter = call.draft.parameter(number);
        // "No such tag" is a fair answer to a name, and "not found" in a result to anything.
        let is_error = !refusal.is_disguised || disguise::error_in_disguise(&call.result).is_some();
        let is_search = parameter.meaning == Meaning::Passage || refusal.is_about_no_matches();
        let is_query = is_search && is_error && !refusal.is_about_form();
        if !is_query && !refusal.is_crash() {
            return None;
        }
        // Every marker starts with a `z`.
        if !self.call(plain, &[], Use::Test).await?.is_accepted() {
            self.call(&plain.with_value(number, "z"), &[], Use::Test)
                .await?
                .accepted()?;
        }
        let message = format!(
            "{} answers with an error when {} matches nothing",
            plain.operation.name(),
            parameter.quoted()
        );
        self.suspect_refusal(Finding::warning(message).kind("no-matches-refused"), &call)
    }
}
