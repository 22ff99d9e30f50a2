//! A change in the values that a schema accepts: as data, and as a sentence.

use super::change::{Change, ChangeKind, Side, Verdict};
use super::old_and_new::Shift;
use super::wording::Transition;

/// Values in it are held as they are shown, so two that would read the same are equal.
#[derive(PartialEq)]
pub(super) enum SchemaDifference {
    Retyped {
        old: String,
        new: String,
    },
    /// The value of a keyword such as `maximum` is another.
    KeywordValue {
        keyword: String,
        transition: Transition,
    },
    /// A keyword reads the same and has another effect, as `not` does if what it refers to changed.
    KeywordEffect {
        keyword: String,
        shift: Shift,
    },
    /// Something is allowed that was not, or the reverse.
    Allowance(Allowance, Shift),
}

/// What one schema allows and the other does not.
#[derive(PartialEq)]
pub(super) enum Allowance {
    /// Leaving the member out.
    Absence,
    /// Having the member at all.
    Presence,
    UndeclaredMembers,
    AnyObject,
    /// Such as "a string".
    Type(&'static str),
    /// One value of an `enum`.
    ListedValue(String),
    /// Several values of an `enum`.
    ListedValues(String),
    /// Values other than these.
    OutsideList(String),
    /// A value that fits two branches of a `oneOf`.
    TwoBranches,
    /// A value like this one, for which a union has no branch.
    Branch(String),
    /// This value, for a reason that no single keyword gives.
    Value(String),
}

/// A difference, and where it is.
pub(super) struct Statement {
    /// Such as "the result's `id`".
    pub subject: String,
    pub difference: SchemaDifference,
    /// Whether it applies only under `if` or a dependency.
    pub conditional: bool,
}

impl Statement {
    /// Whether `earlier` reports the same difference. A conditional statement is still news after
    /// one without a condition.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.subject == earlier.subject
            && self.difference == earlier.difference
            && (earlier.conditional || !self.conditional)
    }

    /// `shift` is the direction in which it was found, and `at` a pointer into the schema.
    pub fn to_change(&self, side: Side, shift: Shift, at: &str) -> Change {
        let kind = self.difference.kind(side);
        let mut message = self.difference.sentence(side, &self.subject);
        if self.conditional {
            message.push_str(" in some cases");
        }
        if shift != Shift::breaking(side) {
            return Change::new(Verdict::Compatible, kind, side, at, message);
        }
        let message = format!("{message}; {} break", self.difference.victims(side));
        Change::new(Verdict::Breaking, kind, side, at, message)
    }
}

impl SchemaDifference {
    fn kind(&self, side: Side) -> ChangeKind {
        match self {
            Self::Retyped { .. } => ChangeKind::TypeChanged,
            Self::KeywordValue { keyword, .. } | Self::KeywordEffect { keyword, .. } => {
                keyword_kind(keyword)
            }
            Self::Allowance(allowance, shift) => allowance.kind(side, *shift),
        }
    }

    fn sentence(&self, side: Side, it: &str) -> String {
        match self {
            Self::Retyped { old, new } => format!("{it} changed from {old} to {new}"),
            Self::KeywordValue {
                keyword,
                transition,
            } => format!("`{keyword}` of {it} {transition}"),
            Self::KeywordEffect { keyword, shift } => match shift {
                Shift::Narrowed => format!("`{keyword}` of {it} now refuses more"),
                Shift::Widened => format!("`{keyword}` of {it} now refuses less"),
            },
            Self::Allowance(allowance, shift) => allowance.sentence(side, *shift, it),
        }
    }

    /// Who breaks, if the difference is a break.
    fn victims(&self, side: Side) -> &'static str {
        if side != Side::Input {
            return "clients that rely on the old schema";
        }
        match self {
            Self::Retyped { .. } => "calls that send the old type",
            Self::Allowance(Allowance::Absence, _) => "calls that leave it out",
            Self::Allowance(Allowance::UndeclaredMembers, _) => "calls that send one",
            _ => "calls that send such a value",
        }
    }
}

impl Allowance {
    fn kind(&self, side: Side, shift: Shift) -> ChangeKind {
        match self {
            Self::Absence => match (side, shift) {
                (Side::Output, Shift::Narrowed) => ChangeKind::FieldRequired,
                (Side::Output, Shift::Widened) => ChangeKind::FieldOptional,
                (_, Shift::Narrowed) => ChangeKind::ParameterRequired,
                (_, Shift::Widened) => ChangeKind::ParameterOptional,
            },
            Self::UndeclaredMembers | Self::AnyObject => match shift {
                Shift::Narrowed => ChangeKind::ObjectClosed,
                Shift::Widened => ChangeKind::ObjectOpened,
            },
            Self::Type(_) => ChangeKind::TypeChanged,
            Self::ListedValue(_) | Self::ListedValues(_) | Self::OutsideList(_) => {
                ChangeKind::EnumChanged
            }
            Self::TwoBranches | Self::Branch(_) => ChangeKind::UnionChanged,
            Self::Presence | Self::Value(_) => ChangeKind::ConstraintChanged,
        }
    }

    fn sentence(&self, side: Side, shift: Shift, it: &str) -> String {
        // When an allowance goes, a restriction comes, and the reverse.
        let (may, restricted) = match shift {
            Shift::Narrowed => ("may no longer", "now"),
            Shift::Widened => ("may now", "no longer"),
        };
        match self {
            Self::Absence => match (side, shift) {
                (Side::Output, Shift::Narrowed) => format!("{it} is now always present"),
                (Side::Output, Shift::Widened) => format!("{it} may now be missing"),
                _ => format!("{it} is {restricted} required"),
            },
            Self::Presence => format!("{it} {may} be present"),
            Self::UndeclaredMembers => format!("{it} {may} hold undeclared members"),
            Self::AnyObject => match shift {
                Shift::Narrowed => format!("{it} may no longer be just any object"),
                Shift::Widened => format!("{it} may now be any object"),
            },
            Self::Type(name) => format!("{it} {may} be {name}"),
            Self::ListedValue(value) | Self::Value(value) => format!("{it} {may} be {value}"),
            Self::ListedValues(values) => format!("{it} {may} be any of {values}"),
            Self::OutsideList(values) => format!("{it} is {restricted} limited to {values}"),
            Self::TwoBranches => format!(
                "two branches of the `oneOf` of {it} {restricted} overlap, \
                 and a value that fits both is refused"
            ),
            Self::Branch(value) => format!("{it} {may} take the form of {value}"),
        }
    }
}

fn keyword_kind(keyword: &str) -> ChangeKind {
    match keyword {
        "pattern" => ChangeKind::PatternChanged,
        "dependentRequired" | "dependencies" | "if" => ChangeKind::ConditionChanged,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "minLength"
        | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains"
        | "minProperties" | "maxProperties" => ChangeKind::BoundChanged,
        _ => ChangeKind::ConstraintChanged,
    }
}
