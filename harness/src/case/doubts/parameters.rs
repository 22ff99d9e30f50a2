//! Holding a case's `with` against the parameters that its check takes.

use super::values::all_under;
use crate::base::files::Doubt;
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::case::parameter::{Parameter, Takes};
use crate::schema::{self, walk};

/// Their pointers lead into `with`.
pub(super) fn in_with(with: &Json, takes: Takes) -> Vec<Doubt> {
    if with.is_null() {
        return in_value("with", &Json::object(), takes);
    }
    in_value("with", with, takes)
}

fn in_value(name: &str, value: &Json, takes: Takes) -> Vec<Doubt> {
    if !has_its_type(value, takes) {
        let problem = format!("the check cannot use {} as `{name}`", text::brief(value));
        return vec![Doubt::new(problem, format!("give {}", takes.describe()))];
    }
    match takes {
        Takes::SomeOf(_) | Takes::Named(_) if value.members().next().is_none() => {
            let problem = format!("the check tests nothing while `{name}` is empty");
            vec![Doubt::new(problem, format!("give {}", takes.describe()))]
        }
        Takes::Mapping(known) | Takes::SomeOf(known) => in_mapping(name, value, known),
        Takes::Named(each) => value
            .members()
            .flat_map(|(key, member)| in_member(key, member, *each))
            .collect(),
        Takes::Keywords => value.items().iter().filter_map(misspelt_keyword).collect(),
        _ => Vec::new(),
    }
}

fn has_its_type(value: &Json, takes: Takes) -> bool {
    match takes {
        Takes::Flag => value.as_bool().is_some(),
        Takes::Count => value.as_i64().is_some_and(|count| count >= 0),
        Takes::Text => value.as_str().is_some(),
        Takes::Choice(choices) => value.as_str().is_some_and(|name| choices.contains(&name)),
        Takes::Texts | Takes::Keywords => value
            .as_array()
            .is_some_and(|items| items.iter().all(|item| item.as_str().is_some())),
        Takes::Schema => walk::is_schema(value),
        Takes::Mapping(_) | Takes::SomeOf(_) | Takes::Named(_) => value.as_object().is_some(),
    }
}

fn in_mapping(name: &str, mapping: &Json, known: &[Parameter]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for (key, value) in mapping.members() {
        match known.iter().find(|parameter| parameter.name == key) {
            Some(parameter) => doubts.extend(in_member(key, value, parameter.takes)),
            None => doubts.push(unknown(key, known).under(&pointer::join("", key))),
        }
    }
    for parameter in known {
        if parameter.is_required && mapping.get(parameter.name).is_none() {
            let problem = format!("`{name}` lacks `{}`", parameter.name);
            let fix = format!("give {}", parameter.takes.describe());
            doubts.push(Doubt::new(problem, fix));
        }
    }
    doubts
}

fn in_member(key: &str, value: &Json, takes: Takes) -> Vec<Doubt> {
    all_under(&pointer::join("", key), in_value(key, value, takes))
}

fn unknown(key: &str, known: &[Parameter]) -> Doubt {
    let names = known.iter().map(|parameter| parameter.name);
    let fix = match text::nearest(key, names).first() {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "it takes none, so remove `with`".to_owned(),
    };
    Doubt::new(format!("the check has no parameter `{key}`"), fix)
}

/// Any name may be listed, such as `nullable`. Only a near miss is doubted.
fn misspelt_keyword(listed: &Json) -> Option<Doubt> {
    let name = listed.as_str()?;
    let meant = text::meant(name, schema::known_keywords())?;
    Some(Doubt::new(
        format!("`{name}` is no JSON Schema keyword"),
        format!("did you mean `{meant}`?"),
    ))
}
