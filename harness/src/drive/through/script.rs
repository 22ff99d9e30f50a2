//! What the stand-in lists, which calls the model makes, and what each gets back.

use super::control;
use super::fragile::Fragile;
use super::replays::{Page, Replay, Replays};
use super::stand_in::ToolList;
use crate::base::json::{Json, json};
use crate::model::catalog::{Listing, name_of};
use crate::model::revision::Revision;
use crate::schema::generate::Generator;
use std::collections::HashSet;

/// It shows a client that escapes or decodes a result once too often.
const AWKWARD_WORDS: &str = "a\\b \"c\" <é😀>";

/// It is the same for every client.
pub(crate) struct Script {
    pub(super) revisions: Vec<Revision>,
    pub(super) list: ToolList,
    /// One for each listed name.
    pub(super) tools: Vec<ScriptedTool>,
    /// For the tools that the server announced later. They get a start of their own.
    pub(super) late: Option<Box<Script>>,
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
        let mut scripted = |definition: &Json, page: usize| {
            let name = definition["name"].as_str()?;
            names.insert(name.to_owned()).then(|| {
                let mut replays: Vec<&Replay> = replays.of(name).iter().collect();
                replays.retain(|replay| can_replay(replay, definition, has_legacy_list));
                let words = made_up_text(names.len());
                ScriptedTool::new(definition, page, &replays, &words, seed)
            })
        };
        let mut tools = Vec::new();
        for (page, number) in pages.iter().zip(1..) {
            tools.extend(page.tools.iter().filter_map(|tool| scripted(tool, number)));
        }
        let late = replays.late_tools.definitions().into_iter();
        let late = late.filter_map(|tool| scripted(tool, 1)).collect();
        Self {
            late: Self::of_late_tools(late, &revisions),
            revisions,
            list: ToolList {
                pages,
                late: Vec::new(),
            },
            tools,
        }
    }

    /// The list starts with the plain tool alone, so that the model has one to call.
    fn of_late_tools(tools: Vec<ScriptedTool>, revisions: &[Revision]) -> Option<Box<Self>> {
        if tools.is_empty() {
            return None;
        }
        let mut list = ToolList::with_control(&[]);
        list.late.push(control::late_definition());
        list.late
            .extend(tools.iter().map(|tool| tool.definition.clone()));
        Some(Box::new(Self {
            revisions: revisions.to_vec(),
            list,
            tools,
            late: None,
        }))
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
    /// `words` are what the stand-in answers, unless the tool has an `outputSchema`.
    fn new(definition: &Json, page: usize, replays: &[&Replay], words: &str, seed: u64) -> Self {
        let schema = &definition["inputSchema"];
        let generator = Generator::new(schema);
        let generated = match &generator {
            Ok(generator) => arguments(generator, schema, seed),
            Err(problem) => Err(problem.clone()),
        };
        let result = made_up_result(definition, words, seed);
        let mut calls = Vec::new();
        for arguments in generated.iter().flatten() {
            calls.push(ScriptedCall {
                arguments: arguments.clone(),
                result: result.clone().unwrap_or_else(|_| made_up_failure(words)),
                replayed: false,
            });
        }
        for replay in replays {
            let filled = generated.iter().flatten().next();
            calls.push(ScriptedCall::replaying(
                replay,
                generator.as_ref().ok(),
                filled,
            ));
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

/// Every parameter is filled. Where some can be null, a second call has them so.
fn arguments(generator: &Generator<'_>, schema: &Json, seed: u64) -> Result<Vec<Json>, String> {
    let mut fragile = Fragile::new(generator.full(seed)?, schema, generator.validator());
    fragile.lengthen_lists();
    fragile.make_texts_awkward();
    fragile.make_numbers_awkward();
    let mut calls = vec![fragile.value.clone()];
    if fragile.put_nulls(schema) && fragile.value != calls[0] {
        calls.push(fragile.value);
    }
    Ok(calls)
}

/// A successful result that the specification allows for this tool.
fn made_up_result(definition: &Json, words: &str, seed: u64) -> Result<Json, String> {
    let schema = &definition["outputSchema"];
    if schema.is_null() {
        return Ok(text_result(words));
    }
    let generator = Generator::new(schema)?;
    let plain = generator
        .full(seed)
        .or_else(|problem| any_value(schema, seed).ok_or(problem))?;
    let mut structure = Fragile::new(plain, schema, generator.validator());
    structure.make_numbers_awkward();
    Ok(json!({
        "content": [{"type": "text", "text": structure.value.compact()}],
        "structuredContent": structure.value
    }))
}

/// Each tool has its own, so that a client cannot pass with the result of an earlier call.
fn made_up_text(number: usize) -> String {
    format!(
        "The stand-in answers tool {number} with {AWKWARD_WORDS}, and that is all it has to say."
    )
}

fn text_result(words: &str) -> Json {
    json!({"content": [{"type": "text", "text": words}]})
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
fn made_up_failure(words: &str) -> Json {
    let mut result = text_result(&format!("Error: {words}"));
    result.set("isError", true);
    result
}

fn is_success(replay: &&Replay) -> bool {
    replay.result["isError"].as_bool() != Some(true)
}
