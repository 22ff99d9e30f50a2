//! All the trials of one client, from asking for its version to its last call.

use super::calling::{self, Calling};
use super::discovery::{self, Naming};
use super::narrow::{self, Attempt};
use super::opening;
use super::script::{Script, ScriptedTool};
use super::stand_in::ToolList;
use super::trial::{self, Halt, Parting, Stage, Trial};
use crate::base::interrupt::Interrupt;
use crate::base::json::Json;
use crate::case::recipe::Recipe;
use crate::drive::Settings;
use crate::model::observed::{
    ClientRun, Deviation, LossCause, Obstacle, Offering, Reach, ServerLoss, ToolSeen,
};
use crate::model::revision::Revision;
use regex::Regex;

/// The first that matches counts. A warning may name something like `python3.11`.
const VERSION_PATTERNS: [&str; 2] = [r"\d+\.\d+\.\d+(-[\w.]*\w)?", r"\d+\.\d+"];

/// What came of giving a client the whole list.
enum Showing {
    Tools(Vec<ToolSeen>),
    /// The client read only pages that have no tools, and this many.
    EmptyPages(usize),
    Nothing(Halt, Parting),
}

/// How the tools fared in a client that works.
type Fared = Result<Vec<ToolSeen>, ServerLoss>;

pub(crate) async fn observe(
    recipe: &Recipe,
    script: &Script,
    settings: &Settings,
    interrupt: &Interrupt,
) -> ClientRun {
    let stage = Stage {
        recipe,
        revisions: &script.revisions,
        settings,
        interrupt,
    };
    let mut run = ClientRun {
        client: recipe.name.clone(),
        title: recipe.title.clone(),
        version: None,
        reach: Reach::Ran,
        tools: Vec::new(),
    };
    settings
        .progress
        .show(|| format!("starting {}", recipe.name));
    if let Err(obstacle) = fill_in(&mut run, stage, script).await {
        run.reach = Reach::NotRun(obstacle);
        run.tools.clear();
    }
    run
}

async fn fill_in(run: &mut ClientRun, stage: Stage<'_>, script: &Script) -> Result<(), Obstacle> {
    if let Some(command) = &stage.recipe.version_command {
        run.version = version(stage, command).await?;
    }
    let naming = naming(stage).await?;
    if listed(script).is_empty() {
        let control = Attempt::make(on_every_revision(stage), &naming, &[]).await?;
        if !control.works() {
            return Err(control.obstacle(stage));
        }
    } else {
        match show_and_explain(stage, script, &naming).await? {
            Ok(tools) => run.tools = tools,
            Err(loss) => run.reach = Reach::ServerLost(loss),
        }
    }
    if let (Reach::Ran, Some(late)) = (&run.reach, &script.late) {
        run.tools.extend(show_late(stage, late, &naming).await?);
    }
    Ok(())
}

async fn show_and_explain(
    stage: Stage<'_>,
    script: &Script,
    naming: &Naming,
) -> Result<Fared, Obstacle> {
    let output = match show(stage, script, naming).await? {
        Showing::Tools(tools) => return Ok(Ok(tools)),
        Showing::EmptyPages(read) => return Ok(Ok(all_absent(script, read))),
        Showing::Nothing(_, parting) => parting.output,
    };
    if let Some(cause) = cause_of_loss(stage, script, naming).await? {
        return Ok(Err(ServerLoss { cause, output }));
    }
    // No tool costs the list. The first start may have gone wrong by chance, or each tool is
    // dropped for a reason of its own.
    match show(stage, script, naming).await? {
        Showing::Tools(tools) => Ok(Ok(tools)),
        Showing::EmptyPages(read) => Ok(Ok(all_absent(script, read))),
        Showing::Nothing(halt @ Halt::Silent(_), parting) => Err(Obstacle {
            kind: "too-slow",
            problem: format!(
                "{} with the whole list, though it takes each half",
                halt.phrase(&parting)
            ),
            fix: Some(trial::IF_SLOW.to_owned()),
            output: parting.output,
        }),
        Showing::Nothing(..) if drops_each(stage, script, naming).await? => {
            Ok(Ok(all_absent(script, script.list.pages.len())))
        }
        Showing::Nothing(_, parting) => Ok(Err(ServerLoss {
            cause: LossCause::WholeList,
            output: parting.output,
        })),
    }
}

async fn version(stage: Stage<'_>, command: &[String]) -> Result<Option<String>, Obstacle> {
    let mut trial = Trial::start(stage, command, ToolList::default()).await?;
    let halt = loop {
        if let Err(halt) = trial.next_opening().await {
            break halt;
        }
    };
    let parting = trial.end().await;
    if halt == Halt::Interrupted {
        return Err(trial::interrupted());
    }
    if parting.has_failed {
        let problem = format!("asked for its version, it {}", halt.phrase(&parting));
        let mut obstacle = trial::missing(stage.recipe, &problem, parting.output);
        if let Halt::Silent(_) = halt {
            obstacle.fix = Some(trial::IF_SLOW.to_owned());
        }
        return Err(obstacle);
    }
    Ok(VERSION_PATTERNS.iter().find_map(|pattern| {
        let found = Regex::new(pattern).ok()?.find(&parting.output)?;
        Some(found.as_str().to_owned())
    }))
}

/// A recipe without a `prefix` costs one more start, with a plain tool.
async fn naming(stage: Stage<'_>) -> Result<Naming, Obstacle> {
    if let Some(prefix) = &stage.recipe.prefix {
        return Ok(Naming {
            prefix: prefix.clone(),
            ..Naming::default()
        });
    }
    let stage = on_every_revision(stage);
    let attempt = Attempt::make(stage, &Naming::default(), &[]).await?;
    attempt.naming().ok_or_else(|| attempt.obstacle(stage))
}

fn on_every_revision(stage: Stage<'_>) -> Stage<'_> {
    Stage {
        revisions: &Revision::ALL,
        ..stage
    }
}

async fn show(stage: Stage<'_>, script: &Script, naming: &Naming) -> Result<Showing, Obstacle> {
    let mut trial = Trial::start(stage, &stage.recipe.command, script.list.clone()).await?;
    match discovery::discover(&mut trial, naming).await {
        Ok(offers) => Ok(Showing::Tools(
            Calling::run(trial, offers, script, naming).await?,
        )),
        Err(halt) => {
            let pages_read = trial.stand_in.desk().pages_read;
            let has_stopped_early = trial.has_reached_model
                && pages_read > 0
                && script.tools.iter().all(|tool| tool.page > pages_read);
            let parting = trial.end().await;
            match halt {
                Halt::Exited if has_stopped_early => Ok(Showing::EmptyPages(pages_read)),
                Halt::Exited | Halt::Silent(_) => Ok(Showing::Nothing(halt, parting)),
                Halt::Interrupted | Halt::Unreadable(_) => Err(obstacle(&halt, parting)),
            }
        }
    }
}

/// Shows the client a list that changes.
async fn show_late(
    stage: Stage<'_>,
    script: &Script,
    naming: &Naming,
) -> Result<Vec<ToolSeen>, Obstacle> {
    let mut trial = Trial::start(stage, &stage.recipe.command, script.list.clone()).await?;
    let halt = match opening::offers(&mut trial, &script.list, naming).await {
        Ok(Some(offers)) => return Calling::run(trial, offers, script, naming).await,
        Ok(None) => None,
        Err(halt) => Some(halt),
    };
    let has_changed = trial.stand_in.desk().has_changed_list;
    let parting = trial.end().await;
    let why = match halt {
        None if has_changed => {
            let message = "the model is not offered this tool: the server adds it with \
                           `list_changed`, and the client keeps its first list";
            Deviation::new("change-ignored", message)
        }
        Some(halt @ (Halt::Exited | Halt::Silent(_))) if has_changed => {
            let how = halt.phrase(&parting);
            let message = format!("when the list changes to hold this tool, the client {how}");
            Deviation::new("client-stops", message).detail("output", parting.output)
        }
        _ => {
            let problem = "its call to a plain tool never reached the server".to_owned();
            return Err(obstacle(
                &halt.unwrap_or(Halt::Unreadable(problem)),
                parting,
            ));
        }
    };
    Ok(uncalled(script, |_| Offering::Absent(why.clone())))
}

/// For a halt that says nothing of the tools.
fn obstacle(halt: &Halt, parting: Parting) -> Obstacle {
    let kind = match halt {
        Halt::Interrupted => return trial::interrupted(),
        Halt::Unreadable(_) => "not-understood",
        Halt::Exited | Halt::Silent(_) => "never-offers",
    };
    Obstacle {
        kind,
        problem: halt.phrase(&parting),
        fix: None,
        output: parting.output,
    }
}

/// The error is for a client that does not work even with a plain tool.
async fn cause_of_loss(
    stage: Stage<'_>,
    script: &Script,
    naming: &Naming,
) -> Result<Option<LossCause>, Obstacle> {
    let control = Attempt::make(stage, naming, &[]).await?;
    if !control.works() {
        if control.may_lack_revision(stage)
            && Attempt::make(on_every_revision(stage), naming, &[])
                .await?
                .works()
        {
            return Ok(Some(LossCause::Revision));
        }
        return Err(control.obstacle(stage));
    }
    let narrowed = narrow::find_culprits(stage, naming, &listed(script)).await?;
    if narrowed.culprits.is_empty() {
        return Ok(None);
    }
    Ok(Some(LossCause::Tools {
        culprits: narrowed.culprits,
        may_be_more: narrowed.may_be_more,
    }))
}

/// Whether the client takes the whole list, and keeps only a plain tool that is added to it.
async fn drops_each(stage: Stage<'_>, script: &Script, naming: &Naming) -> Result<bool, Obstacle> {
    let attempt = Attempt::make(stage, naming, &listed(script)).await?;
    Ok(attempt.has_only_control())
}

fn listed(script: &Script) -> Vec<&Json> {
    let pages = script.list.pages.iter();
    pages.flat_map(|page| &page.tools).collect()
}

fn all_absent(script: &Script, pages_read: usize) -> Vec<ToolSeen> {
    uncalled(script, |tool| calling::absence(tool, script, pages_read))
}

fn uncalled(script: &Script, offering: impl Fn(&ScriptedTool) -> Offering) -> Vec<ToolSeen> {
    let tools = script.tools.iter().map(|tool| ToolSeen {
        tool: tool.name().to_owned(),
        offering: offering(tool),
        calls: Vec::new(),
        untested: None,
    });
    tools.collect()
}
