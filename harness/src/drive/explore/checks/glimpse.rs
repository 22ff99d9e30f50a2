//! One look at a thing, through one reader.

use crate::base::json::Json;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::reading::changes::Facts;
use crate::drive::explore::reading::fields::{self, Extent};
use crate::drive::explore::views::View;
use crate::drive::explore::world::thing::ThingId;
use std::time::Duration;

/// For an index that is brought up to date a moment later. Only a suspect run waits for it.
const TIME_TO_CATCH_UP: Duration = Duration::from_millis(700);

pub struct Glimpse {
    pub call: Call,
    pub fields: Json,
    pub facts: Facts,
    /// Prose words a value as it likes, and may leave it out.
    pub is_prose: bool,
}

impl Glimpse {
    pub fn field(&self, key: &str) -> Option<&Json> {
        fields::member(&self.fields, key).map(|(_, value)| value)
    }
}

impl Explorer<'_> {
    /// None unless the reader shows the thing.
    pub(super) async fn glimpse(&mut self, view: &View, thing: ThingId) -> Option<Glimpse> {
        let call = self.read(view, &[thing]).await?.accepted()?;
        let thing = &self.knowledge.things[thing];
        let later = thing.passages.values().map(|passage| &passage.value);
        let markers: Vec<&str> = thing
            .markers
            .iter()
            .chain(later)
            .map(String::as_str)
            .collect();
        let extent = view.extent_of(&thing.noun);
        let fields = fields::of(&call.reading, &markers, extent)?;
        let is_prose = call.reading.documents.is_empty();
        let facts = match extent {
            _ if !is_prose => Facts::of_record(&fields),
            Extent::Whole => Facts::of(&call.reading),
            Extent::BesideItsMarker => {
                Facts::of_line(fields::prose(&call.reading, &markers, extent)?)
            }
        };
        Some(Glimpse {
            call,
            fields,
            facts,
            is_prose,
        })
    }

    pub(super) async fn let_it_catch_up(&mut self) -> Option<()> {
        let session = self.link.session().await.ok()?;
        session.idle(TIME_TO_CATCH_UP).await.ok()
    }
}
