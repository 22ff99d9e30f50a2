//! Walks two schemas side by side for what validation cannot see: members that are gone, new or
//! renamed, and changes to defaults and other annotations.

use super::place::{Form, Place, Version};
use super::renames;
use super::renames::Stray;
use super::{Change, Side, Verdict, wording};
use crate::base::json::Json;
use crate::schema::logic::{Kind, Solver};
use std::collections::{HashSet, VecDeque};

const ANNOTATIONS: [(&str, &str, Verdict); 12] = [
    ("default", "default-changed", Verdict::Compatible),
    ("format", "format-changed", Verdict::Compatible),
    ("deprecated", "annotation-changed", Verdict::Compatible),
    ("readOnly", "annotation-changed", Verdict::Compatible),
    ("writeOnly", "annotation-changed", Verdict::Compatible),
    ("contentEncoding", "annotation-changed", Verdict::Compatible),
    (
        "contentMediaType",
        "annotation-changed",
        Verdict::Compatible,
    ),
    ("nullable", "annotation-changed", Verdict::Compatible),
    ("x-mcp-header", "annotation-changed", Verdict::Compatible),
    ("description", "description-changed", Verdict::Cosmetic),
    ("title", "title-changed", Verdict::Cosmetic),
    ("examples", "examples-changed", Verdict::Cosmetic),
];

/// A member that is gone, new or renamed.
pub(super) struct Membership<'a> {
    pub change: Change,
    /// Its old name, its new name, or both.
    pub names: Vec<&'a str>,
    /// The subschemas of the object that holds it, in the old schema and in the new.
    pub holders: [Vec<usize>; 2],
}

#[derive(Default)]
pub(super) struct Declared<'v, 'a> {
    pub members: Vec<Membership<'a>>,
    pub annotations: Vec<Change>,
    /// The places that both schemas have, outermost first.
    pub pairs: Vec<Pair<'v, 'a>>,
}

pub(super) struct Pair<'v, 'a> {
    /// Such as `fields[].ref`; empty for the root.
    pub path: String,
    pub old: Place<'v, 'a>,
    pub new: Place<'v, 'a>,
}

/// Of the old schema and of the new.
type Nodes = (Vec<usize>, Vec<usize>);

struct Walk<'s, 'v, 'a> {
    side: Side,
    solver: &'s mut Solver,
    pending: VecDeque<Pair<'v, 'a>>,
    seen: HashSet<Nodes>,
    /// The structures whose members or items were compared.
    opened: HashSet<(Kind, Nodes)>,
    /// The pointers of the members that were reported, since one definition can serve many places.
    reported: HashSet<(&'static str, String)>,
    found: Declared<'v, 'a>,
}

/// If the solver's budget runs out, the result is incomplete.
pub(super) fn compare<'v, 'a>(
    side: Side,
    old: &'v Version<'a>,
    new: &'v Version<'a>,
    solver: &mut Solver,
) -> Declared<'v, 'a> {
    let (pending, seen, opened, reported, found) = Default::default();
    let mut walk = Walk {
        side,
        solver,
        pending,
        seen,
        opened,
        reported,
        found,
    };
    walk.visit(String::new(), old.root(), new.root());
    while let Some(pair) = walk.pending.pop_front() {
        walk.place(&pair);
        walk.found.pairs.push(pair);
    }
    walk.found
}

impl<'v, 'a> Walk<'_, 'v, 'a> {
    fn visit(&mut self, path: String, old: Place<'v, 'a>, new: Place<'v, 'a>) {
        let described = !old.roots.is_empty() || !new.roots.is_empty();
        if described
            && self.solver.spend(20).is_some()
            && self.seen.insert((old.roots.clone(), new.roots.clone()))
        {
            self.pending.push_back(Pair { path, old, new });
        }
    }

    fn place(&mut self, pair: &Pair<'v, 'a>) {
        let kinds = [&pair.old, &pair.new].map(|place| place.kinds(&mut self.solver.terms));
        let (old, new) = (pair.old.whole(), pair.new.whole());
        if kinds.iter().any(Vec::is_empty)
            || self
                .solver
                .spend(4 * (old.nodes.len() + new.nodes.len()))
                .is_none()
        {
            return;
        }
        // Where a kind of value came or went as a whole, the values tell that story.
        let both = |kind| kinds.iter().all(|kinds| kinds.contains(&kind));
        self.annotations(pair, both(Kind::Null));
        let structure = (old.structure(), new.structure());
        let mut is_due = |kind| both(kind) && self.opened.insert((kind, structure.clone()));
        let (objects, arrays) = (is_due(Kind::Object), is_due(Kind::Array));
        if objects {
            self.objects(pair);
        }
        let length = old.tuple_length().max(new.tuple_length());
        for index in (0..=length).filter(|_| arrays) {
            if let (Some(old), Some(new)) = (old.item(index), new.item(index)) {
                self.visit(
                    wording::item_path(&pair.path, (index < length).then_some(index)),
                    old,
                    new,
                );
            }
        }
    }

    /// OpenAPI's `nullable` says nothing more where null is accepted anyway.
    fn annotations(&mut self, pair: &Pair<'v, 'a>, takes_null: bool) {
        for (keyword, kind, verdict) in ANNOTATIONS
            .into_iter()
            .filter(|(keyword, ..)| *keyword != "nullable" || !takes_null)
        {
            let (old, new) = (pair.old.annotation(keyword), pair.new.annotation(keyword));
            if old.len() != new.len() || old.iter().any(|value| !new.contains(value)) {
                let subject = wording::subject(self.side, &pair.path);
                let message = format!(
                    "`{keyword}` of {subject} {}",
                    wording::transition(&old, &new, verdict)
                );
                let pointer = pair
                    .new
                    .pointer()
                    .or(pair.old.pointer())
                    .unwrap_or_default();
                self.found
                    .annotations
                    .push(Change::new(verdict, kind, self.side, pointer, message));
            }
        }
    }

    fn objects(&mut self, pair: &Pair<'v, 'a>) {
        let [old, new] =
            [&pair.old, &pair.new].map(|place| place.object_forms(&mut self.solver.terms));
        if let ([old], [new]) = (&old[..], &new[..]) {
            return self.members(pair, old, new);
        }
        for form in &old {
            let rivals = old.iter().filter(|other| !form.excludes(other)).count();
            let heirs: Vec<_> = new.iter().filter(|other| !form.excludes(other)).collect();
            let names = form.declared();
            if self
                .solver
                .spend(old.len() + new.len() + heirs.len() * names.len())
                .is_none()
            {
                return;
            }
            // A result that never takes this form any more has lost no field.
            let serves_another = |heir: &&Form<'v, 'a>| {
                let declared = heir.declared();
                let fits = |other: &Form<'v, 'a>| {
                    other
                        .declared()
                        .keys()
                        .all(|name| declared.contains_key(name))
                };
                !fits(form)
                    && old
                        .iter()
                        .any(|other| !other.declared().is_empty() && fits(other))
            };
            if self.side == Side::Output && heirs.len() < rivals && heirs.iter().all(serves_another)
            {
                continue;
            }
            let likeness = |heir: &&Form<'v, 'a>| {
                let declared = heir.declared();
                let shared: Vec<_> = names
                    .keys()
                    .filter(|name| declared.contains_key(*name))
                    .collect();
                let equal = shared
                    .iter()
                    .filter(|name| self.same_values(&form.member(name), &heir.member(name)))
                    .count();
                let defaults = shared.iter().filter(|name| {
                    form.member(name).annotation("default")
                        == heir.member(name).annotation("default")
                });
                (
                    1000 * shared.len() / (names.len() + declared.len() - shared.len()).max(1),
                    equal,
                    defaults.count(),
                    declared.len() == names.len(),
                )
            };
            // Among several forms on both sides each has one heir, the first of the likeliest.
            let best = heirs.iter().copied().rev().max_by_key(likeness);
            let keeps_all = best.is_some_and(|best| {
                best.declared()
                    .keys()
                    .filter(|name| names.contains_key(*name))
                    .count()
                    == names.len()
            });
            let heir = if keeps_all || (rivals > 1 && heirs.len() >= rivals) {
                best.cloned()
            } else {
                Form::merged(heirs)
            };
            if let Some(heir) = heir {
                self.members(pair, form, &heir);
            }
        }
    }

    fn same_values(&self, old: &Place<'v, 'a>, new: &Place<'v, 'a>) -> bool {
        let formulas = |place: &Place<'v, 'a>| {
            place
                .roots
                .iter()
                .map(|root| place.version.compiled.formula(*root))
                .collect::<Vec<_>>()
        };
        formulas(old) == formulas(new)
    }

    fn members(&mut self, pair: &Pair<'v, 'a>, old: &Form<'v, 'a>, new: &Form<'v, 'a>) {
        let (before, after) = (old.declared(), new.declared());
        // A model that became a free-form parameter still takes its old members, and passes them on.
        if self.side == Side::Input
            && !pair.path.is_empty()
            && !before.is_empty()
            && new.is_free_form()
        {
            let message = format!(
                "{} is now a free-form value with no declared members",
                wording::subject(self.side, &pair.path)
            );
            let pointer = pair.new.pointer().unwrap_or_default();
            return self.found.annotations.push(Change::new(
                Verdict::Compatible,
                "members-undeclared",
                self.side,
                pointer,
                message,
            ));
        }
        self.solver
            .spend(before.len() * (old.nodes.len() + new.nodes.len()));
        let (kept, removed): (Vec<&str>, Vec<&str>) =
            before.keys().partition(|name| after.contains_key(*name));
        let added: Vec<&str> = after
            .keys()
            .copied()
            .filter(|name| !before.contains_key(name))
            .collect();
        for name in kept {
            self.visit(
                wording::member_path(&pair.path, name),
                old.member(name),
                new.member(name),
            );
        }
        self.visit(
            wording::member_path(&pair.path, "*"),
            old.other_members(),
            new.other_members(),
        );
        let renamed = match removed.is_empty() || added.is_empty() {
            true => Vec::new(),
            false => renames::pair(&self.strays(old, &removed), &self.strays(new, &added)),
        };
        let gone = removed.iter().enumerate().map(|(index, name)| {
            (
                Some(*name),
                renamed
                    .iter()
                    .find(|(from, _)| *from == index)
                    .map(|(_, to)| added[*to]),
            )
        });
        let fresh = added
            .iter()
            .enumerate()
            .filter(|(index, _)| renamed.iter().all(|(_, to)| to != index));
        for (from, to) in gone.chain(fresh.map(|(_, name)| (None, Some(*name)))) {
            let pointer = match from {
                Some(name) => pair.old.version.source.pointer(before[name]),
                None => to.map_or("", |name| pair.new.version.source.pointer(after[name])),
            };
            let change = wording::membership(self.side, &pair.path, from, to, pointer);
            if self.reported.insert((change.kind, change.pointer.clone())) {
                let (names, holders) = (
                    from.into_iter().chain(to).collect(),
                    [old.nodes.clone(), new.nodes.clone()],
                );
                self.found.members.push(Membership {
                    change,
                    names,
                    holders,
                });
            }
        }
    }

    fn strays(&mut self, form: &Form<'v, 'a>, names: &[&str]) -> Vec<Stray> {
        let stray = |name: &&str| {
            let (place, required) = (form.member(name), form.requires(name));
            let description = place
                .annotation("description")
                .into_iter()
                .find_map(Json::as_str);
            Stray::new(
                name,
                description,
                format!("{:?} {required}", place.kinds(&mut self.solver.terms)),
                true,
            )
        };
        names.iter().map(stray).collect()
    }
}
