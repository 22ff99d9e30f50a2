//! The header `Mcp-Name`, which repeats the name of a tool, a prompt or a resource.

use super::forms::{NamedRequest, PROMPTS, RESOURCES};
use super::http_status::BAD_REQUEST;
use super::lists::SAMPLES;
use super::probe::{Form, Probe, Probed, skip, with_header};
use crate::base::json::Json;
use crate::model::error_codes::{HEADER_MISMATCH, METHOD_NOT_FOUND};
use crate::model::finding::Level;
use crate::talk::session::header_value;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

pub(super) const METHOD_HEADER: &str = "mcp-method";
pub(super) const NAME_HEADER: &str = "mcp-name";
pub(super) const OTHER_NAME: &str = "mcp-conform-other-name";

/// Its words, and the header that it makes of the right name.
type NameFlaw = (&'static str, fn(&str) -> Option<String>);

const NAME_FLAWS: [NameFlaw; 16] = [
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
    ("with quotes around Mcp-Name", |name| {
        Some(format!("\"{name}\""))
    }),
    ("with more before Mcp-Name", |name| Some(format!("x{name}"))),
    ("with a query behind Mcp-Name", |name| {
        Some(format!("{name}?a=1"))
    }),
    ("with a fragment behind Mcp-Name", |name| {
        Some(format!("{name}#a"))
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

pub(super) fn encoded(name: &str) -> String {
    format!("=?base64?{}?=", STANDARD.encode(name))
}

impl Probe<'_> {
    /// For each flaw, the forms in which it is tried.
    pub fn name_header_flaws(&self) -> Vec<Vec<Form>> {
        let named = self.named_requests("");
        let forms = |(flaw, spoil): &NameFlaw| {
            let flawed = named.iter().map(|NamedRequest { name, request }| {
                request.clone().header(NAME_HEADER, spoil(name).as_deref())
            });
            flawed.map(|request| Form::flawed(flaw, request)).collect()
        };
        let mut flaws: Vec<Vec<Form>> = NAME_FLAWS.iter().map(forms).collect();
        // A server may compare two URIs by their paths.
        for ending in ["?a=1", "#a"] {
            let flaw = format!("whose Mcp-Name lacks the `{ending}` of its body");
            let longer = self.named_requests(ending).into_iter().zip(&named);
            let forms = longer.map(|(longer, short)| {
                Form::flawed(&flaw, longer.request.header(NAME_HEADER, Some(&short.name)))
            });
            flaws.push(forms.collect());
        }
        // A server may excuse a name that a header cannot hold as it is.
        let unusual = self.named_requests("-é").into_iter();
        let unusual = Vec::from_iter(unusual.map(|named| named.request));
        flaws.push(with_header(
            &unusual,
            "for a name outside ASCII, with no Mcp-Name,",
            NAME_HEADER,
            None,
        ));
        flaws
    }

    /// Common decoders pass over a character that is not Base64. The specification does not say
    /// outright that it makes a header malformed, so this only warns.
    pub async fn name_in_faulty_base64(&mut self) -> Probed {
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

    /// A server may look a name up first, and compare the header only if it finds none.
    pub fn name_flaws_for_listed_ones(&self) -> [Vec<Form>; 2] {
        let mut named = self.listed.clone();
        named.retain(|request| matches!(request.method(), Some("resources/read" | "prompts/get")));
        [
            (
                "for a listed name, with another in Mcp-Name,",
                Some(OTHER_NAME),
            ),
            ("for a listed name, with no Mcp-Name,", None),
        ]
        .map(|(flaw, name)| with_header(&named, flaw, NAME_HEADER, name))
    }

    /// A server may only check that the header names something that it has.
    pub fn another_listed_name(&self) -> Vec<Form> {
        let mut forms = Vec::new();
        for (list, method, key) in [
            (&RESOURCES, "resources/read", "uri"),
            (&PROMPTS, "prompts/get", "name"),
        ] {
            let items = self.session.last_list(list.method).unwrap_or_default();
            let mut requests = self.listed.iter();
            let Some(mut request) = requests
                .find(|request| request.method() == Some(method))
                .cloned()
            else {
                continue;
            };
            let own = request.params_mut().map(|params| params[key].clone());
            let names = items.iter().map(|item| &item[list.name]);
            let others = names.filter(|name| Some(*name) != own.as_ref());
            for other in others.filter_map(Json::as_str).take(SAMPLES) {
                let flawed = request
                    .clone()
                    .header(NAME_HEADER, Some(&header_value(other)));
                forms.push(Form::flawed("with another listed name in Mcp-Name", flawed));
            }
        }
        forms
    }

    /// A server may take a request with neither for that of an older client.
    pub fn neither_name_nor_method(&self) -> Vec<Form> {
        let named = self.named_requests("").into_iter();
        let requests = named.map(|named| named.request.header(METHOD_HEADER, None));
        let flaw = "with neither Mcp-Method nor Mcp-Name";
        with_header(&requests.collect::<Vec<_>>(), flaw, NAME_HEADER, None)
    }

    /// An HTTP library may turn such a header away by itself, so the status is enough.
    pub async fn name_outside_ascii(&mut self) -> Probed {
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
