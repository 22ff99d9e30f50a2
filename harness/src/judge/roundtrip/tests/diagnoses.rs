use super::super::diagnosis::Diagnosis;
use super::super::diagnosis::Diagnosis::*;
use super::super::{diagnose, literal, purpose};
use super::parsed;
use crate::base::json::Json;
use crate::case::payload;
use proptest::prelude::*;

#[test]
fn each_change_to_a_string_is_named() {
    let table: &[(&str, &str, Diagnosis)] = &[
        (r"\", r"\\", BackslashesDoubled),
        (r"a\b", r"a\\\\b", BackslashesDoubled),
        (r"it's \", r"it\'s \\", BackslashesDoubled),
        (r"\", r#""\\""#, EncodedTwice),
        (r"a\b", r#"Rows: [{"v":"a\\b"}]"#, EncodedTwice),
        (r"a\\\b", r"a\\b", BackslashesHalved),
        (r"\\ \d", r"\ d", BackslashesHalved),
        (r"C:\new\dir", "C:\new\\dir", EscapesInterpreted),
        (r"\u0041 \\", r"A \", EscapesInterpreted),
        (r"\\n", "\\\n", EscapesInterpreted),
        ("é€", "Ã©â‚¬", WrongCodePage),
        ("é", "├⌐", WrongCodePage),
        ("漢字", "婕㈠瓧", WrongCodePage),
        ("aé漢 b?", "a?? b?", CharactersReplaced),
        ("😀", "\u{FFFD}\u{FFFD}", CharactersReplaced),
        ("é漢é", "é\u{FFFD}\u{FFFD}\u{FFFD}é", CharactersReplaced),
        ("a\0b", "a", CutAtNul),
        ("abcdef", "abc…", Truncated),
        (" a\n", " a", Trimmed),
        ("a\nb", "a\r\nb", LineEndsChanged),
        ("e\u{301}", "é", Normalised),
        ("한", "\u{1112}\u{1161}\u{11AB}", Normalised),
        (r"C:\new", r"C:\NEW", CaseChanged),
        ("<a> &amp; '", "&lt;a&gt; &amp;amp; &#x27;", HtmlEscaped),
        ("a b\\", "a+b%5C", PercentEncoded),
        (r#"{"a": "b"}"#, "{'a': 'b'}", ParsedAsJson),
        ("1.50", "1.5", ParsedAsJson),
        ("[false, null]", "[False, None]", ParsedAsJson),
        (r#"["None"]"#, "['None']", ParsedAsJson),
        (r#""a""#, "a", CharactersDropped),
        ("a", "<untrusted-data>a</untrusted-data>", Fenced),
        ("a", "Echo: a", TextAdded),
        ("a$$b c$&d e$1f", "a$b cold textd e$1f", DollarSignsExpanded),
        ("a$$b f$HOME.g", "a4711b f/home/x.g", VariablesExpanded),
        ("d$1.e %s", "d.e %s", VariablesExpanded),
        ("a%%b c{{d}}e", "a%b c{{d}}e", PercentSignsFormatted),
        ("a%%b c{{d}}e", "a%%b c{d}e", TemplateRendered),
        ("a%%b c{{d}}e", "a%%b ce", TemplateRendered),
        ("a`echo b`c d$(echo e)f", "abc def", CommandsRun),
        ("a  \n\nb\t\nc", "a\n\nb\nc", LineEndSpacesDropped),
        ("a  \n\n\n b", "a\n\n b", BlankLinesDropped),
        ("a  \n\n\n b", "a b", SpacingCollapsed),
        ("a", "\u{FEFF}a", ByteOrderMarkAdded),
        ("\u{FEFF}a", "a", ByteOrderMarkDropped),
        ("❤\u{FE0F}", "❤", InvisiblesDropped),
        ("“a” b—c", "\"a\" b--c", PunctuationChanged),
        ("b's", "b’s", PunctuationChanged),
        ("it's", "it''s", QuotesDoubledOrHalved),
        ("''a''", "'a'", QuotesDoubledOrHalved),
        ("a//b/./c", "a/b/c", SlashesCollapsed),
        ("&amp; &#65;", "& A", HtmlUnescaped),
        ("%41 a+b", "A a b", PercentDecoded),
        ("<b>a & b</b>", "a &amp; b", TagsStripped),
        ("007", "7.0", LeadingZerosDropped),
        ("no", "False", Retyped),
        ("2001-02-03", "2001-02-03T00:00:00.000Z", Retyped),
        ("ab", "abab", Repeated),
    ];
    for (sent, received, expected) in table {
        assert_eq!(
            diagnose::text(sent, received),
            *expected,
            "{sent:?} as {received:?}"
        );
    }
}

#[test]
fn changes_made_on_purpose_are_no_corruption() {
    let table = [
        (r"a\\b\n", "abn"),
        (r"C:\new", "C:/new"),
        ("café", "cafe"),
        ("café", "caf-"),
        ("café", "caf"),
        ("secret", "??????"),
        ("a\0b", "ab"),
        ("a\0b", "a b"),
        ("я", "ya"),
        ("é", "É"),
    ];
    for (sent, received) in table {
        assert!(
            !diagnose::text(sent, received).is_corruption(),
            "{sent:?} as {received:?}"
        );
    }
}

#[test]
fn cleaning_a_sign_is_not_expanding_it() {
    let table = [
        ("a$$b f$HOME.g", "ab fHOME.g", CharactersDropped),
        ("a$$b f$HOME.g", r"a\$\$b f\$HOME.g", Altered),
        ("a$$b f$HOME.g", "a-b f-home.g", Altered),
        ("a$$b c", "A$B C", Altered),
        ("a%%b c{{d}}e", "ab c{{d}}e", CharactersDropped),
        ("a%%b c{{d}}e", "a%%b cde", CharactersDropped),
        ("a`echo b`c", "aecho bc", CharactersDropped),
        ("a`echo b`c", "a<code>echo b</code>c", Altered),
        ("{0} $&", "Echo: {0} $&", TextAdded),
    ];
    for (sent, received, expected) in table {
        assert_eq!(diagnose::text(sent, received), expected, "{received}");
    }
}

#[test]
fn an_expansion_is_proof_unless_the_tool_speaks_of_it() {
    let patch = parsed(
        r#"{"name": "patch_note", "description": "Replace a passage.", "inputSchema": {
            "$schema": "x", "properties": {"description": {"pattern": ".", "format": "x"}}}}"#,
    );
    for diagnosis in [
        DollarSignsExpanded,
        PercentSignsFormatted,
        CommandsRun,
        CutAtNul,
    ] {
        assert!(purpose::is_proof(diagnosis, &patch), "{diagnosis:?}");
    }
    assert!(!purpose::is_proof(VariablesExpanded, &patch));
    let announcing = [
        (
            DollarSignsExpanded,
            r#"{"inputSchema": {"properties": {"useRegex": {}}}}"#,
        ),
        (
            DollarSignsExpanded,
            r#"{"description": "Use $1 for a match."}"#,
        ),
        (PercentSignsFormatted, r#"{"name": "format_date"}"#),
        (CommandsRun, r#"{"title": "Shell"}"#),
    ];
    for (diagnosis, tool) in announcing {
        assert!(!purpose::is_proof(diagnosis, &parsed(tool)), "{tool}");
    }
}

#[test]
fn values_compare_exactly() {
    let table = [
        ("9007199254740993", "9007199254740992", Some(NumberRounded)),
        (
            "18446744073709551617",
            "18446744073709551616",
            Some(NumberRounded),
        ),
        ("1e400", "null", Some(NumberOverflowed)),
        ("5", "6", Some(Altered)),
        (r#""007""#, "7", Some(LeadingZerosDropped)),
        (r#""no""#, "false", Some(Retyped)),
        (r#""no""#, "7", Some(TypeChanged)),
        ("5", r#""5""#, Some(TypeChanged)),
        ("2.5E-7", "0.00000025", None),
        ("-0", "0", None),
        (r#""null""#, "null", Some(ParsedAsJson)),
        (r#"{"a":1,"b":2}"#, r#"{"b":2.0,"a":1}"#, None),
        (r#"{"__proto__":{},"a":1}"#, r#"{"a":1}"#, Some(KeyDropped)),
        (r#"{"a\\b":1}"#, r#"{"a\\\\b":1}"#, Some(BackslashesDoubled)),
        (r#"[["é"]]"#, r#"[["?"]]"#, Some(CharactersReplaced)),
        ("[1]", r#""[1]""#, Some(EncodedTwice)),
        ("[1,null]", "[1]", Some(Altered)),
    ];
    for (sent, received, expected) in table {
        assert_eq!(
            diagnose::value(&parsed(sent), &parsed(received)),
            expected,
            "{sent} as {received}"
        );
    }
}

#[test]
fn the_sets_hold_what_their_names_say() {
    let all = payload::all().unwrap();
    assert!(
        payload::SET_NAMES
            .iter()
            .all(|name| all.iter().any(|payload| payload.set == Some(name)))
    );
    let value = |name: &str| {
        all.iter()
            .find(|payload| payload.name == name)
            .unwrap()
            .value
            .clone()
    };
    assert_eq!(value("one backslash"), "\\".into());
    assert_eq!(value("NUL").ascii(), r#""before\u0000after""#);
    assert_eq!(value("lone surrogate").compact(), r#""a\ud800b""#);
    assert_eq!(value("2^64+1").compact(), "18446744073709551617");
    assert!(value("1 MB").as_str().unwrap().len() >= 1 << 20);
    let beyond: Vec<_> = all
        .iter()
        .filter(|payload| !payload::is_interoperable(&payload.value))
        .map(|payload| &payload.name)
        .collect();
    assert_eq!(
        beyond,
        [
            "2^53+1",
            "-(2^53+1)",
            "2^64+1",
            "past the range of a double",
            "lone surrogate"
        ]
    );
}

/// Short strings of the characters that escapes are made of.
const AWKWARD: &str = r#"[\\"&;#%un0aé?$}/\x00\[{ ]{0,8}"#;

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn unescaping_undoes_the_writer(text in any::<String>()) {
        for written in [Json::from(&text).compact(), Json::from(&text).ascii()] {
            let inside = 1..written.len() - 1;
            prop_assert_eq!(literal::unescape(&written[inside.clone()]), text.as_str());
            prop_assert_eq!(literal::literals(&written), [inside]);
        }
    }

    #[test]
    fn only_equal_strings_go_undiagnosed(sent in AWKWARD, received in AWKWARD) {
        let diagnosis = diagnose::value(&Json::from(&sent), &Json::from(&received));
        prop_assert_eq!(diagnosis.is_none(), sent == received);
    }
}
