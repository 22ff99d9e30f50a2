//! Finding the value that `at` and `json` lead to.

use super::spot::Spot;
use crate::base::json::{self, Json, path, pointer};
use crate::base::text::{self, brief};
use crate::case::Selector;
use crate::case::template::{self, Lookup};
use std::borrow::Cow;

/// A message names no more keys of an object than this.
const MOST_KEYS_SHOWN: usize = 8;

/// A value, with the place that it came from.
pub(crate) struct Selected<'a> {
    pub value: Cow<'a, Json>,
    pub spot: Spot,
    /// If the value is the array of a JSONPath's matches.
    matches: Option<Matches>,
}

#[derive(Clone)]
struct Matches {
    path: String,
    /// Where each of them is.
    spots: Vec<Spot>,
}

/// Why a selector gives no value.
pub(crate) struct Absent {
    pub spot: Spot,
    /// Completes a sentence about `spot`, as in "is missing; the result has content".
    pub problem: String,
    /// What was searched in vain, and by which pointer or path.
    /// None if there was no JSON to search, so that not even `exists: false` holds.
    pub(super) search: Option<(Json, String)>,
}

pub(super) type Found<'a> = Result<Selected<'a>, Box<Absent>>;

impl<'a> Selected<'a> {
    pub fn whole(value: &'a Json) -> Self {
        Self::at(Cow::Borrowed(value), Spot::default())
    }

    pub(super) fn at(value: Cow<'a, Json>, spot: Spot) -> Self {
        Self {
            value,
            spot,
            matches: None,
        }
    }

    pub fn is_matches(&self) -> bool {
        self.matches.is_some()
    }

    /// The JSONPath whose matches it holds. One that leads on into JSON text has both its parts.
    pub(super) fn path(&self) -> Option<&str> {
        self.matches.as_ref().map(|matches| matches.path.as_str())
    }

    /// Where the value at this pointer inside it came from.
    pub(super) fn spot_of(&self, inner: &str) -> Spot {
        if let Some(matches) = &self.matches
            && let Some(index) = pointer::tokens(inner).next()
            && let Some(spot) = index
                .parse()
                .ok()
                .and_then(|at: usize| matches.spots.get(at))
        {
            return spot.join(&inner[1 + index.len()..]);
        }
        self.spot.join(inner)
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Selected<'_>> {
        let items = self.value.items().iter().enumerate();
        items.map(|(index, item)| {
            Selected::at(Cow::Borrowed(item), self.spot_of(&pointer::join("", index)))
        })
    }

    /// An `Err` is a fault of the case, such as a variable that has no value.
    pub fn select(&self, selector: &Selector, lookup: Lookup<'_>) -> Result<Found<'_>, String> {
        let outer = self.follow(&expand(&selector.at, lookup)?)?;
        let Some(json) = &selector.json else {
            return Ok(outer);
        };
        match outer {
            Ok(texts) if texts.is_matches() => texts.follow_in_each(&expand(json, lookup)?),
            Ok(text) => text.follow_in_text(&expand(json, lookup)?),
            Err(mut absent) => {
                absent.search = None;
                Ok(Err(absent))
            }
        }
    }

    fn follow(&self, part: &str) -> Result<Found<'_>, String> {
        if !path::is_path(part) {
            return Ok(match self.value.pointer(part) {
                Some(value) => Ok(Selected {
                    value: Cow::Borrowed(value),
                    spot: self.spot_of(part),
                    matches: self.matches.clone().filter(|_| part.is_empty()),
                }),
                None => Err(self.absent(part, self.missing(part))),
            });
        }
        let pointers = path::matches(part, &self.value)?;
        if pointers.is_empty() {
            return Ok(Err(self.absent(part, self.unmatched(part))));
        }
        let values = pointers.iter().filter_map(|at| self.value.pointer(at));
        Ok(Ok(Selected {
            value: Cow::Owned(values.collect()),
            spot: self.spot.join(part),
            matches: Some(Matches {
                path: part.to_owned(),
                spots: pointers.iter().map(|at| self.spot_of(at)).collect(),
            }),
        }))
    }

    /// Follows `part` in the JSON that this string holds.
    fn follow_in_text(&self, part: &str) -> Result<Found<'static>, String> {
        let problem = match self.value.as_str().map(json::parse) {
            Some(Ok(parsed)) => {
                let parsed = Selected::at(Cow::Owned(parsed), self.spot.parsed());
                return Ok(parsed.follow(part)?.map(Selected::into_owned));
            }
            Some(Err(error)) if error.is_past_a_limit() => {
                return Err(format!("{} could not be read: {error}", self.spot));
            }
            Some(Err(error)) => format!(
                "is {}, which is not JSON ({error} at byte {})",
                brief(&self.value),
                error.offset
            ),
            None => format!("is {}; `json` parses a string", self.value.kind()),
        };
        Ok(Err(Box::new(Absent {
            spot: self.spot.clone(),
            problem,
            search: None,
        })))
    }

    /// For the matches of a JSONPath. Each must be JSON text, and what is found in all of them
    /// makes one array.
    fn follow_in_each(&self, part: &str) -> Result<Found<'static>, String> {
        let mut values = Vec::new();
        let mut spots = Vec::new();
        let mut first_absent = None;
        for text in self.items() {
            match text.follow_in_text(part)? {
                Ok(found) => match found.matches {
                    Some(matches) => {
                        values.extend_from_slice(found.value.items());
                        spots.extend(matches.spots);
                    }
                    None => {
                        values.push(found.value.into_owned());
                        spots.push(found.spot);
                    }
                },
                Err(absent) if absent.search.is_none() => return Ok(Err(absent)),
                Err(absent) => first_absent = first_absent.or(Some(absent)),
            }
        }
        Ok(match first_absent {
            Some(absent) if values.is_empty() => Err(absent),
            _ => Ok(Selected {
                value: Cow::Owned(values.into()),
                spot: self.spot.parsed().join(part),
                matches: Some(Matches {
                    path: format!("{}{part}", self.path().unwrap_or_default()),
                    spots,
                }),
            }),
        })
    }

    pub(super) fn into_owned(self) -> Selected<'static> {
        Selected {
            value: Cow::Owned(self.value.into_owned()),
            spot: self.spot,
            matches: self.matches,
        }
    }

    fn absent(&self, part: &str, problem: String) -> Box<Absent> {
        Box::new(Absent {
            spot: self.spot_of(part),
            problem,
            search: Some((self.value.clone().into_owned(), part.to_owned())),
        })
    }

    /// For a pointer that leads nowhere, says what is at the last place that it does reach.
    fn missing(&self, at: &str) -> String {
        let mut outwards = std::iter::successors(pointer::parent(at), |at| pointer::parent(at));
        let reached = outwards.find(|at| self.value.pointer(at).is_some());
        format!("is missing; {}", self.describe(reached.unwrap_or_default()))
    }

    /// The same for a JSONPath.
    fn unmatched(&self, whole_path: &str) -> String {
        let mut outwards = std::iter::successors(path::parent(whole_path), |at| path::parent(at));
        let reached =
            outwards.find_map(|at| path::matches(at, &self.value).ok()?.into_iter().next());
        format!(
            "has no match; {}",
            self.describe(&reached.unwrap_or_default())
        )
    }

    fn describe(&self, at: &str) -> String {
        let name = self.spot_of(at).short_name();
        match self.value.pointer(at).unwrap_or(&self.value) {
            Json::Object(members) if !members.is_empty() => {
                format!("{name} has {}", text::list(members.keys(), MOST_KEYS_SHOWN))
            }
            other => format!("{name} is {}", brief(other)),
        }
    }
}

/// A pointer or path with its variables filled in.
pub(super) fn expand(part: &str, lookup: Lookup<'_>) -> Result<String, String> {
    if !path::is_path(part) {
        return template::expand_text(part, lookup);
    }
    // It may also start with a variable that holds a pointer.
    let expanded = template::expand_path(part, lookup)?;
    if path::is_path(&expanded) || pointer::is_valid(&expanded) {
        return Ok(expanded);
    }
    Err(format!(
        "`{expanded}` is neither a JSON Pointer nor a JSONPath"
    ))
}
