//! The formula for each keyword.
//!
//! `"required": ["a", "b"]` becomes `Required(a) and Required(b)`. A keyword may read its
//! neighbours: `additionalProperties` covers the names that `properties` and `patternProperties`
//! leave. `None` means that the keyword demands nothing by itself, as `title` and `then` do not.

use super::compile::{Compiler, Waiver};
use super::kind::ValueKind;
use super::terms::{Formula, Term, decimal};
use super::undecidable::Undecidable;
use super::{formats, pattern};
use crate::base::json::Json;
use crate::schema::{Dialect, refs};
use bigdecimal::BigDecimal;

impl Compiler<'_, '_> {
    pub fn keyword(&mut self, node: usize, keyword: &str, value: &Json) -> Option<Formula> {
        if let Some(keyword) = refs::KEYWORDS.into_iter().find(|known| *known == keyword) {
            return Some(self.reference(node, keyword, value));
        }
        self.scalar_keyword(node, keyword, value)
            .or_else(|| self.object_keyword(node, keyword, value))
            .or_else(|| self.array_keyword(node, keyword, value))
            .or_else(|| self.combinator(node, keyword))
    }

    fn reference(&mut self, node: usize, keyword: &'static str, address: &Json) -> Formula {
        if let Some(target) = self.source.child(node, keyword) {
            return self.node(target);
        }
        match address.as_str().and_then(Dialect::from_label) {
            // Numbered by dialect, so that references to the same meta-schema are the same formula.
            Some(dialect) => self
                .terms
                .add(Term::Opaque(Undecidable::MetaSchema, dialect as usize)),
            None => self.terms.opaque(Undecidable::DynamicReference),
        }
    }

    fn scalar_keyword(&mut self, node: usize, keyword: &str, value: &Json) -> Option<Formula> {
        Some(match keyword {
            "type" => {
                // One name, or a list of them.
                let names = value.items().iter().chain([value]).filter_map(Json::as_str);
                self.terms.kinds(names.flat_map(ValueKind::named).copied())
            }
            "enum" => self.terms.constants(value.items()),
            "const" => self.terms.constants([value]),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                self.bound(node, keyword, value)?
            }
            "multipleOf" if value.as_number()?.as_f64() > 0.0 => {
                self.numeric(value, Term::MultipleOf)?
            }
            "minLength" => self
                .terms
                .add(Term::MinSize(ValueKind::String, size(value)?)),
            "maxLength" => self
                .terms
                .add(Term::MaxSize(ValueKind::String, size(value)?)),
            "pattern" => pattern::formula(self.terms, value.as_str()?),
            "format" | "contentEncoding" => self.hint(&formats::sample(value.as_str()?)?.into())?,
            "default" if self.examples => self.hint(value)?,
            "examples" if self.examples => self.hint(&value[0])?,
            _ => return None,
        })
    }

    fn bound(&mut self, node: usize, keyword: &str, value: &Json) -> Option<Formula> {
        let schema = self.source.schema(node);
        let upper = matches!(keyword, "maximum" | "exclusiveMaximum");
        // Draft-04 makes a bound exclusive with a boolean beside it.
        let exclusive = match keyword {
            "minimum" => schema["exclusiveMinimum"] == Json::Bool(true),
            "maximum" => schema["exclusiveMaximum"] == Json::Bool(true),
            _ => true,
        };
        self.numeric(value, |limit| Term::Bound {
            limit,
            upper,
            exclusive,
        })
    }

    fn numeric(&mut self, value: &Json, term: impl FnOnce(BigDecimal) -> Term) -> Option<Formula> {
        Some(match decimal(value.as_number()?) {
            Some(number) => self.terms.add(term(number)),
            None => self.terms.opaque(Undecidable::ExtremeNumber),
        })
    }

    /// Only a number or a string with something in it is worth trying first.
    fn hint(&mut self, value: &Json) -> Option<Formula> {
        let useful =
            value.as_number().is_some() || value.as_str().is_some_and(|text| !text.is_empty());
        useful.then(|| self.terms.add(Term::Hint(value.compact())))
    }

    fn object_keyword(&mut self, node: usize, keyword: &str, value: &Json) -> Option<Formula> {
        let source = self.source;
        Some(match keyword {
            "minProperties" => self
                .terms
                .add(Term::MinSize(ValueKind::Object, size(value)?)),
            "maxProperties" => self
                .terms
                .add(Term::MaxSize(ValueKind::Object, size(value)?)),
            "required" => self.required(node, value),
            "properties" => self.properties(node),
            "patternProperties" => self.pattern_properties(node),
            "additionalProperties" => self.additional_properties(node, source.index(value)?),
            "propertyNames" => {
                // A member with any other name can have no value.
                let names = self.node(source.index(value)?);
                self.terms.members(!names, Formula::NEVER)
            }
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                self.dependencies(node, value)
            }
            "unevaluatedProperties" => self.unevaluated_members(node, source.index(value)?),
            _ => return None,
        })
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

    fn properties(&mut self, node: usize) -> Formula {
        let mut parts = Vec::new();
        for (name, child) in self.source.named(node, "properties") {
            if !self.waived(node, || Waiver::Member(name.into())) {
                let child = self.node(child);
                // Kept even where it demands nothing, so that a full value includes the member.
                parts.push(self.terms.add(Term::Member(name.into(), child)));
            }
        }
        self.terms.all(parts)
    }

    fn pattern_properties(&mut self, node: usize) -> Formula {
        let mut parts = Vec::new();
        for (text, child) in self.source.named(node, "patternProperties") {
            let names = pattern::formula(self.terms, text);
            let each = self.node(child);
            parts.push(self.terms.members(names, each));
        }
        self.terms.all(parts)
    }

    fn additional_properties(&mut self, node: usize, child: usize) -> Formula {
        let each = self.node(child);
        let declared = self.source.named(node, "properties").map(|(name, _)| name);
        let waived = self.waived_members(node);
        let mut known = vec![self.terms.strings(declared.chain(waived))];
        for (text, _) in self.source.named(node, "patternProperties") {
            known.push(pattern::formula(self.terms, text));
        }
        let others = !self.terms.any(known);
        self.terms.members(others, each)
    }

    /// An object with one of these members needs more: a schema, or a list of other members.
    fn dependencies(&mut self, node: usize, by_name: &Json) -> Formula {
        let mut parts = Vec::new();
        for (name, needs) in by_name.members() {
            let present = self.terms.add(Term::Required(name.clone()));
            let object = self.terms.kinds([ValueKind::Object]);
            let needs = match self.source.index(needs) {
                Some(child) => self.node(child),
                None => self.required(node, needs),
            };
            parts.push(self.terms.any([!object, !present, needs]));
        }
        self.terms.all(parts)
    }

    fn array_keyword(&mut self, node: usize, keyword: &str, value: &Json) -> Option<Formula> {
        let source = self.source;
        Some(match keyword {
            "minItems" => self
                .terms
                .add(Term::MinSize(ValueKind::Array, size(value)?)),
            "maxItems" => self
                .terms
                .add(Term::MaxSize(ValueKind::Array, size(value)?)),
            "uniqueItems" if value.as_bool()? => self.terms.add(Term::Unique),
            "prefixItems" | "items" if value.as_array().is_some() => {
                self.first_items(node, keyword)
            }
            "items" | "additionalItems" => self.other_items(node, source.index(value)?)?,
            "contains" => self.contains(node, source.index(value)?),
            "unevaluatedItems" => self.unevaluated_items(node, source.index(value)?),
            _ => return None,
        })
    }

    fn first_items(&mut self, node: usize, keyword: &str) -> Formula {
        let mut parts = Vec::new();
        for (index, child) in self.source.listed(node, keyword).into_iter().enumerate() {
            let child = self.node(child);
            parts.push(self.terms.item(index, child));
        }
        self.terms.all(parts)
    }

    /// `None` where `child` has no effect, as under an `additionalItems` with no tuple beside it.
    fn other_items(&mut self, node: usize, child: usize) -> Option<Formula> {
        let (first, rest) = self.source.tuple(node);
        if rest != Some(child) {
            return None;
        }
        let each = self.node(child);
        Some(self.terms.items_from(first.len(), each))
    }

    fn contains(&mut self, node: usize, child: usize) -> Formula {
        let least = self
            .source
            .keyword(node, "minContains")
            .and_then(size)
            .unwrap_or(1);
        let most = self.source.keyword(node, "maxContains").and_then(size);
        let each = self.test(child);
        let array = self.terms.kinds([ValueKind::Array]);
        let mut limits = Vec::new();
        if least > 0 {
            limits.push(self.at_least(least, each));
        }
        if let Some(most) = most {
            limits.push(!self.at_least(most + 1, each));
        }
        let within = self.terms.all(limits);
        self.terms.any([!array, within])
    }

    /// Is an array in which at least `least` items satisfy `each`.
    fn at_least(&mut self, least: u64, each: Formula) -> Formula {
        self.terms.add(Term::Count {
            from: 0,
            each,
            least,
        })
    }

    fn combinator(&mut self, node: usize, keyword: &str) -> Option<Formula> {
        let source = self.source;
        Some(match keyword {
            "allOf" => {
                let parts = self.nodes(&source.listed(node, keyword));
                self.terms.all(parts)
            }
            "anyOf" => {
                let branches = self.nodes(&source.listed(node, keyword));
                self.terms.any(branches)
            }
            "oneOf" => self.one_of(node),
            "not" => !self.test(source.child(node, "not")?),
            "if" => {
                let test = self.test(source.child(node, "if")?);
                let then = self.arm(node, "then");
                let otherwise = self.arm(node, "else");
                self.terms.either(test, then, otherwise)
            }
            _ => return None,
        })
    }

    fn nodes(&mut self, nodes: &[usize]) -> Vec<Formula> {
        nodes.iter().map(|node| self.node(*node)).collect()
    }

    fn one_of(&mut self, node: usize) -> Formula {
        let children = self.source.listed(node, "oneOf");
        let branches = self.nodes(&children);
        let at_least_one = self.terms.any(branches);
        if self.waived(node, || Waiver::Overlap) {
            return at_least_one;
        }
        let at_most_one = self.at_most_one(&children);
        self.terms.all([at_least_one, at_most_one])
    }

    /// The formula for `then` or `else`.
    fn arm(&mut self, node: usize, keyword: &'static str) -> Formula {
        match self.source.child(node, keyword) {
            Some(child) => self.node(child),
            None => Formula::ALWAYS,
        }
    }
}

/// A count, capped far above any value that could be built, so that adding to it cannot overflow.
fn size(value: &Json) -> Option<u64> {
    let number = value.as_number()?;
    let exact = number.as_i64().and_then(|count| u64::try_from(count).ok());
    Some(exact.unwrap_or(number.as_f64() as u64).min(u64::MAX / 2))
}
