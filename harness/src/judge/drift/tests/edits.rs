//! Each known edit, made at a random place in a random schema of the kind that SDKs write.

use super::compare_schemas;
use super::known_edits::EDITS;
use crate::base::json::{Json, json, parse};
use crate::judge::drift::{Side, Verdict};
use crate::schema::Validator;
use proptest::prelude::*;

/// One level of schema around the edit.
#[derive(Clone, Copy, Debug)]
enum Layer {
    Model { required: bool, closed: bool },
    Nullable,
    List,
    Map,
    Tuple,
    Tagged,
    Untagged,
    Recursive,
    Inherited,
}

/// How one side is written, which never changes the verdict.
#[derive(Clone, Copy, Debug)]
struct SchemaStyle {
    draft_07: bool,
    references: bool,
}

struct SchemaWriter {
    style: SchemaStyle,
    definitions: Json,
}

impl SchemaWriter {
    fn home(&self) -> &'static str {
        if self.style.draft_07 {
            "definitions"
        } else {
            "$defs"
        }
    }

    fn next_reference(&self) -> Json {
        json!({"$ref": format!("#/{}/D{}", self.home(), self.definitions.members().count())})
    }

    fn define(&mut self, schema: Json) -> Json {
        let reference = self.next_reference();
        self.definitions
            .set(format!("D{}", self.definitions.members().count()), schema);
        reference
    }

    fn model(&mut self, properties: Json, required: &[&str]) -> Json {
        let model = json!({
            "type": "object",
            "properties": properties,
            "required": required.iter().copied().collect::<Json>(),
        });
        if self.style.references {
            self.define(model)
        } else {
            model
        }
    }

    fn wrap(&mut self, inner: Json, layer: Layer) -> Json {
        match layer {
            Layer::Model { required, closed } => {
                let id = json!({"type": "string", "pattern": "^[0-9a-f]{8}$"});
                let required = if required {
                    json!(["id", "inner"])
                } else {
                    json!(["id"])
                };
                json!({
                    "type": "object",
                    "properties": {"id": id, "inner": inner},
                    "required": required,
                    "additionalProperties": (!closed),
                })
            }
            Layer::Nullable => json!({"anyOf": [inner, {"type": "null"}], "default": null}),
            Layer::List => json!({"type": "array", "items": inner, "minItems": 1}),
            Layer::Map => json!({"type": "object", "additionalProperties": inner}),
            Layer::Tuple if self.style.draft_07 => {
                json!({
                    "type": "array",
                    "items": [{"type": "integer"}, inner],
                    "additionalItems": false,
                })
            }
            Layer::Tuple => {
                json!({"type": "array", "prefixItems": [{"type": "integer"}, inner], "maxItems": 2})
            }
            Layer::Tagged => {
                let other = self.model(
                    json!({
                        "kind": {"const": "other"},
                        "inner": {"type": "object", "properties": {"q": {}}},
                    }),
                    &["kind"],
                );
                let this = self.model(
                    json!({"kind": {"enum": ["this"]}, "inner": inner}),
                    &["kind"],
                );
                json!({"oneOf": [other, this]})
            }
            Layer::Untagged => {
                let other = json!({
                    "type": "object",
                    "properties": {"url": {"type": "string"}},
                    "required": ["url"],
                    "additionalProperties": false,
                });
                json!({
                    "anyOf": [
                        other,
                        (self.model(json!({"inner": inner}), &["inner"])),
                        {"type": "string"},
                    ],
                })
            }
            Layer::Recursive => {
                let children = json!({"type": "array", "items": self.next_reference()});
                self.define(
                    json!({"type": "object", "properties": {"children": children, "inner": inner}}),
                )
            }
            Layer::Inherited => {
                let base = self.model(json!({"name": {"type": "string"}}), &["name"]);
                json!({"allOf": [base, {"properties": {"inner": inner}}]})
            }
        }
    }
}

fn write(keywords: &str, layers: &[Layer], style: SchemaStyle) -> Json {
    let mut writer = SchemaWriter {
        style,
        definitions: Json::object(),
    };
    let leaf = parse(format!("{{{}}}", keywords.replace('\'', "\""))).unwrap();
    let inner = layers
        .iter()
        .fold(leaf, |inner, layer| writer.wrap(inner, *layer));
    let mut root = json!({"type": "object", "properties": {"top": inner}});
    root.set(writer.home(), writer.definitions);
    if style.draft_07 {
        root.set("$schema", "http://json-schema.org/draft-07/schema#");
    }
    root
}

fn layers() -> impl Strategy<Value = Vec<Layer>> {
    use Layer::*;
    let models = any::<(bool, bool)>().prop_map(|(required, closed)| Model { required, closed });
    let others = prop::sample::select(
        &[
            Nullable, List, Map, Tuple, Tagged, Untagged, Recursive, Inherited,
        ][..],
    );
    prop::collection::vec(prop_oneof![1 => models, 4 => others], 0..5)
}

fn style() -> impl Strategy<Value = SchemaStyle> {
    any::<(bool, bool)>().prop_map(|(draft_07, references)| SchemaStyle {
        draft_07,
        references,
    })
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn every_edit_gets_its_verdict(
        index in 0..EDITS.len(),
        layers in layers(),
        styles in [style(), style()],
    ) {
        let edit = &EDITS[index];
        // The default of a nullable hides the one inside it.
        let is_in_nullable = matches!(layers.first(), Some(Layer::Nullable));
        prop_assume!(!(is_in_nullable && edit.before.contains("default")));
        let before = write(edit.before, &layers, styles[0]);
        let after = write(edit.after, &layers, styles[1]);
        check(Side::Input, &before, &after, edit.done.input);
        check(Side::Output, &before, &after, edit.done.output);
        check(Side::Input, &after, &before, edit.undone.input);
        check(Side::Output, &after, &before, edit.undone.output);
    }
}

/// Checks the verdict, that nothing is undecided, and that the validator confirms each witness.
fn check(side: Side, old: &Json, new: &Json, expected: Verdict) {
    let diff = compare_schemas(side, old, new);
    assert_eq!(diff.verdict(), expected, "{old}\n{new}\n{diff:?}");
    for change in &diff.changes {
        assert_ne!(
            change.verdict,
            Verdict::Undecided,
            "{old}\n{new}\n{change:?}"
        );
        if let Some(witness) = &change.witness {
            assert_eq!(accepts(old, witness), side == Side::Input);
            assert_eq!(accepts(new, witness), side == Side::Output);
        }
    }
}

fn accepts(schema: &Json, value: &Json) -> bool {
    Validator::new(schema).unwrap().is_valid(value).unwrap()
}
