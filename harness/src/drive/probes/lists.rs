//! The lists of tools, resources and prompts: their items, and whether they are declared and paged.

use super::forms::{
    LISTS, ListKind, PROMPTS, RESOURCES, TASKS, TEMPLATES, TOOLS, get_prompt, is_required, read,
    read_under_a_template,
};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, skip};
use crate::base::json::{Json, json};
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure, Request};
use std::collections::HashSet;

/// Reads may be slow or costly, so only the first few items of a list are tried.
pub(super) const SAMPLES: usize = 3;
const MOST_READS: usize = 10;
const LARGEST_READ: i64 = 1 << 20;
const UNLISTED: &str = "some requests for a listed resource or prompt, whose list did not come";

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

    pub async fn items_if_given(&mut self, list: &ListKind) -> Result<Option<Vec<Json>>, Stop> {
        if !self.session.declares(list.capability) {
            return Ok(None);
        }
        match self.pages(list.method, list.key).await {
            Err(failure) if self.is_refusal(&failure) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    /// Requests for what the server has named: a resource, a prompt, a read under a template, a
    /// completion, and the second page of each list that has one.
    pub async fn listed_requests(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = self.listed_contents().await?;
        requests.extend(self.further_listed_requests().await?);
        Ok(requests)
    }

    /// As [`Self::listed_requests`]. A list that cannot be had is the finding of another case.
    pub async fn listed_requests_if_given(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = self.listed_contents_if_given().await?;
        match self.further_listed_requests().await {
            Err(_) if !self.session.is_broken() => self.unproven.push(UNLISTED),
            further => requests.extend(further?),
        }
        Ok(requests)
    }

    async fn further_listed_requests(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = Vec::from_iter(read_under_a_template(&self.items(&TEMPLATES).await?));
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
            self.unproven.push(UNLISTED);
        }
        Ok(listed)
    }

    async fn second_pages(&mut self) -> Result<Vec<Request>, Stop> {
        let mut requests = Vec::new();
        let mut lists = self.declared_lists();
        lists.retain(|list| self.session.is_paged(list.method));
        for list in lists {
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
        // No other revision has tasks in its core.
        if self.session.revision() == Revision::V2025_11_25 && !self.session.declares("tasks") {
            undeclared.push(&TASKS);
        }
        let lacks_completions = self.session.revision() >= Revision::V2025_03_26
            && !self.session.declares("completions");
        let lacks_logging = self.is_modern() && !self.session.declares("logging");
        if undeclared.is_empty() && !lacks_completions && !lacks_logging {
            return skip("the server declares every feature");
        }
        self.spare_a_fragile_server()?;
        for list in undeclared {
            let mut request = list.first_page();
            // To most servers it is an unknown method, whose answer another case judges.
            request.is_foreign = list.method == TASKS.method;
            let reply = self.ask_for_undeclared(request).await?;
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
        if reply.is_silence() {
            self.report_silence(&what, &reply);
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
}
