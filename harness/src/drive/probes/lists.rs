//! The lists of tools, resources and prompts: whether they are declared, paged and stable.

use super::forms::{LISTS, ListKind, PROMPTS, RESOURCES, TEMPLATES, TOOLS, get_prompt, read};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, is_silence, skip};
use crate::base::json::{Json, json};
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Request};
use std::collections::BTreeSet;

/// Reads may be slow or costly, so only the first few items of a list are tried.
pub(super) const SAMPLES: usize = 3;
const LARGEST_READ: i64 = 1 << 20;

pub(super) fn requires_an_argument(prompt: &Json) -> bool {
    prompt["arguments"]
        .items()
        .iter()
        .any(|argument| argument["required"].as_bool() == Some(true))
}

/// The URIs of the first few resources that are not large.
pub(super) fn sample_uris(resources: &[Json]) -> impl Iterator<Item = &str> {
    resources
        .iter()
        .filter(|resource| {
            resource["size"]
                .as_i64()
                .is_none_or(|size| size <= LARGEST_READ)
        })
        .filter_map(|resource| resource["uri"].as_str())
        .take(SAMPLES)
}

/// The names of the first few prompts that require no argument.
pub(super) fn sample_prompts(prompts: &[Json]) -> impl Iterator<Item = &str> {
    prompts
        .iter()
        .filter(|prompt| !requires_an_argument(prompt))
        .filter_map(|prompt| prompt["name"].as_str())
        .take(SAMPLES)
}

/// All that a server lists at one time, apart from its tools.
struct Offer {
    resources: Vec<Json>,
    templates: Vec<Json>,
    prompts: Vec<Json>,
}

impl Offer {
    /// The method of the first list that has other items in `later`.
    fn changed_in(&self, later: &Self) -> Option<&'static str> {
        if differ(&RESOURCES, &self.resources, &later.resources) {
            Some(RESOURCES.method)
        } else if differ(&TEMPLATES, &self.templates, &later.templates) {
            Some(TEMPLATES.method)
        } else if differ(&PROMPTS, &self.prompts, &later.prompts) {
            Some(PROMPTS.method)
        } else {
            None
        }
    }
}

fn differ(list: &ListKind, before: &[Json], after: &[Json]) -> bool {
    names(list, before) != names(list, after)
}

fn names(list: &ListKind, items: &[Json]) -> BTreeSet<String> {
    items.iter().map(|item| item[list.name].compact()).collect()
}

impl Probe<'_> {
    /// The items of a list; none if it is not declared or is refused, which other cases judge.
    pub async fn items(&mut self, list: &ListKind) -> Result<Vec<Json>, Stop> {
        if !self.session.declares(list.capability) {
            return Ok(Vec::new());
        }
        match self.pages(list.method, list.key).await {
            Err(failure)
                if matches!(failure.cause, Cause::Refused | Cause::Transport)
                    && !self.session.is_broken() =>
            {
                Ok(Vec::new())
            }
            other => Ok(other?),
        }
    }

    /// A read of one listed resource and a request for one listed prompt.
    pub async fn listed_requests(&mut self) -> Result<Vec<Request>, Stop> {
        let resources = self.items(&RESOURCES).await?;
        let prompts = self.items(&PROMPTS).await?;
        let reads = sample_uris(&resources).take(1).map(read);
        let gets = sample_prompts(&prompts).take(1).map(get_prompt);
        Ok(reads.chain(gets).collect())
    }

    pub async fn undeclared_features(&mut self) -> Probed {
        let mut undeclared = LISTS.to_vec();
        undeclared.retain(|list| !self.session.declares(list.capability));
        let lacks_completions = self.session.revision() >= Revision::V2025_03_26
            && !self.session.declares("completions");
        if undeclared.is_empty() && !lacks_completions {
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
                Err(Stop::Skip(why)) => reason = why,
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
        let reply = self
            .session
            .ask(Request::new(method, json!({"cursor": UNKNOWN})))
            .await?;
        // The list of tools, which may be long, has been fetched without a cursor already.
        if is_tools && reply.code() == Some(INVALID_PARAMS) {
            return Ok(());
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
            return skip(format!("`{method}` has one page, and ignores cursors"));
        }
        self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Warning);
        Ok(())
    }

    /// A list may change over time, so only a change that comes twice is blamed on the requests.
    pub async fn stable_lists(&mut self) -> Probed {
        if !self.session.declares("resources") && !self.session.declares("prompts") {
            return skip("the server declares neither resources nor prompts");
        }
        let first = self.offer().await?;
        let mut latest = self.offer().await?;
        if first.changed_in(&latest).is_some() {
            let third = self.offer().await?;
            if let Some(method) = latest.changed_in(&third) {
                let why = format!("`{method}` gave other items each time it was asked");
                self.findings.push(Finding::error(why));
                return Ok(());
            }
            latest = third;
        }
        if latest.resources.is_empty() && latest.templates.is_empty() && latest.prompts.is_empty() {
            return skip("the server lists no resource and no prompt");
        }
        if self.change_by_use(&latest).await?.is_some()
            && let Some(method) = self.change_on_a_new_connection().await?
        {
            let why = format!(
                "`{method}` gave other items once resources and prompts had been fetched, \
                 on two connections"
            );
            self.findings.push(Finding::error(why));
        }
        Ok(())
    }

    async fn offer(&mut self) -> Result<Offer, Stop> {
        Ok(Offer {
            resources: self.items(&RESOURCES).await?,
            templates: self.items(&TEMPLATES).await?,
            prompts: self.items(&PROMPTS).await?,
        })
    }

    /// Fetches a few resources and prompts, and names a list that differs afterwards.
    async fn change_by_use(&mut self, before: &Offer) -> Result<Option<&'static str>, Stop> {
        let reads = sample_uris(&before.resources).map(read);
        for request in reads.chain(sample_prompts(&before.prompts).map(get_prompt)) {
            let name = request.name();
            if is_silence(&self.session.ask(request).await?) {
                return skip(format!("{name} got no reply"));
            }
        }
        Ok(before.changed_in(&self.offer().await?))
    }

    /// The same requests may change nothing the second time, so they are repeated from the start.
    async fn change_on_a_new_connection(&mut self) -> Result<Option<&'static str>, Stop> {
        let mut session = self.server.open(self.session.revision()).await?;
        let changed = Probe::new(&mut session, self.server)
            .change_of_settled_lists()
            .await;
        session.close().await;
        changed
    }

    async fn change_of_settled_lists(&mut self) -> Result<Option<&'static str>, Stop> {
        let first = self.offer().await?;
        if first.changed_in(&self.offer().await?).is_some() {
            return skip("the lists change by themselves");
        }
        self.change_by_use(&first).await
    }
}
