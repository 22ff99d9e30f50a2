//! Compares the values that two schemas accept.
//!
//! It looks for a value that one accepts and the other refuses, finds the keyword that refuses it,
//! *waives* that keyword (leaves it out of the schema) and looks again. So each change has a
//! witness of its own, and the last search, which finds nothing, proves that the list is complete.

use super::blame::{Blame, BlameFinder, ValueStep};
use super::change::{Change, ChangeKind, Side, Verdict};
use super::declarations::Declared;
use super::difference::Statement;
use super::old_and_new::{OldAndNew, Shift};
use super::place::{ROOT, Version};
use super::refusal::RefusedValue;
use super::{callers, wording};
use crate::base::json::Json;
use crate::schema::logic::{
    Formula, SearchResult, Solver, Undecidable, ValueKind, Waiver, Waivers,
};

/// The changes that are listed for one schema in one direction.
const MOST_CHANGES: usize = 50;
/// The work that goes into listing further changes, once the verdict is settled.
const STEPS_FOR_DETAIL: usize = 1_000_000;
/// What each search takes from the solver's budget, for each subschema that it compiles.
const STEPS_PER_NODE: usize = 4;
const UNCONFIRMED: &str = "the validator did not confirm the value that was found";
/// The keywords that are waived together where the other schema takes any object.
const OBJECT_RULES: [&str; 4] = [
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
];

/// All changes to one schema: those of `declared`, with witnesses, and those in accepted values.
pub(super) fn compare<'v, 'a>(
    side: Side,
    versions: OldAndNew<&'v Version<'a>>,
    declared: Declared<'v, 'a>,
    solver: &mut Solver,
) -> Vec<Change> {
    let mut search = Search {
        side,
        versions,
        declared,
        solver,
        changes: Vec::new(),
        told: Vec::new(),
    };
    if side == Side::Input {
        let objects = search.solver.terms.kinds([ValueKind::Object]);
        let callers = callers::without_new_members(versions, search.solver);
        let sent_by_callers = search.solver.terms.all([objects, callers]);
        search.find_breaks(sent_by_callers);
        search.find_harmless(objects);
        search.find_described_members(objects);
    } else {
        search.find_breaks(Formula::ALWAYS);
        search.find_harmless(Formula::ALWAYS);
    }
    let members = search.declared.members.into_iter();
    let mut changes: Vec<Change> = members.map(|member| member.change).collect();
    changes.extend(search.changes);
    changes.extend(search.declared.annotations);
    changes
}

/// Why a search ended without proof that it found everything.
#[derive(Clone, Copy)]
enum Unfinished {
    TooManyChanges,
    Unknown(Undecidable),
}

/// A member of the object that `node` describes.
#[derive(Clone, Copy, PartialEq)]
struct MemberAt<'w> {
    node: usize,
    name: &'w str,
}

struct Search<'s, 'v, 'a> {
    side: Side,
    versions: OldAndNew<&'v Version<'a>>,
    declared: Declared<'v, 'a>,
    solver: &'s mut Solver,
    changes: Vec<Change>,
    /// What `changes` says about accepted values.
    told: Vec<Statement>,
}

impl Search<'_, '_, '_> {
    /// Lists the changes that break clients. Only values that satisfy `domain` count.
    fn find_breaks(&mut self, domain: Formula) {
        let shift = Shift::breaking(self.side);
        let Err(unfinished) = self.exhaust(shift, domain, Waivers::new()) else {
            return;
        };
        if let Unfinished::Unknown(doubt) = unfinished {
            let only_detail_is_missing = self.has_witness() && !self.has_budget();
            if !only_detail_is_missing {
                self.undecided_at_innermost(shift, doubt);
                return;
            }
        }
        let subject = wording::subject(self.side, "");
        let message = format!("{subject} may hold more breaks than are listed");
        self.add_undecided(ChangeKind::ListIncomplete, "", message);
    }

    /// Lists the changes in the other direction.
    fn find_harmless(&mut self, domain: Formula) {
        let shift = Shift::breaking(self.side).opposite();
        // Members that came or went are listed already.
        let mut waivers = Waivers::new();
        for member in &self.declared.members {
            for node in member.holders.refusing(shift) {
                waivers.extend(member.waivers(*node));
            }
        }
        let reason = match self.exhaust(shift, domain, waivers) {
            Ok(()) => return,
            Err(Unfinished::TooManyChanges) => "there are more changes than are listed",
            Err(Unfinished::Unknown(doubt)) => doubt.reason(),
        };
        if self.found_nothing() {
            let message = format!(
                "no old caller breaks, but the two schemas could not be proved equal: {reason}"
            );
            self.add_compatible(ChangeKind::ConstraintChanged, &message);
        }
    }

    /// If nothing else was found, the schemas can still differ in values that no old caller sends.
    fn find_described_members(&mut self, domain: Formula) {
        if !self.found_nothing() {
            return;
        }
        let formulas = self.versions.map(|version| version.compiled.formula(ROOT));
        if self.solver.smallest([domain, formulas.old, !formulas.new]) != SearchResult::Empty {
            let message = "the schema now describes members that it said nothing about";
            self.add_compatible(ChangeKind::ParameterAdded, message);
        }
    }

    /// Records one refused value after another, until there are none.
    fn exhaust(
        &mut self,
        shift: Shift,
        domain: Formula,
        mut waivers: Waivers,
    ) -> Result<(), Unfinished> {
        let accepted = self.versions.accepting(shift).compiled.formula(ROOT);
        let refusing = *self.versions.refusing(shift);
        for _ in 0..MOST_CHANGES {
            let relaxed = if waivers.is_empty() {
                &refusing.compiled
            } else {
                &refusing
                    .compiled
                    .relaxed(&refusing.source, &mut self.solver.terms, &waivers)
            };
            self.solver.spend(STEPS_PER_NODE * refusing.source.len());
            let witness = match self
                .solver
                .smallest([domain, accepted, !relaxed.formula(ROOT)])
            {
                SearchResult::Found(witness) => witness,
                SearchResult::Empty => return Ok(()),
                SearchResult::Unknown(doubt) => return Err(Unfinished::Unknown(doubt)),
            };
            let mut finder = BlameFinder {
                version: refusing,
                relaxed,
                waivers: &waivers,
                solver: self.solver,
            };
            let blame = finder.blame(&witness);

            // Recording may waive more than the blamed keyword, such as a whole member.
            let waived_before = waivers.len();
            if shift == Shift::breaking(self.side) {
                self.confirm_break(shift, &witness, &blame, &mut waivers);
            } else {
                self.record_harmless(shift, &witness, &blame, &mut waivers);
            }
            let Some(waiver) = blame.waiver() else {
                break;
            };
            if waivers.len() == waived_before {
                waivers.insert((blame.node, waiver));
            }
            // With nothing new waived, the next search would find the same value.
            if waivers.len() == waived_before {
                break;
            }
        }
        Err(Unfinished::TooManyChanges)
    }

    /// A break counts only if the validator agrees with the solver about its witness.
    fn confirm_break(
        &mut self,
        shift: Shift,
        witness: &Json,
        blame: &Blame<'_>,
        waivers: &mut Waivers,
    ) {
        let answers = self
            .versions
            .map(|version| version.validator.is_valid(witness));
        match (answers.accepting(shift), answers.refusing(shift)) {
            (Ok(true), Ok(false)) => self.record_break(shift, witness, blame, waivers),
            (Err(reason), _) | (_, Err(reason)) => self.undecided_at(blame, shift, reason),
            _ => {
                let reason = self
                    .solver
                    .terms
                    .doubt()
                    .map_or(UNCONFIRMED, Undecidable::reason);
                self.undecided_at(blame, shift, reason);
            }
        }
    }

    fn record_break(
        &mut self,
        shift: Shift,
        witness: &Json,
        blame: &Blame<'_>,
        waivers: &mut Waivers,
    ) {
        self.solver.limit(STEPS_FOR_DETAIL);
        // If a member on the way came or went, the witness belongs to that change.
        let blamed = blame.name.map(|name| MemberAt {
            node: blame.node,
            name,
        });
        for passed in members_on_the_way(blame).into_iter().chain(blamed) {
            let Some(member) = self.declared.members.iter_mut().find(|member| {
                member.names.contains(&passed.name)
                    && member.holders.refusing(shift).contains(&passed.node)
            }) else {
                continue;
            };
            if member.change.verdict == Verdict::Breaking {
                member.change.witness.get_or_insert_with(|| witness.clone());
                waivers.extend(member.waivers(passed.node));
                return;
            }
            if blamed == Some(passed) {
                make_breaking(&mut member.change, blame, witness);
                waivers.insert((passed.node, Waiver::Member(passed.name.to_owned())));
                return;
            }
        }
        let (statement, mut change) = self.describe(shift, witness, blame);
        change.witness = Some(witness.clone());
        self.changes.push(change);
        self.told.push(statement);
    }

    fn record_harmless(
        &mut self,
        shift: Shift,
        witness: &Json,
        blame: &Blame<'_>,
        waivers: &mut Waivers,
    ) {
        let accepting = self.versions.accepting(shift);
        let free_object = blame.at_free_object(witness, accepting, &mut self.solver.terms);
        if let Some(object) = &free_object {
            for keyword in OBJECT_RULES {
                waivers.insert((object.node, Waiver::Keyword(keyword.to_owned())));
            }
        }
        let (statement, change) =
            self.describe(shift, witness, free_object.as_ref().unwrap_or(blame));
        self.solver.limit(STEPS_FOR_DETAIL);
        // A member that went from string to integer is found in both directions, and listed once.
        if !self.told.iter().any(|earlier| statement.repeats(earlier)) {
            self.changes.push(change);
            self.told.push(statement);
        }
    }

    fn describe(&mut self, shift: Shift, witness: &Json, blame: &Blame<'_>) -> (Statement, Change) {
        let refused = RefusedValue::new(shift, self.versions, witness, blame, self.solver);
        let statement = refused.statement(self.side);
        let change = statement.to_change(self.side, shift, &refused.pointer());
        (statement, change)
    }

    /// Names the innermost place that, taken by itself, cannot be settled for the same reason.
    fn undecided_at_innermost(&mut self, shift: Shift, doubt: Undecidable) {
        let innermost = self.declared.pairs.iter().rev().find(|pair| {
            let formulas = pair
                .places
                .map(|place| place.formula(&mut self.solver.terms));
            let goals = [*formulas.accepting(shift), !*formulas.refusing(shift)];
            self.solver.smallest(goals) == SearchResult::Unknown(doubt)
                && self.solver.spend(1).is_some()
        });
        let path = innermost.map(|pair| pair.path.clone()).unwrap_or_default();
        let pointer = innermost.and_then(|pair| pair.places.new.pointer());
        self.add_not_proved(&path, pointer.unwrap_or_default(), doubt.reason());
    }

    fn undecided_at(&mut self, blame: &Blame<'_>, shift: Shift, reason: &str) {
        let refusing = *self.versions.refusing(shift);
        self.add_not_proved(&blame.path(), refusing.source.pointer(blame.node), reason);
    }

    fn add_not_proved(&mut self, path: &str, at: &str, reason: &str) {
        let subject = wording::subject(self.side, path);
        let message = format!(
            "{subject} changed, and a break there could be neither shown nor ruled out: {reason}"
        );
        self.add_undecided(ChangeKind::NotProved, at, message);
    }

    fn add_undecided(&mut self, kind: ChangeKind, at: &str, message: String) {
        let change = Change::new(Verdict::Undecided, kind, self.side, at, message);
        let is_listed = self
            .changes
            .iter()
            .any(|known| known.kind == kind && known.pointer == change.pointer);
        if !is_listed {
            self.changes.push(change);
        }
    }

    fn add_compatible(&mut self, kind: ChangeKind, message: &str) {
        let change = Change::new(Verdict::Compatible, kind, self.side, "", message);
        self.changes.push(change);
    }

    fn found_nothing(&self) -> bool {
        self.changes.is_empty() && self.declared.members.is_empty()
    }

    fn has_witness(&self) -> bool {
        let of_members = self.declared.members.iter().map(|member| &member.change);
        self.changes
            .iter()
            .chain(of_members)
            .any(|change| change.witness.is_some())
    }

    fn has_budget(&mut self) -> bool {
        self.solver.spend(1).is_some()
    }
}

fn members_on_the_way<'w>(blame: &Blame<'w>) -> Vec<MemberAt<'w>> {
    let mut members = Vec::new();
    for step in &blame.steps {
        if let ValueStep::Member { node, name, .. } = *step {
            members.push(MemberAt { node, name });
        }
    }
    members
}

/// For a new member that is required of callers, or that the old result had no room for.
fn make_breaking(added: &mut Change, blame: &Blame<'_>, witness: &Json) {
    added.verdict = Verdict::Breaking;
    added.witness = Some(witness.clone());
    if added.side == Side::Output {
        added.message +=
            ", and the old schema allows no other fields; clients that validate results break";
        return;
    }
    added.kind = ChangeKind::ParameterRequired;
    added.message += " and required";
    if blame.conditional {
        added.message += " in some cases";
    }
    added.message += "; calls that leave it out break";
}
