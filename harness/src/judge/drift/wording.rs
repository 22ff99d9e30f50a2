//! The kind and the sentence for each change to a schema.

use super::blame::{ANY_OBJECT, Blame, Step};
use super::place::{Place, Version};
use super::{Change, Side, Verdict};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::schema::logic::{Kind, Terms};

/// Whether the new schema refuses a value that the old one accepts, or the reverse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shift {
    Narrowed,
    Widened,
}

impl Shift {
    /// The schema that refuses, as an index into old and new.
    pub fn refusing(self) -> usize {
        usize::from(self == Self::Narrowed)
    }
}

pub(super) fn code(name: &str) -> String {
    format!("`{}`", text::clip(name, 200))
}

pub(super) fn member_path(path: &str, name: &str) -> String {
    // A path through a long chain of references would otherwise grow with its square.
    let path = text::clip(path, 200);
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}

pub(super) fn item_path(path: &str, index: Option<usize>) -> String {
    format!(
        "{}[{}]",
        text::clip(path, 200),
        index.map(|index| index.to_string()).unwrap_or_default()
    )
}

pub(super) fn path(blame: &Blame<'_>) -> String {
    blame
        .steps
        .iter()
        .fold(String::new(), |path, step| match *step {
            Step::Member { name, declared, .. } => {
                member_path(&path, if declared { name } else { "*" })
            }
            Step::Item { index, single } => item_path(&path, single.then_some(index)),
        })
}

pub(super) fn undecided(side: Side, path: &str, at: &str, reason: &str) -> Change {
    let message = format!(
        "{} changed, and a break there could be neither shown nor ruled out: {reason}",
        subject(side, path)
    );
    Change::new(Verdict::Undecided, "not-proved", side, at, message)
}

pub(super) fn subject(side: Side, path: &str) -> String {
    match (side, path) {
        (Side::Output, "") => "the result".to_owned(),
        (Side::Output, _) => format!("the result's {}", code(path)),
        (_, "") => "the input".to_owned(),
        _ => code(path),
    }
}

/// "changed from 5 to 50". Prose is too long to quote.
pub(super) fn transition(old: &[&Json], new: &[&Json], verdict: Verdict) -> String {
    let shown = |values: &[&Json]| text::list(values.iter().map(|value| text::brief(value)), 3);
    match (old, new, verdict == Verdict::Cosmetic) {
        ([], _, true) => "was added".to_owned(),
        (_, [], true) => "was removed".to_owned(),
        (.., true) => "changed".to_owned(),
        ([], ..) => format!("is now {}", shown(new)),
        (_, [], _) => format!("was {} and is gone", shown(old)),
        _ => format!("changed from {} to {}", shown(old), shown(new)),
    }
}

/// A member that went from one name to another, either of which may be none.
pub(super) fn membership(
    side: Side,
    path: &str,
    from: Option<&str>,
    to: Option<&str>,
    at: &str,
) -> Change {
    let member = subject(side, &member_path(path, from.or(to).unwrap_or_default()));
    let (kinds, who) = match side {
        Side::Output => (
            ["field-added", "field-removed", "field-renamed"],
            "clients that read",
        ),
        _ => (
            ["parameter-added", "parameter-removed", "parameter-renamed"],
            "calls that send",
        ),
    };
    let (verdict, kind, message) = match (from, to) {
        (None, _) => (Verdict::Compatible, kinds[0], format!("{member} is new")),
        (Some(_), None) => (
            Verdict::Breaking,
            kinds[1],
            format!("{member} is gone; {who} it break"),
        ),
        (Some(_), Some(to)) => (
            Verdict::Breaking,
            kinds[2],
            format!(
                "{member} was renamed to {}; {who} the old name break",
                code(to)
            ),
        ),
    };
    Change::new(verdict, kind, side, at, message)
}

/// A new member that is required of callers, or that the old result had no room for.
pub(super) fn new_member_breaks(side: Side, blame: &Blame<'_>, added: &Change) -> Change {
    let when = if blame.conditional {
        " in some cases"
    } else {
        ""
    };
    let (kind, harm) = match side {
        Side::Output => (
            added.kind,
            ", and the old schema allows no other fields; clients that validate results break"
                .to_owned(),
        ),
        _ => (
            "parameter-required",
            format!(" and required{when}; calls that leave it out break"),
        ),
    };
    Change {
        kind,
        verdict: Verdict::Breaking,
        message: format!("{}{harm}", added.message),
        ..added.clone()
    }
}

/// The change in accepted values that a refusal shows.
pub(super) fn values(
    side: Side,
    shift: Shift,
    versions: [&Version<'_>; 2],
    blame: &Blame<'_>,
    terms: &mut Terms,
) -> Change {
    let places = versions.map(|version| {
        blame
            .steps
            .iter()
            .fold(version.root(), |place, step| step.taken_from(&place))
    });
    let source = &versions[shift.refusing()].source;
    let mut at = source.pointer(blame.node).to_owned();
    if let Some(name) = blame
        .name
        .filter(|name| source.schema(blame.node)["properties"].get(name).is_some())
    {
        at = pointer::join(&pointer::join(&at, "properties"), name);
    }
    let story = Story {
        side,
        shift,
        blame,
        path: path(blame),
        kinds: places.each_ref().map(|place| place.kinds(terms)),
        places,
    };
    let (kind, mut message, who) = story.tell();
    if blame.conditional {
        message.push_str(" in some cases");
    }
    if (side == Side::Input) != (shift == Shift::Narrowed) {
        return Change::new(Verdict::Compatible, kind, side, &at, message);
    }
    let who = if side == Side::Input {
        who
    } else {
        "clients that rely on the old schema"
    };
    Change::new(
        Verdict::Breaking,
        kind,
        side,
        &at,
        format!("{message}; {who} break"),
    )
}

struct Story<'s> {
    side: Side,
    shift: Shift,
    blame: &'s Blame<'s>,
    path: String,
    /// Old, then new.
    places: [Place<'s, 's>; 2],
    kinds: [Vec<Kind>; 2],
}

impl Story<'_> {
    /// The kind, what changed, and the calls that it would break.
    fn tell(&self) -> (&'static str, String, &'static str) {
        let (blame, it) = (self.blame, subject(self.side, &self.path));
        let narrowed = self.shift == Shift::Narrowed;
        let may = if narrowed { "may no longer" } else { "may now" };
        let such_calls = "calls that send such a value";
        if blame.keyword != "false"
            && self.kinds[0] != self.kinds[1]
            && !blame.overlap
            && !self.kinds[self.shift.refusing()].contains(&Kind::of(blame.value))
        {
            let [old, new] = self.kinds.each_ref().map(|kinds| type_name(kinds));
            return (
                "type-changed",
                format!("{it} changed from {old} to {new}"),
                "calls that send the old type",
            );
        }
        let (kind, message) = match (blame.keyword, blame.name) {
            ("required", Some(name)) => return self.presence(name),
            ("additionalProperties" | "unevaluatedProperties", Some(_)) => {
                let kind = if narrowed {
                    "object-closed"
                } else {
                    "object-opened"
                };
                return (
                    kind,
                    format!("{it} {may} hold undeclared members"),
                    "calls that send one",
                );
            }
            ("enum" | "const", _) => (
                "enum-changed",
                format!("{it} {}", self.listed_difference(may)),
            ),
            ("oneOf", _) if blame.overlap => {
                let overlap = if narrowed {
                    "now overlap"
                } else {
                    "no longer overlap"
                };
                (
                    "union-changed",
                    format!(
                        "two branches of the `oneOf` of {it} {overlap}, and a value that fits both is refused"
                    ),
                )
            }
            ("anyOf" | "oneOf", _) => (
                "union-changed",
                format!("{it} {may} take the form of {}", text::brief(blame.value)),
            ),
            ("type", _) => (
                "type-changed",
                format!("{it} {may} be {}", blame.value.kind()),
            ),
            (ANY_OBJECT, _) if narrowed => (
                "object-closed",
                format!("{it} may no longer be just any object"),
            ),
            (ANY_OBJECT, _) => ("object-opened", format!("{it} may now be any object")),
            ("false", _) => ("constraint-changed", format!("{it} {may} be present")),
            ("", _) => (
                "constraint-changed",
                format!("{it} {may} be {}", text::brief(blame.value)),
            ),
            (keyword, _) => (
                keyword_kind(keyword),
                format!("`{keyword}` of {it} {}", self.keyword_transition()),
            ),
        };
        (kind, message, such_calls)
    }

    fn presence(&self, name: &str) -> (&'static str, String, &'static str) {
        let member = subject(self.side, &member_path(&self.path, name));
        let (kind, state) = match (self.side, self.shift) {
            (Side::Output, Shift::Narrowed) => ("field-required", "is now always present"),
            (Side::Output, Shift::Widened) => ("field-optional", "may now be missing"),
            (_, Shift::Narrowed) => ("parameter-required", "is now required"),
            (_, Shift::Widened) => ("parameter-optional", "is no longer required"),
        };
        (kind, format!("{member} {state}"), "calls that leave it out")
    }

    fn refusing_value(&self, keyword: &str) -> Option<&Json> {
        self.places[self.shift.refusing()]
            .version
            .source
            .keyword(self.blame.node, keyword)
    }

    /// All the values that only one side lists, or what the other side is held to.
    fn listed_difference(&self, may: &str) -> String {
        let refusing = self
            .refusing_value("const")
            .map(std::slice::from_ref)
            .or_else(|| self.refusing_value("enum")?.as_array());
        let (refusing, accepting) = (
            refusing.unwrap_or_default(),
            self.places[1 - self.shift.refusing()].whole(),
        );
        let listed = accepting
            .values("enum")
            .flat_map(Json::items)
            .chain(accepting.values("const"));
        let differing: Vec<&Json> = listed
            .take(2_000)
            .filter(|value| !refusing.contains(value))
            .collect();
        let limit = text::list(refusing.iter().map(text::brief), 4);
        match (&differing[..], self.shift) {
            ([only], _) if *only == self.blame.value => format!("{may} be {}", text::brief(only)),
            (some, _) if some.contains(&self.blame.value) => {
                format!(
                    "{may} be any of {}",
                    text::list(some.iter().copied().map(text::brief), 4)
                )
            }
            (_, Shift::Narrowed) => format!("is now limited to {limit}"),
            (_, Shift::Widened) => format!("is no longer limited to {limit}"),
        }
    }

    fn keyword_transition(&self) -> String {
        let keyword = self.blame.keyword;
        let other = self.places[1 - self.shift.refusing()].whole();
        let (refusing, accepting): (Vec<_>, Vec<_>) = (
            self.refusing_value(keyword).into_iter().collect(),
            other.values(keyword).take(1).collect(),
        );
        match self.shift {
            Shift::Narrowed if refusing == accepting => "now refuses more".to_owned(),
            Shift::Widened if refusing == accepting => "now refuses less".to_owned(),
            Shift::Narrowed => transition(&accepting, &refusing, Verdict::Compatible),
            Shift::Widened => transition(&refusing, &accepting, Verdict::Compatible),
        }
    }
}

fn keyword_kind(keyword: &str) -> &'static str {
    match keyword {
        "pattern" => "pattern-changed",
        "dependentRequired" | "dependencies" | "if" => "condition-changed",
        _ if ["min", "max", "exclusive"]
            .iter()
            .any(|start| keyword.starts_with(start)) =>
        {
            "bound-changed"
        }
        _ => "constraint-changed",
    }
}

fn type_name(kinds: &[Kind]) -> String {
    let name = |kind: &Kind| match kind {
        Kind::Integer if kinds.contains(&Kind::Fraction) => "number",
        Kind::Integer => "integer",
        Kind::Fraction => "number",
        Kind::String => "string",
        Kind::Object => "object",
        Kind::Array => "array",
        Kind::True | Kind::False if kinds.contains(&Kind::True) && kinds.contains(&Kind::False) => {
            "boolean"
        }
        Kind::True => "true",
        Kind::False => "false",
        Kind::Null => "null",
    };
    let mut names: Vec<&str> = kinds.iter().map(name).collect();
    names.dedup();
    match kinds.len() {
        0 => "nothing".to_owned(),
        all if all == Kind::ALL.len() => "any value".to_owned(),
        _ => names.join(" or "),
    }
}
