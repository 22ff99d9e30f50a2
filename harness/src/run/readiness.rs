//! Work that a run would do on first use, for a spare thread to do while the server starts.

use super::doubts;
use super::plan::Plan;
use crate::case::{Body, ShapeTest};
use crate::judge::messages;

impl Plan {
    pub fn get_ready(&self) {
        for case in self.cases().filter(|case| case.about.builtin) {
            let Body::Shape(shape) = &case.body else {
                continue;
            };
            let musts = shape.tests.iter().filter_map(|test| match test {
                ShapeTest::Must(schema) => Some(schema),
                ShapeTest::Like(_) | ShapeTest::Check(_) => None,
            });
            for schema in shape.when.iter().chain(musts) {
                // An error is kept too, for the case that needs the validator.
                let _ = schema.validator();
            }
        }
        if self.files.iter().any(|file| file.is_builtin()) {
            messages::load_shapes();
        }
        doubts::of(self);
    }
}
