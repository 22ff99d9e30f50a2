//! Each value in a YAML file has a line there, and reads back as it was written.

use crate::base::files::Source;
use crate::base::files::document::Document;
use crate::base::files::emit::to_yaml;

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    // As `Source::read` leaves them.
    let text = text.replace('\r', "\n");
    let last_line = text.split('\n').count();
    let Ok(document) = Document::parse(source(text)) else {
        return;
    };
    let value = &document.value;
    value.walk(&mut |at, _| assert!((1..=last_line + 1).contains(&document.line_of(at))));
    let written = to_yaml("a comment", value);
    let read = Document::parse(source(written)).expect("what we write can be read");
    assert_eq!(read.value, *value);
}

fn source(text: String) -> Source {
    Source {
        name: "fuzz.yaml".to_owned(),
        text: text.into(),
    }
}
