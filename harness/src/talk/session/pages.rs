//! Following a list through its pages.

use super::conversation::Session;
use super::deadline::Deadline;
use super::failure::{Cause, Failure};
use super::reply::Reply;
use super::request::Request;
use super::throttling::Retries;
use crate::base::json::{self, Json, json};
use crate::base::limits::{Limit, MESSAGE_BYTES, PAGES, TOOLS, VALUES, ValueCount};
use crate::base::text;
use crate::model::catalog::{Catalog, Listing};
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// A list with more values than this is asked for again, since it would take too much memory.
const MOST_KEPT_VALUES: usize = 10_000;

struct ListPage {
    items: Vec<Json>,
    /// An empty cursor is a cursor; only its absence ends the list.
    next_cursor: Option<String>,
    bytes: usize,
    held_up: Duration,
}

/// The pages before the current one.
#[derive(Default)]
struct Walk {
    /// Items wait as text, which is far smaller, in case the list never ends.
    items: Vec<Rc<str>>,
    /// The first so many of `items`, gathered only once a cursor has come twice.
    known: HashSet<Rc<str>>,
    known_count: usize,
    cursors: HashSet<String>,
    values: ValueCount,
    bytes: usize,
}

impl Session {
    /// Asks for the tool list anew.
    pub async fn list_tools(&mut self) -> Result<Arc<Listing>, Failure> {
        self.tools_mut().may_have_changed = false;
        self.tools_mut().has_changed = false;
        let tools = self.list("tools/list", "tools").await?;
        let server = self.identity();
        let listing = Arc::new(Listing::new(Catalog { server, tools }));
        self.tools_mut().history.note_list(&listing);
        self.tools_mut().listing = Some(Arc::clone(&listing));
        Ok(listing)
    }

    /// What [`Self::list`] last gave, unless a tool may have run since.
    pub fn last_list(&self, method: &str) -> Option<&[Json]> {
        let (calls, items) = self.last_lists.get(method)?;
        (*calls == self.calls()).then_some(items)
    }

    /// Whether [`Self::list`] has met a second page of this list.
    pub fn is_paged(&self, method: &str) -> bool {
        self.list_record.paged.contains(method)
    }

    /// What [`Self::list`] first gave in this session or one that it replaces, unless that was long.
    pub fn first_list(&self, method: &str) -> Option<&[Json]> {
        self.first_lists.get(method).map(Vec::as_slice)
    }

    /// The items under `key` on every page. The list has one timeout and one limit on size.
    pub async fn list(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        self.last_lists.remove(method);
        let items = self.all_pages(method, key).await;
        if !self.is_broken() {
            self.list_record.note(method, items.as_ref().err());
        }
        let items = items?;
        let is_short = items.iter().map(Json::size).sum::<usize>() <= MOST_KEPT_VALUES;
        // The tools are kept as a listing.
        if is_short && key != "tools" {
            let first = self.first_lists.entry(method.to_owned());
            first.or_insert_with(|| items.clone());
            let kept = (self.calls(), items.clone());
            self.last_lists.insert(method.to_owned(), kept);
        }
        Ok(items)
    }

    /// What was wrong with each list that failed at one time and came at another.
    pub fn take_list_lapses(&mut self) -> Vec<String> {
        self.list_record.take_lapses()
    }

    async fn all_pages(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Failure> {
        let mut deadline = Deadline::after(self.options.reply_timeout());
        let mut walk = Walk::default();
        let mut params = None;
        for pages_so_far in 0..PAGES.get() {
            let page = self.page(Request::new(method, params), key, deadline).await;
            let mut page = page.map_err(|failure| after_pages(failure, pages_so_far))?;
            deadline.postpone(page.held_up);
            walk.stop_at_a_circle(&mut page);
            walk.bytes += page.bytes;
            if walk.items.len() + page.items.len() > TOOLS.get() {
                return Err(goes_past(method, &TOOLS));
            }
            if walk.bytes > MESSAGE_BYTES.get() {
                return Err(goes_past(method, &MESSAGE_BYTES));
            }
            let values = page.items.iter().map(Json::size).sum();
            if walk.values.add(values, walk.bytes).is_err() {
                return Err(goes_past(method, &VALUES).with_cause(Cause::PastLimit));
            }
            let Some(cursor) = page.next_cursor else {
                let earlier = walk
                    .items
                    .into_iter()
                    .filter_map(|item| json::parse(&*item).ok());
                return Ok(earlier.chain(page.items).collect());
            };
            self.list_record.paged.insert(method.to_owned());
            params = Some(json!({"cursor": cursor}));
            walk.items
                .extend(page.items.iter().map(|item| Rc::from(item.compact())));
        }
        Err(goes_past(method, &PAGES))
    }

    /// Asks again after a rate limit or a cut stream, since that repeats no effect.
    /// The waits count as time that the reply was held up.
    async fn ask_patiently(
        &mut self,
        request: &Request,
        mut deadline: Deadline,
    ) -> Result<Reply, Failure> {
        let mut retries = Retries::ALL;
        let mut waited = Duration::ZERO;
        loop {
            let ticket = self.channel.send(request.clone(), deadline)?;
            let mut reply = match self.wait(ticket).await {
                Err(failure) if failure.is_cut => {
                    let ticket = self.channel.send(request.clone(), deadline)?;
                    self.wait(ticket).await?
                }
                reply => reply?,
            };
            let Some(wait) = retries.wait_after(request, &reply)? else {
                reply.held_up += waited;
                return Ok(reply);
            };
            self.idle(wait).await?;
            deadline.postpone(wait);
            waited += wait;
        }
    }

    async fn page(
        &mut self,
        request: Request,
        key: &str,
        deadline: Deadline,
    ) -> Result<ListPage, Failure> {
        let name = request.name();
        let reply = self.ask_patiently(&request, deadline).await?;
        if reply
            .result()
            .and_then(|result| result[key].as_array())
            .is_none()
        {
            let message = format!("{name} gave no list of {key}, but {}", reply.describe());
            return Err(Failure::new(Cause::Refused, message));
        }
        // The items are moved out, since a copy of a long list would double the memory.
        let mut result = Rc::unwrap_or_clone(reply.message)
            .remove("result")
            .unwrap_or_default();
        Ok(ListPage {
            items: match result.remove(key) {
                Some(Json::Array(items)) => items,
                _ => Vec::new(),
            },
            next_cursor: result["nextCursor"].as_str().map(str::to_owned),
            bytes: reply.bytes,
            held_up: reply.held_up,
        })
    }
}

impl Walk {
    /// A cursor may keep its text while the list advances, as a scroll id does. So the walk has
    /// gone round in a circle only if such a page also brings nothing new.
    fn stop_at_a_circle(&mut self, page: &mut ListPage) {
        let Some(cursor) = &page.next_cursor else {
            return;
        };
        if self.cursors.insert(cursor.clone()) {
            return;
        }
        self.known
            .extend(self.items[self.known_count..].iter().cloned());
        self.known_count = self.items.len();
        page.items
            .retain(|item| !self.known.contains(item.compact().as_str()));
        if page.items.is_empty() {
            page.next_cursor = None;
        }
    }
}

fn after_pages(mut failure: Failure, pages: usize) -> Failure {
    if matches!(failure.cause, Cause::Timeout | Cause::Refused) && pages > 0 {
        failure.message += &format!(", after {}", text::count(pages, "page"));
    }
    failure
}

fn goes_past(method: &str, limit: &Limit) -> Failure {
    Failure::new(
        Cause::Unreadable,
        format!("`{method}` goes on past {limit}"),
    )
}
