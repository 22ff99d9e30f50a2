//! Tools, resources, prompts, completion and logging, as far as a server declares them.

use super::codes::{INVALID_PARAMS, MISSING_CAPABILITY, RESOURCE_NOT_FOUND};
use super::lists::{LISTS, completion};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::finding::Level;
use crate::model::transport::Transport;
use crate::talk::session::{Cause, Failure, Request};

/// Reads may be slow or costly, so only the first few items of a list are tried.
const SAMPLES: usize = 3;
const LARGEST_READ: i64 = 1 << 20;

fn required_arguments(prompt: &Json) -> impl Iterator<Item = &Json> {
    prompt["arguments"]
        .items()
        .iter()
        .filter(|argument| argument["required"].as_bool() == Some(true))
}

impl Probe<'_> {
    pub async fn unknown_tool(&mut self) -> Probed {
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

    pub async fn resources(&mut self) -> Probed {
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
    async fn expect_usable(&mut self, what: &str, request: Request) -> Probed {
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

    pub async fn unknown_resource(&mut self) -> Probed {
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

    pub async fn resource_subscription(&mut self) -> Probed {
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

    pub async fn prompts(&mut self) -> Probed {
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

    pub async fn prompt_errors(&mut self) -> Probed {
        let prompts = self.items("prompts").await?;
        let demanding = prompts
            .iter()
            .find(|prompt| required_arguments(prompt).next().is_some());
        let mut faults = vec![("of an unknown prompt", json!(UNKNOWN))];
        if let Some(prompt) = demanding {
            faults.push(("without a required argument", prompt["name"].clone()));
        }
        for (fault, name) in faults {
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

    pub async fn completion(&mut self) -> Probed {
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

    pub async fn completion_errors(&mut self) -> Probed {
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

    /// The request by which a client of this revision asks for log messages.
    fn at_log_level(&self, level: &str) -> Request {
        if self.is_modern() {
            let meta = json!({"io.modelcontextprotocol/logLevel": level});
            Request::new("server/discover", json!({"_meta": meta}))
        } else {
            Request::new("logging/setLevel", json!({"level": level}))
        }
    }

    pub async fn log_levels(&mut self) -> Probed {
        if self.spare_a_fragile_server().is_ok() {
            self.expect_refusal(
                "An unknown log level",
                self.at_log_level(UNKNOWN),
                INVALID_PARAMS,
                Level::Warning,
            )
            .await?;
        }
        self.expect_result(
            "The log level `info`",
            self.at_log_level("info"),
            Level::Warning,
        )
        .await
    }

    /// Opens and cancels a subscription, whose messages the watchers judge.
    pub async fn listen(&mut self) -> Probed {
        let declared = LISTS.iter().find(|list| {
            self.session
                .declares(&format!("{}.listChanged", list.capability))
        });
        let Some(list) = declared else {
            return skip("the server declares no `listChanged`");
        };
        let ticket = self
            .session
            .listen(json!({(format!("{}ListChanged", list.capability)): true}))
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
