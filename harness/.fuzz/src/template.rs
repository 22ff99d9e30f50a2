//! A template asks for just the names that it lists, and an escaped one expands to itself.

use crate::base::json::{Json, json};
use crate::case::template;
use std::cell::RefCell;

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let value = json!({ text: [text] });
    let no_names = |name: &str| Err(format!("`{name}` was looked up"));
    let escaped = template::literal(&value);
    assert_eq!(template::expand(&escaped, &no_names), Ok(value));

    let asked = RefCell::new(Vec::new());
    let expanded = template::expand_text(text, &|name| {
        asked.borrow_mut().push(name.to_owned());
        // Putting each name back as it stood also shows that a value is not expanded again.
        Ok(Json::from(format!("${{{name}}}")))
    });
    let Ok(names) = template::names(text) else {
        assert!(expanded.is_err());
        return;
    };
    assert_eq!(asked.into_inner(), names);
    let expanded = expanded.expect("every name has a value");
    assert!(expanded == text || text.contains("${$}"));
}
