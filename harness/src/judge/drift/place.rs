//! What a schema says about one position in a value, wherever in the schema that is written.
//!
//! In `{"allOf": [{"properties": {"a": A}}, {"properties": {"a": B}}]}`, the *place* of the member
//! `a` is the subschemas A and B. A subschema is known by its number, its *node*.

use crate::base::json::Json;
use crate::schema::Validator;
use crate::schema::logic::{Compiled, Formula, SchemaSource, Terms, ValueKind};
use indexmap::IndexSet;

/// The node of the schema as a whole.
pub(super) const ROOT: usize = 0;

/// The old or the new schema.
pub(super) struct Version<'a> {
    pub source: SchemaSource<'a>,
    pub compiled: Compiled<'a>,
    pub validator: Validator,
}

impl<'a> Version<'a> {
    pub fn root(&self) -> SchemaPlace<'_, 'a> {
        self.place([ROOT])
    }

    pub fn place(&self, roots: impl IntoIterator<Item = usize>) -> SchemaPlace<'_, 'a> {
        let distinct: IndexSet<usize> = roots.into_iter().collect();
        SchemaPlace {
            version: self,
            roots: distinct.into_iter().collect(),
        }
    }

    /// The subschemas that describe the same value as `node`, but for the branches of its unions.
    pub fn beside(&self, node: usize) -> Vec<usize> {
        let source = &self.source;
        let mut nodes = source.conjuncts(node);
        if source.child(node, "if").is_some() {
            nodes.extend(source.child(node, "then"));
            nodes.extend(source.child(node, "else"));
        }
        nodes.extend(source.dependents(node).map(|(_, child)| child));
        nodes
    }

    /// As [`Self::beside`], with the branches of its unions.
    pub fn within(&self, node: usize) -> Vec<usize> {
        let mut nodes = self.beside(node);
        nodes.extend(self.source.listed(node, "anyOf"));
        nodes.extend(self.source.listed(node, "oneOf"));
        nodes
    }
}

/// The subschemas that are applied to a position directly.
#[derive(Clone)]
pub(super) struct SchemaPlace<'v, 'a> {
    pub version: &'v Version<'a>,
    /// Empty where the schema says nothing of the position, so that any value will do.
    pub roots: Vec<usize>,
}

impl<'v, 'a> SchemaPlace<'v, 'a> {
    pub fn is_described(&self) -> bool {
        !self.roots.is_empty()
    }

    pub fn pointer(&self) -> Option<&'v str> {
        let first = self.roots.first()?;
        Some(self.version.source.pointer(*first))
    }

    /// One for each root.
    pub fn formulas(&self) -> impl Iterator<Item = Formula> {
        self.roots
            .iter()
            .map(|root| self.version.compiled.formula(*root))
    }

    pub fn formula(&self, terms: &mut Terms) -> Formula {
        if self.is_described() {
            terms.any(self.formulas())
        } else {
            Formula::ALWAYS
        }
    }

    /// The kinds of value that can stand here.
    pub fn kinds(&self, terms: &mut Terms) -> Vec<ValueKind> {
        let formula = self.formula(terms);
        ValueKind::ALL
            .into_iter()
            .filter(|kind| admits(terms, formula, *kind))
            .collect()
    }

    /// The outermost values of an annotation. One beside a `$ref` counts in every dialect.
    pub fn annotation(&self, keyword: &str) -> Vec<&'a Json> {
        let mut values = Vec::new();
        SchemaSource::closure(&self.roots, |node| {
            let Some(value) = self.version.source.schema(node).get(keyword) else {
                return self.version.within(node);
            };
            if !values.contains(&value) {
                values.push(value);
            }
            // It hides those further in.
            Vec::new()
        });
        values
    }

    /// The values that `const` or `enum` lists.
    pub fn listed(&self) -> Option<&'a [Json]> {
        self.version.source.listed_values(&self.roots)
    }
}

/// False if the formula plainly refuses every value of this kind.
pub(super) fn admits(terms: &mut Terms, formula: Formula, kind: ValueKind) -> bool {
    terms.project(formula, kind) != Formula::NEVER
}
