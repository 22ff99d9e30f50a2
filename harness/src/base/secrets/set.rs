//! A set of secrets, and finding them all in one pass over a text.

use super::spelling::{self, LetterCase};
use crate::base::json::Json;
use crate::base::limits::MIB;
use crate::base::order::Order as _;
use crate::base::uri::uri_part;
use crate::base::visible::visible;
use indexmap::{IndexMap, IndexSet};
use regex_automata::Input;
use regex_automata::meta::Regex;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

/// A longer run of letters is taken to be no ordinary word.
pub(super) const LONGEST_WORD: usize = 15;
/// In another letter case or in Base64, a shorter secret would turn up by chance.
const SHORTEST_DISTINCT: usize = 6;
/// The bytes of all secrets that are sought in every spelling. A capture can be of any size.
const MOST_SPELT_BYTES: usize = 16 * 1024;
/// The most that a search may use to remember its states. With too little it is slow.
const CACHE_BYTES: usize = 32 * MIB;

/// What a text is to its reader.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextRole {
    /// A key, id or keyword. If a secret happens to be the word `password`, a parameter of that
    /// name gives nothing away, and replacing it would break the file.
    Name,
    Content,
}

#[derive(Default)]
pub(super) struct SecretSet {
    /// The placeholder of each secret that is sought in every spelling.
    spelt: IndexMap<String, String>,
    spelt_bytes: usize,
    /// The placeholder of each text that is sought only as it is.
    exact: IndexMap<String, String>,
    /// Built from `spelt` when it is first needed.
    finder: OnceLock<Option<Finder>>,
}

struct Finder {
    regex: Regex,
    /// One for each of the patterns of `regex`.
    meanings: Vec<Meaning>,
}

/// What a pattern matches.
enum Meaning {
    /// It stays whole, even if a secret is a part of its name.
    Placeholder,
    Secret {
        placeholder: String,
    },
    /// A secret that may also be meant as an ordinary word.
    Word {
        placeholder: String,
    },
}

struct FoundSecret<'a> {
    range: Range<usize>,
    placeholder: &'a str,
}

impl SecretSet {
    /// A secret that is known keeps its first placeholder.
    pub fn add(&mut self, secret: &str, placeholder: &str) {
        if secret.is_empty() || self.spelt.contains_key(secret) {
            return;
        }
        if self.spelt_bytes + secret.len() <= MOST_SPELT_BYTES {
            self.spelt_bytes += secret.len();
            self.spelt.insert(secret.to_owned(), placeholder.to_owned());
            self.finder = OnceLock::new();
            return;
        }
        for text in exact_spellings(secret) {
            self.exact.entry(text).or_insert(placeholder.to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spelt.is_empty() && self.exact.is_empty()
    }

    pub fn placeholder_of(&self, secret: &str) -> Option<&str> {
        let known = self.spelt.get(secret).or_else(|| self.exact.get(secret));
        known.map(String::as_str)
    }

    pub fn redact<'a>(&self, text: &'a str, role: TextRole) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for (secret, placeholder) in &self.exact {
            if text.contains(secret) {
                text = Cow::Owned(text.replace(secret, placeholder));
            }
        }
        let mut redacted = String::new();
        let mut done = 0;
        while let Some(found) = self.find(text.as_bytes(), done, role) {
            redacted += &text[done..found.range.start];
            redacted += found.placeholder;
            done = found.range.end;
        }
        if done == 0 {
            text
        } else {
            Cow::Owned(redacted + &text[done..])
        }
    }

    /// The end of the secret that a cut before byte `at` would split, if there is one.
    pub fn end_of_secret_across(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let mut from = 0;
        loop {
            let range = self.find(bytes, from, TextRole::Content)?.range;
            if range.end > at {
                return (range.start < at).then_some(range.end);
            }
            from = range.end;
        }
    }

    /// The first secret that starts at byte `from` or later.
    fn find(&self, bytes: &[u8], mut from: usize, role: TextRole) -> Option<FoundSecret<'_>> {
        let finder = self.finder.get_or_init(|| Finder::new(&self.spelt));
        let finder = finder.as_ref()?;
        loop {
            let found = finder.regex.search(&Input::new(bytes).range(from..))?;
            let range = found.range();
            match &finder.meanings[found.pattern()] {
                Meaning::Placeholder => from = range.end,
                Meaning::Word { .. } if role == TextRole::Name || is_in_a_word(bytes, &range) => {
                    from = range.start + 1;
                }
                Meaning::Word { placeholder } | Meaning::Secret { placeholder } => {
                    return Some(FoundSecret { range, placeholder });
                }
            }
        }
    }
}

impl Finder {
    /// `None` where there is no secret.
    fn new(secrets: &IndexMap<String, String>) -> Option<Self> {
        if secrets.is_empty() {
            return None;
        }
        let mut patterns = Vec::new();
        let mut meanings = Vec::new();
        for placeholder in secrets.values().collect::<IndexSet<_>>() {
            patterns.push(regex::escape(placeholder));
            meanings.push(Meaning::Placeholder);
        }
        // Of two patterns that match at one place, the earlier wins.
        let mut longest_first = Vec::from_iter(secrets);
        longest_first.order_by(|(secret, _)| Reverse(secret.len()));
        for (secret, placeholder) in longest_first {
            let placeholder = placeholder.clone();
            if secret.len() >= SHORTEST_DISTINCT {
                // OAuth has a client percent-encode its secret for Basic credentials.
                for spelt in IndexSet::from([secret.clone(), uri_part(secret)]) {
                    patterns.push(spelling::as_base64(&spelt));
                    let placeholder = placeholder.clone();
                    meanings.push(Meaning::Secret { placeholder });
                }
            }
            patterns.push(spelling::as_text(secret, letter_case(secret)));
            if is_a_word(secret) {
                meanings.push(Meaning::Word { placeholder });
            } else {
                meanings.push(Meaning::Secret { placeholder });
            }
        }
        let config = Regex::config()
            .nfa_size_limit(None)
            .onepass(false)
            .dfa(false)
            .hybrid_cache_capacity(CACHE_BYTES);
        let regex = Regex::builder().configure(config).build_many(&patterns);
        let regex = regex.expect("the patterns are escaped, flat and bounded in size");
        Some(Self { regex, meanings })
    }
}

fn exact_spellings(secret: &str) -> [String; 4] {
    let value = Json::from(secret);
    [
        secret.to_owned(),
        visible(secret),
        without_quotes(&value.compact()),
        without_quotes(&value.ascii()),
    ]
}

fn without_quotes(quoted: &str) -> String {
    quoted[1..quoted.len() - 1].to_owned()
}

/// Such as `password`, `GET` or `minLength`, but not `xKQpd`.
fn is_a_word(secret: &str) -> bool {
    let bytes = secret.as_bytes();
    if bytes.len() > LONGEST_WORD || !bytes.iter().all(u8::is_ascii_alphabetic) {
        return false;
    }
    are_capitals(bytes) || !bytes.windows(2).any(are_capitals)
}

fn are_capitals(letters: &[u8]) -> bool {
    letters.iter().all(u8::is_ascii_uppercase)
}

/// Where the secret is `password`, the heading `Password` is not.
fn letter_case(secret: &str) -> LetterCase {
    if secret.len() < SHORTEST_DISTINCT || is_a_word(secret) {
        LetterCase::Same
    } else {
        LetterCase::Any
    }
}

/// Whether `range` is only a part of a word in small letters, as `test` is of `latest`.
fn is_in_a_word(bytes: &[u8], range: &Range<usize>) -> bool {
    let before = small_letters(bytes[..range.start].iter().rev());
    let after = small_letters(bytes[range.end..].iter());
    let start = range.start - before;
    // The letters in `\n`, `%2f` and `\u003c` belong to an escape.
    let follows_escape = before > 0
        && bytes[..start]
            .last()
            .is_some_and(|byte| matches!(byte, b'\\' | b'%' | b'0'..=b'9'));
    let is_small = bytes[range.clone()].iter().all(u8::is_ascii_lowercase);
    let length = before + range.len() + after;
    is_small && !follows_escape && length > range.len() && length <= LONGEST_WORD
}

fn small_letters<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes
        .take(LONGEST_WORD)
        .take_while(|byte| byte.is_ascii_lowercase())
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::Engine as _;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
    use proptest::prelude::*;

    fn shown(secret: &str, text: &str) -> String {
        let mut set = SecretSet::default();
        set.add(secret, "<it>");
        set.redact(text, TextRole::Content).into_owned()
    }

    #[test]
    fn a_secret_is_hidden_however_it_is_spelt() {
        for spelt in [
            "dummy\"2/é ~<1",
            "DUMMY\"2/É ~<1",
            "dummy\"2/é\r\n\t~<1",
            r#"dummy\"2\/\u00e9 ~\u003C1"#,
            r#"dummy\\\"2/\\u00e9 ~<1"#,
            "dummy%222%2F%C3%A9%20~%3C1",
            "dummy%222/%c3%a9+%7e%3c1",
            "dummy%25222%252F%25C3%25A9%2520~%253C1",
            "dummy\"2~1é ~0<1",
            "dummy&quot;2&#x2F;&#233; ~&lt;1",
            r#"dummy"2/<U+00E9> \~\<1"#,
        ] {
            let text = format!("a {spelt} b");
            assert_eq!(shown("dummy\"2/é ~<1", &text), "a <it> b", "{spelt}");
        }
    }

    #[test]
    fn base64_is_hidden_in_either_alphabet_at_any_offset() {
        let secret = "dummy???>>>~~~0042";
        for (before, left) in [("", ""), ("u", "d"), ("u:", "dT"), ("me:", "bWU6")] {
            let credentials = format!("{before}{secret}");
            let standard = STANDARD.encode(&credentials);
            let in_url = standard.replace('+', "%2B").replace('=', "%3D");
            let wrapped = format!("{}\n{}", &standard[..12], &standard[12..]);
            let url_safe = URL_SAFE_NO_PAD.encode(&credentials);
            for encoded in [standard, in_url, wrapped, url_safe] {
                let text = format!("Basic {encoded}.");
                assert_eq!(shown(secret, &text), format!("Basic {left}<it>."));
            }
        }
    }

    #[test]
    fn ordinary_words_stay() {
        assert_eq!(
            shown("test", r"Test the latest tests: test, \ntest, %3atest"),
            r"Test the latest tests: <it>, \n<it>, %3a<it>"
        );
        assert_eq!(shown("my-own-key", "my own key"), "my own key");
        assert_eq!(shown("dummyXYZ", "adummyXYZs"), "a<it>s");
    }

    #[test]
    fn the_longer_secret_wins_and_a_placeholder_stays_whole() {
        let mut set = SecretSet::default();
        set.add("api_key", "${env.API_KEY}");
        set.add("api_key_2", "${env.OTHER}");
        let once = set.redact("api_key api_key_2", TextRole::Content);
        assert_eq!(once, "${env.API_KEY} ${env.OTHER}");
        assert_eq!(set.redact(&once, TextRole::Content), once);
    }

    #[test]
    fn a_secret_of_any_size_is_hidden() {
        for bytes in [MOST_SPELT_BYTES, MIB] {
            let secret = "dummy\"01".repeat(bytes / 8);
            assert_eq!(shown(&secret, &Json::from(&secret).compact()), "\"<it>\"");
        }
    }

    #[test]
    fn a_cut_inside_a_secret_is_noticed() {
        let mut set = SecretSet::default();
        set.add("dummy-1", "<it>");
        let across = |at| set.end_of_secret_across(b"\xff dummy-1 dummy-1", at);
        assert_eq!([2, 3, 9, 11].map(across), [None, Some(9), None, Some(17)]);
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded())]

        #[test]
        fn any_secret_is_found_as_the_harness_writes_it(inner in "(?s).{0,6}") {
            let secret = format!("dummy{inner}1");
            let mut set = SecretSet::default();
            set.add(&secret, "<it>");
            for text in exact_spellings(&secret) {
                prop_assert_eq!(set.redact(&text, TextRole::Content), "<it>");
            }
        }
    }
}
