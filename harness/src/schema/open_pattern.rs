//! Regular expressions that find a match in every string, such as `\d*` and `^a?`, or in none.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// Only plain cases are recognised, so `false` promises nothing.
pub(crate) fn matches_everything(pattern: &str) -> bool {
    let Ok(parsed) = regex_syntax::parse(pattern) else {
        return false;
    };
    matches_empty(&parsed, &[Look::Start, Look::StartLF])
        || matches_empty(&parsed, &[Look::End, Look::EndLF])
        || spans_any_text(&parsed)
}

/// As `cost $5` does, whose `$` is the end of the text.
pub(crate) fn goes_on_past_the_end(pattern: &str) -> bool {
    regex_syntax::parse(pattern).is_ok_and(|parsed| {
        let HirKind::Concat(parts) = parsed.kind() else {
            return false;
        };
        let mut rest = parts
            .iter()
            .skip_while(|part| *part.kind() != HirKind::Look(Look::End));
        rest.any(|part| part.properties().minimum_len() > Some(0))
    })
}

/// Whether it can match no characters at a place where the `anchors` hold.
fn matches_empty(pattern: &Hir, anchors: &[Look]) -> bool {
    match pattern.kind() {
        HirKind::Empty => true,
        HirKind::Literal(_) | HirKind::Class(_) => false,
        HirKind::Look(anchor) => anchors.contains(anchor),
        HirKind::Repetition(repeated) => repeated.min == 0 || matches_empty(&repeated.sub, anchors),
        HirKind::Capture(group) => matches_empty(&group.sub, anchors),
        HirKind::Concat(parts) => parts.iter().all(|part| matches_empty(part, anchors)),
        HirKind::Alternation(ways) => ways.iter().any(|way| matches_empty(way, anchors)),
    }
}

/// As `^[\s\S]*$` does. `^.*$` does not, since it refuses a line break.
fn spans_any_text(pattern: &Hir) -> bool {
    let HirKind::Concat(parts) = pattern.kind() else {
        return false;
    };
    let [start, middle, end] = &parts[..] else {
        return false;
    };
    let HirKind::Repetition(repeated) = middle.kind() else {
        return false;
    };
    let HirKind::Class(Class::Unicode(class)) = repeated.sub.kind() else {
        return false;
    };
    let mut refused = class.clone();
    refused.negate();
    refused.ranges().is_empty()
        && repeated.min == 0
        && repeated.max.is_none()
        && matches_empty(start, &[Look::Start, Look::StartLF])
        && matches_empty(end, &[Look::End, Look::EndLF])
}

#[cfg(test)]
mod tests {
    use super::matches_everything;

    #[test]
    fn only_a_pattern_that_no_string_escapes_is_open() {
        for open in [".*", r"\d*", "^", "a|", "^(ok)?", "x*$", r"^[\s\S]*$"] {
            assert!(matches_everything(open), "{open}");
        }
        for closed in [".+", "^$", r"^\d*$", "^.*$", r"\b", "^[^<]*$", "(?!a)"] {
            assert!(!matches_everything(closed), "{closed}");
        }
    }
}
