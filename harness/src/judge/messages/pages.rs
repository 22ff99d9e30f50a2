//! The pages of a list: they must agree with each other, and come to an end.

use super::log::FindingLog;
use super::requests::Asked;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use foldhash::quality::FixedState;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

/// The client's latest walk through each list.
#[derive(Default)]
pub(super) struct ListWalks {
    by_method: HashMap<String, ListWalk>,
}

/// The pages of one list, since its first. Cursors are kept as hashes, since they may be long.
#[derive(Default)]
struct ListWalk {
    cursors: HashSet<u64>,
    next_cursor: Option<u64>,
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
        match asked.params["cursor"].as_str() {
            None => {
                *walk = ListWalk {
                    cache_scope: cache_scope.map(str::to_owned),
                    ..ListWalk::default()
                };
            }
            Some(cursor) if walk.next_cursor == Some(hash(cursor)) => {}
            // A cursor that the last page did not give is no part of this walk.
            Some(_) => return,
        }
        if walk.cache_scope.as_deref() != cache_scope {
            let why = format!("The pages of {method} differ in their `cacheScope`");
            let finding = Finding::error(why).at("/cacheScope").place(method);
            log.report(MessageCheck::CacheHints, finding);
        }
        walk.next_cursor = page["nextCursor"].as_str().map(hash);
        if let Some(cursor) = walk.next_cursor
            && !walk.cursors.insert(cursor)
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

fn hash(cursor: &str) -> u64 {
    FixedState::default().hash_one(cursor)
}
