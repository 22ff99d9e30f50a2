//! From a schema to a formula, subschema by subschema. `keywords` gives each keyword's formula.
//!
//! A schema can be compiled with parts left out, which are called waivers. Waiving `minimum` in
//! `{"type": "integer", "minimum": 5}` leaves the formula for any integer. Once one breaking change
//! is found, waiving it lets the search find the next.

use super::source::SchemaSource;
use super::terms::{Formula, Terms};
use crate::base::json::Json;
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

/// Each waiver with the node that it applies to.
pub(crate) type Waivers = BTreeSet<(usize, Waiver)>;

/// Past this depth a subschema is put off until later, so that a long chain of references cannot
/// overflow the stack.
const DEEPEST: usize = 64;

impl<'a> Compiled<'a> {
    pub fn new(source: &SchemaSource<'a>, terms: &mut Terms) -> Self {
        Compiler::new(source, terms, &Waivers::new()).run()
    }

    /// With the schema's own defaults and examples as the values to try first.
    pub fn with_examples(source: &SchemaSource<'a>, terms: &mut Terms) -> Self {
        Compiler {
            examples: true,
            ..Compiler::new(source, terms, &Waivers::new())
        }
        .run()
    }

    /// The same schema without the waived parts. It accepts at least what this one accepts.
    pub fn relaxed(&self, source: &SchemaSource<'a>, terms: &mut Terms, waivers: &Waivers) -> Self {
        Compiler {
            strict: Some(self),
            ..Compiler::new(source, terms, waivers)
        }
        .run()
    }

    pub fn formula(&self, node: usize) -> Formula {
        self.formulas[node].unwrap_or(Formula::ALWAYS)
    }

    /// Each keyword of this node that demands something, with its formula.
    pub fn rules(&self, node: usize) -> &[(&'a str, Formula)] {
        &self.rules[node]
    }
}

pub(super) struct Compiler<'a, 'c> {
    pub source: &'c SchemaSource<'a>,
    pub terms: &'c mut Terms,
    waivers: &'c Waivers,
    /// The same schema without waivers, while it is being relaxed.
    strict: Option<&'c Compiled<'a>>,
    /// Whether `default` and `examples` become hints.
    pub examples: bool,
    /// The work that the `unevaluated` keywords have taken.
    pub unevaluated_steps: usize,
    done: Compiled<'a>,
    /// The nodes that are being compiled, outermost first.
    open: Vec<usize>,
    /// The link for each node that was needed before its formula was ready.
    links: IndexMap<usize, Formula>,
}

impl<'a, 'c> Compiler<'a, 'c> {
    fn new(source: &'c SchemaSource<'a>, terms: &'c mut Terms, waivers: &'c Waivers) -> Self {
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
            unevaluated_steps: 0,
            done,
            open: Vec::new(),
            links: IndexMap::new(),
        }
    }

    fn run(mut self) -> Compiled<'a> {
        self.node(0);
        // Compiling a node that was put off can put off further ones.
        let mut next = 0;
        while let Some((&node, _)) = self.links.get_index(next) {
            self.node(node);
            next += 1;
        }
        self.done
    }

    /// The formula for a subschema. It is a link where the subschema is recursive or too deep.
    pub fn node(&mut self, node: usize) -> Formula {
        if let Some(known) = self.done.formulas[node] {
            return known;
        }
        if self.open.len() >= DEEPEST || self.open.contains(&node) {
            // One link for each node, or the search would not know a goal when it meets it again.
            return *self.links.entry(node).or_insert_with(|| self.terms.link());
        }
        self.open.push(node);
        let rules = self.rules(node);
        let mut formula = self.terms.all(rules.iter().map(|(_, rule)| *rule));
        if let Some(&link) = self.links.get(&node) {
            self.terms.tie(link, formula);
            formula = link;
        }
        self.done.formulas[node] = Some(formula);
        self.done.rules[node] = rules;
        self.open.pop();
        formula
    }

    /// Each keyword of a subschema that demands something, with its formula.
    fn rules(&mut self, node: usize) -> Vec<(&'a str, Formula)> {
        let schema = self.source.schema(node);
        let mut rules = Vec::new();
        if *schema == Json::Bool(false) && !self.waived(node, || Waiver::Keyword("false".into())) {
            rules.push(("false", Formula::NEVER));
        }
        for (keyword, value) in schema.members() {
            if self.source.keyword(node, keyword).is_some()
                && !self.waived(node, || Waiver::Keyword(keyword.clone()))
                && let Some(rule) = self.keyword(node, keyword, value)
                && rule != Formula::ALWAYS
            {
                rules.push((keyword.as_str(), rule));
            }
        }
        rules
    }

    /// The formula for a subschema that is used as a test, as under `not` or `if`. It takes no
    /// waivers, since the more `x` accepts, the less `not x` does.
    pub fn test(&mut self, node: usize) -> Formula {
        self.strict
            .and_then(|strict| strict.formulas[node])
            .unwrap_or_else(|| self.node(node))
    }

    /// The waiver is made only if there are any, which spares copying its name.
    pub fn waived(&self, node: usize, waiver: impl FnOnce() -> Waiver) -> bool {
        !self.waivers.is_empty() && self.waivers.contains(&(node, waiver()))
    }

    /// The names of members about which this node is to demand nothing.
    pub fn waived_members(&self, node: usize) -> impl Iterator<Item = &'c str> + use<'c> {
        // Waivers sort in the order of their variants, and `Presence` follows `Member`.
        let start = (node, Waiver::Member(String::new()));
        let end = (node, Waiver::Presence(String::new()));
        self.waivers
            .range(start..end)
            .filter_map(|(_, waiver)| match waiver {
                Waiver::Member(name) => Some(name.as_str()),
                _ => None,
            })
    }
}
