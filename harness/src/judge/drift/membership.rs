//! Members of an object that are gone, new or renamed.

use super::change::{Change, ChangeKind, Side, Verdict};
use super::old_and_new::OldAndNew;
use super::wording;
use crate::schema::logic::Waiver;

/// A member that is gone, new or renamed.
pub(super) struct Membership<'a> {
    pub change: Change,
    /// Its old name, its new name, or both.
    pub names: Vec<&'a str>,
    /// The subschemas of the object that holds it.
    pub holders: OldAndNew<Vec<usize>>,
}

impl Membership<'_> {
    /// What leaves this member out of the subschema `node`.
    pub fn waivers(&self, node: usize) -> impl Iterator<Item = (usize, Waiver)> {
        self.names
            .iter()
            .map(move |name| (node, Waiver::Member((*name).to_owned())))
    }
}

#[derive(Clone, Copy)]
pub(super) enum MemberFate<'a> {
    Added(&'a str),
    Removed(&'a str),
    Renamed { from: &'a str, to: &'a str },
}

/// `renamed` holds positions in `removed` and `added`.
pub(super) fn fates<'a>(
    removed: &[&'a str],
    added: &[&'a str],
    renamed: &[OldAndNew<usize>],
) -> Vec<MemberFate<'a>> {
    let mut fates = Vec::new();
    for (index, name) in removed.iter().enumerate() {
        match renamed.iter().find(|pair| pair.old == index) {
            Some(pair) => fates.push(MemberFate::Renamed {
                from: name,
                to: added[pair.new],
            }),
            None => fates.push(MemberFate::Removed(name)),
        }
    }
    for (index, name) in added.iter().enumerate() {
        if !renamed.iter().any(|pair| pair.new == index) {
            fates.push(MemberFate::Added(name));
        }
    }
    fates
}

impl<'a> MemberFate<'a> {
    pub fn names(self) -> Vec<&'a str> {
        match self {
            Self::Added(name) | Self::Removed(name) => vec![name],
            Self::Renamed { from, to } => vec![from, to],
        }
    }

    /// `path` is that of the object, and `at` the pointer to the member's subschema.
    pub fn to_change(self, side: Side, path: &str, at: &str) -> Change {
        let (Self::Added(name) | Self::Removed(name) | Self::Renamed { from: name, .. }) = self;
        let member = wording::subject(side, &wording::member_path(path, name));
        let users = if side == Side::Output {
            "clients that read"
        } else {
            "calls that send"
        };
        let message = match self {
            Self::Added(_) => format!("{member} is new"),
            Self::Removed(_) => format!("{member} is gone; {users} it break"),
            Self::Renamed { to, .. } => {
                let to = wording::code(to);
                format!("{member} was renamed to {to}; {users} the old name break")
            }
        };
        let verdict = match self {
            Self::Added(_) => Verdict::Compatible,
            Self::Removed(_) | Self::Renamed { .. } => Verdict::Breaking,
        };
        Change::new(verdict, self.kind(side), side, at, message)
    }

    fn kind(self, side: Side) -> ChangeKind {
        match (side, self) {
            (Side::Output, Self::Added(_)) => ChangeKind::FieldAdded,
            (Side::Output, Self::Removed(_)) => ChangeKind::FieldRemoved,
            (Side::Output, Self::Renamed { .. }) => ChangeKind::FieldRenamed,
            (_, Self::Added(_)) => ChangeKind::ParameterAdded,
            (_, Self::Removed(_)) => ChangeKind::ParameterRemoved,
            (_, Self::Renamed { .. }) => ChangeKind::ParameterRenamed,
        }
    }
}
