//! One fault for each parameter and diagnosis, and its wording as a finding.

use super::trip::Form;
use crate::base::json::Json;
use crate::base::text;
use crate::case::payload::Payload;
use crate::judge::roundtrip::echo::Difference;
use crate::judge::roundtrip::kind::Kind;
use crate::judge::roundtrip::{diagnose, shrink};
use crate::model::finding::{Finding, Level};

/// Characters of a value that are shown.
const WIDTH: usize = 120;
/// No limit on length is as low as this many characters.
const SHORT: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Fault {
    /// More than one where the server was lost on a call that carried the payload in each.
    pub lanes: Vec<usize>,
    /// The shortest that fails in this way.
    pub payload: Payload,
    pub form: Form,
    /// It is a part of the payload whose name it bears.
    pub shrunk: bool,
    pub difference: Difference,
    /// The names of the other payloads that do.
    pub others: Vec<String>,
}

#[derive(Default)]
pub(super) struct Faults {
    kept: Vec<Fault>,
    sightings: usize,
}

impl Faults {
    pub fn add(&mut self, mut fault: Fault) {
        self.sightings += 1;
        let is_same = |known: &&mut Fault| {
            known.lanes == fault.lanes && known.difference.kind == fault.difference.kind
        };
        let Some(known) = self.kept.iter_mut().find(is_same) else {
            return self.kept.push(fault);
        };
        // What JSON does not promise to carry must not stand for a fault that also strikes what it does.
        let rank = |fault: &Fault| {
            (
                !crate::case::payload::is_interoperable(&fault.payload.value),
                shrink::size(&fault.payload.value),
            )
        };
        if rank(&fault) < rank(known) {
            std::mem::swap(known, &mut fault);
        }
        for name in fault.others.into_iter().chain([fault.payload.name]) {
            if name != known.payload.name && !known.others.contains(&name) {
                known.others.push(name);
            }
        }
    }

    pub fn sightings(&self) -> usize {
        self.sightings
    }

    /// The faults, gravest first, without those that are another's side effect.
    pub fn take_unexplained(&mut self) -> Vec<Fault> {
        let mut faults = std::mem::take(&mut self.kept);
        let known: Vec<_> = (faults
            .iter()
            .filter(|fault| crate::case::payload::is_interoperable(&fault.payload.value)))
        .map(|fault| (fault.lanes.clone(), fault.difference.kind))
        .collect();
        faults.retain(|fault| {
            !known
                .iter()
                .any(|(lanes, kind)| *lanes == fault.lanes && kind.explains(fault.difference.kind))
        });
        // A tool that keeps only a word or a few characters stops at NUL by chance.
        let cuts = faults
            .iter()
            .filter(|fault| fault.difference.kind == Kind::Truncated);
        let early: Vec<_> = cuts
            .filter(|cut| shrink::size(&cut.payload.value) <= SHORT)
            .map(|cut| cut.lanes.clone())
            .collect();
        faults.retain(|fault| {
            fault.difference.kind != Kind::CutAtNul || !early.contains(&fault.lanes)
        });
        faults.sort_by_key(|fault| (fault.difference.kind, fault.lanes.clone()));
        faults
    }
}

impl Fault {
    /// `subject` names the value, as in "`query` of execute_sql".
    pub fn finding(&self, level: Level, subject: &str) -> Finding {
        let Difference { kind, at, received } = &self.difference;
        let sent = &self.payload.value;
        let mut message = format!("{subject} {}", kind.what());
        if let Some(kept) = received
            .as_ref()
            .and_then(Json::as_str)
            .filter(|_| *kind == Kind::Truncated)
        {
            message += &format!(", to {}", text::count(kept.chars().count(), "character"));
        } else if *kind >= Kind::Missing {
            message += &format!(" (payload {})", self.payload_name());
        }
        let mut finding = Finding::new(level, message)
            .kind(kind.name())
            .cause(kind.name())
            .fix(kind.fix());
        finding.location.pointer.clone_from(at);
        let same = match (sent.as_str(), received.as_ref().and_then(Json::as_str)) {
            (Some(sent), Some(received)) if *kind < Kind::Missing => {
                diagnose::common_prefix(sent, received)
            }
            _ => 0,
        };
        // Two normal forms look the same on a screen.
        let show = |value, focus| match kind {
            Kind::Normalised => code_points(&show(value, focus)),
            _ => show(value, focus),
        };
        finding = finding.detail("sent", show(sent, same));
        finding = match received {
            Some(Json::String(words)) if *kind >= Kind::Missing => {
                finding.detail("answer", text::visible(&text::clip(words, 300)))
            }
            Some(received) => finding.detail("received", show(received, same)),
            None => finding,
        };
        if *kind == Kind::Refused && self.payload.set == Some("json") {
            finding = finding
                .detail(
                    "note",
                    "the string seems to be parsed as JSON before it is checked",
                )
                .fix(Kind::ParsedAsJson.fix());
        }
        if self.payload.escaped {
            finding = finding.detail("note", "sent with \\u escapes in place of raw UTF-8");
        }
        if kind.is_loss_of_server() && !self.others.is_empty() {
            finding = finding.detail("also with", text::list(&self.others, 8));
        }
        finding
    }

    fn payload_name(&self) -> String {
        let cut = if self.shrunk { ", cut down" } else { "" };
        match self.payload.set {
            Some(set) => format!("{set}: {}{cut}", self.payload.name),
            None => format!("{}{cut}", self.payload.name),
        }
    }
}

fn code_points(text: &str) -> String {
    let spelt = |character: char| match character.is_ascii() {
        true => character.to_string(),
        false => format!("<U+{:04X}>", u32::from(character)),
    };
    text.chars().map(spelt).collect()
}

/// A value with nothing escaped and nothing invisible. A string stands in quotes, so that it shows
/// its type and its outer spaces; a long one is shown from just before byte `focus`.
fn show(value: &Json, focus: usize) -> String {
    let Some(whole) = value.as_str() else {
        return text::visible(&text::clip(&value.compact(), WIDTH));
    };
    let length = whole.chars().count();
    if length <= WIDTH && focus <= WIDTH {
        return format!("\"{}\"", text::visible(whole));
    }
    let whole = crate::base::secrets::redact(whole);
    let start = if focus > WIDTH {
        whole.floor_char_boundary(focus - WIDTH / 3)
    } else {
        0
    };
    let part = text::visible(&text::clip(&whole[start..], WIDTH));
    format!(
        "\"{}{part}\" ({length} characters)",
        if start > 0 { "…" } else { "" }
    )
}
