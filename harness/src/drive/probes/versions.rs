//! The `_meta` of a request in 2026-07-28: its version, capabilities and client.

use super::forms::with_meta;
use super::http_status::BAD_REQUEST;
use super::made_up::{FUTURE_VERSION, NO_DATE_VERSION, UNKNOWN_VERSIONS};
use super::probe::{Form, Probe, Probed};
use crate::model::error_codes::{INVALID_PARAMS, METHOD_NOT_FOUND, UNSUPPORTED_VERSION};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{CLIENT_CAPABILITIES_KEY, CLIENT_INFO_KEY, Reply, Request, VERSION_KEY};

fn in_version(request: Request, version: &str) -> Form {
    let flaw = format!("in the version {version}, after valid ones,");
    Form::flawed(&flaw, with_meta(request, VERSION_KEY, Some(version)))
}

fn without(request: Request, key: &str) -> Form {
    Form::flawed(&format!("without `{key}`"), with_meta(request, key, None))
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
        let Form { what, request } = in_version(self.harmless(), NO_DATE_VERSION);
        let reply = self.ask(&what, request).await?;
        if !reply.message["result"].is_null() {
            self.judge_version_refusal(&what, &reply);
            return Ok(());
        }
        for request in self.every_method().into_iter().skip(1) {
            let Form { what, request } = in_version(request, FUTURE_VERSION);
            let reply = self.ask(&what, request).await?;
            if reply.code() != Some(METHOD_NOT_FOUND) {
                self.judge_version_refusal(&what, &reply);
            }
            if self.has_found() {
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
        requests.splice(after_plain..after_plain, self.listed_requests().await?);
        // On stdio, a server of both eras may take a list without a version for an older request.
        // `server/discover` exists in no older revision, and over HTTP a header names the version.
        let unmistakable = if self.session.transport() == Transport::Http {
            &requests[..]
        } else {
            &requests[..1]
        };
        self.expect_required(VERSION_KEY, unmistakable).await?;
        self.expect_required(CLIENT_CAPABILITIES_KEY, &requests)
            .await?;
        self.expect_optional(CLIENT_INFO_KEY, &requests[..after_plain])
            .await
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

    async fn expect_optional(&mut self, key: &str, requests: &[Request]) -> Probed {
        for control in requests {
            let flaw = format!("without the optional `{key}`");
            let Form { what, request } = Form::flawed(&flaw, with_meta(control.clone(), key, None));
            let reply = self.ask(&what, request).await?;
            if reply.result().is_none()
                && self.session.ask(control.clone()).await?.result().is_some()
            {
                self.report(Level::Error, &what, &reply, "a result");
                break;
            }
        }
        Ok(())
    }
}
