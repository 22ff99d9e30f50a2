//! Running one case on one revision.

use super::{Link, Settings, Variables};
use crate::base::text;
use crate::case::{Body, Case, CaseFile, Step};
use crate::judge::shape;
use crate::model::finding::Finding;
use crate::model::finding::Severity;
use crate::model::outcome::Outcome;
use wildmatch::WildMatch;

/// All that the body of a case can use.
pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub link: &'a mut Link,
    pub file: &'a CaseFile,
    pub variables: Variables<'a>,
    /// Sends the steps' characters outside ASCII as `\u` escapes.
    pub ascii: bool,
}

impl Context<'_> {
    /// If set-up fails, the body was never judged.
    pub async fn set_up(&mut self, steps: &[Step]) -> Result<(), Vec<Finding>> {
        let unjudged = |finding: Finding| Finding {
            severity: Severity::Unjudged,
            message: format!("set-up failed: {}", finding.message),
            ..finding
        };
        self.steps(steps)
            .await
            .map(drop)
            .map_err(|stopped| stopped.findings.into_iter().map(unjudged).collect())
    }

    /// The outcome of a case that cannot run here, or does not apply.
    pub async fn unmet(&mut self, case: &Case) -> Option<Outcome> {
        let requires = &case.requires;
        let has_file_steps = !self.file.setup.is_empty() || !self.file.cleanup.is_empty();
        if self.link.server().is_none()
            && (case.needs_server() || has_file_steps || !requires.transports.is_empty())
        {
            return Some(Outcome::skip("needs a server"));
        }
        if let Some(name) = requires.env.iter().find(|name| {
            self.variables
                .env(name)
                .is_none_or(|value| value.is_empty())
        }) {
            return Some(Outcome::skip(format!(
                "the environment variable {name} is not set"
            )));
        }
        if self.link.server().is_some()
            && self.link.latest().is_none()
            && let Err(failure) = self.link.session().await
        {
            return Some(failure.into());
        }
        if self.link.transport().is_some_and(|used| {
            !requires.transports.is_empty() && !requires.transports.contains(&used)
        }) {
            let names: Vec<_> = requires
                .transports
                .iter()
                .map(|transport| transport.as_str())
                .collect();
            return Some(Outcome::skip(format!("only over {}", names.join(" or "))));
        }
        let about_tools = case.about.builtin && matches!(case.body, Body::Shape(_));
        let mut needed = requires
            .capabilities
            .iter()
            .map(String::as_str)
            .chain(about_tools.then_some("tools"));
        if let Some(capability) = needed.find(|capability| !self.link.declares(capability)) {
            return Some(Outcome::skip(format!(
                "the server does not declare `{capability}`"
            )));
        }
        let unmet = self
            .missing_tools(&requires.tools)
            .await
            .unwrap_or_else(|finding| Some((*finding).into()));
        unmet.or_else(|| self.unlisted_tool(case))
    }

    /// A rule on results that names no listed tool would wait for a call that never comes.
    fn unlisted_tool(&self, case: &Case) -> Option<Outcome> {
        let Body::Shape(shape) = &case.body else {
            return None;
        };
        let glob = self
            .variables
            .expand_text(shape.tool.as_ref().filter(|_| case.watches())?)
            .ok()?;
        let listing = self.link.latest()?.listing.as_ref()?;
        let is_listed = listing
            .catalog
            .names()
            .any(|name| WildMatch::new(&glob).matches(name));
        (!is_listed).then(|| Finding::error(shape::no_tool_matches(&glob, listing)).into())
    }

    async fn missing_tools(&mut self, globs: &[String]) -> Result<Option<Outcome>, Box<Finding>> {
        let mut missing = Vec::new();
        for glob in globs {
            let glob = self
                .variables
                .expand_text(glob)
                .map_err(Finding::unjudged)?;
            let matcher = WildMatch::new(&glob);
            let listing = self
                .link
                .listing()
                .await
                .map_err(|failure| failure.as_consequence().finding())?;
            if !listing.catalog.names().any(|name| matcher.matches(name)) {
                missing.push(format!("`{glob}`"));
            }
        }
        Ok((!missing.is_empty()).then(|| {
            Outcome::skip(format!(
                "the server does not list {}",
                text::list(missing, 5)
            ))
        }))
    }
}
