//! Values as YAML that people can edit.

use super::{Source, yaml};
use crate::base::json::Json;
use std::fmt::Write as _;

/// A mapping or list this short stays on one line.
const FLOW_WIDTH: usize = 60;

/// YAML under a comment. What YAML cannot spell, such as a lone surrogate, is written as JSON.
pub(crate) fn to_yaml(comment: &str, value: &Json) -> String {
    let mut text = String::new();
    for line in comment.lines() {
        let _ = writeln!(
            text,
            "{}",
            format!("# {}", crate::base::text::visible(line)).trim_end()
        );
    }
    block(&mut text, value, 0, false);
    let reads_back = yaml::parse(&Source {
        name: String::new(),
        text: text.clone().into(),
    })
    .is_ok_and(|read| read == *value);
    if reads_back {
        text
    } else {
        value.pretty() + "\n"
    }
}

/// `continues` means that the first entry goes on the current line, after a dash.
fn block(out: &mut String, value: &Json, indent: usize, mut continues: bool) {
    let members = value
        .members()
        .map(|(key, member)| (format!("{}:", string(key)), member));
    for (lead, entry) in members.chain(value.items().iter().map(|item| ("-".to_owned(), item))) {
        let margin = if std::mem::take(&mut continues) {
            0
        } else {
            indent
        };
        let (is_item, short) = (lead == "-", flow(entry));
        let _ = write!(out, "{:margin$}{lead}", "");
        let is_empty = entry.items().is_empty() && entry.members().next().is_none();
        let lists_mappings = entry.items().iter().any(|item| item.as_object().is_some());
        if is_empty || (short.len() <= FLOW_WIDTH && !lists_mappings && !(is_item && indent <= 2)) {
            let _ = writeln!(out, " {short}");
        } else {
            out.push(if is_item { ' ' } else { '\n' });
            block(out, entry, indent + 2, is_item);
        }
    }
}

pub(crate) fn flow(value: &Json) -> String {
    match value {
        Json::String(text) => string(text),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(flow).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(members) if !members.is_empty() => {
            let pairs: Vec<_> = members
                .iter()
                .map(|(key, member)| format!("{}: {}", string(key), flow(member)))
                .collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        other => other.compact(),
    }
}

fn string(text: &str) -> String {
    let is_word = text
        .starts_with(|first: char| first.is_ascii_alphabetic() || "/_$".contains(first))
        && text
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "/_-.$ ".contains(character))
        && !text.ends_with(' ')
        && !["null", "true", "false", "yes", "no", "on", "off"]
            .contains(&text.to_ascii_lowercase().as_str());
    if is_word {
        return text.to_owned();
    }
    if crate::base::text::visible(text) == text
        && (text.contains(['\\', '"']) && !text.contains('\''))
    {
        return format!("'{text}'");
    }
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if crate::base::text::visible(character.encode_utf8(&mut [0; 4])).len()
            == character.len_utf8() =>
        {
            character.to_string()
        }
        ..='\u{FFFF}' => format!("\\u{:04X}", u32::from(character)),
        _ => format!("\\U{:08X}", u32::from(character)),
    };
    let has_lone_surrogate =
        crate::base::json::surrogate::characters(text).any(|character| character.is_err());
    if has_lone_surrogate {
        Json::from(text).compact()
    } else {
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    }
}
