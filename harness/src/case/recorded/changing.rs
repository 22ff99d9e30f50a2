//! Which values will differ on the next run, as far as their form or their key shows it.

use super::names::Words;
use super::pattern::pieces;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::SystemTime;

/// Why a value is left out. Each is worded for a comment in the case file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub(super) enum Change {
    #[strum(serialize = "a time")]
    Time,
    #[strum(serialize = "a duration")]
    Duration,
    #[strum(serialize = "an id")]
    Id,
    #[strum(serialize = "a detail of the process")]
    Process,
    #[strum(serialize = "a value that varies")]
    Varies,
    #[strum(serialize = "a secret")]
    Secret,
    #[strum(serialize = "the middle of a long text")]
    Length,
}

impl Change {
    /// A regular expression for whatever may stand in its place in a text.
    pub fn wildcard(self) -> &'static str {
        match self {
            Self::Time | Self::Duration | Self::Secret => ".+",
            Self::Id | Self::Process | Self::Varies => r"\S+",
            Self::Length => r"[\s\S]*",
        }
    }
}

const WEEKDAY: &str = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?";
const MONTH: &str = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const CLOCK: &str = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:[ \u{202F}]?[AP]M)?";
const ZONE: &str =
    r"(?:Z| (?:GMT|UTC|[A-Z]{1,3}T\b))?(?: ?[+-][0-9]{2}:?[0-9]{2})?(?: \([A-Za-z ]+ Time\))?";
const NUMBER: &str = r"[0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?";
const WORD_WITH_DIGIT: &str = r"[A-Za-z_-]*[0-9][0-9A-Za-z_-]*";

/// Each form is a regular expression. Where it has a group, only that changes.
static FORMS: LazyLock<Vec<(Change, Regex)>> = LazyLock::new(|| {
    let made = "created|added|started|saved|stored|opened|queued|inserted|registered|submitted";
    let forms = [
        (Change::Time, date_and_time()),
        (
            Change::Time,
            format!(r"{WEEKDAY}{MONTH} +[0-9]{{1,2}} {CLOCK}{ZONE}(?: [0-9]{{4}}{ZONE})?"),
        ),
        (
            Change::Time,
            format!(r"\b[0-9]{{1,2}}:[0-9]{{2}}:[0-9]{{2}}(?:[.,][0-9]+)?(?: ?[AP]M)?{ZONE}"),
        ),
        (
            Change::Time,
            r"\b[0-9]+ (?:second|minute|hour|day|week|month|year)s? ago".into(),
        ),
        // Since 1970, in seconds or finer, from 2024 to 2033.
        (
            Change::Time,
            r"(?:^|[^0-9A-Za-z.])(1(?:7[1-9]|[89][0-9])[0-9]{7}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?)\b"
                .into(),
        ),
        (
            Change::Duration,
            format!(r"\b{NUMBER} ?(?:ms|µs|us|ns|millis[a-z]*|microseconds)\b"),
        ),
        (
            Change::Duration,
            r"\b[0-9]+\.[0-9]+ ?(?:s|secs?|seconds)\b".into(),
        ),
        (
            Change::Duration,
            format!(r"\b(?:in|[Tt]ook|after|up for) ({NUMBER} ?(?:s|secs?|seconds?))\b"),
        ),
        (
            Change::Process,
            r#"(?:/tmp|/var/folders/[^/\s]+/[^/\s]+/T|\\Temp)[/\\]([^/\\\s"',)]*[0-9A-Za-z_])"#
                .into(),
        ),
        (
            Change::Process,
            r"(?:localhost|127\.0\.0\.1):([0-9]{5})\b".into(),
        ),
        (
            Change::Process,
            r"\b(?:pid|PID|[Pp]rocess) ([0-9]+)\b".into(),
        ),
        (Change::Process, r"\bat (0x[0-9a-f]{8,})\b".into()),
        (
            Change::Id,
            r"\beyJ[0-9A-Za-z_-]+\.[0-9A-Za-z_-]+\.[0-9A-Za-z_-]*".into(),
        ),
        (
            Change::Id,
            format!(r#"\b(?:id|ID) [#'"`]?({WORD_WITH_DIGIT})"#),
        ),
        (
            Change::Id,
            format!(r#"\b(?i:{made}) (?:a |new |the )*[a-z]+:? [#'"`]?({WORD_WITH_DIGIT})"#),
        ),
        (
            Change::Id,
            format!(r#"\b(?i:{made}) [^\n.]*? as [#'"`]?({WORD_WITH_DIGIT})"#),
        ),
    ];
    forms
        .into_iter()
        .map(|(change, form)| (change, ascii(&form)))
        .collect()
});
static DATE_AND_TIME: LazyLock<Regex> = LazyLock::new(|| ascii(&date_and_time()));
static DATE: LazyLock<Regex> = LazyLock::new(|| ascii(&date()));
/// Such as `elapsed: 12` and `"id": "a1"`.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    ascii(r#"\b([A-Za-z_][0-9A-Za-z_]*)["'*]* ?[:=]\** ?["'#]?([0-9A-Za-z_][0-9A-Za-z_.+/=-]*)"#)
});

fn date_and_time() -> String {
    format!("{}(?:T|,? | at ){CLOCK}{ZONE}", date())
}

fn date() -> String {
    let day = "[0-9]{1,2}";
    let year = "[0-9]{4}";
    let forms = format!(
        "{year}[-/]{day}[-/]{day}|{day}[/.]{day}[/.]{year}|{day} {MONTH} {year}|{MONTH} {day},? {year}"
    );
    format!(r"\b{WEEKDAY}(?:{forms})")
}

/// Unicode's word boundaries are slow to build and to search for.
fn ascii(form: &str) -> Regex {
    Regex::new(&form.replace(r"\b", r"(?-u:\b)")).expect("each form has a test")
}

/// Any word of a key.
const TIME_WORDS: &[&str] = &[
    "timestamp",
    "mtime",
    "ctime",
    "atime",
    "birthtime",
    "now",
    "today",
    "expires",
    "expiry",
    "expiration",
    "epoch",
    "dst",
    "weekday",
];
/// The last word of a key. `created: 3` is a count, so a number there must look like a time.
const EVENT_WORDS: &[&str] = &[
    "at", "created", "updated", "modified", "accessed", "since", "ts",
];
const DURATION_WORDS: &[&str] = &[
    "elapsed", "took", "latency", "uptime", "duration", "eta", "ms", "millis", "runtime",
    "progress",
];
const PROCESS_WORDS: &[&str] = &["pid", "ppid", "rss", "heap", "inode", "hostname"];
const SHORTEST_TIME: usize = 8;
/// An id with a digit and this length is taken to be made up, even if no call made it.
const SHORTEST_MADE_UP_ID: usize = 4;
const FIRST_YEAR_OF_MCP: u64 = 2024;
const SECONDS_IN_A_YEAR: u64 = 31_556_952;

/// What the key says about the value that is spelt `text`.
/// `has_made` tells whether a call may have made something by now.
pub(super) fn by_key(key: &str, text: &str, has_made: bool) -> Option<Change> {
    let words = Words::of(key);
    let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
    let is_one_word = !text.contains(' ');
    let is_event = words.ends_in(EVENT_WORDS) && has_digit && text.len() >= SHORTEST_TIME;
    let is_span =
        words.has_any(DURATION_WORDS) || (words.has_any(&["time"]) && text.parse::<f64>().is_ok());
    let is_clock =
        words.ends_in(&["time"]) && has_digit && text.contains(':') && fixed_times(text).is_empty();
    if text.is_empty() {
        None
    } else if words.has_any(TIME_WORDS) || is_event || is_clock || key == "day_of_week" {
        Some(Change::Time)
    } else if is_span && text.starts_with(|first: char| first.is_ascii_digit()) {
        Some(Change::Duration)
    } else if words.has_any(PROCESS_WORDS) {
        Some(Change::Process)
    } else if words.has_any(&["random", "seed"]) {
        Some(Change::Varies)
    } else if words.names_something_opaque() && is_one_word {
        Some(Change::Id)
    } else if words.names_an_id() && is_one_word {
        let is_long = has_digit && text.len() >= SHORTEST_MADE_UP_ID;
        // A slug or a key is more often made from a title.
        let may_be_new =
            has_digit || !words.ends_in(&["slug", "key", "ref"]) && !is_plain_word(text);
        (is_long || (has_made && may_be_new)).then_some(Change::Id)
    } else {
        None
    }
}

/// Such as `alice`, but not `brave-otter`, `xKqPbn` or `fadecb`.
fn is_plain_word(text: &str) -> bool {
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
    !is_hex && text.chars().skip(1).all(char::is_lowercase)
}

/// The parts of a text that will differ. Earlier ones count first where they overlap.
pub(super) fn in_text(text: &str, has_made: bool) -> Vec<(Range<usize>, Change)> {
    let mut found = Vec::new();
    for (change, form) in FORMS.iter() {
        let parts = form
            .captures_iter(text)
            .filter_map(|groups| groups.get(1).or(groups.get(0)));
        found.extend(parts.map(|part| (part.range(), *change)));
    }
    let dates = DATE
        .find_iter(text)
        .filter(|date| is_near_today(date.as_str()));
    found.extend(dates.map(|date| (date.range(), Change::Time)));
    let fixed = fixed_times(text);
    found.retain(|(range, _)| !fixed.iter().any(|time| time.contains(&range.start)));
    for groups in LABELLED.captures_iter(text) {
        let start = groups.get(2).map_or(0, |value| value.start());
        let value = groups[2].trim_end_matches('.');
        let change = by_key(&groups[1], value, has_made);
        found.extend(change.map(|change| (start..start + value.len(), change)));
    }
    let mut start = 0;
    for piece in pieces(text) {
        if looks_made_up(piece) {
            found.push((start..start + piece.len(), Change::Id));
        }
        start += piece.len();
    }
    found
}

/// A date of this year or the next may be counted from today. A birthday is not.
fn is_near_today(date: &str) -> bool {
    year_in(date).is_some_and(|year| (this_year()..=this_year() + 1).contains(&year))
}

/// The times that are too far from any recording to have come from its clock.
fn fixed_times(text: &str) -> Vec<Range<usize>> {
    let near = FIRST_YEAR_OF_MCP..=this_year() + 1;
    let is_far = |time: &str| year_in(time).is_some_and(|year| !near.contains(&year));
    let times = DATE_AND_TIME
        .find_iter(text)
        .filter(|time| is_far(time.as_str()));
    times.map(|time| time.range()).collect()
}

fn year_in(date: &str) -> Option<u64> {
    let mut numbers = date.split(|character: char| !character.is_ascii_digit());
    numbers.find(|number| number.len() == 4)?.parse().ok()
}

fn this_year() -> u64 {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    1970 + since_1970.as_secs() / SECONDS_IN_A_YEAR
}

/// Such as `3fa4c2d8`, a UUID, `job-48213` or `cus_N8x2kQ7p`, but not `sha256` or `utf-8`.
pub(super) fn looks_made_up(word: &str) -> bool {
    let is_compound = word.contains(['-', '_']) && word.contains(char::is_alphabetic);
    word.split(['-', '_']).any(|part| {
        let bytes = part.as_bytes();
        let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
        let is_hex = bytes.iter().all(u8::is_ascii_hexdigit);
        let switches = bytes
            .windows(2)
            .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
        match bytes.len() {
            _ if digits == 0 || !part.is_ascii() => false,
            length if digits == length => is_compound && length >= 5,
            6 if is_hex => is_compound,
            7.. if is_hex => true,
            8..16 => switches.count() >= 3,
            length => length >= 16 && switches.count() >= 2,
        }
    })
}

/// Whether any part of a value will differ, wherever it stands.
pub(super) fn will_differ(text: &str) -> bool {
    !in_text(text, false).is_empty()
}
