//! One value in a tool's arguments, and what it probably stands for.

use super::arguments;
use super::declared::Declared;
use super::hints::{HINTS, ValueHint, WordList};
use super::purpose::{Purpose, Vocabulary};
use super::role::Role;
use super::words;
use crate::base::json::Json;
use crate::base::order::Order as _;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// From `[arguments]`.
    Given,
    /// An enum or a boolean.
    Choice,
    Id,
    /// The name of a thing, or just its noun, as `sheet` is.
    Name,
    Path,
    /// Text that a thing should hold already, such as a query or what is to be replaced.
    Passage,
    Cursor,
    Offset,
    Page,
    PageSize,
    /// A place in a list, which picks a thing unless the list is in one.
    Position,
    /// Could name a host.
    Address,
    Sql,
    /// Text that is run.
    Code,
    /// Has a form that a hint knows.
    Hinted,
    Text,
    Number,
    /// An empty list or object, or null.
    Structure,
}

impl Meaning {
    /// Whether it says which thing a call is about.
    pub fn is_reference(self) -> bool {
        matches!(self, Self::Id | Self::Name | Self::Path)
    }

    pub fn is_paging(self) -> bool {
        matches!(
            self,
            Self::Cursor | Self::Offset | Self::Page | Self::PageSize
        )
    }
}

pub struct Parameter {
    /// A pointer into the arguments.
    pub at: String,
    /// The last name in that pointer, as the schema spells it.
    pub name: String,
    pub words: Vec<String>,
    pub declared: Declared,
    /// Its description, in lower case.
    pub says: String,
    /// A valid value.
    pub sample: Json,
    pub meaning: Meaning,
    /// The things that it names, such as `note` for `note_id`.
    pub nouns: Vec<String>,
    pub hints: Vec<&'static ValueHint>,
    /// The nearest place at or above it that may be left out. None if it is required.
    pub optional_part: Option<String>,
}

/// What a parameter's meaning depends on, besides itself.
pub struct Setting<'a> {
    pub schema: &'a Json,
    pub purpose: &'a Purpose,
    /// The tool's name and description, in lower case.
    pub about: &'a str,
    pub vocabulary: &'a Vocabulary,
}

impl Parameter {
    pub fn new(
        at: &str,
        sample: &Json,
        optional_part: Option<String>,
        setting: &Setting<'_>,
    ) -> Self {
        let name = arguments::last_name(at);
        let declared = Declared::at(setting.schema, at);
        let mut parameter = Self {
            at: at.to_owned(),
            words: words::split(&name),
            name,
            says: declared.description.to_lowercase(),
            declared,
            sample: sample.clone(),
            meaning: Meaning::Text,
            nouns: Vec::new(),
            hints: Vec::new(),
            optional_part,
        };
        parameter.hints = parameter.fitting_hints(setting);
        parameter.nouns = parameter.named_things(setting);
        parameter.meaning = parameter.classify(setting);
        parameter
    }

    pub fn is_required(&self) -> bool {
        self.optional_part.is_none()
    }

    pub fn is_text(&self) -> bool {
        self.sample.as_str().is_some()
    }

    pub fn key(&self) -> String {
        words::key(&self.name)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// As messages name it, with the backticks.
    pub fn quoted(&self) -> String {
        arguments::quoted_name(&self.at)
    }

    pub fn is_confirmation(&self) -> bool {
        self.words.iter().any(|word| word.starts_with("confirm"))
    }

    pub fn is_amount(&self) -> bool {
        HINTS.words.amount.has_any(&self.words)
            || self.says.contains("number of")
            || self.says.contains("how many")
    }

    fn last_word(&self) -> &str {
        self.words.last().map_or("", String::as_str)
    }

    /// Those that fit by format come first, then by description, then by name.
    fn fitting_hints(&self, setting: &Setting<'_>) -> Vec<&'static ValueHint> {
        let format = self.declared.format.as_deref().unwrap_or_default();
        let about = words::split(setting.about);
        let mut ranked = Vec::new();
        for hint in &HINTS.values {
            let has_format = hint.formats.has(format);
            let has_name = hint.names.has_any(&self.words);
            let is_about = hint.about.is_empty() || hint.about.has_any(&about) || has_format;
            let has_type = hint
                .values
                .iter()
                .any(|value| value.is_string() == self.is_text());
            let rank = if !is_about || !has_type || (hint.only_by_name && !has_name) {
                continue;
            } else if has_format || hint.only_by_name {
                0
            } else if hint.says.is_in(&self.says) {
                1
            } else if has_name {
                2
            } else {
                continue;
            };
            ranked.push((rank, hint));
        }
        ranked.order_by(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, hint)| hint).collect()
    }

    /// A name such as `from` says no more than which side, so its description has the noun.
    fn named_things(&self, setting: &Setting<'_>) -> Vec<String> {
        let lists = &HINTS.words;
        let is_noun = |word: &&String| {
            let is_general = [
                &lists.id,
                &lists.serial,
                &lists.name,
                &lists.path,
                &lists.side,
            ]
            .iter()
            .any(|list| list.has(word));
            !is_general
        };
        let own: Vec<String> = self
            .words
            .iter()
            .filter(is_noun)
            .map(|word| words::singular(word))
            .collect();
        if setting.vocabulary.id_keys.contains(&self.key()) {
            return Vec::new();
        }
        if !self.is_only_a_side() {
            return own;
        }
        let mut described = setting.vocabulary.kinds_in(&self.says);
        described.truncate(1);
        described
    }

    fn is_only_a_side(&self) -> bool {
        self.words.iter().all(|word| HINTS.words.side.has(word))
    }

    fn classify(&self, setting: &Setting<'_>) -> Meaning {
        let is_choice = !self.declared.choices.is_empty() || self.sample.as_bool().is_some();
        if is_choice {
            Meaning::Choice
        } else if let Some(paging) = self.paging(setting.purpose.role) {
            paging
        } else if self.is_text() {
            self.classify_text(setting)
        } else if self.sample.as_number().is_some() {
            self.classify_number(setting)
        } else {
            Meaning::Structure
        }
    }

    fn paging(&self, role: Role) -> Option<Meaning> {
        if !role.reads() {
            return None;
        }
        let lists = &HINTS.words;
        let may_turn_pages = role != Role::Read && !self.is_required();
        if may_turn_pages && self.has_word("after") && self.has_word("id") {
            return Some(Meaning::Cursor);
        }
        let is_named_from = |list: &WordList| {
            may_turn_pages
                && matches!(&self.words[..], [first, rest @ ..] if list.has(first) && rest.iter().all(|word| word == "at" || word == "index"))
        };
        if self.is_text() {
            let is_cursor =
                lists.cursor.has_any(&self.words) && !self.is_required() && self.hints.is_empty();
            return (is_cursor || self.has_word("page")).then_some(Meaning::Cursor);
        }
        let is_a_count = words::singular(self.last_word()) != self.last_word()
            && !lists.quantity.has(self.last_word())
            && !lists.waiting.has(self.last_word());
        let bounds_a_field = self.has_word("max") && self.last_word() != "count" && !is_a_count;
        // The `start` of a list of events may be a time.
        let counts_items = self.declared.minimum.as_ref().and_then(Json::as_i64);
        let starts_a_page = is_named_from(&lists.start_of_page)
            && matches!(counts_items, Some(0 | 1))
            && !self.says.contains("time");
        let sizes_a_page =
            lists.page_size.has_any(&self.words) && !bounds_a_field && !self.has_word("min");
        if lists.offset.has_any(&self.words) || starts_a_page {
            Some(Meaning::Offset)
        } else if sizes_a_page || is_named_from(&lists.length_of_page) {
            Some(Meaning::PageSize)
        } else {
            (self.has_word("page") && !self.has_word("id")).then_some(Meaning::Page)
        }
    }

    fn classify_text(&self, setting: &Setting<'_>) -> Meaning {
        let lists = &HINTS.words;
        let last = self.last_word();
        if self.takes_sql(setting) {
            Meaning::Sql
        } else if self.is_id(setting) {
            Meaning::Id
        } else if self.hints.iter().any(|hint| hint.address) && !self.names_a_kind(setting) {
            Meaning::Address
        } else if self.is_path(setting) {
            Meaning::Path
        } else if self
            .hints
            .iter()
            .any(|hint| !hint.about.is_empty() || !self.names_a_kind(setting))
        {
            Meaning::Hinted
        } else if lists.name.has(last) || self.names_a_kind(setting) {
            Meaning::Name
        } else if lists.passage.has_any(&self.words)
            || self.words == ["target", "text"]
            || self.is_sought(setting)
        {
            Meaning::Passage
        } else if lists.code.has(last)
            && (last != "code" || self.words.len() == 1 || self.has_word("source"))
        {
            Meaning::Code
        } else {
            Meaning::Text
        }
    }

    /// What a search looks for may be called `text`, or be known only by its description.
    fn is_sought(&self, setting: &Setting<'_>) -> bool {
        setting.purpose.role == Role::Search
            && (HINTS.words.content.has(self.last_word())
                || HINTS.phrases.is_sought.is_in(&self.says))
    }

    fn classify_number(&self, setting: &Setting<'_>) -> Meaning {
        let is_plural = words::singular(self.last_word()) != self.last_word();
        let is_position = HINTS.words.position.has(self.last_word()) && !is_plural;
        let picks_a_side =
            self.is_only_a_side() && !setting.vocabulary.kinds_in(setting.about).is_empty();
        if self.is_id(setting) || picks_a_side {
            Meaning::Id
        } else if is_position {
            Meaning::Position
        } else if self.names_a_kind(setting) && !self.is_amount() {
            Meaning::Id
        } else {
            Meaning::Number
        }
    }

    fn takes_sql(&self, setting: &Setting<'_>) -> bool {
        let is_query = matches!(
            self.last_word(),
            "query" | "queries" | "statement" | "statements"
        );
        let speaks_of_sql = [&self.says, setting.about]
            .iter()
            .any(|text| text.contains("sql"));
        self.last_word() == "sql"
            || (is_query && speaks_of_sql && !setting.about.contains("search"))
    }

    fn is_id(&self, setting: &Setting<'_>) -> bool {
        let last = self.last_word();
        let has_kind = self
            .nouns
            .iter()
            .any(|noun| setting.vocabulary.is_kind(noun));
        let is_about_a_kind = self.words.len() == 1
            && setting
                .purpose
                .subject
                .iter()
                .any(|noun| setting.vocabulary.is_kind(noun));
        let is_described_as_one = self.words.len() == 1
            && ["id", "identifier"].iter().any(|word| {
                words::split(&self.says)
                    .iter()
                    .take(4)
                    .any(|said| said == word)
            });
        // What a new payment is to be filed under names nothing on the server.
        let is_a_remark =
            self.words == ["reference"] && !self.is_required() && !setting.purpose.role.spoils();
        setting.vocabulary.id_keys.contains(&self.key())
            || HINTS.words.id.has(last) && !is_a_remark
            || (HINTS.words.serial.has(last) && (has_kind || is_about_a_kind))
            || is_described_as_one
    }

    fn is_path(&self, setting: &Setting<'_>) -> bool {
        let lists = &HINTS.words;
        let is_about_files =
            lists.path.has_any(&setting.purpose.subject) || words::has_word(&self.says, "path");
        lists.path.has(self.last_word())
            || self.words == ["file", "name"]
            || (self.is_only_a_side() && is_about_files)
    }

    /// A tool that makes a `note` takes its text under that name, and names no other note.
    fn names_a_kind(&self, setting: &Setting<'_>) -> bool {
        let Some(noun) = self
            .nouns
            .last()
            .filter(|noun| setting.vocabulary.is_kind(noun))
        else {
            return false;
        };
        let is_last = self.is_only_a_side() || words::singular(self.last_word()) == *noun;
        let is_own_text =
            setting.purpose.role.makes() && setting.purpose.subject.last() == Some(noun);
        is_last && !is_own_text && !HINTS.words.content.has(noun)
    }
}
