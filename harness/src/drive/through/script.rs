//! What the stand-in lists, which calls the model makes, and what each gets back.

use super::replays::{Page, Replay, Replays};
use crate::base::json::{self, Json, json, pointer};
use crate::model::catalog::{Listing, name_of};
use crate::model::revision::Revision;
use crate::schema::generate::Generator;
use std::collections::HashSet;

/// Goes where a schema takes any text. It shows a client that escapes or decodes once too often.
const AWKWARD_TEXT: &str = "a\\b \"c\" <é😀>";
/// The smallest whole number that a double cannot hold.
const LARGE_INTEGER: &str = "9007199254740993";
/// No 64-bit type holds it, so a schema that accepts it has no upper bound.
const HUGE_INTEGER: &str = "1000000000000000000000000000000";
/// Each place costs a validation of the whole arguments.
const MOST_PLACES: usize = 100;

/// It is the same for every client.
pub(crate) struct Script {
    pub(super) revisions: Vec<Revision>,
    pub(super) pages: Vec<Page>,
    /// One for each listed name.
    pub(super) tools: Vec<ScriptedTool>,
}

pub(super) struct ScriptedTool {
    pub definition: Json,
    /// Counted from 1.
    pub page: usize,
    pub calls: Vec<ScriptedCall>,
    /// Why it has no call that succeeds.
    pub problem: Option<String>,
}

pub(super) struct ScriptedCall {
    pub arguments: Json,
    pub result: Json,
    pub replayed: bool,
}

impl Script {
    /// `revisions` are those that the stand-in is to speak. Where the server has a list in each
    /// era, it gives that of the older one, which nearly all clients speak.
    pub fn new(listing: &Listing, replays: &Replays, revisions: Vec<Revision>, seed: u64) -> Self {
        let has_legacy_list = replays.pages(false).is_some();
        let pages = match replays.pages(!has_legacy_list) {
            Some(pages) => with_distinct_cursors(pages),
            None => vec![Page {
                tools: listing.tools().to_vec(),
                next_cursor: None,
            }],
        };
        let mut names = HashSet::new();
        let mut tools = Vec::new();
        for (index, page) in pages.iter().enumerate() {
            for definition in &page.tools {
                if definition["name"]
                    .as_str()
                    .is_some_and(|name| names.insert(name))
                {
                    let mut replays: Vec<&Replay> =
                        replays.of(name_of(definition)).iter().collect();
                    replays.retain(|replay| can_replay(replay, definition, has_legacy_list));
                    tools.push(ScriptedTool::new(definition, index + 1, &replays, seed));
                }
            }
        }
        Self {
            revisions,
            pages,
            tools,
        }
    }
}

/// The stand-in keeps no state between pages, so a cursor that comes twice gets a number.
fn with_distinct_cursors(pages: &[Page]) -> Vec<Page> {
    let mut pages = pages.to_vec();
    let mut cursors = HashSet::new();
    for (index, page) in pages.iter_mut().enumerate() {
        if let Some(cursor) = &mut page.next_cursor
            && !cursors.insert(cursor.clone())
        {
            *cursor += &format!("#{index}");
        }
    }
    pages
}

/// Only 2026-07-28 allows a structure that is no object, so an older client would not get one.
fn can_replay(replay: &Replay, definition: &Json, is_for_legacy: bool) -> bool {
    let structure = replay.result.get("structuredContent");
    let is_modern_only =
        replay.is_modern && structure.is_some_and(|value| value.as_object().is_none());
    replay.definition == *definition && !(is_for_legacy && is_modern_only)
}

impl ScriptedCall {
    /// A case may send what the schema forbids, and a client may rightly refuse that. So the
    /// `generated` arguments take the place of such ones.
    fn replaying(
        replay: &Replay,
        generator: Option<&Generator<'_>>,
        generated: Option<&Json>,
    ) -> Self {
        let is_valid = generator
            .is_some_and(|generator| generator.validator().is_valid(&replay.arguments) == Ok(true));
        let arguments = match generated {
            Some(generated) if !is_valid => generated.clone(),
            _ if replay.arguments.is_null() => Json::object(),
            _ => replay.arguments.clone(),
        };
        Self {
            arguments,
            result: replay.result.clone(),
            replayed: true,
        }
    }
}

impl ScriptedTool {
    fn new(definition: &Json, page: usize, replays: &[&Replay], seed: u64) -> Self {
        let schema = &definition["inputSchema"];
        let generator = Generator::new(schema);
        let generated = match &generator {
            Ok(generator) => arguments(generator, schema, seed),
            Err(problem) => Err(problem.clone()),
        };
        let result = made_up_result(definition, seed);
        let mut calls = Vec::new();
        if let Ok(arguments) = &generated {
            calls.push(ScriptedCall {
                arguments: arguments.clone(),
                result: result.clone().unwrap_or_else(|_| made_up_failure()),
                replayed: false,
            });
        }
        for replay in replays {
            let call =
                ScriptedCall::replaying(replay, generator.as_ref().ok(), generated.as_ref().ok());
            calls.push(call);
        }
        let problem = match (generated, result) {
            (Err(why), _) if calls.is_empty() => {
                Some(format!("no valid arguments could be made: {why}"))
            }
            (_, Err(why)) if !replays.iter().any(is_success) => Some(format!(
                "no result could be made for its `outputSchema`: {why}"
            )),
            _ => None,
        };
        Self {
            definition: definition.clone(),
            page,
            calls,
            problem,
        }
    }

    pub fn name(&self) -> &str {
        name_of(&self.definition)
    }
}

/// Every parameter is filled, with a value that is easy to damage where the schema asks for one.
fn arguments(generator: &Generator<'_>, schema: &Json, seed: u64) -> Result<Json, String> {
    let mut arguments = generator.full(seed)?;
    let mut leaves = Vec::new();
    arguments.walk(&mut |at, value| {
        if matches!(value, Json::String(_) | Json::Number(_)) && leaves.len() < MOST_PLACES {
            leaves.push((at.to_owned(), value.clone()));
        }
    });
    for (at, leaf) in leaves {
        let with = |value: Json| {
            let mut changed = arguments.clone();
            *changed.pointer_mut(&at)? = value;
            (generator.validator().is_valid(&changed) == Ok(true)).then_some(changed)
        };
        let format = format_at(schema, &at);
        let changed = match leaf.as_str() {
            // A longer one is a default, an example or the sample of a format.
            Some(text) if text.len() <= 1 && format.is_none() => with(AWKWARD_TEXT.into()),
            Some(_) => None,
            None => {
                let is_wide = matches!(format, Some("int64" | "uint64"));
                let is_meant =
                    is_wide || with(json::parse(HUGE_INTEGER).unwrap_or_default()).is_none();
                let large = json::parse(LARGE_INTEGER).unwrap_or_default();
                if is_meant { with(large) } else { None }
            }
        };
        if let Some(changed) = changed {
            arguments = changed;
        }
    }
    Ok(arguments)
}

/// The `format` of a place in the arguments, where no reference or choice stands before it.
fn format_at<'a>(schema: &'a Json, at: &str) -> Option<&'a str> {
    let mut schema = schema;
    for token in pointer::tokens(at) {
        schema = schema["properties"].get(&token).unwrap_or(&schema["items"]);
    }
    schema["format"].as_str()
}

/// A successful result that the specification allows for this tool.
fn made_up_result(definition: &Json, seed: u64) -> Result<Json, String> {
    let schema = &definition["outputSchema"];
    if schema.is_null() {
        return Ok(text_result());
    }
    let structure = Generator::new(schema)?
        .full(seed)
        .or_else(|problem| any_value(schema, seed).ok_or(problem))?;
    Ok(json!({
        "content": [{"type": "text", "text": structure.compact()}],
        "structuredContent": structure
    }))
}

fn text_result() -> Json {
    let text = format!("The stand-in answers with {AWKWARD_TEXT}, and that is all it has to say.");
    json!({"content": [{"type": "text", "text": text}]})
}

/// The generator makes only objects, so a schema for an array is made a member of one.
fn any_value(schema: &Json, seed: u64) -> Option<Json> {
    let mut member = schema.clone();
    let mut holder = json!({"required": ["value"]});
    for keyword in ["$schema", "$defs", "definitions"] {
        if let Some(value) = member.remove(keyword) {
            holder.set(keyword, value);
        }
    }
    holder.set("properties", json!({"value": member}));
    let value = Generator::new(&holder)
        .ok()?
        .full(seed)
        .ok()?
        .remove("value")?;
    let is_valid = Generator::new(schema).ok()?.validator().is_valid(&value);
    (is_valid == Ok(true)).then_some(value)
}

/// The one result that any `outputSchema` allows.
fn made_up_failure() -> Json {
    let mut result = text_result();
    result.set("isError", true);
    result
}

fn is_success(replay: &&Replay) -> bool {
    replay.result["isError"].as_bool() != Some(true)
}
