//! The lists of tools, resources and prompts: whether they are declared, paged and stable.

use super::forms::{
    LISTS, ListKind, PROMPTS, RESOURCES, TEMPLATES, TOOLS, expand, get_prompt, is_required, read,
    with_made_up_arguments,
};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, is_breakdown, is_silence, skip};
use crate::base::json::{Json, json};
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::{Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure, Reply, Request};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

/// Reads may be slow or costly, so only the first few items of a list are tried.
pub(super) const SAMPLES: usize = 3;
const MOST_READS: usize = 10;
const LARGEST_READ: i64 = 1 << 20;

pub(super) fn requires_an_argument(prompt: &Json) -> bool {
    prompt["arguments"].items().iter().any(is_required)
}

/// The URIs of the first few resources that are not large, and then of one for each further sort.
/// A server serves another media type or scheme with other code.
pub(super) fn sample_uris(resources: &[Json]) -> impl Iterator<Item = &str> {
    let mut sorts = HashSet::new();
    let small = resources.iter().filter(|resource| {
        resource["size"]
            .as_i64()
            .is_none_or(|size| size <= LARGEST_READ)
    });
    small
        .filter_map(|resource| Some((resource["uri"].as_str()?, resource["mimeType"].as_str())))
        .enumerate()
        .filter_map(move |(position, (uri, media_type))| {
            let is_new_sort = sorts.insert((uri.split(':').next(), media_type));
            (is_new_sort || position < SAMPLES).then_some(uri)
        })
        .take(MOST_READS)
}

/// The names of the first few prompts that require no argument.
pub(super) fn sample_prompts(prompts: &[Json]) -> impl Iterator<Item = &str> {
    prompts
        .iter()
        .filter(|prompt| !requires_an_argument(prompt))
        .filter_map(|prompt| prompt["name"].as_str())
        .take(SAMPLES)
}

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
    /// Requests for the first few resources and prompts, and for a completion.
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

fn changes(before: &Offer, after: &Offer, trigger: Trigger) -> Vec<Change> {
    let methods = before.changed_in(after).into_iter();
    methods.map(|method| (method, trigger)).collect()
}

fn blame((method, trigger): Change) -> Finding {
    let when = match trigger {
        Trigger::Listing => "it had been listed",
        Trigger::Fetching => "resources, prompts and a completion had been fetched",
    };
    Finding::error(format!(
        "`{method}` gave other items once {when}, and did so again on {REPEATS} new connections"
    ))
}

fn names(list: &ListKind, items: &[Json]) -> BTreeSet<String> {
    items.iter().map(|item| item[list.name].compact()).collect()
}

impl Probe<'_> {
    /// The items of a list; none if it is not declared or is refused, which other cases judge.
    pub async fn items(&mut self, list: &ListKind) -> Result<Vec<Json>, Stop> {
        if self.session.declares(list.capability)
            && let Some(known) = self.session.last_list(list.method)
        {
            return Ok(known.to_vec());
        }
        Ok(self.items_if_given(list).await?.unwrap_or_default())
    }

    /// Whether a list was turned down by a server that is still there.
    pub fn is_refusal(&self, failure: &Failure) -> bool {
        matches!(failure.cause, Cause::Refused | Cause::Transport) && !self.session.is_broken()
    }

    async fn items_if_given(&mut self, list: &ListKind) -> Result<Option<Vec<Json>>, Stop> {
        if !self.session.declares(list.capability) {
            return Ok(None);
        }
        match self.pages(list.method, list.key).await {
            Err(failure) if self.is_refusal(&failure) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    /// Requests for what the server has named: a resource, a prompt, a completion, and the second
    /// page of each list that has one.
    pub async fn listed_requests(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = self.listed_contents().await?;
        requests.extend(self.listed_completion().await?);
        requests.extend(self.second_pages().await?);
        Ok(requests)
    }

    /// A request for the first resource, and one for the first prompt that needs no argument.
    pub async fn listed_contents(&mut self) -> Result<Vec<Request>, Stop> {
        let resources = self.items(&RESOURCES).await?;
        let prompts = self.items(&PROMPTS).await?;
        let reads = sample_uris(&resources).take(1).map(read);
        let gets = sample_prompts(&prompts).take(1).map(get_prompt);
        Ok(reads.chain(gets).collect())
    }

    /// As [`Self::listed_contents`]. A list that cannot be had is the finding of another case.
    pub async fn listed_contents_if_given(&mut self) -> Result<Vec<Request>, Stop> {
        let listed = match self.listed_contents().await {
            Err(_) if !self.session.is_broken() => Vec::new(),
            listed => listed?,
        };
        let lacks = |list: &ListKind| {
            self.session.declares(list.capability) && self.session.last_list(list.method).is_none()
        };
        if lacks(&RESOURCES) || lacks(&PROMPTS) {
            self.unproven
                .push("some requests for a listed resource or prompt, whose list did not come");
        }
        Ok(listed)
    }

    async fn second_pages(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = Vec::new();
        for list in self.declared_lists() {
            self.unless_it_hung(&list.first_page().name())?;
            let first = self.session.ask(list.first_page()).await?;
            if let Some(cursor) = first.message["result"]["nextCursor"].as_str() {
                requests.push(Request::new(list.method, json!({"cursor": cursor})));
            }
        }
        Ok(requests)
    }

    pub async fn undeclared_features(&mut self) -> Probed {
        let mut undeclared = LISTS.to_vec();
        undeclared.retain(|list| !self.session.declares(list.capability));
        let lacks_completions = self.session.revision() >= Revision::V2025_03_26
            && !self.session.declares("completions");
        let lacks_logging = self.is_modern() && !self.session.declares("logging");
        if undeclared.is_empty() && !lacks_completions && !lacks_logging {
            return skip("the server declares every feature");
        }
        self.spare_a_fragile_server()?;
        for list in undeclared {
            let reply = self.ask_for_undeclared(list.first_page()).await?;
            // An empty list is a polite way to have nothing.
            if !reply.message["result"][list.key].items().is_empty() {
                let why = format!(
                    "The server lists {} without declaring `{}`",
                    list.key, list.capability
                );
                self.findings.push(Finding::error(why));
            }
        }
        if lacks_logging {
            self.invite_undeclared_logs().await?;
        }
        if lacks_completions {
            self.undeclared_completion().await?;
        }
        Ok(())
    }

    pub async fn invalid_cursor(&mut self) -> Probed {
        let mut reason = "the server declares no list".to_owned();
        let mut judged = 0;
        for list in self.declared_lists() {
            match self.invalid_cursor_of(list).await {
                Ok(()) => judged += 1,
                Err(Stop::Skip(why)) => reason = why.reason,
                Err(stop) => return Err(stop),
            }
        }
        if judged == 0 {
            return skip(reason);
        }
        Ok(())
    }

    async fn invalid_cursor_of(&mut self, list: &ListKind) -> Probed {
        let method = list.method;
        let fails_anyway = format!("`{method}` fails with no cursor too");
        let is_tools = method == TOOLS.method;
        if is_tools && self.session.tools().listing.is_none() {
            return skip(fails_anyway);
        }
        self.unless_it_hung(&list.first_page().name())?;
        let is_unheard = !is_tools && self.session.last_list(method).is_none();
        if is_unheard
            && self
                .session
                .ask(list.first_page())
                .await?
                .result()
                .is_none()
        {
            return skip(fails_anyway);
        }
        let reply = self
            .session
            .ask(Request::new(method, json!({"cursor": UNKNOWN})))
            .await?;
        // The list of tools, which may be long, has been fetched without a cursor already.
        if is_tools && reply.code() == Some(INVALID_PARAMS) {
            return Ok(());
        }
        let ignores_cursors = format!("`{method}` has one page, and ignores cursors");
        if is_tools && self.is_whole_tool_list(&reply.message["result"]) {
            return skip(ignores_cursors);
        }
        let what = format!("`{method}` with a made-up cursor");
        if is_silence(&reply) {
            self.report(Level::Warning, &what, &reply, "a reply");
            return Err(Stop::Silence);
        }
        let control = self.session.ask(list.first_page()).await?;
        let Some(first) = control.result() else {
            return skip(fails_anyway);
        };
        // A server that never gives a cursor has no invalid ones.
        let is_first_again = reply
            .result()
            .is_some_and(|page| page[list.key] == first[list.key]);
        if first["nextCursor"].is_null() && is_first_again {
            return skip(ignores_cursors);
        }
        self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Warning);
        Ok(())
    }

    fn is_whole_tool_list(&self, page: &Json) -> bool {
        let known = self.session.tools().listing.as_ref();
        page["nextCursor"].is_null()
            && known.is_some_and(|known| page["tools"].as_array() == Some(known.tools()))
    }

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
        if is_only_earlier {
            suspects = self.earlier_changes(&first);
        }
        let has_changed_earlier = is_only_earlier && !suspects.is_empty();
        let pause = SETTLING + 2 * started.elapsed();
        for _ in 0..REPEATS {
            if suspects.is_empty() {
                break;
            }
            // The same requests may change nothing the second time, so they start afresh.
            let mut session = match self.server.open(self.session.revision()).await {
                Err(failure) if is_only_earlier && failure.cause != Cause::Interrupted => {
                    let reason = format!("a list changed, and on a new connection {failure}");
                    return Err(Stop::Skip(Skip::because(SkipCause::NoResponse, reason)));
                }
                opened => opened?,
            };
            let repeated = Probe::new(&mut session, self.server)
                .repeat_changes(&suspects, pause)
                .await;
            session.close().await;
            suspects = repeated?;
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
                Ok(reply) if is_silence(&reply) => {
                    let reason = format!("{name} got no reply");
                    return Err(Stop::Skip(Skip::because(SkipCause::NoResponse, reason)));
                }
                Ok(reply) if is_breakdown(&reply) => self.fetch_again(request, &reply).await?,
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
                Err(Stop::Skip(Skip::because(SkipCause::NoResponse, reason)))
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

    /// The suspects that come again, in lists that hold still through a `pause` with no request.
    async fn repeat_changes(
        &mut self,
        suspects: &[Change],
        pause: Duration,
    ) -> Result<Vec<Change>, Stop> {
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
        if seen.is_empty() && suspects.iter().any(|(method, _)| restless.contains(method)) {
            return skip("the lists change by themselves");
        }
        Ok(seen)
    }
}
