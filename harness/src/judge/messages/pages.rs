//! The pages of a list: they must agree with each other, and come to an end.

use super::fingerprint::{Fingerprint, MOST_REMEMBERED};
use super::log::FindingLog;
use super::requests::Asked;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use std::collections::{HashMap, HashSet};

/// The client's latest walk through each list.
#[derive(Default)]
pub(super) struct ListWalks {
    by_method: HashMap<String, ListWalk>,
}

/// The pages of one list, since its first.
#[derive(Default)]
struct ListWalk {
    cursors: HashSet<Fingerprint>,
    items: HashSet<Fingerprint>,
    next_cursor: Option<Fingerprint>,
    /// That of the first page.
    cache_scope: Option<String>,
}

impl ListWalks {
    pub fn see_page(
        &mut self,
        asked: &Asked,
        page: &Json,
        revision: Revision,
        log: &mut FindingLog,
    ) {
        log.mark_exercised(MessageCheck::Pagination);
        let method = asked.method.as_str();
        let cache_scope = if revision.is_modern() {
            page["cacheScope"].as_str()
        } else {
            None
        };
        let walk = self.by_method.entry(method.to_owned()).or_default();
        match cursor_in(&asked.params["cursor"]) {
            None => {
                *walk = ListWalk {
                    cache_scope: cache_scope.map(str::to_owned),
                    ..ListWalk::default()
                };
            }
            Some(cursor) if walk.next_cursor == Some(cursor) => {}
            // A cursor that the last page did not give is no part of this walk.
            Some(_) => return,
        }
        if walk.cache_scope.as_deref() != cache_scope {
            let why = format!("The pages of {method} differ in their `cacheScope`");
            let finding = Finding::error(why).at("/cacheScope").place(method);
            log.report(MessageCheck::CacheHints, finding);
        }
        walk.next_cursor = cursor_in(&page["nextCursor"]);
        // A cursor may keep its text while the list advances, as that of a scroll does.
        let has_advanced = walk.note_items(page);
        if let Some(cursor) = walk.next_cursor
            && !walk.cursors.insert(cursor)
            && !has_advanced
        {
            let cursor = text::brief(&page["nextCursor"]);
            let why = format!("{method} gave the cursor {cursor} twice, so the list never ends");
            let finding = Finding::error(why)
                .kind("repeated-cursor")
                .at("/nextCursor")
                .place(method);
            log.report(MessageCheck::Pagination, finding);
        }
    }
}

impl ListWalk {
    /// Remembers the items of a page that has a successor, and tells whether any is new.
    fn note_items(&mut self, page: &Json) -> bool {
        if self.next_cursor.is_none() || self.items.len() >= MOST_REMEMBERED {
            return true;
        }
        let known = self.items.len();
        let items = page.members().flat_map(|(_, member)| member.items());
        self.items.extend(items.map(Fingerprint::of));
        self.items.len() > known
    }
}

fn cursor_in(member: &Json) -> Option<Fingerprint> {
    member.as_str().map(|_| Fingerprint::of(member))
}
