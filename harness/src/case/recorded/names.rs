//! What the name of a key or of a tool says about its values.

/// As the last word of a key: `id`, `note_id`, `sessionKey`.
const ID_WORDS: &[&str] = &[
    "id", "ids", "uuid", "guid", "uid", "handle", "key", "ref", "slug", "ticket", "token",
    "cursor", "session",
];
/// Such a value means nothing outside the process that gave it.
const OPAQUE_WORDS: &[&str] = &["cursor", "token", "etag", "nonce"];
/// They hold an id without saying so.
const RELATION_WORDS: &[&str] = &[
    "parent", "child", "children", "from", "to", "source", "target", "owner", "after", "before",
];
/// Their values come from a fixed set.
const CHOICE_WORDS: &[&str] = &[
    "status", "state", "type", "kind", "mode", "priority", "level", "role",
];
const READING_VERBS: &[&str] = &[
    "get", "list", "read", "search", "find", "query", "fetch", "show", "describe", "lookup",
    "view", "count", "check", "status", "poll", "info", "inspect", "echo", "tree", "result",
];
const WRITING_VERBS: &[&str] = &[
    "create", "add", "new", "make", "put", "set", "write", "update", "edit", "delete", "remove",
    "start", "submit", "insert", "save", "send", "run", "move", "cancel", "in", "out",
];
/// What they give looks made up, but follows from what they were given.
const COMPUTING_WORDS: &[&str] = &[
    "hash", "sha1", "sha256", "sha512", "md5", "crc", "crc32", "digest", "checksum", "encode",
    "base64", "hex",
];
/// A tool with no other words in its name tells how some work stands.
const WORK_WORDS: &[&str] = &[
    "job",
    "task",
    "operation",
    "state",
    "progress",
    "wait",
    "for",
];
const RANDOM_WORDS: &[&str] = &["random", "rand", "dice", "shuffle", "uuid"];
const CLOCK_WORDS: &[&str] = &[
    "now", "clock", "time", "date", "datetime", "today", "uptime",
];

/// A name cut into words in lower case: `nextCursor` and `next_cursor` give the same.
pub(crate) struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut previous = ' ';
        for character in name.chars() {
            if character.is_uppercase() && (previous.is_lowercase() || previous.is_numeric()) {
                spaced.push(' ');
            }
            spaced.extend(character.to_lowercase());
            previous = character;
        }
        let words = spaced.split(|character: char| !character.is_alphanumeric());
        Self(
            words
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn has_any(&self, wanted: &[&str]) -> bool {
        self.0.iter().any(|word| wanted.contains(&word.as_str()))
    }

    pub fn ends_in(&self, wanted: &[&str]) -> bool {
        self.0
            .last()
            .is_some_and(|word| wanted.contains(&word.as_str()))
    }

    /// `API_KEY` for `apiKey`.
    pub fn variable_name(&self) -> String {
        self.0.join("_").to_uppercase()
    }

    pub fn names_an_id(&self) -> bool {
        self.ends_in(ID_WORDS)
    }

    pub fn names_something_opaque(&self) -> bool {
        self.ends_in(OPAQUE_WORDS)
    }

    pub fn names_a_relation(&self) -> bool {
        self.has_any(RELATION_WORDS)
    }

    pub fn names_a_choice(&self) -> bool {
        self.ends_in(CHOICE_WORDS)
    }

    pub fn only_reads(&self) -> bool {
        self.has_any(READING_VERBS) && !self.has_any(WRITING_VERBS)
    }

    /// The hash of a commit covers its time.
    pub fn computes(&self) -> bool {
        self.has_any(COMPUTING_WORDS) && !self.has_any(&["commit", "password"])
    }

    /// As a key, `sha` more often holds a commit.
    pub fn names_a_computing_tool(&self) -> bool {
        self.computes() || self.0 == ["sha"]
    }

    pub fn asks_after_work(&self) -> bool {
        let is_only_work = self
            .0
            .iter()
            .all(|word| WORK_WORDS.contains(&word.as_str()));
        is_only_work
            || (self.has_any(&["wait", "progress", "state"]) && !self.has_any(WRITING_VERBS))
    }

    pub fn is_random(&self) -> bool {
        self.has_any(RANDOM_WORDS) || self.0 == ["roll"]
    }

    /// `get_time` does, and `convert_time` does not.
    pub fn tells_the_time(&self) -> bool {
        let others = ["get", "current", "local", "server", "system", "utc"];
        let fits = |word: &String| CLOCK_WORDS.iter().chain(&others).any(|known| known == word);
        self.has_any(CLOCK_WORDS) && self.0.iter().all(fits)
    }

    /// What it is about: `note` for `create_note`, `list_notes` and `note_id`.
    pub fn topics(&self) -> Vec<&str> {
        let words = self.0.iter().map(String::as_str);
        let nouns = words.filter(|word| {
            ![ID_WORDS, READING_VERBS, WRITING_VERBS]
                .iter()
                .any(|known| known.contains(word))
        });
        nouns.map(|noun| noun.trim_end_matches('s')).collect()
    }

    pub fn shares_a_topic(&self, other: &Self) -> bool {
        let others = other.topics();
        self.topics().iter().any(|topic| others.contains(topic))
    }
}
