//! Why a search gave up, or why a part of a schema cannot be reasoned about.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
pub(crate) enum Undecidable {
    #[strum(serialize = "the search passed its limit on work")]
    OverBudget,
    #[strum(serialize = "the smallest such value is too large to build")]
    TooLarge,
    #[strum(serialize = "`uniqueItems` meets rules for single items, and no array was found")]
    RepeatedItems,
    #[strum(serialize = "an array has too many competing rules for its items")]
    CompetingItemRules,
    #[strum(
        serialize = "no number was found among the many that the bounds and `multipleOf` leave"
    )]
    NoNumberFound,
    #[strum(serialize = "a member's name could not be matched against a `pattern`")]
    UnmatchedName,
    #[strum(serialize = "references loop or nest too deeply without going into the value")]
    DeepReferences,
    #[strum(serialize = "a `pattern` is too complex to compare")]
    ComplexPattern,
    #[strum(
        serialize = "a `pattern` uses look-around or a back-reference, so it cannot be \
                     compared exactly"
    )]
    IrregularPattern,
    #[strum(serialize = "a number is outside the range of a double")]
    ExtremeNumber,
    #[strum(serialize = "an `unevaluated` keyword depends on too many subschemas")]
    WideUnevaluated,
    #[strum(serialize = "a reference leads to a meta-schema")]
    MetaSchema,
    #[strum(serialize = "a reference is dynamic")]
    DynamicReference,
    #[strum(serialize = "a listed value could not be checked")]
    UncheckedListedValue,
}

impl Undecidable {
    pub fn reason(self) -> &'static str {
        self.into()
    }
}
