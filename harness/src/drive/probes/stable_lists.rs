//! Whether a list changes as the effect of a request, and not of time.

use super::client_capabilities::with_capabilities;
use super::forms::{
    ListKind, PROMPTS, RESOURCES, TEMPLATES, TOOLS, expand, get_prompt, read,
    with_made_up_arguments,
};
use super::lists::{SAMPLES, requires_an_argument, sample_prompts, sample_uris};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, skip, untested};
use crate::base::json::Json;
use crate::model::finding::{Finding, Level};
use crate::talk::session::{Cause, Reply, Request};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// The `drift/` cases judge a tool list that changes by being listed.
const BESIDE_TOOLS: [&ListKind; 3] = [&RESOURCES, &TEMPLATES, &PROMPTS];
/// The time that a new process gets to load its lists, and the least that a control waits.
pub(super) const SETTLING: Duration = Duration::from_secs(1);
/// A clock may tick at the wrong moment once, so a change has to come on this many new connections.
const REPEATS: usize = 2;
/// A list that follows a clock holds still between some of this many listings in a row.
const QUICK_LISTINGS: usize = 5;

/// All that a server lists at one time.
#[derive(Default)]
struct Offer {
    /// The names in each list, by its method.
    names: BTreeMap<&'static str, BTreeSet<String>>,
    /// Requests for the first few resources and prompts, for a completion, and for each list with capabilities.
    fetches: Vec<Request>,
    /// The first few templates that are safe to read.
    templates: Vec<String>,
}

impl Offer {
    /// The methods of the lists that have other items in `later`.
    fn changed_in(&self, later: &Self) -> Vec<&'static str> {
        self.names
            .iter()
            .filter(|(method, names)| later.names.get(*method).is_some_and(|new| new != *names))
            .map(|(method, _)| *method)
            .collect()
    }
}

/// The requests after which a list had other items.
#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Listing,
    Fetching,
}

/// A list that changed, by its method.
type Change = (&'static str, Trigger);

/// What a new connection shows of the suspected changes.
struct Repetition {
    /// Those that came again, in lists that held still through a pause with no request.
    seen: Vec<Change>,
    /// The methods of the lists that did not hold still.
    restless: Vec<&'static str>,
}

fn changes(before: &Offer, after: &Offer, trigger: Trigger) -> Vec<Change> {
    let methods = before.changed_in(after).into_iter();
    methods.map(|method| (method, trigger)).collect()
}

fn blame((method, trigger): Change) -> Finding {
    let when = match trigger {
        Trigger::Listing => "it had been listed",
        Trigger::Fetching => {
            "resources, prompts, a completion and the lists for a client with capabilities had been fetched"
        }
    };
    // The specification makes this demand of the other lists.
    let level = if method == TEMPLATES.method {
        Level::Warning
    } else {
        Level::Error
    };
    Finding::new(
        level,
        format!(
            "`{method}` gave other items once {when}, and did so again on {REPEATS} new connections"
        ),
    )
}

fn names(list: &ListKind, items: &[Json]) -> BTreeSet<String> {
    items.iter().map(|item| item[list.name].compact()).collect()
}

impl Probe<'_> {
    /// A list may change over time, so a change is blamed on requests only if it can be repeated.
    pub async fn stable_lists(&mut self) -> Probed {
        if !self.session.declares("resources") && !self.session.declares("prompts") {
            return skip("the server declares neither resources nor prompts");
        }
        let started = Instant::now();
        let first = self.offer().await?;
        let mut second = self.offer_with_tools().await?;
        let mut suspects = changes(&first, &second, Trigger::Listing);
        if suspects.is_empty() && first.names.values().all(BTreeSet::is_empty) {
            return skip("the server lists no resource and no prompt");
        }
        suspects.extend(self.changes_by_fetching(&mut second).await?);
        let is_only_earlier = suspects.is_empty();
        let mut earlier = self.earlier_changes(&first);
        earlier.retain(|(method, _)| suspects.iter().all(|(known, _)| known != method));
        let has_changed_earlier = !earlier.is_empty();
        suspects.extend(earlier);
        let mut has_restless_list = false;
        let pause = SETTLING + 2 * started.elapsed();
        for _ in 0..REPEATS {
            if suspects.is_empty() {
                break;
            }
            // The same requests may change nothing the second time, so they start afresh.
            let mut session = match self.server.open(self.session.revision()).await {
                Err(failure) if is_only_earlier && failure.cause != Cause::Interrupted => {
                    let reason = format!("a list changed, and on a new connection {failure}");
                    return untested(reason);
                }
                opened => opened?,
            };
            let repeated = Probe::new(&mut session, self.server)
                .repeat_changes(&suspects, pause)
                .await;
            session.close().await;
            let Repetition { seen, restless } = repeated?;
            has_restless_list |= suspects.iter().any(|(method, _)| restless.contains(method));
            suspects = seen;
        }
        if has_restless_list && suspects.is_empty() {
            self.unproven
                .push("whether requests change a list that also changes by itself");
            return skip("a list changes by itself");
        }
        if has_changed_earlier && suspects.is_empty() {
            self.unproven
                .push("why a list of resources or prompts changed during the run");
        }
        self.findings.extend(suspects.into_iter().map(blame));
        Ok(())
    }

    /// Earlier cases may have set off a change that comes only once.
    fn earlier_changes(&self, now: &Offer) -> Vec<Change> {
        let mut then = Offer::default();
        for list in BESIDE_TOOLS {
            if let Some(items) = self.session.first_list(list.method) {
                then.names.insert(list.method, names(list, items));
            }
        }
        let triggers = [Trigger::Listing, Trigger::Fetching];
        triggers
            .map(|trigger| changes(&then, now, trigger))
            .concat()
    }

    async fn offer(&mut self) -> Result<Offer, Stop> {
        let mut offer = Offer::default();
        for list in BESIDE_TOOLS {
            // A list that is refused once has not changed.
            let Some(items) = self.items_if_given(list).await? else {
                continue;
            };
            offer.names.insert(list.method, names(list, &items));
            offer.fetches.push(with_capabilities(list.first_page()));
            if list.method == RESOURCES.method {
                offer.fetches.extend(sample_uris(&items).map(read));
            } else if list.method == PROMPTS.method {
                offer.fetches.extend(sample_prompts(&items).map(get_prompt));
                let demanding = items.iter().filter(|prompt| requires_an_argument(prompt));
                offer
                    .fetches
                    .extend(demanding.take(SAMPLES).map(with_made_up_arguments));
            } else {
                let templates = items.iter().filter_map(|item| item[list.name].as_str());
                let safe = templates.filter_map(|one| Some((one, expand(one, UNKNOWN)?)));
                for (template, uri) in safe.take(SAMPLES) {
                    offer.fetches.push(read(&uri));
                    offer.templates.push(template.to_owned());
                }
            }
        }
        offer.fetches.extend(self.listed_completion().await?);
        Ok(offer)
    }

    async fn offer_with_tools(&mut self) -> Result<Offer, Stop> {
        let mut offer = self.offer().await?;
        if let Some(tools) = self.items_if_given(&TOOLS).await? {
            offer.names.insert(TOOLS.method, names(&TOOLS, &tools));
            offer.fetches.push(with_capabilities(TOOLS.first_page()));
        }
        Ok(offer)
    }

    /// Sends the fetches of `before`, and names the lists that differ afterwards.
    async fn changes_by_fetching(&mut self, before: &mut Offer) -> Result<Vec<Change>, Stop> {
        if before.fetches.is_empty() {
            return Ok(Vec::new());
        }
        for request in before.fetches.drain(..) {
            let name = request.name();
            match self.session.ask(request.clone()).await {
                Ok(reply) if reply.is_silence() => {
                    let reason = format!("{name} got no reply");
                    return untested(reason);
                }
                Ok(reply) if reply.is_breakdown() => self.fetch_again(request, &reply).await?,
                // It may ask for input, which no probe gives.
                Err(failure) if failure.cause != Cause::Refused => return Err(failure.into()),
                _ => {}
            }
        }
        for template in std::mem::take(&mut before.templates) {
            self.fetch_a_suggestion(&template).await?;
        }
        let after = self.offer_with_tools().await?;
        Ok(changes(before, &after, Trigger::Fetching))
    }

    /// Silence on these requests is the finding of another case.
    async fn fetch_a_suggestion(&mut self, template: &str) -> Probed {
        let found_before = self.findings.len();
        match self.read_a_suggestion(template).await {
            Err(Stop::Silence) => {
                self.findings.truncate(found_before);
                let reason = "a request under a template got no reply";
                untested(reason)
            }
            other => other.map(drop),
        }
    }

    /// These are the first fetches of a run, so no later case meets what fails only once.
    async fn fetch_again(&mut self, request: Request, breakdown: &Reply) -> Probed {
        let name = request.name();
        if self.session.ask(request).await?.result().is_some() {
            let got = breakdown.describe();
            let why = format!("{name} got {got}, and a result when it was sent again");
            let fix = "Find out why the first fetch fails. Answer a failure with a JSON-RPC error.";
            self.findings.push(Finding::warning(why).fix(fix));
        }
        Ok(())
    }

    async fn repeat_changes(
        &mut self,
        suspects: &[Change],
        pause: Duration,
    ) -> Result<Repetition, Stop> {
        self.session.idle(SETTLING).await?;
        let first = self.offer().await?;
        let second = self.offer_with_tools().await?;
        self.session.idle(pause).await?;
        let mut rested = self.offer_with_tools().await?;
        let restless = second.changed_in(&rested);
        let mut seen = changes(&first, &second, Trigger::Listing);
        if !restless.is_empty() {
            // No pause can clear a list that differs each time it is asked for, however soon.
            let mut last = self.offer().await?;
            for _ in 0..QUICK_LISTINGS {
                let next = self.offer().await?;
                let again = last.changed_in(&next);
                seen.retain(|(method, _)| !restless.contains(method) || again.contains(method));
                last = next;
            }
        }
        let fetched = self.changes_by_fetching(&mut rested).await?.into_iter();
        seen.extend(fetched.filter(|(method, _)| !restless.contains(method)));
        seen.retain(|change| suspects.contains(change));
        Ok(Repetition { seen, restless })
    }
}
