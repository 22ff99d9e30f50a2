//! Cases as people read them: for `explain`, and for the rule reference under docs/.

#[cfg(test)]
mod markdown;

use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::{Body, Case, CaseFile};
use crate::model::about::Family;
use crate::model::cost::Cost;
use crate::model::finding::Level;
use crate::model::revision::Revision;
use crate::report::clients;
use crate::run::profile::Profile;
use std::fmt::Write as _;

const WIDTH: usize = 100;
const MOST_EXAMPLE_LINES: usize = 40;

pub(crate) fn explain_case(file: &CaseFile, case: &Case) -> String {
    let about = &case.about;
    let title = about
        .title
        .as_ref()
        .map(|title| format!(": {title}"))
        .unwrap_or_default();
    let mut out = format!(
        "{}{title}\n{}\n",
        about.id,
        wrap(&format!("{} From {}.", scope(case), about.file), "")
    );
    let mut section = |heading: &str, entries: Vec<String>| {
        if !entries.is_empty() {
            let _ = writeln!(out, "\n{heading}\n{}", entries.join("\n"));
        }
    };
    section("Why", about.why.iter().map(|why| wrap(why, "  ")).collect());
    let claim = |cost: &Cost| {
        let said = wrap(
            &format!(
                "{} {}{}: {}",
                clients::label(&cost.claim),
                cost.client,
                extent(cost),
                clients::sentence(&cost.claim)
            ),
            "    ",
        );
        let source = cost
            .claim
            .source
            .as_ref()
            .map(|source| format!("\n    {source}"))
            .unwrap_or_default();
        format!("  {}{source}", said.trim_start())
    };
    section(
        "Clients",
        about.clients.iter().map(|cost| claim(cost)).collect(),
    );
    let libraries = about
        .fix_in
        .iter()
        .map(|(library, fix)| format!("{library}: {fix}"));
    section(
        "Fix",
        about
            .fix
            .iter()
            .cloned()
            .chain(libraries)
            .map(|fix| wrap(&fix, "  "))
            .collect(),
    );
    section(
        "Sources",
        about
            .sources
            .iter()
            .map(|source| format!("  {source}"))
            .collect(),
    );
    if matches!(
        case.body,
        Body::Shape(_) | Body::Steps(_) | Body::Roundtrip(_)
    ) {
        let body = ["shape", "steps", "roundtrip"]
            .into_iter()
            .find_map(|key| file.document.value.pointer(&pointer::join(&case.at, key)));
        section("Test", body.map(laid_out).into_iter().collect());
    }
    for (heading, passes) in [("Example that fails", false), ("Example that passes", true)] {
        let example = case
            .examples
            .iter()
            .find(|example| example.passes == passes);
        section(
            heading,
            example
                .and_then(|example| file.document.value.pointer(&example.at))
                .map(laid_out)
                .into_iter()
                .collect(),
        );
    }
    out
}

pub(crate) fn explain_client<'a>(
    client: &Profile,
    cases: impl Iterator<Item = &'a Case>,
) -> String {
    let mut out = format!("{}: {}\n", client.name, client.title);
    for case in cases {
        for cost in client.costs(&case.about) {
            let said = format!(
                "{}{}: {}",
                clients::label(&cost.claim),
                extent(cost),
                clients::sentence(&cost.claim)
            );
            let _ = writeln!(out, "\n{}\n{}", case.id(), wrap(&said, "  "));
        }
    }
    out
}

fn extent(cost: &Cost) -> &'static str {
    if cost.is_conditional() {
        " (in some forms)"
    } else {
        ""
    }
}

/// Its level, and where it runs.
fn scope(case: &Case) -> String {
    let level = if case.level.unwrap_or_default() == Level::Error {
        "An error"
    } else {
        "A warning"
    };
    let place = match case.about.family {
        _ if !case.about.builtin => format!("{level}."),
        Family::Client => {
            "Only in its clients' profiles, at the level of its cost there.".to_owned()
        }
        Family::Portable => format!("{level} in `portable`; the specification allows it."),
        Family::Sdk => format!("{level} in `sdk`."),
        _ => format!("{level} in every profile."),
    };
    match case.protocols.len() == Revision::ALL.len() {
        true => place,
        false => format!(
            "{place} For {}.",
            text::list(case.protocols.iter().rev(), 5)
        ),
    }
}

fn wrap(prose: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n")
}

/// JSON that breaks into lines only where it would not fit on one.
fn laid_out(value: &Json) -> String {
    let mut lines = Vec::new();
    lay_out("", value, "", 1, &mut lines);
    if lines.len() > MOST_EXAMPLE_LINES {
        lines.splice(MOST_EXAMPLE_LINES.., ["  …".to_owned()]);
    }
    lines.join("\n")
}

fn lay_out(lead: &str, value: &Json, comma: &str, depth: usize, lines: &mut Vec<String>) {
    let (indent, compact) = ("  ".repeat(depth), value.compact());
    let members = value
        .members()
        .map(|(key, member)| (format!("{}: ", Json::from(key)), member));
    let inside: Vec<_> = members
        .chain(value.items().iter().map(|item| (String::new(), item)))
        .collect();
    if inside.is_empty() || indent.len() + lead.len() + compact.len() < WIDTH {
        return lines.push(format!(
            "{indent}{lead}{}{comma}",
            text::clip(&compact, 2 * WIDTH)
        ));
    }
    let (open, close) = if value.as_array().is_some() {
        ('[', ']')
    } else {
        ('{', '}')
    };
    lines.push(format!("{indent}{lead}{open}"));
    for (position, (lead, part)) in inside.iter().enumerate() {
        lay_out(
            lead,
            part,
            if position + 1 < inside.len() { "," } else { "" },
            depth + 1,
            lines,
        );
    }
    lines.push(format!("{indent}{close}{comma}"));
}
