//! A group of slots of a tool, as something to send payloads through.

use super::arguments::{is_path, put, quoted_name};
use super::channel::{Channel, Charset};
use super::meter::{Caller, GeneratedCall, Meter};
use super::slots::SlotGroup;
use super::{exercised, reproduce};
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::template::literal;
use crate::judge::roundtrip::defect::Defect;
use crate::judge::roundtrip::marker::{Class, Marker};
use crate::judge::roundtrip::reply::TripReply;
use crate::judge::roundtrip::wording;
use crate::model::finding::{Finding, Level};
use crate::schema::Validator;
use tokio::sync::Mutex;

const MOST_NAMED_SLOTS: usize = 3;

pub(super) struct SlotChannel<'a, C> {
    /// Shared by all groups of the tool.
    pub meter: &'a Mutex<Meter<'a, C>>,
    pub validator: &'a Validator,
    pub group: SlotGroup,
}

impl<C> SlotChannel<'_, C> {
    fn slot(&self, lane: usize) -> &str {
        &self.group.slots[lane]
    }

    fn carrier(&self, lane: usize, value: &Json) -> Option<Json> {
        self.group.carrier(self.slot(lane), value, self.validator)
    }

    /// `at` is where the case that reproduces the defect should look.
    pub fn finding(&self, tool: &str, defect: &Defect, at: &[String]) -> Finding {
        let level = if defect.is_interoperable() {
            exercised::level(defect.diagnosis(), self.group.class)
        } else {
            Level::Warning
        };
        let names = defect
            .lanes
            .iter()
            .map(|lane| quoted_name(self.slot(*lane)));
        let names = text::list(names, MOST_NAMED_SLOTS);
        let subject = format!("a value sent to {tool} as {names}");
        let template = self.template(&defect.lanes);
        let case = reproduce::generated(tool, &template, defect, at);
        wording::finding(defect, level, &subject).reproduction(case)
    }

    /// The arguments as a case would write them, with `${payload}` in each of `lanes`. A slot that
    /// needs a valid value around it gets one, as in `${payload}a.txt`.
    fn template(&self, lanes: &[usize]) -> Json {
        let word = Marker::sample().open;
        let mut template = literal(&self.group.arguments);
        for &lane in lanes {
            let carrier = self.carrier(lane, &word.as_str().into());
            let written = carrier.as_ref().map(literal).unwrap_or_default();
            let text = written
                .as_str()
                .unwrap_or(&word)
                .replace(&word, "${payload}");
            put(&mut template, self.slot(lane), text.into());
        }
        template
    }
}

impl<C: Caller> Channel for SlotChannel<'_, C> {
    async fn send(&mut self, values: &[Json], charset: Charset) -> TripReply {
        let mut meter = self.meter.lock().await;
        let call = GeneratedCall {
            arguments: self.group.filled(values, self.validator),
            charset,
        };
        meter.call_valid(call).await
    }

    fn allows(&self, lane: usize, value: &Json) -> bool {
        if self.carrier(lane, value).is_none() {
            return false;
        }
        // For an optional string null means "not given", which is no value to give back. So null
        // goes only where other types do too.
        !value.is_null() || self.carrier(lane, &json!([0])).is_some()
    }

    fn allows_bare(&self, lane: usize) -> bool {
        let slot = self.slot(lane);
        self.group.class != Class::Text || !(is_path(slot) || self.group.is_wrapped(slot))
    }
}
