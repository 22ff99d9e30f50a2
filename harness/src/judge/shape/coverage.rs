//! Whether a user's shape has tested anything in the parts that it was shown.

use crate::base::files::Doubt;
use crate::base::json::Json;
use crate::base::text;
use crate::case::{Shape, ShapeTest};
use crate::model::finding::Finding;
use crate::schema::{Follower, Reach};

#[derive(Default)]
pub(crate) struct Coverage {
    /// The parts that `when` did not accept.
    left_out: usize,
    judged: usize,
    must: Reach,
}

impl Coverage {
    pub(super) fn note_left_out(&mut self) {
        self.left_out += 1;
    }

    pub(super) fn note_judged(&mut self, shape: &Shape, part: &Json) {
        self.judged += 1;
        for test in &shape.tests {
            // `true` and `false` are schemas too, and a rule about keywords passes over them.
            if let ShapeTest::Must(schema) = test
                && part.as_bool().is_none()
            {
                self.must.see(&Follower::new(&schema.source), part);
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.left_out += other.left_out;
        self.judged += other.judged;
        self.must.absorb(other.must);
    }

    pub fn has_left_out_all(&self) -> bool {
        self.judged == 0 && self.left_out > 0
    }

    pub fn doubts(self) -> Vec<Finding> {
        let has_left_out_all = self.has_left_out_all();
        let mut doubts = self.must.doubts();
        if has_left_out_all {
            let parts = text::count(self.left_out, "part");
            doubts.push(Doubt::new(
                format!("`when` leaves out every part, so nothing was tested ({parts} seen)"),
                "check `when` and `each` against what the server sends",
            ));
        }
        doubts.into_iter().map(Finding::from).collect()
    }
}
