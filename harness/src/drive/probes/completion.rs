//! Completion of the arguments of prompts and resource templates.

use super::forms::{
    ListKind, PROMPTS, TEMPLATES, complete, complete_unknown_prompt, with_made_up_arguments,
};
use super::lists::{SAMPLES, requires_an_argument};
use super::made_up::UNKNOWN;
use super::probe::{Form, Probe, Probed, Stop, skip};
use crate::base::json::{Json, json};
use crate::model::error_codes::{INVALID_PARAMS, METHOD_NOT_FOUND};
use crate::model::finding::{Finding, Level};
use crate::talk::session::Request;

/// Something listed that has an argument to complete.
struct Completable {
    /// Such as "a listed prompt".
    what: &'static str,
    reference: Json,
    argument: String,
    /// The next few, which may depend on the first.
    later_arguments: Vec<String>,
}

impl Completable {
    fn prompt(prompt: &Json) -> Option<Self> {
        let later = prompt["arguments"].items().iter().take(SAMPLES).skip(1);
        Some(Self {
            what: "a listed prompt",
            later_arguments: later
                .filter_map(|argument| Some(argument["name"].as_str()?.to_owned()))
                .collect(),
            argument: prompt["arguments"][0]["name"].as_str()?.to_owned(),
            reference: json!({"type": "ref/prompt", "name": &prompt["name"]}),
        })
    }

    /// Takes the first plain variable, such as `name` in `notes://{name}`.
    fn template(template: &Json) -> Option<Self> {
        let uri = template["uriTemplate"].as_str()?;
        let (_, rest) = uri.split_once('{')?;
        let (variable, _) = rest.split_once('}')?;
        if !variable
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
        {
            return None;
        }
        Some(Self {
            what: "a listed template",
            reference: json!({"type": "ref/resource", "uri": uri}),
            argument: variable.to_owned(),
            later_arguments: Vec::new(),
        })
    }

    fn request(&self) -> Request {
        complete(self.reference.clone(), &self.argument, "")
    }

    /// A value that nothing matches, and the later arguments. A server may refuse these.
    fn further_requests(&self) -> Vec<Request> {
        let later = self.later_arguments.iter();
        let later = later.map(|name| complete(self.reference.clone(), name, ""));
        let unmatched = complete(self.reference.clone(), &self.argument, UNKNOWN);
        [unmatched].into_iter().chain(later).collect()
    }
}

/// A request to complete the first argument that these lists have.
pub(super) fn first_completion(prompts: &[Json], templates: &[Json]) -> Option<Request> {
    let prompts = prompts.iter().filter_map(Completable::prompt);
    let mut all = prompts.chain(templates.iter().filter_map(Completable::template));
    Some(all.next()?.request())
}

impl Probe<'_> {
    /// The first few prompts and templates that have an argument.
    async fn completables(&mut self) -> Result<Vec<Completable>, Stop> {
        let (prompts, templates) = (self.items(&PROMPTS).await?, self.items(&TEMPLATES).await?);
        let prompts = prompts.iter().filter_map(Completable::prompt);
        let templates = templates.iter().filter_map(Completable::template);
        Ok(prompts
            .take(SAMPLES)
            .chain(templates.take(SAMPLES))
            .collect())
    }

    pub async fn listed_completion(&mut self) -> Result<Option<Request>, Stop> {
        if !self.session.declares("completions") {
            return Ok(None);
        }
        let (prompts, templates) = (self.items(&PROMPTS).await?, self.items(&TEMPLATES).await?);
        Ok(first_completion(&prompts, &templates))
    }

    /// Only to be sent with a flaw: a made-up argument may start a long search.
    pub fn requests_with_arguments(&self) -> Vec<Request> {
        let listed = |list: &ListKind| self.session.last_list(list.method).unwrap_or_default();
        let mut prompts = listed(&PROMPTS).iter();
        let prompt = prompts.find(|prompt| requires_an_argument(prompt));
        let mut requests = Vec::from_iter(prompt.map(with_made_up_arguments));
        if self.session.declares("completions") {
            requests.extend(first_completion(&[], listed(&TEMPLATES)));
        }
        requests
    }

    pub async fn completion(&mut self) -> Probed {
        let completables = self.completables().await?;
        if completables.is_empty() {
            return skip("the server lists no prompt or template with an argument");
        }
        for listed in completables {
            let what = format!("`completion/complete` for an argument of {}", listed.what);
            if self.expect_usable(&what, listed.request()).await? {
                // The watchers judge these results.
                for request in listed.further_requests() {
                    self.ask(&what, request).await?;
                }
            }
        }
        Ok(())
    }

    pub async fn completion_errors(&mut self) -> Probed {
        let unknown = Form::new(
            "`completion/complete` for an unknown prompt",
            complete_unknown_prompt(),
        );
        self.expect_refusals(vec![unknown], INVALID_PARAMS, Level::Warning)
            .await?;
        if self.spare_a_fragile_server().is_err() {
            return Ok(());
        }
        let reference = match self.completables().await?.into_iter().next() {
            Some(listed) => listed.reference,
            None => json!({"type": "ref/prompt", "name": UNKNOWN}),
        };
        let what = "`completion/complete` with no `argument`";
        let request = Request::new("completion/complete", json!({"ref": reference}));
        let reply = self.ask(what, request).await?;
        // The SDKs refuse this as they read it, each with a code of its own.
        if reply.error().is_none() {
            self.judge_refusal(what, &reply, INVALID_PARAMS, Level::Error);
        }
        Ok(())
    }

    /// For a server that does not declare `completions`.
    pub async fn undeclared_completion(&mut self) -> Probed {
        let mut requests: Vec<_> = self
            .completables()
            .await?
            .iter()
            .map(Completable::request)
            .collect();
        requests.push(complete_unknown_prompt());
        let mut wrong_reply = None;
        for request in requests {
            let reply = self.ask_for_undeclared(request).await?;
            if !reply.message["result"]["completion"]["values"]
                .items()
                .is_empty()
            {
                let why = "The server suggests completions without declaring `completions`";
                self.findings.push(Finding::error(why));
                return Ok(());
            }
            if !reply.message.is_null() && reply.code() != Some(METHOD_NOT_FOUND) {
                wrong_reply = Some(reply);
            }
        }
        if let Some(reply) = wrong_reply {
            let what = "`completion/complete`, which is not declared,";
            self.judge_refusal(what, &reply, METHOD_NOT_FOUND, Level::Warning);
        }
        Ok(())
    }
}
