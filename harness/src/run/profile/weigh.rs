//! Which clients one finding hurts, and how much.

use super::definition::Profile;
use crate::base::json::{Json, json};
use crate::base::order::Order as _;
use crate::model::catalog::Listing;
use crate::model::claim::Hurt;
use crate::model::cost::Cost;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

/// What one rule can cost one client.
pub(super) struct ClientCosts<'a> {
    pub client: &'a Profile,
    /// A client that was not asked for is named in a finding, but does not change its level.
    pub is_asked: bool,
    /// The first that applies to a finding counts.
    pub costs: Vec<&'a Cost>,
}

/// What the run saw, as far as costs depend on it.
pub(super) struct Subjects<'a> {
    listing: Option<&'a Listing>,
    /// `{"tools": [NAME, ...]}`, which is what a finding about the whole list is held against.
    names: OnceCell<Json>,
    /// The oldest revision that was tested.
    oldest: Option<Revision>,
}

impl<'a> Subjects<'a> {
    pub fn new(listing: Option<&'a Listing>, oldest: Option<Revision>) -> Self {
        Self {
            listing,
            names: OnceCell::new(),
            oldest,
        }
    }

    /// Writes into a finding the clients that it hurts, worst first.
    /// Returns its worst level among those that were asked for.
    pub fn weigh(&self, finding: &mut Finding, clients: &[ClientCosts<'_>]) -> Option<Level> {
        let mut hurts = Vec::new();
        let mut level = None;
        for entry in clients {
            let Some(cost) = self.cost_of(finding, entry) else {
                continue;
            };
            hurts.push(Hurt {
                client: entry.client.name.clone(),
                claim: Arc::clone(&cost.claim),
            });
            if entry.is_asked {
                level = level.max(Some(cost.claim.level));
            }
        }
        hurts.order_by(|hurt| Reverse(hurt.claim.harm()));
        finding.impact.clients = hurts;
        level
    }

    fn cost_of<'c>(&self, finding: &Finding, entry: &ClientCosts<'c>) -> Option<&'c Cost> {
        if !finding.breaks_rule() || self.is_spared(entry.client, finding) {
            return None;
        }
        let mut costs = entry.costs.iter().copied();
        costs.find(|cost| cost.applies(finding, &|| self.subject_of(finding)))
    }

    /// A client never sees a fault that is only in the tool lists of revisions too new for it, as
    /// long as the server has an older revision to offer.
    ///
    /// That cannot be said of a fault in a result, since calls are not repeated on every revision.
    fn is_spared(&self, client: &Profile, finding: &Finding) -> bool {
        let is_in_list = finding.location.place.as_deref() == Some("tools/list");
        let has_older_revision = self.oldest.is_some_and(|oldest| oldest <= client.newest);
        let first_seen = finding.impact.protocols.iter().min();
        is_in_list && has_older_revision && first_seen.is_some_and(|seen| *seen > client.newest)
    }

    /// What the finding's pointer leads into.
    pub fn subject_of(&self, finding: &Finding) -> Option<&Json> {
        let listing = self.listing?;
        if let Some(name) = &finding.location.tool {
            return listing.find(name);
        }
        Some(self.names.get_or_init(|| {
            let names: Json = listing.catalog.names().collect();
            json!({"tools": names})
        }))
    }
}

/// Those of the clients that were run which a weighed finding does not hurt today.
pub(super) fn coping(finding: &Finding, run_on: &[String]) -> Vec<String> {
    if !finding.breaks_rule() {
        return Vec::new();
    }
    let mut coping = run_on.to_vec();
    for hurt in &finding.impact.clients {
        if hurt.claim.fixed.is_none() {
            coping.retain(|client| *client != hurt.client);
        }
    }
    coping
}
