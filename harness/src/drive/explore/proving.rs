//! Finding an id by trying it, where no name says that it is one.
//!
//! A writer answers with `{"barcode": "S4101"}`, and another value the next time. If a reader that
//! is sent `S4101` shows what that call wrote, the value names a thing of this run.

use super::call::Call;
use super::explorer::Explorer;
use super::meaning::operation::Operation;
use super::meaning::parameter::Meaning;
use super::meaning::role::Role;
use super::meter::Use;
use super::reading::ids::{as_word, is_unmistakable};
use super::reading::spots::{self, Spot};
use super::world::draft::Aim;
use super::world::knowledge::ProvedId;
use super::world::link::converted;
use super::world::recipe::{Recipe, Source};
use crate::base::json::Json;
use crate::base::order::Order as _;
use std::rc::Rc;

const MOST_WRITERS: usize = 6;
const MOST_READERS: usize = 6;
const MOST_VALUES: usize = 3;

/// A reader that has not been given a thing of this run, and its one required parameter.
struct Asker {
    operation: Rc<Operation>,
    parameter: usize,
}

impl Explorer<'_> {
    /// Gives whether it has found any.
    pub async fn prove_ids(&mut self) -> bool {
        let mut askers: Vec<Asker> = self
            .operations
            .iter()
            .filter_map(|operation| self.asker(operation))
            .collect();
        askers.truncate(MOST_READERS);
        let may_make = |recipe: &&Recipe| {
            let operation = &recipe.operation;
            (operation.role().makes() || operation.role() == Role::Other)
                && operation.statement.is_none()
        };
        let writers: Vec<Recipe> = self
            .recipes
            .values()
            .filter(may_make)
            .take(MOST_WRITERS)
            .cloned()
            .collect();
        for writer in writers {
            if !askers.is_empty() {
                self.prove_ids_of(&writer, &mut askers).await;
            }
        }
        !self.knowledge.proved_ids.is_empty()
    }

    fn asker(&self, operation: &Rc<Operation>) -> Option<Asker> {
        let mut required = operation
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| {
                parameter.is_required()
                    && !matches!(parameter.meaning, Meaning::Choice | Meaning::Given)
            });
        let (number, parameter) = required.next().filter(|_| required.next().is_none())?;
        let may_be_an_id = !matches!(
            parameter.meaning,
            Meaning::Sql | Meaning::Code | Meaning::Passage | Meaning::Path
        );
        let has_a_thing = self
            .recipes
            .get(&operation.number)
            .is_some_and(|recipe| !recipe.links().is_empty());
        // One that answers whatever it is sent looks nothing up.
        let has_refused = self.tools.get(operation.name()).is_none_or(|tool| {
            !tool.acceptance.is_accepted
                || tool.acceptance.first_refused.is_some()
                || parameter.meaning.is_reference()
        });
        let is_asker = operation.is_tool()
            && operation.role().reads()
            && may_be_an_id
            && has_refused
            && !has_a_thing;
        is_asker.then(|| Asker {
            operation: Rc::clone(operation),
            parameter: number,
        })
    }

    async fn prove_ids_of(&mut self, plain: &Recipe, askers: &mut Vec<Asker>) -> Option<()> {
        let has_marker = plain.sources.values().any(Source::is_fresh);
        let writer = if has_marker {
            plain.clone()
        } else {
            self.fullest(plain)
        };
        let earlier = self.support(&writer, &[]).await?;
        let write = self.support(&writer, &[]).await?;
        let mut is_proved = false;
        for (spot, value) in changing_values(&earlier, &write) {
            for position in 0..askers.len() {
                if self.finds(&askers[position], &value, &write).await == Some(true) {
                    let Asker {
                        operation,
                        parameter,
                    } = askers.remove(position);
                    let key = operation.parameters[parameter].key();
                    askers.retain(|other| other.operation.parameters[other.parameter].key() != key);
                    self.note_proof(&writer, spot, key);
                    is_proved = true;
                    break;
                }
            }
        }
        // The next thing is the first to have the new handle.
        if is_proved {
            self.support(&writer, &[]).await?;
        }
        Some(())
    }

    async fn finds(&mut self, asker: &Asker, value: &Json, write: &Call) -> Option<bool> {
        let operation = &asker.operation;
        let parameter = &operation.parameters[asker.parameter];
        let value = converted(value, parameter);
        // A small number may name a thing of the user's, which only a read-only tool may get.
        let is_safe = operation.is_read_only || is_unmistakable(&value);
        if !is_safe || !operation.takes(parameter, &value) {
            return None;
        }
        let recipe = Recipe {
            operation: Rc::clone(operation),
            sources: [(asker.parameter, Source::Fixed(value))].into(),
        };
        let draft = self.draft(&recipe, &Aim::default()).await?;
        let read = self.send_unlearned(draft, Use::Support).await?;
        Some(
            write
                .draft
                .markers()
                .iter()
                .any(|marker| read.shows(marker)),
        )
    }

    fn note_proof(&mut self, writer: &Recipe, spot: Spot, key: String) {
        self.knowledge.proved_ids.push(ProvedId {
            maker: writer.operation.number,
            spot,
            noun: writer.operation.noun().to_owned(),
            key,
        });
    }
}

/// What the later answer holds in a place where the earlier has something else, and was not sent.
fn changing_values(earlier: &Call, later: &Call) -> Vec<(Spot, Json)> {
    let sent = later.draft.arguments.compact();
    let mut values = spots::all(&later.reading);
    values.retain(|(spot, value)| {
        let was_sent = is_unmistakable(value) && sent.contains(&as_word(value));
        !was_sent && spot.read(&earlier.reading).is_some_and(|old| old != *value)
    });
    values.order_by(|(_, value)| !is_unmistakable(value));
    values.truncate(MOST_VALUES);
    values
}
