//! What of a tool's name, description and parameters does not reach the model.

use super::declaration;
use super::offer::{Offer, Parameters};
use super::schema;
use crate::base::json::Json;
use crate::base::text;
use crate::model::catalog::name_of;
use crate::model::observed::{Deviation, Notation, Offering};

/// A description whose first so many characters arrive was cut, and not replaced.
const OPENING_CHARACTERS: usize = 40;
const SHOWN_CHARACTERS: usize = 120;

/// `later` is the offer in a later request, if that is another.
pub(crate) fn judge(tool: &Json, first: &Offer, later: Option<&Offer>, prefix: &str) -> Offering {
    let mut changes = losses(tool, first, prefix);
    for change in later.iter().flat_map(|later| losses(tool, later, prefix)) {
        if !changes.contains(&change) {
            changes.push(change);
        }
    }
    Offering::Offered {
        name: first.full_name(),
        notation: match first.parameters {
            Parameters::Schema(_) => Notation::JsonSchema,
            Parameters::Declaration(_) => Notation::Typescript,
        },
        changes,
    }
}

fn losses(tool: &Json, offer: &Offer, prefix: &str) -> Vec<Deviation> {
    let mut changes = Vec::new();
    if offer.bare_name(prefix) != name_of(tool) {
        let message = format!("the model knows it as `{}`", offer.full_name());
        changes.push(Deviation::new("renamed", message).at("/name"));
    }
    changes.extend(description(tool, &offer.description));
    let own = &without_what_is_said(&tool["inputSchema"], &offer.description);
    changes.extend(match &offer.parameters {
        Parameters::Schema(offered) => schema::losses(own, offered),
        Parameters::Declaration(offered) => declaration::losses(own, offered),
    });
    changes
}

/// The description of the schema's root is not lost if the model gets it as that of the tool.
fn without_what_is_said(schema: &Json, said: &str) -> Json {
    let mut schema = schema.clone();
    let description = schema["description"].as_str();
    if description.is_some_and(|description| text::holds_words(said, description)) {
        schema.remove("description");
    }
    schema
}

/// A client may add to a description, and may lay it out anew.
fn description(tool: &Json, offered: &str) -> Option<Deviation> {
    let own = text::on_one_line(tool["description"].as_str()?);
    let offered = text::on_one_line(offered);
    if offered.contains(&own) {
        return None;
    }
    let kept = kept_characters(&own, &offered);
    let deviation = if kept >= OPENING_CHARACTERS {
        let whole = own.chars().count();
        let message = format!("the description is cut after about {kept} of {whole} characters");
        Deviation::new("description-cut", message)
    } else {
        Deviation::new("description-changed", "the model gets another description")
            .detail("sent", text::clip(&own, SHOWN_CHARACTERS))
            .detail("received", text::clip(&offered, SHOWN_CHARACTERS))
    };
    Some(deviation.at("/description"))
}

fn kept_characters(own: &str, offered: &str) -> usize {
    let opening: String = own.chars().take(OPENING_CHARACTERS).collect();
    let Some(start) = offered.find(&opening) else {
        return 0;
    };
    let pairs = own.chars().zip(offered[start..].chars());
    pairs.take_while(|(one, other)| one == other).count()
}
