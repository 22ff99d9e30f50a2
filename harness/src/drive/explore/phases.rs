//! The order of an exploration. What finds most for its calls comes first, in case time runs out,
//! and what may end the server comes last, since that can cost all the things that were made.

use super::checks::payloads::PayloadTrips;
use super::checks::sight::Sight;
use super::explorer::Explorer;
use super::meaning::operation::Feature;
use super::meaning::parameter::Meaning;
use super::meaning::words::has_word;
use super::meter::Use;
use super::world::draft::Aim;
use super::world::recipe::Recipe;
use crate::base::order::Order as _;
use crate::case::check::GeneratedCheck;
use crate::case::payload::Payload;
use crate::judge::roundtrip::marker::Class;
use std::collections::HashMap;
use tokio::sync::Mutex;

/// In SQL that has escapes, the four backslashes are two characters.
const ESCAPE_QUERY: &str = r"SELECT 7000 + length('\\\\') AS n";
const WITH_ESCAPES: &str = "7002";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Thoroughness {
    Full,
    /// On an older revision: a few payloads, and what is left untried is not reported.
    Short,
}

pub(super) struct Phases<'a> {
    pub payloads: &'a [Payload],
    pub thoroughness: Thoroughness,
    /// By tool, the names of the payloads to send first.
    pub failing: &'a HashMap<String, Vec<String>>,
}

impl Phases<'_> {
    pub async fn run<'a>(&self, mut explorer: Explorer<'a>) -> Explorer<'a> {
        let is_full = self.thoroughness == Thoroughness::Full;
        explorer.survey().await;
        explorer.reach().await;
        if explorer.prove_ids().await {
            explorer.reach().await;
        }
        explorer.learn_sql_escapes().await;
        if is_full {
            explorer.find_preludes().await;
            explorer.find_full_recipes().await;
        }
        let shared = Mutex::new(explorer);
        let mut trips = PayloadTrips::new(&shared, self.payloads);
        let mut known_sight = None;
        if is_full {
            let sight = shared.lock().await.find_sight().await;
            shared.lock().await.check_state(&sight).await;
            self.start_trips(&mut trips, &shared, &Class::ALL).await;
            shared.lock().await.check_handlers(&sight).await;
            known_sight = Some(sight);
        } else {
            shared.lock().await.check_some_forbidden().await;
            self.start_trips(&mut trips, &shared, &[Class::Text]).await;
        }
        trips.send_singly().await;
        trips.report().await;
        if is_full {
            trips.send_unseen().await;
            trips.report().await;
        }
        drop(trips);
        let mut explorer = shared.into_inner();
        if let Some(sight) = known_sight {
            let recipes = explorer.tool_recipes();
            // With nothing made, these come out of the calls that the payloads have left.
            if explorer.knowledge.things.is_empty() {
                explorer.check_overlapping(&recipes).await;
            }
            if explorer.focus.includes(GeneratedCheck::DeclaredValues) {
                Box::pin(explorer.check_variants(&sight)).await;
            }
            if explorer.focus.includes(GeneratedCheck::CancelledCall) {
                explorer.check_cancelling(&recipes).await;
            }
        }
        explorer.clean_up().await;
        explorer
    }

    async fn start_trips(
        &self,
        trips: &mut PayloadTrips<'_, '_>,
        explorer: &Mutex<Explorer<'_>>,
        classes: &[Class],
    ) {
        if !explorer
            .lock()
            .await
            .focus
            .includes(GeneratedCheck::PayloadUnchanged)
        {
            return;
        }
        let mut recipes = explorer.lock().await.tool_recipes();
        recipes.retain(|recipe| !recipe.operation.role().destroys());
        for (done, recipe) in recipes.iter().enumerate() {
            explorer
                .lock()
                .await
                .show(done, &recipes, "sending payloads to");
            let first = self
                .failing
                .get(recipe.operation.name())
                .map_or(&[][..], Vec::as_slice);
            trips.start(recipe, classes, first).await;
        }
    }
}

impl Explorer<'_> {
    fn tool_recipes(&self) -> Vec<Recipe> {
        let mut recipes: Vec<Recipe> = self
            .recipes
            .values()
            .filter(|recipe| recipe.operation.is_tool())
            .cloned()
            .collect();
        recipes.order_by(|recipe| recipe.operation.role());
        recipes
    }

    fn show(&self, done: usize, recipes: &[Recipe], doing: &str) {
        let name = recipes[done].operation.name();
        self.settings
            .progress
            .show_bar(done, recipes.len(), || format!("{doing} {name}"));
    }

    /// MySQL reads `\n` in a string as a line end, and is right to.
    async fn learn_sql_escapes(&mut self) -> Option<()> {
        let is_query = |recipe: &&Recipe| {
            recipe.operation.statement.is_some() && recipe.operation.role().reads()
        };
        let reader = self.recipes.values().find(is_query)?.clone();
        let mut draft = self.draft(&reader, &Aim::default()).await?;
        let sql = reader.operation.parameter(Meaning::Sql)?;
        draft
            .arguments
            .put(&reader.operation.parameters[sql].at, ESCAPE_QUERY.into());
        let call = self.send_valid(draft, Use::Test).await?;
        self.knowledge.sql_has_escapes = has_word(&call.reading.text, WITH_ESCAPES);
        Some(())
    }

    /// The further branches of unions come after the payloads, whose budget they share.
    async fn check_variants(&mut self, sight: &Sight) {
        let mut variants = self.operations.clone();
        variants.retain(|operation| {
            let is_untried = !self.recipes.contains_key(&operation.number);
            operation.is_variant && is_untried && !operation.role().spoils()
        });
        self.spends_leftovers = true;
        for operation in &variants {
            match self.reach_variant(operation).await {
                Some(recipe) => self.check_values(&recipe, sight).await,
                None => self.check_branch(operation).await,
            }
        }
        self.spends_leftovers = false;
    }

    /// An SDK checks the arguments of all its tools in one place, so one tool shows whether it does.
    async fn check_some_forbidden(&mut self) {
        let check = GeneratedCheck::ForbiddenArguments;
        if !self.focus.includes(check) {
            return;
        }
        for recipe in self.tool_recipes() {
            if recipe.operation.parameters.is_empty() {
                continue;
            }
            self.check_forbidden(&recipe.operation).await;
            if self.tool(&recipe.operation).judged.contains(&check) {
                break;
            }
        }
    }

    async fn check_state(&mut self, sight: &Sight) {
        let recipes = self.tool_recipes();
        for (done, recipe) in recipes.iter().enumerate() {
            self.show(done, &recipes, "checking the effects of");
            self.check_removal(recipe, sight).await;
            self.check_updates(recipe, sight).await;
            self.check_kept(recipe, sight).await;
            if recipe.operation.role().reads() {
                self.check_pages(recipe, sight).await;
                self.check_filters(recipe, sight).await;
            }
            self.check_hints(recipe, sight).await;
        }
        self.visit_deep_states().await;
        if !self.knowledge.things.is_empty() {
            self.check_overlapping(&recipes).await;
            self.check_counts(&recipes, sight).await;
        }
    }

    async fn check_handlers(&mut self, sight: &Sight) {
        let recipes = self.tool_recipes();
        for (done, recipe) in recipes.iter().enumerate() {
            self.show(done, &recipes, "holding its schema against");
            self.note_untested(recipe);
            self.check_optional(recipe).await;
            self.check_no_matches(recipe).await;
            self.check_limits(recipe).await;
        }
        let is_prompt = |recipe: &&Recipe| recipe.operation.definition.feature == Feature::Prompt;
        for prompt in self
            .recipes
            .values()
            .filter(is_prompt)
            .cloned()
            .collect::<Vec<_>>()
        {
            self.check_optional(&prompt).await;
        }
        for operation in self
            .operations
            .clone()
            .iter()
            .filter(|operation| operation.is_tool())
        {
            if self.focus.includes(GeneratedCheck::ForbiddenArguments) {
                self.check_forbidden(operation).await;
            }
            if !self.recipes.contains_key(&operation.number) && !operation.is_variant {
                self.check_branch(operation).await;
            }
        }
        for (done, recipe) in recipes.iter().enumerate() {
            self.show(done, &recipes, "trying the declared values of");
            self.check_values(recipe, sight).await;
        }
    }
}
