//! JSON is accepted just where `serde_json` accepts it, and reads back as it was written.

use crate::base::json::{self, Json};
use serde_json::value::RawValue;

pub fn check(input: &[u8]) {
    let is_json = serde_json::from_slice::<Box<RawValue>>(input).is_ok();
    match json::parse_noting_duplicates(input) {
        Ok((value, _)) => {
            assert!(is_json, "only we accept it");
            reads_back(&value);
            if let Ok(text) = serde_json::from_slice::<String>(input) {
                assert_eq!(value.to_serde(), text, "the characters differ");
            }
        }
        Err(error) => {
            assert!(error.offset <= input.len());
            assert!(!is_json || error.is_past_a_limit(), "only we refuse it");
        }
    }
}

fn reads_back(value: &Json) {
    let compact = value.compact();
    for text in [&compact, &value.pretty(), &value.ascii()] {
        let read = json::parse(text).expect("what we write is JSON");
        assert_eq!(read, *value);
        assert_eq!(read.compact(), compact);
    }
    value.walk(&mut |at, inner| assert_eq!(value.pointer(at), Some(inner)));
}
