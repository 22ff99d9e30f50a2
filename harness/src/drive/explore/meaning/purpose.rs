//! A tool's role and the nouns that it is about, from its name and description.
//!
//! `add_comment_to_issue` adds, and its subject is `comment`.

use super::declared::Declared;
use super::hints::HINTS;
use super::role::Role;
use super::words;
use crate::base::json::{Json, pointer};
use crate::model::catalog;
use std::collections::HashSet;

/// A word that starts the names of this many tools, and of all, is the server's own prefix.
const FEWEST_WITH_PREFIX: usize = 2;
/// Each of these tools is held against all the others.
const MOST_COMPARED: usize = 500;

#[derive(Clone, Debug)]
pub struct Purpose {
    pub role: Role,
    pub verb: String,
    /// The last is the main one.
    pub subject: Vec<String>,
}

/// What the names of all listed tools say together.
pub struct Vocabulary {
    prefix: Option<String>,
    /// The nouns for what the server keeps.
    kinds: HashSet<String>,
    /// Those of them that some tool makes.
    made: HashSet<String>,
    /// The nouns beside a known verb, as `item` is in `item_show`.
    objects: HashSet<String>,
    /// The names of the tools that make a thing under a verb that the hints lack.
    unnamed_makers: HashSet<String>,
    /// Some tool has a parameter for an id, or one for a slug.
    pub takes_ids: bool,
    pub has_slugs: bool,
    /// The keys under which the server has ids of its own naming, such as `accession`.
    pub id_keys: HashSet<String>,
}

/// The names of the tools that only read, by their name or their `readOnlyHint`.
pub fn reading_tools(tools: &[Json]) -> HashSet<&str> {
    let vocabulary = Vocabulary::new(tools);
    let reads = |tool: &&Json| {
        let claims_read_only = tool["annotations"]["readOnlyHint"].as_bool() == Some(true);
        vocabulary
            .purpose(tool)
            .role
            .has_no_effect(claims_read_only)
    };
    tools.iter().filter(reads).map(catalog::name_of).collect()
}

impl Vocabulary {
    pub fn new(tools: &[Json]) -> Self {
        let parameters = tools
            .iter()
            .flat_map(|tool| tool["inputSchema"]["properties"].members());
        let last_words: HashSet<String> = parameters
            .filter_map(|(name, _)| words::singulars(name).pop())
            .collect();
        let mut vocabulary = Self {
            prefix: common_prefix(tools),
            kinds: HashSet::new(),
            made: HashSet::new(),
            objects: HashSet::new(),
            unnamed_makers: HashSet::new(),
            takes_ids: last_words
                .iter()
                .any(|word| HINTS.words.id.has(word) && word != "key"),
            has_slugs: last_words.contains("slug"),
            id_keys: HashSet::new(),
        };
        vocabulary.objects = tools
            .iter()
            .filter(|tool| verb_in(&words::split(catalog::name_of(tool))).is_some())
            .filter_map(|tool| vocabulary.purpose(tool).subject.pop())
            .collect();
        vocabulary.unnamed_makers = vocabulary.find_unnamed_makers(tools);
        let purposes = tools.iter().flat_map(|tool| {
            let mut purposes = vec![vocabulary.purpose(tool)];
            let actions = actions(tool)
                .map(|(_, actions)| actions)
                .unwrap_or_default();
            purposes.extend(
                actions
                    .iter()
                    .map(|action| vocabulary.purpose_of_action(tool, action)),
            );
            purposes
        });
        let purposes: Vec<Purpose> = purposes.collect();
        let makers = purposes.iter().filter(|purpose| purpose.role.makes());
        vocabulary.made = makers
            .filter_map(|purpose| purpose.subject.last().cloned())
            .collect();
        vocabulary.kinds = purposes
            .into_iter()
            .filter(|purpose| {
                purpose.role.makes() || matches!(purpose.role, Role::List | Role::Remove)
            })
            .filter_map(|mut purpose| purpose.subject.pop())
            .collect();
        vocabulary.id_keys = vocabulary.own_id_keys(tools);
        vocabulary.takes_ids |= !vocabulary.id_keys.is_empty();
        vocabulary
    }

    /// Where no tool plainly makes a thing, it is the writer that needs no key to one.
    fn find_unnamed_makers(&self, tools: &[Json]) -> HashSet<String> {
        let purposes: Vec<Purpose> = tools.iter().map(|tool| self.purpose(tool)).collect();
        let described = || tools.iter().zip(&purposes);
        let is_maker = |(tool, purpose): &(&Json, &Purpose)| {
            let claims = |hint: &str| tool["annotations"][hint].as_bool() == Some(true);
            let schema = &tool["inputSchema"];
            let mut others =
                described().filter(|(_, other)| other.subject.last() == purpose.subject.last());
            let needs_another_key = |(other, purpose): (&Json, &Purpose)| {
                let key = other["inputSchema"]["required"][0].as_str();
                purpose.role == Role::Read
                    && key.is_some_and(|key| schema["properties"].get(key).is_none())
            };
            purpose.role == Role::Other
                && !claims("readOnlyHint")
                && !schema["required"].items().is_empty()
                && !others.clone().any(|(_, other)| other.role.makes())
                && others.any(needs_another_key)
        };
        let makers = described().take(MOST_COMPARED).filter(is_maker);
        makers
            .map(|(tool, _)| catalog::name_of(tool).to_owned())
            .collect()
    }

    /// A parameter that both a reader and a writer need first, and that a maker does not take.
    fn own_id_keys(&self, tools: &[Json]) -> HashSet<String> {
        let first_required = |wanted: fn(Role) -> bool| -> HashSet<String> {
            let fitting = tools.iter().filter(|tool| wanted(self.purpose(tool).role));
            fitting
                .filter_map(|tool| tool["inputSchema"]["required"][0].as_str())
                .map(words::key)
                .collect()
        };
        let has_maker_without = |key: &String| {
            let mut makers = tools.iter().filter(|tool| self.purpose(tool).role.makes());
            makers.any(|tool| {
                tool["inputSchema"]["properties"]
                    .members()
                    .all(|(name, _)| words::key(name) != *key)
            })
        };
        let mut keys = first_required(Role::reads);
        let written =
            first_required(|role| matches!(role, Role::Update | Role::Retire | Role::Remove));
        let lists = &HINTS.words;
        let is_known = |word: &str| {
            self.is_kind(word)
                || [&lists.id, &lists.name, &lists.path, &lists.serial]
                    .iter()
                    .any(|list| list.has(word))
        };
        keys.retain(|key| {
            written.contains(key) && has_maker_without(key) && !key.split(' ').any(is_known)
        });
        keys
    }

    pub fn is_kind(&self, noun: &str) -> bool {
        self.kinds.contains(noun)
    }

    /// `list_events` is no history where `create_event` makes them.
    pub fn names_a_history(&self, tool: &str) -> bool {
        let words = words::singulars(tool);
        words
            .iter()
            .any(|word| HINTS.words.history.has(word) && !self.made.contains(word))
    }

    pub fn keeps_things(&self) -> bool {
        !self.kinds.is_empty()
    }

    /// The noun for all that the server keeps, if there is just one.
    pub fn only_kind(&self) -> Option<&str> {
        self.kinds
            .iter()
            .next()
            .filter(|_| self.kinds.len() == 1)
            .map(String::as_str)
    }

    /// In the order in which the text has them.
    pub fn kinds_in(&self, text: &str) -> Vec<String> {
        let mut nouns = words::singulars(text);
        nouns.retain(|noun| self.is_kind(noun));
        nouns
    }

    pub fn purpose(&self, tool: &Json) -> Purpose {
        let mut name = words::split(catalog::name_of(tool));
        if name.len() > 1 && name.first() == self.prefix.as_ref() {
            name.remove(0);
        }
        let sentence = words::split(first_sentence(tool));
        let has_verb = verb_in(&name).is_some();
        let (role, verb) = match verb_in(&name) {
            Some((position, role)) => (role, name.remove(position)),
            // `return_book` does not read, although "Returns a book" might.
            None if name.iter().any(|word| word == "return") => (Role::Other, "return".to_owned()),
            None => described_verb(&sentence),
        };
        let described = described_verb(&sentence).0;
        let says_it_writes = tool["annotations"]["readOnlyHint"].as_bool() == Some(false);
        let is_of_one = sentence
            .get(1)
            .is_some_and(|word| ["a", "an", "one"].contains(&word.as_str()));
        // `clear_bed` may be described as "Remove a bed".
        let object = self.described_subject(&sentence);
        let role = if role == Role::Clear
            && described == Role::Remove
            && object == nouns(&name)
            && is_of_one
        {
            Role::Remove
        } else if role.reads() && described == Role::Update && says_it_writes && is_of_one {
            // `item_describe` may be described as "Replace an item's details".
            Role::Update
        } else if role.reads() && !has_verb && says_it_writes {
            Role::Other
        } else if self.unnamed_makers.contains(catalog::name_of(tool)) {
            Role::Create
        } else {
            role
        };
        let mut subject = nouns(&name);
        // In `item_claim` the last word is the verb.
        if !has_verb
            && let [first, last] = &subject[..]
            && self.objects.contains(first)
            && !self.objects.contains(last)
            && !role.reads()
            && !described.makes()
        {
            subject.truncate(1);
        }
        // The one word of `jot` or `dig_up` is its verb, and the description has the noun.
        let is_only_a_verb = !has_verb
            && role != Role::Other
            && subject.len() == 1
            && !self.objects.contains(&subject[0])
            && !words::singulars(tool["description"].as_str().unwrap_or_default())
                .contains(&subject[0]);
        if subject.is_empty() || is_only_a_verb {
            subject = self.described_subject(&sentence);
        }
        Purpose {
            role,
            verb,
            subject,
        }
    }

    /// `manage_notes` with the action `delete` is a `delete_notes`.
    pub fn purpose_of_action(&self, tool: &Json, action: &str) -> Purpose {
        let mut words = words::split(action);
        let verb = verb_in(&words).map(|(position, role)| (role, words.remove(position)));
        let mut subject = if verb.is_some() {
            nouns(&words)
        } else {
            Vec::new()
        };
        if subject.is_empty() {
            subject = self.purpose(tool).subject;
        }
        let (role, verb) = verb.unwrap_or((Role::Other, action.to_owned()));
        Purpose {
            role,
            verb,
            subject,
        }
    }

    /// In `notes_add` and `notes_list` the prefix is the noun.
    fn described_subject(&self, sentence: &[String]) -> Vec<String> {
        match &self.prefix {
            Some(prefix) => vec![words::singular(prefix)],
            None => nouns(
                sentence
                    .get(verb_position(sentence) + 1..)
                    .unwrap_or_default(),
            )
            .into_iter()
            .take(1)
            .collect(),
        }
    }
}

/// For a tool that does one of several things: the parameter that picks which, and its values.
pub fn actions(tool: &Json) -> Option<(&str, Vec<String>)> {
    let schema = &tool["inputSchema"];
    schema["properties"].members().find_map(|(name, _)| {
        if !HINTS.words.action.has_any(&words::split(name)) {
            return None;
        }
        let declared = Declared::at(schema, &pointer::join("", name));
        let actions: Vec<String> = declared
            .choices
            .iter()
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect();
        let roles: Vec<Role> = actions
            .iter()
            .filter_map(|action| Some(verb_in(&words::split(action))?.1))
            .collect();
        // `add` among `diff` and `weekday` is arithmetic.
        let is_about_things = roles.iter().any(|role| role.destroys())
            || roles.iter().any(|role| role.reads()) && roles.iter().any(|role| !role.reads());
        // The `method` of `add_route` is a field of the route.
        let has_own_verb = verb_in(&words::split(catalog::name_of(tool))).is_some();
        let is_a_field = has_own_verb && actions.iter().any(|action| action == "GET");
        (is_about_things && !is_a_field).then_some((name.as_str(), actions))
    })
}

fn common_prefix(tools: &[Json]) -> Option<String> {
    let mut firsts = tools
        .iter()
        .map(|tool| words::split(catalog::name_of(tool)).into_iter().next());
    let first = firsts.next()??;
    let is_shared =
        tools.len() >= FEWEST_WITH_PREFIX && firsts.all(|other| other.as_ref() == Some(&first));
    (is_shared && HINTS.verb(&first).is_none()).then_some(first)
}

fn first_sentence(tool: &Json) -> &str {
    let description = tool["description"]
        .as_str()
        .unwrap_or_default()
        .trim_start();
    description
        .split(['.', '\n', ':', ';', ',', '('])
        .next()
        .unwrap_or_default()
}

/// The position of the verb that decides, and its role.
fn verb_in(name: &[String]) -> Option<(usize, Role)> {
    let verbs: Vec<(usize, Role)> = name
        .iter()
        .enumerate()
        .filter_map(|(position, word)| Some((position, HINTS.verb(word)?)))
        .collect();
    let destroying = verbs.iter().find(|(_, role)| role.destroys());
    // `search_and_replace` and `get_or_create` write.
    let writing_too = verbs.iter().find(|(position, role)| {
        let is_joined = name[..*position]
            .last()
            .is_some_and(|word| word == "and" || word == "or");
        is_joined && !role.reads() && verbs[0].1.reads()
    });
    // In `list_create` and `store_get`, the first word is the noun.
    let after_noun = verbs.last().filter(|(position, _)| {
        *position + 1 == name.len()
            && matches!(name[0].as_str(), "list" | "store" | "query" | "view")
            && !matches!(name[*position].as_str(), "archive" | "trash")
    });
    let weak = || {
        name.first()
            .and_then(|word| HINTS.weak_verb(word))
            .map(|role| (0, role))
    };
    destroying
        .or(writing_too)
        .or(after_noun)
        .or(verbs.first())
        .copied()
        .or_else(weak)
}

/// From the first word of a description, such as "Deletes".
fn described_verb(sentence: &[String]) -> (Role, String) {
    let verb = sentence
        .get(verb_position(sentence))
        .map(|word| words::singular(word))
        .unwrap_or_default();
    (HINTS.described_verb(&verb).unwrap_or(Role::Other), verb)
}

/// "Permanently delete" has its verb second.
fn verb_position(sentence: &[String]) -> usize {
    usize::from(
        sentence
            .first()
            .is_some_and(|word| word.ends_with("ly") && word != "apply" && word != "reply"),
    )
}

fn nouns(name: &[String]) -> Vec<String> {
    name.iter()
        .skip_while(|word| HINTS.words.preposition.has(word))
        .take_while(|word| !HINTS.words.preposition.has(word))
        .filter(|word| !HINTS.words.filler.has(word))
        .map(|word| words::singular(word))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn an_http_method_picks_an_action_only_where_the_name_does_not() {
        let schema = json!({"properties": {"method": {"enum": ["GET", "DELETE"]}}});
        assert!(actions(&json!({"name": "add_route", "inputSchema": &schema})).is_none());
        assert!(actions(&json!({"name": "request", "inputSchema": &schema})).is_some());
    }

    #[test]
    fn a_list_of_what_a_tool_makes_is_no_history() {
        let with_maker = Vocabulary::new(&[json!({"name": "create_event"})]);
        assert!(!with_maker.names_a_history("list_events"));
        assert!(with_maker.names_a_history("get_event_log"));
        assert!(Vocabulary::new(&[]).names_a_history("list_events"));
    }

    #[test]
    fn the_verb_may_stand_anywhere_or_only_in_the_description() {
        let vocabulary = Vocabulary::new(&[]);
        for (name, description, role, subject) in [
            ("add_comment_to_issue", "", Role::Add, "comment"),
            ("taskDelete", "", Role::Remove, "task"),
            ("list_create", "", Role::Create, "list"),
            ("get_and_delete_jobs", "", Role::Remove, "get"),
            (
                "clear-bed",
                "Remove a bed and its plants.",
                Role::Remove,
                "bed",
            ),
            ("clear_notes", "Remove all notes.", Role::Clear, "note"),
            ("search_and_replace", "", Role::Update, "search"),
            ("book_room", "", Role::Add, "room"),
            ("book_search", "", Role::Search, "book"),
            (
                "vault",
                "Create, show or delete a vault.",
                Role::Create,
                "vault",
            ),
            ("runs.trigger", "Record a run.", Role::Add, "run trigger"),
            (
                "account_balance",
                "Returns the sum.",
                Role::Read,
                "account balance",
            ),
            ("return_book", "Returns a book.", Role::Other, "return book"),
            ("zap", "Permanently removes a row.", Role::Remove, "row"),
            ("add", "Add a new todo to the list.", Role::Add, "todo"),
        ] {
            let purpose = vocabulary.purpose(&json!({"name": name, "description": description}));
            assert_eq!(
                (purpose.role, purpose.subject.join(" ")),
                (role, subject.to_owned()),
                "{name}"
            );
        }
    }
}
