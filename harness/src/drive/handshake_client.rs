//! Whether a client that knows only the `initialize` handshake can connect.

use super::link::Link;
use crate::base::json::Json;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Failure, Opened};

/// For a server that was reached without a handshake.
pub(super) async fn speaks_initialize(link: &mut Link) -> Result<Outcome, Failure> {
    let (Some(server), Some(session)) = (link.server().cloned(), link.latest()) else {
        return Ok(Outcome::skip("needs a server"));
    };
    if session.opening()["supportedVersions"]
        .items()
        .iter()
        .any(is_legacy)
    {
        return Ok(Outcome::passed(1, "handshake"));
    }
    link.close().await;
    match server.try_open(Revision::NEWEST_LEGACY).await {
        Ok(Opened::Session(mut session)) => {
            session.close().await;
            Ok(Outcome::passed(1, "handshake"))
        }
        Err(failure) if failure.cause == Cause::Interrupted => Err(failure),
        Ok(Opened::NotSpoken(failure)) | Err(failure) => {
            let message = format!(
                "the server takes no `initialize` handshake: {}",
                failure.message
            );
            Ok(Finding::error(message).place("initialize").into())
        }
    }
}

fn is_legacy(version: &Json) -> bool {
    let revision = Revision::parse(version.as_str().unwrap_or_default());
    revision.is_ok_and(|revision| !revision.is_modern())
}
