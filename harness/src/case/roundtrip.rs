//! The `roundtrip` body, which sends awkward values and looks for them in a result.

use super::payload::SET_NAMES;
use super::scope::{PAYLOAD, ReadScope};
use super::selector::{Selector, read_part};
use super::step::Step;
use super::{step_keys, step_reader};
use crate::base::error::Result;
use crate::base::files::{Field, Keyed};
use crate::base::json::Json;
use strum::{IntoStaticStr, VariantNames};

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum RoundtripKey {
    Payloads,
    Values,
    Steps,
    At,
    Json,
}

pub(crate) struct Roundtrip {
    pub payloads: Payloads,
    pub steps: Vec<Step>,
    /// Places in the last result; the whole of it is searched when there are none.
    pub at: Vec<Selector>,
}

pub(crate) struct Payloads {
    pub sets: Vec<&'static str>,
    /// Sent as they are written: `${name}` is not expanded in them.
    pub values: Vec<Json>,
}

pub(super) fn read_roundtrip(field: &Field<'_>, scope: &mut ReadScope) -> Result<Roundtrip> {
    let fields = Keyed::read(field)?;
    let payloads = Payloads {
        sets: fields.or_default(RoundtripKey::Payloads, |sets| {
            sets.one_or_more(read_set_name)
        })?,
        values: fields.or_default(RoundtripKey::Values, |values| {
            values.list(|value| Ok(value.value.clone()))
        })?,
    };
    if payloads.sets.is_empty() && payloads.values.is_empty() {
        return Err(field.error("`roundtrip` needs `payloads` (named sets) or `values`"));
    }
    let written = fields.required(RoundtripKey::Steps)?;
    scope.define(PAYLOAD);
    let steps = step_reader::read_steps(&written, scope)?;
    if !written
        .value
        .items()
        .iter()
        .any(|step| step_keys::sends(step, PAYLOAD))
    {
        return Err(written.error("no step sends `${payload}`, so this round trip tests nothing"));
    }
    Ok(Roundtrip {
        payloads,
        steps,
        at: read_places(&fields, scope)?,
    })
}

fn read_places(fields: &Keyed<'_, RoundtripKey>, scope: &ReadScope) -> Result<Vec<Selector>> {
    let json = fields.optional(RoundtripKey::Json, |json| {
        fields.required(RoundtripKey::At)?;
        scope.check_names(json)?;
        read_part(json)
    })?;
    fields.or_default(RoundtripKey::At, |places| {
        scope.check_names(places)?;
        places.one_or_more(|at| {
            Ok(Selector {
                at: read_part(&at)?,
                json: json.clone(),
            })
        })
    })
}

fn read_set_name(field: Field<'_>) -> Result<&'static str> {
    field.one_of("payload set", SET_NAMES.iter().copied())
}
