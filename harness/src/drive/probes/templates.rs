//! Unknown resources that a template of the server covers.

use super::forms::{RESOURCES, TEMPLATES, expand, read};
use super::lists::SAMPLES;
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, QUOTED_CHARACTERS};
use crate::base::text;
use crate::drive::samples::Sample;
use crate::model::error_codes::{
    INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND,
};
use crate::model::finding::Level;
use crate::talk::session::{Failure, Reply};

const NOT_FOUND_WORDS: [&str; 4] = ["not found", "no such ", "not exist", "unknown resource"];

impl Probe<'_> {
    /// A template may serve every name, so contents are no fault.
    pub async fn unknown_under_templates(&mut self) -> Probed {
        let resources = self.items(&RESOURCES).await?;
        let templates = self.items(&TEMPLATES).await?;
        let samples = templates
            .iter()
            .filter_map(|template| template[TEMPLATES.name].as_str())
            .filter_map(|template| Some((template, expand(template, UNKNOWN)?)))
            .take(SAMPLES);
        let mut seen = 0;
        for (template, uri) in samples {
            let quoted = text::clip(&uri, QUOTED_CHARACTERS);
            let what = format!("`resources/read` of the made-up {quoted}");
            let reply = self.ask(&what, read(&uri)).await?;
            let listed = resources
                .iter()
                .filter_map(|resource| resource[RESOURCES.name].as_str())
                .find(|listed| covers(template, listed));
            let has_contents = !reply.message["result"]["contents"].items().is_empty();
            let is_seen = has_contents || self.read_a_suggestion(template).await?;
            seen += usize::from(is_seen);
            if reply.message["result"]["contents"].as_array() == Some(&[]) {
                // A template under which nothing is listed may be a search, which can find nothing.
                let level = match listed {
                    Some(_) => self.must_since_modern(),
                    None => Level::Warning,
                };
                self.report(level, &what, &reply, "an error");
            } else if reply.result().is_none() {
                self.judge_error_under_template(&what, &reply, listed, is_seen)
                    .await?;
            }
        }
        self.sample = Sample::of("resource template", seen, templates.len());
        Ok(())
    }

    /// An internal error is right where the server's own source is down. An error is
    /// shown to stand for "not found" only if a listed or suggested resource under the same template can be read.
    async fn judge_error_under_template(
        &mut self,
        what: &str,
        reply: &Reply,
        listed: Option<&str>,
        was_suggestion_read: bool,
    ) -> Probed {
        // In every revision the made-up name may be refused as a bad parameter.
        if reply.code() == Some(INVALID_PARAMS) {
            return Ok(());
        }
        let mut level = Level::Warning;
        if may_stand_for_not_found(reply) && (was_suggestion_read || self.can_read(listed).await?) {
            level = self.must_since_modern();
        }
        self.judge_refusal(what, reply, self.code_for_unknown_resource(), level);
        Ok(())
    }

    async fn can_read(&mut self, uri: Option<&str>) -> Result<bool, Failure> {
        match uri {
            Some(uri) => Ok(self.session.ask(read(uri)).await?.result().is_some()),
            None => Ok(false),
        }
    }
}

/// A code of the server's own may mean anything, such as "access denied", unless its words tell.
fn may_stand_for_not_found(reply: &Reply) -> bool {
    let words = reply.message["error"]["message"]
        .as_str()
        .unwrap_or_default()
        .to_lowercase();
    matches!(
        reply.code(),
        Some(INTERNAL_ERROR | INVALID_REQUEST | METHOD_NOT_FOUND)
    ) || NOT_FOUND_WORDS.iter().any(|phrase| words.contains(phrase))
}

/// Whether the URI holds the fixed parts of the template, in their places.
fn covers(template: &str, uri: &str) -> bool {
    let fixed: Vec<_> = template
        .split(['{', '}'])
        .step_by(2)
        .map(regex::escape)
        .collect();
    regex::Regex::new(&format!("^{}$", fixed.join(".*"))).is_ok_and(|shape| shape.is_match(uri))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_path_of_a_local_template_gets_the_unknown_name() {
        for (template, uri) in [
            ("a://b/{c}.txt", Some("a://b/X.txt")),
            ("a://b{/c}{?d}", Some("a://b/X")),
            ("a://b{?c}", None),
            ("a://b?c={c}", None),
            ("https://b/{c}", None),
            ("{+uri}", None),
            ("a://{b", None),
        ] {
            let expected = uri.map(|uri| uri.replace('X', UNKNOWN));
            assert_eq!(expand(template, UNKNOWN), expected, "{template}");
        }
    }

    #[test]
    fn a_template_covers_the_uris_that_have_its_fixed_parts() {
        assert!(covers("a://{b}/c/{d}", "a://1/c/2"));
        assert!(!covers("a://{b}/search/{d}", "a://1/c/2"));
        assert!(!covers("a://{b}.txt", "a://1-txt"));
    }
}
