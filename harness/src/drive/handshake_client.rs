//! Whether a client that knows only the `initialize` handshake can connect.

use super::Context;
use crate::base::json::Json;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::revision::Revision;
use crate::talk::session::{Cause, EXIT_PATIENCE, Failure, Opened};
use std::rc::Rc;

/// For a server that was reached without a handshake: whether it also takes one.
pub(super) async fn speaks_initialize(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    let advertised = context.link.latest().map_or(&[][..], |session| {
        session.opening["supportedVersions"].items()
    });
    let is_legacy = |name: &Json| {
        name.as_str()
            .and_then(|name| Revision::parse(name).ok())
            .is_some_and(|revision| !revision.is_modern())
    };
    let is_advertised = advertised.iter().any(is_legacy);
    let Some(server) = context
        .link
        .server()
        .filter(|_| !is_advertised)
        .map(Rc::clone)
    else {
        return Ok(Outcome::default());
    };
    context.link.close(EXIT_PATIENCE).await;
    match server.try_open(Revision::NEWEST_LEGACY).await {
        Ok(Opened::Session(mut session)) => {
            session.close(EXIT_PATIENCE).await;
            Ok(Outcome::default())
        }
        Err(failure) if failure.cause == Cause::Interrupted => Err(failure),
        Ok(Opened::NotSpoken(failure)) | Err(failure) => Ok(Finding::error(format!(
            "the server takes no `initialize` handshake: {}",
            failure.message
        ))
        .place("initialize")
        .into()),
    }
}
