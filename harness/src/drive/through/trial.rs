//! One start of a client, with stand-ins and a sandbox of its own.

use super::api::{Action, ModelRequest, Move};
use super::model::{ScriptedModel, Turn};
use super::sandbox::Sandbox;
use super::stand_in::{StandIn, ToolList};
use crate::base::interrupt::Interrupt;
use crate::base::{secrets, text};
use crate::case::recipe::Recipe;
use crate::drive::Settings;
use crate::judge::through::delivery::Delivery;
use crate::model::observed::Obstacle;
use crate::model::revision::Revision;
use crate::talk::wire::Process;
use std::time::Duration;
use tokio::time::Instant;

pub(super) const IF_SLOW: &str = "if it is only slow, raise --start-timeout";
const OUTPUT_LINES: usize = 12;
const LINE_CHARACTERS: usize = 300;

/// What all trials of one client share.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub recipe: &'a Recipe,
    pub revisions: &'a [Revision],
    pub settings: &'a Settings,
    pub interrupt: &'a Interrupt,
}

/// Why the request that the model waited for did not come.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Halt {
    Exited,
    Silent(Duration),
    Unreadable(String),
    Interrupted,
}

/// How a client ended.
pub(super) struct Parting {
    /// Such as "exit status 1", if it ended by itself.
    pub exit: Option<String>,
    pub has_failed: bool,
    /// The end of what it printed.
    pub output: String,
}

pub(super) struct Trial<'a> {
    pub stage: Stage<'a>,
    /// It comes first, so that it has ended before its folders are removed.
    process: Process,
    _sandbox: Sandbox,
    model: ScriptedModel,
    pub stand_in: StandIn,
    /// The request that the model has yet to answer.
    turn: Option<Turn>,
    started: Instant,
    moves: usize,
    pub has_reached_model: bool,
    /// What the client calls the plain tool, even if the recipe expects another name.
    pub control_name: Option<String>,
}

impl<'a> Trial<'a> {
    pub async fn start(
        stage: Stage<'a>,
        command: &[String],
        list: ToolList,
    ) -> Result<Self, Obstacle> {
        let model = ScriptedModel::start().await.map_err(no_setting)?;
        let stand_in = StandIn::start(list, stage.revisions).await;
        let stand_in = stand_in.map_err(no_setting)?;
        let sandbox = Sandbox::new(stage.recipe, &model.url, &stand_in).map_err(no_setting)?;
        let launch = sandbox.launch(stage.recipe, command).map_err(no_setting)?;
        let process = Process::start_apart(&launch)
            .map_err(|problem| missing(stage.recipe, &problem, String::new()))?;
        Ok(Self {
            stage,
            process,
            _sandbox: sandbox,
            model,
            stand_in,
            turn: None,
            started: Instant::now(),
            moves: 0,
            has_reached_model: false,
            control_name: None,
        })
    }

    /// The request that the model has yet to answer.
    pub fn request(&self) -> Option<&ModelRequest> {
        self.turn.as_ref().map(|turn| &turn.request)
    }

    /// Ends the model's turn, and waits for the first request of another conversation.
    pub async fn next_opening(&mut self) -> Result<(), Halt> {
        if let Some(turn) = self.turn.take() {
            turn.answer(None);
        }
        let patience = self.stage.settings.start_timeout;
        self.turn = Some(self.receive(self.started, patience).await?);
        Ok(())
    }

    /// Answers the waiting request with a move, and waits for what came of it.
    pub async fn make(&mut self, action: Action) -> Result<Delivery, Halt> {
        self.moves += 1;
        let made = Move {
            id: format!("call_{}", self.moves),
            action,
        };
        if let Some(turn) = self.turn.take() {
            turn.answer(Some(&made));
        }
        let since = Instant::now();
        loop {
            let turn = self.receive(since, self.stage.settings.timeout).await?;
            // A request with no tools is on the side, as for a title or a summary.
            if !turn.request.offers().is_empty()
                && let Some(delivery) = turn.request.delivery(&made)
            {
                self.turn = Some(turn);
                return Ok(delivery);
            }
            turn.answer(None);
        }
    }

    /// Keeps the client waiting for the model's answer.
    pub async fn pause(&self, length: Duration) -> Result<(), Halt> {
        tokio::select! {
            () = self.stage.interrupt.wait() => Err(Halt::Interrupted),
            () = tokio::time::sleep(length) => Ok(()),
        }
    }

    async fn receive(&mut self, since: Instant, patience: Duration) -> Result<Turn, Halt> {
        let left = patience.saturating_sub(since.elapsed());
        if left.is_zero() {
            return Err(Halt::Silent(patience));
        }
        tokio::select! {
            biased;
            () = self.stage.interrupt.wait() => Err(Halt::Interrupted),
            arrival = self.model.next() => {
                self.has_reached_model = true;
                arrival.map_err(Halt::Unreadable)
            }
            has_ended = self.process.ends_within(left) => {
                Err(if has_ended { Halt::Exited } else { Halt::Silent(patience) })
            }
        }
    }

    /// Ends the client and all that it started.
    pub async fn end(mut self) -> Parting {
        let ending = self.process.stop(Duration::ZERO).await;
        Parting {
            exit: ending.exit.as_ref().map(ToString::to_string),
            has_failed: ending.exit.is_none_or(|exit| exit.is_abnormal()),
            output: last_lines(&ending.stderr),
        }
    }
}

impl Halt {
    /// Follows the client's name: "ended with exit status 1".
    pub fn phrase(&self, parting: &Parting) -> String {
        match (self, &parting.exit) {
            (Self::Exited, Some(exit)) => format!("ended with {exit}"),
            (Self::Exited, None) => "ended".to_owned(),
            (Self::Silent(waited), _) => format!("was silent for {} s", waited.as_secs_f64()),
            (Self::Unreadable(problem), _) => format!("could not be understood: {problem}"),
            (Self::Interrupted, _) => "was interrupted".to_owned(),
        }
    }
}

pub(super) fn missing(recipe: &Recipe, problem: &str, output: String) -> Obstacle {
    let package = recipe.package.as_ref().unwrap_or(&recipe.title);
    Obstacle {
        kind: "missing",
        problem: format!("is not installed, or does not start: {problem}"),
        fix: Some(format!("install {package}, and see that PATH leads to it")),
        output,
    }
}

pub(super) fn interrupted() -> Obstacle {
    Obstacle {
        kind: "interrupted",
        problem: "was interrupted".to_owned(),
        fix: None,
        output: String::new(),
    }
}

fn no_setting(problem: impl std::fmt::Display) -> Obstacle {
    Obstacle {
        kind: "no-sandbox",
        problem: format!("could not be given its scratch home and stand-ins: {problem}"),
        fix: None,
        output: String::new(),
    }
}

/// The lines of a stack trace say the least, and are left out.
fn last_lines(output: &str) -> String {
    let output = secrets::redact(output);
    let mut lines: Vec<&str> = output.lines().map(str::trim_end).collect();
    lines.retain(|line| !line.is_empty() && !line.starts_with("    at "));
    let last = &lines[lines.len().saturating_sub(OUTPUT_LINES)..];
    let clipped = last.iter().map(|line| text::clip(line, LINE_CHARACTERS));
    clipped.collect::<Vec<_>>().join("\n")
}
