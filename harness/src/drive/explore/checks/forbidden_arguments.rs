//! Arguments that a tool's schema forbids, each with one flaw.
//!
//! A check that was written by hand covers some types and not others, and often only the top level.
//! So each flaw is tried once for each type of value, as a parameter, as an item and as a member.

use super::near_misses;
use crate::base::json::{self, Json, json, pointer};
use crate::base::order::Order as _;
use crate::base::text;
use crate::drive::explore::meaning::arguments::{is_within, places, quoted_name, without};
use crate::drive::explore::meaning::declared::Declared;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::model::finding::Level;
use crate::schema::Validator;
use std::collections::HashSet;
use strum::IntoEnumIterator as _;

const UNKNOWN_PARAMETER: &str = "not_a_parameter";
const LARGEST_NUMBER: i64 = 100_001;
/// For a parameter that says how much to do.
const LARGEST_AMOUNT: i64 = 1000;

/// What is wrong with a forbidden call. Its name is the `kind` of the finding.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum ArgumentFlaw {
    MissingArgument,
    WrongType,
    OutOfBounds,
    ForbiddenCombination,
    UnknownArgument,
}

impl ArgumentFlaw {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How bad it is to accept such a call.
    pub fn level(self) -> Level {
        match self {
            Self::MissingArgument
            | Self::WrongType
            | Self::OutOfBounds
            | Self::ForbiddenCombination => Level::Error,
            // Zod writes `additionalProperties: false` for objects whose unknown keys it drops,
            // which harms no one.
            Self::UnknownArgument => Level::Warning,
        }
    }
}

pub(super) struct ForbiddenCall {
    pub arguments: Json,
    pub flaw: ArgumentFlaw,
    /// None unless a value was changed or left out at one place.
    pub spoiling: Option<Spoiling>,
    /// The name of the parameter that has the flaw, in it or below it.
    pub argument: String,
    /// Completes "a call ...".
    pub description: String,
}

/// A way to spoil the value at one place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::EnumIter)]
pub(super) enum Spoiling {
    LeftOut,
    Null,
    Mistyped,
    /// The wrong type that a model would send: a word for a number, or a list for a string.
    Mistaken,
    Fraction,
    /// Past an `enum` or a `pattern`.
    Unlisted,
    TooSmall,
    TooLarge,
    /// Past `uniqueItems` or `multipleOf`.
    Irregular,
    /// With an item after the fixed positions of a tuple.
    Overlong,
    /// Left out where another argument requires it.
    Orphaning,
}

const OFTEN_FORGOTTEN: [Spoiling; 4] = [
    Spoiling::Unlisted,
    Spoiling::TooLarge,
    Spoiling::TooSmall,
    Spoiling::Mistyped,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Nesting {
    Parameter,
    Item,
    Member,
}

/// What forbidden calls are made from. A method gives `None` if the schema allows its change.
pub(super) struct ValidArguments<'a> {
    pub operation: &'a Operation,
    pub validator: &'a Validator,
    pub minimal: &'a Json,
    pub full: &'a Json,
    /// The places that stay as they are.
    pub kept: Vec<String>,
}

impl ValidArguments<'_> {
    /// The ways to spoil a call take turns, and so do their flaws, so that a small budget reaches each.
    pub fn calls(&self) -> Vec<ForbiddenCall> {
        let mut calls = self.one_for_each_form();
        calls.extend(self.with_unknown_keys());
        calls.extend(self.one_for_each_other_parameter(&calls));
        calls.extend(self.forbidden_combinations());
        let mut with_turns: Vec<((usize, usize), ForbiddenCall)> = Vec::new();
        for call in calls {
            let same_flaw = || with_turns.iter().filter(|(_, old)| old.flaw == call.flaw);
            let round = same_flaw()
                .filter(|(_, old)| old.spoiling == call.spoiling)
                .count();
            let turn = same_flaw()
                .filter(|((old_round, _), _)| *old_round == round)
                .count();
            with_turns.push(((round, turn), call));
        }
        with_turns.order_by(|(turn, _)| *turn);
        with_turns.into_iter().map(|(_, call)| call).collect()
    }

    /// Whether a place that stays as it is has a bound, an `enum` or a `pattern` that goes untried.
    pub fn keeps_a_bounded_value(&self) -> bool {
        let ways = [Spoiling::Unlisted, Spoiling::TooLarge, Spoiling::TooSmall];
        self.kept.iter().any(|at| {
            let is_bounded = |value| {
                ways.iter()
                    .any(|way| self.spoilt(at, value, *way).is_some())
            };
            self.full.pointer(at).is_some_and(is_bounded)
        })
    }

    fn one_for_each_form(&self) -> Vec<ForbiddenCall> {
        let mut places = places(self.full);
        places.retain(|(at, _)| self.may_change(at));
        let mut done = HashSet::new();
        let mut calls = Vec::new();
        for spoiling in Spoiling::iter() {
            for (at, value) in &places {
                let form = (spoiling, value.kind(), self.nesting(at));
                if !done.contains(&form)
                    && let Some(call) = self.spoilt(at, value, spoiling)
                {
                    done.insert(form);
                    calls.push(call);
                }
            }
        }
        calls
    }

    /// A server that checks its arguments by hand may have forgotten any one.
    fn one_for_each_other_parameter(&self, calls: &[ForbiddenCall]) -> Vec<ForbiddenCall> {
        let is_tried = |at: &str| {
            let mut spoilt = calls
                .iter()
                .filter(|call| call.flaw != ArgumentFlaw::MissingArgument);
            spoilt.any(|call| call.argument == parameter_of(at))
        };
        let mut places = places(self.full);
        places.retain(|(at, _)| {
            self.nesting(at) == Nesting::Parameter && self.may_change(at) && !is_tried(at)
        });
        let spoilt = places.iter().filter_map(|(at, value)| {
            let mut spoilings = OFTEN_FORGOTTEN.into_iter();
            spoilings.find_map(|spoiling| self.spoilt(at, value, spoiling))
        });
        spoilt.collect()
    }

    fn nesting(&self, at: &str) -> Nesting {
        match pointer::parent(at).unwrap_or_default() {
            "" => Nesting::Parameter,
            parent if self.full.pointer(parent).and_then(Json::as_array).is_some() => Nesting::Item,
            _ => Nesting::Member,
        }
    }

    pub fn may_change(&self, at: &str) -> bool {
        let touches = |kept: &String| is_within(kept, at) || is_within(at, kept);
        !self.kept.iter().any(touches)
    }

    fn spoilt(&self, at: &str, value: &Json, spoiling: Spoiling) -> Option<ForbiddenCall> {
        Some(ForbiddenCall {
            spoiling: Some(spoiling),
            ..self.changed(at, value, spoiling)?
        })
    }

    fn changed(&self, at: &str, value: &Json, spoiling: Spoiling) -> Option<ForbiddenCall> {
        let (values, flaw) = match (spoiling, value) {
            (Spoiling::LeftOut, _) => return self.without_required(at),
            (Spoiling::Orphaning, _) => return self.without_dependency(at),
            (Spoiling::Irregular, Json::Array(items)) if self.declared(at).has_unique_items => {
                let mut twice = items.clone();
                twice.truncate(items.len().saturating_sub(1).max(1));
                twice.push(items.first()?.clone());
                (vec![twice.into()], ArgumentFlaw::OutOfBounds)
            }
            (Spoiling::Irregular, Json::Number(_)) if self.declared(at).has_step => (
                vec![value.as_i64()?.checked_add(1)?.into()],
                ArgumentFlaw::OutOfBounds,
            ),
            (Spoiling::Overlong, Json::Array(items)) if self.declared(at).is_tuple => {
                let longer = [&items[..], &[json!({ "a": [1] })]].concat();
                (vec![longer.into()], ArgumentFlaw::OutOfBounds)
            }
            // Lenient parsers take null for a parameter that is left out, and for the number 0.
            (Spoiling::Null, Json::String(_)) if self.nesting(at) == Nesting::Parameter => {
                self.without_required(at)?;
                (vec![Json::Null], ArgumentFlaw::MissingArgument)
            }
            // No lenient parser turns a structure into a scalar, or a boolean into a structure.
            (Spoiling::Mistyped, _) => (
                vec![json!({ "a": [1] }), json!(true)],
                ArgumentFlaw::WrongType,
            ),
            (Spoiling::Mistaken, Json::Number(_)) if self.nesting(at) == Nesting::Parameter => {
                (vec!["many".into()], ArgumentFlaw::WrongType)
            }
            (Spoiling::Mistaken, Json::String(_)) if self.nesting(at) == Nesting::Parameter => {
                (vec![json!(["a", "b"])], ArgumentFlaw::WrongType)
            }
            (Spoiling::Fraction, _) if self.declared(at).has_type("integer") => {
                let fraction = json::parse(format!("{}.5", value.as_i64()?).as_str());
                (vec![fraction.ok()?], ArgumentFlaw::WrongType)
            }
            (Spoiling::Unlisted, Json::String(text)) => {
                (near_misses::unlisted(text), ArgumentFlaw::OutOfBounds)
            }
            // Where only some words are allowed, the length adds nothing.
            (Spoiling::TooSmall | Spoiling::TooLarge, Json::String(_))
                if !self.declared(at).choices.is_empty() =>
            {
                return None;
            }
            (Spoiling::TooSmall, _) => (self.too_small(at, value), ArgumentFlaw::OutOfBounds),
            (Spoiling::TooLarge, _) => (self.too_large(at, value), ArgumentFlaw::OutOfBounds),
            _ => return None,
        };
        self.replaced(at, values, flaw)
    }

    fn too_small(&self, at: &str, value: &Json) -> Vec<Json> {
        if self.is(at, |parameter| parameter.meaning == Meaning::Path) && value.as_str().is_some() {
            return Vec::new();
        }
        near_misses::below(value, &self.declared(at))
    }

    fn too_large(&self, at: &str, value: &Json) -> Vec<Json> {
        let largest = if self.is(at, Parameter::is_amount) {
            LARGEST_AMOUNT
        } else {
            LARGEST_NUMBER
        };
        near_misses::above(value, &self.declared(at), largest)
    }

    pub fn declared(&self, at: &str) -> Declared {
        Declared::at(&self.operation.definition.listed["inputSchema"], at)
    }

    /// Whether there is a parameter at `at` that meets `test`.
    fn is(&self, at: &str, test: impl Fn(&Parameter) -> bool) -> bool {
        let mut parameters = self.operation.parameters.iter();
        parameters.any(|parameter| parameter.at == at && test(parameter))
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

    pub fn forbids(&self, arguments: &Json) -> bool {
        self.validator.is_valid(arguments) == Ok(false)
    }

    fn without_required(&self, at: &str) -> Option<ForbiddenCall> {
        // Some generators list a member as required although they fill in its default.
        if self.declared(at).has_default {
            return None;
        }
        let valid = match self.nesting(at) {
            Nesting::Parameter => self.minimal.clone(),
            Nesting::Item | Nesting::Member => self.graft(at),
        };
        let arguments = without(&valid, at)?;
        let rules = self.broken_rules(&arguments);
        let description = if rules.iter().all(|rule| rule.ends_with("/minProperties")) {
            "with fewer members than `minProperties`".to_owned()
        } else {
            format!("without the required {}", quoted_name(at))
        };
        (!rules.is_empty()).then(|| ForbiddenCall {
            arguments,
            flaw: ArgumentFlaw::MissingArgument,
            spoiling: None,
            argument: parameter_of(at),
            description,
        })
    }

    /// For `dependentRequired` and the like: the argument is needed only beside another.
    fn without_dependency(&self, at: &str) -> Option<ForbiddenCall> {
        let is_optional =
            self.nesting(at) == Nesting::Parameter && self.without_required(at).is_none();
        if !is_optional || self.declared(at).has_default || self.forbids(self.full) {
            return None;
        }
        let arguments = without(self.full, at)?;
        self.forbids(&arguments).then(|| ForbiddenCall {
            arguments,
            flaw: ArgumentFlaw::MissingArgument,
            spoiling: None,
            argument: parameter_of(at),
            description: format!(
                "without {} beside the arguments that require it",
                quoted_name(at)
            ),
        })
    }

    /// With the one of `values` that breaks the fewest rules at `at`, and at least one.
    fn replaced(&self, at: &str, values: Vec<Json>, flaw: ArgumentFlaw) -> Option<ForbiddenCall> {
        let mut valid = self.graft(at);
        let at = &self
            .later_item(&mut valid, at)
            .unwrap_or_else(|| at.to_owned());
        let with = |value: &Json| {
            let mut arguments = valid.clone();
            arguments.put(at, value.clone());
            arguments
        };
        let mut forbidden = values.iter().filter(|value| self.forbids(&with(value)));
        let value = match flaw {
            ArgumentFlaw::OutOfBounds => {
                forbidden.min_by_key(|value| self.broken_rules(&with(value)).len())?
            }
            _ => forbidden.next()?,
        };
        Some(ForbiddenCall {
            arguments: with(value),
            flaw,
            spoiling: None,
            argument: parameter_of(at),
            description: format!("with {} as {}", text::brief(value), quoted_name(at)),
        })
    }

    /// Their places in the schema.
    fn broken_rules(&self, arguments: &Json) -> Vec<String> {
        let violations = self.validator.violations(arguments).unwrap_or_default();
        violations
            .into_iter()
            .map(|violation| violation.schema_pointer)
            .collect()
    }

    /// A server may check only the first item of a list. So a lone one gets a second where the
    /// schema allows that, and this is the place of the second.
    fn later_item(&self, valid: &mut Json, at: &str) -> Option<String> {
        let list = pointer::parent(at)?;
        let items = valid
            .pointer(list)?
            .as_array()
            .filter(|items| items.len() == 1)?;
        let mut longer = near_misses::longer(items, 2).into_iter().map(|two| {
            let mut arguments = valid.clone();
            arguments.put(list, two);
            arguments
        });
        *valid = longer.find(|arguments| !self.forbids(arguments))?;
        Some(pointer::join(list, 1))
    }

    /// One at the top, and one in the first object that forbids it.
    fn with_unknown_keys(&self) -> impl Iterator<Item = ForbiddenCall> {
        let places = places(self.full);
        let mut objects = places
            .iter()
            .filter(|(at, value)| value.as_object().is_some() && self.may_change(at));
        let inner = objects.find_map(|(at, _)| {
            let description = format!("with `{UNKNOWN_PARAMETER}: true` in {}", quoted_name(at));
            self.with_unknown_key(self.graft(at), at, description)
        });
        let description = "with a parameter that it does not declare".to_owned();
        self.with_unknown_key(self.minimal.clone(), "", description)
            .into_iter()
            .chain(inner)
    }

    fn with_unknown_key(
        &self,
        mut arguments: Json,
        at: &str,
        description: String,
    ) -> Option<ForbiddenCall> {
        arguments.pointer_mut(at)?.set(UNKNOWN_PARAMETER, true);
        self.forbids(&arguments).then(|| ForbiddenCall {
            arguments,
            flaw: ArgumentFlaw::UnknownArgument,
            spoiling: None,
            argument: UNKNOWN_PARAMETER.to_owned(),
            description,
        })
    }
}

fn parameter_of(at: &str) -> String {
    pointer::tokens(at).next().unwrap_or_default().into_owned()
}
