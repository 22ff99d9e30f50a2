//! Reads shapes.yaml, whose opening comment explains its notation.

use crate::base::files::{Document, Source};
use crate::base::json::Json;
use crate::model::revision::Revision;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub(super) enum TableSection {
    /// By method.
    Results,
    /// By method.
    Params,
    /// The `params` of what a client sends, by method.
    FromClients,
    /// The `data` of an error, by its code.
    Errors,
    /// By name.
    Types,
}

pub(super) enum MessageShape {
    /// A type of the `types` section, or a built-in one such as `string`.
    Named(&'static str),
    /// Exactly this string.
    Word(&'static str),
    Array(Box<MessageShape>),
    /// An object with any keys, whose values all have this shape.
    Map(Box<MessageShape>),
    Object(Vec<Dated<ShapeMember>>),
    OneOf(Vec<Dated<MessageShape>>),
}

pub(super) struct ShapeMember {
    /// `with` stands for the object itself.
    pub name: &'static str,
    pub required: bool,
    pub shape: MessageShape,
}

/// Something that only some revisions have.
pub(super) struct Dated<T> {
    item: T,
    revisions: RangeInclusive<Revision>,
}

impl<T> Dated<T> {
    pub fn in_revision(&self, revision: Revision) -> Option<&T> {
        self.revisions.contains(&revision).then_some(&self.item)
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Dated<U> {
        Dated {
            item: change(self.item),
            revisions: self.revisions,
        }
    }
}

const OLDEST: Revision = Revision::V2024_11_05;

type ShapesByName = HashMap<&'static str, Dated<MessageShape>, foldhash::fast::RandomState>;

struct ShapeTable {
    results: ShapesByName,
    params: ShapesByName,
    from_clients: ShapesByName,
    errors: ShapesByName,
    types: ShapesByName,
}

static SOURCE: LazyLock<Json> = LazyLock::new(|| {
    let source = Source::embedded("shapes.yaml", include_str!("shapes.yaml"));
    Document::parse(source)
        .expect("the embedded table is valid YAML")
        .value
});

static TABLE: LazyLock<ShapeTable> = LazyLock::new(|| ShapeTable {
    results: read_section(&SOURCE["results"]),
    params: read_section(&SOURCE["params"]),
    from_clients: read_section(&SOURCE["from_clients"]),
    errors: read_section(&SOURCE["errors"]),
    types: read_section(&SOURCE["types"]),
});

pub(crate) fn load_shapes() {
    LazyLock::force(&TABLE);
}

pub(super) fn entry(
    section: TableSection,
    name: &str,
    revision: Revision,
) -> Option<&'static MessageShape> {
    let entries = match section {
        TableSection::Results => &TABLE.results,
        TableSection::Params => &TABLE.params,
        TableSection::FromClients => &TABLE.from_clients,
        TableSection::Errors => &TABLE.errors,
        TableSection::Types => &TABLE.types,
    };
    entries.get(name)?.in_revision(revision)
}

/// The type that another shape names. None for a built-in type.
pub(super) fn named_type(name: &str) -> Option<&'static MessageShape> {
    TABLE.types.get(name).map(|dated| &dated.item)
}

fn read_section(section: &'static Json) -> ShapesByName {
    let mut entries = ShapesByName::default();
    for (key, shape) in section.members() {
        let name = read_dates(key);
        entries.insert(name.item, name.map(|_| read_shape(shape)));
    }
    entries
}

/// Reads `name since A until B`, where either date may be left out.
fn read_dates(text: &str) -> Dated<&str> {
    let (text, last) = split_off_revision(text, " until ").unwrap_or((text, Revision::NEWEST));
    let (name, first) = split_off_revision(text, " since ").unwrap_or((text, OLDEST));
    Dated {
        item: name,
        revisions: first..=last,
    }
}

fn split_off_revision<'a>(text: &'a str, word: &str) -> Option<(&'a str, Revision)> {
    let (rest, date) = text.split_once(word)?;
    let revision = Revision::parse(date).expect("the embedded table names known revisions");
    Some((rest, revision))
}

fn read_shape(source: &'static Json) -> MessageShape {
    match source {
        Json::String(text) if text.contains(" | ") => {
            MessageShape::OneOf(text.split(" | ").map(read_dated_name).collect())
        }
        Json::String(text) => read_name(text),
        Json::Array(items) => MessageShape::OneOf(items.iter().map(read_alternative).collect()),
        _ => {
            let members = source.members().map(|(key, shape)| read_member(key, shape));
            MessageShape::Object(members.collect())
        }
    }
}

fn read_alternative(source: &'static Json) -> Dated<MessageShape> {
    match source.as_str() {
        Some(text) => read_dated_name(text),
        None => Dated {
            item: read_shape(source),
            revisions: OLDEST..=Revision::NEWEST,
        },
    }
}

fn read_member(key: &'static str, shape: &'static Json) -> Dated<ShapeMember> {
    read_dates(key).map(|name| ShapeMember {
        name: name.trim_end_matches('?'),
        required: !name.ends_with('?'),
        shape: read_shape(shape),
    })
}

fn read_dated_name(text: &'static str) -> Dated<MessageShape> {
    read_dates(text).map(read_name)
}

fn read_name(text: &'static str) -> MessageShape {
    if let Some(word) = text.strip_prefix('=') {
        MessageShape::Word(word)
    } else if let Some(item) = text.strip_suffix("[]") {
        MessageShape::Array(Box::new(MessageShape::Named(item)))
    } else if let Some(value) = text.strip_suffix("{}") {
        MessageShape::Map(Box::new(MessageShape::Named(value)))
    } else {
        MessageShape::Named(text)
    }
}
