//! Doubts about steps and their expectations.

use super::assertions::in_expectation;
use super::values::all_under;
use crate::base::files::Doubt;
use crate::base::text;
use crate::case::expectation::{Assertion, Condition, Expectation};
use crate::case::step::{Action, Step, Wanted};
use crate::case::{methods, template};

/// Their pointers lead into the file.
pub(super) fn in_step(step: &Step) -> Vec<Doubt> {
    let of_whole = no_reply_to_judge(step)
        .or_else(|| misspelt_method(step))
        .or_else(|| within_too_long(step))
        .or_else(|| nothing_to_wait_for(step));
    let mut doubts = all_under(&step.at, of_whole);
    for expectation in step.expectations.iter().chain(&step.expected_headers) {
        doubts.extend(in_expectation(expectation));
    }
    for Expectation { condition, .. } in &step.expectations {
        doubts.extend(all_under(&condition.place, own_capture(condition, step)));
    }
    doubts
}

/// A step captures before it compares.
fn own_capture(condition: &Condition, step: &Step) -> Option<Doubt> {
    let name = condition.assertions.iter().find_map(|assertion| {
        let (Assertion::Equals(wanted)
        | Assertion::Like(wanted)
        | Assertion::Contains(wanted)
        | Assertion::Min(wanted)
        | Assertion::Max(wanted)) = assertion
        else {
            return None;
        };
        template::lone_name(wanted.as_str()?)
    })?;
    let capture = step.captures.iter().find(|capture| capture.name == name)?;
    let is_unchanged = capture.matches.is_none() && capture.converted.is_none() && !capture.single;
    (is_unchanged && capture.selector == condition.selector).then(|| {
        Doubt::new(
            format!("this step captures `{name}` from the value that it compares with it"),
            "capture it in an earlier step, or under another name",
        )
    })
}

/// For the steps that are the body of a case.
pub(super) fn nothing_is_asked(steps: &[Step]) -> Option<Doubt> {
    if steps.iter().flat_map(Step::with_inner).any(asks_something) {
        return None;
    }
    Some(Doubt::new(
        "no step says what must come of it",
        "add `silent`, `error`, `status` or `expect`, or a request that must succeed afterwards",
    ))
}

/// A request asks at least for a reply.
fn asks_something(step: &Step) -> bool {
    step.wanted != Wanted::Anything
        || matches!(
            step.action,
            Action::Call { .. }
                | Action::Request { .. }
                | Action::Wait(_)
                | Action::Restart
                | Action::Received(_)
        )
        || !step.statuses.is_empty()
        || !step.expected_headers.is_empty()
        || step.reads_reply()
}

/// With `status`, a notification may be refused by an HTTP response that has a body.
fn no_reply_to_judge(step: &Step) -> Option<Doubt> {
    let is_notification = matches!(step.action, Action::Notify { .. }) && step.statuses.is_empty();
    let gets_no_reply = is_notification || step.wanted == Wanted::Silence;
    if !gets_no_reply || step.expectations.is_empty() {
        return None;
    }
    Some(Doubt::new(
        "this step gets no reply, so its `expect` has nothing to test",
        "move `expect` to a request or a `wait` that follows",
    ))
}

fn within_too_long(step: &Step) -> Option<Doubt> {
    (step.within? >= step.timeout?).then(|| {
        let problem = "`within` is no shorter than `timeout`, which ends the step first";
        Doubt::new(problem, "lower `within`").under("/within")
    })
}

fn nothing_to_wait_for(step: &Step) -> Option<Doubt> {
    let takes_any = |one: &Step| {
        one.wanted == Wanted::Anything
            && !matches!(one.action, Action::Wait(_))
            && one.statuses.is_empty()
            && one.expected_headers.is_empty()
            && !one.reads_reply()
    };
    (step.until.is_some() && step.with_inner().all(takes_any)).then(|| {
        let problem = "this step takes any reply, so `until` never repeats it";
        Doubt::new(problem, "add `expect` or `status`").under("/until")
    })
}

fn misspelt_method(step: &Step) -> Option<Doubt> {
    let Action::Request { method, .. } = &step.action else {
        return None;
    };
    if step.wanted != Wanted::Failure {
        return None;
    }
    let meant = text::meant(method, methods::REQUESTS)?;
    Some(Doubt::new(
        format!("`{method}` fails on every server, since it is no method"),
        format!("write `{meant}`, or `error: -32601` if that is the point"),
    ))
}
