//! Following a list through its pages.

use super::waiting::Deadline;
use super::{Cause, Failure, Request, Session};
use crate::base::json::{Json, json};
use crate::base::limits::{MESSAGE_BYTES, PAGES, TOOLS};
use crate::base::text;
use crate::model::catalog::Listing;
use crate::model::catalog::{Catalog, Identity};
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Debug, Default)]
pub(crate) struct Pages {
    pub items: Vec<Json>,
    /// The cursor at which the walk stopped, because the server had given it before.
    pub repeated_cursor: Option<String>,
}

impl Session {
    pub fn identity(&self) -> Identity {
        let stated = self
            .opening
            .get("serverInfo")
            .unwrap_or(&self.opening["_meta"]["io.modelcontextprotocol/serverInfo"]);
        Identity {
            protocols: vec![self.revision],
            ..Identity::from_json(stated)
        }
    }

    /// Asks for the tool list anew.
    pub async fn list_tools(&mut self) -> Result<Arc<Listing>, Failure> {
        (self.called_since_listing, self.list_changed) = (false, false);
        let pages = self.pages("tools/list", "tools").await?;
        let listing = Listing::new(Catalog {
            server: self.identity(),
            tools: pages.items,
        });
        let listing = Arc::new(listing);
        self.history.note_list(&listing);
        Ok(Arc::clone(self.listing.insert(listing)))
    }

    /// The items under `key` on every page. The whole list shares one timeout and one limit on size.
    pub async fn pages(&mut self, method: &str, key: &str) -> Result<Pages, Failure> {
        let deadline = Deadline::after(self.options.timeout);
        let past = |what: String| {
            Failure::new(Cause::Unreadable, format!("`{method}` goes on past {what}"))
        };
        let (mut pages, mut cursors, mut params, mut bytes) =
            (Pages::default(), HashSet::new(), None, 0);
        // Pages wait as text, which is far smaller, in case the list never ends.
        let (mut earlier, mut count) = (Vec::<String>::new(), 0);
        for page in 0..PAGES.get() {
            let ticket = self.send(&Request::new(method, params.take()))?;
            let reply = self
                .wait_until(ticket, deadline)
                .await
                .map_err(|failure| match failure.cause {
                    Cause::Timeout if page > 0 => Failure {
                        message: format!(
                            "{}, after {}",
                            failure.message,
                            text::count(page, "page")
                        ),
                        ..failure
                    },
                    _ => failure,
                })?;
            if reply
                .result()
                .and_then(|result| result[key].as_array())
                .is_none()
            {
                return Err(Failure::new(
                    Cause::Refused,
                    format!("`{method}` gave no list of {key}, but {}", reply.describe()),
                ));
            }
            bytes += reply.bytes;
            let mut result = Rc::unwrap_or_clone(reply.message)
                .remove("result")
                .unwrap_or_default();
            let Some(Json::Array(mut items)) = result.remove(key) else {
                continue;
            };
            // An empty cursor is a cursor; only its absence ends the list.
            let cursor = result["nextCursor"].as_str();
            if cursor.is_some_and(|cursor| !cursors.insert(cursor.to_owned())) {
                let known: HashSet<&String> = earlier.iter().collect();
                items.retain(|item| !known.contains(&item.compact()));
                pages.repeated_cursor = cursor.map(str::to_owned);
            }
            count += items.len();
            match cursor {
                _ if count > TOOLS.get() => return Err(past(TOOLS.to_string())),
                _ if bytes > MESSAGE_BYTES.get() => return Err(past(MESSAGE_BYTES.to_string())),
                Some(cursor) if pages.repeated_cursor.is_none() => {
                    params = Some(json!({"cursor": cursor}));
                    earlier.extend(items.iter().map(Json::compact));
                }
                _ => {
                    pages.items = earlier
                        .into_iter()
                        .filter_map(|item| crate::base::json::parse(item).ok())
                        .chain(items)
                        .collect();
                    return Ok(pages);
                }
            }
        }
        Err(past(PAGES.to_string()))
    }
}
