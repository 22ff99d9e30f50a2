//! Formulas: statements about one JSON value, made of simple terms with "and" and "not".
//!
//! `{"type": "string", "minLength": 2}` is `All[Kinds(String), MinSize(String, 2)]`. There is no
//! term for "or": `a or b` is written `not All[not a, not b]`.
//!
//! Equal formulas are stored once and get the same number. So where two schemas share a part,
//! `part and not part` is seen to be false without any search.

use super::kind::ValueKind;
use super::undecidable::Undecidable;
use crate::base::json::{Json, Number};
use bigdecimal::BigDecimal;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// A term or its negation: twice the index of the term in [`Terms`], plus one if it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Formula(u32);

impl Formula {
    /// The first term is an `All` of nothing, which every value satisfies.
    pub const ALWAYS: Self = Self(0);
    pub const NEVER: Self = Self(1);

    pub(super) fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// This formula if it is to hold, and its negation if it is to fail.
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
    /// A formula that is filled in later, so that a recursive schema can refer to itself.
    Link(usize),
    /// Is of one of these kinds, each given by [`ValueKind::bit`].
    Kinds(u8),
    /// Is one of these strings.
    Strings(BTreeSet<String>),
    /// Is one of these numbers.
    Numbers(BTreeSet<BigDecimal>),
    /// A maximum if `upper`, and otherwise a minimum.
    Bound {
        limit: BigDecimal,
        upper: bool,
        exclusive: bool,
    },
    MultipleOf(BigDecimal),
    /// Counts the characters of a string, the items of an array or the members of an object.
    MinSize(ValueKind, u64),
    MaxSize(ValueKind, u64),
    Pattern(String),
    /// The item at this index, if there is one, satisfies the formula.
    Item(usize, Formula),
    /// Is an array in which at least `least` items, from index `from` on, satisfy `each`.
    Count {
        from: usize,
        each: Formula,
        least: u64,
    },
    Unique,
    Required(String),
    /// The member of this name, if there is one, satisfies the formula.
    Member(String, Formula),
    /// Every member whose name satisfies `names` has a value that satisfies `each`.
    Members {
        names: Formula,
        each: Formula,
    },
    /// Always holds. The JSON text of a value to try first.
    Hint(String),
    /// Cannot be reasoned about, for this reason. The number keeps unrelated ones apart.
    Opaque(Undecidable, usize),
}

/// The store of all terms. A formula means something only in the store that made it.
pub(crate) struct Terms {
    terms: IndexSet<Rc<Term>, RandomState>,
    /// The meaning of each [`Term::Link`].
    pub(super) links: Vec<Formula>,
    /// What [`Self::project`] has already worked out.
    pub(super) projections: HashMap<(Formula, ValueKind), Formula, RandomState>,
}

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
        // Sorting puts `NEVER` first, and each formula next to its negation.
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

    /// `then` where `test` holds, and `otherwise` where it fails.
    pub fn either(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        let halves = [self.any([!test, then]), self.any([test, otherwise])];
        self.all(halves)
    }

    pub fn kinds(&mut self, kinds: impl IntoIterator<Item = ValueKind>) -> Formula {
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

    /// Every item from index `from` on satisfies `each`: there is not one that fails it.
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
        let mut options = Vec::new();
        let mut texts = Vec::new();
        let mut numbers = BTreeSet::new();
        for value in values {
            match value {
                Json::String(text) => texts.push(text),
                Json::Number(number) => match decimal(number) {
                    Some(number) => {
                        numbers.insert(number);
                    }
                    None => options.push(self.opaque(Undecidable::ExtremeNumber)),
                },
                Json::Array(_) | Json::Object(_) => options.push(self.structure(value)),
                Json::Null | Json::Bool(_) => options.push(self.kinds([ValueKind::of(value)])),
            }
        }
        options.push(self.strings(texts));
        if !numbers.is_empty() {
            options.push(self.add(Term::Numbers(numbers)));
        }
        self.any(options)
    }

    /// Holds for exactly this array or object: one of its size, with each of its entries.
    fn structure(&mut self, value: &Json) -> Formula {
        let kind = ValueKind::of(value);
        let size = entry_count(value) as u64;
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

    /// A new formula about which nothing is known.
    pub fn opaque(&mut self, reason: Undecidable) -> Formula {
        self.add(Term::Opaque(reason, self.terms.len()))
    }

    /// Why a value that was found may be wrong: the reason of the first opaque term, if any.
    pub fn doubt(&self) -> Option<Undecidable> {
        self.terms.iter().find_map(|term| match **term {
            Term::Opaque(reason, _) => Some(reason),
            _ => None,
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
}

/// The exact value, unless arithmetic on it could take any time, as on `1e999999999`.
pub(super) fn decimal(number: &Number) -> Option<BigDecimal> {
    const MOST_DIGITS: usize = 800;
    if number.as_str().len() >= MOST_DIGITS {
        return None;
    }
    let value: BigDecimal = number.as_str().parse().ok()?;
    let places = value.fractional_digit_count().unsigned_abs();
    (places < MOST_DIGITS as u64).then_some(value)
}

/// The number of items in an array, or of members in an object.
pub(super) fn entry_count(value: &Json) -> usize {
    value.items().len() + value.members().count()
}
