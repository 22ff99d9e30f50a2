//! The HTTP headers that mirror the body of a request, and `Mcp-Method` among them.

use super::forms::{NamedRequest, PROMPTS, TOOLS};
use super::http_names::{METHOD_HEADER, NAME_HEADER, OTHER_NAME, encoded};
use super::http_versions::with_version_header;
use super::made_up::{FUTURE_VERSION, UNKNOWN};
use super::probe::{Form, Probe, Probed, with_header};
use crate::base::json::json;
use crate::model::error_codes::{HEADER_MISMATCH, UNSUPPORTED_VERSION};
use crate::model::finding::{Finding, Level};
use crate::talk::session::Request;
use crate::talk::wire::{SESSION_HEADER, VERSION_HEADER};

/// The words for a flaw, and what it makes of the header of `server/discover`.
const NEAR_MISSES: [(&str, &str); 7] = [
    ("with an empty Mcp-Method", ""),
    ("with Mcp-Method in capitals", "SERVER/DISCOVER"),
    ("with Mcp-Method cut short", "server/discove"),
    ("with more behind Mcp-Method", "server/discover/x"),
    ("with more before Mcp-Method", "x/server/discover"),
    (
        "with a comma and more behind Mcp-Method",
        "server/discover,x",
    ),
    ("with Mcp-Method percent-encoded", "server%2Fdiscover"),
];

impl Probe<'_> {
    /// All other requests have the names of their headers in lower case.
    pub async fn capitalized_names(&mut self, controls: Vec<Request>) -> Probed {
        for control in controls {
            let flaw = "with capitals in the names of its headers";
            let Form { what, mut request } = Form::flawed(flaw, control.clone());
            request.is_capitalized = true;
            let reply = self.ask(&what, request).await?;
            if reply.result().is_some() {
                continue;
            }
            let usual = self.session.ask(control).await?;
            let is_about_headers =
                usual.result().is_some() || reply.code() == Some(HEADER_MISMATCH);
            if is_about_headers && (reply.code(), reply.status()) != (usual.code(), usual.status())
            {
                let why = format!(
                    "{what} got {}, and is served with those names in lower case",
                    reply.describe()
                );
                let fix = "Compare the names of headers without regard to case.";
                self.findings.push(Finding::error(why).fix(fix));
                break;
            }
        }
        Ok(())
    }

    /// The status that goes with the error is for the watchers to judge.
    pub async fn http_request_headers(&mut self) -> Probed {
        let mut flaws = self.method_header_flaws();
        flaws.extend(self.name_header_flaws());
        flaws.extend(self.name_flaws_for_listed_ones());
        flaws.push(self.another_listed_name());
        flaws.push(self.neither_name_nor_method());
        flaws.push(self.other_version_in_body());
        flaws.push(self.capitalized_mismatches());
        if self.refused_handshake().await?.is_some() {
            let flaw = "with no MCP-Protocol-Version";
            flaws.push(with_header(
                &self.every_method(),
                flaw,
                VERSION_HEADER,
                None,
            ));
        } else {
            self.no_version_beside_a_handshake().await?;
        }
        for forms in flaws {
            self.expect_refusals(forms, HEADER_MISMATCH, Level::Error)
                .await?;
        }
        let mut doubly_flawed = self.known_versions_at_odds();
        doubly_flawed.extend(self.disguised_mismatches());
        doubly_flawed.extend(self.empty_version_header().await?);
        self.expect_no_results(doubly_flawed).await?;
        self.name_outside_ascii().await?;
        self.name_in_faulty_base64().await?;
        self.expect_id_on_mismatch().await?;
        let named = self
            .named_requests("")
            .into_iter()
            .map(|named| named.request);
        self.capitalized_names([self.harmless()].into_iter().chain(named.take(1)).collect())
            .await?;
        // This header both differs from the body and is not supported, so either error is right.
        let Form { what, request } = with_version_header(self.harmless(), FUTURE_VERSION);
        let reply = self.ask(&what, request).await?;
        if reply.code() != Some(UNSUPPORTED_VERSION) {
            self.judge_refusal(&what, &reply, HEADER_MISMATCH, Level::Error);
        }
        Ok(())
    }

    /// For forms that a server may refuse for another reason, as its older side would.
    async fn expect_no_results(&mut self, forms: Vec<Form>) -> Probed {
        for Form { what, request } in forms {
            let reply = self.ask(&what, request).await?;
            let data = &reply.message["error"]["data"];
            let denies_own_version = reply.code() == Some(UNSUPPORTED_VERSION)
                && data["supported"].items().contains(&data["requested"]);
            if reply.result().is_some() || denies_own_version {
                self.judge_refusal(&what, &reply, HEADER_MISMATCH, Level::Error);
                break;
            }
        }
        Ok(())
    }

    /// Only `Mcp-Name` may be in Base64. Neither a session id nor a method that needs no check excuses anything.
    fn disguised_mismatches(&self) -> [Form; 5] {
        let with = |name, value: &str| self.harmless().header(name, Some(value));
        let method = encoded(self.harmless().method().unwrap_or_default());
        let version = encoded(self.session.revision().as_str());
        let in_session = with(SESSION_HEADER, UNKNOWN).header(METHOD_HEADER, Some("tools/list"));
        let under = |method| {
            Form::flawed(
                &format!("with Mcp-Method: {method}"),
                with(METHOD_HEADER, method),
            )
        };
        [
            under("initialize"),
            under("notifications/cancelled"),
            Form::flawed("with Mcp-Method in Base64", with(METHOD_HEADER, &method)),
            Form::flawed(
                "with MCP-Protocol-Version in Base64",
                with(VERSION_HEADER, &version),
            ),
            Form::flawed(
                "with a session id and another method in Mcp-Method",
                in_session,
            ),
        ]
    }

    /// For each flaw, the forms in which it is tried.
    fn method_header_flaws(&self) -> Vec<Vec<Form>> {
        let requests = self.every_method();
        let (discover, others) = requests.split_at(1);
        let another = "with another method in Mcp-Method";
        let mut other_method = with_header(discover, another, METHOD_HEADER, Some("tools/list"));
        other_method.extend(with_header(
            others,
            another,
            METHOD_HEADER,
            Some("server/discover"),
        ));
        // A server may compare only the first word.
        let named = self.named_requests("").into_iter().map(|named| {
            let method = named.request.method().unwrap_or_default();
            let sibling = format!("{}/list", method.split('/').next().unwrap_or_default());
            let flaw = format!("with Mcp-Method: {sibling}");
            Form::flawed(&flaw, named.request.header(METHOD_HEADER, Some(&sibling)))
        });
        other_method.extend(named);
        // Or only the last.
        for list in self.declared_lists() {
            let sibling = if list.method == TOOLS.method {
                PROMPTS.method
            } else {
                TOOLS.method
            };
            let flawed = list.first_page().header(METHOD_HEADER, Some(sibling));
            other_method.push(Form::flawed(&format!("with Mcp-Method: {sibling}"), flawed));
        }
        let mut flaws = vec![
            with_header(&requests, "with no Mcp-Method", METHOD_HEADER, None),
            other_method,
        ];
        for (flaw, header) in NEAR_MISSES {
            flaws.push(with_header(discover, flaw, METHOD_HEADER, Some(header)));
        }
        flaws
    }

    fn capitalized_mismatches(&self) -> Vec<Form> {
        let flawed = self.harmless().header(METHOD_HEADER, Some("tools/list"));
        let mut forms = vec![Form::flawed("with another method in Mcp-Method", flawed)];
        forms.extend(self.other_version_in_body().into_iter().take(1));
        for NamedRequest { request, .. } in self.named_requests("").into_iter().take(1) {
            let flawed = request.header(NAME_HEADER, Some(OTHER_NAME));
            forms.push(Form::flawed("with another name in Mcp-Name", flawed));
        }
        forms.into_iter().map(Form::capitalized).collect()
    }

    /// A missing header can be refused unread. One that differs was held against the body, so the
    /// server knows the id.
    async fn expect_id_on_mismatch(&mut self) -> Probed {
        let flawed = self.harmless().header(METHOD_HEADER, Some("tools/list"));
        let flaw = "with another method in Mcp-Method";
        let mut forms = vec![Form::flawed(flaw, flawed.clone())];
        for id in [json!(UNKNOWN), json!(0)] {
            let flaw = format!("{flaw}, and the id {},", id.compact());
            forms.push(Form::flawed(
                &flaw,
                Request {
                    id: Some(id),
                    ..flawed.clone()
                },
            ));
        }
        forms.extend(self.other_version_in_body().into_iter().take(1));
        for NamedRequest { request, .. } in self.named_requests("") {
            let flawed = request.header(NAME_HEADER, Some(OTHER_NAME));
            forms.push(Form::flawed("with another name in Mcp-Name", flawed));
        }
        for Form { what, request } in forms {
            let reply = self.ask(&what, request).await?;
            if reply.code() == Some(HEADER_MISMATCH) && reply.message["id"].is_null() {
                let finding = Finding::error(format!("{what} got an error that lacks its id"))
                    .fix("Put the request's `id` into the error.");
                self.findings.push(finding.excerpt(reply.message.compact()));
                break;
            }
        }
        Ok(())
    }
}
