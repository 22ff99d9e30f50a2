//! Requests on a new process that has seen no `server/discover` and no list. A client need send
//! neither first.
//!
//! One that gets no result is sent again once those have been. It must fare no differently then.
//! The very first is in an unknown version, as from a client that is newer than the server.

use super::completion::first_completion;
use super::forms::{
    LISTS, ListKind, PROMPTS, RESOURCES, TEMPLATES, get_prompt, read, read_under_a_template,
    with_meta,
};
use super::lists::{sample_prompts, sample_uris};
use super::made_up::{FUTURE_VERSION, UNKNOWN};
use super::stable_lists::SETTLING;
use crate::base::json::{Json, json};
use crate::drive::Context;
use crate::model::error_codes::UNSUPPORTED_VERSION;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::{Outcome, Skip, SkipCause};
use crate::model::revision::Revision;
use crate::talk::session::throttling::Retries;
use crate::talk::session::{Cause, Content, Failure, Request, Server, Session, VERSION_KEY};
use std::cell::RefCell;
use std::time::Duration;

/// A new process may be slower to start than the first was.
const START_MARGIN: u32 = 3;
const REFUSED_ALIKE: &str =
    "a first request to a process for something listed, which it refuses later too";
const UNLISTED: &str =
    "a first request to a process for a resource or prompt, whose list was long or did not come";

pub(super) async fn run(context: &mut Context<'_>) -> Result<Outcome, Failure> {
    learn_lists(context).await?;
    let (Some(server), Some(known)) = (context.link.server().cloned(), context.link.latest())
    else {
        return Ok(Outcome::skip("needs a server"));
    };
    let lists = lists_that_came(known);
    let Some(list) = lists.first() else {
        return Ok(Outcome::skip("the server has given no list"));
    };
    let mut too_new = with_meta(list.clone(), VERSION_KEY, Some(FUTURE_VERSION));
    // A server that overlooks the version may answer in any revision.
    too_new.is_foreign = true;
    let mut named = named_requests(known);
    let settings = context.settings;
    if [&RESOURCES, &PROMPTS]
        .into_iter()
        .any(|list| is_unknown(known, list))
    {
        settings.samples.note_unproven(UNLISTED);
    }
    match settings.call_to_repeat() {
        Some(call) => named.push(call),
        None if !settings.calls.is_empty() => settings
            .samples
            .note_unproven("a call of a listed tool as the first request to a process"),
        None => {}
    }
    // The new process may need a lock or a port that this one holds.
    context.link.close().await;
    let start_up = server.start_up.get().unwrap_or_default();
    let trial = FirstRequests {
        server: &server,
        revision: context.link.revision,
        timeout: context.settings.timeout + start_up * START_MARGIN,
        named,
        lists,
        too_new,
        first_loss: RefCell::default(),
    };
    let mut verdict = trial.at_once().await?;
    if matches!(verdict, Dependence::Shown(_) | Dependence::Unclear(_)) {
        // A server may refuse requests until it has loaded.
        verdict = trial.after_pause(SETTLING + start_up * 2).await?;
    }
    if let Some(loss) = trial.first_loss.take().filter(|_| verdict.is_none()) {
        let mut finding = loss.finding().severity(Level::Warning);
        finding
            .message
            .insert_str(0, "on one new process, and not on the next, ");
        let fix = "Find out what can go wrong while the server starts, such as a race or a lock.";
        return Ok(finding.fix(fix).into());
    }
    Ok(match verdict {
        Dependence::None => Outcome::passed(trial.lists.len(), "reply"),
        Dependence::NoneAmongServed => {
            settings.samples.note_unproven(REFUSED_ALIKE);
            Outcome::passed(trial.lists.len(), "reply")
        }
        Dependence::Shown(why) => Finding::error(why).into(),
        Dependence::OfVersion(why) => Finding::error(why)
            .fix("Take any request with a version in `_meta` for one of 2026-07-28 or later, and check that version.")
            .into(),
        Dependence::Unclear(why) => Skip::because(SkipCause::NoResponse, why).into(),
    })
}

/// No other case may have asked for them.
async fn learn_lists(context: &mut Context<'_>) -> Result<(), Failure> {
    for list in [&RESOURCES, &TEMPLATES, &PROMPTS] {
        let link = &mut context.link;
        if link.is_open() && link.latest().is_some_and(|known| is_unknown(known, list)) {
            let session = link.session().await?;
            // A refusal is the finding of another case.
            if let Err(failure) = session.list(list.method, list.key).await
                && session.is_broken()
            {
                return Err(link.note_probe_failure(failure).await);
            }
        }
    }
    Ok(())
}

fn is_unknown(session: &Session, list: &ListKind) -> bool {
    session.declares(list.capability) && session.first_list(list.method).is_none()
}

fn lists_that_came(session: &Session) -> Vec<Request> {
    let has_come = |list: &&ListKind| match list.capability {
        "tools" => session.declares("tools") && session.tools().listing.is_some(),
        _ => session.first_list(list.method).is_some(),
    };
    let lists = LISTS.into_iter().filter(has_come);
    lists.map(ListKind::first_page).collect()
}

/// A server may learn what it has only when it is asked for the list.
fn named_requests(session: &Session) -> Vec<Request> {
    // A new process lacks what calls have added since.
    let items = |list: &ListKind| session.first_list(list.method).unwrap_or_default();
    let mut requests = Vec::from_iter(sample_uris(items(&RESOURCES)).take(1).map(read));
    // Fetching a prompt may load what its completion needs.
    if session.declares("completions") {
        requests.extend(first_completion(items(&PROMPTS), items(&TEMPLATES)));
    }
    requests.extend(sample_prompts(items(&PROMPTS)).take(1).map(get_prompt));
    requests.extend(read_under_a_template(items(&TEMPLATES)));
    let tools = session.tools().listing.as_ref();
    if session.declares("tools") && tools.is_some_and(|tools| tools.find(UNKNOWN).is_none()) {
        requests.push(Request::call(UNKNOWN, json!({})));
    }
    requests
}

fn is_for_unknown_name(request: &Request) -> bool {
    matches!(&request.content, Content::Request { params: Some(params), .. }
        if params.compact().contains(UNKNOWN))
}

/// Whether some request depends on earlier ones.
enum Dependence {
    None,
    /// A request for something listed is refused at any time, which would hide a dependence.
    NoneAmongServed,
    Shown(String),
    /// An unknown version is refused as such only after valid requests.
    OfVersion(String),
    Unclear(String),
}

impl Dependence {
    fn is_none(&self) -> bool {
        matches!(self, Self::None | Self::NoneAmongServed)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Served,
    /// The code of its error. None for a result with `isError`.
    Refused(Option<i64>),
    /// The process crashed or hung.
    Lost,
}

const VERSION_REFUSED: Fate = Fate::Refused(Some(UNSUPPORTED_VERSION));

struct Answer {
    fate: Fate,
    /// Such as "got error -32600".
    words: String,
}

struct FirstRequests<'a> {
    server: &'a Server,
    revision: Revision,
    timeout: Duration,
    named: Vec<Request>,
    lists: Vec<Request>,
    too_new: Request,
    first_loss: RefCell<Option<Failure>>,
}

impl FirstRequests<'_> {
    async fn connect(&self) -> Result<Session, Failure> {
        self.server
            .connect_unopened(self.revision, &Json::Null)
            .await
    }

    /// One process is enough for a server that refuses the unknown version as it should.
    async fn at_once(&self) -> Result<Dependence, Failure> {
        let mut session = self.connect().await?;
        let dependence = self.compare_after_unknown_version(&mut session).await;
        self.server.close(&mut session).await;
        dependence
    }

    async fn compare_after_unknown_version(
        &self,
        session: &mut Session,
    ) -> Result<Dependence, Failure> {
        let first = self.answer(session, &self.too_new).await?;
        if first.fate == VERSION_REFUSED {
            return self.compare(session).await;
        }
        // That request may have tied the process to the older revisions.
        self.replace(session).await?;
        let dependence = self.compare(session).await?;
        // A server that is still loading refuses valid requests too.
        let is_in_doubt = first.fate != Fate::Served && !dependence.is_none();
        if is_in_doubt || session.is_broken() {
            return Ok(dependence);
        }
        // If it never refuses the version, that is the finding of another case.
        let later = self.answer(session, &self.too_new).await?;
        if later.fate != VERSION_REFUSED {
            self.first_loss.take();
            return Ok(dependence);
        }
        if first.fate != Fate::Served {
            self.replace(session).await?;
            if self.answer(session, &self.too_new).await?.fate != first.fate {
                return Ok(dependence);
            }
        }
        Ok(Dependence::OfVersion(format!(
            "As the first request to a process, {} in the version {FUTURE_VERSION} {}. \
             After valid requests it {}",
            self.too_new.name(),
            first.words,
            later.words
        )))
    }

    /// The process first gets the named requests, which may set off its loading.
    async fn after_pause(&self, pause: Duration) -> Result<Dependence, Failure> {
        let mut session = self.connect().await?;
        for request in &self.named {
            self.answer(&mut session, request).await?;
        }
        self.replace_if_broken(&mut session).await?;
        // A process that ends meanwhile fails its first request.
        let _ = session.idle(pause).await;
        let dependence = self.compare(&mut session).await;
        self.server.close(&mut session).await;
        dependence
    }

    async fn compare(&self, session: &mut Session) -> Result<Dependence, Failure> {
        let mut unserved = Vec::new();
        for request in self.named.iter().chain(&self.lists) {
            let answer = self.answer(session, request).await?;
            if answer.fate != Fate::Served {
                unserved.push((request, answer));
            }
            if session.is_broken() {
                break;
            }
        }
        self.replace_if_broken(session).await?;
        if unserved.is_empty() {
            return Ok(Dependence::None);
        }
        for usual in [&Request::cheapest(self.revision)]
            .into_iter()
            .chain(&self.lists)
        {
            self.answer(session, usual).await?;
        }
        let mut dependence = Dependence::None;
        for (request, first) in unserved {
            let later = self.answer(session, request).await?;
            let what = format!("a new process, {} {}", request.name(), first.words);
            // The first process gave this list, so this one differs for a reason of its own.
            let is_list = self.lists.iter().any(|list| std::ptr::eq(list, request));
            if later.fate == Fate::Lost || (is_list && later.fate != Fate::Served) {
                return Ok(Dependence::Unclear(format!(
                    "on {what}, and later {}",
                    later.words
                )));
            }
            if later.fate != first.fate {
                return Ok(Dependence::Shown(format!(
                    "On {what}. After `server/discover` and the lists it {}",
                    later.words
                )));
            }
            if !is_for_unknown_name(request) {
                dependence = Dependence::NoneAmongServed;
            }
        }
        Ok(dependence)
    }

    async fn replace_if_broken(&self, session: &mut Session) -> Result<(), Failure> {
        if session.is_broken() {
            self.replace(session).await?;
        }
        Ok(())
    }

    async fn replace(&self, session: &mut Session) -> Result<(), Failure> {
        self.server.close(session).await;
        *session = self.connect().await?;
        Ok(())
    }

    async fn answer(&self, session: &mut Session, request: &Request) -> Result<Answer, Failure> {
        let answer = |fate, words| Ok(Answer { fate, words });
        let mut retries = Retries::ALL;
        loop {
            let timed = Request {
                timeout: Some(self.timeout),
                ..request.clone()
            };
            let reply = match session.request(timed).await {
                Ok(reply) => reply,
                // No probe gives that input.
                Err(failure) if failure.cause == Cause::Refused => {
                    return answer(Fate::Served, "asked for input".to_owned());
                }
                Err(failure) if failure.cause.is_blameless() => return Err(failure),
                Err(failure) => {
                    let words = format!("failed ({})", failure.message);
                    self.first_loss.borrow_mut().get_or_insert(failure);
                    return answer(Fate::Lost, words);
                }
            };
            if reply.success().is_some() {
                return answer(Fate::Served, "was served".to_owned());
            }
            let Some(wait) = retries.wait_after(request, &reply)? else {
                return answer(
                    Fate::Refused(reply.code()),
                    format!("got {}", reply.describe()),
                );
            };
            session.idle(wait).await?;
        }
    }
}
