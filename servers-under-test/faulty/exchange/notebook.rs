//! The notes of a server whose script says `store: true`.

use serde::Serialize;

/// Ids start high, so that a client which guesses 1 finds nothing.
const FIRST_NUMBER: usize = 4101;

#[derive(Clone, Serialize)]
pub(crate) struct Note {
    pub id: String,
    pub title: String,
    pub body: String,
    pub colour: String,
}

pub(crate) struct Notebook {
    /// Oldest first.
    pub notes: Vec<Note>,
    /// A faulty list still shows these.
    pub removed: Vec<Note>,
    /// The id in the latest `get_note`, which a faulty server shares between requests.
    pub asked_for: String,
}

impl Notebook {
    /// It holds one note of its user's.
    pub fn new() -> Self {
        let mut notebook = Self {
            notes: Vec::new(),
            removed: Vec::new(),
            asked_for: String::new(),
        };
        notebook.add(
            "Shopping list".into(),
            "Milk and tea.".into(),
            "green".into(),
        );
        notebook
    }

    pub fn add(&mut self, title: String, body: String, colour: String) -> Note {
        let number = FIRST_NUMBER + self.notes.len() + self.removed.len();
        let note = Note {
            id: format!("note-{number}"),
            title,
            body,
            colour,
        };
        self.notes.push(note.clone());
        note
    }

    /// `Err` holds the words of the refusal.
    pub fn position(&self, id: &str) -> Result<usize, String> {
        let found = self.notes.iter().position(|note| note.id == id);
        found.ok_or_else(|| "There is no note with this id.".to_owned())
    }

    pub fn note(&mut self, id: &str) -> Result<&mut Note, String> {
        let position = self.position(id)?;
        Ok(&mut self.notes[position])
    }
}
