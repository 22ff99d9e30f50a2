//! The header `MCP-Protocol-Version`: unknown, missing, or at odds with the body.

use super::forms::{initialize, needless_reply, with_meta};
use super::http_status::{BAD_REQUEST, level_of_verb};
use super::made_up::{PAST_VERSION, UNKNOWN_VERSIONS, malformed_versions};
use super::probe::{Form, Probe, Probed, Stop, with_header};
use crate::model::error_codes::{HEADER_MISMATCH, INVALID_PARAMS};
use crate::model::finding::Level;
use crate::model::revision::Revision;
use crate::talk::session::{Failure, Reply, Request, VERSION_KEY};
use crate::talk::wire::VERSION_HEADER;

pub(super) fn with_version_header(request: Request, version: &str) -> Form {
    let flaw = format!("with MCP-Protocol-Version: {version}");
    Form::flawed(&flaw, request.header(VERSION_HEADER, Some(version)))
}

/// A server may read the header only up to its first comma.
fn in_a_list(version: &str) -> String {
    format!("{version}, {PAST_VERSION}")
}

impl Probe<'_> {
    pub async fn http_version_header(&mut self) -> Probed {
        let control = self.control().await?;
        let mut forms = Vec::new();
        let malformed = malformed_versions(self.session.revision());
        let malformed = malformed.iter().map(String::as_str);
        for version in UNKNOWN_VERSIONS.into_iter().chain(malformed) {
            forms.push(with_version_header(control.clone(), version));
        }
        let listed = in_a_list(self.session.revision().as_str());
        forms.push(with_version_header(control.clone(), &listed));
        for request in self
            .every_method()
            .into_iter()
            .skip(1)
            .chain(self.every_notification())
        {
            forms.push(with_version_header(request, PAST_VERSION));
        }
        forms.push(with_version_header(control.clone(), PAST_VERSION).capitalized());
        self.expect_statuses(forms, BAD_REQUEST, Level::Error)
            .await?;
        if self.has_found() {
            return Ok(());
        }
        let posted = needless_reply().header(VERSION_HEADER, Some(PAST_VERSION));
        if let Some(reply) = self.acceptance_of(posted).await? {
            let what = format!("A reply with MCP-Protocol-Version: {PAST_VERSION}");
            self.judge_status(&what, &reply, BAD_REQUEST, Level::Error);
        }
        for verb in self.spare_verbs().await? {
            let Form { what, request } = with_version_header(verb.clone(), PAST_VERSION);
            let level = level_of_verb(&verb);
            if let Some(reply) = self.wrong_status(request, verb, BAD_REQUEST).await? {
                self.judge_status(&what, &reply, BAD_REQUEST, level);
            }
        }
        if self.has_found() {
            return Ok(());
        }
        self.doubtful_version_headers(&control).await?;
        self.capitalized_names(vec![control]).await
    }

    /// Some HTTP libraries cannot tell an empty header from none. And a server may read the messages
    /// of a revision that it does not offer. So these only warn.
    async fn doubtful_version_headers(&mut self, control: &Request) -> Probed {
        let empty = control.clone().header(VERSION_HEADER, Some(""));
        let mut forms = vec![Form::flawed("with an empty MCP-Protocol-Version", empty)];
        if self.server.discovery.borrow().refusal().is_some() {
            let newest = Revision::NEWEST.as_str();
            let flaw =
                format!("with MCP-Protocol-Version: {newest}, which the server does not speak,");
            let request = control.clone().header(VERSION_HEADER, Some(newest));
            forms.push(Form::flawed(&flaw, request));
        }
        for Form { what, request } in forms {
            let reply = self.exchange(request).await?;
            if reply.result().is_some() {
                self.judge_status(&what, &reply, BAD_REQUEST, Level::Warning);
            }
        }
        Ok(())
    }

    /// In 2026-07-28. An empty header may pass for none, so it counts only where none is refused.
    pub async fn empty_version_header(&mut self) -> Result<Option<Form>, Failure> {
        let with = |version| Request::cheapest(Revision::NEWEST).header(VERSION_HEADER, version);
        let is_needed = self.session.ask(with(None)).await?.result().is_none();
        Ok(is_needed.then(|| Form::flawed("with an empty MCP-Protocol-Version", with(Some("")))))
    }

    /// Only a server of a revision that had no such header may serve a request without it.
    pub async fn no_version_beside_a_handshake(&mut self) -> Probed {
        let Some((what, reply)) = self.first_served_without_version().await? else {
            return Ok(());
        };
        for early in [Revision::V2025_03_26, Revision::V2024_11_05] {
            let opened = self.ask_for_session(initialize(early.as_str())).await?;
            let agreed = opened.message["result"]["protocolVersion"].as_str();
            if agreed.is_some_and(|agreed| agreed < Revision::V2025_06_18.as_str()) {
                return Ok(());
            }
        }
        self.judge_refusal(&what, &reply, HEADER_MISMATCH, Level::Error);
        Ok(())
    }

    /// An unknown name counts as served if it gets the error that it gets with the header.
    async fn first_served_without_version(&mut self) -> Result<Option<(String, Reply)>, Stop> {
        for control in self.every_method() {
            let flawed = control.clone().header(VERSION_HEADER, None);
            let Form { what, request } = Form::flawed("with no MCP-Protocol-Version", flawed);
            let reply = self.ask(&what, request).await?;
            let is_served = reply.is_served()
                || (reply.code() == Some(INVALID_PARAMS)
                    && !control.is_subscription()
                    && self.session.ask(control).await?.error() == reply.error());
            if is_served {
                return Ok(Some((what, reply)));
            }
        }
        Ok(None)
    }

    /// A server may compare header and body only where it does not know one of the versions.
    pub fn known_versions_at_odds(&self) -> Vec<Form> {
        let (older, own) = (
            Revision::NEWEST_LEGACY.as_str(),
            self.session.revision().as_str(),
        );
        let form = |request: Request, in_header: &str, in_body: &str| {
            let request = with_meta(request, VERSION_KEY, Some(in_body));
            let mut form = with_version_header(request, in_header);
            form.what += &format!(", and {in_body} in its body,");
            form
        };
        let mut forms = vec![form(self.harmless(), older, own)];
        // A server may compare only the start of either.
        let longer = format!("{own}-draft");
        let shorter = own.rsplit_once('-').unwrap_or_default().0;
        let listed = in_a_list(own);
        forms.extend([&longer, shorter, &listed].map(|near| form(self.harmless(), near, own)));
        let plain = self.plain_requests().into_iter().take(2);
        forms.extend(plain.map(|request| form(request, own, older)));
        forms
    }

    pub fn other_version_in_body(&self) -> Vec<Form> {
        let mut requests = Vec::new();
        for request in self.every_method() {
            requests.push(with_meta(request, VERSION_KEY, Some(PAST_VERSION)));
        }
        let flaw = "with another version in its body than in MCP-Protocol-Version";
        with_header(
            &requests,
            flaw,
            VERSION_HEADER,
            Some(self.session.revision().as_str()),
        )
    }
}
