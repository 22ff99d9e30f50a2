//! A defect of a payload as a finding, with the calls that show it.

use super::slot_channel::SlotChannel;
use super::slots::SlotForm;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::recorded::Known;
use crate::case::template::{escape, literal};
use crate::drive::explore::call::Call;
use crate::drive::explore::exercised;
use crate::drive::explore::meaning::arguments::quoted_name;
use crate::drive::explore::world::sequence::Sequence;
use crate::drive::roundtrip::reproduce;
use crate::judge::roundtrip::defect::Defect;
use crate::judge::roundtrip::{marker, wording};
use crate::model::finding::{Finding, Level};
use std::path::Path;

const MOST_NAMED_SLOTS: usize = 3;
const PAYLOAD: &str = "${payload}";

impl SlotChannel<'_, '_> {
    /// `places` is where a case should look, if the payload cannot go between markers.
    pub fn finding(&self, defect: &Defect, places: &[String], tmp: &Path) -> Finding {
        let level = if defect.is_interoperable() {
            exercised::level(
                defect.diagnosis(),
                self.group.class,
                &self.group.recipe.operation,
            )
        } else {
            Level::Warning
        };
        let (call, at) = match &defect.difference.at {
            Some(at) => self.origin(at),
            // What is lost or refused after the write is so in the first reader.
            None => (
                usize::from(!self.views.is_empty() && !defect.diagnosis().is_without_result()),
                String::new(),
            ),
        };
        let mut finding = wording::finding(defect, level, &self.subject(defect, call));
        finding.location.pointer = finding.location.pointer.and(Some(at));
        let Some(write) = self.example.first() else {
            return finding;
        };
        let reads: Vec<&Call> = match self.example.get(call).filter(|_| call > 0) {
            Some(read) => vec![read],
            None if defect.diagnosis().is_loss_of_server() => self.example[1..].iter().collect(),
            None => self
                .example
                .get(1)
                .filter(|_| defect.diagnosis().is_without_result())
                .into_iter()
                .collect(),
        };
        let origins = places.iter().map(|place| self.origin(place));
        let places: Vec<String> = origins
            .filter(|(other, _)| *other == call)
            .map(|(_, at)| at)
            .collect();
        let sequence = Sequence::of([write].iter().chain(&reads).map(|call| &call.step));
        if sequence.is_one_call() {
            let template = self.template(write, &defect.lanes);
            return finding.reproduction(reproduce::generated(
                write.draft.recipe.operation.name(),
                &template,
                defect,
                &places,
            ));
        }
        let is_searched = reads.iter().any(|read| read.draft.recipe.has_passage());
        let mut body =
            json!({"steps": (self.steps(&sequence, write, &defect.lanes, is_searched, tmp))});
        if !places.is_empty() {
            body.set("at", places.iter().map(|at| escape(at)).collect::<Json>());
        }
        let markers = self.markers(write, &defect.lanes);
        let finding = sequence.shown_in(finding, &markers);
        finding
            .reproduction(json!({"roundtrip": (reproduce::with_payload(&body, &defect.payload))}))
    }

    fn subject(&self, defect: &Defect, call: usize) -> String {
        let tool = self.group.recipe.operation.name();
        let names = defect
            .lanes
            .iter()
            .map(|lane| quoted_name(&self.slot(*lane).at));
        let names = text::list(names, MOST_NAMED_SLOTS);
        match call.checked_sub(1).and_then(|view| self.views.get(view)) {
            Some(view) => format!(
                "a value sent to {tool} as {names}, and read through {},",
                view.name()
            ),
            None => format!("a value sent to {tool} as {names}"),
        }
    }

    /// Those that the example sent where the payload goes.
    fn markers(&self, write: &Call, lanes: &[usize]) -> Vec<String> {
        let is_in_lane = |parameter: usize| {
            lanes
                .iter()
                .any(|lane| self.slot(*lane).parameter == parameter)
        };
        let new_values = write
            .draft
            .new_values
            .iter()
            .filter(|new| is_in_lane(new.parameter));
        new_values.filter_map(|new| new.marker.clone()).collect()
    }

    /// The arguments as a case would write them, with `${payload}` in each of `lanes`. A slot that
    /// needs a valid value around it keeps one, as in `${payload}.txt`.
    fn template(&self, write: &Call, lanes: &[usize]) -> Json {
        let mut template = literal(&write.draft.arguments);
        for slot in lanes.iter().map(|lane| self.slot(*lane)) {
            let text = template
                .pointer(&slot.at)
                .and_then(Json::as_str)
                .unwrap_or_default();
            let written = match marker::first_in(text) {
                Some(marker) => text.replace(marker, PAYLOAD),
                None => PAYLOAD.to_owned(),
            };
            template.put(&slot.at, written.into());
        }
        template
    }

    fn steps(
        &self,
        sequence: &Sequence,
        write: &Call,
        lanes: &[usize],
        is_searched: bool,
        tmp: &Path,
    ) -> Vec<Json> {
        let mut known = Known::default();
        for marker in self.markers(write, lanes) {
            let is_name = lanes
                .iter()
                .any(|lane| matches!(self.slot(*lane).form, SlotForm::Name(_)));
            let start = if is_searched || is_name {
                sequence.name_of(&marker)
            } else {
                String::new()
            };
            known.add_template(&marker, &format!("{start}{PAYLOAD}"));
        }
        let mut steps = sequence.as_steps(known, tmp);
        let own = sequence
            .position_of(&write.step)
            .and_then(|position| steps.get_mut(position));
        if let Some(step) = own.filter(|_| self.markers(write, lanes).is_empty()) {
            for lane in lanes {
                step.put(
                    &format!("/arguments{}", self.slot(*lane).at),
                    PAYLOAD.into(),
                );
            }
        }
        steps
    }
}
