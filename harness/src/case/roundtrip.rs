//! The `roundtrip` body, which sends awkward values and looks for them in a result.

use super::payload::SET_NAMES;
use super::scope::{PAYLOAD, ReadScope};
use super::selector::read_pointer;
use super::step::{self, Step};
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
}

pub(crate) struct Roundtrip {
    pub payloads: Payloads,
    pub steps: Vec<Step>,
    /// Pointers into the last result; the whole of it is searched when there are none.
    pub at: Vec<String>,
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
    let steps = step::read_steps(&written, scope)?;
    if !written
        .value
        .items()
        .iter()
        .any(|step| step::sends(step, PAYLOAD))
    {
        return Err(written.error("no step sends `${payload}`, so this round trip tests nothing"));
    }
    let at = fields.or_default(RoundtripKey::At, |at| {
        scope.check_names(at)?;
        at.one_or_more(|pointer| read_pointer(&pointer))
    })?;
    Ok(Roundtrip {
        payloads,
        steps,
        at,
    })
}

fn read_set_name(field: Field<'_>) -> Result<&'static str> {
    field.one_of("payload set", SET_NAMES.iter().copied())
}
