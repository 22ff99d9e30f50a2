//! A variable of a resource template is percent-decoded before it is used.
//!
//! A client puts `road map` into `docs:///{name}` as `road%20map`. Two things show what the server
//! makes of that: a real value that needs encoding, and a made-up one that the server quotes.

use super::forms::{RESOURCES, TEMPLATES, complete, expand, read};
use super::lists::SAMPLES;
use super::probe::{Probe, Probed, QUOTED_CHARACTERS, Stop, skip};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::model::finding::Finding;
use crate::talk::session::Reply;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const NO_SUGGESTION: &str =
    "a value that the server suggests for a template, since it gave no reply";

/// What RFC 6570 encodes in a variable, but for the slash, which some templates let through.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');
const MOST_TEMPLATES: usize = 10;

const PLAIN: &str = "mcpconformname";
const SPACED: &str = "mcpconform name";
/// The `n` needs no escape. A server that decodes the value and encodes it again writes none.
const SPACED_ENCODED: &str = "mcpconform%20%6eame";

/// What the reads under one template showed.
enum Decoding {
    Unseen,
    Done,
    Omitted(Box<Finding>),
}

impl Probe<'_> {
    pub async fn template_decoding(&mut self) -> Probed {
        let templates = self.items(&TEMPLATES).await?;
        let resources = self.items(&RESOURCES).await?;
        let local = templates
            .iter()
            .filter_map(|template| template[TEMPLATES.name].as_str())
            .filter(|template| expand(template, PLAIN).is_some());
        let mut has_evidence = false;
        for template in local.take(MOST_TEMPLATES) {
            let mut decoding = self.with_real_values(template, &resources).await?;
            if matches!(decoding, Decoding::Unseen) {
                decoding = self.with_a_made_up_value(template).await?;
            }
            has_evidence |= !matches!(decoding, Decoding::Unseen);
            if let Decoding::Omitted(finding) = decoding {
                self.findings.push(*finding);
            }
        }
        if has_evidence {
            Ok(())
        } else {
            skip("no resource template quotes its variable, or has a value that needs encoding")
        }
    }

    async fn with_real_values(
        &mut self,
        template: &str,
        listed: &[Json],
    ) -> Result<Decoding, Stop> {
        let mut values = self.completions(template).await?;
        let uris = listed
            .iter()
            .filter_map(|item| item[RESOURCES.name].as_str());
        values.extend(uris.filter_map(|uri| value_in(template, uri)));
        values.retain(|value| encode(value) != *value);
        for value in values.iter().take(SAMPLES) {
            let encoded = encode(value);
            if self.is_found(template, &encoded).await? {
                // A listed resource may be served by its whole URI, without the template.
                let uri = expand(template, &encoded)
                    .map(Json::from)
                    .unwrap_or_default();
                if listed.iter().any(|item| item[RESOURCES.name] == uri) {
                    continue;
                }
                return Ok(Decoding::Done);
            }
            if self.is_found(template, value).await? && !self.is_found(template, &encoded).await? {
                let (value, encoded) = (quoted(value), quoted(&encoded));
                let sign = format!("`{value}` is found as it is, and not as `{encoded}`");
                return Ok(omitted(template, &sign));
            }
        }
        Ok(Decoding::Unseen)
    }

    async fn with_a_made_up_value(&mut self, template: &str) -> Result<Decoding, Stop> {
        if !self.is_quoted(template, PLAIN, PLAIN).await? {
            return Ok(Decoding::Unseen);
        }
        if self.is_quoted(template, SPACED_ENCODED, SPACED).await? {
            return Ok(Decoding::Done);
        }
        if self
            .is_quoted(template, SPACED_ENCODED, SPACED_ENCODED)
            .await?
        {
            let sign = format!("`{SPACED_ENCODED}` comes back as it is, and not as `{SPACED}`");
            return Ok(omitted(template, &sign));
        }
        Ok(Decoding::Unseen)
    }

    /// Reads what the server suggests first, for the watchers to judge. Gives whether that has contents.
    pub async fn read_a_suggestion(&mut self, template: &str) -> Result<bool, Stop> {
        match self.completions(template).await?.first() {
            Some(value) => self.is_found(template, &encode(value)).await,
            None => Ok(false),
        }
    }

    /// What the server suggests for the only variable of a template.
    async fn completions(&mut self, template: &str) -> Result<Vec<String>, Stop> {
        let (Some([_, name, _]), true) = (parts(template), self.session.declares("completions"))
        else {
            return Ok(Vec::new());
        };
        let reference = json!({"type": "ref/resource", "uri": template});
        let request = complete(reference, name.trim_matches(['+', '*']), "");
        // Silence is the finding of the case on completions, and is paid for once.
        if self.unproven.contains(&NO_SUGGESTION) || self.unless_it_hung(&request.name()).is_err() {
            return Ok(Vec::new());
        }
        let reply = self.session.ask(request).await?;
        if reply.is_silence() {
            self.unproven.push(NO_SUGGESTION);
        }
        let values = reply.message["result"]["completion"]["values"].items();
        Ok(values
            .iter()
            .filter_map(Json::as_str)
            .map(str::to_owned)
            .collect())
    }

    async fn read_with(&mut self, template: &str, value: &str) -> Result<(String, Reply), Stop> {
        let uri = expand(template, value).unwrap_or_default();
        let what = format!("`resources/read` of {}", quoted(&uri));
        let reply = self.ask(&what, read(&uri)).await?;
        Ok((uri, reply))
    }

    async fn is_found(&mut self, template: &str, value: &str) -> Result<bool, Stop> {
        let (_, reply) = self.read_with(template, value).await?;
        Ok(!reply.message["result"]["contents"].items().is_empty())
    }

    /// Whether the reply to a read with `value` holds `words`, other than as a part of the URI.
    async fn is_quoted(&mut self, template: &str, value: &str, words: &str) -> Result<bool, Stop> {
        let (uri, reply) = self.read_with(template, value).await?;
        let contents = reply.message["result"]["contents"].items().iter();
        let mut texts = contents.filter_map(|content| content["text"].as_str());
        let is_in_contents = texts.any(|text| text.replace(&uri, "").contains(words));
        // An error may quote the URI in another spelling, or only its path.
        let error = reply.message["error"]["message"]
            .as_str()
            .unwrap_or_default();
        let is_in_error = error
            .split_whitespace()
            .filter(|word| !word.contains('/'))
            .collect::<Vec<_>>()
            .join(" ")
            .contains(words);
        Ok(is_in_contents || is_in_error)
    }
}

fn omitted(template: &str, sign: &str) -> Decoding {
    let why = format!(
        "{} does not percent-decode its variable: {sign}",
        quoted(template)
    );
    Decoding::Omitted(Box::new(Finding::warning(why).kind("not-decoded")))
}

fn quoted(words: &str) -> String {
    text::clip(words, QUOTED_CHARACTERS).to_string()
}

fn encode(value: &str) -> String {
    utf8_percent_encode(value, ENCODED).to_string()
}

/// What stands before, in and after the braces of a template that has one pair.
fn parts(template: &str) -> Option<[&str; 3]> {
    let (before, rest) = template.split_once('{')?;
    let (name, after) = rest.split_once('}')?;
    (!after.contains('{')).then_some([before, name, after])
}

/// The value that gives `uri`, decoded.
fn value_in(template: &str, uri: &str) -> Option<String> {
    let [before, _, after] = parts(template)?;
    let value = uri.strip_prefix(before)?.strip_suffix(after)?;
    Some(percent_decode_str(value).decode_utf8().ok()?.into_owned())
}
