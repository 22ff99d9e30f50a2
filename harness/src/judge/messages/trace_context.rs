//! The three keys of `_meta` that hold the W3C's Trace Context and Baggage, since 2026-07-28.

use crate::base::json::Json;
use crate::model::revision::Revision;
use regex::Regex;
use std::sync::LazyLock;

const MOST_STATE_MEMBERS: usize = 32;
const SPACE: [char; 2] = [' ', '\t'];

/// A version, the ids of a trace and of a span, flags, and what later versions add.
static PARENT: LazyLock<Regex> =
    LazyLock::new(|| whole("([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}(-.*|)"));

static STATE_MEMBER: LazyLock<Regex> =
    LazyLock::new(|| whole("[a-z0-9][a-z0-9_*/@-]{0,255}=[ -~&&[^,=]]{1,256}"));

/// A key with a value, and then properties, whose values are optional.
static BAGGAGE_MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    let key = r"[0-9A-Za-z!#$%\&'*+.^_`|\~-]+";
    let value = r#"[ \t]*=[ \t]*[!-~&&[^",;\\]]*"#;
    whole(&format!(r"{key}{value}(?:[ \t]*;[ \t]*{key}(?:{value})?)*"))
});

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^{pattern}$")).expect("the pattern is valid")
}

/// Words that name the first of those keys whose value is not in its format.
pub(super) fn problem(meta: &Json, revision: Revision) -> Option<String> {
    if !revision.is_modern() {
        return None;
    }
    let (key, _) = meta.members().find(|(key, value)| match key.as_str() {
        "traceparent" => !value.as_str().is_some_and(is_parent),
        "tracestate" => !value.as_str().is_some_and(is_state),
        "baggage" => !value.as_str().is_some_and(is_baggage),
        _ => false,
    })?;
    Some(format!(
        "has a `{key}` that is not in the format of the W3C"
    ))
}

fn is_parent(text: &str) -> bool {
    let Some(found) = PARENT.captures(text) else {
        return false;
    };
    let (_, [version, trace, span, rest]) = found.extract();
    let is_set = |id: &str| id.contains(|digit| digit != '0');
    version != "ff" && (version != "00" || rest.is_empty()) && is_set(trace) && is_set(span)
}

/// Empty members are left out. A sender with nothing to say often gives the empty string.
fn members(list: &str) -> impl Iterator<Item = &str> {
    let members = list.split(',').map(|member| member.trim_matches(SPACE));
    members.filter(|member| !member.is_empty())
}

fn is_state(text: &str) -> bool {
    members(text).count() <= MOST_STATE_MEMBERS
        && members(text).all(|member| STATE_MEMBER.is_match(member))
}

fn is_baggage(text: &str) -> bool {
    members(text).all(|member| BAGGAGE_MEMBER.is_match(member))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    fn is_sound(key: &str, value: &str) -> bool {
        problem(&json!({(key): value}), Revision::NEWEST).is_none()
    }

    #[test]
    fn a_parent_has_a_known_form_and_ids_that_are_set() {
        let parent = |version: &str, trace: &str, span: &str, rest: &str| {
            let (trace, span) = (trace.repeat(32), span.repeat(16));
            is_sound("traceparent", &format!("{version}-{trace}-{span}-01{rest}"))
        };
        assert!(parent("00", "a", "1", ""));
        assert!(parent("01", "a", "1", "-more"));
        assert!(!parent("00", "a", "1", "-more"));
        assert!(!parent("ff", "a", "1", ""));
        assert!(!parent("00", "0", "1", ""));
        assert!(!parent("00", "a", "0", ""));
        assert!(!parent("00", "A", "1", ""));
    }

    #[test]
    fn a_state_and_baggage_each_have_their_own_grammar() {
        for (text, as_state, as_baggage) in [
            ("", true, true),
            ("a=1, b=2;c", true, true),
            ("team@shop=a b", true, false),
            ("user=Ann Lee", true, false),
            ("userId = Ann%20Lee ; kind=x", false, true),
            ("a=QQ==", false, true),
            ("a=", false, true),
            ("a=é", false, false),
            ("a", false, false),
            ("a=1,=2", false, false),
            (&"a=1,".repeat(33), false, true),
        ] {
            assert_eq!(is_sound("tracestate", text), as_state, "{text}");
            assert_eq!(is_sound("baggage", text), as_baggage, "{text}");
        }
    }
}
