//! The profiles that `--profile` asks for, and what they make of a run.

use super::definition::{Preset, Profile, builtin_names};
use super::weigh::{ClientCosts, Subjects, coping};
use super::{advise, grid};
use crate::base::error::{Error, Result};
use crate::base::files::Name;
use crate::base::json::pointer;
use crate::base::text;
use crate::case::{self, Case, CaseFile};
use crate::model::about::{About, Family};
use crate::model::results::{CaseResult, Report};
use std::path::Path;
use std::sync::Arc;

/// `all` leaves this client out: its cases start the server again, so it has to be asked for.
const LIVE_CLIENT: &str = "rmcp";

#[derive(Clone, Debug)]
pub(crate) struct Profiles {
    /// As they were asked for, with the name of its profile in place of each file.
    pub names: Vec<String>,
    /// Every built-in client, asked for or not, and then the user's own.
    clients: Arc<[Profile]>,
}

impl Profiles {
    /// Each of `wanted` is a built-in name or a file. With none, the profile is `portable`.
    pub fn new(wanted: &[String]) -> Result<Self> {
        let builtin = Profile::builtin()?;
        let mut names = Vec::new();
        let mut own = Vec::<Profile>::new();
        for name in wanted {
            if is_file(name) {
                let profile = Profile::from_path(Path::new(name), &builtin)?;
                names.push(profile.name.clone());
                own.retain(|earlier| earlier.name != profile.name);
                own.push(profile);
            } else if builtin_names(&builtin).any(|known| known == name) {
                names.push(name.clone());
            } else {
                let problem = text::unknown("profile", name, builtin_names(&builtin));
                return Err(Error::usage(problem));
            }
        }
        if names.is_empty() {
            names.push(Preset::Portable.name().to_owned());
        }
        Ok(Self {
            names,
            clients: builtin.into_iter().chain(own).collect(),
        })
    }

    fn has(&self, preset: Preset) -> bool {
        self.names.iter().any(|name| name == preset.name())
    }

    fn has_portable(&self) -> bool {
        self.has(Preset::Portable) || self.has(Preset::All)
    }

    fn is_asked(&self, client: &Profile) -> bool {
        self.names.contains(&client.name) || (self.has(Preset::All) && client.name != LIVE_CLIENT)
    }

    fn asked(&self) -> impl Iterator<Item = &Profile> {
        self.clients.iter().filter(|client| self.is_asked(client))
    }

    /// The built-in cases, in the order of the reports. Folders that are not needed are not parsed.
    pub fn suite(&self) -> Result<Vec<CaseFile>> {
        let families = Family::BUILTIN.into_iter();
        let mut files = builtin_of(families.filter(|family| self.needs(*family)))?;
        for file in &mut files {
            file.cases.retain(|case| self.includes(&case.about));
        }
        files.retain(|file| !file.cases.is_empty());
        Ok(files)
    }

    fn needs(&self, family: Family) -> bool {
        let has_client = self.asked().next().is_some();
        match family {
            Family::Protocol
            | Family::Tools
            | Family::Auth
            | Family::Drift
            | Family::Roundtrip
            | Family::Explore => true,
            Family::Portable => has_client || self.has_portable(),
            Family::Client => has_client,
            Family::Sdk => self.has(Preset::Sdk),
            // `--through` adds these, once for each client.
            Family::Through => false,
            // `client` and `proxy` run these.
            Family::ClientSide | Family::Proxy => false,
            Family::Other => false,
        }
    }

    fn includes(&self, rule: &About) -> bool {
        self.counts_anyway(rule) || self.asked().any(|client| client.minds(rule))
    }

    /// Whether a rule's findings stand even where they hurt no client that was asked for.
    fn counts_anyway(&self, rule: &About) -> bool {
        match rule.family {
            Family::Portable if rule.builtin => {
                self.has_portable() || self.asked().any(|client| client.inherits_portable(rule))
            }
            // A user's own rule must not pass unheard for want of a `--profile`.
            Family::Client => !rule.builtin,
            _ => true,
        }
    }

    /// Refuses a misspelt client in one of the user's cases, or a misspelt rule in a profile.
    pub fn check_names(&self, files: &[CaseFile]) -> Result<()> {
        for file in files {
            for case in &file.cases {
                self.check_clients(file, case)?;
            }
        }
        for client in self.asked().filter(|client| !client.rules.is_empty()) {
            check_rule_ids(client, files)?;
        }
        Ok(())
    }

    fn check_clients(&self, file: &CaseFile, case: &Case) -> Result<()> {
        let known = self.clients.iter().map(|client| client.name.as_str());
        let mut places = vec![(format!("{}/run_on", case.at), &case.about.run_on)];
        for (index, cost) in case.about.clients.iter().enumerate() {
            places.push((format!("{}/clients/{index}", case.at), &cost.clients));
        }
        for (at, named) in places {
            let mut named = named.iter();
            if let Some(unknown) = named.find(|name| !known.clone().any(|known| known == *name)) {
                let problem = text::unknown("client", unknown, known);
                let advice = "A client of your own needs a profile, given as --profile FILE";
                return Err(file.document.error(&at, format!("{problem}. {advice}")));
            }
        }
        Ok(())
    }

    /// A doubt for each `off` in a user's profile that switches nothing off.
    pub fn doubts(&self, files: &[CaseFile]) -> Result<Vec<Error>> {
        let mut doubts = Vec::new();
        for client in self.asked().filter(|client| !client.rules.is_empty()) {
            let builtin = every_builtin()?;
            let own = files.iter().filter(|file| !file.is_builtin());
            for case in builtin.iter().chain(own).flat_map(|file| &file.cases) {
                doubts.extend(client.idle_off(&case.about));
            }
        }
        Ok(doubts)
    }

    /// Sets what each finding costs under these profiles, and fills in the table of clients.
    pub fn assess(&self, report: &mut Report) {
        let oldest = report.server.protocols.last().copied();
        let subjects = Subjects::new(report.listing.as_deref(), oldest);
        for result in &mut report.results {
            self.assess_case(result, &subjects);
            advise::narrow(result, &subjects);
        }
        let clients: Vec<&Profile> = self.asked().collect();
        report.clients = grid::build(&clients, report);
    }

    /// Gives each finding its level, and drops those that matter to nobody.
    fn assess_case(&self, result: &mut CaseResult, subjects: &Subjects<'_>) {
        if result.findings.is_empty() {
            return;
        }
        let counts_anyway = self.counts_anyway(&result.about);
        // The clients can raise the level of such a finding, but cannot lower it.
        let keeps_own_level = counts_anyway && result.about.family != Family::Client;
        let costs = self.costs_of(&result.about);
        result.findings.retain_mut(|finding| {
            let for_clients = subjects.weigh(finding, &costs);
            let level = match for_clients {
                Some(level) if keeps_own_level => level.max(finding.level()),
                Some(level) => level,
                None => finding.level(),
            };
            finding.weigh(level);
            // Under any other profile a finding names too few clients to say who is unhurt.
            if self.has_portable() {
                finding.impact.coping = coping(finding, &result.about.run_on);
            }
            counts_anyway || for_clients.is_some() || !finding.breaks_rule()
        });
    }

    /// What a rule costs in each client that its findings are to name.
    fn costs_of<'a>(&'a self, rule: &'a About) -> Vec<ClientCosts<'a>> {
        let mut all = Vec::new();
        for client in self.clients.iter() {
            let is_asked = self.is_asked(client);
            // `portable` speaks for no client in particular, and so names them all.
            if is_asked || (self.has_portable() && client.name != LIVE_CLIENT) {
                all.push(ClientCosts {
                    client,
                    is_asked,
                    costs: client.costs(rule),
                });
            }
        }
        all
    }
}

/// A profile's `rules` may name any built-in case, and any case of the run.
fn check_rule_ids(client: &Profile, files: &[CaseFile]) -> Result<()> {
    let builtin = every_builtin()?;
    let of_run = ids(files);
    let mut known = ids(&builtin);
    known.retain(|id| !of_run.contains(id));
    known.extend(of_run);
    for rule in &client.rules {
        if !known.contains(&rule.id.as_str()) {
            let at = pointer::join("/rules", &rule.id);
            let problem = text::unknown("case", &rule.id, known);
            return Err(client.document.error(&at, problem));
        }
    }
    Ok(())
}

fn ids(files: &[CaseFile]) -> Vec<&str> {
    let cases = files.iter().flat_map(|file| &file.cases);
    cases.map(Case::id).collect()
}

/// Every built-in case, in the order of the reports.
pub(crate) fn every_builtin() -> Result<Vec<CaseFile>> {
    builtin_of(Family::BUILTIN)
}

fn builtin_of(families: impl IntoIterator<Item = Family>) -> Result<Vec<CaseFile>> {
    let mut files = Vec::new();
    for family in families {
        files.extend(case::builtin(family.folder())?);
    }
    Ok(files)
}

/// Whether a value of `--profile` is a path.
fn is_file(name: &str) -> bool {
    [".yaml", ".yml", ".json"]
        .iter()
        .any(|ending| name.to_ascii_lowercase().ends_with(ending))
}
