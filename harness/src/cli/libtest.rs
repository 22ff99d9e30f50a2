//! Running trials with libtest-mimic, which panics when it cannot print.

use super::output;
use libtest_mimic::{Arguments, Conclusion, Trial};
use std::panic::{self, AssertUnwindSafe, catch_unwind};

/// `None` if stdout failed, as after `| head` or on a full disk.
pub(super) fn run(arguments: &Arguments, trials: Vec<Trial>) -> Option<Conclusion> {
    silence_its_panics();
    let conclusion = catch_unwind(AssertUnwindSafe(|| libtest_mimic::run(arguments, trials)));
    if conclusion.is_err() {
        // This meets the same failure, and knows whether it is an error.
        output::print("\n");
    }
    conclusion.ok()
}

fn silence_its_panics() {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |location| location.file());
        if !file.contains("libtest-mimic") {
            usual_hook(panic);
        }
    }));
}
