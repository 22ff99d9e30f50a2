//! What the checks have found on one connection. It stays small however much a server sends.

use super::formats::Format;
use super::shapes::ShapeFault;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::{Finding, Level};
use std::collections::{HashMap, HashSet};

/// A flood of faulty messages costs no more than this many findings for each check.
pub(super) const MOST_FINDINGS: usize = 100;
/// After a few lines that are no messages, the rest of a chatty server's log would add nothing.
const MOST_STRAY_LINES: usize = 5;
/// A finding quotes no more characters than this of a name or a line that the server chose.
pub(super) const LONGEST_QUOTE: usize = 80;

#[derive(Default)]
pub(super) struct FindingLog {
    /// The checks that have had something to judge.
    exercised: HashSet<MessageCheck>,
    findings: HashMap<MessageCheck, Vec<Finding>>,
}

/// The part of a message that was compared with a shape.
pub(super) struct ComparedPart<'a> {
    /// Such as "result of tools/list".
    pub name: String,
    pub method: &'a str,
    pub value: &'a Json,
    pub tool: Option<&'a str>,
}

impl FindingLog {
    pub fn findings(&self, check: MessageCheck) -> &[Finding] {
        self.findings.get(&check).map_or(&[], Vec::as_slice)
    }

    pub fn was_exercised(&self, check: MessageCheck) -> bool {
        self.exercised.contains(&check)
    }

    pub fn mark_exercised(&mut self, check: MessageCheck) {
        self.exercised.insert(check);
    }

    /// Marks the checks of the formats that a message had strings in.
    pub fn mark_formats(&mut self, formats: &[Format]) {
        self.exercised
            .extend(formats.iter().copied().filter_map(check_of_format));
    }

    /// Keeps the finding, unless an earlier one says the same at its level.
    pub fn report(&mut self, check: MessageCheck, finding: Finding) {
        let found = self.findings.entry(check).or_default();
        let same = found.iter().position(|old| old.message == finding.message);
        if same.is_none() && found.len() < MOST_FINDINGS {
            return found.push(finding);
        }
        // A warning never keeps an error out.
        let rival = same.or_else(|| found.iter().position(|old| old.level() < finding.level()));
        if let Some(rival) = rival
            && found[rival].level() < finding.level()
        {
            found[rival] = finding;
        }
    }

    /// Reports output that is not a message, and quotes its start.
    pub fn report_stray_output(&mut self, mut finding: Finding, output: &str) {
        let found = self.findings(MessageCheck::OnlyMessages).iter();
        let alike = found.filter(|old| old.severity == finding.severity);
        if alike.count() >= MOST_STRAY_LINES {
            return;
        }
        let cause = finding.message.clone();
        let quote = text::clip(output.trim_end(), LONGEST_QUOTE);
        finding.message = format!("{cause}: \"{quote}\"");
        self.report(
            MessageCheck::OnlyMessages,
            finding.cause(cause).excerpt(output),
        );
    }

    /// Reports a difference from shapes.yaml under `check`, or under the check for its format.
    pub fn report_fault(
        &mut self,
        check: MessageCheck,
        part: &ComparedPart<'_>,
        fault: &ShapeFault,
    ) {
        let check = fault.format.and_then(check_of_format).unwrap_or(check);
        // Writing out a large value for the excerpt is slow, so a full log is noticed first.
        let found = self.findings(check);
        if found.len() < MOST_FINDINGS || found.iter().any(|old| old.level() < Level::Error) {
            self.report(check, part.describe(fault));
        }
    }
}

/// None for a format that counts as part of a message's shape.
fn check_of_format(format: Format) -> Option<MessageCheck> {
    match format {
        Format::Binary => Some(MessageCheck::BinaryContent),
        Format::Uri => Some(MessageCheck::Uris),
        Format::MetaKey => Some(MessageCheck::MetaKeys),
        Format::Timestamp => None,
    }
}

impl ComparedPart<'_> {
    fn describe(&self, fault: &ShapeFault) -> Finding {
        let message = match fault.pointer.as_str() {
            "" => format!("The {} {}", self.name, fault.problem),
            pointer => format!("In the {}, {pointer} {}", self.name, fault.problem),
        };
        // The same fault in every item of a list, or in every result, is one cause.
        let member = fault.pointer.rsplit('/').next().unwrap_or_default();
        let cause = match fault.format {
            Some(_) => format!("{member} format"),
            None => format!("{member} {}", fault.problem),
        };
        // A member that is missing is shown by the object that lacks it.
        let shown = self
            .value
            .pointer(&fault.pointer)
            .or_else(|| self.value.pointer(pointer::parent(&fault.pointer)?))
            .unwrap_or(self.value);
        let mut finding = Finding::error(message)
            .at(&fault.pointer)
            .place(self.method)
            .cause(cause)
            .excerpt(shown.compact());
        finding.location.tool = self.tool.map(str::to_owned);
        finding
    }
}
