//! Testing an expectation, and the conditions that `every`, `some`, `not` and `length` hold.

use super::select::{Absent, Found, Selected};
use super::spot::Spot;
use super::vacuous::ItemDoubts;
use super::verdict::Verdict;
use super::{simple, vacuous};
use crate::base::files::{self, Doubt};
use crate::base::json::{self, Json, Number};
use crate::base::patience::Patience;
use crate::base::text::{self, brief};
use crate::case::template::{self, Lookup};
use crate::case::{Assertion, Condition, Expectation, Selector};
use crate::judge::diff;
use crate::judge::mismatch::{Mismatch, first_difference};
use crate::model::finding::Finding;
use crate::schema::UserSchema;
use std::borrow::Cow;

/// The characters that a message shows of a condition.
const CONDITION_CHARACTERS: usize = 160;

/// How a value fails an assertion.
pub(super) struct Fault {
    spot: Spot,
    /// Completes a sentence about `spot`.
    problem: String,
    diff: Option<String>,
}

/// An `Err` says why the assertion cannot be judged.
type Tested = Result<Verdict<Fault>, String>;

/// `subject` names what gave `value`, as in "the call of `search`".
pub(crate) fn judge(
    expectation: &Expectation,
    value: &Json,
    subject: &str,
    lookup: Lookup<'_>,
) -> Vec<Finding> {
    judge_whole(expectation, &Selected::whole(value), subject, lookup)
}

/// As [`judge`], for an object that holds the headers of a response by name.
pub(crate) fn judge_headers(
    expectation: &Expectation,
    headers: &Json,
    subject: &str,
    lookup: Lookup<'_>,
) -> Vec<Finding> {
    let whole = Selected::at(Cow::Borrowed(headers), Spot::headers());
    judge_whole(expectation, &whole, subject, lookup)
}

fn judge_whole(
    expectation: &Expectation,
    whole: &Selected<'_>,
    subject: &str,
    lookup: Lookup<'_>,
) -> Vec<Finding> {
    let found = match whole.select(&expectation.condition.selector, lookup) {
        Ok(found) => found,
        Err(problem) => return vec![Finding::unjudged(problem)],
    };
    let lead = expectation.message.as_deref().unwrap_or(subject);
    let mut findings = Vec::new();
    for assertion in &expectation.condition.assertions {
        let mut tester = Tester {
            lookup,
            doubts: Vec::new(),
            patience: Patience::start(),
        };
        tester.doubt_selector(&expectation.condition.selector, &found);
        match tester.assertion(assertion, found.as_ref().map_err(AsRef::as_ref)) {
            Ok(Verdict::Holds) => {
                let doubts = tester.doubts.into_iter();
                findings
                    .extend(doubts.map(|(doubt, spot)| Finding::from(doubt).at(spot.pointer())));
            }
            Ok(Verdict::Fails(fault) | Verdict::Unfit(fault)) => {
                findings.push(fault.finding(lead).severity(expectation.level));
            }
            Err(problem) => {
                let spot = found
                    .as_ref()
                    .map_or_else(|absent| &absent.spot, |found| &found.spot);
                let message = format!("{subject} could not be judged: {problem}");
                findings.push(Finding::unjudged(message).at(spot.pointer()));
            }
        }
    }
    // A value that is missing fails each of its assertions in the same words.
    findings.dedup();
    findings
}

impl Fault {
    fn of(selected: &Selected<'_>, mismatch: Mismatch) -> Self {
        Self {
            spot: selected.spot_of(&mismatch.pointer),
            problem: mismatch.problem,
            diff: None,
        }
    }

    /// Says "is VALUE, REMARK".
    fn showing(selected: &Selected<'_>, remark: &str) -> Self {
        Self::of(selected, Mismatch::showing(&selected.value, "", remark))
    }

    pub fn finding(self, lead: &str) -> Finding {
        let message = format!("{lead}: {} {}", self.spot, self.problem);
        let finding = Finding::error(message).at(self.spot.pointer());
        match self.diff {
            Some(diff) => finding.detail("diff", diff),
            None => finding,
        }
    }
}

struct Tester<'a> {
    lookup: Lookup<'a>,
    /// The ways in which what has held so far may have tested nothing.
    doubts: Vec<(Doubt, Spot)>,
    patience: Patience,
}

impl Tester<'_> {
    fn all(&mut self, conditions: &[Condition], outer: &Selected<'_>) -> Tested {
        let mut verdict = Verdict::Holds;
        for condition in conditions {
            verdict = verdict.and(self.condition(condition, outer)?);
        }
        Ok(verdict)
    }

    fn condition(&mut self, condition: &Condition, outer: &Selected<'_>) -> Tested {
        self.patience.check()?;
        let found = outer.select(&condition.selector, self.lookup)?;
        self.doubt_selector(&condition.selector, &found);
        let mut verdict = Verdict::Holds;
        for assertion in &condition.assertions {
            verdict =
                verdict.and(self.assertion(assertion, found.as_ref().map_err(AsRef::as_ref))?);
        }
        Ok(verdict)
    }

    fn assertion(
        &mut self,
        assertion: &Assertion,
        found: Result<&Selected<'_>, &Absent>,
    ) -> Tested {
        let selected = match found {
            Ok(selected) => selected,
            Err(absent) => return Ok(self.of_absent(assertion, absent)),
        };
        let verdict = self.of_present(assertion, selected)?;
        if matches!(verdict, Verdict::Holds) {
            let doubts = vacuous::of_present(assertion, selected, self.lookup);
            self.doubt(doubts, &selected.spot);
        }
        Ok(verdict)
    }

    fn of_absent(&mut self, assertion: &Assertion, absent: &Absent) -> Verdict<Fault> {
        let fault = Fault {
            spot: absent.spot.clone(),
            problem: absent.problem.clone(),
            diff: None,
        };
        match (assertion, &absent.search) {
            (Assertion::Exists(wanted), Some((searched, part))) => {
                // These count also where `not` turns the failure into a success.
                self.doubt(vacuous::never_there(searched, part), &absent.spot);
                wanted.then_some(fault).into()
            }
            // Also for `lacks` and `not`: a misspelt pointer must not pass.
            _ => Verdict::Unfit(fault),
        }
    }

    fn of_present(&mut self, assertion: &Assertion, selected: &Selected<'_>) -> Tested {
        let lookup = self.lookup;
        let value = &*selected.value;
        let verdict = match assertion {
            Assertion::Equals(wanted) => return Ok(equals(selected, &self.expand(wanted)?)),
            Assertion::Like(wanted) => {
                return like(selected, &self.expand(wanted)?, &self.patience);
            }
            Assertion::LengthMeets(condition) => return self.length(condition, selected),
            Assertion::Every(conditions) => return self.every(conditions, selected),
            Assertion::Some(conditions) => return self.some(conditions, selected),
            Assertion::Not(unwanted) => return self.none(unwanted, selected),
            Assertion::Exists(true) => Verdict::Holds,
            Assertion::Exists(false) => {
                Verdict::Fails(Mismatch::showing(value, "", "but should not exist"))
            }
            Assertion::Contains(wanted) => simple::contains(value, &self.expand(wanted)?),
            Assertion::Matches(pattern) => {
                simple::matches(value, &template::expand_pattern(pattern, lookup)?)?
            }
            Assertion::Schema(schema) if schema.has_variables() => {
                simple::schema(value, &UserSchema::of(self.expand(&schema.source)?))?
            }
            Assertion::Schema(schema) => simple::schema(value, schema)?,
            Assertion::Lacks(unwanted) => {
                simple::lacks(value, &template::expand_text(unwanted, lookup)?)
            }
            Assertion::Length(wanted) => simple::length(value, &self.number(wanted)?),
            Assertion::Min(least) => simple::min(&as_number(selected), &self.number(least)?),
            Assertion::Max(most) => simple::max(&as_number(selected), &self.number(most)?),
            Assertion::Sorted(order) => simple::sorted(value, *order),
            Assertion::Unique(wanted) => simple::unique(value, *wanted),
        };
        Ok(placed(verdict, selected))
    }

    fn length(&mut self, condition: &Condition, selected: &Selected<'_>) -> Tested {
        let Some((length, _)) = simple::length_of(&selected.value) else {
            let verdict = simple::unfit(&selected.value, simple::LENGTH_TAKES);
            return Ok(placed(verdict, selected));
        };
        let length = Selected::at(Cow::Owned(length.into()), selected.spot.clone());
        Ok(self.condition(condition, &length)?.map(|mut fault| {
            fault.problem.insert_str(0, "has a length that ");
            fault
        }))
    }

    fn every(&mut self, conditions: &[Condition], list: &Selected<'_>) -> Tested {
        let mut verdict = match list.value.as_array() {
            None => placed(simple::unfit(&list.value, "`every` takes an array"), list),
            Some([]) => Verdict::Unfit(Fault::showing(list, "so `every` has no item to test")),
            Some(_) => Verdict::Holds,
        };
        let mut doubts = vec![ItemDoubts::default(); conditions.len()];
        for item in list.items() {
            for (condition, doubts) in conditions.iter().zip(&mut doubts) {
                let earlier = std::mem::take(&mut self.doubts);
                let tested = self.condition(condition, &item);
                doubts.add(std::mem::replace(&mut self.doubts, earlier));
                verdict = verdict.and(tested?);
            }
        }
        for (doubt, spot) in doubts.into_iter().flat_map(ItemDoubts::lasting) {
            self.doubt([doubt], &spot);
        }
        Ok(verdict)
    }

    fn some(&mut self, conditions: &[Condition], list: &Selected<'_>) -> Tested {
        match list.value.as_array() {
            None => {
                return Ok(placed(
                    simple::unfit(&list.value, "`some` takes an array"),
                    list,
                ));
            }
            Some([]) => {
                return Ok(Verdict::Fails(Fault::showing(
                    list,
                    "so `some` finds no item",
                )));
            }
            Some(_) => {}
        }
        let earlier_doubts = self.doubts.len();
        let mut of_all = Verdict::Holds;
        for item in list.items() {
            self.doubts.truncate(earlier_doubts);
            match self.all(conditions, &item)? {
                Verdict::Holds => return Ok(Verdict::Holds),
                failed => of_all = of_all.and(failed),
            }
        }
        Ok(of_all.map(|example| Fault {
            spot: list.spot.clone(),
            problem: format!(
                "has {}, and none meets `some`; {} {}",
                text::count(list.value.items().len(), "item"),
                example.spot.short_name(),
                example.problem
            ),
            diff: None,
        }))
    }

    fn none(&mut self, unwanted: &[(Condition, Json)], selected: &Selected<'_>) -> Tested {
        let mut verdict = Verdict::Holds;
        for (condition, written) in unwanted {
            let opposite = match self.condition(condition, selected)? {
                Verdict::Holds => {
                    let written = files::flow(&self.expand(written)?);
                    let written = text::clip(&written, CONDITION_CHARACTERS);
                    let remark = format!("but must not meet `{written}`");
                    Verdict::Fails(Fault::showing(selected, &remark))
                }
                Verdict::Fails(_) => {
                    let doubts = vacuous::never_met(condition, selected, self.lookup);
                    self.doubt(doubts, &selected.spot);
                    Verdict::Holds
                }
                unfit @ Verdict::Unfit(_) => unfit,
            };
            verdict = verdict.and(opposite);
        }
        Ok(verdict)
    }

    fn expand(&self, written: &Json) -> Result<Json, String> {
        template::expand(written, self.lookup)
    }

    /// Text that spells a number will do, since `--var` and `matches` give only text.
    fn number(&self, written: &Json) -> Result<Number, String> {
        let value = self.expand(written)?;
        let spelt = value.as_str().and_then(|text| json::parse(text).ok());
        let number = spelt.as_ref().unwrap_or(&value).as_number();
        let problem = || format!("{written} must be a number, and is {}", brief(&value));
        number.cloned().ok_or_else(problem)
    }

    fn doubt_selector(&mut self, selector: &Selector, found: &Found<'_>) {
        if let Err(absent) = found {
            let mut parts = selector.json.iter().chain([&selector.at]);
            let doubt = parts.find_map(|part| vacuous::list_in_text(part, self.lookup));
            self.doubt(doubt, &absent.spot);
        }
    }

    fn doubt(&mut self, doubts: impl IntoIterator<Item = Doubt>, spot: &Spot) {
        for doubt in doubts {
            vacuous::add_once(&mut self.doubts, doubt, spot);
        }
    }
}

/// A header has no other way to hold a number than to spell it.
fn as_number<'a>(selected: &'a Selected<'_>) -> Cow<'a, Json> {
    match selected.value.as_str() {
        Some(text)
            if selected.spot.is_in_headers
                && let Ok(parsed) = json::parse(text) =>
        {
            Cow::Owned(parsed)
        }
        _ => Cow::Borrowed(&selected.value),
    }
}

fn placed(verdict: Verdict, selected: &Selected<'_>) -> Verdict<Fault> {
    verdict.map(|mismatch| Fault::of(selected, mismatch))
}

fn equals(selected: &Selected<'_>, wanted: &Json) -> Verdict<Fault> {
    let value = &*selected.value;
    if value == wanted {
        return Verdict::Holds;
    }
    if selected.is_matches() && wanted.as_array().is_none() {
        let remark = format!(
            "which cannot equal {}: a JSONPath gives the array of its matches, so write `equals` \
             with a list, or `every`",
            brief(wanted)
        );
        return Verdict::Unfit(Fault::showing(selected, &remark));
    }
    Verdict::Fails(unequal(selected, wanted))
}

/// How a value differs from one that it does not equal.
pub(super) fn unequal(selected: &Selected<'_>, wanted: &Json) -> Fault {
    Fault {
        diff: diff::between(wanted, &selected.value),
        ..Fault::of(selected, first_difference(&selected.value, wanted, ""))
    }
}

fn like(selected: &Selected<'_>, wanted: &Json, patience: &Patience) -> Tested {
    if selected.is_matches() && wanted.as_array().is_none() {
        let takes =
            "a JSONPath gives the array of its matches, so put `like` under `some` or `every`";
        return Ok(placed(simple::unfit(&selected.value, takes), selected));
    }
    let verdict = simple::like(&selected.value, wanted, patience)?;
    Ok(verdict.map(|mismatch| Fault {
        diff: diff::between(wanted, &diff::part_like(wanted, &selected.value)),
        ..Fault::of(selected, mismatch)
    }))
}
