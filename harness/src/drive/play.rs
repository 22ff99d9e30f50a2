//! Playing one scenario: a new upstream, a new process of the program, the steps, and the end.

use super::body::{CaseAttempt, run_case};
use super::context::Context;
use super::explore::Generated;
use super::link::Link;
use super::payload_rounds;
use super::requirements::check_requirements;
use super::scene::{Scene, Sockets, Upstream};
use super::settings::Settings;
use super::variables::Variables;
use crate::base::interrupt::Interrupt;
use crate::base::json::{Json, json};
use crate::case::scenario::{Carried, Scenario, UPSTREAM_ORIGIN, UPSTREAM_URL};
use crate::case::{Action, Body, Case, CaseFile, Step};
use crate::judge::messages::SentVerdicts;
use crate::model::catalog::Identity;
use crate::model::finding::{Finding, Level};
use crate::model::outcome::Outcome;
use crate::model::program::Program;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::record::Sender;
use crate::talk::served::{ServedLog, is_modern_request};
use crate::talk::session::{
    CLIENT_INFO_KEY, Cause, Failure, Patience, Seen, Server, Session, Tap, answers,
};
use crate::talk::wire::Endpoint;
use std::rc::Rc;
use std::time::Duration;

/// In a transcript, the connections of scenario 3 are 301 and up, and its upstream is 300.
const CONNECTIONS_OF_A_SCENARIO: usize = 100;
/// How long a program that the upstream has turned away gets to try another way in.
const SECOND_THOUGHTS: Duration = Duration::from_secs(5);
/// The upstream serves a client that breaks these rules, so that one fault is one finding. It does
/// not serve such a proxy, which may only be passing on a revision that it does not know.
const LENIENCE: [&str; 2] = ["ignores-headers", "needs-no-meta"];

/// What all scenarios of a run have in common.
pub(crate) struct Stage<'a> {
    pub program: Program,
    /// Its command still says `${upstream}`.
    pub endpoint: &'a Endpoint,
    pub settings: &'a Settings,
    pub interrupt: &'a Interrupt,
}

/// One scenario on one revision.
pub(crate) struct Take<'a> {
    pub file: &'a CaseFile,
    pub case: &'a Case,
    pub scenario: &'a Scenario,
    /// The one that the upstream speaks.
    pub revision: Revision,
    /// The one that the program takes from the harness. None until a first take has found out.
    pub front: Option<Revision>,
    /// Counts the takes of the run.
    pub number: usize,
    /// How long the program gets to exit by itself.
    pub exit_patience: Duration,
    /// Gets what passes between the harness and the program.
    pub tap: Tap,
}

pub(crate) struct Played {
    pub outcome: Outcome,
    pub sent: SentVerdicts,
    /// None if no session with the program was opened.
    pub front: Option<Revision>,
    /// Whether anything connected to the upstream.
    pub has_connected: bool,
    /// Whether it asked for the upstream's revision, and was given it.
    pub has_agreed: bool,
    /// How the program used the upstream's revision, if it did.
    pub transport: Option<Transport>,
    /// What it told the upstream of itself.
    pub identity: Identity,
    /// Whether it exited when its input was closed. None if it had ended, or has no input.
    pub has_exited: Option<bool>,
    /// If it then exited with an error.
    pub bad_exit: Option<Finding>,
    pub has_printed_rubbish: bool,
}

impl Played {
    /// For a scenario that was not begun.
    pub fn without_program(outcome: Outcome) -> Self {
        Self {
            outcome,
            sent: SentVerdicts::default(),
            front: None,
            has_connected: false,
            has_agreed: false,
            transport: None,
            identity: Identity::default(),
            has_exited: None,
            bad_exit: None,
            has_printed_rubbish: false,
        }
    }
}

/// A scenario that is ready for its program to start.
struct Set<'a> {
    scene: Rc<Scene>,
    server: Rc<Server>,
    variables: Variables<'a>,
}

impl<'a> Stage<'a> {
    pub async fn play(&self, take: &Take<'_>) -> Played {
        if self.program == Program::Client
            && let Some(what) = take.case.steps().find_map(beyond_any_driver)
        {
            return Played::without_program(Outcome::skip(format!("a driver has no {what}")));
        }
        let set = match self.prepare(take).await {
            Ok(set) => set,
            Err(problem) => return Played::without_program(Finding::unjudged(problem).into()),
        };
        let mut link = None;
        let outcome = tokio::select! {
            outcome = self.act(take, &set, &mut link) => outcome.unwrap_or_else(Outcome::from),
            () = turned_away(&set.scene), if take.front.is_none() => {
                Finding::error("the upstream refused its opening, and it tried no other").into()
            }
        };
        let mut played = Played::without_program(outcome);
        if let Some(link) = &mut link {
            self.close(take, link, &mut played).await;
        }
        set.server.stop().await;
        self.review(&set.scene, &mut played);
        played
    }

    async fn prepare(&self, take: &Take<'_>) -> Result<Set<'a>, String> {
        let sockets = Sockets::bind().await;
        let sockets = sockets.map_err(|error| format!("cannot start the upstream: {error}"))?;
        let mut variables = Variables::new(self.settings);
        variables.set(UPSTREAM_URL, sockets.url().into());
        variables.set(UPSTREAM_ORIGIN, Json::from(&sockets.origin));
        let script = self.script(variables.expand(&take.scenario.script)?, take.revision);
        let endpoint = self.endpoint_with(&sockets);

        let number = take.number * CONNECTIONS_OF_A_SCENARIO;
        let record = self.settings.record.clone();
        if let Some(record) = &record {
            let title = format!("the upstream of {} on {}", take.case.id(), take.revision);
            record.add(number, Sender::Transport, title.as_bytes());
        }
        let upstream = Upstream::start(sockets, &script, record.zip(Some(number)))?;
        let scene = Rc::new(Scene::new(self.program, take.revision, upstream));

        let front = Rc::clone(&scene.front);
        let outer = Rc::clone(&take.tap);
        let tap = Rc::new(move |seen: &Seen<'_>| {
            front.see(seen);
            outer(seen);
        });
        let answered = take.case.steps().flat_map(|step| &step.answers);
        let capabilities = answers::capabilities(answered.map(|(method, _)| *method));
        let server = self
            .settings
            .server(&endpoint, capabilities, self.interrupt, tap);
        server.is_driver.set(scene.has_driver());
        server.number_connections_after(number);
        Ok(Set {
            scene,
            server,
            variables,
        })
    }

    fn script(&self, mut script: Json, revision: Revision) -> Json {
        script.set("protocols", json!([revision.as_str()]));
        if self.program == Program::Client {
            let mut faults = script["faults"].items().to_vec();
            faults.extend(LENIENCE.map(Json::from));
            script.set("faults", faults);
        }
        script
    }

    fn endpoint_with(&self, sockets: &Sockets) -> Endpoint {
        let mut endpoint = self.endpoint.clone();
        let launch = match &mut endpoint {
            Endpoint::Stdio(launch) => Some(launch),
            Endpoint::Http(http) => http.launch.as_mut(),
            Endpoint::InProcess(_) => None,
        };
        if let Some(launch) = launch {
            sockets.fill_in(launch);
        }
        endpoint
    }

    /// The link is left in `slot`, so that it can be closed however this ends.
    async fn act(
        &self,
        take: &Take<'_>,
        set: &Set<'_>,
        slot: &mut Option<Link>,
    ) -> Result<Outcome, Failure> {
        let session = self.open(take, &set.server).await?;
        let link = slot.insert(Link::live(&set.server, session));
        if self.program == Program::Proxy {
            let wants_prompts = take.case.steps().any(uses_a_prompt);
            set.scene.learn_names(link, wants_prompts).await?;
        }
        let mut context = Context::new(self.settings, link, take.file);
        context.variables = set.variables.clone();
        context.scene = Some(Rc::clone(&set.scene));
        if let Err(outcome) = check_requirements(&mut context, take.case).await {
            return Ok(match outcome.skipped() {
                Some(skip) => Outcome::skip(self.program.reword(&skip.reason)),
                None => outcome,
            });
        }
        let mut outcome = match context.set_up(&take.file.setup).await {
            Ok(()) => run_body(&mut context, &set.scene, take).await,
            Err(findings) => findings.into(),
        };
        outcome
            .findings
            .extend(context.clean_up(&take.file.cleanup).await);
        outcome.findings.extend(context.late.take());
        Ok(outcome)
    }

    /// A proxy is asked for the upstream's revision. One that translates may take another.
    async fn open(&self, take: &Take<'_>, server: &Server) -> Result<Session, Failure> {
        if self.program == Program::Client {
            return server.open(Revision::NEWEST_LEGACY).await;
        }
        match take.front {
            Some(known) => server.open(known).await,
            None if take.revision.is_modern() => server.open_newest(Patience::Short).await,
            None => match server.open(take.revision).await {
                Err(failure) if failure.cause == Cause::Refused => {
                    server.open(Revision::NEWEST).await.map_err(|_| failure)
                }
                opened => opened,
            },
        }
    }

    async fn close(&self, take: &Take<'_>, link: &mut Link, played: &mut Played) {
        played.front = Some(link.revision);
        if !link.is_open() {
            return;
        }
        let Ok(session) = link.session().await else {
            return;
        };
        let patience = if self.interrupt.has_come() {
            Duration::ZERO
        } else {
            take.exit_patience
        };
        let closed = session.close_within(patience).await;
        if session.transport() == Transport::Stdio {
            played.has_exited = Some(closed.ending.exit.is_some());
        }
        if let Some(exit) = closed.ending.exit
            && exit.is_abnormal()
            && closed.late_crash.is_none()
        {
            let noun = self.program.noun();
            let message = format!("{noun} ended with {exit} once its input was closed");
            let crash = Failure::new(Cause::Crash, message).with_stderr(&closed.ending.stderr);
            played.bad_exit = Some(crash.finding().severity(Level::Warning));
        }
        if played.outcome.skipped().is_none() {
            // A proxy may be waiting for an upstream that the scenario has stopped.
            let crash = closed
                .late_crash
                .filter(|crash| crash.cause != Cause::Timeout);
            played.outcome.findings.extend(crash.map(Finding::from));
        }
    }

    /// Adds what can be said only once the program is gone.
    fn review(&self, scene: &Scene, played: &mut Played) {
        let findings = &mut played.outcome.findings;
        findings.extend(scene.rubbish().map(Finding::from));
        findings.extend(scene.forbidden_arrivals());
        for finding in findings.iter_mut().filter(|finding| finding.is_cut_short()) {
            finding.message = self.program.reword(&finding.message);
        }
        if let Some(reason) = scene.skip.take()
            && findings.is_empty()
        {
            played.outcome = Outcome::skip(reason);
        }
        let log = scene.upstream.log();
        played.sent = SentVerdicts::of(&log, scene.revision, played.has_exited == Some(true));
        played.has_connected = !log.entries.is_empty();
        played.has_agreed = has_agreed(&log, scene.revision);
        played.transport = transport_of(&log, scene.revision);
        played.identity = identity_in(&log);
        played.has_printed_rubbish = scene.has_printed_rubbish.get();
    }
}

async fn run_body(context: &mut Context<'_>, scene: &Scene, take: &Take<'_>) -> Outcome {
    let case = take.case;
    let sets = &take.scenario.payload_sets;
    if let (Body::Steps(steps), false) = (&case.body, sets.is_empty()) {
        let mut outcome = match context.set_up(&case.setup).await {
            Ok(()) => payload_rounds::run(context, scene, sets, steps).await,
            Err(findings) => findings.into(),
        };
        outcome
            .findings
            .extend(context.clean_up(&case.cleanup).await);
        return outcome;
    }
    let generated = Generated::for_cases([case].into_iter());
    let outcome = Box::pin(run_case(context, case, &generated, CaseAttempt::Last)).await;
    outcome.unwrap_or_else(|| Vec::new().into())
}

/// Returns once the upstream has refused all that it was asked, and has long heard no more.
async fn turned_away(scene: &Scene) {
    loop {
        tokio::time::sleep(SECOND_THOUGHTS / 20).await;
        let log = scene.upstream.log();
        let is_quiet = log
            .latest()
            .is_some_and(|latest| latest.elapsed() > SECOND_THOUGHTS);
        if is_quiet && log.has_only_refused() {
            return;
        }
    }
}

/// What the step needs that the protocol of a driver lacks.
fn beyond_any_driver(step: &Step) -> Option<&'static str> {
    let carried = &step.scene.unchanged;
    match step.action {
        Action::Notify { .. } | Action::Wait(_) => Some("notifications"),
        Action::Raw(_) | Action::Bytes(_) | Action::Http { .. } => Some("transport to test"),
        _ if !step.answers.is_empty() || carried.contains(&Carried::Questions) => {
            Some("way to ask its caller")
        }
        _ if carried.contains(&Carried::Progress) => Some("way to pass progress on"),
        _ => None,
    }
}

fn uses_a_prompt(step: &Step) -> bool {
    matches!(&step.action, Action::Request { method, .. } if method == "prompts/get")
}

/// A program that goes on to `initialize` after `server/discover` has not taken what that offered.
fn has_agreed(log: &ServedLog, revision: Revision) -> bool {
    let offers = log.requests("initialize", 0);
    if revision.is_modern() {
        return log.has_served("server/discover") && offers.is_empty();
    }
    let mut versions = offers
        .iter()
        .map(|one| &one.request["params"]["protocolVersion"]);
    log.has_served("initialize") && versions.any(|one| one.as_str() == Some(revision.as_str()))
}

/// A program uses a revision once it sends a request that is no opening, in that revision's way.
fn transport_of(log: &ServedLog, revision: Revision) -> Option<Transport> {
    // What follows an opening that was answered is meant for that revision, however it is written.
    let has_opened = log.has_served("server/discover") || log.has_served("initialize");
    let mut work = log.work();
    let found =
        work.find(|(_, request)| has_opened || is_modern_request(request) == revision.is_modern());
    found.map(|(way, _)| way.transport())
}

fn identity_in(log: &ServedLog) -> Identity {
    let mut inputs = log.entries.iter().flat_map(|entry| entry.event.inputs());
    let stated = inputs.find_map(|message| {
        let params = &message["params"];
        params
            .get("clientInfo")
            .or(params["_meta"].get(CLIENT_INFO_KEY))
    });
    stated.map(Identity::from_json).unwrap_or_default()
}
