//! Why a client offers no tool at all: it does not work here, or something in the list stops it.

use super::control;
use super::discovery::{self, Naming};
use super::stand_in::ToolList;
use super::trial::{self, Halt, Parting, Stage, Trial};
use crate::base::json::Json;
use crate::base::text;
use crate::judge::through::offer::Offer;
use crate::model::catalog::name_of;
use crate::model::observed::{Culprit, Obstacle};
use crate::model::revision::Revision;
use indexmap::IndexMap;

/// Enough to find one tool among thousands.
const MOST_STARTS: usize = 30;
const MOST_CULPRITS: usize = 3;
const MOST_NAMES: usize = 4;

/// What came of one start with some tools and the plain one.
pub(super) struct Attempt {
    offers: Vec<Offer>,
    /// Why there are none.
    halt: Option<Halt>,
    parting: Parting,
    has_reached_model: bool,
    has_reached_server: bool,
    has_listed: bool,
    control_name: Option<String>,
}

impl Attempt {
    pub async fn make(
        stage: Stage<'_>,
        naming: &Naming,
        tools: &[&Json],
    ) -> Result<Self, Obstacle> {
        let list = ToolList::with_control(tools);
        let mut trial = Trial::start(stage, &stage.recipe.command, list).await?;
        let found = discovery::discover(&mut trial, naming).await;
        let has_reached_server = trial.stand_in.desk().was_reached;
        let has_listed = trial.stand_in.desk().pages_read > 0;
        let has_reached_model = trial.has_reached_model;
        let control_name = trial.control_name.take();
        let parting = trial.end().await;
        if found == Err(Halt::Interrupted) {
            return Err(trial::interrupted());
        }
        Ok(Self {
            halt: found.clone().err(),
            offers: found.unwrap_or_default(),
            parting,
            has_reached_model,
            has_reached_server,
            has_listed,
            control_name,
        })
    }

    /// Whether the model was offered the plain tool.
    pub fn works(&self) -> bool {
        self.offers.iter().any(control::is_offered_as)
    }

    pub fn has_only_control(&self) -> bool {
        self.works() && self.offers.len() == 1
    }

    /// What the plain tool's name shows of how the client names tools. All others are its own.
    pub fn naming(&self) -> Option<Naming> {
        let name = self
            .offers
            .iter()
            .find(|offer| control::is_offered_as(offer))?
            .full_name();
        let (prefix, _) = name.split_once(control::NAME)?;
        let others = self
            .offers
            .iter()
            .filter(|offer| !control::is_offered_as(offer));
        Some(Naming {
            prefix: prefix.to_owned(),
            own: others.map(Offer::full_name).collect(),
        })
    }

    /// What the client printed, and whether it had to be ended.
    fn account(self) -> String {
        let Some(halt @ Halt::Silent(_)) = &self.halt else {
            return self.parting.output;
        };
        let remark = format!("(it {})", halt.phrase(&self.parting));
        format!("{}\n{remark}", self.parting.output)
            .trim()
            .to_owned()
    }

    /// Why it does not work.
    pub fn obstacle(self, stage: Stage<'_>) -> Obstacle {
        if let Some(name) = &self.control_name
            && let Some((prefix, _)) = name.split_once(control::NAME)
        {
            return Obstacle {
                kind: "wrong-prefix",
                problem: format!(
                    "offers a tool named `{}` as `{name}`, which lacks the recipe's prefix",
                    control::NAME
                ),
                fix: Some(format!("write `prefix: \"{prefix}\"` in the recipe")),
                output: String::new(),
            };
        }
        let (kind, what) = match (self.has_reached_server, self.has_reached_model) {
            (false, false) => (
                "never-connects",
                "reached neither the scripted model nor the stand-in server",
            ),
            (false, true) => ("never-connects", "never connected to the stand-in server"),
            (true, false) => ("never-asks", "never asked the scripted model"),
            (true, true) => ("never-offers", "did not offer the model even a plain tool"),
        };
        let how = match &self.halt {
            Some(halt) => halt.phrase(&self.parting),
            None => {
                let names = self.offers.iter().map(Offer::full_name);
                format!("offered only {}", text::list(names, MOST_NAMES))
            }
        };
        let fix = match (&self.halt, &stage.recipe.package) {
            (Some(Halt::Silent(_)), _) => trial::IF_SLOW.to_owned(),
            (_, Some(package)) => format!("see that the recipe fits this version of {package}"),
            (_, None) => "see that the recipe fits this version of the client".to_owned(),
        };
        Obstacle {
            kind,
            problem: format!("{what}, and {how}"),
            fix: Some(fix),
            output: self.parting.output,
        }
    }

    /// Whether it came no further than the handshake, with a server that lacks some revisions.
    pub fn may_lack_revision(&self, stage: Stage<'_>) -> bool {
        self.has_reached_server && !self.has_listed && stage.revisions != Revision::ALL
    }
}

#[derive(Default)]
pub(super) struct Narrowed {
    pub culprits: Vec<Culprit>,
    pub may_be_more: bool,
}

/// Halves a list that loses the server, down to the tools that do so alone.
pub(super) async fn find_culprits(
    stage: Stage<'_>,
    naming: &Naming,
    tools: &[&Json],
) -> Result<Narrowed, Obstacle> {
    let mut narrowed = Narrowed::default();
    // Tools with one name stay together, since a client may refuse just that.
    let mut by_name: IndexMap<&str, Vec<&Json>> = IndexMap::new();
    for &tool in tools {
        by_name.entry(name_of(tool)).or_default().push(tool);
    }
    let namesakes: Vec<Vec<&Json>> = by_name.into_values().collect();
    let mut suspects = halves(&namesakes);
    let mut starts = 0;
    while let Some(group) = suspects.pop() {
        if starts == MOST_STARTS || narrowed.culprits.len() == MOST_CULPRITS {
            narrowed.may_be_more = true;
            break;
        }
        starts += 1;
        let client = &stage.recipe.name;
        let progress = &stage.settings.progress;
        progress.show(|| format!("{client}: which of {} tools costs the list", group.len()));
        let attempt = Attempt::make(stage, naming, &group.concat()).await?;
        match group {
            _ if attempt.works() => {}
            [tools] => narrowed.culprits.push(Culprit {
                tool: name_of(tools[0]).to_owned(),
                output: attempt.account(),
            }),
            _ => suspects.extend(halves(group)),
        }
    }
    Ok(narrowed)
}

/// The first half comes last, and so is tried first. One tool stays as it is.
fn halves<Tool>(tools: &[Tool]) -> Vec<&[Tool]> {
    tools.chunks(tools.len().div_ceil(2).max(1)).rev().collect()
}
