//! Writing what is wanted of a result as the `expect` of a step.

use super::context::ResultContext;
use super::tree::{self, LARGEST_EXACT};
use super::wanted::Wanted;
use crate::base::json::{Json, json, pointer};
use crate::base::text;
use crate::case::recorded::changing::{self, Change};
use crate::case::recorded::place::{ResultPlace, json_in, spelling};

/// They tell how a result travelled, or are said by `fails` and `error`.
const UNCOMPARED_KEYS: [&str; 6] = [
    "_meta",
    "resultType",
    "ttlMs",
    "cacheScope",
    "isError",
    "code",
];
/// Of a list that is longer, or too large, only a few items are expected.
const MOST_ITEMS: usize = 50;
const FIRST_ITEMS: usize = 3;
/// Fewer items are often in the order of their ids by chance.
const FEWEST_TO_SHOW_ORDER: usize = 4;
const MOST_LINES: usize = 60;
/// A text that repeats `structuredContent` is written out again if it is no longer than this.
const LONGEST_REPEATED: usize = 60;
const STRUCTURED: &str = "structuredContent";
/// The capture through which a text is compared with `structuredContent`.
const STRUCTURED_CAPTURE: &str = "structured";

pub(crate) struct Line {
    pub expectation: Json,
    /// What it leaves out.
    pub note: Option<String>,
}

#[derive(Default)]
pub(crate) struct Lines {
    pub lines: Vec<Line>,
    /// A capture that they need, as its name and its pointer.
    pub capture: Option<(&'static str, String)>,
}

impl Lines {
    /// `reply` is a result or an error.
    pub fn of(reply: &Json, context: &ResultContext<'_>) -> Self {
        let mut lines = Self::default();
        for (key, value) in reply.members() {
            if key == "content" && value.items().len() == 1 && is_plain_text(&value[0]) {
                lines.add_only_text(reply, context);
            } else if !UNCOMPARED_KEYS.contains(&key.as_str()) {
                lines.add_value(value, &ResultPlace::default().join(key), context);
            }
        }
        if let Some(dropped @ 1..) = lines.lines.len().checked_sub(MOST_LINES) {
            lines.lines.truncate(MOST_LINES);
            let rest = text::count(dropped, "more expectation");
            lines.lines[MOST_LINES - 1].note = Some(format!("left out after this: {rest}"));
        }
        lines
    }

    /// A list must still hold these items. It may gain others, and change its order.
    pub fn of_list(key: &str, items: &Json, context: &ResultContext<'_>) -> Self {
        let place = ResultPlace::default().join(key);
        let wanted = items
            .items()
            .iter()
            .map(|item| tree::wanted(item, &place, context));
        let exact: Vec<Json> = wanted
            .filter_map(|item| item.exact().cloned())
            .take(MOST_ITEMS)
            .collect();
        let count = items.items().len();
        let note = (exact.len() < count)
            .then(|| format!("left out: {}", text::count(count - exact.len(), "item")));
        let assertions = if exact.is_empty() {
            json!({"length": count})
        } else {
            json!({"like": exact})
        };
        let mut lines = Self::default();
        lines.push(&place, assertions, note);
        lines
    }

    fn add_only_text(&mut self, result: &Json, context: &ResultContext<'_>) {
        self.push(&ResultPlace::at("/content"), json!({"length": 1}), None);
        let place = ResultPlace::at("/content/0/text");
        let text = &result["content"][0]["text"];
        let wanted = tree::wanted(text, &place, context);
        let exact = match &wanted {
            Wanted::JsonText(inner) => inner.exact(),
            other => other.exact(),
        };
        if exact.is_none_or(|exact| exact.compact().len() > LONGEST_REPEATED)
            && let Some((original, copy)) = repeated_in(text, &result[STRUCTURED], &place)
        {
            self.capture = Some((STRUCTURED_CAPTURE, original));
            return self.push(
                &copy,
                json!({"equals": (format!("${{{STRUCTURED_CAPTURE}}}"))}),
                None,
            );
        }
        self.add(&wanted, text, &place);
    }

    fn add_value(&mut self, value: &Json, place: &ResultPlace, context: &ResultContext<'_>) {
        self.add(&tree::wanted(value, place, context), value, place);
    }

    fn push(&mut self, place: &ResultPlace, assertions: Json, note: Option<String>) {
        let mut expectation = place.to_json();
        for (key, value) in assertions.members() {
            expectation.set(key, value);
        }
        self.lines.push(Line { expectation, note });
    }

    /// `recorded` is the value as it came, or null where that is not at hand.
    fn add(&mut self, wanted: &Wanted, recorded: &Json, place: &ResultPlace) {
        match wanted {
            Wanted::Exactly(value) => self.push(place, json!({"equals": value}), None),
            Wanted::Matching {
                pattern,
                left_out,
                length,
            } => {
                let mut assertions = json!({"matches": pattern});
                if let Some(length) = length {
                    assertions.set("length", *length);
                }
                self.push(place, assertions, note(left_out));
            }
            Wanted::OneOf(values) => self.push(place, json!({"schema": {"enum": values}}), None),
            Wanted::Anything(change) => self.push(place, json!({"exists": true}), note(&[*change])),
            Wanted::Array(items) => self.add_array(items, recorded, place),
            Wanted::Object { members, unnamed } => {
                self.add_object(members, *unnamed, recorded, place);
            }
            Wanted::JsonText(inner) => {
                let parsed = json_in(spelling(recorded)).unwrap_or_default();
                self.add(inner, &parsed, &place.parsed());
            }
        }
    }

    /// `like` would let a list grow or change its order, so it gets only single values.
    fn add_object(
        &mut self,
        members: &[(String, Wanted)],
        unnamed: usize,
        recorded: &Json,
        place: &ResultPlace,
    ) {
        let like = single_values(members);
        let mut assertions = json!({"length": (members.len() + unnamed)});
        if like != Json::object() {
            assertions.set("like", &like);
        }
        let note = (unnamed > 0).then(|| "left out: members whose keys will differ".to_owned());
        self.push(place, assertions, note);
        for (key, member) in members.iter().filter(|(key, _)| like.get(key).is_none()) {
            self.add(member, &recorded[key.as_str()], &place.join(key));
        }
    }

    fn add_array(&mut self, items: &[Wanted], recorded: &Json, place: &ResultPlace) {
        let is_large = items.len() > MOST_ITEMS || recorded.compact().len() > 2 * LARGEST_EXACT;
        let is_exact = items.iter().all(|item| item.exact().is_some());
        let mut length = json!({"length": (items.len())});
        if (is_large || is_exact) && items.len() > FIRST_ITEMS + 1 {
            let note = format!("left out: all items but the first {FIRST_ITEMS} and the last");
            self.push(place, length, Some(note));
            for index in (0..FIRST_ITEMS).chain([items.len() - 1]) {
                self.add(&items[index], &recorded[index], &place.join(index));
            }
        } else if let Some(change) = common_change(items.iter()) {
            self.push(place, length, note(&[change]));
        } else if is_sorted_by_random_id(recorded) {
            let like: Json = items.iter().map(in_any_order).collect();
            let note = "left out: the order, which may follow the ids, and all but plain values";
            self.push(
                place,
                json!({"length": (items.len()), "like": like}),
                Some(note.to_owned()),
            );
        } else {
            if is_table(items) {
                length.set("every", json!({"length": (items[0].members().len())}));
            }
            self.push(place, length, None);
            self.add_items(items, recorded, place);
        }
    }

    /// Objects of one form are written a key at a time: `$.notes[*].title` equals `[a, b]`.
    fn add_items(&mut self, items: &[Wanted], recorded: &Json, place: &ResultPlace) {
        if !is_table(items) {
            for (index, item) in items.iter().enumerate() {
                self.add(item, &recorded[index], &place.join(index));
            }
            return;
        }
        for (position, (key, _)) in items[0].members().iter().enumerate() {
            let column: Vec<&Wanted> = items
                .iter()
                .map(|item| &item.members()[position].1)
                .collect();
            if !self.add_column(&column, place, key) {
                for (index, wanted) in column.into_iter().enumerate() {
                    self.add(
                        wanted,
                        &recorded[index][key.as_str()],
                        &place.join(index).join(key),
                    );
                }
            }
        }
    }

    /// False if no one expectation can say it.
    fn add_column(&mut self, column: &[&Wanted], list: &ResultPlace, key: &str) -> bool {
        let Some(place) = column_place(list, key) else {
            return false;
        };
        let exact: Option<Json> = column
            .iter()
            .map(|wanted| wanted.exact().cloned())
            .collect();
        if let Some(values) = exact {
            self.push(&place, json!({"equals": values}), None);
        } else if let Some(change) = common_change(column.iter().copied()) {
            self.push(&place, json!({"length": (column.len())}), note(&[change]));
        } else {
            return false;
        }
        true
    }
}

/// Whether they are several objects with the same keys.
fn is_table(items: &[Wanted]) -> bool {
    let has_same_keys = |item: &Wanted| {
        let keys = item.members().iter().map(|(key, _)| key);
        keys.eq(items[0].members().iter().map(|(key, _)| key))
    };
    let is_object = |item: &Wanted| matches!(item, Wanted::Object { unnamed: 0, .. });
    items.len() > 1
        && items
            .iter()
            .all(|item| is_object(item) && has_same_keys(item))
}

fn is_plain_text(block: &Json) -> bool {
    block["type"].as_str() == Some("text")
        && block["text"].as_str().is_some()
        && block.members().count() == 2
}

/// The pointer to what a text repeats, and the place of the copy. SDKs put a value that is no
/// object under a key of its own, such as `result`.
fn repeated_in(
    text: &Json,
    structured: &Json,
    place: &ResultPlace,
) -> Option<(String, ResultPlace)> {
    let whole = pointer::join("", STRUCTURED);
    let parsed = json_in(spelling(text));
    let members = structured.members().filter(|(key, _)| !key.contains("${"));
    let members = members.map(|(key, member)| (pointer::join(&whole, key), member));
    let mut originals = [(whole.clone(), structured)].into_iter().chain(members);
    originals.find_map(|(at, original)| {
        if original == text {
            Some((at, place.clone()))
        } else {
            (Some(original) == parsed.as_ref()).then(|| (at, place.parsed()))
        }
    })
}

fn note(left_out: &[Change]) -> Option<String> {
    let reasons: Vec<&str> = left_out.iter().map(|change| change.into()).collect();
    (!reasons.is_empty()).then(|| format!("left out: {}", reasons.join(", ")))
}

fn single_values(members: &[(String, Wanted)]) -> Json {
    let mut values = Json::object();
    for (key, member) in members {
        if let Some(value) = member.exact()
            && !matches!(value, Json::Array(_) | Json::Object(_))
        {
            values.set(key, value);
        }
    }
    values
}

/// Why all of these are left out, if they are.
fn common_change<'a>(mut all: impl Iterator<Item = &'a Wanted>) -> Option<Change> {
    let Wanted::Anything(first) = all.next()? else {
        return None;
    };
    all.all(|other| matches!(other, Wanted::Anything(_)))
        .then_some(*first)
}

/// Such a list would have another order with other ids.
fn is_sorted_by_random_id(list: &Json) -> bool {
    let ids: Vec<&str> = list
        .items()
        .iter()
        .filter_map(|item| item["id"].as_str())
        .collect();
    // Ids that begin alike count up, or begin with the time.
    let is_random =
        |pair: &[&str]| pair[0].get(..pair[0].len() / 2) != pair[1].get(..pair[1].len() / 2);
    ids.len() == list.items().len()
        && ids.len() >= FEWEST_TO_SHOW_ORDER
        && ids.windows(2).any(is_random)
        && ids.is_sorted()
        && ids.iter().all(|id| changing::looks_made_up(id))
}

fn in_any_order(item: &Wanted) -> Json {
    let Some(exact) = item.exact() else {
        return single_values(item.members());
    };
    let members: Vec<_> = exact
        .members()
        .map(|(key, value)| (key.clone(), Wanted::Exactly(value.clone())))
        .collect();
    single_values(&members)
}

/// The JSONPath to one key of every item, if all its names can be written after a dot.
fn column_place(list: &ResultPlace, key: &str) -> Option<ResultPlace> {
    let is_plain = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut path = "$".to_owned();
    for token in pointer::tokens(list.innermost()) {
        // A number may be an index or a key.
        if !is_plain(&token) {
            return None;
        }
        path += &format!(".{token}");
    }
    let mut place = list.clone();
    *place.innermost_mut() = format!("{path}[*].{key}");
    is_plain(key).then_some(place)
}
