//! Doubts about what an assertion wants. Where that has variables, they show only in a run.

use crate::base::files::Doubt;
use crate::base::json::{Json, json};
use crate::schema::{self, Reach, UserSchema};

pub(crate) fn open_pattern(pattern: &str) -> Option<Doubt> {
    schema::matches_everything(pattern).then(|| {
        Doubt::new(
            format!("`matches` finds /{pattern}/ in every string"),
            "put it between `^` and `$`, or use `+` in place of `*`",
        )
    })
}

pub(crate) fn one_match() -> Doubt {
    Doubt::new(
        "this JSONPath gives an array of one match, so the list that it names is not tested",
        "end the path with `[*]`, or write a JSON Pointer",
    )
}

/// `like: {}`, and an empty list at any depth. An inner `{}` does ask for its key.
pub(crate) fn empty_like(wanted: &Json) -> Vec<Doubt> {
    const FIX: &str = "name what it must hold, or use `equals` or a schema to ask for an empty one";
    let mut doubts = Vec::new();
    if *wanted == Json::object() {
        doubts.push(Doubt::new("every object is `like` an empty one", FIX));
    }
    wanted.walk(&mut |at, part| {
        if *part == json!([]) {
            doubts.push(Doubt::new("every list is `like` an empty one", FIX).under(at));
        }
    });
    doubts
}

/// For a schema that is given only objects, such as results or tool definitions.
pub(super) fn schema_for_objects(schema: &UserSchema) -> Vec<Doubt> {
    let mut doubts = schema::idle_keywords(&schema.source);
    doubts.extend(Reach::doubts_on(&schema.source, &Json::object()));
    doubts
}

pub(super) fn all_under(outer: &str, doubts: impl IntoIterator<Item = Doubt>) -> Vec<Doubt> {
    doubts.into_iter().map(|doubt| doubt.under(outer)).collect()
}
