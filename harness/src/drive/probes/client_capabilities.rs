//! A client that declares capabilities, as real ones do. All other probes declare none.

use super::forms::{
    ListKind, PROMPTS, RESOURCES, TEMPLATES, get_prompt, initialize, read, read_under_a_template,
    with_made_up_arguments, with_meta_value,
};
use super::lists::{SAMPLES, requires_an_argument, sample_prompts, sample_uris};
use super::made_up::UNKNOWN;
use super::params::optional_meta;
use super::probe::{Form, Probe, Probed};
use crate::base::json::{Json, json};
use crate::model::finding::Finding;
use crate::talk::session::{CLIENT_CAPABILITIES_KEY, Request};

const FLAW: &str = "from a client that declares capabilities";

/// The set is open, so some of these are made up.
fn many_capabilities() -> Json {
    json!({
        "roots": {},
        "sampling": {"tools": {}},
        "elicitation": {"form": {}, "url": {}},
        "tasks": {"list": {}, "cancel": {}, "requests": {"sampling": {"createMessage": {}}}},
        "experimental": {(UNKNOWN): {}},
        "extensions": {"invalid.mcp-conform/no-such-name": {}},
        (UNKNOWN): {}
    })
}

/// A server may take one capability for all, or for all of its modes.
fn few_capabilities() -> [Json; 5] {
    [
        json!({"roots": {}}),
        json!({"sampling": {}}),
        json!({"elicitation": {}}),
        json!({"elicitation": {"form": {}}}),
        json!({"elicitation": {"url": {}}}),
    ]
}

pub(super) fn with_capabilities(request: Request) -> Request {
    with_meta_value(request, CLIENT_CAPABILITIES_KEY, many_capabilities())
}

/// With an optional `_meta` too.
/// Without `roots` where the session is in use: a server may ask for them at once, unprompted.
pub(super) fn capable_initialize(version: &str, with_roots: bool) -> Request {
    let mut capabilities = many_capabilities();
    if !with_roots {
        capabilities.remove("roots");
    }
    let mut request = initialize(version);
    if let Some(params) = request.params_mut() {
        params.set("capabilities", capabilities);
        params.set("_meta", optional_meta(json!("mcp-conform-initialize")));
    }
    request
}

/// For a request that is served once its capabilities are left out. `got` starts with a verb.
pub(super) fn refusal_of_capabilities(what: &str, got: &str) -> Finding {
    Finding::error(format!("{what} {got}, and a result without them"))
        .detail("declared", many_capabilities().compact())
        .fix("Pass over the capabilities, their members and the keys of `_meta` that you do not know.")
}

impl Probe<'_> {
    /// In 2026-07-28. A request that gets a question is sent again with few capabilities and none, and the
    /// watchers judge whether it is still asked.
    pub async fn requests_with_capabilities(&mut self) -> Probed {
        let resources = self.items(&RESOURCES).await?;
        let prompts = self.items(&PROMPTS).await?;
        let mut controls = vec![self.harmless()];
        controls.extend(self.short_lists().into_iter().map(ListKind::first_page));
        controls.extend(self.listed_completion().await?);
        controls.extend(sample_uris(&resources).take(1).map(read));
        controls.extend(sample_prompts(&prompts).map(get_prompt));
        let demanding = prompts.iter().filter(|prompt| requires_an_argument(prompt));
        controls.extend(demanding.take(SAMPLES).map(with_made_up_arguments));
        controls.extend(read_under_a_template(&self.items(&TEMPLATES).await?));
        for control in controls {
            self.unless_it_hung(&control.name())?;
            let Form { what, request } = Form::flawed(FLAW, with_capabilities(control.clone()));
            // Made-up arguments may start a long search, so silence counts only beside a result.
            let reply = self.session.request(request.owed()).await?;
            if reply.result().is_some() && reply.request_for_input().is_none() {
                continue;
            }
            if reply.request_for_input().is_some() {
                // A server may keep what the last request declared.
                self.session.ask(control.clone()).await?;
                for some in few_capabilities() {
                    let request = with_meta_value(control.clone(), CLIENT_CAPABILITIES_KEY, some);
                    self.session.ask(request).await?;
                }
            }
            let usual = self.session.request(control.owed()).await?;
            if reply.result().is_none() && usual.result().is_some() {
                let got = format!("got {}", reply.describe());
                self.findings.push(refusal_of_capabilities(&what, &got));
                break;
            }
            // Each further silence would cost another timeout.
            if usual.is_silence() {
                self.unproven
                    .push("some fetches from a client with capabilities, since one got no reply");
                break;
            }
        }
        Ok(())
    }
}
