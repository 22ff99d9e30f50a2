//! Compares the values that two schemas accept.
//!
//! It looks for a value that one accepts and the other refuses, finds the keyword that refuses it,
//! waives that keyword and looks again. So each change has a witness of its own, and the last
//! search, which finds nothing, proves that the list is complete.

use super::blame::{Blame, Judge, Step};
use super::declarations::Declared;
use super::place::Version;
use super::wording;
use super::wording::Shift;
use super::{Change, Side, Verdict, callers};
use crate::base::json::Json;
use crate::schema::logic::{Formula, Kind, Outcome, Solver, Waiver, Waivers};

/// The changes that are listed for one schema in one direction.
const MOST_CHANGES: usize = 50;
/// The work that goes into listing further changes, once the verdict is settled.
const STEPS_FOR_DETAIL: usize = 1_000_000;
const TOO_MANY: &str = "there are more changes than are listed";
const UNCONFIRMED: &str = "the validator did not confirm the value that was found";

pub(super) fn compare<'v, 'a>(
    side: Side,
    old: &'v Version<'a>,
    new: &'v Version<'a>,
    declared: Declared<'v, 'a>,
    solver: &mut Solver,
) -> Vec<Change> {
    let domain = if side == Side::Input {
        solver.terms.kinds([Kind::Object])
    } else {
        Formula::ALWAYS
    };
    let mut search = Search {
        side,
        versions: [old, new],
        declared,
        solver,
        changes: Vec::new(),
    };
    if side == Side::Input {
        let callers = callers::without_new_members(old, new, search.solver);
        let domain = search.solver.terms.all([domain, callers]);
        search.breaks(Shift::Narrowed, domain);
    } else {
        search.breaks(Shift::Widened, domain);
    }
    search.harmless(
        if side == Side::Input {
            Shift::Widened
        } else {
            Shift::Narrowed
        },
        domain,
    );
    let Search {
        declared,
        mut changes,
        solver,
        ..
    } = search;
    changes.splice(
        0..0,
        declared.members.into_iter().map(|member| member.change),
    );
    // Only the values that no old caller sends are left to tell the two apart.
    let differs = |solver: &mut Solver| {
        solver.smallest([domain, old.compiled.formula(0), !new.compiled.formula(0)])
            != Outcome::Empty
    };
    if changes.is_empty() && side == Side::Input && differs(solver) {
        let message = "the schema now describes members that it said nothing about".to_owned();
        changes.push(Change::new(
            Verdict::Compatible,
            "parameter-added",
            side,
            "",
            message,
        ));
    }
    changes.extend(declared.annotations);
    changes
}

struct Search<'s, 'v, 'a> {
    side: Side,
    /// Old, then new.
    versions: [&'v Version<'a>; 2],
    declared: Declared<'v, 'a>,
    solver: &'s mut Solver,
    changes: Vec<Change>,
}

/// Takes a value that one schema accepts and the other refuses. It may waive more than the blamed keyword.
type Finder<'f, 's, 'v, 'a> =
    dyn for<'w> FnMut(&mut Search<'s, 'v, 'a>, &'w Json, &Blame<'w>, &mut Waivers) + 'f;

impl<'s, 'v, 'a> Search<'s, 'v, 'a> {
    /// Reports values to `found` until there are none, or returns why that could not be settled.
    fn exhaust(
        &mut self,
        shift: Shift,
        domain: Formula,
        mut waivers: Waivers,
        found: &mut Finder<'_, 's, 'v, 'a>,
    ) -> Result<(), &'static str> {
        let (accepting, refusing) = (
            self.versions[1 - shift.refusing()],
            self.versions[shift.refusing()],
        );
        for _ in 0..MOST_CHANGES {
            let relaxed = (!waivers.is_empty()).then(|| {
                refusing
                    .compiled
                    .relaxed(&refusing.source, &mut self.solver.terms, &waivers)
            });
            let relaxed = relaxed.as_ref().unwrap_or(&refusing.compiled);
            self.solver.spend(4 * refusing.source.len());
            let witness = match self.solver.smallest([
                domain,
                accepting.compiled.formula(0),
                !relaxed.formula(0),
            ]) {
                Outcome::Found(witness) => witness,
                Outcome::Empty => return Ok(()),
                Outcome::Unknown(reason) => return Err(reason),
            };
            let blame = Judge {
                version: refusing,
                relaxed,
                waivers: &waivers,
                solver: self.solver,
            }
            .blame(&witness);
            let blame = blame.unwrap_or_else(|| Blame::whole(&witness));
            let waived_before = waivers.len();
            found(self, &witness, &blame, &mut waivers);
            if waivers.len() == waived_before && !waivers.insert((blame.node, waiver(&blame)))
                || blame.keyword.is_empty()
            {
                break;
            }
        }
        Err(TOO_MANY)
    }

    fn breaks(&mut self, shift: Shift, domain: Formula) {
        let settled = self.exhaust(
            shift,
            domain,
            Waivers::new(),
            &mut |search, witness, blame, waivers| {
                let accepts = |index: usize| search.versions[index].validator.is_valid(witness);
                match (accepts(1 - shift.refusing()), accepts(shift.refusing())) {
                    (Ok(true), Ok(false)) => search.record_break(shift, witness, blame, waivers),
                    (Err(reason), _) | (_, Err(reason)) => {
                        search.undecided_at(blame, shift, &reason)
                    }
                    _ => search.undecided_at(
                        blame,
                        shift,
                        search.solver.terms.doubt().unwrap_or(UNCONFIRMED),
                    ),
                }
            },
        );
        match settled {
            Ok(()) => {}
            Err(reason)
                if reason == TOO_MANY || (self.has_witness() && self.solver.spend(1).is_none()) =>
            {
                let message = format!(
                    "{} may hold more breaks than are listed",
                    wording::subject(self.side, "")
                );
                self.add_undecided(Change::new(
                    Verdict::Undecided,
                    "list-incomplete",
                    self.side,
                    "",
                    message,
                ));
            }
            Err(reason) => self.undecided(shift, reason),
        }
    }

    fn has_witness(&self) -> bool {
        self.changes
            .iter()
            .chain(self.declared.members.iter().map(|member| &member.change))
            .any(|change| change.witness.is_some())
    }

    fn record_break(
        &mut self,
        shift: Shift,
        witness: &Json,
        blame: &Blame<'_>,
        waivers: &mut Waivers,
    ) {
        self.solver.limit(STEPS_FOR_DETAIL);
        let steps = blame.steps.iter().filter_map(|step| {
            if let Step::Member { node, name, .. } = step {
                Some((*node, *name))
            } else {
                None
            }
        });
        let last = blame.name.map(|name| (blame.node, name));
        for (node, name) in steps.chain(last) {
            let members = &mut self.declared.members;
            let Some(index) = members.iter().position(|member| {
                member.names.contains(&name) && member.holders[shift.refusing()].contains(&node)
            }) else {
                continue;
            };
            let member = &mut members[index];
            if member.change.verdict == Verdict::Breaking {
                // The witness shows what the removal or the rename breaks.
                member.change.witness.get_or_insert_with(|| witness.clone());
                return waivers.extend(
                    member
                        .names
                        .iter()
                        .map(|name| (node, Waiver::Member((*name).to_owned()))),
                );
            }
            if last == Some((node, name)) {
                member.change = Change {
                    witness: Some(witness.clone()),
                    ..wording::new_member_breaks(self.side, blame, &member.change)
                };
                waivers.insert((node, Waiver::Member(name.to_owned())));
                return;
            }
        }
        let change = wording::values(
            self.side,
            shift,
            self.versions,
            blame,
            &mut self.solver.terms,
        );
        self.changes.push(Change {
            witness: Some(witness.clone()),
            ..change
        });
    }

    /// Says so at the innermost place that cannot be settled by itself.
    fn undecided(&mut self, shift: Shift, reason: &str) {
        let unsettled = self.declared.pairs.iter().rev().find(|pair| {
            let [old, new] =
                [&pair.old, &pair.new].map(|place| place.formula(&mut self.solver.terms));
            let goals = if shift == Shift::Narrowed {
                [old, !new]
            } else {
                [new, !old]
            };
            matches!(self.solver.smallest(goals), Outcome::Unknown(why) if why == reason)
                && self.solver.spend(1).is_some()
        });
        let (path, pointer) = unsettled.map_or(("", ""), |pair| {
            (&pair.path, pair.new.pointer().unwrap_or_default())
        });
        self.add_undecided(wording::undecided(self.side, path, pointer, reason));
    }

    fn undecided_at(&mut self, blame: &Blame<'_>, shift: Shift, reason: &str) {
        let pointer = self.versions[shift.refusing()].source.pointer(blame.node);
        self.add_undecided(wording::undecided(
            self.side,
            &wording::path(blame),
            pointer,
            reason,
        ));
    }

    fn add_undecided(&mut self, change: Change) {
        if !self
            .changes
            .iter()
            .any(|known| known.kind == change.kind && known.pointer == change.pointer)
        {
            self.changes.push(change);
        }
    }

    fn harmless(&mut self, shift: Shift, domain: Formula) {
        let mut waivers = Waivers::new();
        for member in &self.declared.members {
            for node in &member.holders[shift.refusing()] {
                waivers.extend(
                    member
                        .names
                        .iter()
                        .map(|name| (*node, Waiver::Member((*name).to_owned()))),
                );
            }
        }
        let settled = self.exhaust(
            shift,
            domain,
            waivers,
            &mut |search, witness, blame, waivers| {
                let free = blame.at_free_object(
                    witness,
                    search.versions[1 - shift.refusing()],
                    &mut search.solver.terms,
                );
                if let Some(free) = &free {
                    let rules = [
                        "properties",
                        "required",
                        "additionalProperties",
                        "patternProperties",
                    ];
                    waivers.extend(
                        rules.map(|keyword| (free.node, Waiver::Keyword(keyword.to_owned()))),
                    );
                }
                let blame = free.as_ref().unwrap_or(blame);
                let change = wording::values(
                    search.side,
                    shift,
                    search.versions,
                    blame,
                    &mut search.solver.terms,
                );
                search.solver.limit(STEPS_FOR_DETAIL);
                // A retyped member shows in both directions.
                let told = |known: &Change| {
                    known.kind == change.kind && known.message.starts_with(&change.message)
                };
                if !search.changes.iter().any(told) {
                    search.changes.push(change);
                }
            },
        );
        if let (Err(reason), true) = (
            settled,
            self.changes.is_empty() && self.declared.members.is_empty(),
        ) {
            let message = format!(
                "no old caller breaks, but the two schemas could not be proved equal: {reason}"
            );
            self.changes.push(Change::new(
                Verdict::Compatible,
                "constraint-changed",
                self.side,
                "",
                message,
            ));
        }
    }
}

fn waiver(blame: &Blame<'_>) -> Waiver {
    match (blame.keyword, blame.name) {
        ("required", Some(name)) => Waiver::Presence(name.to_owned()),
        _ if blame.overlap => Waiver::Overlap,
        (keyword, _) => Waiver::Keyword(keyword.to_owned()),
    }
}
