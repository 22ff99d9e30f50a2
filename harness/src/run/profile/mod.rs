//! Which built-in cases a run includes, and what their findings cost in each client.

mod definition;
mod grid;
#[cfg(test)]
mod tests;

pub(crate) use definition::Profile;

use crate::base::error::{Error, Result};
use crate::base::json::{Json, json, pointer};
use crate::base::text;
use crate::case;
use crate::case::CaseFile;
use crate::model::about::About;
use crate::model::about::Family;
use crate::model::catalog::Listing;
use crate::model::claim::Hurt;
use crate::model::cost::Cost;
use crate::model::finding::{Finding, Level};
use crate::model::results::Report;
use crate::model::revision::Revision;
use definition::SUITES;
use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

/// The folders of cases/ that every profile includes.
const SPEC_FOLDERS: [&str; 4] = ["protocol", "tools", "drift", "roundtrip"];
/// `all` reads what was seen. This one starts the server again, so it has to be asked for.
const LIVE_CLIENT: &str = "rmcp";

#[derive(Clone, Debug)]
pub(crate) struct Profiles {
    /// As they were asked for.
    pub names: Vec<String>,
    /// The built-in clients, then the user's own, each with whether it was asked for.
    clients: Arc<[(Profile, bool)]>,
}

impl Profiles {
    /// `portable` when there are no names. A name that ends in `.yaml`, `.yml` or `.json` is a file.
    pub fn new(names: &[String]) -> Result<Self> {
        let mut names = if names.is_empty() {
            vec!["portable".to_owned()]
        } else {
            names.to_vec()
        };
        let (builtin, mut own) = (Profile::builtin()?, Vec::<Profile>::new());
        for name in &mut names {
            let known = || {
                SUITES
                    .into_iter()
                    .chain(builtin.iter().map(|client| client.name.as_str()))
            };
            if is_file(name) {
                let profile = Profile::from_path(Path::new(name), &builtin)?;
                name.clone_from(&profile.name);
                own.retain(|earlier| earlier.name != profile.name);
                own.push(profile);
            } else if !known().any(|known| known == name) {
                return Err(Error::usage(text::unknown("profile", name, known())));
            }
        }
        let is_asked = |client: &str| {
            names
                .iter()
                .any(|name| name == client || (name == "all" && client != LIVE_CLIENT))
        };
        let clients = builtin
            .into_iter()
            .chain(own)
            .map(|client| (is_asked(&client.name), client));
        Ok(Self {
            clients: clients.map(|(asked, client)| (client, asked)).collect(),
            names,
        })
    }

    fn has(&self, suite: &str) -> bool {
        self.names
            .iter()
            .any(|name| name == suite || (name == "all" && suite == "portable"))
    }

    fn asked(&self) -> impl Iterator<Item = &Profile> {
        self.clients
            .iter()
            .filter_map(|(client, asked)| asked.then_some(client))
    }

    /// The built-in cases, in the order of the reports. Folders that are not needed are not parsed.
    pub fn suite(&self) -> Result<Vec<CaseFile>> {
        let has_client = self.asked().next().is_some();
        let optional = [
            ("portable", has_client || self.has("portable")),
            ("client", has_client),
            ("sdk", self.has("sdk")),
        ];
        let folders = SPEC_FOLDERS.into_iter().chain(
            optional
                .into_iter()
                .filter_map(|(folder, wanted)| wanted.then_some(folder)),
        );
        let mut files: Vec<CaseFile> = folders
            .map(case::builtin)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        files.retain_mut(|file| {
            file.cases.retain(|case| {
                self.counts_anyway(&case.about)
                    || self
                        .asked()
                        .any(|client| !client.costs(&case.about).is_empty())
            });
            !file.cases.is_empty()
        });
        Ok(files)
    }

    /// Refuses a misspelt client in one of the user's cases, or a misspelt rule in a profile.
    pub fn check_names(&self, files: &[CaseFile]) -> Result<()> {
        let clients = || self.clients.iter().map(|(client, _)| client.name.as_str());
        let cases = || {
            files
                .iter()
                .flat_map(|file| file.cases.iter().map(move |case| (file, case)))
        };
        for (file, case) in cases() {
            if let Some((index, cost)) = case
                .about
                .clients
                .iter()
                .enumerate()
                .find(|(_, cost)| !clients().any(|name| name == cost.client))
            {
                let problem = text::unknown("client", &cost.client, clients());
                let advice = "A client of your own needs a profile, given as --profile FILE";
                return Err(file.document.error(
                    &format!("{}/clients/{index}", case.at),
                    format!("{problem}. {advice}"),
                ));
            }
        }
        for client in self.asked().filter(|client| !client.rules.is_empty()) {
            let builtin = every_builtin()?;
            let ids = || {
                builtin
                    .iter()
                    .flat_map(|file| &file.cases)
                    .filter(|case| !cases().any(|(_, chosen)| chosen.id() == case.id()))
                    .chain(cases().map(|(_, case)| case))
                    .map(case::Case::id)
            };
            if let Some((id, _)) = client
                .rules
                .iter()
                .find(|(id, _)| !ids().any(|known| known == id))
            {
                return Err(client.document.error(
                    &pointer::join("/rules", id),
                    text::unknown("case", id, ids()),
                ));
            }
        }
        Ok(())
    }

    /// Whether a rule's findings stand even where they hurt no client that was asked for.
    fn counts_anyway(&self, rule: &About) -> bool {
        match rule.family {
            Family::Portable if rule.builtin => {
                self.has("portable") || self.asked().any(|client| client.inherits_portable(rule))
            }
            // A user's own rule must not pass unheard for want of a `--profile`.
            Family::Client => !rule.builtin,
            _ => true,
        }
    }

    /// Sets what each finding costs under these profiles. Statuses follow from the findings afterwards.
    pub fn assess(&self, report: &mut Report) {
        let subjects = Subjects {
            listing: report.listing.as_deref(),
            list: OnceCell::new(),
            oldest: report.server.protocols.last().copied(),
        };
        for result in &mut report.results {
            let counts_anyway = self.counts_anyway(&result.about);
            // `portable` speaks for no client in particular, and so names them all.
            let named = self.clients.iter().filter(|(client, asked)| {
                *asked || (self.has("portable") && client.name != LIVE_CLIENT)
            });
            let costs: Vec<_> = named
                .map(|(client, asked)| (client, *asked, client.costs(&result.about)))
                .collect();
            result.findings.retain_mut(|finding| {
                let level = weigh(finding, &costs, &subjects);
                let floor = (counts_anyway && result.about.family != Family::Client)
                    .then_some(finding.level());
                finding.weigh(level.max(floor).unwrap_or(finding.level()));
                counts_anyway || level.is_some() || !finding.breaks_rule()
            });
        }
        report.clients = grid::build(self.asked(), report);
    }
}

/// Every built-in case, in the order of the reports.
pub(crate) fn every_builtin() -> Result<Vec<CaseFile>> {
    let folders = Family::BUILTIN.into_iter().map(Family::folder);
    Ok(folders
        .map(case::builtin)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

pub(crate) fn is_file(name: &str) -> bool {
    [".yaml", ".yml", ".json"]
        .iter()
        .any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

/// What the run saw, as far as costs depend on it.
struct Subjects<'a> {
    listing: Option<&'a Listing>,
    list: OnceCell<Json>,
    /// The oldest revision that was tested.
    oldest: Option<Revision>,
}

impl Subjects<'_> {
    /// A fault in the list of a revision that the client lacks does not reach it, where it has an older
    /// one to use. Calls are not repeated on every revision, so a fault in a result always may.
    fn reaches(&self, finding: &Finding, client: &Profile) -> bool {
        finding.location.place.as_deref() != Some("tools/list")
            || self.oldest.is_none_or(|oldest| oldest > client.newest)
            || finding
                .impact
                .protocols
                .iter()
                .min()
                .is_none_or(|seen| *seen <= client.newest)
    }

    fn of(&self, finding: &Finding) -> Option<&Json> {
        let listing = self.listing?;
        match &finding.location.tool {
            Some(name) => listing.find(name),
            None => Some(
                self.list
                    .get_or_init(|| json!({"tools": listing.catalog.names().collect::<Json>()})),
            ),
        }
    }
}

/// Names the clients that a finding hurts, and gives its worst level among those that were asked for.
fn weigh(
    finding: &mut Finding,
    costs: &[(&Profile, bool, Vec<&Cost>)],
    subjects: &Subjects<'_>,
) -> Option<Level> {
    let (mut hurts, mut level) = (Vec::new(), None);
    for (client, asked, costs) in costs
        .iter()
        .filter(|(client, ..)| finding.breaks_rule() && subjects.reaches(finding, client))
    {
        let Some(cost) = costs
            .iter()
            .find(|cost| cost.applies(finding, &|| subjects.of(finding)))
        else {
            continue;
        };
        hurts.push(Hurt {
            client: client.name.clone(),
            claim: Arc::clone(&cost.claim),
        });
        level = level.max(asked.then_some(cost.claim.level));
    }
    hurts.sort_by_key(|hurt| std::cmp::Reverse(hurt.claim.harm()));
    finding.impact.clients = hurts;
    level
}
