//! An explorer for what a server lists and the user allows.

use super::allow::{self, allowed};
use super::exercised::Exercised;
use super::explorer::Explorer;
use super::focus::Focus;
use super::meaning::forms::{self, Allowance, Operations};
use super::meaning::operation::Feature;
use super::meaning::purpose::{self, Vocabulary};
use super::meter::Budget;
use super::world::knowledge::Knowledge;
use crate::base::json::Json;
use crate::case::check::GeneratedCheck;
use crate::case::template;
use crate::drive::{Link, Settings, Variables};
use crate::judge::roundtrip::marker::Markers;
use crate::model::catalog;
use crate::model::finding::Finding;
use crate::talk::session::{Cause, Failure};
use crate::talk::wire::Endpoint;
use indexmap::IndexMap;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Of each of resources, templates and prompts.
const MOST_READERS: usize = 12;
/// For one tool, however many actions it has.
const MOST_BUDGETS: usize = 5;

type AsTool = fn(&Json) -> Option<Json>;

/// The capability, the method, the member that holds the list, and how an item is read.
const READERS: [(&str, &str, &str, Feature, AsTool); 3] = [
    (
        "resources",
        "resources/templates/list",
        "resourceTemplates",
        Feature::Resource,
        forms::resource_as_tool,
    ),
    (
        "resources",
        "resources/list",
        "resources",
        Feature::Resource,
        forms::resource_as_tool,
    ),
    (
        "prompts",
        "prompts/list",
        "prompts",
        Feature::Prompt,
        forms::prompt_as_tool,
    ),
];

pub(super) struct Limits {
    pub budget: Budget,
    pub deadline: Instant,
    pub focus: Focus,
}

impl<'a> Explorer<'a> {
    /// `Err` means that nothing can be called.
    pub async fn new(
        link: &'a mut Link,
        settings: &'a Settings,
        limits: &Limits,
        markers: Markers,
    ) -> Result<Self, Failure> {
        let listing = link.listing().await?;
        let vocabulary = Rc::new(Vocabulary::new(listing.tools()));
        let mut operations = Operations::new(&vocabulary, settings.seed, limits.deadline);
        let mut tools: IndexMap<String, Exercised> = IndexMap::new();
        let callable = if limits.budget.calls > 0 {
            allowed(&settings.calls, listing.tools())
        } else {
            Vec::new()
        };
        for tool in callable {
            let name = catalog::name_of(tool);
            let allowance = Allowance {
                feature: Feature::Tool,
                is_named: settings.calls.iter().any(|glob| glob == name),
                given: with_variables(&allow::given(&settings.arguments, tool), settings)?,
            };
            let exercised = tools.entry(name.to_owned()).or_default();
            exercised.is_tool = true;
            let actions = purpose::actions(tool).map_or(1, |(_, actions)| actions.len());
            exercised.meter.further_actions = actions.clamp(1, MOST_BUDGETS) - 1;
            if let Err(why) = operations.add(tool, allowance) {
                exercised.findings.push((
                    GeneratedCheck::GeneratedCallsAccepted,
                    no_arguments(name, &why),
                ));
            }
        }
        for (feature, reader) in readers(link).await {
            if listing.find(catalog::name_of(&reader)).is_none() {
                // Its schema is made here, and always has a value.
                let _ = operations.add(
                    &reader,
                    Allowance {
                        feature,
                        is_named: false,
                        given: Json::Null,
                    },
                );
            }
        }
        let mut knowledge = Knowledge::new(Rc::clone(&vocabulary), markers, settings.tmp.clone());
        knowledge.found.folders.extend(folders_in_command(link));
        Ok(Self {
            link,
            settings,
            operations: operations.all,
            knowledge,
            recipes: BTreeMap::new(),
            full_recipes: BTreeMap::new(),
            id_readers: HashMap::new(),
            preludes: HashMap::new(),
            works_on_new_things: HashSet::new(),
            tools,
            budget: limits.budget,
            deadline: limits.deadline,
            focus: limits.focus.clone(),
            stopped: None,
            turned_away: None,
            was_ignored: false,
            spends_leftovers: false,
            steps_made: 0,
            slowest_answer: Duration::ZERO,
        })
    }
}

fn with_variables(given: &Json, settings: &Settings) -> Result<Json, Failure> {
    let variables = Variables::new(settings);
    template::expand(given, &|name| variables.get(name))
        .map_err(|problem| Failure::new(Cause::NotSent, format!("in [arguments], {problem}")))
}

fn no_arguments(tool: &str, why: &str) -> Finding {
    let message = format!("{tool} was not called, because no arguments can be made for it: {why}");
    Finding::unjudged(message)
        .tool(tool)
        .at("/inputSchema")
        .kind("no-arguments")
}

/// Resources and prompts, written as tools. A list that fails is the business of other checks.
async fn readers(link: &mut Link) -> Vec<(Feature, Json)> {
    let mut readers = Vec::new();
    for (capability, method, key, feature, as_tool) in READERS {
        if link.declares(capability)
            && let Ok(session) = link.session().await
        {
            let items = session.list(method, key).await.unwrap_or_default();
            readers.extend(
                items
                    .iter()
                    .filter_map(as_tool)
                    .take(MOST_READERS)
                    .map(|reader| (feature, reader)),
            );
        }
    }
    readers
}

/// The folders that the user gave the server to work in.
fn folders_in_command(link: &Link) -> Vec<String> {
    let launch = match link.server().map(|server| &server.endpoint) {
        Some(Endpoint::Stdio(launch)) => Some(launch),
        Some(Endpoint::Http(endpoint)) => endpoint.launch.as_ref(),
        _ => None,
    };
    // Only the last, since a launcher such as `uv --directory` has folders of its own before them.
    let arguments = launch
        .iter()
        .flat_map(|launch| launch.arguments.iter().rev().take(3));
    let values = arguments.map(|argument| argument.rsplit('=').next().unwrap_or_default());
    values
        .filter(|value| Path::new(value).is_absolute() && Path::new(value).is_dir())
        .map(str::to_owned)
        .collect()
}
