//! The `params` of a request: ones that break the schema, and members that any request may have.

use super::forms::ListKind;
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, skip};
use crate::base::json::{Json, json};
use crate::model::finding::Level;
use crate::talk::session::{Content, PROGRESS_KEY, Request};

/// A request that no client should send.
struct Malformed {
    method: &'static str,
    params: Json,
    /// How bad it is to serve it. None if a server may overlook the flaw.
    if_served: Option<Level>,
}

/// No integer token has these digits.
const FIRST_DIGITS: usize = 700;
/// A time in milliseconds, as some clients use.
const FIRST_LARGE_TOKEN: i64 = 1_790_000_000_000;
const NO_LIST: &str = "the server gave no list to try this on";

/// What any request may have: a progress token, and a key in `_meta` that the server does not know.
pub(super) fn optional_meta(token: Json) -> Json {
    json!({(PROGRESS_KEY): token, "invalid.mcp-conform/note": {"a": 1}})
}

impl Probe<'_> {
    fn malformed_requests(&self) -> Vec<Malformed> {
        let unknown_ref = json!({"type": UNKNOWN});
        let argument = json!({"name": "a", "value": ""});
        let (error, warning) = (Some(Level::Error), Some(Level::Warning));
        let mut forms = vec![
            ("tools", "tools/call", json!({"arguments": {}}), error),
            (
                "tools",
                "tools/call",
                json!({"name": [], "arguments": {}}),
                error,
            ),
            ("resources", "resources/read", json!({}), error),
            ("resources", "resources/read", json!({"uri": 7}), error),
            ("prompts", "prompts/get", json!({}), error),
            (
                "completions",
                "completion/complete",
                json!({"ref": unknown_ref, "argument": argument}),
                warning,
            ),
        ];
        if !self.is_modern() {
            forms.push(("logging", "logging/setLevel", json!({}), warning));
        }
        if let Some(list) = self.short_lists().last() {
            forms.push((list.capability, list.method, json!({"cursor": {}}), None));
        }
        forms.retain(|(capability, ..)| self.session.declares(capability));
        let malformed = |(_, method, params, if_served)| Malformed {
            method,
            params,
            if_served,
        };
        forms.into_iter().map(malformed).collect()
    }

    /// The SDKs refuse these as they read them, each with a code of its own, so any error will do.
    pub async fn malformed_params(&mut self) -> Probed {
        self.spare_a_fragile_server()?;
        let mut forms = self.malformed_requests();
        forms.retain(|form| self.unless_it_hung(&format!("`{}`", form.method)).is_ok());
        if forms.is_empty() {
            return skip("the server declares no method that takes params");
        }
        for form in forms {
            self.try_malformed(form).await?;
        }
        Ok(())
    }

    /// The client has broken the protocol first, so a server that does not cope only gets a warning.
    async fn try_malformed(&mut self, form: Malformed) -> Probed {
        let what = format!(
            "`{}` with the params {}",
            form.method,
            form.params.compact()
        );
        let request = Request::new(form.method, form.params);
        let reply = self.reply_to_malformed(&what, request.owed()).await?;
        if reply.is_silence() {
            self.report(Level::Warning, &what, &reply, "an error");
            return Err(Stop::Silence);
        }
        let is_served = reply.success().is_some() && reply.request_for_input().is_none();
        if let (true, Some(level)) = (is_served, form.if_served) {
            self.report(level, &what, &reply, "an error");
        } else if reply.is_breakdown() {
            self.report(Level::Warning, &what, &reply, "an error");
        }
        Ok(())
    }

    /// The progress that these bring on is for the watchers to judge.
    pub async fn optional_meta(&mut self) -> Probed {
        let lists = self.short_lists().into_iter();
        let mut controls: Vec<Request> = lists.map(ListKind::first_page).collect();
        if controls.is_empty() {
            return skip(NO_LIST);
        }
        controls.extend(self.requests_for_items().await?);
        controls.extend(self.is_modern().then(|| self.harmless()));
        let words = "with a progress token and an unknown key in `_meta`";
        let served = self
            .expect_served_alike(controls.clone(), words, |request, number| {
                with_optional_meta(request, usual_token(number))
            })
            .await?;
        // A server may turn the one into a number, and cut the other short.
        if self.session.has_reported_progress() {
            let words = "with digits as its progress token";
            let digits = |request, number: usize| {
                with_optional_meta(request, json!((FIRST_DIGITS + number).to_string()))
            };
            self.expect_served_alike(controls.clone(), words, digits)
                .await?;
            let words = "with a progress token beyond 32 bits";
            let large = |request, number: usize| {
                with_optional_meta(request, json!(FIRST_LARGE_TOKEN + number as i64))
            };
            self.expect_served_alike(controls, words, large).await?;
        }
        if served == 0 && !self.has_found() {
            return skip(NO_LIST);
        }
        Ok(())
    }
}

fn usual_token(number: usize) -> Json {
    // A careless test takes 0 for no token.
    match number {
        0 | 1 => json!(0),
        _ => json!(format!("mcp-conform-optional-{number}")),
    }
}

fn with_optional_meta(mut request: Request, token: Json) -> Request {
    if let Content::Request { params, .. } = &mut request.content {
        let meta = optional_meta(token);
        params.get_or_insert_with(Json::object).set("_meta", meta);
    }
    request
}
