//! Walks two schemas side by side for what validation cannot see: members that are gone, new or
//! renamed, and changes to defaults and other annotations.

use super::change::{Change, ChangeKind, Side, Verdict};
use super::form::SchemaForm;
use super::heirs::Succession;
use super::membership::{MemberFate, Membership, fates};
use super::old_and_new::OldAndNew;
use super::place::{SchemaPlace, Version};
use super::renames::{self, RenameCandidate, Signature};
use super::wording;
use crate::base::json::Json;
use crate::schema::logic::{Solver, ValueKind};
use std::collections::{HashSet, VecDeque};

/// What the walk takes from the solver's budget, for each place and for each subschema in it.
const STEPS_PER_PLACE: usize = 20;
const STEPS_PER_NODE: usize = 4;

/// Annotations that a client may act on.
const COMPATIBLE_ANNOTATIONS: [(&str, ChangeKind); 9] = [
    ("default", ChangeKind::DefaultChanged),
    ("format", ChangeKind::FormatChanged),
    ("deprecated", ChangeKind::AnnotationChanged),
    ("readOnly", ChangeKind::AnnotationChanged),
    ("writeOnly", ChangeKind::AnnotationChanged),
    ("contentEncoding", ChangeKind::AnnotationChanged),
    ("contentMediaType", ChangeKind::AnnotationChanged),
    ("nullable", ChangeKind::AnnotationChanged),
    ("x-mcp-header", ChangeKind::AnnotationChanged),
];
/// Annotations that are only read.
const COSMETIC_ANNOTATIONS: [(&str, ChangeKind); 3] = [
    ("description", ChangeKind::DescriptionChanged),
    ("title", ChangeKind::TitleChanged),
    ("examples", ChangeKind::ExamplesChanged),
];

#[derive(Default)]
pub(super) struct Declared<'v, 'a> {
    pub members: Vec<Membership<'a>>,
    pub annotations: Vec<Change>,
    /// The places that both schemas have, outermost first.
    pub pairs: Vec<PlacePair<'v, 'a>>,
}

pub(super) struct PlacePair<'v, 'a> {
    /// Such as `fields[].ref`; empty for the root.
    pub path: String,
    pub places: OldAndNew<SchemaPlace<'v, 'a>>,
}

/// If the solver's budget runs out, the result is incomplete.
pub(super) fn compare<'v, 'a>(
    side: Side,
    versions: OldAndNew<&'v Version<'a>>,
    solver: &mut Solver,
) -> Declared<'v, 'a> {
    let mut walk = DeclarationWalk {
        side,
        solver,
        pending: VecDeque::new(),
        seen: HashSet::new(),
        opened: HashSet::new(),
        reported: HashSet::new(),
        found: Declared::default(),
    };
    walk.enqueue(String::new(), versions.old.root(), versions.new.root());
    while let Some(pair) = walk.pending.pop_front() {
        walk.place(&pair);
        walk.found.pairs.push(pair);
    }
    walk.found
}

struct DeclarationWalk<'s, 'v, 'a> {
    side: Side,
    solver: &'s mut Solver,
    pending: VecDeque<PlacePair<'v, 'a>>,
    /// The roots of the places that were enqueued.
    seen: HashSet<OldAndNew<Vec<usize>>>,
    /// The structures whose members or items were compared.
    opened: HashSet<(ValueKind, OldAndNew<Vec<usize>>)>,
    /// The pointers of the members that were reported, since one definition can serve many places.
    reported: HashSet<(ChangeKind, String)>,
    found: Declared<'v, 'a>,
}

impl<'v, 'a> DeclarationWalk<'_, 'v, 'a> {
    fn enqueue(&mut self, path: String, old: SchemaPlace<'v, 'a>, new: SchemaPlace<'v, 'a>) {
        if !old.is_described() && !new.is_described() {
            return;
        }
        if self.solver.spend(STEPS_PER_PLACE).is_none() {
            return;
        }
        let places = OldAndNew { old, new };
        if self.seen.insert(places.map(|place| place.roots.clone())) {
            self.pending.push_back(PlacePair { path, places });
        }
    }

    fn place(&mut self, pair: &PlacePair<'v, 'a>) {
        let kinds = pair.places.map(|place| place.kinds(&mut self.solver.terms));
        if kinds.old.is_empty() || kinds.new.is_empty() {
            return;
        }
        let forms = pair.places.map(SchemaPlace::whole);
        let nodes = forms.old.nodes.len() + forms.new.nodes.len();
        if self.solver.spend(STEPS_PER_NODE * nodes).is_none() {
            return;
        }
        // A kind of value that only one schema takes is a change of type, which `values` reports.
        let mut shared_kinds = kinds.old;
        shared_kinds.retain(|kind| kinds.new.contains(kind));

        self.annotations(pair, &shared_kinds);
        let structures = forms.map(SchemaForm::structure);
        if shared_kinds.contains(&ValueKind::Object)
            && self.opened.insert((ValueKind::Object, structures.clone()))
        {
            self.objects(pair);
        }
        if shared_kinds.contains(&ValueKind::Array)
            && self.opened.insert((ValueKind::Array, structures))
        {
            self.items(&pair.path, &forms);
        }
    }

    fn annotations(&mut self, pair: &PlacePair<'v, 'a>, shared_kinds: &[ValueKind]) {
        for (keyword, kind) in COMPATIBLE_ANNOTATIONS {
            // OpenAPI's `nullable` says nothing more where null is accepted anyway.
            if keyword == "nullable" && shared_kinds.contains(&ValueKind::Null) {
                continue;
            }
            self.annotation(pair, keyword, kind, Verdict::Compatible);
        }
        for (keyword, kind) in COSMETIC_ANNOTATIONS {
            self.annotation(pair, keyword, kind, Verdict::Cosmetic);
        }
    }

    fn annotation(
        &mut self,
        pair: &PlacePair<'v, 'a>,
        keyword: &str,
        kind: ChangeKind,
        verdict: Verdict,
    ) {
        let places = &pair.places;
        let old = places.old.annotation(keyword);
        let new = places.new.annotation(keyword);
        if old.len() == new.len() && old.iter().all(|value| new.contains(value)) {
            return;
        }
        let subject = wording::subject(self.side, &pair.path);
        let transition = wording::transition(&old, &new, verdict);
        let message = format!("`{keyword}` of {subject} {transition}");
        let at = places.new.pointer().or(places.old.pointer());
        let change = Change::new(verdict, kind, self.side, at.unwrap_or_default(), message);
        self.found.annotations.push(change);
    }

    fn items(&mut self, path: &str, forms: &OldAndNew<SchemaForm<'v, 'a>>) {
        let length = forms.old.tuple_length().max(forms.new.tuple_length());
        // The last index stands for all the items after the tuple.
        for index in 0..=length {
            if let (Some(old), Some(new)) = (forms.old.item(index), forms.new.item(index)) {
                let in_tuple = index < length;
                self.enqueue(
                    wording::item_path(path, in_tuple.then_some(index)),
                    old,
                    new,
                );
            }
        }
    }

    fn objects(&mut self, pair: &PlacePair<'v, 'a>) {
        let OldAndNew { old, new } = pair.places.map(|place| place.object_forms(self.solver));
        if let ([old], [new]) = (&old[..], &new[..]) {
            self.members(pair, old, new);
            return;
        }
        for form in &old {
            let succession = Succession::new(form, &old, &new);
            let steps = old.len() + new.len() + succession.comparisons();
            if self.solver.spend(steps).is_none() {
                return;
            }
            if let Some(heir) = succession.heir(self.side) {
                self.members(pair, form, &heir);
            }
        }
    }

    fn members(
        &mut self,
        pair: &PlacePair<'v, 'a>,
        old: &SchemaForm<'v, 'a>,
        new: &SchemaForm<'v, 'a>,
    ) {
        let before = old.declared();
        let after = new.declared();
        // A parameter that became free-form still takes its old members, so they are not gone.
        let is_parameter = self.side == Side::Input && !pair.path.is_empty();
        if is_parameter && !before.is_empty() && new.is_free_form() {
            self.became_free_form(pair);
            return;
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
            let path = wording::member_path(&pair.path, name);
            self.enqueue(path, old.member(name), new.member(name));
        }
        let others = wording::member_path(&pair.path, "*");
        self.enqueue(others, old.other_members(), new.other_members());

        let renamed = if removed.is_empty() || added.is_empty() {
            Vec::new()
        } else {
            renames::pair(
                &self.candidates(old, &removed),
                &self.candidates(new, &added),
            )
        };
        for fate in fates(&removed, &added, &renamed) {
            let at = match fate {
                MemberFate::Added(name) => pair.places.new.version.source.pointer(after[name]),
                MemberFate::Removed(name) | MemberFate::Renamed { from: name, .. } => {
                    pair.places.old.version.source.pointer(before[name])
                }
            };
            let change = fate.to_change(self.side, &pair.path, at);
            if self.reported.insert((change.kind, change.pointer.clone())) {
                let holders = OldAndNew {
                    old: old.nodes.clone(),
                    new: new.nodes.clone(),
                };
                self.found.members.push(Membership {
                    change,
                    names: fate.names(),
                    holders,
                });
            }
        }
    }

    fn became_free_form(&mut self, pair: &PlacePair<'v, 'a>) {
        let subject = wording::subject(self.side, &pair.path);
        let message = format!("{subject} is now a free-form value with no declared members");
        let at = pair.places.new.pointer().unwrap_or_default();
        let kind = ChangeKind::MembersUndeclared;
        let change = Change::new(Verdict::Compatible, kind, self.side, at, message);
        self.found.annotations.push(change);
    }

    fn candidates(&mut self, form: &SchemaForm<'v, 'a>, names: &[&str]) -> Vec<RenameCandidate> {
        let mut candidates = Vec::new();
        for name in names {
            let place = form.member(name);
            let descriptions = place.annotation("description");
            let description = descriptions.into_iter().find_map(Json::as_str);
            let kinds = place.kinds(&mut self.solver.terms);
            let signature = Signature {
                text: format!("{kinds:?} {}", form.requires(name)),
                is_distinctive: true,
            };
            candidates.push(RenameCandidate::new(name, description, signature));
        }
        candidates
    }
}
