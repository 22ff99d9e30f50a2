//! What `initialize` gets: with an unknown version, and from a server that has no handshake.

use super::client_capabilities::{capable_initialize, refusal_of_capabilities};
use super::forms::{initialize, initialized};
use super::made_up::{PAST_VERSION, UNKNOWN_VERSIONS};
use super::probe::{Probe, Probed, Stop, skip, untested};
use crate::base::json::Json;
use crate::base::text;
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Reply, Request};

/// The specification's own example of a version that is refused.
const NO_DATE: &str = "1.0.0";
const CAPABLE: &str = "`initialize` with capabilities and an optional `_meta`";
/// The rules of either era may hold for them.
const AFTER_HANDSHAKE: &str =
    "the notifications and requests of a 2026-07-28 process once it had accepted `initialize`";
const OFFERS: [&str; 4] = [
    UNKNOWN_VERSIONS[0],
    UNKNOWN_VERSIONS[1],
    UNKNOWN_VERSIONS[2],
    NO_DATE,
];

impl Probe<'_> {
    pub async fn version_negotiation(&mut self) -> Probed {
        if self.session.transport() == Transport::Http {
            return self.negotiate_in_new_sessions().await;
        }
        // A second handshake on this connection saves starting the server again.
        let in_use = self.session.revision().as_str();
        let capable = self.ask_again(capable_initialize(in_use, false)).await?;
        for version in OFFERS {
            let Some(reply) = self.initialize_again(version).await? else {
                if version == NO_DATE {
                    break;
                }
                return self.negotiate_on_new_processes().await;
            };
            self.judge_counter_offer(version, &reply);
            if self.has_found() {
                break;
            }
        }
        if capable.is_none() && !self.has_found() {
            if self.session.transport() == Transport::Stdio {
                self.capabilities_on_new_process(in_use).await?;
            } else {
                // Many servers of HTTP+SSE lose their first client to a second.
                self.unproven.push(CAPABLE);
            }
        }
        // A server that these have brought down is not to die in the next case.
        if self.session.is_broken() {
            return Ok(());
        }
        match self.session.settle().await {
            Err(failure) if failure.cause != Cause::Crash => Err(failure.into()),
            _ => Ok(()),
        }
    }

    async fn negotiate_in_new_sessions(&mut self) -> Probed {
        for version in OFFERS {
            self.delete_spare_sessions().await?;
            let reply = self.ask_for_session(initialize(version)).await?;
            if reply.result().is_none() {
                if version == NO_DATE {
                    break;
                }
                let known = initialize(self.session.revision().as_str());
                if self.ask_for_session(known).await?.result().is_none() {
                    return untested("the server refuses a second client, whatever its version");
                }
            }
            self.judge_counter_offer(version, &reply);
            if self.has_found() {
                return Ok(());
            }
        }
        self.capabilities_in_new_session().await
    }

    async fn capabilities_in_new_session(&mut self) -> Probed {
        self.delete_spare_sessions().await?;
        let in_use = self.session.revision().as_str();
        let reply = self
            .ask_for_session(capable_initialize(in_use, true))
            .await?;
        if reply.result().is_some() {
            return Ok(());
        }
        if self
            .ask_for_session(initialize(in_use))
            .await?
            .result()
            .is_some()
        {
            let got = format!("got {}", reply.describe());
            self.findings.push(refusal_of_capabilities(CAPABLE, &got));
        } else {
            self.unproven.push(CAPABLE);
        }
        Ok(())
    }

    async fn initialize_again(&mut self, version: &str) -> Result<Option<Reply>, Stop> {
        let reply = self.ask_again(initialize(version)).await?;
        if reply.is_some() {
            // A handshake that is left half done makes some servers die of the next request.
            self.session.request(initialized()).await?;
        }
        Ok(reply)
    }

    /// None if the server takes no second `initialize`. It need not, since no client sends one.
    async fn ask_again(&mut self, initialize: Request) -> Result<Option<Reply>, Stop> {
        if self.session.is_broken() {
            return Ok(None);
        }
        match self.session.ask(initialize).await {
            Err(failure) if failure.cause == Cause::Crash => Ok(None),
            other => Ok(Some(other?).filter(|reply| reply.result().is_some())),
        }
    }

    async fn negotiate_on_new_processes(&mut self) -> Probed {
        if self.session.transport() != Transport::Stdio {
            return untested("the server takes no second `initialize`");
        }
        for version in OFFERS.into_iter().filter(|offer| *offer != PAST_VERSION) {
            let reply = self.offer_to_new_process(version).await?;
            if version != NO_DATE || reply.result().is_some() {
                self.judge_counter_offer(version, &reply);
            }
            if self.has_found() {
                return Ok(());
            }
        }
        // One process serves to try both, as long as it gives a result.
        let reply = self.capabilities_on_new_process(PAST_VERSION).await?;
        self.judge_counter_offer(PAST_VERSION, &reply);
        Ok(())
    }

    /// The reply to an offer with capabilities or, if that is no result, to one without.
    async fn capabilities_on_new_process(&mut self, version: &str) -> Result<Reply, Stop> {
        let got = match self.on_new_process(capable_initialize(version, true)).await {
            Ok(reply) if reply.result().is_some() => return Ok(reply),
            Ok(reply) => format!("got {}", reply.describe()),
            Err(failure) if failure.cause.is_blameless() => return Err(failure.into()),
            Err(failure) => format!("failed ({})", failure.message),
        };
        let plain = self.offer_to_new_process(version).await?;
        if plain.result().is_some() {
            self.findings.push(refusal_of_capabilities(CAPABLE, &got));
        }
        Ok(plain)
    }

    async fn offer_to_new_process(&self, version: &str) -> Result<Reply, Stop> {
        match self.on_new_process(initialize(version)).await {
            // The cause may be a lock or a port that the first process holds.
            Err(failure) if failure.cause == Cause::Crash => untested(format!(
                "a second process gave no answer: {}",
                failure.message
            )),
            reply => Ok(reply?),
        }
    }

    async fn on_new_process(&self, mut request: Request) -> Result<Reply, Failure> {
        request.timeout = Some(self.server.options.start_timeout);
        let declared = request
            .params_mut()
            .map(|params| params["capabilities"].clone());
        let declared = declared.unwrap_or_default();
        let mut session = self
            .server
            .connect_unopened(self.session.revision(), &declared)
            .await?;
        let answered = session.request(request).await;
        session.close().await;
        answered
    }

    fn judge_counter_offer(&mut self, version: &str, reply: &Reply) {
        let what = format!("`initialize` with the version {version}");
        let Some(result) = reply.result() else {
            // The specification requires a counter-offer, but also shows this error as an example.
            let level = if reply.code() == Some(INVALID_PARAMS) {
                Level::Warning
            } else {
                Level::Error
            };
            return self.report(level, &what, reply, "a version that the server supports");
        };
        let offered = &result["protocolVersion"];
        let answered = format!("{what} was answered with {}", text::brief(offered));
        let offered = offered.as_str().unwrap_or_default();
        let in_use = self.session.revision();
        if UNKNOWN_VERSIONS.contains(&offered) || !looks_like_a_date(offered) {
            let why = format!("{answered}, which is no version of the protocol");
            self.findings.push(Finding::error(why));
        } else if Revision::parse(offered).is_ok_and(|offered| offered < in_use) {
            let why = format!("{answered}, although the server also speaks {in_use}");
            self.findings.push(Finding::warning(why));
        } else if Revision::parse(offered).is_ok_and(Revision::is_modern) {
            let why = format!("{answered}, which has no handshake; offer {in_use}");
            self.findings.push(Finding::warning(why));
        }
    }

    pub fn lists_a_handshake(&self) -> bool {
        let supported = self.session.opening()["supportedVersions"].items();
        supported.iter().any(has_handshake)
    }

    /// The refusal of `initialize`. A server that also has a handshake, listed or not, gives none.
    pub async fn refused_handshake(&mut self) -> Result<Option<Reply>, Stop> {
        if self.lists_a_handshake() {
            return Ok(None);
        }
        let reply = self
            .ask_for_session(initialize(Revision::NEWEST_LEGACY.as_str()))
            .await?;
        if reply.result().is_none() {
            return Ok(Some(reply));
        }
        if self.session.transport() == Transport::Stdio {
            self.unproven.push(AFTER_HANDSHAKE);
        }
        Ok(None)
    }

    /// As [`Self::refused_handshake`], for a rule that holds only without a handshake.
    pub async fn require_no_handshake(&mut self) -> Result<Reply, Stop> {
        match self.refused_handshake().await? {
            Some(refusal) => Ok(refusal),
            None => skip("the server also speaks a revision with a handshake"),
        }
    }

    pub async fn initialize_refusal(&mut self) -> Probed {
        let reply = self.require_no_handshake().await?;
        let revision = self.session.revision().as_str();
        if !reply.message.compact().contains(revision) {
            let due = format!("an error that names {revision}");
            self.report(Level::Warning, "`initialize`", &reply, &due);
        }
        Ok(())
    }
}

fn has_handshake(version: &Json) -> bool {
    version
        .as_str()
        .is_some_and(|version| version <= Revision::NEWEST_LEGACY.as_str())
}

/// The harness does not know every version: some SDKs have one from before the first revision.
fn looks_like_a_date(version: &str) -> bool {
    version.split('-').map(str::len).eq([4, 2, 2])
}
