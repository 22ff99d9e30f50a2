//! Arguments that a tool's schema forbids, each with one flaw.

use super::arguments::{graft, is_amount, is_path, places, put, quoted_name};
use super::reproduce;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::judge::roundtrip::reply::TripReply;
use crate::model::finding::{Finding, Level};
use crate::schema::Validator;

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

pub(super) struct ForbiddenCall {
    pub arguments: Json,
    flaw: ArgumentFlaw,
    /// Completes "a call ...".
    pub description: String,
}

impl ForbiddenCall {
    /// What is wrong with the reply to this call, which should be a refusal.
    pub fn finding(&self, tool: &str, reply: &TripReply) -> Option<Finding> {
        let description = &self.description;
        let finding = match reply {
            TripReply::Result(_) => {
                let message =
                    format!("{tool} accepts a call {description}, which its inputSchema forbids");
                Finding::new(self.flaw.level(), message)
                    .kind(self.flaw.name())
                    .cause(self.flaw.name())
            }
            TripReply::Lost(diagnosis, words) => {
                let message = format!("a call of {tool} {description} {}", diagnosis.what());
                Finding::error(message)
                    .kind(diagnosis.name())
                    .detail("answer", words)
            }
            TripReply::Refused(_) | TripReply::Stopped => return None,
        };
        let case = match reply {
            TripReply::Lost(..) => reproduce::answered_call(tool, &self.arguments),
            _ => reproduce::forbidden_call(tool, &self.arguments),
        };
        let sent = text::brief(&self.arguments);
        Some(finding.detail("sent", sent).reproduction(case))
    }
}

/// `minimal` and `full` are valid arguments for `schema`.
pub(super) fn calls(
    schema: &Json,
    validator: &Validator,
    minimal: &Json,
    full: &Json,
) -> Vec<ForbiddenCall> {
    let valid = ValidArguments {
        validator,
        minimal,
        full,
    };
    let places = places(full);
    let mistyped = places.iter().find_map(|(at, _)| valid.mistyped(at));
    let out_of_bounds = places.iter().filter_map(|(at, value)| {
        valid.replaced(at, outside(at, value), ArgumentFlaw::OutOfBounds)
    });

    let mut calls = Vec::new();
    calls.extend(valid.without_required(schema));
    calls.extend(mistyped);
    calls.extend(out_of_bounds.take(MOST_OUT_OF_BOUNDS));
    calls.extend(valid.with_unknown());
    calls
}

/// What forbidden calls are made from. A method gives `None` if the schema allows its change.
struct ValidArguments<'a> {
    validator: &'a Validator,
    minimal: &'a Json,
    full: &'a Json,
}

impl ValidArguments<'_> {
    fn forbids(&self, arguments: &Json) -> bool {
        self.validator.is_valid(arguments) == Ok(false)
    }

    fn without_required(&self, schema: &Json) -> Option<ForbiddenCall> {
        for (name, _) in self.minimal.members() {
            // Some generators list a parameter as required although they fill in its default.
            if schema["properties"][name.as_str()].get("default").is_some() {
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
        let valid = graft(self.minimal, self.full, at, self.validator);
        for value in values {
            let description = format!("with {} as {}", text::brief(&value), quoted_name(at));
            let mut arguments = valid.clone();
            put(&mut arguments, at, value);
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
fn outside(at: &str, value: &Json) -> Vec<Json> {
    let mut values = Vec::new();
    match value {
        Json::String(_) => {
            values.push("zq 7".into());
            if !is_path(at) {
                values.push("".into());
            }
            values.push("x".repeat(LONG_STRING).into());
        }
        Json::Number(_) => {
            values.extend(NEAR_NUMBERS.map(Json::from));
            if !is_amount(at) {
                values.extend(FAR_NUMBERS.map(Json::from));
            }
        }
        Json::Array(_) => values.push(json!([])),
        _ => {}
    }
    values
}
