//! The model's calls, one after the other, over as many starts of the client as they take.

use super::call_verdict::judge;
use super::discovery::{self, Naming};
use super::opening;
use super::script::{Script, ScriptedTool};
use super::trial::{self, Halt, Stage, Trial};
use crate::base::json::Json;
use crate::case::recipe::ToolAccess;
use crate::judge::through::offer::Offer;
use crate::judge::through::{definition, pairing};
use crate::model::observed::{CallSeen, Deviation, Obstacle, Offering, ToolSeen};
use std::collections::{HashMap, HashSet};

/// A client that ends on a call is started again for the rest, this many times at most.
const MOST_RESTARTS: usize = 40;
/// Each of these costs a whole timeout.
const MOST_SILENCES: usize = 4;

pub(super) struct Calling<'a> {
    stage: Stage<'a>,
    script: &'a Script,
    naming: &'a Naming,
    offers: Vec<Offer>,
    /// For each tool, the position of its offer.
    paired: Vec<Option<usize>>,
    /// The offers whose tool a call has shown.
    confirmed: HashSet<usize>,
    /// For a tool whose offer was another one when it was called.
    later_offers: HashMap<usize, Offer>,
    /// Why a tool has no offer, where a call showed that.
    losses: HashMap<usize, Deviation>,
    /// For each tool.
    calls: Vec<Vec<CallSeen>>,
    pages_read: usize,
    restarts: usize,
    silences: usize,
}

/// A client that has shown its tools, and waits for the model.
struct Ready<'a> {
    trial: Trial<'a>,
    has_called: bool,
}

impl<'a> Calling<'a> {
    /// `trial` has come as far as `offers`.
    pub async fn run(
        trial: Trial<'a>,
        offers: Vec<Offer>,
        script: &'a Script,
        naming: &'a Naming,
    ) -> Result<Vec<ToolSeen>, Obstacle> {
        let definitions: Vec<&Json> = script.tools.iter().map(|tool| &tool.definition).collect();
        let mut calling = Self {
            stage: trial.stage,
            script,
            naming,
            paired: pairing::pair(&definitions, &offers, &naming.prefix),
            offers,
            confirmed: HashSet::new(),
            later_offers: HashMap::new(),
            losses: HashMap::new(),
            calls: vec![Vec::new(); script.tools.len()],
            pages_read: trial.stand_in.desk().pages_read,
            restarts: 0,
            silences: 0,
        };
        let stopped = calling.call_all(trial).await.err();
        if calling.stage.interrupt.has_come() {
            return Err(trial::interrupted());
        }
        let tools = 0..script.tools.len();
        Ok(tools
            .map(|tool| calling.seen(tool, stopped.as_deref()))
            .collect())
    }

    /// The error says why the remaining calls were not made.
    async fn call_all(&mut self, trial: Trial<'a>) -> Result<(), String> {
        let mut running = Some(Ready {
            trial,
            has_called: false,
        });
        while let Some((tool, offer)) = self.next_due() {
            let ready = match running.take() {
                Some(ready) => ready,
                None => self.restart().await?,
            };
            running = if self.is_still_offered(&ready.trial, tool, offer) {
                self.call(ready, tool, offer).await?
            } else {
                Some(ready)
            };
        }
        if let Some(ready) = running {
            ready.trial.end().await;
        }
        Ok(())
    }

    /// A tool with a call still to make, and its offer.
    fn next_due(&self) -> Option<(usize, usize)> {
        let mut tools = self.script.tools.iter().enumerate();
        tools.find_map(|(index, tool)| {
            let offer = self.paired[index]?;
            (self.calls[index].len() < tool.calls.len()).then_some((index, offer))
        })
    }

    async fn restart(&mut self) -> Result<Ready<'a>, String> {
        self.restarts += 1;
        if self.restarts > MOST_RESTARTS || self.silences >= MOST_SILENCES {
            return Err("the client had stopped on too many other calls".to_owned());
        }
        let list = &self.script.list;
        let started = Trial::start(self.stage, &self.stage.recipe.command, list.clone()).await;
        let mut trial = started.map_err(|obstacle| format!("the client {}", obstacle.problem))?;
        match opening::offers(&mut trial, list, self.naming).await {
            Ok(Some(offers)) if are_among(&self.offers, &offers) => Ok(Ready {
                trial,
                has_called: false,
            }),
            _ => {
                trial.end().await;
                Err("the client did not offer the same tools when it was started again".to_owned())
            }
        }
    }

    /// A real model can call only what the waiting request has, and knows it only as it is there.
    fn is_still_offered(&mut self, trial: &Trial<'_>, tool: usize, offer: usize) -> bool {
        if self.stage.recipe.access != ToolAccess::Listed {
            return true;
        }
        let first = &self.offers[offer];
        let mut namesakes = discovery::offers_of(trial);
        namesakes.retain(|later| later.name == first.name && later.namespace == first.namespace);
        if namesakes.contains(first) {
            return true;
        }
        if let Some(later) = namesakes.pop() {
            self.later_offers.insert(tool, later);
            return true;
        }
        let message = "the model is offered this tool at first, but not in a later request";
        self.losses
            .insert(tool, Deviation::new("withdrawn", message));
        self.paired[tool] = None;
        false
    }

    /// Makes the tool's next call. Gives the client back if it still runs.
    async fn call(
        &mut self,
        mut ready: Ready<'a>,
        tool: usize,
        offer: usize,
    ) -> Result<Option<Ready<'a>>, String> {
        let scripted = &self.script.tools[tool];
        let call = &scripted.calls[self.calls[tool].len()];
        let progress = &self.stage.settings.progress;
        progress.show(|| format!("{}: {}", self.stage.recipe.name, scripted.name()));
        ready.trial.stand_in.desk().result = call.result.clone();
        let came = discovery::call(&mut ready.trial, &self.offers[offer], &call.arguments).await;
        let received = std::mem::take(&mut ready.trial.stand_in.desk().calls);
        let halt = match came {
            Ok(delivery) => {
                if !self.pair_anew(tool, offer, received.first()) {
                    self.note_collision(tool, offer, received.first());
                    self.calls[tool].push(judge(
                        self.script,
                        scripted,
                        call,
                        &received,
                        &Ok(delivery),
                    ));
                }
                ready.has_called = true;
                return Ok(Some(ready));
            }
            Err(halt) => halt,
        };
        let parting = ready.trial.end().await;
        let how = format!("the client {}", halt.phrase(&parting));
        match halt {
            Halt::Interrupted | Halt::Unreadable(_) => return Err(how),
            Halt::Silent(_) => self.silences += 1,
            Halt::Exited => {}
        }
        // A limit on turns or on the conversation's size may have stopped it. So a call is blamed
        // only if it is the first of its start.
        if !ready.has_called {
            let stop = Deviation::new("client-stops", how).detail("output", parting.output);
            self.calls[tool].push(judge(self.script, scripted, call, &received, &Err(stop)));
        }
        Ok(None)
    }

    /// Tools with like names and descriptions may have been paired crosswise. A call shows that:
    /// it reaches another tool, under a name that is not the expected tool's own.
    fn pair_anew(&mut self, tool: usize, offer: usize, received: Option<&Json>) -> bool {
        let Some(reached) = received.and_then(|params| params["name"].as_str()) else {
            return false;
        };
        let tools = &self.script.tools;
        let is_first_call = self.confirmed.insert(offer);
        let has_own_name = self.offers[offer].bare_name(&self.naming.prefix) == tools[tool].name();
        match tools.iter().position(|other| other.name() == reached) {
            Some(other) if other != tool && is_first_call && !has_own_name => {
                let is_free = self.calls[other].is_empty();
                if is_free {
                    self.paired.swap(tool, other);
                }
                is_free
            }
            _ => false,
        }
    }

    /// A call that reaches a tool which has no offer shows whose name that one shares.
    fn note_collision(&mut self, tool: usize, offer: usize, received: Option<&Json>) {
        let reached = received.and_then(|params| params["name"].as_str());
        let tools = &self.script.tools;
        if let Some(other) = tools.iter().position(|other| Some(other.name()) == reached)
            && self.paired[other].is_none()
        {
            let message = format!(
                "the model is not offered this tool: it shares the name `{}` with `{}`",
                self.offers[offer].full_name(),
                tools[tool].name()
            );
            self.losses
                .insert(other, Deviation::new("name-collision", message).at("/name"));
        }
    }

    fn offering(&self, index: usize) -> Offering {
        let tool = &self.script.tools[index];
        let Some(offer) = self.paired[index] else {
            return match self.losses.get(&index) {
                Some(loss) => Offering::Absent(loss.clone()),
                None => absence(tool, self.script, self.pages_read),
            };
        };
        let later = self.later_offers.get(&index);
        definition::judge(
            &tool.definition,
            &self.offers[offer],
            later,
            &self.naming.prefix,
        )
    }

    fn seen(&self, index: usize, stopped: Option<&str>) -> ToolSeen {
        let tool = &self.script.tools[index];
        let calls = self.calls[index].clone();
        let mut untested = None;
        if self.paired[index].is_some() {
            untested = tool.problem.clone();
            if calls.len() < tool.calls.len() {
                untested = stopped.map(|why| format!("it was not called, since {why}"));
            }
        }
        ToolSeen {
            tool: tool.name().to_owned(),
            offering: self.offering(index),
            calls,
            untested,
        }
    }
}

fn are_among(known: &[Offer], offers: &[Offer]) -> bool {
    let names: HashSet<String> = offers.iter().map(Offer::full_name).collect();
    known.iter().all(|offer| names.contains(&offer.full_name()))
}

/// Why the model was not offered a tool, as far as that can be seen.
pub(super) fn absence(tool: &ScriptedTool, script: &Script, pages_read: usize) -> Offering {
    let audience = &tool.definition["_meta"]["ui"]["visibility"];
    if audience
        .as_array()
        .is_some_and(|who| !who.contains(&"model".into()))
    {
        return Offering::Withheld;
    }
    let flat_name = pairing::flattened(tool.name());
    let mut names = script.tools.iter().map(ScriptedTool::name);
    let twin = names.find(|name| *name != tool.name() && pairing::flattened(name) == flat_name);
    let absent = "the model is not offered this tool";
    Offering::Absent(match twin {
        _ if tool.page > pages_read => {
            let message = format!("{absent}: the client never asks for page {}", tool.page);
            Deviation::new("unread-page", message)
        }
        Some(twin) => {
            let message = format!("{absent}; its name is too like `{twin}`");
            Deviation::new("name-collision", message).at("/name")
        }
        None => Deviation::new("dropped", absent),
    })
}
