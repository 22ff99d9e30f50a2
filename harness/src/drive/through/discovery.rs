//! How the model learns which of the stand-in's tools it has, and how it calls one.
//!
//! The model uses no tool of the client's own, but for the one that the recipe's `tools` stands for.

use super::api::Action;
use super::control;
use super::trial::{Halt, Trial};
use crate::base::json::{self, Json, json};
use crate::case::recipe::ToolAccess;
use crate::judge::through::delivery::Delivery;
use crate::judge::through::offer::{Offer, Parameters};
use indexmap::IndexSet;
use std::collections::HashSet;

const SEARCH_OF_THE_API: &str = "tool_search";
const SEARCH_TOOL: &str = "ToolSearch";
const SCRIPT_TOOL: &str = "exec";
const MOST_FOUND: usize = 10_000;
/// A client answers one search with only so many tools.
const MOST_SELECTED: usize = 32;

/// A client cuts what a script prints, so the list of functions is read in pieces of this length.
const PIECE_CHARACTERS: usize = 16_000;
const MOST_PIECES: usize = 4000;
const PIECE_START: &str = "<piece>";
const PIECE_END: &str = "</piece>";
/// In a function's description, what stands between the tool's own and its declaration.
const DECLARATION_START: &str = "declare const tools";

/// Tells the stand-in's tools from the client's own.
#[derive(Clone, Default)]
pub(super) struct Naming {
    pub prefix: String,
    /// The client's own tools, which may have the prefix too.
    pub own: HashSet<String>,
}

impl Naming {
    fn is_of_stand_in(&self, offer: &Offer) -> bool {
        let name = offer.full_name();
        name.starts_with(self.shortest_prefix()) && !self.own.contains(&name)
    }

    /// Codex joins two underscores that end a name, as those of `mcp__tested__` do before no name.
    fn shortest_prefix(&self) -> &str {
        match self.prefix.strip_suffix('_') {
            Some(shorter) if shorter.ends_with('_') => shorter,
            _ => &self.prefix,
        }
    }

    fn select(&self, mut offers: Vec<Offer>) -> Vec<Offer> {
        offers.retain(|offer| self.is_of_stand_in(offer));
        offers
    }
}

/// Waits for a request in which the model has tools of the stand-in, and gives those.
pub(super) async fn discover(trial: &mut Trial<'_>, naming: &Naming) -> Result<Vec<Offer>, Halt> {
    loop {
        trial.next_opening().await?;
        let found = look(trial, naming).await?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
}

/// The stand-in's tools that the model has, or can get, in the request that waits.
pub(super) async fn look(trial: &mut Trial<'_>, naming: &Naming) -> Result<Vec<Offer>, Halt> {
    let offers = offers_of(trial);
    let has = |name: &str| offers.iter().any(|offer| offer.name == name);
    let found = match trial.stage.recipe.access {
        ToolAccess::Code if has(SCRIPT_TOOL) => functions(trial, naming).await?,
        ToolAccess::Search if has(SEARCH_OF_THE_API) => search(trial, naming).await?,
        ToolAccess::Search if has(SEARCH_TOOL) => select_deferred(trial, naming).await?,
        _ => offers,
    };
    if let Some(plain) = found.iter().find(|offer| control::is_offered_as(offer)) {
        trial.control_name = Some(plain.full_name());
    }
    Ok(naming.select(found))
}

pub(super) async fn call(
    trial: &mut Trial<'_>,
    offer: &Offer,
    arguments: &Json,
) -> Result<Delivery, Halt> {
    if let Parameters::Declaration(_) = offer.parameters {
        let name = Json::from(&offer.name).ascii();
        let script = format!("text(await tools[{name}]({}))", arguments.compact());
        return run_script(trial, script).await;
    }
    if has_been_put_back(trial, offer) {
        select(trial, std::slice::from_ref(&offer.name)).await?;
    }
    let action = Action::Call {
        namespace: offer.namespace.clone(),
        name: offer.name.clone(),
        arguments: arguments.clone(),
    };
    trial.make(action).await
}

/// A client may keep only the tools that were searched for last.
fn has_been_put_back(trial: &Trial<'_>, offer: &Offer) -> bool {
    if trial.stage.recipe.access != ToolAccess::Search {
        return false;
    }
    let offers = offers_of(trial);
    let has = |name: &str| offers.iter().any(|offer| offer.name == name);
    has(SEARCH_TOOL) && !has(&offer.name)
}

/// All that the waiting request has, the client's own tools included.
pub(super) fn offers_of(trial: &Trial<'_>) -> Vec<Offer> {
    let request = trial.request();
    request.map(|request| request.offers()).unwrap_or_default()
}

/// Each tool's name has the server's in it, so a search for that finds them all.
async fn search(trial: &mut Trial<'_>, naming: &Naming) -> Result<Vec<Offer>, Halt> {
    let query = naming.prefix.replace('_', " ");
    let arguments = json!({"query": query.trim(), "limit": MOST_FOUND});
    trial.make(Action::Search { arguments }).await?;
    Ok(offers_of(trial))
}

/// The conversation names the tools that are held back, and the model asks for them by name.
async fn select_deferred(trial: &mut Trial<'_>, naming: &Naming) -> Result<Vec<Offer>, Halt> {
    let mut names = IndexSet::new();
    if let Some(request) = trial.request() {
        request.body.walk(&mut |_, value| {
            let words = value.as_str().unwrap_or_default().split_whitespace();
            let ours = words.filter(|word| word.starts_with(&naming.prefix));
            names.extend(ours.map(str::to_owned));
        });
    }
    let mut found = offers_of(trial);
    for batch in Vec::from_iter(names).chunks(MOST_SELECTED) {
        select(trial, batch).await?;
        found.extend(offers_of(trial));
    }
    let mut known = HashSet::new();
    found.retain(|offer| known.insert(offer.full_name()));
    Ok(found)
}

async fn select(trial: &mut Trial<'_>, names: &[String]) -> Result<(), Halt> {
    let query = format!("select:{}", names.join(","));
    let action = Action::Call {
        namespace: None,
        name: SEARCH_TOOL.to_owned(),
        arguments: json!({"query": query, "max_results": names.len()}),
    };
    trial.make(action).await.map(drop)
}

/// A script finds the functions in `ALL_TOOLS`.
async fn functions(trial: &mut Trial<'_>, naming: &Naming) -> Result<Vec<Offer>, Halt> {
    let mut listed = String::new();
    for number in 0..MOST_PIECES {
        let delivery = run_script(trial, piece_script(naming.shortest_prefix(), number)).await?;
        let printed = delivery.texts.concat();
        let piece = printed
            .split_once(PIECE_START)
            .and_then(|(_, rest)| rest.rsplit_once(PIECE_END));
        let Some((piece, _)) = piece else {
            let problem = format!("a script that lists the tools gave {}", delivery.shown());
            return Err(Halt::Unreadable(problem));
        };
        listed += piece;
        if piece.len() < PIECE_CHARACTERS {
            break;
        }
    }
    let listed = json::parse(&listed)
        .map_err(|problem| Halt::Unreadable(format!("its list of tools is no JSON: {problem}")))?;
    Ok(listed.items().iter().filter_map(function).collect())
}

/// The JSON is made ASCII, so that a piece can end anywhere.
fn piece_script(prefix: &str, number: usize) -> String {
    let prefix = Json::from(prefix).ascii();
    let start = number * PIECE_CHARACTERS;
    let end = start + PIECE_CHARACTERS;
    format!(
        r#"const ours = ALL_TOOLS.filter((tool) => tool.name.startsWith({prefix}));
const escape = (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0");
const all = JSON.stringify(ours).replace(/[^ -~]/g, escape);
text("{PIECE_START}" + all.slice({start}, {end}) + "{PIECE_END}");"#
    )
}

fn function(listed: &Json) -> Option<Offer> {
    let whole = listed["description"].as_str().unwrap_or_default();
    let (description, declaration) = whole.rsplit_once(DECLARATION_START).unwrap_or((whole, ""));
    Some(Offer {
        namespace: None,
        name: listed["name"].as_str()?.to_owned(),
        description: description.to_owned(),
        parameters: Parameters::Declaration(declaration.to_owned()),
    })
}

async fn run_script(trial: &mut Trial<'_>, script: String) -> Result<Delivery, Halt> {
    let action = Action::Freeform {
        name: SCRIPT_TOOL.to_owned(),
        input: script,
    };
    let mut delivery = trial.make(action).await?;
    delivery.is_printed = true;
    Ok(delivery)
}
