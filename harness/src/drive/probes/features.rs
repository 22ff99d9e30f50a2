//! Tools, resources, prompts, completion and logging, as far as a server declares them.

use super::{INVALID_PARAMS, METHOD_NOT_FOUND, Outcome, Probe, Stop, UNKNOWN, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Request};
use std::collections::HashSet;

const RESOURCE_NOT_FOUND: i64 = -32002;
/// Reads may be slow or costly, so only the first few items of a list are tried.
const SAMPLES: usize = 3;
const LARGEST_READ: i64 = 1 << 20;

/// Each capability, the method that lists it, and the member that holds the items.
const LISTS: [(&str, &str, &str); 3] = [
    ("tools", "tools/list", "tools"),
    ("resources", "resources/list", "resources"),
    ("prompts", "prompts/list", "prompts"),
];

fn required_arguments(prompt: &Json) -> impl Iterator<Item = &Json> {
    prompt["arguments"]
        .items()
        .iter()
        .filter(|argument| argument["required"].as_bool() == Some(true))
}

fn completion(reference: Json, argument: &Json) -> Request {
    Request::new(
        "completion/complete",
        json!({"ref": reference, "argument": {"name": argument, "value": ""}}),
    )
}

impl Probe<'_> {
    /// Every item of a list. A refusal is a finding.
    async fn list(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Stop> {
        match self.pages(method, key).await {
            Ok(items) => Ok(items),
            Err(failure) if failure.cause == Cause::Refused => {
                self.findings
                    .push(Finding::error(failure.message).place(method));
                Ok(Vec::new())
            }
            Err(failure) => Err(failure.into()),
        }
    }

    /// The items of a list whose failure is another case's finding.
    async fn items(&mut self, capability: &str) -> Result<Vec<Json>, Stop> {
        if !self.session.declares(capability) {
            return Ok(Vec::new());
        }
        match self.pages(&format!("{capability}/list"), capability).await {
            Err(failure) if failure.cause == Cause::Refused => skip(failure.message),
            other => Ok(other?),
        }
    }

    pub async fn unknown_tool(&mut self) -> Outcome {
        if self
            .session
            .tools()
            .listing
            .as_ref()
            .is_some_and(|listing| listing.find(UNKNOWN).is_some())
        {
            return skip(format!("the server lists a tool called {UNKNOWN}"));
        }
        let reply = self.look_up(Request::call(UNKNOWN, json!({}))).await?;
        let level = if reply.success().is_some() {
            Level::Error
        } else {
            Level::Warning
        };
        self.judge_refusal(
            "A call to a tool that is not listed",
            &reply,
            INVALID_PARAMS,
            level,
        );
        Ok(())
    }

    pub async fn undeclared_features(&mut self) -> Outcome {
        let mut probes: Vec<_> = LISTS
            .map(|(capability, method, key)| (capability, Request::new(method, None), key))
            .into();
        if self.session.revision() >= Revision::V2025_03_26 {
            probes.push((
                "completions",
                completion(json!({"type": "ref/prompt", "name": UNKNOWN}), &json!("a")),
                "",
            ));
        }
        probes.retain(|(capability, ..)| !self.session.declares(capability));
        if probes.is_empty() {
            return skip("the server declares every feature");
        }
        self.spare_a_fragile_server()?;
        for (capability, request, key) in probes {
            let name = request.name();
            let reply = self.session.request(request.probe()).await?;
            // An empty list is a polite way to have nothing.
            if reply
                .result()
                .is_some_and(|result| !result[key].items().is_empty())
            {
                self.findings.push(Finding::error(format!(
                    "The server lists {capability} without declaring them"
                )));
            } else if key.is_empty() && !reply.message.is_null() {
                self.judge_refusal(
                    &format!("{name}, which is not declared,"),
                    &reply,
                    METHOD_NOT_FOUND,
                    Level::Warning,
                );
            }
        }
        Ok(())
    }

    pub async fn invalid_cursor(&mut self) -> Outcome {
        let Some((_, method, key)) = LISTS.into_iter().find(|list| self.session.declares(list.0))
        else {
            return skip("the server declares no list");
        };
        if method == "tools/list" && self.session.tools().listing.is_none() {
            return skip("`tools/list` fails with no cursor too");
        }
        let reply = self
            .look_up(Request::new(method, json!({"cursor": UNKNOWN})))
            .await?;
        if reply.code() == Some(INVALID_PARAMS) {
            return Ok(());
        }
        let first_page = self.session.request(Request::new(method, None)).await?;
        match first_page.result() {
            None => return skip(format!("`{method}` fails with no cursor too")),
            // A server that never gives a cursor has no invalid ones.
            Some(first)
                if first["nextCursor"].is_null()
                    && reply.result().is_some_and(|page| page[key] == first[key]) =>
            {
                return skip(format!("`{method}` has one page, and ignores cursors"));
            }
            Some(_) => self.judge_refusal(
                &format!("`{method}` with a made-up cursor"),
                &reply,
                INVALID_PARAMS,
                Level::Warning,
            ),
        }
        Ok(())
    }

    pub async fn stable_lists(&mut self) -> Outcome {
        if !self.session.declares("resources") && !self.session.declares("prompts") {
            return skip("the server declares neither resources nor prompts");
        }
        for (capability, key) in [("resources", "uri"), ("prompts", "name")] {
            let names = |items: Vec<Json>| {
                items
                    .iter()
                    .map(|item| item[key].compact())
                    .collect::<HashSet<_>>()
            };
            let mut lists = Vec::new();
            // A list may change over time, so only one that differs every time is blamed on the requests.
            while lists.len() < 3 && lists.windows(2).all(|pair: &[_]| pair[0] != pair[1]) {
                lists.push(names(self.items(capability).await?));
            }
            if lists.windows(2).all(|pair| pair[0] != pair[1]) {
                self.findings.push(Finding::error(format!(
                    "`{capability}/list` gave other {capability} each time it was asked"
                )));
            }
        }
        Ok(())
    }

    pub async fn resources(&mut self) -> Outcome {
        let resources = self.list("resources/list", "resources").await?;
        let small = resources.iter().filter(|resource| {
            resource["size"]
                .as_i64()
                .is_none_or(|size| size <= LARGEST_READ)
        });
        for uri in small
            .filter_map(|resource| resource["uri"].as_str())
            .take(SAMPLES)
        {
            let what = format!("`resources/read` of the listed {}", text::clip(uri, 120));
            self.expect_usable(&what, Request::new("resources/read", json!({"uri": uri})))
                .await?;
        }
        // Templates are optional, so a refusal is no fault. The watchers judge what comes.
        match self
            .pages("resources/templates/list", "resourceTemplates")
            .await
        {
            Err(failure) if !matches!(failure.cause, Cause::Refused | Cause::Transport) => {
                Err(failure.into())
            }
            _ => Ok(()),
        }
    }

    /// Something listed may be gone or need input by now, so an error is only a warning.
    async fn expect_usable(&mut self, what: &str, request: Request) -> Outcome {
        const MISSING_CAPABILITY: i64 = -32021;
        self.unless_it_hung(&request.name())?;
        let probe = self.session.transport() == Transport::Http;
        let reply = match self.session.request(Request { probe, ..request }).await {
            Err(Failure {
                cause: Cause::Refused,
                ..
            }) => return Ok(()),
            other => other?,
        };
        if reply.result().is_none() && reply.code() != Some(MISSING_CAPABILITY) {
            self.report(Level::Warning, what, &reply, "a result");
        }
        Ok(())
    }

    pub async fn unknown_resource(&mut self) -> Outcome {
        let reply = self
            .look_up(Request::new(
                "resources/read",
                json!({"uri": format!("{UNKNOWN}://resource")}),
            ))
            .await?;
        let code = if self.is_modern() {
            INVALID_PARAMS
        } else {
            RESOURCE_NOT_FOUND
        };
        self.judge_refusal(
            "`resources/read` of an unknown URI",
            &reply,
            code,
            self.must_since_modern(),
        );
        Ok(())
    }

    pub async fn resource_subscription(&mut self) -> Outcome {
        let resources = self.items("resources").await?;
        let Some(uri) = resources
            .iter()
            .find_map(|resource| resource["uri"].as_str())
        else {
            return skip("the server lists no resource");
        };
        for method in ["resources/subscribe", "resources/unsubscribe"] {
            let what = format!("`{method}` for a listed resource");
            self.expect_result(
                &what,
                Request::new(method, json!({"uri": uri})),
                Level::Warning,
            )
            .await?;
        }
        Ok(())
    }

    pub async fn prompts(&mut self) -> Outcome {
        let prompts = self.list("prompts/list", "prompts").await?;
        let plain = prompts
            .iter()
            .filter(|prompt| required_arguments(prompt).next().is_none());
        for name in plain
            .filter_map(|prompt| prompt["name"].as_str())
            .take(SAMPLES)
        {
            let what = format!(
                "`prompts/get` of {}, which requires no argument,",
                text::clip(name, 120)
            );
            self.expect_usable(
                &what,
                Request::new("prompts/get", json!({"name": name, "arguments": {}})),
            )
            .await?;
        }
        Ok(())
    }

    pub async fn prompt_errors(&mut self) -> Outcome {
        let prompts = self.items("prompts").await?;
        let demanding = prompts
            .iter()
            .find(|prompt| required_arguments(prompt).next().is_some());
        let lacking =
            demanding.map(|prompt| ("without a required argument", prompt["name"].clone()));
        for (fault, name) in [("of an unknown prompt", json!(UNKNOWN))]
            .into_iter()
            .chain(lacking)
        {
            let reply = self
                .look_up(Request::new(
                    "prompts/get",
                    json!({"name": name, "arguments": {}}),
                ))
                .await?;
            self.judge_refusal(
                &format!("`prompts/get` {fault}"),
                &reply,
                INVALID_PARAMS,
                Level::Warning,
            );
        }
        Ok(())
    }

    pub async fn completion(&mut self) -> Outcome {
        let prompts = self.items("prompts").await?;
        let Some(prompt) = prompts
            .iter()
            .find(|prompt| !prompt["arguments"].items().is_empty())
        else {
            return skip("the server lists no prompt with an argument");
        };
        let request = completion(
            json!({"type": "ref/prompt", "name": &prompt["name"]}),
            &prompt["arguments"][0]["name"],
        );
        self.expect_usable(
            "`completion/complete` for an argument of a listed prompt",
            request,
        )
        .await
    }

    pub async fn completion_errors(&mut self) -> Outcome {
        let reply = self
            .look_up(completion(
                json!({"type": "ref/prompt", "name": UNKNOWN}),
                &json!("a"),
            ))
            .await?;
        self.judge_refusal(
            "`completion/complete` for an unknown prompt",
            &reply,
            INVALID_PARAMS,
            Level::Warning,
        );
        Ok(())
    }

    pub async fn log_levels(&mut self) -> Outcome {
        let modern = self.is_modern();
        let at = |level: &str| match modern {
            true => Request::new(
                "server/discover",
                json!({"_meta": {"io.modelcontextprotocol/logLevel": level}}),
            ),
            false => Request::new("logging/setLevel", json!({"level": level})),
        };
        if self.spare_a_fragile_server().is_ok() {
            self.expect_refusal(
                "An unknown log level",
                at(UNKNOWN),
                INVALID_PARAMS,
                Level::Warning,
            )
            .await?;
        }
        self.expect_result("The log level `info`", at("info"), Level::Warning)
            .await
    }

    /// Opens and cancels a subscription, whose messages the watchers judge.
    pub async fn listen(&mut self) -> Outcome {
        let declared = LISTS
            .iter()
            .find(|list| self.session.declares(&format!("{}.listChanged", list.0)));
        let Some((capability, ..)) = declared else {
            return skip("the server declares no `listChanged`");
        };
        let ticket = self
            .session
            .listen(json!({(format!("{capability}ListChanged")): true}))
            .await?;
        if !self.session.is_acknowledged() {
            let reply = self
                .session
                .reply_so_far(ticket)
                .cloned()
                .unwrap_or_default();
            // Notifications of changes are only a SHOULD, so turning the whole request down breaks no MUST.
            let level = if reply.error().is_some() {
                Level::Warning
            } else {
                Level::Error
            };
            self.report(
                level,
                "`subscriptions/listen`",
                &reply,
                "an acknowledgement",
            );
        }
        self.session.cancel(ticket).await?;
        Ok(self.session.settle().await?)
    }
}
