//! A value that is accepted and not kept: a zero taken for "not given", a choice stored as another,
//! or a time that loses its zone. No payload fits into such a parameter.

use super::confirm::Trial;
use super::glimpse::Glimpse;
use super::sight::Sight;
use crate::base::json::{Json, json};
use crate::base::text;
use crate::case::check::GeneratedCheck;
use crate::drive::explore::call::Call;
use crate::drive::explore::explorer::Explorer;
use crate::drive::explore::meaning::hints::{FragileValue, HINTS};
use crate::drive::explore::meaning::parameter::{Meaning, Parameter};
use crate::drive::explore::meaning::role::Role;
use crate::drive::explore::meaning::words::has_word;
use crate::drive::explore::meter::Use;
use crate::drive::explore::reading::ids::as_word;
use crate::drive::explore::world::draft::Aim;
use crate::drive::explore::world::recipe::{HOLE, Recipe, Source};
use crate::drive::explore::world::safety::{may_choose, selects};
use crate::drive::explore::world::sequence::Due;
use crate::drive::explore::world::thing::ThingId;
use crate::model::finding::Finding;
use regex::Regex;

const MOST_PARAMETERS: usize = 12;
const MOST_CHOICES: usize = 6;
/// A bound past this is the range of a type, which a schema library wrote.
const LARGEST_BOUND: i64 = 1_000_000;

/// A call that wrote, and how the thing looked afterwards.
struct Stored {
    thing: ThingId,
    write: Call,
    seen: Glimpse,
}

/// One parameter of a tool that writes.
#[derive(Clone, Copy)]
struct Field<'a> {
    plain: &'a Recipe,
    number: usize,
    sight: &'a Sight,
}

impl Field<'_> {
    fn parameter(&self) -> &Parameter {
        &self.plain.operation.parameters[self.number]
    }

    fn is_updated(&self) -> bool {
        self.plain.operation.role() == Role::Update
    }

    /// The pointer to its value, which for the item of a list is that list.
    fn place(&self) -> &str {
        let at = &self.parameter().at;
        at.strip_suffix("/0").unwrap_or(at)
    }

    fn key(&self) -> String {
        self.parameter().key().trim_start_matches("new ").to_owned()
    }

    fn sent<'s>(&self, stored: &'s Stored) -> Option<&'s Json> {
        stored.write.draft.arguments.pointer(self.place())
    }
}

impl Explorer<'_> {
    pub async fn check_kept(&mut self, plain: &Recipe, sight: &Sight) {
        let operation = &plain.operation;
        let check = match operation.role() {
            Role::Update => GeneratedCheck::PartialUpdates,
            Role::Create | Role::Add => GeneratedCheck::DeclaredValues,
            _ => return,
        };
        let own = operation
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| {
                operation.surely_uses(parameter) && !selects(&self.knowledge, operation, parameter)
            });
        let numbers: Vec<usize> = own
            .map(|(number, _)| number)
            .take(MOST_PARAMETERS)
            .collect();
        for number in numbers {
            let field = Field {
                plain,
                number,
                sight,
            };
            for value in easily_lost(field) {
                let trial = async |explorer: &mut Self| explorer.try_keeping(field, &value).await;
                if self.confirm(operation, check, trial).await {
                    break;
                }
            }
            for fragile in fragile_values(field) {
                let trial = async |explorer: &mut Self| explorer.try_form(field, fragile).await;
                self.confirm(operation, GeneratedCheck::DeclaredValues, trial)
                    .await;
            }
        }
    }

    async fn try_keeping(&mut self, field: Field<'_>, value: &Json) -> Option<Trial> {
        let candidates = self.candidates(&field.plain.operation, field.number).all();
        let is_other = |source: &Source| !matches!(source, Source::Fixed(own) if own == value || *own == json!(0));
        let usual = candidates.into_iter().find(is_other)?;
        let target = self.fresh_target(field.plain).await?;
        // An update is sent twice, since one that adds to a number or a list keeps no value.
        let mut control = self.store(field, &usual, None, &target).await?;
        if field.is_updated() {
            control = self.store(field, &usual, None, &target).await?;
        }
        let old = control.seen.field(&field.key())?;
        if !is_same(old, field.sent(&control)?) {
            return None;
        }
        let stored = self.store(field, &usual, Some(value), &target).await?;
        let Some(shown) = stored.seen.field(&field.key()) else {
            return Some(Trial::Sound);
        };
        // Nothing may be shown in many ways, as `null` or "(none)".
        let is_lost = if is_nothing(value) {
            shown == old
        } else {
            !is_same(shown, value) && (shown.kind() == value.kind() || !stored.seen.is_prose)
        };
        if !is_lost {
            return Some(Trial::Sound);
        }
        let finding = not_kept(field, &stored, &text::brief(value), shown)
            .fix("store the value, or refuse the call; 0, false and \"\" are not \"left out\"");
        let due = if is_nothing(value) {
            Due::NoMention(as_word(old.items().first().unwrap_or(old)))
        } else {
            Due::member(&field.parameter().name, value)
        };
        let earlier = field.is_updated().then_some(&control.write);
        let calls: Vec<&Call> = earlier
            .into_iter()
            .chain([&stored.write, &stored.seen.call])
            .collect();
        self.suspect_after(finding, stored.thing, &calls, due)
    }

    async fn try_form(&mut self, field: Field<'_>, fragile: &FragileValue) -> Option<Trial> {
        let source = if fragile.send.contains(HOLE) {
            Source::Fresh(fragile.send.clone())
        } else {
            Source::Fixed(fragile.send.as_str().into())
        };
        let target = self.fresh_target(field.plain).await?;
        let stored = self.store(field, &source, None, &target).await?;
        let shown = stored.seen.field(&field.key())?;
        let spoilt = Regex::new(&fragile.spoilt).ok()?;
        if !spoilt.is_match(&as_word(shown)) {
            return Some(Trial::Sound);
        }
        let finding = not_kept(field, &stored, &fragile.name, shown)
            .detail("sent", text::brief(field.sent(&stored)?))
            .fix("store the text as it came, or say in the description how it is changed");
        let due = Due::Text {
            pattern: fragile.spoilt.clone(),
            matches: false,
        };
        self.suspect_after(
            finding,
            stored.thing,
            &[&stored.write, &stored.seen.call],
            due,
        )
    }

    /// Writes with `source` in the field, or with `value` in its place, and reads the thing.
    async fn store(
        &mut self,
        field: Field<'_>,
        source: &Source,
        value: Option<&Json>,
        target: &[ThingId],
    ) -> Option<Stored> {
        let recipe = self.including(
            &field.plain.with(field.number, source.clone()),
            field.number,
        )?;
        let mut draft = self.draft(&recipe, &Aim::at(target)).await?;
        if let Some(value) = value {
            draft.arguments.put(field.place(), value.clone());
            draft.new_values.retain(|new| new.parameter != field.number);
        }
        if !recipe.operation.is_valid(&draft.arguments) {
            return None;
        }
        let write = self.send_valid(draft, Use::Support).await?.accepted()?;
        self.look_up_id(&write).await;
        let thing = write
            .made
            .or(target.first().copied().filter(|_| field.is_updated()))?;
        let view = field.sight.steady(&self.knowledge.things[thing].noun)?;
        let seen = self.glimpse(view, thing).await?;
        Some(Stored { thing, write, seen })
    }
}

fn not_kept(field: Field<'_>, stored: &Stored, what: &str, shown: &Json) -> Finding {
    let message = format!(
        "{} accepts {what} as `{}`, but {} shows another value",
        field.plain.operation.name(),
        field.parameter().name,
        stored.seen.call.draft.recipe.operation.name(),
    );
    Finding::warning(message)
        .kind("value-not-kept")
        .detail("shown", text::brief(shown))
}

/// The values that a handler may take for another, unless the definition says that it does.
fn easily_lost(field: Field<'_>) -> Vec<Json> {
    let parameter = field.parameter();
    let declared = &parameter.declared;
    let is_list = field.place() != parameter.at;
    let mut values = match parameter.meaning {
        Meaning::Text | Meaning::Choice if is_list => vec![json!([])],
        _ if is_list => Vec::new(),
        Meaning::Choice if declared.choices.is_empty() => vec![json!(false), json!(true)],
        Meaning::Choice => declared
            .choices
            .iter()
            .take(MOST_CHOICES)
            .cloned()
            .collect(),
        Meaning::Number if !HINTS.words.derived.has_any(&parameter.words) => {
            let is_modest = |bound: &&Json| {
                let largest = if parameter.is_amount() {
                    1
                } else {
                    LARGEST_BOUND
                };
                bound
                    .as_i64()
                    .is_some_and(|bound| (-largest..=largest).contains(&bound))
            };
            let bounds = declared
                .minimum
                .iter()
                .chain(&declared.maximum)
                .filter(is_modest);
            let zero = (!has_word(&parameter.says, "0")).then_some(json!(0));
            zero.into_iter()
                .chain(bounds.filter(|bound| **bound != json!(0)).cloned())
                .collect()
        }
        Meaning::Text if !parameter.is_required() => vec![json!("")],
        _ => Vec::new(),
    };
    if declared.has_type("null") && has_word(&parameter.says, "null") {
        values.push(Json::Null);
    }
    values.retain(|value| {
        let stands_for_another = value
            .as_str()
            .is_some_and(|word| HINTS.words.usual.has(word));
        let means_not_given = field.is_updated()
            && (declared.default.as_ref() == Some(value)
                || is_nothing(value) && HINTS.phrases.keeps_the_rest.is_in(&parameter.says));
        (field.is_updated() || !is_nothing(value))
            && !stands_for_another
            && !means_not_given
            && may_choose(&field.plain.operation, parameter, value)
    });
    values
}

fn fragile_values(field: Field<'_>) -> Vec<&'static FragileValue> {
    let parameter = field.parameter();
    let texts = [&parameter.says, &field.plain.operation.definition.about];
    let is_announced = texts.iter().any(|text| HINTS.phrases.tidies.is_in(text));
    if is_announced || !matches!(parameter.meaning, Meaning::Address | Meaning::Hinted) {
        return Vec::new();
    }
    let hint = parameter.hints.first();
    hint.map_or(Vec::new(), |hint| hint.fragile.iter().collect())
}

fn is_nothing(value: &Json) -> bool {
    [Json::Null, json!(""), json!([])].contains(value)
}

fn is_same(shown: &Json, sent: &Json) -> bool {
    let only_item = |list: &Json| match list.items() {
        [item] => as_word(item),
        _ => as_word(list),
    };
    shown == sent || only_item(shown).eq_ignore_ascii_case(&only_item(sent))
}
