//! The words in which `check` declares what each check takes under `with`.

use crate::base::text;

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    pub is_required: bool,
}

pub(super) const fn optional(name: &'static str, takes: Takes) -> Parameter {
    Parameter {
        name,
        takes,
        is_required: false,
    }
}

pub(super) const fn required(name: &'static str, takes: Takes) -> Parameter {
    Parameter {
        is_required: true,
        ..optional(name, takes)
    }
}

/// What `with`, or a value inside it, must be.
#[derive(Clone, Copy)]
pub(super) enum Takes {
    Flag,
    Count,
    Text,
    Choice(&'static [&'static str]),
    Texts,
    /// A list of the names of JSON Schema keywords.
    Keywords,
    Schema,
    Mapping(&'static [Parameter]),
    /// A mapping that needs at least one of its keys.
    SomeOf(&'static [Parameter]),
    /// A mapping with one or more keys of the user's choice.
    Named(&'static Takes),
}

impl Takes {
    pub const NOTHING: Self = Self::Mapping(&[]);

    pub fn describe(self) -> String {
        match self {
            Self::Flag => "true or false".to_owned(),
            Self::Count => "a whole number".to_owned(),
            Self::Text => "text".to_owned(),
            Self::Choice(choices) => format!("one of `{}`", choices.join("`, `")),
            Self::Texts | Self::Keywords => "a list of names".to_owned(),
            Self::Schema => "a JSON Schema".to_owned(),
            Self::Mapping([]) => "no `with`".to_owned(),
            Self::Mapping(known) | Self::SomeOf(known) => {
                let names = known.iter().map(|known| format!("`{}`", known.name));
                format!(
                    "a mapping, whose keys are {}",
                    text::list(names, known.len())
                )
            }
            Self::Named(each) => format!("names, each with {}", each.describe()),
        }
    }
}
