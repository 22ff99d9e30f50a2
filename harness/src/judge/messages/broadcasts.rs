//! One message must go out on one stream only.
//!
//! A notification has no id, so a copy looks like a second notification that says the same. It
//! counts as a copy only if it comes about as often on the GET stream as on those of requests,
//! and it takes several copies to fail.

use super::fingerprint::{Fingerprint, MOST_REMEMBERED};
use super::log::{FindingLog, LONGEST_QUOTE};
use super::streams::MessageStream;
use crate::base::json::Json;
use crate::base::text;
use crate::case::check::MessageCheck;
use crate::model::finding::{Finding, Level};
use indexmap::IndexMap;

/// This many copies of notifications with content of their own, such as a log's, are no accident.
const CONVINCING_COPIES: usize = 2;
/// Notices of a change all look alike, so it takes more of them.
const CONVINCING_NOTICES: usize = 3;

#[derive(Default)]
pub(super) struct Broadcasts {
    has_standalone_stream: bool,
    sightings: IndexMap<Fingerprint, Sightings>,
    /// Whether each of the server's requests came on the GET stream.
    requests: IndexMap<Fingerprint, bool>,
}

/// How often one notification came.
struct Sightings {
    method: String,
    on_standalone: usize,
    on_requests: usize,
}

impl Sightings {
    /// The counts may differ by one, where a stream opened or closed between two copies.
    fn copies(&self) -> usize {
        if self.on_standalone.abs_diff(self.on_requests) <= 1 {
            self.on_standalone.min(self.on_requests)
        } else {
            0
        }
    }

    fn is_notice(&self) -> bool {
        self.method.ends_with("/list_changed") || self.method.ends_with("/updated")
    }
}

impl Broadcasts {
    pub fn note_standalone_stream(&mut self) {
        self.has_standalone_stream = true;
    }

    pub fn see(&mut self, method: &str, notification: &Json, stream: MessageStream<'_>) {
        if self.sightings.len() >= MOST_REMEMBERED || matches!(stream, MessageStream::Shared) {
            return;
        }
        let sightings = self
            .sightings
            .entry(Fingerprint::of(notification))
            .or_insert_with(|| Sightings {
                method: text::clip(method, LONGEST_QUOTE),
                on_standalone: 0,
                on_requests: 0,
            });
        if matches!(stream, MessageStream::Standalone) {
            sightings.on_standalone += 1;
        } else {
            sightings.on_requests += 1;
        }
    }

    /// Whether this request of the server's has come before, on the other kind of stream.
    /// It has an id, so that is no accident.
    pub fn is_copy_of_request(
        &mut self,
        request: &Json,
        stream: MessageStream<'_>,
        log: &mut FindingLog,
    ) -> bool {
        if self.requests.len() >= MOST_REMEMBERED || matches!(stream, MessageStream::Shared) {
            return false;
        }
        let is_standalone = matches!(stream, MessageStream::Standalone);
        let earlier = self
            .requests
            .insert(Fingerprint::of(request), is_standalone);
        let is_copy = earlier == Some(!is_standalone);
        if is_copy {
            let why = "The same request came on the GET stream and on a request's stream";
            let finding = Finding::error(why).excerpt(text::brief(request));
            log.report(MessageCheck::HttpOneStream, finding);
        }
        is_copy
    }

    pub fn settle(&mut self, log: &mut FindingLog) {
        if self.has_standalone_stream && !self.sightings.is_empty() {
            log.mark_exercised(MessageCheck::HttpOneStream);
        }
        let (notices, others): (Vec<_>, Vec<_>) = std::mem::take(&mut self.sightings)
            .into_values()
            .filter(|sightings| sightings.copies() > 0)
            .partition(Sightings::is_notice);
        if all_copies(&notices) >= CONVINCING_NOTICES {
            report(&notices, Level::Error, log);
        }
        if all_copies(&others) >= CONVINCING_COPIES {
            report(&others, Level::Error, log);
        } else {
            report(&others, Level::Warning, log);
        }
    }
}

fn all_copies(copied: &[Sightings]) -> usize {
    copied.iter().map(Sightings::copies).sum()
}

fn report(copied: &[Sightings], level: Level, log: &mut FindingLog) {
    for Sightings { method, .. } in copied {
        let why = format!("The same {method} came on the GET stream and on a request's stream");
        let finding = Finding::new(level, why).place(method);
        log.report(MessageCheck::HttpOneStream, finding);
    }
}
