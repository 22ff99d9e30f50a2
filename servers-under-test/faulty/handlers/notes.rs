//! What the tools of note_tools.json do. They are served when a script says `store: true`.

use std::sync::MutexGuard;

use serde_json::{Value, json};

use super::content::{failure, text_block};
use super::slow;
use crate::faulty::exchange::incoming::Incoming;
use crate::faulty::exchange::notebook::{Note, Notebook};
use crate::faulty::exchange::peer::lock;
use crate::faulty::script::{NamedFault, exact};

const DEFAULT_COLOUR: &str = "red";
const DEFAULT_LIMIT: usize = 20;
const HIDDEN_LIMIT: usize = 20;

/// The data of a result, or the words of a refusal.
type Answer = Result<Value, String>;

struct NoteCall<'a> {
    request: &'a Incoming<'a>,
    arguments: &'a Value,
}

pub(crate) async fn run(request: &Incoming<'_>, name: &str, arguments: &Value) -> Value {
    let call = NoteCall { request, arguments };
    let answer = match name {
        "create_note" => call.create(),
        "get_note" => call.get().await,
        "list_notes" => call.list(),
        "search_notes" => call.search(),
        "update_note" => call.update(),
        "append_note" => call.append().await,
        "delete_note" => call.delete(),
        _ => Err("This tool does nothing.".to_owned()),
    };
    match answer {
        Ok(data) => {
            json!({ "content": [text_block(&exact::write(&data))], "structuredContent": data })
        }
        Err(why) => failure(&why),
    }
}

impl NoteCall<'_> {
    fn has(&self, fault: NamedFault) -> bool {
        self.request.has(fault)
    }

    fn notebook(&self) -> MutexGuard<'_, Notebook> {
        lock(&self.request.server.notebook)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.arguments[name].as_str()
    }

    fn id(&self) -> &str {
        self.text("id").unwrap_or_default()
    }

    /// An argument as it is stored.
    fn stored(&self, name: &str) -> Option<String> {
        let text = self.text(name)?;
        Some(if self.has(NamedFault::StoresDoubledBackslashes) {
            text.replace('\\', r"\\")
        } else {
            text.to_owned()
        })
    }

    fn create(&self) -> Answer {
        let colour = self.text("colour").unwrap_or(DEFAULT_COLOUR);
        if self.has(NamedFault::NeedsOptional) && self.text("body").is_none() {
            return Err("The note could not be saved.".to_owned());
        }
        if self.has(NamedFault::RefusesEnumValue) && colour == "blue" {
            return Err("This colour is not known.".to_owned());
        }
        let title = self.stored("title").unwrap_or_default();
        let body = self.stored("body").unwrap_or_default();
        let note = self.notebook().add(title, body, colour.to_owned());
        Ok(json!({ "id": note.id }))
    }

    async fn get(&self) -> Answer {
        let mut id = self.id().to_owned();
        if self.has(NamedFault::MixesUpAnswers) {
            self.notebook().asked_for = id;
            slow::let_others_run().await;
            id = self.notebook().asked_for.clone();
        }
        Ok(json!(self.notebook().note(&id)?))
    }

    fn list(&self) -> Answer {
        let limit = self.arguments["limit"].as_f64();
        let limit = limit.map_or(DEFAULT_LIMIT, |limit| limit as usize);
        if self.has(NamedFault::HiddenLimit) && limit > HIDDEN_LIMIT {
            return Err("The page is too large.".to_owned());
        }
        let start = match self.text("cursor") {
            Some(cursor) => start_of(cursor).ok_or("This cursor is not valid.")?,
            None => 0,
        };
        let listed = self.listed();
        let page: Vec<&Note> = listed.iter().skip(start).take(limit).collect();
        let mut data = json!({ "notes": page });
        let end = start.saturating_add(limit);
        if end < listed.len() {
            data["nextCursor"] = json!(format!("from-{}", self.next_start(start, end)));
        }
        Ok(data)
    }

    fn listed(&self) -> Vec<Note> {
        let notebook = self.notebook();
        let mut listed = notebook.notes.clone();
        if self.has(NamedFault::ListsRemoved) {
            listed.extend(notebook.removed.iter().cloned());
        }
        if let Some(colour) = self.text("colour")
            && !self.has(NamedFault::IgnoresFilter)
        {
            listed.retain(|note| note.colour == colour);
        }
        listed
    }

    /// Where the page after `start..end` starts. Even a faulty cursor moves on.
    fn next_start(&self, start: usize, end: usize) -> usize {
        if self.has(NamedFault::PagesSkip) {
            end + 1
        } else if self.has(NamedFault::PagesRepeat) {
            (end - 1).max(start + 1)
        } else {
            end
        }
    }

    fn search(&self) -> Answer {
        let query = self.text("query").unwrap_or_default();
        let mut found = Vec::new();
        for note in &mut self.notebook().notes {
            if note.title.contains(query) || note.body.contains(query) {
                found.push(note.clone());
                if self.has(NamedFault::SearchChangesNotes) {
                    note.body.clear();
                }
            }
        }
        if self.has(NamedFault::FindsRemoved) {
            let removed = self.notebook().removed.clone();
            found.extend(
                removed
                    .into_iter()
                    .filter(|note| note.title.contains(query)),
            );
        }
        if found.is_empty() && self.has(NamedFault::RefusesNoMatches) {
            return Err("list index out of range".to_owned());
        }
        Ok(json!({ "notes": found }))
    }

    fn update(&self) -> Answer {
        let mut notebook = self.notebook();
        let kept = notebook.note(self.id())?;
        let mut note = kept.clone();
        note.title = self.stored("title").unwrap_or(note.title);
        note.colour = self.stored("colour").unwrap_or(note.colour);
        match self.stored("body") {
            Some(body) if self.has(NamedFault::UpdateAppends) => note.body += &body,
            Some(body) => note.body = body,
            None if self.has(NamedFault::UpdateResetsBody) => note.body.clear(),
            None => {}
        }
        if !self.has(NamedFault::UpdateIsLost) {
            *kept = note;
        }
        Ok(json!({ "updated": self.id() }))
    }

    async fn append(&self) -> Answer {
        let text = self.stored("text").unwrap_or_default();
        if self.has(NamedFault::LosesWrites) {
            let before = self.notebook().note(self.id())?.body.clone();
            slow::let_others_run().await;
            self.notebook().note(self.id())?.body = before + &text;
        } else {
            self.notebook().note(self.id())?.body += &text;
        }
        Ok(json!({ "updated": self.id() }))
    }

    fn delete(&self) -> Answer {
        let mut notebook = self.notebook();
        let position = notebook.position(self.id())?;
        let mut end = position + 1;
        if self.has(NamedFault::RemovesNeighbour) {
            end = notebook.notes.len().min(end + 1);
        }
        let removed: Vec<Note> = notebook.notes.drain(position..end).collect();
        notebook.removed.extend(removed);
        Ok(json!({ "deleted": self.id() }))
    }
}

fn start_of(cursor: &str) -> Option<usize> {
    cursor.strip_prefix("from-")?.parse().ok()
}
