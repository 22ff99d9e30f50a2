//! Edits with a known verdict, made at a random place in a random schema of the kind that SDKs write.

use super::compare_schemas;
use crate::base::json::{Json, json, parse};
use crate::judge::drift::Side;
use crate::judge::drift::Verdict;
use crate::judge::drift::Verdict::{Breaking, Compatible, Cosmetic};
use crate::schema::Validator;
use proptest::prelude::*;

/// The verdicts for an input and for an output.
type Verdicts = [Verdict; 2];
const NARROWER: Verdicts = [Breaking, Compatible];
const WIDER: Verdicts = [Compatible, Breaking];
const BREAKS: Verdicts = [Breaking, Breaking];
const HARMLESS: Verdicts = [Compatible, Compatible];
const SAME: Verdicts = [Cosmetic, Cosmetic];

/// Before and after, with single quotes; the verdicts; the verdicts when the edit is undone.
#[rustfmt::skip]
const EDITS: [(&str, &str, Verdicts, Verdicts); 37] = [
    ("'type':'number'", "'type':'integer'", NARROWER, WIDER),
    ("'type':'string'", "'type':'integer'", BREAKS, BREAKS),
    ("'type':['string','boolean']", "'type':'string'", NARROWER, WIDER),
    ("'enum':['a','b']", "'enum':['a']", NARROWER, WIDER),
    ("'type':'string'", "'enum':['a','b']", NARROWER, WIDER),
    ("'type':'string','maxLength':5000", "'type':'string','maxLength':4999", NARROWER, WIDER),
    ("'type':'string','pattern':'^[a-z]+$'", "'type':'string','pattern':'^[a-z]{1,300}$'", NARROWER, WIDER),
    ("'type':'string','pattern':'^(?!_)[a-z_]+$'", "'type':'string','pattern':'^(?!_)(?!.*__)[a-z_]+$'", NARROWER, WIDER),
    ("'type':'string','pattern':'^[\\\\p{L}0-9]{1,64}$'", "'type':'string','pattern':'^\\\\p{L}{1,64}$'", NARROWER, WIDER),
    ("'type':'string','pattern':'^[a-zé-ü]+$'", "'type':'string','pattern':'^[a-zé-û]+$'", NARROWER, WIDER),
    ("'type':'array','items':{'type':'object','required':['id']},'uniqueItems':true", "'type':'array','items':{'type':'object','required':['id']},'uniqueItems':true,'maxItems':20", NARROWER, WIDER),
    ("'type':'number','minimum':0", "'type':'number','exclusiveMinimum':0", NARROWER, WIDER),
    ("'type':'number','multipleOf':0.01", "'type':'number','multipleOf':0.05", NARROWER, WIDER),
    ("'type':'integer'", "'type':'integer','maximum':9007199254740991", NARROWER, WIDER),
    ("'type':'integer'", "'type':'integer','minimum':-9223372036854775808", NARROWER, WIDER),
    ("'type':'array'", "'type':'array','uniqueItems':true", NARROWER, WIDER),
    ("'type':'array','maxItems':101,'uniqueItems':true", "'type':'array','maxItems':100,'uniqueItems':true", NARROWER, WIDER),
    ("'type':'array','minItems':1", "'type':'array','contains':{'const':1}", NARROWER, WIDER),
    ("'type':'object'", "'type':'object','propertyNames':{'maxLength':9}", NARROWER, WIDER),
    ("'type':'object','properties':{'p':{}}", "'type':'object','properties':{'p':{}},'required':['p']", NARROWER, WIDER),
    ("'type':'object','properties':{'p':{}}", "'type':'object','properties':{'p':{}},'additionalProperties':false", NARROWER, WIDER),
    ("'type':'object','properties':{'p':{},'q':{}}", "'type':'object','properties':{'p':{},'q':{}},'if':{'required':['p']},'then':{'required':['q']}", NARROWER, WIDER),
    ("'type':'object','properties':{'p':{}}", "'type':'object','properties':{'p':{},'q':{'type':'string'}}", HARMLESS, BREAKS),
    ("'type':'object'", "'type':'object','properties':{'q':{'type':'string'}},'required':['q']", NARROWER, BREAKS),
    ("'type':'object','additionalProperties':false", "'type':'object','properties':{'q':{}},'additionalProperties':false", WIDER, BREAKS),
    ("'type':'object','properties':{'user_id':{}}", "'type':'object','properties':{'userId':{}}", BREAKS, BREAKS),
    ("'type':'integer','default':1", "'type':'integer','default':2", HARMLESS, HARMLESS),
    ("'type':'string'", "'type':'string','format':'uri'", HARMLESS, HARMLESS),
    ("'type':'string','title':'A'", "'type':'string','description':'B'", SAME, SAME),
    ("'type':['string','boolean']", "'oneOf':[{'type':'boolean'},{'type':'string'}]", SAME, SAME),
    ("'type':'integer','minimum':1,'maximum':3", "'enum':[3,2,1]", SAME, SAME),
    ("'type':'integer','exclusiveMinimum':0", "'type':'integer','minimum':1", SAME, SAME),
    ("'enum':['a','b']", "'oneOf':[{'const':'a','title':'A'},{'const':'b'}]", SAME, SAME),
    ("'type':'string','pattern':'^(a|b)[0-9]+$'", "'type':'string','pattern':'^[ab]\\\\d\\\\d*$','minLength':2", SAME, SAME),
    ("'type':'object','additionalProperties':{'type':'null'}", "'type':'object','patternProperties':{'':{'const':null}},'propertyNames':{'type':'string'}", SAME, SAME),
    ("'type':'object','properties':{'p':{},'q':{}}", "'allOf':[{'type':'object','properties':{'p':{}}},{'properties':{'q':{}}}]", SAME, SAME),
    ("'type':'array','items':{'type':'boolean'},'uniqueItems':true", "'type':'array','items':{'enum':[true,false]},'uniqueItems':true,'maxItems':2", SAME, SAME),
];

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
struct Style {
    draft_07: bool,
    references: bool,
}

struct Writer {
    style: Style,
    definitions: Json,
}

impl Writer {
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
        let model = json!({"type": "object", "properties": properties, "required": required.iter().copied().collect::<Json>()});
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
                json!({"type": "object", "properties": {"id": id, "inner": inner}, "required": required, "additionalProperties": (!closed)})
            }
            Layer::Nullable => json!({"anyOf": [inner, {"type": "null"}], "default": null}),
            Layer::List => json!({"type": "array", "items": inner, "minItems": 1}),
            Layer::Map => json!({"type": "object", "additionalProperties": inner}),
            Layer::Tuple if self.style.draft_07 => {
                json!({"type": "array", "items": [{"type": "integer"}, inner], "additionalItems": false})
            }
            Layer::Tuple => {
                json!({"type": "array", "prefixItems": [{"type": "integer"}, inner], "maxItems": 2})
            }
            Layer::Tagged => {
                let other = self.model(
                    json!({"kind": {"const": "other"}, "inner": {"type": "object", "properties": {"q": {}}}}),
                    &["kind"],
                );
                let this = self.model(
                    json!({"kind": {"enum": ["this"]}, "inner": inner}),
                    &["kind"],
                );
                json!({"oneOf": [other, this]})
            }
            Layer::Untagged => {
                let other = json!({"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"], "additionalProperties": false});
                json!({"anyOf": [other, (self.model(json!({"inner": inner}), &["inner"])), {"type": "string"}]})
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

fn write(keywords: &str, layers: &[Layer], style: Style) -> Json {
    let mut writer = Writer {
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

fn style() -> impl Strategy<Value = Style> {
    any::<(bool, bool)>().prop_map(|(draft_07, references)| Style {
        draft_07,
        references,
    })
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn every_edit_gets_its_verdict(edit in 0..EDITS.len(), layers in layers(), styles in [style(), style()]) {
        let (before, after, done, undone) = EDITS[edit];
        // The default of a nullable hides the one inside it.
        prop_assume!(!(before.contains("default") && matches!(layers.first(), Some(Layer::Nullable))));
        let (before, after) = (write(before, &layers, styles[0]), write(after, &layers, styles[1]));
        for (old, new, verdicts) in [(&before, &after, done), (&after, &before, undone)] {
            for (side, verdict) in [Side::Input, Side::Output].into_iter().zip(verdicts) {
                let diff = compare_schemas(side, old, new);
                prop_assert_eq!(diff.verdict(), verdict, "{}\n{}\n{:?}", old, new, diff);
                for change in &diff.changes {
                    prop_assert_ne!(change.verdict, Verdict::Undecided, "{}\n{}\n{:?}", old, new, change);
                    if let Some(witness) = &change.witness {
                        let accepted = [old, new].map(|schema| Validator::new(schema).unwrap().is_valid(witness).unwrap());
                        prop_assert_eq!(accepted, [side == Side::Input, side == Side::Output]);
                    }
                }
            }
        }
    }
}
