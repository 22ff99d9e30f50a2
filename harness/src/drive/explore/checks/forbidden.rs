//! Arguments that a tool's schema forbids, each with one flaw.

use crate::base::json::pointer;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::{Call, Verdict};
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::arguments::{is_within, places, quoted_name};
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::Meaning;
use crate::drive::explore::meter::Use;
use crate::drive::explore::world::draft::{Aim, Draft};
use crate::drive::explore::world::learn::Lesson;
use crate::drive::explore::world::recipe::{Recipe, Source};
use crate::drive::explore::world::safety::selects;
use crate::drive::explore::world::sequence::{Due, Sequence};
use crate::judge::roundtrip::diagnosis::Diagnosis;
use crate::model::finding::{Finding, Level};
use crate::schema::Validator;
use std::rc::Rc;

/// At most one call in this many is a forbidden one.
const CALLS_FOR_EACH_FORBIDDEN: usize = 4;
const MOST_OUT_OF_BOUNDS: usize = 3;
/// Past a common `maxLength`.
const LONG_STRING: usize = 300;
/// Just past common bounds.
const NEAR_NUMBERS: [i32; 5] = [-1, 0, 11, 101, -1001];
/// Too large for a parameter that says how much to do.
const FAR_NUMBERS: [i32; 2] = [1001, 100_001];

/// What is wrong with a forbidden call. Its name is the `kind` of the finding.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum ArgumentFlaw {
    MissingArgument,
    WrongType,
    OutOfBounds,
    UnknownArgument,
}

impl ArgumentFlaw {
    fn name(self) -> &'static str {
        self.into()
    }

    /// How bad it is to accept such a call.
    fn level(self) -> Level {
        match self {
            Self::MissingArgument | Self::WrongType | Self::OutOfBounds => Level::Error,
            // Zod writes `additionalProperties: false` for objects whose unknown keys it drops,
            // which harms no one.
            Self::UnknownArgument => Level::Warning,
        }
    }
}

struct ForbiddenCall {
    arguments: Json,
    flaw: ArgumentFlaw,
    /// Completes "a call ...".
    description: String,
}

impl Explorer<'_> {
    pub async fn check_forbidden(&mut self, operation: &Rc<Operation>) -> Option<()> {
        if self
            .tool(operation)
            .judged
            .contains(&GeneratedCheck::ForbiddenArguments)
        {
            return None;
        }
        let reached = self.recipes.get(&operation.number).cloned();
        let has_other_form = reached.is_none() && self.tool(operation).acceptance.is_accepted;
        let plain = reached
            .or_else(|| self.first_recipe(operation).ok())
            .filter(|_| !has_other_form)?;
        for turn in 0..self.budget.tests.div_ceil(CALLS_FOR_EACH_FORBIDDEN) {
            let mark = self.knowledge.things.len();
            let is_over = self.send_forbidden(&plain, turn).await.is_none();
            self.discard_since(mark).await;
            if is_over {
                break;
            }
        }
        Some(())
    }

    /// Each has new names, so that "exists already" hides no flaw. None if no more should be sent.
    async fn send_forbidden(&mut self, plain: &Recipe, turn: usize) -> Option<()> {
        let aim = Aim::at(&self.own_target(plain).await);
        let mut draft = self.draft(plain, &aim).await?;
        let full = self.draft(&self.fullest(plain), &aim).await?;
        let valid = ValidArguments {
            operation: &plain.operation,
            validator: &plain.operation.definition.lax,
            minimal: &draft.arguments,
            full: &full.arguments,
            kept: self.kept_places(&full),
        };
        let forbidden = valid.calls().into_iter().nth(turn)?;
        draft.arguments = forbidden.arguments.clone();
        let call = self.send_unlearned(draft, Use::Test).await?;
        self.tool(&plain.operation)
            .judged
            .insert(GeneratedCheck::ForbiddenArguments);
        if call.is_accepted() {
            self.knowledge.learn(&Lesson {
                draft: &call.draft,
                reading: &call.reading,
                step: &call.step,
            });
        }
        if let Some((finding, due)) = forbidden.finding(&call) {
            let steps = Sequence::of([&call.step])
                .expecting(&call.step, due)
                .as_case(&self.settings.tmp);
            self.note(
                &plain.operation,
                GeneratedCheck::ForbiddenArguments,
                finding.reproduction(steps),
            );
        }
        (!matches!(call.verdict, Verdict::Lost(Diagnosis::Hang, _))).then_some(())
    }

    /// What ties a writer to this run's things is never changed or left out: without it, or with
    /// an empty one, the call could be about all of them.
    fn kept_places(&self, draft: &Draft) -> Vec<String> {
        let operation = &draft.recipe.operation;
        let is_kept = |(number, source): &(&usize, &Source)| {
            let parameter = draft.parameter(**number);
            let picks = selects(&self.knowledge, operation, parameter)
                || matches!(
                    parameter.meaning,
                    Meaning::Passage | Meaning::Position | Meaning::Sql | Meaning::Given
                );
            let names_a_new_thing =
                operation.role().makes() && source.is_fresh() && parameter.meaning != Meaning::Path;
            parameter.meaning == Meaning::Address
                || !operation.role().reads()
                    && (picks && !names_a_new_thing || operation.role().spoils())
        };
        let kept = draft.recipe.sources.iter().filter(is_kept);
        kept.map(|(number, _)| draft.parameter(*number).at.clone())
            .collect()
    }
}

impl ForbiddenCall {
    /// What is wrong with the reply to this call, which should be a refusal.
    fn finding(&self, call: &Call) -> Option<(Finding, Due)> {
        let tool = call.draft.recipe.operation.name();
        let description = &self.description;
        let (finding, due) = match &call.verdict {
            Verdict::Lost(diagnosis, loss) => {
                let message = format!("a call of {tool} {description} {}", diagnosis.what());
                let finding = Finding::error(message).kind(diagnosis.name());
                (loss.shown_in(finding), Due::AnyReply)
            }
            _ if call.result.is_null() => return None,
            _ => {
                let message =
                    format!("{tool} accepts a call {description}, which its inputSchema forbids");
                let name = self.flaw.name();
                (
                    Finding::new(self.flaw.level(), message)
                        .kind(name)
                        .cause(name),
                    Due::Refusal,
                )
            }
        };
        Some((finding.detail("sent", text::brief(&self.arguments)), due))
    }
}

/// What forbidden calls are made from. A method gives `None` if the schema allows its change.
struct ValidArguments<'a> {
    operation: &'a Operation,
    validator: &'a Validator,
    minimal: &'a Json,
    full: &'a Json,
    /// The places that stay as they are.
    kept: Vec<String>,
}

impl ValidArguments<'_> {
    fn calls(&self) -> Vec<ForbiddenCall> {
        let mut places = places(self.full);
        places.retain(|(at, _)| self.may_change(at));
        let mistyped = places.iter().find_map(|(at, _)| self.mistyped(at));
        let out_of_bounds = places.iter().filter_map(|(at, value)| {
            self.replaced(at, self.outside(at, value), ArgumentFlaw::OutOfBounds)
        });

        let mut calls = Vec::new();
        calls.extend(self.without_required(&self.operation.definition.listed["inputSchema"]));
        calls.extend(mistyped);
        calls.extend(out_of_bounds.take(MOST_OUT_OF_BOUNDS));
        calls.extend(self.with_unknown());
        calls
    }

    fn may_change(&self, at: &str) -> bool {
        !self.kept.iter().any(|kept| is_within(kept, at))
    }

    /// `minimal` with the parameter of `full` that holds `at`, or all of `full` if that is not valid.
    fn graft(&self, at: &str) -> Json {
        let mut arguments = self.minimal.clone();
        if let Some(parameter) = pointer::tokens(at).next() {
            arguments.set(&*parameter, &self.full[&*parameter]);
        }
        if self.forbids(&arguments) {
            self.full.clone()
        } else {
            arguments
        }
    }

    fn outside(&self, at: &str, value: &Json) -> Vec<Json> {
        let parameter = self
            .operation
            .parameters
            .iter()
            .find(|parameter| parameter.at == at);
        let is_path = parameter.is_some_and(|parameter| parameter.meaning == Meaning::Path);
        let is_amount = parameter.is_some_and(|parameter| parameter.is_amount());
        let mut values = outside(value);
        values.retain(|value| {
            !(is_path && value.as_str() == Some("")
                || is_amount && FAR_NUMBERS.map(Json::from).contains(value))
        });
        values
    }

    fn forbids(&self, arguments: &Json) -> bool {
        self.validator.is_valid(arguments) == Ok(false)
    }

    fn without_required(&self, schema: &Json) -> Option<ForbiddenCall> {
        for (name, _) in self.minimal.members() {
            // Some generators list a parameter as required although they fill in its default.
            if schema["properties"][name.as_str()].get("default").is_some()
                || !self.may_change(&pointer::join("", name))
            {
                continue;
            }
            let mut arguments = self.minimal.clone();
            arguments.remove(name);
            if self.forbids(&arguments) {
                return Some(ForbiddenCall {
                    arguments,
                    flaw: ArgumentFlaw::MissingArgument,
                    description: format!("without the required `{name}`"),
                });
            }
        }
        None
    }

    fn mistyped(&self, at: &str) -> Option<ForbiddenCall> {
        // No lenient parser turns a structure into a scalar, or a boolean into a structure.
        let values = vec![json!({ "a": [1] }), json!(true)];
        self.replaced(at, values, ArgumentFlaw::WrongType)
    }

    /// With the first of `values` that is forbidden at `at`.
    fn replaced(&self, at: &str, values: Vec<Json>, flaw: ArgumentFlaw) -> Option<ForbiddenCall> {
        let valid = self.graft(at);
        for value in values {
            let description = format!("with {} as {}", text::brief(&value), quoted_name(at));
            let mut arguments = valid.clone();
            arguments.put(at, value);
            if self.forbids(&arguments) {
                return Some(ForbiddenCall {
                    arguments,
                    flaw,
                    description,
                });
            }
        }
        None
    }

    fn with_unknown(&self) -> Option<ForbiddenCall> {
        let mut arguments = self.minimal.clone();
        arguments.set("not_a_parameter", true);
        self.forbids(&arguments).then(|| ForbiddenCall {
            arguments,
            flaw: ArgumentFlaw::UnknownArgument,
            description: "with a parameter that it does not declare".to_owned(),
        })
    }
}

/// Values of the same type, mildest first, that an enum, a pattern or a bound may exclude.
fn outside(value: &Json) -> Vec<Json> {
    match value {
        Json::String(_) => vec!["zq 7".into(), "".into(), "x".repeat(LONG_STRING).into()],
        Json::Number(_) => NEAR_NUMBERS
            .into_iter()
            .chain(FAR_NUMBERS)
            .map(Json::from)
            .collect(),
        Json::Array(_) => vec![json!([])],
        _ => Vec::new(),
    }
}
