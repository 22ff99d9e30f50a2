//! The `_meta` of a request in 2026-07-28: its version, capabilities and client.

use super::client_capabilities::with_capabilities;
use super::forms::{with_meta, with_meta_value};
use super::http_status::BAD_REQUEST;
use super::made_up::{FUTURE_VERSION, UNKNOWN_VERSIONS, malformed_versions};
use super::probe::{Form, Probe, Probed};
use crate::base::json::{Json, json};
use crate::model::error_codes::{
    INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, UNSUPPORTED_VERSION,
};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{
    CLIENT_CAPABILITIES_KEY, CLIENT_INFO_KEY, Cause, Content, Failure, Opened, Reply, Request,
    VERSION_KEY,
};
use crate::talk::wire::VERSION_HEADER;

pub(super) const CALL_WITHOUT_META: &str =
    "`tools/call` without `_meta`, which got the error for an unknown tool";

fn in_version(request: Request, version: &str) -> Form {
    let flaw = format!("in the version {version}, after valid ones,");
    Form::flawed(&flaw, with_meta(request, VERSION_KEY, Some(version)))
}

/// A server may take such a value for "nothing to check". Over HTTP its header is the valid one.
fn with_no_version_text(request: Request, value: Json) -> Form {
    let flaw = format!("with {} for `{VERSION_KEY}`", value.compact());
    let mut request = with_meta_value(request, VERSION_KEY, value);
    // Its error may quote the value, and so break its own schema through no fault of the server.
    request.is_foreign = true;
    Form::flawed(
        &flaw,
        request.header(VERSION_HEADER, Some(Revision::NEWEST.as_str())),
    )
}

fn without(request: Request, key: &str) -> Form {
    Form::flawed(&format!("without `{key}`"), with_meta(request, key, None))
}

/// The request as an older client sends it.
fn without_meta(request: &Request) -> Form {
    let flaw = match request.content {
        Content::Request { params: None, .. } => "with no `params`",
        _ => "with no `_meta`",
    };
    let bare = Request {
        bare: true,
        ..request.clone()
    };
    Form::flawed(flaw, bare)
}

impl Probe<'_> {
    pub async fn unsupported_version(&mut self) -> Probed {
        for version in UNKNOWN_VERSIONS {
            let Form { what, request } = in_version(self.harmless(), version);
            let reply = self.ask(&what, request).await?;
            self.judge_version_refusal(&what, &reply);
            if self.has_found() {
                return Ok(());
            }
        }
        // What is no date may be refused as a bad parameter, so any error will do.
        for version in malformed_versions(self.session.revision()) {
            let Form { what, request } = in_version(self.harmless(), &version);
            let reply = self.ask(&what, request).await?;
            if !reply.message["result"].is_null() {
                self.judge_version_refusal(&what, &reply);
                return Ok(());
            }
        }
        for value in ["".into(), Json::Null, json!(20_260_728)] {
            let Form { what, request } = with_no_version_text(self.harmless(), value);
            let reply = self.ask(&what, request).await?;
            if !reply.message["result"].is_null() {
                self.report(Level::Error, &what, &reply, "an error");
                return Ok(());
            }
        }
        for request in self.every_method().into_iter().skip(1) {
            let Form { what, request } = in_version(request, FUTURE_VERSION);
            let reply = self.ask(&what, request).await?;
            if reply.code() != Some(METHOD_NOT_FOUND) {
                self.judge_version_refusal(&what, &reply);
            }
            if self.has_found() {
                return Ok(());
            }
        }
        self.unlisted_revision().await
    }

    /// A server may take every version that its SDK knows, whatever it lists. Its list may leave out
    /// those with a handshake, so a new connection shows whether it speaks the oldest that it took.
    async fn unlisted_revision(&mut self) -> Probed {
        let listed = self.session.opening()["supportedVersions"].clone();
        for revision in Revision::ALL.into_iter().rev() {
            if revision.is_modern() || listed.items().contains(&revision.as_str().into()) {
                continue;
            }
            let Form { what, mut request } = in_version(self.harmless(), revision.as_str());
            request.is_foreign = true;
            let reply = self.session.request(request.probe()).await?;
            if reply.result().is_some() {
                if self.lacks_handshake_for(revision).await {
                    self.judge_version_refusal(&what, &reply);
                }
                break;
            }
        }
        Ok(())
    }

    fn judge_version_refusal(&mut self, what: &str, reply: &Reply) {
        self.judge_refusal(what, reply, UNSUPPORTED_VERSION, Level::Error);
        let data = &reply.message["error"]["data"];
        let in_use = self.session.revision();
        let names_it = data["supported"].items().contains(&in_use.as_str().into());
        if reply.code() == Some(UNSUPPORTED_VERSION) && !names_it {
            let why = format!("{what} was refused without naming {in_use} as supported");
            self.findings
                .push(Finding::error(why).excerpt(data.compact()));
        }
    }

    pub async fn request_meta(&mut self) -> Probed {
        let mut requests = self.every_method();
        // An unknown name gets -32602 with or without `_meta`, so listed ones are tried too.
        let after_plain = self.plain_requests().len();
        let listed = self.listed_requests().await?;
        let with_results = after_plain + listed.len();
        requests.splice(after_plain..after_plain, listed);
        requests.extend(self.requests_with_arguments());
        // `server/discover` exists in no older revision, and over HTTP a header names the version.
        let is_http = self.session.transport() == Transport::Http;
        let (unmistakable, ambiguous) = requests.split_at(if is_http { requests.len() } else { 1 });
        self.expect_required(VERSION_KEY, unmistakable).await?;
        self.expect_meta(unmistakable).await?;
        let requires_version = !self.has_found();
        self.expect_required(CLIENT_CAPABILITIES_KEY, &requests)
            .await?;
        let mut served = requests[..with_results].to_vec();
        served.extend(self.listed_repeatable_call());
        let words = format!("without the optional `{CLIENT_INFO_KEY}`");
        self.expect_served_alike(served, &words, |request, _| {
            with_meta(request, CLIENT_INFO_KEY, None)
        })
        .await?;
        for value in [Json::Null, "none".into()] {
            if !self.has_found() {
                self.odd_capabilities(value).await?;
            }
        }
        self.requests_with_capabilities().await?;
        for request in requests[..after_plain].iter().take(2) {
            self.expect_required_after_capabilities(request).await?;
        }
        if requires_version && !self.lists_a_handshake() {
            self.expect_version_on_stdio(ambiguous).await?;
        }
        if !is_http && !self.has_found() {
            self.expect_version_on_subscription().await?;
        }
        match requests.iter().find(|request| request.tool().is_some()) {
            Some(call) if !self.has_found() => self.note_if_refused_alike(call).await,
            _ => Ok(()),
        }
    }

    /// A server may keep only capabilities that are not empty.
    async fn expect_required_after_capabilities(&mut self, request: &Request) -> Probed {
        if self.has_found() {
            return Ok(());
        }
        self.session.ask(with_capabilities(request.clone())).await?;
        let flaw = format!("without `{CLIENT_CAPABILITIES_KEY}`, after one that declared some,");
        let Form { what, request } = Form::flawed(
            &flaw,
            with_meta(request.clone(), CLIENT_CAPABILITIES_KEY, None),
        );
        let reply = self.ask(&what, request).await?;
        if reply.is_served() {
            self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Error);
        }
        Ok(())
    }

    /// No listed tool may be called, and an unknown one gets -32602 with or without `_meta`.
    async fn note_if_refused_alike(&mut self, call: &Request) -> Probed {
        let flawed = with_meta(call.clone(), CLIENT_CAPABILITIES_KEY, None);
        let flawed = self.session.ask(flawed).await?;
        let sound = self.session.ask(call.clone()).await?;
        if flawed.error() == sound.error() && flawed.status() == sound.status() {
            self.unproven.push(CALL_WITHOUT_META);
        }
        Ok(())
    }

    /// A server may read what is no object as "no capabilities", so this only warns.
    async fn odd_capabilities(&mut self, value: Json) -> Probed {
        let request = with_meta_value(self.harmless(), CLIENT_CAPABILITIES_KEY, value.clone());
        let flaw = format!("with {} for `{CLIENT_CAPABILITIES_KEY}`", value.compact());
        let Form { what, request } = Form::flawed(&flaw, request);
        let reply = self.ask(&what, request).await?;
        if reply.result().is_some() {
            self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Warning);
        }
        Ok(())
    }

    /// No older revision has this method. The older side of a server may give any error for it.
    async fn expect_version_on_subscription(&mut self) -> Probed {
        let Some(subscription) = self.subscription() else {
            return Ok(());
        };
        let bare = without_meta(&subscription);
        for Form { what, mut request } in [without(subscription, VERSION_KEY), bare] {
            request.is_foreign = true;
            let reply = self.ask(&what, request).await?;
            if reply.is_served() {
                self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Error);
                break;
            }
        }
        Ok(())
    }

    /// A server that also has a handshake may take a request without a version for an older one.
    async fn expect_version_on_stdio(&mut self, requests: &[Request]) -> Probed {
        for request in requests {
            let mut flawed = with_meta(request.clone(), VERSION_KEY, None).probe();
            flawed.is_foreign = true;
            let reply = self.session.request(flawed).await?;
            if matches!(reply.code(), Some(INVALID_PARAMS | METHOD_NOT_FOUND)) {
                continue;
            }
            if self.new_connection_refuses_handshake().await {
                self.expect_required(VERSION_KEY, requests).await?;
            }
            return Ok(());
        }
        for request in requests.iter().filter(|request| !request.is_subscription()) {
            let mut flawed = without_meta(request).request.probe();
            flawed.is_foreign = true;
            let reply = self.session.request(flawed).await?;
            if reply.code().is_some_and(|code| code != INTERNAL_ERROR) {
                continue;
            }
            if self.new_connection_refuses_handshake().await {
                self.expect_meta(requests).await?;
            }
            break;
        }
        Ok(())
    }

    /// A parser may refuse these before the server sees them, so any error but an internal one will do.
    async fn expect_meta(&mut self, requests: &[Request]) -> Probed {
        for control in requests {
            if self.has_found() {
                break;
            }
            let Form { what, request } = without_meta(control);
            let reply = self.ask(&what, request).await?;
            let has_stumbled = (reply.code() == Some(INTERNAL_ERROR) || reply.is_breakdown())
                && !control.is_subscription()
                && self.session.ask(control.clone()).await?.result().is_some();
            if reply.is_served() || has_stumbled {
                self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Error);
            }
        }
        Ok(())
    }

    async fn new_connection_refuses_handshake(&self) -> bool {
        self.handshake_on_new_connection(Revision::NEWEST_LEGACY)
            .await
            .is_ok_and(|agreed| agreed.is_none())
    }

    async fn lacks_handshake_for(&self, revision: Revision) -> bool {
        self.handshake_on_new_connection(revision)
            .await
            .is_ok_and(|agreed| agreed != Some(revision))
    }

    /// The revision that the server agrees to, or none if it refuses. The process in use may be tied
    /// to its era, and would be spoilt by a handshake if it is not.
    async fn handshake_on_new_connection(
        &self,
        offer: Revision,
    ) -> Result<Option<Revision>, Failure> {
        match self.server.try_open(offer).await? {
            Opened::NotSpoken(failure) if failure.cause == Cause::Refused => Ok(None),
            Opened::NotSpoken(failure) => Err(failure),
            Opened::Session(mut session) => {
                session.close().await;
                Ok(Some(session.revision()))
            }
        }
    }

    async fn expect_required(&mut self, key: &str, requests: &[Request]) -> Probed {
        let found_before = self.findings.len();
        for (index, request) in requests.iter().enumerate() {
            let Form { what, request } = without(request.clone(), key);
            let reply = self.ask(&what, request).await?;
            match reply.code() {
                Some(INVALID_PARAMS) => self.judge_status(&what, &reply, BAD_REQUEST, Level::Error),
                Some(METHOD_NOT_FOUND) if index > 0 => {}
                _ => self.judge_refusal(&what, &reply, INVALID_PARAMS, Level::Error),
            }
            if self.findings.len() > found_before {
                break;
            }
        }
        Ok(())
    }
}
