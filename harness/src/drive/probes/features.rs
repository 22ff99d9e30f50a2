//! Tools, resources and prompts, as far as a server declares them.

use super::forms::{
    ListKind, PROMPTS, RESOURCES, TEMPLATES, get_prompt, read, with_every_argument,
    with_made_up_arguments, with_text_token,
};
use super::lists::{SAMPLES, requires_an_argument, sample_prompts, sample_uris};
use super::made_up::{INHERITED, UNKNOWN, UNKNOWN_URI};
use super::probe::{Form, Probe, Probed, QUOTED_CHARACTERS, Stop, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::drive::samples::Sample;
use crate::model::error_codes::{
    INTERNAL_ERROR, INVALID_PARAMS, MISSING_CAPABILITY, RESOURCE_NOT_FOUND,
};
use crate::model::finding::{Finding, Level};
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Request};

impl Probe<'_> {
    pub async fn unknown_tool(&mut self) -> Probed {
        if self.lists_tool(UNKNOWN) {
            return skip(format!("the server lists a tool called {UNKNOWN}"));
        }
        let with_arguments = Request::call(UNKNOWN, json!({}));
        let without = Request::new("tools/call", json!({"name": UNKNOWN}));
        let what = "A call to a tool that is not listed";
        let reply = self.ask(what, with_arguments).await?;
        let level = if reply.success().is_some() {
            Level::Error
        } else {
            Level::Warning
        };
        self.judge_refusal(what, &reply, INVALID_PARAMS, level);
        if reply.success().is_some() {
            return Ok(());
        }
        let mut forms = vec![Form::new(
            "A call with no `arguments` to a tool that is not listed",
            without,
        )];
        forms.push(Form::new(
            "A call with an argument to a tool that is not listed",
            Request::call(UNKNOWN, json!({"text": "a"})),
        ));
        forms.push(Form::new(
            "A call with a string as its progress token, to a tool that is not listed,",
            with_text_token(Request::call(UNKNOWN, json!({}))),
        ));
        if self.session.tools().listing.is_some() && !self.lists_tool(INHERITED) {
            let what = format!("A call to the unlisted tool `{INHERITED}`");
            forms.push(Form::new(what, Request::call(INHERITED, json!({}))));
        }
        // A server may refuse these for another reason, so the code tells nothing.
        for Form { what, request } in forms {
            let reply = self.ask(&what, request).await?;
            if reply.success().is_some() {
                self.report(Level::Error, &what, &reply, "an error");
                break;
            }
        }
        Ok(())
    }

    /// Every item of a declared list. A refusal is a finding.
    pub async fn declared_items(&mut self, list: &ListKind) -> Result<Vec<Json>, Stop> {
        match self.pages(list.method, list.key).await {
            Err(failure) if failure.cause == Cause::Refused => {
                let finding = Finding::new(self.must_since_modern(), &failure.message);
                self.findings.push(finding.place(list.method));
                Ok(Vec::new())
            }
            other => Ok(other?),
        }
    }

    /// Something listed may have gone, or need input, so an error is only a warning.
    /// Gives whether its contents were seen.
    pub async fn expect_usable(&mut self, what: &str, request: Request) -> Result<bool, Stop> {
        self.unless_it_hung(&request.name())?;
        let probe = self.session.transport() == Transport::Http;
        let first = Request {
            probe,
            is_owed: probe,
            ..request.clone()
        };
        let mut outcome = self.session.request_past_breakdown(first).await;
        // A probe is not followed through its rounds.
        if outcome
            .as_ref()
            .is_ok_and(|reply| reply.request_for_input().is_some())
        {
            outcome = self.session.request(request).await;
        }
        let reply = match outcome {
            // It asked for input, which no probe gives.
            Err(failure) if failure.cause == Cause::Refused => return Ok(false),
            other => other?,
        };
        if reply.is_silence() {
            self.report_silence(what, &reply);
        } else if reply.result().is_none() && reply.code() != Some(MISSING_CAPABILITY) {
            self.report(Level::Warning, what, &reply, "a result");
        }
        Ok(reply.result().is_some())
    }

    /// The usual request has an integer as its progress token.
    async fn expect_usable_with_any_token(&mut self, what: &str, usual: Request) -> Probed {
        let without = Request {
            is_without_token: true,
            ..usual.clone()
        };
        self.expect_usable_with("no progress token", what, without)
            .await?;
        self.expect_usable_with(
            "a string as its progress token",
            what,
            with_text_token(usual),
        )
        .await
    }

    /// For a request that was served without this `difference`.
    async fn expect_usable_with(
        &mut self,
        difference: &str,
        what: &str,
        request: Request,
    ) -> Probed {
        let what = format!("{what}, with {difference},");
        match self.expect_usable(&what, request).await {
            Err(Stop::Failed(failure)) => Err(failure.of_request_with(difference).into()),
            other => other.map(drop),
        }
    }

    pub async fn resources(&mut self) -> Probed {
        let resources = self.declared_items(&RESOURCES).await?;
        let mut fetched = 0;
        for uri in sample_uris(&resources) {
            let what = format!(
                "`resources/read` of the listed {}",
                text::clip(uri, QUOTED_CHARACTERS)
            );
            let is_served = self.expect_usable(&what, read(uri)).await?;
            if is_served && fetched == 0 {
                self.expect_usable_with_any_token(&what, read(uri)).await?;
            }
            fetched += usize::from(is_served);
        }
        self.sample = Sample::of("resource", fetched, resources.len());
        self.template_list().await
    }

    /// Templates are optional, so a refusal is no fault. Silence is, and a breakdown hides them.
    async fn template_list(&mut self) -> Probed {
        let failure = match self.pages(TEMPLATES.method, TEMPLATES.key).await {
            Err(failure) if self.is_refusal(&failure) => failure,
            other => return Ok(other.map(drop)?),
        };
        let request = TEMPLATES.first_page();
        let first = self.ask(&request.name(), request).await?;
        let has_more = first
            .result()
            .is_some_and(|page| !page["nextCursor"].is_null());
        let has_broken_down = first.code() == Some(INTERNAL_ERROR)
            || first.status().is_some_and(|status| status >= 500);
        if has_more || has_broken_down {
            self.findings
                .push(Finding::warning(&failure.message).place(TEMPLATES.method));
        }
        Ok(())
    }

    pub fn code_for_unknown_resource(&self) -> i64 {
        if self.is_modern() {
            INVALID_PARAMS
        } else {
            RESOURCE_NOT_FOUND
        }
    }

    pub async fn unknown_resource(&mut self) -> Probed {
        let code = self.code_for_unknown_resource();
        let level = self.must_since_modern();
        let unknown = Form::new("`resources/read` of an unknown URI", read(UNKNOWN_URI));
        self.expect_refusals(vec![unknown], code, level).await?;
        for uri in self.uris_beside_listed_ones().await? {
            if self.has_found() {
                break;
            }
            let what = format!(
                "`resources/read` of the unlisted {}",
                text::clip(&uri, QUOTED_CHARACTERS)
            );
            let reply = self.ask(&what, read(&uri)).await?;
            // A server may serve more than it lists.
            let is_found = reply
                .result()
                .is_some_and(|result| result["contents"].as_array() != Some(&[]));
            // A URI of another form than the listed ones may be refused as ill-formed.
            let is_excused = is_bare(&uri) && reply.error().is_some();
            if !is_found && !is_excused {
                self.judge_refusal(&what, &reply, code, level);
            }
        }
        if !self.has_found() {
            self.unknown_under_templates().await?;
        }
        if self.spare_a_fragile_server().is_ok() {
            let what = "`resources/read` of text that is no URI";
            let reply = self.ask(what, read("mcp-conform not a URI")).await?;
            if reply.result().is_some() {
                self.report(Level::Error, what, &reply, "an error");
            }
        }
        Ok(())
    }

    /// An unknown URI in each scheme that the server has, but for those that a template may cover,
    /// or that the server might fetch from the web.
    async fn uris_beside_listed_ones(&mut self) -> Result<Vec<String>, Stop> {
        let resources = self.items(&RESOURCES).await?;
        let mut schemes = Vec::new();
        let mut uris = Vec::new();
        for listed in sample_uris(&resources) {
            let scheme = listed.split(':').next().unwrap_or_default();
            if schemes.contains(&scheme) || scheme.starts_with("http") {
                continue;
            }
            let mut candidates = vec![format!("{listed}-{UNKNOWN}")];
            // In a `file` URI, that place names a host.
            candidates.extend((scheme != "file").then(|| format!("{scheme}://{UNKNOWN}")));
            let templates = self.items(&TEMPLATES).await?;
            let may_be_covered = |uri: &String| {
                templates
                    .iter()
                    .filter_map(|template| template["uriTemplate"].as_str()?.split('{').next())
                    .any(|start| uri.starts_with(start))
            };
            if let Some(uri) = candidates.into_iter().find(|uri| !may_be_covered(uri)) {
                schemes.push(scheme);
                uris.push(uri);
            }
        }
        Ok(uris)
    }

    pub async fn resource_subscription(&mut self) -> Probed {
        let resources = self.items(&RESOURCES).await?;
        let Some(uri) = resources
            .iter()
            .find_map(|resource| resource["uri"].as_str())
        else {
            return skip("the server lists no resource");
        };
        for method in ["resources/subscribe", "resources/unsubscribe"] {
            let what = format!("`{method}` for a listed resource");
            let request = Request::new(method, json!({"uri": uri}));
            self.expect_result(&what, request, Level::Warning).await?;
        }
        Ok(())
    }

    pub async fn prompts(&mut self) -> Probed {
        let prompts = self.declared_items(&PROMPTS).await?;
        let mut fetched = 0;
        for name in sample_prompts(&prompts) {
            let quoted = text::clip(name, QUOTED_CHARACTERS);
            let what = format!("`prompts/get` of {quoted}, which requires no argument,");
            let is_served = self.expect_usable(&what, get_prompt(name)).await?;
            if is_served && fetched == 0 {
                let what = format!("`prompts/get` of {quoted}");
                self.expect_usable_with_any_token(&what, get_prompt(name))
                    .await?;
                let bare = Request::new("prompts/get", json!({"name": name}));
                self.expect_usable_with("no `arguments`", &what, bare)
                    .await?;
            }
            fetched += usize::from(is_served);
        }

        let demanding = prompts.iter().filter(|prompt| requires_an_argument(prompt));
        for prompt in demanding.take(SAMPLES) {
            self.sample = Sample::of("prompt", fetched, prompts.len());
            let request = with_made_up_arguments(prompt);
            fetched += usize::from(self.fetch_made_up(prompt, request).await?);
        }
        self.sample = Sample::of("prompt", fetched, prompts.len());
        let fuller = prompts
            .iter()
            .filter_map(|prompt| Some((prompt, with_every_argument(prompt)?)));
        for (prompt, request) in fuller.take(SAMPLES) {
            self.fetch_made_up(prompt, request).await?;
        }
        Ok(())
    }

    /// Whether a result came, which the watchers judge. The server may refuse a made-up value.
    async fn fetch_made_up(&mut self, prompt: &Json, request: Request) -> Result<bool, Stop> {
        match self.session.request_past_breakdown(request.owed()).await {
            Err(failure) if failure.cause != Cause::Refused => Err(failure.into()),
            // The value may have sent it on a long search, so this is no proof.
            Ok(reply) if reply.is_silence() => {
                let name = text::brief(&prompt["name"]);
                let what = format!("`prompts/get` of {name} with made-up arguments");
                self.report(Level::Warning, &what, &reply, "a reply");
                Err(Stop::Silence)
            }
            Ok(reply) => Ok(reply.result().is_some() && reply.request_for_input().is_none()),
            Err(_) => Ok(false),
        }
    }

    pub async fn prompt_errors(&mut self) -> Probed {
        let prompts = self.items(&PROMPTS).await?;
        let unknown = Form::new("`prompts/get` of an unknown prompt", get_prompt(UNKNOWN));
        self.expect_refusals(vec![unknown], INVALID_PARAMS, Level::Warning)
            .await?;
        let demanding = prompts.iter().find(|prompt| requires_an_argument(prompt));
        let Some(name) = demanding.and_then(|prompt| prompt["name"].as_str()) else {
            return Ok(());
        };
        let no_arguments = Request::new("prompts/get", json!({"name": name}));
        let forms = vec![
            Form::new(
                "`prompts/get` without a required argument",
                get_prompt(name),
            ),
            Form::new(
                "`prompts/get` with no `arguments`, where one is required,",
                no_arguments,
            ),
        ];
        self.expect_refusals(forms, INVALID_PARAMS, Level::Warning)
            .await
    }
}

/// Whether it has nothing but a scheme and the made-up name.
fn is_bare(uri: &str) -> bool {
    uri.split_once("://")
        .is_some_and(|(_, rest)| rest == UNKNOWN)
}
