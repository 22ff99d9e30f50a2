//! A value whose lists are made while they are written, so that it is never in memory as a whole.

use super::Json;
use std::iter::once;

/// A text in the order of its parts. No string of a JSON text is split between two of them.
pub(crate) type Pieces<'a> = Box<dyn Iterator<Item = String> + 'a>;

pub(crate) enum Lazy<'a> {
    Whole(Json),
    List(Box<dyn Iterator<Item = Self> + 'a>),
    Object(Vec<(String, Self)>),
}

impl<'a> Lazy<'a> {
    pub fn list(items: impl Iterator<Item = Self> + 'a) -> Self {
        Self::List(Box::new(items))
    }

    /// Adds a member at the end of an object.
    pub fn with(self, key: &str, value: Self) -> Self {
        let mut members = self.into_members();
        members.push((key.to_owned(), value));
        Self::Object(members)
    }

    /// Adds the members of `object` at the end of an object.
    pub fn and(self, object: Json) -> Self {
        let mut members = self.into_members();
        members.extend(Self::Whole(object).into_members());
        Self::Object(members)
    }

    fn into_members(self) -> Vec<(String, Self)> {
        match self {
            Self::Object(members) => members,
            Self::Whole(Json::Object(members)) => members
                .into_iter()
                .map(|(key, member)| (key, Self::Whole(member)))
                .collect(),
            Self::Whole(_) | Self::List(_) => Vec::new(),
        }
    }

    /// As [`Json::pretty`], with a final newline.
    pub fn into_lines(self) -> Pieces<'a> {
        Box::new(self.pieces(0).chain(once("\n".to_owned())))
    }

    fn pieces(self, depth: usize) -> Pieces<'a> {
        match self {
            Self::Whole(value) => Box::new(once(value.pretty_at(depth))),
            Self::List(items) => {
                let entries = items.map(|item| (String::new(), item));
                bracketed(['[', ']'], Box::new(entries), depth)
            }
            Self::Object(members) => {
                let entries = members
                    .into_iter()
                    .map(|(key, member)| (Json::from(key).compact() + ": ", member));
                bracketed(['{', '}'], Box::new(entries), depth)
            }
        }
    }
}

/// Each entry is a value, with the text that stands before it.
fn bracketed<'a>(
    [opening, closing]: [char; 2],
    entries: Box<dyn Iterator<Item = (String, Lazy<'a>)> + 'a>,
    depth: usize,
) -> Pieces<'a> {
    let mut entries = entries.peekable();
    if entries.peek().is_none() {
        return Box::new(once(format!("{opening}{closing}")));
    }
    let indent = "  ".repeat(depth);
    let end = format!("\n{indent}{closing}");
    let inside = entries
        .enumerate()
        .flat_map(move |(index, (label, value))| {
            let sign = if index == 0 { opening } else { ',' };
            once(format!("{sign}\n{indent}  {label}")).chain(value.pieces(depth + 1))
        });
    Box::new(inside.chain(once(end)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn it_is_written_as_the_whole_value_is() {
        let items = [json!({"b": [1, {}]}), json!("c")];
        let lazy = Lazy::Whole(json!({"a\"": {"z": null}}))
            .with("items", Lazy::list(items.iter().cloned().map(Lazy::Whole)))
            .with("none", Lazy::list(std::iter::empty()))
            .and(json!({"last": true}));
        let whole = json!({"a\"": {"z": null}, "items": items.to_vec(), "none": [], "last": true});
        assert_eq!(lazy.into_lines().collect::<String>(), whole.pretty() + "\n");
    }
}
