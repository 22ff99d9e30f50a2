//! Tools that a client cannot tell apart once it has rewritten their names for a model API.

use crate::base::json::Json;
use crate::base::order::Order as _;
use crate::base::text;
use crate::judge::part::Part;
use crate::model::catalog::name_of;
use crate::model::finding::Finding;
use std::cmp::Reverse;
use std::collections::HashMap;
use strum::EnumString;

/// How some client rewrites names.
struct NameRewrite<'a> {
    /// The characters that stay, besides ASCII letters and digits.
    keeps: &'a str,
    /// What any other character becomes.
    writes: &'a str,
    stays: Survivor,
}

/// Which is kept, of the tools whose names come out alike.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "kebab-case")]
enum Survivor {
    First,
    Last,
    /// The last once the listed names are sorted by their bytes.
    LastSorted,
}

impl<'a> NameRewrite<'a> {
    fn read(written: &'a Json) -> Option<Self> {
        Some(Self {
            keeps: written["keeps"].as_str()?,
            writes: written["writes"].as_str()?,
            stays: written["stays"].as_str()?.parse().ok()?,
        })
    }

    fn apply(&self, name: &str) -> String {
        let mut rewritten = String::new();
        for character in name.chars() {
            if character.is_ascii_alphanumeric() || self.keeps.contains(character) {
                rewritten.push(character);
            } else {
                rewritten.push_str(self.writes);
            }
        }
        rewritten
    }

    /// One finding for each tool that gives way. Names that are equal as listed have their own rule.
    fn collisions(&self, tools: &[&Json]) -> Vec<Finding> {
        let mut names: Vec<&str> = tools.iter().map(|tool| name_of(tool)).collect();
        match self.stays {
            Survivor::First => {}
            Survivor::Last => names.reverse(),
            Survivor::LastSorted => names.order_by(|name| Reverse(*name)),
        }
        let mut holders = HashMap::new();
        let mut findings = Vec::new();
        for name in names {
            let rewritten = self.apply(name);
            let holder = *holders.entry(rewritten.clone()).or_insert(name);
            if holder != name {
                findings.push(describe(name, holder, &rewritten));
            }
        }
        findings
    }
}

/// `with` maps each kind of finding to a way of rewriting names. For `each: names`.
pub(crate) fn distinct_when_rewritten(part: &Part<'_>, with: &Json) -> Vec<Finding> {
    let tools = part.selected_tools();
    let mut findings = Vec::new();
    for (kind, written) in with.members() {
        let Some(rewrite) = NameRewrite::read(written) else {
            let problem = format!("`with.{kind}` needs `keeps`, `writes` and `stays`");
            findings.push(Finding::unjudged(problem));
            continue;
        };
        let collisions = rewrite.collisions(&tools).into_iter();
        findings.extend(collisions.map(|finding| finding.kind(kind)));
    }
    findings
}

fn describe(lost: &str, holder: &str, rewritten: &str) -> Finding {
    let [name, other, shared] = [lost, holder, rewritten].map(|name| text::brief(&name.into()));
    Finding::error(format!(
        "the tool names {name} and {other} both become {shared}"
    ))
    .tool(lost)
    .at("/name")
    .cause(shared)
}
