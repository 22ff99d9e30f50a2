//! Formulas about one JSON value. Equal formulas are stored once, so equal subschemas cancel.

use crate::base::json::{Json, Number};
use bigdecimal::BigDecimal;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Every value is of exactly one kind. The order is the order in which examples are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    String,
    Integer,
    Fraction,
    Object,
    Array,
    False,
    True,
    Null,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::String,
        Self::Integer,
        Self::Fraction,
        Self::Object,
        Self::Array,
        Self::False,
        Self::True,
        Self::Null,
    ];

    pub fn of(value: &Json) -> Self {
        match value {
            Json::Null => Self::Null,
            Json::Bool(false) => Self::False,
            Json::Bool(true) => Self::True,
            Json::Number(number) if number.is_integer() => Self::Integer,
            Json::Number(_) => Self::Fraction,
            Json::String(_) => Self::String,
            Json::Array(_) => Self::Array,
            Json::Object(_) => Self::Object,
        }
    }

    /// The kinds that a name in `type` stands for.
    pub(super) fn named(name: &str) -> &'static [Self] {
        match name {
            "string" => &[Self::String],
            "integer" => &[Self::Integer],
            "number" => &[Self::Integer, Self::Fraction],
            "object" => &[Self::Object],
            "array" => &[Self::Array],
            "boolean" => &[Self::False, Self::True],
            "null" => &[Self::Null],
            _ => &[],
        }
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A term or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Formula(u32);

impl Formula {
    pub const ALWAYS: Self = Self(0);
    pub const NEVER: Self = Self(1);

    pub(super) fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    pub(super) fn when(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }
}

impl std::ops::Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// As in JSON Schema, a term about one kind holds for every other kind, unless it says otherwise.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    All(Vec<Formula>),
    /// A formula that is filled in later, which is how recursion is tied.
    Link(usize),
    Kinds(u8),
    /// Is one of these strings.
    Strings(BTreeSet<String>),
    /// Is one of these numbers.
    Numbers(BTreeSet<BigDecimal>),
    Bound {
        limit: BigDecimal,
        upper: bool,
        exclusive: bool,
    },
    MultipleOf(BigDecimal),
    MinSize(Kind, u64),
    MaxSize(Kind, u64),
    Pattern(String),
    /// The item at this index, if there is one.
    Item(usize, Formula),
    /// Is an array in which at least `least` items, from index `from` on, satisfy `each`.
    Count {
        from: usize,
        each: Formula,
        least: u64,
    },
    Unique,
    Required(String),
    /// The member of this name, if there is one.
    Member(String, Formula),
    /// Every member whose name satisfies `names`.
    Members {
        names: Formula,
        each: Formula,
    },
    /// Always holds. The JSON text of a value to try first.
    Hint(String),
    /// Cannot be reasoned about, for this reason. The number keeps unrelated ones apart.
    Opaque(&'static str, usize),
}

pub(crate) struct Terms {
    terms: IndexSet<Rc<Term>, RandomState>,
    links: Vec<Formula>,
    projections: HashMap<(Formula, Kind), Formula, RandomState>,
}

/// How deeply formulas about the same value may nest. It keeps every walk on the stack.
const DEEPEST: usize = 400;

impl Default for Terms {
    fn default() -> Self {
        let terms = IndexSet::from_iter([Rc::new(Term::All(Vec::new()))]);
        Self {
            terms,
            links: Vec::new(),
            projections: HashMap::default(),
        }
    }
}

impl Terms {
    pub(super) fn add(&mut self, term: Term) -> Formula {
        let index = self
            .terms
            .get_index_of(&term)
            .unwrap_or_else(|| self.terms.insert_full(Rc::new(term)).0);
        Formula(index as u32 * 2)
    }

    pub(super) fn get(&self, formula: Formula) -> Rc<Term> {
        Rc::clone(&self.terms[formula.0 as usize / 2])
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut parts: Vec<Formula> = parts
            .into_iter()
            .filter(|part| *part != Formula::ALWAYS)
            .collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [only] => only,
            [Formula::NEVER, ..] => Formula::NEVER,
            _ if parts.windows(2).any(|pair| pair[0] == !pair[1]) => Formula::NEVER,
            _ => self.add(Term::All(parts)),
        }
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(parts.into_iter().map(|part| !part))
    }

    pub fn either(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        let halves = [self.any([!test, then]), self.any([test, otherwise])];
        self.all(halves)
    }

    pub fn kinds(&mut self, kinds: impl IntoIterator<Item = Kind>) -> Formula {
        match kinds.into_iter().fold(0, |mask, kind| mask | kind.bit()) {
            0 => Formula::NEVER,
            mask => self.add(Term::Kinds(mask)),
        }
    }

    pub fn member(&mut self, name: &str, value: Formula) -> Formula {
        if value == Formula::ALWAYS {
            value
        } else {
            self.add(Term::Member(name.to_owned(), value))
        }
    }

    pub fn members(&mut self, names: Formula, each: Formula) -> Formula {
        if each == Formula::ALWAYS {
            each
        } else {
            self.add(Term::Members { names, each })
        }
    }

    pub fn item(&mut self, index: usize, value: Formula) -> Formula {
        if value == Formula::ALWAYS {
            value
        } else {
            self.add(Term::Item(index, value))
        }
    }

    pub fn items_from(&mut self, from: usize, each: Formula) -> Formula {
        if each == Formula::ALWAYS {
            each
        } else {
            !self.add(Term::Count {
                from,
                each: !each,
                least: 1,
            })
        }
    }

    pub fn strings(&mut self, texts: impl IntoIterator<Item = impl Into<String>>) -> Formula {
        let texts: BTreeSet<String> = texts.into_iter().map(Into::into).collect();
        if texts.is_empty() {
            Formula::NEVER
        } else {
            self.add(Term::Strings(texts))
        }
    }

    /// Holds for exactly these values.
    pub(super) fn constants<'a>(&mut self, values: impl IntoIterator<Item = &'a Json>) -> Formula {
        let (mut options, mut texts, mut numbers) = (Vec::new(), Vec::new(), BTreeSet::new());
        for value in values {
            match value {
                Json::String(text) => texts.push(text),
                Json::Number(number) => match decimal(number) {
                    Some(number) => drop(numbers.insert(number)),
                    None => options.push(self.opaque(EXTREME_NUMBER)),
                },
                Json::Array(_) | Json::Object(_) => options.push(self.structure(value)),
                _ => options.push(self.kinds([Kind::of(value)])),
            }
        }
        options.push(self.strings(texts));
        options.extend((!numbers.is_empty()).then(|| self.add(Term::Numbers(numbers))));
        self.any(options)
    }

    fn structure(&mut self, value: &Json) -> Formula {
        let (kind, size) = (
            Kind::of(value),
            (value.items().len() + value.members().count()) as u64,
        );
        let mut parts = vec![
            self.kinds([kind]),
            self.add(Term::MinSize(kind, size)),
            self.add(Term::MaxSize(kind, size)),
        ];
        for (index, item) in value.items().iter().enumerate() {
            let item = self.constants([item]);
            parts.push(self.item(index, item));
        }
        for (name, member) in value.members() {
            let member = self.constants([member]);
            parts.extend([
                self.member(name, member),
                self.add(Term::Required(name.clone())),
            ]);
        }
        self.all(parts)
    }

    pub fn opaque(&mut self, reason: &'static str) -> Formula {
        self.add(Term::Opaque(reason, self.terms.len()))
    }

    /// Why a value that was found may be wrong, if any formula has a part that was taken on trust.
    pub fn doubt(&self) -> Option<&'static str> {
        self.terms.iter().find_map(|term| {
            if let Term::Opaque(reason, _) = **term {
                Some(reason)
            } else {
                None
            }
        })
    }

    /// A formula to be given its meaning by [`Self::tie`].
    pub fn link(&mut self) -> Formula {
        self.links.push(Formula::ALWAYS);
        self.add(Term::Link(self.links.len() - 1))
    }

    pub(super) fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    pub fn tie(&mut self, link: Formula, meaning: Formula) {
        if let Term::Link(slot) = *self.get(link) {
            self.links[slot] = meaning;
        }
    }

    /// What is left of a formula once the value's kind is known: no links, and no term about another kind.
    pub fn project(&mut self, formula: Formula, kind: Kind) -> Formula {
        self.project_within(formula, kind, DEEPEST)
    }

    fn project_within(&mut self, formula: Formula, kind: Kind, depth: usize) -> Formula {
        if !formula.is_positive() {
            return !self.project_within(!formula, kind, depth);
        }
        let numeric = matches!(kind, Kind::Integer | Kind::Fraction);
        let unless = |applies: bool, otherwise: Formula| if applies { formula } else { otherwise };
        match &*self.get(formula) {
            Term::All(parts) => self.project_parts(formula, parts, kind, depth),
            Term::Link(slot) => self.project_parts(formula, &[self.links[*slot]], kind, depth),
            Term::Kinds(mask) => Formula::ALWAYS.when(mask & kind.bit() != 0),
            Term::Strings(_) => unless(kind == Kind::String, Formula::NEVER),
            Term::Numbers(_) => unless(numeric, Formula::NEVER),
            Term::Count { .. } => unless(kind == Kind::Array, Formula::NEVER),
            Term::Bound { .. } | Term::MultipleOf(_) => unless(numeric, Formula::ALWAYS),
            Term::MinSize(of, _) | Term::MaxSize(of, _) => unless(*of == kind, Formula::ALWAYS),
            Term::Pattern(_) => unless(kind == Kind::String, Formula::ALWAYS),
            Term::Item(..) | Term::Unique => unless(kind == Kind::Array, Formula::ALWAYS),
            Term::Required(_) | Term::Member(..) | Term::Members { .. } => {
                unless(kind == Kind::Object, Formula::ALWAYS)
            }
            Term::Hint(_) => unless(numeric || kind == Kind::String, Formula::ALWAYS),
            Term::Opaque(..) => formula,
        }
    }

    fn project_parts(
        &mut self,
        whole: Formula,
        parts: &[Formula],
        kind: Kind,
        depth: usize,
    ) -> Formula {
        if let Some(known) = self.projections.get(&(whole, kind)) {
            return *known;
        }
        let mut projected = Vec::with_capacity(parts.len());
        for part in parts {
            let part = match depth {
                0 => self.opaque("references loop or nest too deeply without going into the value"),
                _ => self.project_within(*part, kind, depth - 1),
            };
            match (&*self.get(part), part.is_positive()) {
                (Term::All(inner), true) => projected.extend(inner),
                _ => projected.push(part),
            }
            if part == Formula::NEVER {
                break;
            }
        }
        let projected = self.with_lists_merged(projected);
        self.projections.insert((whole, kind), projected);
        projected
    }

    /// A union of constants becomes one list, which needs no search.
    fn with_lists_merged(&mut self, parts: Vec<Formula>) -> Formula {
        let is_list =
            |part: &Formula| !part.is_positive() && matches!(*self.get(*part), Term::Strings(_));
        let (mut lists, others): (Vec<Formula>, Vec<Formula>) =
            parts.into_iter().partition(is_list);
        if lists.len() > 1 {
            let texts = lists.iter().flat_map(|list| {
                if let Term::Strings(texts) = &*self.get(*list) {
                    texts.clone()
                } else {
                    BTreeSet::new()
                }
            });
            let texts: Vec<String> = texts.collect();
            lists = vec![!self.strings(texts)];
        }
        self.all(others.into_iter().chain(lists))
    }
}

pub(super) const EXTREME_NUMBER: &str = "a number is outside the range of a double";

/// The exact value, unless arithmetic on it could take any time.
pub(super) fn decimal(number: &Number) -> Option<BigDecimal> {
    let value: BigDecimal = Some(number.as_str())
        .filter(|text| text.len() < 800)?
        .parse()
        .ok()?;
    (value.fractional_digit_count().unsigned_abs() < 800).then_some(value)
}
