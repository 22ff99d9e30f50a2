//! The lines of a server's stderr that are worth showing.
//!
//! Python prints the reason for a crash below its stack. Node, Go, Rust and Java print it above,
//! where the last lines alone would leave it out.

use crate::base::secrets;
use regex::Regex;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

const MOST_LINES: usize = 12;
const LINE_CHARACTERS: usize = 300;
/// An error may be followed by those that caused it, or that it caused.
const MOST_REASONS: usize = 3;
/// A reason, and what follows it: the rest of its message, or the top of its stack.
const LINES_OF_A_REASON: usize = 3;
/// Stands for lines that are left out.
const GAP: &str = "…";

const REASONS: [&str; 7] = [
    // `TypeError: ...`, `Error [ERR_X]: ...`, `java.io.IOException: ...`
    r"(?:Error|Exception)(?: \[[A-Z_]+\])?(?::|$)",
    // Go, and Node when it is out of memory.
    r"^(?:panic|fatal error|FATAL ERROR): ",
    // Rust.
    r"^thread .* (?:panicked at |has overflowed its stack)",
    // Java and .NET.
    r"^(?:Exception in thread |Caused by:|Unhandled exception)",
    // Elixir, and Python after a signal.
    r"^(?:\*\* \(|Fatal Python error: )",
    // A parser of arguments, and programs in C.
    r"^(?:[^ \t]+: )?(?:error|ERROR|fatal|FATAL): |^terminate called |: Assertion .* failed",
    // Ruby.
    r"^[^ \t]+:[0-9]+:in .*\)$",
];
/// Rust puts the message on the line after this.
const RUST_PANIC: &str = " panicked at ";
/// A parser of flags may put its message on the line before one of these.
const USAGE: [&str; 4] = ["Usage of ", "Usage:", "usage:", "USAGE:"];

static REASON: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&REASONS.join("|")).expect("the patterns are valid"));

/// It may be the reason, if the server logs that and then shuts down in good order.
static LOGGED_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)\b(?:ERROR|FATAL|CRITICAL)\b|level"?[=:] ?"?(?:error|fatal|50|60)\b"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("the pattern is valid"));

/// The last reasons and the last lines, with secrets hidden.
pub(super) fn excerpt(stderr: &str) -> String {
    let stderr = COLOUR.replace_all(stderr, "");
    let stderr = secrets::redact(&stderr);
    let lines = with_whole_reasons(stderr.lines().filter(|line| !line.trim().is_empty()));
    let lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
    let mut of_reasons = BTreeSet::new();
    for start in reasons(&lines).take(MOST_REASONS) {
        of_reasons.extend((start..lines.len()).take(LINES_OF_A_REASON));
    }
    of_reasons.extend(lines.iter().rposition(|line| LOGGED_ERROR.is_match(line)));
    let mut chosen = of_reasons.clone();
    for index in (0..lines.len()).rev() {
        if chosen.len() < MOST_LINES {
            chosen.insert(index);
        }
    }

    let mut shown = Vec::new();
    for &index in &chosen {
        if !shown.is_empty() && !chosen.contains(&(index - 1)) {
            shown.push(GAP.to_owned());
        }
        if of_reasons.contains(&index) {
            shown.push(both_ends_of(lines[index]));
        } else {
            shown.push(end_of(lines[index]));
        }
    }
    shown.join("\n")
}

/// A reason that opens a bracket, as that of Zod does, is joined with the indented lines inside it.
fn with_whole_reasons<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Cow<'a, str>> {
    let mut lines = lines.peekable();
    let mut joined = Vec::new();
    while let Some(line) = lines.next() {
        let mut whole = Cow::Borrowed(line);
        if line.ends_with(['[', '{']) && REASON.is_match(line) && !is_frame(line) {
            let is_inside = |next: &&str| next.starts_with([' ', ']', '}']) && !is_frame(next);
            while let Some(inner) = lines.next_if(is_inside) {
                whole.to_mut().extend([" ", inner.trim()]);
            }
        }
        joined.push(whole);
    }
    joined
}

/// The one line that says most: the last reason, or else the last line.
pub(super) fn last_words(excerpt: &str) -> Option<&str> {
    let lines: Vec<&str> = excerpt.lines().collect();
    let line = match reasons(&lines).next() {
        Some(index) if lines[index].contains(RUST_PANIC) && lines[index].ends_with(':') => {
            lines.get(index + 1).or(lines.last())
        }
        Some(index) => lines.get(index),
        None => lines.last(),
    };
    line.copied()
}

/// The index of each line that gives a reason, last first.
fn reasons(lines: &[&str]) -> impl Iterator<Item = usize> {
    (0..lines.len()).rev().filter(|&index| {
        let line = lines[index];
        let next = lines.get(index + 1).copied().unwrap_or_default();
        let heads_a_stack = !line.starts_with([' ', '\t'])
            && line != GAP
            && (is_frame(next) || USAGE.iter().any(|start| next.starts_with(start)));
        heads_a_stack || (REASON.is_match(line) && !is_frame(line))
    })
}

/// Such as `    at main (app.js:3:1)`.
fn is_frame(line: &str) -> bool {
    line.starts_with([' ', '\t']) && line.trim_start().starts_with("at ")
}

/// A log in JSON has a whole stack on one line, and Python's ends with the reason.
fn both_ends_of(line: &str) -> String {
    match line.char_indices().nth(LINE_CHARACTERS) {
        Some((middle, _)) => format!("{}{}", &line[..middle], end_of(&line[middle..])),
        None => line.to_owned(),
    }
}

fn end_of(line: &str) -> String {
    match line.char_indices().rev().nth(LINE_CHARACTERS) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_is_shown_wherever_a_language_prints_it() {
        // What stands above the lines that repeat, one of those, and what stands below.
        let crashes = [
            [
                "Error [ERR_X]: no widget",
                "    at f (a.js:1:1)",
                "}\nNode.js v22",
            ],
            ["** (RuntimeError) no widget", "    a.ex:3: A.f/1", "bye"],
            ["error: no widget\nUsage: a", "  --flag", "bye"],
            ["bad flag: no widget\nUsage of a:", "  -flag", "bye"],
            ["Missing: no widget\n\nUsage: a", "  --flag", "bye"],
            [
                "\x1b[31mOops\x1b[0m: no widget",
                "\x1b[90m    at f (a.js:1:1)",
                "bye",
            ],
            ["Fatal Python error: no widget", "  File \"a.py\"", "bye"],
            ["Oops: no widget", "    at f (a.js:1:1)", "Node.js v22"],
            [
                "Traceback:",
                "  File \"a.py\", line 1",
                "app.Oops: no widget",
            ],
            [
                "pydantic.ValidationError: no widget",
                "  Field required",
                "bye",
            ],
            [
                "panic: no widget\n\ngoroutine 1:",
                "main.f()\n\t/a.go:1",
                "exit status 2",
            ],
            [
                "thread 'main' panicked at a.rs:1:1:\nno widget\nstack backtrace:",
                "   1: app::f\n             at ./a.rs:1:1",
                "note: Some details are omitted",
            ],
            [
                "Exception in thread \"main\" a.Wrapped\n\tat A.f(A.java:1)\nCaused by: no widget",
                "\tat A.g(A.java:2)",
                "\t... 3 more",
            ],
        ];
        for [above, repeated, below] in crashes {
            let log = "starting\n".repeat(20);
            let stack = format!("{repeated}\n").repeat(40);
            let shown = excerpt(&format!("{log}{above}\n{stack}{below}\n"));
            assert!(shown.ends_with(below), "{shown}");
            assert_eq!(
                shown.lines().filter(|line| *line != GAP).count(),
                MOST_LINES
            );
            assert!(
                last_words(&shown).unwrap().ends_with("no widget"),
                "{shown}"
            );
        }
    }

    #[test]
    fn a_reason_in_brackets_is_shown_whole() {
        let stack = "    at f (a.js:1:1)\n".repeat(20);
        let issue = "  {\n    code: 1,\n    path: [\n      WIDGET\n    ]\n  }";
        let shown = excerpt(&format!("ZodError: [\n{issue}\n]\n{stack}"));
        let reason = "ZodError: [ { code: 1, path: [ WIDGET ] } ]";
        assert_eq!(last_words(&shown), Some(reason));
    }

    #[test]
    fn the_last_logged_error_is_shown_above_later_logs() {
        let later = "INFO closing\n".repeat(20);
        for line in ["12:00 ERROR no widget", r#"{"level":"fatal","msg":"a"}"#] {
            assert!(excerpt(&format!("ERROR old\n{line}\n{later}")).starts_with(line));
        }
    }

    #[test]
    fn a_long_reason_keeps_both_ends_and_any_other_line_its_end() {
        let filler = "x".repeat(2 * LINE_CHARACTERS);
        let reason = excerpt(&format!("Error: no widget {filler}{filler} at last"));
        assert!(reason.starts_with("Error: no widget") && reason.ends_with("at last"));
        assert!(reason.len() < 3 * LINE_CHARACTERS);
        assert!(excerpt(&format!("{filler} no widget")).ends_with("no widget"));
        assert_eq!(excerpt("a\n\nb\n"), "a\nb");
    }
}
