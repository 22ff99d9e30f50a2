//! Works out which difference between two schemas lies behind the refusal of a value.

use super::blame::{Blame, Culprit};
use super::change::Side;
use super::difference::{Allowance, SchemaDifference, Statement};
use super::form::SchemaForm;
use super::old_and_new::{OldAndNew, Shift};
use super::place::{SchemaPlace, Version};
use super::wording::{self, Transition};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::schema::logic::{Solver, ValueKind};

/// Of the values of an `enum`.
const MOST_COMPARED: usize = 2_000;
const MOST_SHOWN: usize = 4;

/// A value that one schema refuses, and what both schemas say at its place.
pub(super) struct RefusedValue<'r> {
    shift: Shift,
    blame: &'r Blame<'r>,
    places: OldAndNew<SchemaPlace<'r, 'r>>,
    kinds: OldAndNew<Vec<ValueKind>>,
    /// The subschemas by which the other schema accepts the value.
    accepted_by: SchemaForm<'r, 'r>,
}

impl<'r> RefusedValue<'r> {
    pub fn new(
        shift: Shift,
        versions: OldAndNew<&'r Version<'r>>,
        witness: &Json,
        blame: &'r Blame<'r>,
        solver: &mut Solver,
    ) -> Self {
        let places = versions.map(|version| blame.place_in(version));
        let kinds = places.map(|place| place.kinds(&mut solver.terms));
        let accepted_by = blame.form_in(versions.accepting(shift), witness, solver);
        Self {
            shift,
            blame,
            places,
            kinds,
            accepted_by,
        }
    }

    /// Into the refusing schema: to the blamed subschema, or to its entry for the blamed member.
    pub fn pointer(&self) -> String {
        let source = &self.places.refusing(self.shift).version.source;
        let at = source.pointer(self.blame.node);
        if let Some(name) = self.blame.name
            && source.schema(self.blame.node)["properties"]
                .get(name)
                .is_some()
        {
            return pointer::join(&pointer::join(at, "properties"), name);
        }
        at.to_owned()
    }

    pub fn statement(&self, side: Side) -> Statement {
        let difference = self.difference();
        let mut path = self.blame.path();
        if let SchemaDifference::Allowance(Allowance::Absence, _) = difference
            && let Some(missing) = self.blame.name
        {
            path = wording::member_path(&path, missing);
        }
        Statement {
            subject: wording::subject(side, &path),
            difference,
            conditional: self.blame.conditional,
        }
    }

    fn difference(&self) -> SchemaDifference {
        if self.is_retyped() {
            return SchemaDifference::Retyped {
                old: type_names(&self.kinds.old),
                new: type_names(&self.kinds.new),
            };
        }
        let value = self.blame.value;
        let names_member = self.blame.name.is_some();
        let allowance = match self.blame.culprit {
            Culprit::WholeSchema => Allowance::Value(text::brief(value)),
            Culprit::ObjectRules => Allowance::AnyObject,
            Culprit::Overlap("oneOf") => Allowance::TwoBranches,
            Culprit::Overlap(keyword) | Culprit::Keyword(keyword) => match keyword {
                "required" if names_member => Allowance::Absence,
                "additionalProperties" | "unevaluatedProperties" if names_member => {
                    Allowance::UndeclaredMembers
                }
                "enum" | "const" => self.listed_allowance(),
                "anyOf" | "oneOf" => Allowance::Branch(text::brief(value)),
                "type" => Allowance::Type(value.kind()),
                "false" => Allowance::Presence,
                _ => return self.keyword_difference(keyword),
            },
        };
        SchemaDifference::Allowance(allowance, self.shift)
    }

    /// Whether the refusing schema takes no value of this kind, whichever keyword says so.
    fn is_retyped(&self) -> bool {
        !matches!(
            self.blame.culprit,
            Culprit::Keyword("false") | Culprit::Overlap(_)
        ) && self.kinds.old != self.kinds.new
            && !self
                .kinds
                .refusing(self.shift)
                .contains(&ValueKind::of(self.blame.value))
    }

    /// The value of a keyword in the blamed subschema.
    fn refusing_value(&self, keyword: &str) -> Option<&Json> {
        let source = &self.places.refusing(self.shift).version.source;
        source.keyword(self.blame.node, keyword)
    }

    /// All the values that only the accepting schema lists. If it allows the value without listing
    /// it, then the list of the refusing one.
    fn listed_allowance(&self) -> Allowance {
        let refusing_list = match self.refusing_value("const") {
            Some(only) => std::slice::from_ref(only),
            None => self
                .refusing_value("enum")
                .map(Json::items)
                .unwrap_or_default(),
        };
        let accepting = self.places.accepting(self.shift).whole();
        let only_accepted: Vec<&Json> = accepting
            .constants()
            .take(MOST_COMPARED)
            .filter(|value| !refusing_list.contains(value))
            .collect();
        if !only_accepted.contains(&self.blame.value) {
            Allowance::OutsideList(shown(refusing_list))
        } else if only_accepted.len() == 1 {
            Allowance::ListedValue(shown(only_accepted))
        } else {
            Allowance::ListedValues(shown(only_accepted))
        }
    }

    fn keyword_difference(&self, keyword: &str) -> SchemaDifference {
        let refusing = self.refusing_value(keyword);
        let accepting = self.accepted_by.values(keyword).next();
        let keyword = keyword.to_owned();
        if refusing == accepting {
            return SchemaDifference::KeywordEffect {
                keyword,
                shift: self.shift,
            };
        }
        let transition = match self.shift {
            Shift::Narrowed => Transition::new(accepting.as_slice(), refusing.as_slice()),
            Shift::Widened => Transition::new(refusing.as_slice(), accepting.as_slice()),
        };
        SchemaDifference::KeywordValue {
            keyword,
            transition,
        }
    }
}

fn shown<'j>(values: impl IntoIterator<Item = &'j Json>) -> String {
    text::list(values.into_iter().map(text::brief), MOST_SHOWN)
}

/// Such as "string or null".
fn type_names(kinds: &[ValueKind]) -> String {
    if kinds.is_empty() {
        return "nothing".to_owned();
    }
    if kinds.len() == ValueKind::ALL.len() {
        return "any value".to_owned();
    }
    let mut names: Vec<&str> = kinds.iter().map(|kind| type_name(*kind, kinds)).collect();
    names.dedup();
    names.join(" or ")
}

/// Two kinds share a name where `all` holds both: `true` and `false` are then "boolean".
fn type_name(kind: ValueKind, all: &[ValueKind]) -> &'static str {
    match kind {
        ValueKind::Integer if all.contains(&ValueKind::Fraction) => "number",
        ValueKind::Integer => "integer",
        ValueKind::Fraction => "number",
        ValueKind::String => "string",
        ValueKind::Object => "object",
        ValueKind::Array => "array",
        ValueKind::True if !all.contains(&ValueKind::False) => "true",
        ValueKind::False if !all.contains(&ValueKind::True) => "false",
        ValueKind::True | ValueKind::False => "boolean",
        ValueKind::Null => "null",
    }
}
