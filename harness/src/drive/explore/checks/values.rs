//! A value that the schema itself declares, and that the tool refuses while it takes its twin.

use super::confirm::Trial;
use super::sight::Sight;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::refusal::Refusal;
use crate::drive::explore::world::recipe::{HOLE, Recipe, Source};
use crate::drive::explore::world::safety::{is_risky, may_choose, selects};
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::judge::roundtrip::marker::Marker;
use crate::judge::roundtrip::wording;
use crate::model::finding::Finding;
use indexmap::IndexMap;
use std::rc::Rc;

/// A bound that says how much to do is tried only up to this.
const LARGEST_AMOUNT: f64 = 25.0;
const LARGEST_PAGE: f64 = 1000.0;
const LONGEST_TEXT: usize = 100_000;

/// Each value with what the schema calls it, as in "the default".
type DeclaredValues = IndexMap<Source, &'static str>;

impl Explorer<'_> {
    pub async fn check_values(&mut self, plain: &Recipe, sight: &Sight) {
        let operation = &plain.operation;
        let mut waiting: Vec<(usize, DeclaredValues)> = (0..operation.parameters.len())
            .map(|number| (number, self.declared_values(plain, number)))
            .filter(|(_, values)| !values.is_empty())
            .collect();
        // Parameters take turns, so that one long enum cannot use up the calls.
        while !waiting.is_empty() && self.may_call(operation, Use::Test) {
            for (number, values) in &mut waiting {
                let Some((source, label)) = values.shift_remove_index(0) else {
                    continue;
                };
                let trial = async |explorer: &mut Self| {
                    explorer
                        .try_value(plain, (*number, &source), label, sight)
                        .await
                };
                if self
                    .confirm(operation, GeneratedCheck::DeclaredValues, trial)
                    .await
                {
                    values.clear();
                }
            }
            waiting.retain(|(_, values)| !values.is_empty());
        }
    }

    fn declared_values(&self, plain: &Recipe, number: usize) -> DeclaredValues {
        let operation = &plain.operation;
        let parameter = &operation.parameters[number];
        let declared = &parameter.declared;
        let may_change_a_thing =
            !operation.is_read_only && self.knowledge.vocabulary.keeps_things();
        let is_reference = selects(&self.knowledge, operation, parameter)
            || parameter.meaning == Meaning::Position && may_change_a_thing;
        let mut values: Vec<(Json, &'static str)> = Vec::new();
        if !is_reference
            && !matches!(
                parameter.meaning,
                Meaning::Given | Meaning::Address | Meaning::Sql | Meaning::Code
            )
        {
            values.extend(
                declared
                    .default
                    .iter()
                    .map(|value| (value.clone(), "the default")),
            );
            values.extend(
                declared
                    .choices
                    .iter()
                    .map(|value| (value.clone(), "the listed value")),
            );
            values.extend(
                declared
                    .examples
                    .iter()
                    .map(|value| (value.clone(), "the example")),
            );
            let bounds = declared
                .minimum
                .iter()
                .chain(&declared.maximum)
                .filter(|bound| is_small_enough(parameter, bound));
            values.extend(bounds.map(|value| (value.clone(), "the bound")));
            let valid = other_types(parameter).into_iter().chain(edges(parameter));
            values.extend(valid.map(|value| (value, "the valid value")));
        }
        values.retain(|(value, _)| {
            !is_risky(value)
                && may_choose(operation, parameter, value)
                && operation.takes(parameter, value)
        });
        let mut sources: DeclaredValues = values
            .into_iter()
            .rev()
            .map(|(value, label)| (Source::Fixed(value), label))
            .collect();
        sources.reverse();
        sources.extend(
            longest_text(operation, parameter)
                .map(|source| (source, "a text of the longest length")),
        );
        // As with the one branch of a union that the handler forgot.
        let never_worked = !self.full_recipe_of(plain).has(number) && !operation.role().spoils();
        if never_worked && parameter.meaning == Meaning::Text && !is_reference {
            sources.insert(Source::fresh(), "a plain text");
        }
        sources
    }

    async fn try_value(
        &mut self,
        plain: &Recipe,
        (number, source): (usize, &Source),
        label: &str,
        sight: &Sight,
    ) -> Option<Trial> {
        let focus = self.own_target(plain).await;
        let recipe = self
            .including(&plain.with(number, source.clone()), number)
            .unwrap_or_else(|| plain.with(number, source.clone()));
        let call = self.call(&recipe, &focus, Use::Test).await?;
        let Some(refusal) = call.refusal() else {
            self.read_after(&call, sight).await;
            return call.is_accepted().then_some(Trial::Sound);
        };
        if !is_to_blame(&call, number, refusal) {
            return None;
        }
        // The value may need another parameter beside it.
        let fuller = self.fullest(&recipe);
        if fuller.sources != recipe.sources
            && self.call(&fuller, &focus, Use::Test).await?.is_accepted()
        {
            return Some(Trial::Sound);
        }
        self.call(plain, &focus, Use::Test).await?.accepted()?;
        let value = match source {
            Source::Fixed(value) => format!(" {}", text::brief(value)),
            _ => String::new(),
        };
        let message = format!(
            "{} refuses {label}{value} of {}",
            plain.operation.name(),
            call.draft.parameter(number).quoted()
        );
        self.suspect_refusal(
            Finding::warning(message).kind("declared-value-refused"),
            &call,
        )
    }

    /// A branch of a union that never worked, of a tool that works with another.
    pub async fn check_branch(&mut self, operation: &Rc<Operation>) {
        let sibling = self
            .recipes
            .values()
            .find(|recipe| recipe.operation.name() == operation.name())
            .cloned();
        let (Some(sibling), Ok(recipe), None) =
            (sibling, self.first_recipe(operation), operation.statement)
        else {
            return;
        };
        let trial = async |explorer: &mut Self| {
            let call = explorer
                .call(&explorer.fullest(&recipe), &[], Use::Test)
                .await?;
            call.refusal()
                .filter(|refusal| refusal.is_about_support())?;
            explorer.call(&sibling, &[], Use::Test).await?.accepted()?;
            let message = format!(
                "{} refuses one branch of a union in its inputSchema",
                operation.name()
            );
            explorer.suspect_refusal(Finding::warning(message).kind("branch-refused"), &call)
        };
        if !operation.role().spoils() {
            self.confirm(operation, GeneratedCheck::DeclaredValues, trial)
                .await;
        }
    }

    /// For a call that a mended server takes.
    pub(super) fn suspect_refusal(&self, finding: Finding, call: &Call) -> Option<Trial> {
        let refusal = call.refusal()?;
        let due = if refusal.is_disguised {
            Due::differs_from(&refusal.words)
        } else {
            Due::Success
        };
        let finding = finding.detail("answer", wording::answer(&refusal.words));
        self.suspect(
            finding,
            &Sequence::of([&call.step]).expecting(&call.step, due),
        )
    }
}

fn is_small_enough(parameter: &Parameter, bound: &Json) -> bool {
    let size = bound
        .as_number()
        .map_or(f64::MAX, |number| number.as_f64().abs());
    match parameter.meaning {
        Meaning::PageSize => size <= LARGEST_PAGE,
        Meaning::Offset | Meaning::Page => size <= 1.0,
        _ if HINTS.words.waiting.has_any(&parameter.words) => size <= 1.0,
        _ if parameter.is_amount() => size <= LARGEST_AMOUNT,
        // The range of a 32-bit or 64-bit type, which a schema library wrote.
        _ => size < f64::from(i32::MAX),
    }
}

/// A value of each type that the parameter has besides its usual one.
fn other_types(parameter: &Parameter) -> Vec<Json> {
    let mut values = Vec::new();
    if parameter.declared.has_type("boolean") {
        values.extend([json!(true), json!(false)]);
    }
    // A handler may take zero for "not given".
    if matches!(parameter.meaning, Meaning::Number | Meaning::Position) {
        values.push(json!(0));
    }
    if parameter.declared.has_type("null") {
        values.push(Json::Null);
    }
    if parameter.declared.has_type("number")
        && parameter.meaning != Meaning::PageSize
        && !parameter.is_amount()
    {
        values.push(json!(2.5));
    }
    if parameter.is_text()
        && (parameter.declared.has_type("integer") || parameter.declared.has_type("number"))
    {
        values.push(json!(2));
    }
    if parameter.is_text() && parameter.declared.has_type("array") {
        values.push(json!([(Marker::sample().open)]));
    }
    values
}

/// Values of its declared `format` that a handler may forget, such as a date before 1970.
fn edges(parameter: &Parameter) -> Vec<Json> {
    let format = parameter.declared.format.as_deref().unwrap_or_default();
    let hints = HINTS.values.iter().filter(|hint| hint.formats.has(format));
    hints.flat_map(|hint| &hint.edges).map(Json::from).collect()
}

fn longest_text(operation: &Operation, parameter: &Parameter) -> Option<Source> {
    let length = parameter
        .declared
        .max_length
        .filter(|length| *length <= LONGEST_TEXT)?;
    let padding = "x".repeat(length.checked_sub(Marker::sample().open.len())?);
    let is_free =
        matches!(parameter.meaning, Meaning::Text | Meaning::Code) && !operation.role().spoils();
    let is_valid = operation.takes(
        parameter,
        &format!("{}{padding}", Marker::sample().open).into(),
    );
    (is_free && is_valid).then(|| Source::Fresh(format!("{HOLE}{padding}")))
}

/// Whether the refusal is about this value, and not about the state or the other arguments.
fn is_to_blame(call: &Call, number: usize, refusal: &Refusal) -> bool {
    let draft = &call.draft;
    let operation = &draft.recipe.operation;
    let parameter = draft.parameter(number);
    // There may be nothing at that place.
    if parameter.meaning == Meaning::Position {
        return false;
    }
    let value = draft.sent(number).cloned().unwrap_or_default();
    let mut others = operation
        .parameters
        .iter()
        .enumerate()
        .filter(|(other, _)| *other != number);
    let blames_another = others.any(|(other, parameter)| {
        let is_guessed = !draft.bindings.iter().any(|(bound, _)| *bound == other);
        is_guessed
            && (refusal.names(parameter)
                || draft.recipe.has(other)
                    && draft
                        .sent(other)
                        .is_some_and(|sent| refusal.has_value(sent)))
    });
    // A text may need a form that the run does not know.
    if draft.recipe.sources.get(&number) == Some(&Source::fresh()) {
        return refusal.is_crash() && operation.is_valid(&draft.arguments);
    }
    let points_at_it = refusal.has_value(&value) || refusal.names(parameter);
    let rest = refusal.without(&value);
    if blames_another && !refusal.is_crash() {
        return false;
    }
    if edges(parameter).contains(&value) {
        let is_unreadable = refusal.is_about_form() || refusal.is_about_a_limit();
        return refusal.is_crash()
            || is_unreadable && !refusal.is_about_order() && !refusal.is_about_state();
    }
    // A handler may take `false` for "not given". A confirmation is right to.
    let is_default = parameter.declared.default.as_ref() == Some(&value);
    let may_be_none = is_default || value == json!(false) && operation.role().reads();
    if may_be_none
        && !parameter.is_confirmation()
        && refusal.names(parameter)
        && refusal.is_about_omission()
    {
        return true;
    }
    // A room may have fewer seats than the bound.
    if let Some(number) = value
        .as_number()
        .filter(|_| parameter.meaning == Meaning::Number)
    {
        let is_about_it = refusal.is_about_a_limit() || points_at_it && refusal.is_about_form();
        let states_another_bound = is_about_it
            && !refusal.is_about_state()
            && !HINTS.phrases.about_limit.is_in(&parameter.says);
        let is_taken_for_none =
            number.as_i64() == Some(0) && refusal.is_about_omission() && refusal.names(parameter);
        let is_bound = [
            &parameter.declared.minimum,
            &parameter.declared.maximum,
            &parameter.declared.default,
        ]
        .contains(&&Some(value.clone()));
        let wants_a_whole_one = !number.is_integer()
            && refusal.is_about_whole_numbers()
            && !HINTS.phrases.about_whole_numbers.is_in(&parameter.says);
        return refusal.is_crash()
            || is_taken_for_none
            || wants_a_whole_one
            || is_bound && states_another_bound;
    }
    // `decode` is right to refuse a text that was never encoded.
    let has_guessed_input =
        operation.role() == Role::Other || draft.bindings.is_empty() && !operation.role().makes();
    let guesses = draft.recipe.sources.keys().any(|other| {
        *other != number
            && matches!(
                draft.parameter(*other).meaning,
                Meaning::Text | Meaning::Hinted | Meaning::Code | Meaning::Number
            )
    });
    if has_guessed_input && guesses {
        return refusal.is_crash() || points_at_it && rest.is_about_support();
    }
    // Not every status may follow every other.
    let is_step = !operation.role().reads()
        && !operation.role().makes()
        && HINTS.words.derived.has_any(&parameter.words);
    rest.is_about_support() || !(rest.is_about_state() || is_step && !rest.lists_values())
}
