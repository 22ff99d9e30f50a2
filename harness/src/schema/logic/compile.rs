//! From a schema to a formula, keyword by keyword.

use super::terms::{EXTREME_NUMBER, Formula, Kind, Term, Terms, decimal};
use super::{Source, formats, pattern};
use crate::base::json::Json;
use crate::schema::{Dialect, refs};
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// A schema's formulas: one for each subschema that it applies, and one for each keyword there.
pub(crate) struct Compiled<'a> {
    formulas: Vec<Option<Formula>>,
    rules: Vec<Vec<(&'a str, Formula)>>,
}

/// A part of one subschema to leave out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Waiver {
    Keyword(String),
    /// All that the subschema demands of the member of this name.
    Member(String),
    /// That the member of this name is present.
    Presence(String),
    /// That no two branches of `oneOf` match.
    Overlap,
}

pub(crate) type Waivers = BTreeSet<(usize, Waiver)>;

/// Past this depth a subschema waits its turn, since a chain of references can be any length.
const DEEPEST: usize = 64;

impl<'a> Compiled<'a> {
    pub fn new(source: &Source<'a>, terms: &mut Terms) -> Self {
        Compiler::new(source, terms, &Waivers::new()).run()
    }

    /// With the schema's own defaults and examples as the values to try first.
    pub fn with_examples(source: &Source<'a>, terms: &mut Terms) -> Self {
        Compiler {
            examples: true,
            ..Compiler::new(source, terms, &Waivers::new())
        }
        .run()
    }

    /// The same schema without the waived parts. It accepts at least what this one accepts.
    pub fn relaxed(&self, source: &Source<'a>, terms: &mut Terms, waivers: &Waivers) -> Self {
        Compiler {
            strict: Some(self),
            ..Compiler::new(source, terms, waivers)
        }
        .run()
    }

    pub fn formula(&self, node: usize) -> Formula {
        self.formulas[node].unwrap_or(Formula::ALWAYS)
    }

    pub fn rules(&self, node: usize) -> &[(&'a str, Formula)] {
        &self.rules[node]
    }
}

pub(super) struct Compiler<'a, 'c> {
    pub source: &'c Source<'a>,
    pub terms: &'c mut Terms,
    waivers: &'c Waivers,
    strict: Option<&'c Compiled<'a>>,
    examples: bool,
    done: Compiled<'a>,
    open: Vec<usize>,
    links: IndexMap<usize, Formula>,
}

impl<'a, 'c> Compiler<'a, 'c> {
    fn new(source: &'c Source<'a>, terms: &'c mut Terms, waivers: &'c Waivers) -> Self {
        let done = Compiled {
            formulas: vec![None; source.len()],
            rules: vec![Vec::new(); source.len()],
        };
        Self {
            source,
            terms,
            waivers,
            strict: None,
            examples: false,
            done,
            open: Vec::new(),
            links: IndexMap::new(),
        }
    }

    fn run(mut self) -> Compiled<'a> {
        self.node(0);
        let mut tied = 0;
        while let Some((&node, _)) = self.links.get_index(tied) {
            tied += 1;
            self.node(node);
        }
        self.done
    }

    pub fn node(&mut self, node: usize) -> Formula {
        if let Some(known) = self.done.formulas[node] {
            return known;
        }
        if self.open.len() >= DEEPEST || self.open.contains(&node) {
            // One link for each node, or the search would not know a goal when it meets it again.
            return *self.links.entry(node).or_insert_with(|| self.terms.link());
        }
        self.open.push(node);
        let schema = self.source.schema(node);
        let mut rules = Vec::new();
        if *schema == Json::Bool(false) && !self.waived(node, || Waiver::Keyword("false".into())) {
            rules.push(("false", Formula::NEVER));
        }
        for (keyword, value) in schema.members() {
            if self.source.keyword(node, keyword).is_some()
                && !self.waived(node, || Waiver::Keyword(keyword.clone()))
            {
                let rule = self
                    .keyword(node, keyword, value)
                    .filter(|rule| *rule != Formula::ALWAYS);
                rules.extend(rule.map(|rule| (keyword.as_str(), rule)));
            }
        }
        let mut formula = self.terms.all(rules.iter().map(|(_, rule)| *rule));
        if let Some(&link) = self.links.get(&node) {
            self.terms.tie(link, std::mem::replace(&mut formula, link));
        }
        (self.done.formulas[node], self.done.rules[node]) = (Some(formula), rules);
        self.open.pop();
        formula
    }

    /// A subschema that is used as a test. Relaxing one could make the whole stricter.
    pub fn test(&mut self, node: usize) -> Formula {
        self.strict
            .and_then(|strict| strict.formulas[node])
            .unwrap_or_else(|| self.node(node))
    }

    fn waived(&self, node: usize, waiver: impl FnOnce() -> Waiver) -> bool {
        !self.waivers.is_empty() && self.waivers.contains(&(node, waiver()))
    }

    /// The names of members about which this node is to demand nothing.
    pub fn waived_members(&self, node: usize) -> impl Iterator<Item = &'c str> + use<'c> {
        let waivers = self
            .waivers
            .range((node, Waiver::Member(String::new()))..(node, Waiver::Presence(String::new())));
        waivers.filter_map(|(_, waiver)| {
            if let Waiver::Member(name) = waiver {
                Some(name.as_str())
            } else {
                None
            }
        })
    }

    fn keyword(&mut self, node: usize, keyword: &str, value: &'a Json) -> Option<Formula> {
        if let Some(keyword) = refs::KEYWORDS.into_iter().find(|known| *known == keyword) {
            return Some(match self.source.child(node, keyword) {
                Some(target) => self.node(target),
                None => match value.as_str().and_then(Dialect::from_label) {
                    Some(dialect) => self.terms.add(Term::Opaque(
                        "a reference leads to a meta-schema",
                        dialect as usize,
                    )),
                    None => self.terms.opaque("a reference is dynamic"),
                },
            });
        }
        self.scalar_keyword(node, keyword, value)
            .or_else(|| self.object_keyword(node, keyword, value))
            .or_else(|| self.array_keyword(node, keyword, value))
            .or_else(|| self.combinator(node, keyword))
    }

    fn scalar_keyword(&mut self, node: usize, keyword: &str, value: &Json) -> Option<Formula> {
        let flag = |keyword: &str| self.source.schema(node)[keyword] == Json::Bool(true);
        let bound = |upper, exclusive| {
            move |limit| Term::Bound {
                limit,
                upper,
                exclusive,
            }
        };
        Some(match keyword {
            "type" => {
                let names = value.items().iter().chain([value]).filter_map(Json::as_str);
                self.terms.kinds(names.flat_map(Kind::named).copied())
            }
            "enum" => self.terms.constants(value.items()),
            "const" => self.terms.constants([value]),
            "minimum" => self.numeric(value, bound(false, flag("exclusiveMinimum")))?,
            "maximum" => self.numeric(value, bound(true, flag("exclusiveMaximum")))?,
            "exclusiveMinimum" => self.numeric(value, bound(false, true))?,
            "exclusiveMaximum" => self.numeric(value, bound(true, true))?,
            "multipleOf" if value.as_number()?.as_f64() > 0.0 => {
                self.numeric(value, Term::MultipleOf)?
            }
            "minLength" => self.terms.add(Term::MinSize(Kind::String, size(value)?)),
            "maxLength" => self.terms.add(Term::MaxSize(Kind::String, size(value)?)),
            "pattern" => pattern::formula(self.terms, value.as_str()?),
            "format" | "contentEncoding" => self.hint(&formats::sample(value.as_str()?)?.into())?,
            "default" if self.examples => self.hint(value)?,
            "examples" if self.examples => self.hint(&value[0])?,
            _ => return None,
        })
    }

    fn numeric(
        &mut self,
        value: &Json,
        term: impl FnOnce(bigdecimal::BigDecimal) -> Term,
    ) -> Option<Formula> {
        Some(match decimal(value.as_number()?) {
            Some(number) => self.terms.add(term(number)),
            None => self.terms.opaque(EXTREME_NUMBER),
        })
    }

    fn hint(&mut self, value: &Json) -> Option<Formula> {
        let useful =
            value.as_number().is_some() || value.as_str().is_some_and(|text| !text.is_empty());
        useful.then(|| self.terms.add(Term::Hint(value.compact())))
    }

    fn object_keyword(&mut self, node: usize, keyword: &str, value: &'a Json) -> Option<Formula> {
        let source = self.source;
        let mut parts = Vec::new();
        match keyword {
            "minProperties" => {
                parts.push(self.terms.add(Term::MinSize(Kind::Object, size(value)?)))
            }
            "maxProperties" => {
                parts.push(self.terms.add(Term::MaxSize(Kind::Object, size(value)?)))
            }
            "required" => parts.push(self.required(node, value)),
            "properties" => {
                for (name, child) in source.named(node, keyword) {
                    if !self.waived(node, || Waiver::Member(name.into())) {
                        let child = self.node(child);
                        // Kept even where it demands nothing, so that a full value includes the member.
                        parts.push(self.terms.add(Term::Member(name.into(), child)));
                    }
                }
            }
            "patternProperties" => {
                for (text, child) in source.named(node, keyword) {
                    let (names, each) = (pattern::formula(self.terms, text), self.node(child));
                    parts.push(self.terms.members(names, each));
                }
            }
            "additionalProperties" => {
                let each = self.node(source.index(value)?);
                let declared = source.named(node, "properties").map(|(name, _)| name);
                let waived = self.waived_members(node);
                let mut known = vec![self.terms.strings(declared.chain(waived))];
                known.extend(
                    source
                        .named(node, "patternProperties")
                        .map(|(text, _)| pattern::formula(self.terms, text)),
                );
                let others = !self.terms.any(known);
                parts.push(self.terms.members(others, each));
            }
            "propertyNames" => {
                let names = self.node(source.index(value)?);
                parts.push(self.terms.members(!names, Formula::NEVER));
            }
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                for (name, needs) in value.members() {
                    let present = self.terms.add(Term::Required(name.clone()));
                    let object = self.terms.kinds([Kind::Object]);
                    let needs = match source.index(needs) {
                        Some(child) => self.node(child),
                        None => self.required(node, needs),
                    };
                    parts.push(self.terms.any([!object, !present, needs]));
                }
            }
            "unevaluatedProperties" => {
                parts.push(self.unevaluated_members(node, source.index(value)?))
            }
            _ => return None,
        }
        Some(self.terms.all(parts))
    }

    fn required(&mut self, node: usize, names: &Json) -> Formula {
        let mut parts = Vec::new();
        for name in names.items().iter().filter_map(Json::as_str) {
            if !self.waived(node, || Waiver::Presence(name.into()))
                && !self.waived(node, || Waiver::Member(name.into()))
            {
                parts.push(self.terms.add(Term::Required(name.into())));
            }
        }
        self.terms.all(parts)
    }

    fn array_keyword(&mut self, node: usize, keyword: &str, value: &'a Json) -> Option<Formula> {
        let source = self.source;
        Some(match keyword {
            "minItems" => self.terms.add(Term::MinSize(Kind::Array, size(value)?)),
            "maxItems" => self.terms.add(Term::MaxSize(Kind::Array, size(value)?)),
            "uniqueItems" if value.as_bool()? => self.terms.add(Term::Unique),
            "prefixItems" | "items" if value.as_array().is_some() => {
                let mut parts = Vec::new();
                for (index, child) in source.listed(node, keyword).into_iter().enumerate() {
                    let child = self.node(child);
                    parts.push(self.terms.item(index, child));
                }
                self.terms.all(parts)
            }
            "items" | "additionalItems" => {
                let (first, rest) = source.tuple(node);
                let each = self.node(rest.filter(|rest| source.index(value) == Some(*rest))?);
                self.terms.items_from(first.len(), each)
            }
            "contains" => self.contains(node, source.index(value)?),
            "unevaluatedItems" => self.unevaluated_items(node, source.index(value)?),
            _ => return None,
        })
    }

    fn contains(&mut self, node: usize, child: usize) -> Formula {
        let limit = |keyword| self.source.keyword(node, keyword).and_then(size);
        let (least, most) = (limit("minContains").unwrap_or(1), limit("maxContains"));
        let (each, array) = (self.test(child), self.terms.kinds([Kind::Array]));
        let mut at_least = |least| {
            self.terms.add(Term::Count {
                from: 0,
                each,
                least,
            })
        };
        let limits = [
            (least > 0).then(|| at_least(least)),
            most.map(|most| !at_least(most + 1)),
        ];
        let within = self.terms.all(limits.into_iter().flatten());
        self.terms.any([!array, within])
    }

    fn combinator(&mut self, node: usize, keyword: &str) -> Option<Formula> {
        let source = self.source;
        Some(match keyword {
            "allOf" | "anyOf" | "oneOf" => {
                let children = source.listed(node, keyword);
                let branches: Vec<Formula> =
                    children.iter().map(|child| self.node(*child)).collect();
                let some = if keyword == "allOf" {
                    self.terms.all(branches)
                } else {
                    self.terms.any(branches)
                };
                if keyword != "oneOf" || self.waived(node, || Waiver::Overlap) {
                    return Some(some);
                }
                let apart = self.at_most_one(&children);
                self.terms.all([some, apart])
            }
            "not" => !self.test(source.child(node, "not")?),
            "if" => {
                let test = self.test(source.child(node, "if")?);
                let [then, otherwise] = ["then", "else"].map(|arm| {
                    source
                        .child(node, arm)
                        .map_or(Formula::ALWAYS, |arm| self.node(arm))
                });
                self.terms.either(test, then, otherwise)
            }
            _ => return None,
        })
    }
}

/// A count, capped far above any value that could be built, so that adding to it cannot overflow.
fn size(value: &Json) -> Option<u64> {
    let number = value.as_number()?;
    let exact = number.as_i64().and_then(|count| u64::try_from(count).ok());
    Some(exact.unwrap_or(number.as_f64() as u64).min(u64::MAX / 2))
}
