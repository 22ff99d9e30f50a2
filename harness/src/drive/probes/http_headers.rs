//! The HTTP headers that name a request's version, method and subject.

use super::forms::{NamedRequest, initialize, needless_cancellation, needless_reply, with_meta};
use super::http_status::{BAD_REQUEST, level_of_verb};
use super::made_up::{FUTURE_VERSION, PAST_VERSION, UNKNOWN, UNKNOWN_VERSIONS, malformed_versions};
use super::probe::{Form, Probe, Probed, Stop, skip};
use crate::base::json::json;
use crate::model::error_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, METHOD_NOT_FOUND, UNSUPPORTED_VERSION,
};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::session::{Reply, Request, VERSION_KEY};
use crate::talk::wire::VERSION_HEADER;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

const METHOD_HEADER: &str = "mcp-method";
const NAME_HEADER: &str = "mcp-name";
const OTHER_NAME: &str = "mcp-conform-other-name";

/// Its words, and the header that it makes of the right name.
type NameFlaw = (&'static str, fn(&str) -> Option<String>);

const NAME_FLAWS: [NameFlaw; 12] = [
    ("with no Mcp-Name", |_| None),
    ("with an empty Mcp-Name", |_| Some(String::new())),
    ("with another name in Mcp-Name", |_| {
        Some(OTHER_NAME.to_owned())
    }),
    ("with another name in Base64", |_| Some(encoded(OTHER_NAME))),
    ("with Mcp-Name in capitals", |name| {
        Some(name.to_uppercase())
    }),
    ("with Mcp-Name cut short", |name| {
        name.get(..name.len() - 1).map(str::to_owned)
    }),
    ("with a slash behind Mcp-Name", |name| {
        Some(format!("{name}/"))
    }),
    ("with a comma and more behind Mcp-Name", |name| {
        Some(format!("{name},x"))
    }),
    ("with spaces around the name in Base64", |name| {
        Some(encoded(&format!(" {name} ")))
    }),
    ("with Mcp-Name percent-encoded", |name| {
        Some(name.replace('e', "%65"))
    }),
    ("with malformed Base64 in Mcp-Name", |_| {
        Some("=?base64?bWNw*?=".to_owned())
    }),
    ("with the Base64 marker in capitals", |name| {
        Some(encoded(name).replacen("base64", "BASE64", 1))
    }),
];

fn encoded(name: &str) -> String {
    format!("=?base64?{}?=", STANDARD.encode(name))
}

fn with_version_header(request: Request, version: &str) -> Form {
    let flaw = format!("with MCP-Protocol-Version: {version}");
    Form::flawed(&flaw, request.header(VERSION_HEADER, Some(version)))
}

/// Each request with one header set, or with `None` taken out.
fn with_header(requests: &[Request], flaw: &str, name: &str, value: Option<&str>) -> Vec<Form> {
    requests
        .iter()
        .map(|request| Form::flawed(flaw, request.clone().header(name, value)))
        .collect()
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
        for request in self
            .every_method()
            .into_iter()
            .skip(1)
            .chain([needless_cancellation()])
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

    /// All other requests have the names of their headers in lower case.
    async fn capitalized_names(&mut self, controls: Vec<Request>) -> Probed {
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
        self.older_revision_in_header().await?;
        self.older_revision_in_body().await?;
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

    /// Only a server of a revision that had no such header may serve a request without it.
    async fn no_version_beside_a_handshake(&mut self) -> Probed {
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
        let mut controls = self.plain_requests();
        controls.extend(self.listed.iter().cloned());
        controls.extend(self.refused_requests());
        for control in controls {
            let flawed = control.clone().header(VERSION_HEADER, None);
            let Form { what, request } = Form::flawed("with no MCP-Protocol-Version", flawed);
            let reply = self.ask(&what, request).await?;
            let is_served = reply.result().is_some()
                || (reply.code() == Some(INVALID_PARAMS)
                    && self.session.ask(control).await?.error() == reply.error());
            if is_served {
                return Ok(Some((what, reply)));
            }
        }
        Ok(None)
    }

    /// A server of both eras may go by this header, and refuse the method as its older side would.
    async fn older_revision_in_header(&mut self) -> Probed {
        let older = Revision::NEWEST_LEGACY.as_str();
        let Form { what, request } = with_version_header(self.harmless(), older);
        let reply = self.ask(&what, request).await?;
        if reply.result().is_some() {
            let what = format!("{what}, and {} in its body,", self.session.revision());
            self.judge_refusal(&what, &reply, HEADER_MISMATCH, Level::Error);
        }
        Ok(())
    }

    /// A server may compare the two only where it does not know the version in the body.
    async fn older_revision_in_body(&mut self) -> Probed {
        let (older, own) = (Revision::NEWEST_LEGACY, self.session.revision());
        for control in self.plain_requests().into_iter().take(2) {
            let request = with_meta(control, VERSION_KEY, Some(older.as_str()));
            let Form { what, request } = with_version_header(request, own.as_str());
            let reply = self.ask(&what, request).await?;
            if reply.result().is_some() && !self.has_found() {
                let what = format!("{what}, and {older} in its body,");
                self.judge_refusal(&what, &reply, HEADER_MISMATCH, Level::Error);
            }
        }
        Ok(())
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
        let capitals = Some("SERVER/DISCOVER");
        vec![
            with_header(&requests, "with no Mcp-Method", METHOD_HEADER, None),
            with_header(
                discover,
                "with an empty Mcp-Method",
                METHOD_HEADER,
                Some(""),
            ),
            other_method,
            with_header(
                discover,
                "with Mcp-Method in capitals",
                METHOD_HEADER,
                capitals,
            ),
        ]
    }

    /// For each flaw, the forms in which it is tried.
    fn name_header_flaws(&self) -> Vec<Vec<Form>> {
        let named = self.named_requests("");
        let forms = |(flaw, spoil): &NameFlaw| {
            let flawed = named.iter().map(|NamedRequest { name, request }| {
                request.clone().header(NAME_HEADER, spoil(name).as_deref())
            });
            flawed.map(|request| Form::flawed(flaw, request)).collect()
        };
        NAME_FLAWS.iter().map(forms).collect()
    }

    /// Common decoders pass over a character that is not Base64. The specification does not say
    /// outright that it makes a header malformed, so this only warns.
    async fn name_in_faulty_base64(&mut self) -> Probed {
        let named = self.named_requests("").into_iter().take(1);
        let forms = named.map(|NamedRequest { name, request }| {
            let header = encoded(&name).replacen("base64?", "base64?!!!", 1);
            let flaw = "with `!!!` inside the Base64 of its Mcp-Name";
            Form::flawed(flaw, request.header(NAME_HEADER, Some(&header)))
        });
        if self.has_found() {
            return Ok(());
        }
        self.expect_refusals(forms.collect(), HEADER_MISMATCH, Level::Warning)
            .await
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

    /// A server may look a name up first, and compare the header only if it finds none.
    fn name_flaws_for_listed_ones(&self) -> [Vec<Form>; 2] {
        [
            (
                "for a listed name, with another in Mcp-Name,",
                Some(OTHER_NAME),
            ),
            ("for a listed name, with no Mcp-Name,", None),
        ]
        .map(|(flaw, name)| with_header(&self.listed, flaw, NAME_HEADER, name))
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

    /// An HTTP library may turn such a header away by itself, so the status is enough.
    async fn name_outside_ascii(&mut self) -> Probed {
        for NamedRequest { name, request } in self.named_requests("-é") {
            let flawed = request.header(NAME_HEADER, Some(&name));
            let Form { what, request } = Form::flawed("with unencoded UTF-8 in Mcp-Name", flawed);
            let reply = self.ask(&what, request).await?;
            let is_turned_away = reply.message.is_null() && reply.status() == Some(BAD_REQUEST);
            if !is_turned_away && !matches!(reply.code(), Some(HEADER_MISMATCH | METHOD_NOT_FOUND))
            {
                self.judge_refusal(&what, &reply, HEADER_MISMATCH, Level::Error);
                break;
            }
        }
        Ok(())
    }

    fn other_version_in_body(&self) -> Vec<Form> {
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

    pub async fn http_encoded_name(&mut self) -> Probed {
        let mut compares = false;
        // The second name takes more than one byte a character, and has `+` or `/` in Base64.
        for suffix in ["", "-é???>>>"] {
            for NamedRequest { name, request } in self.named_requests(suffix) {
                let control = request
                    .clone()
                    .header(NAME_HEADER, Some(&encoded(OTHER_NAME)));
                let flawed = request.header(NAME_HEADER, Some(&encoded(&name)));
                let Form { what, request } = Form::flawed("with its Mcp-Name in Base64", flawed);
                let reply = self.ask(&what, request).await?;
                if reply.code() == Some(HEADER_MISMATCH) {
                    self.report(Level::Error, &what, &reply, "the reply to that name");
                    return Ok(());
                }
                if !compares && !reply.message.is_null() {
                    let other = self.ask(&what, control).await?;
                    compares = other.code() == Some(HEADER_MISMATCH);
                }
            }
        }
        if !compares {
            return skip("the server was not seen to compare an Mcp-Name with the body");
        }
        Ok(())
    }
}
