//! Keeping, of a case's advice, what fits its findings.

use super::weigh::Subjects;
use crate::model::about::About;
use crate::model::advice::Advice;
use crate::model::finding::Finding;
use crate::model::results::CaseResult;
use std::slice;
use std::sync::Arc;

pub(super) fn narrow(result: &mut CaseResult, subjects: &Subjects<'_>) {
    if result.findings.is_empty() || !has_conditions(&result.about) {
        return;
    }
    let subject = &|finding: &Finding| subjects.subject_of(finding);
    let about = Arc::make_mut(&mut result.about);
    for (_, advice) in &mut about.fix_in {
        *advice = advice.fitting(&result.findings, subject);
    }
    about.fix = about.fix.fitting(&result.findings, subject);
    if !about.fix.is_conditional() {
        return;
    }
    let mut own_fixes = Vec::new();
    for finding in &mut result.findings {
        if finding.breaks_rule() && finding.fix.is_none() {
            let fix = about.fix.fitting(slice::from_ref(finding), subject).text();
            own_fixes.push((finding, fix));
        }
    }
    // Where the findings need different advice, each brings its own.
    let shared = about.fix.text();
    if own_fixes.iter().any(|(_, fix)| *fix != shared) {
        about.fix = Advice::default();
        for (finding, fix) in own_fixes {
            give(finding, fix);
        }
    }
}

fn has_conditions(about: &About) -> bool {
    let mut for_libraries = about.fix_in.iter().map(|(_, advice)| advice);
    about.fix.is_conditional() || for_libraries.any(Advice::is_conditional)
}

/// Findings with one cause are shown as one, so the advice becomes a part of the cause.
fn give(finding: &mut Finding, fix: Option<String>) {
    if let (Some(cause), Some(fix)) = (&mut finding.cause, &fix) {
        cause.push_str(fix);
    }
    finding.fix = fix;
}
