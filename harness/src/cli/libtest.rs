//! Running trials with libtest-mimic, which panics when it cannot print.

use super::output;
use libtest_mimic::{Arguments, Conclusion, Trial};
use std::panic::{self, AssertUnwindSafe, catch_unwind};

/// `None` if stdout failed, as after `| head` or on a full disk.
pub(super) fn run(arguments: &Arguments, trials: Vec<Trial>) -> Option<Conclusion> {
    #[cfg(unix)]
    if arguments.logfile.is_none()
        && crate::base::blocking::is_non_blocking(std::io::stdout())
        && let Ok(pipe) = std::io::pipe()
    {
        return run_through(pipe, arguments, trials);
    }
    run_directly(arguments, trials)
}

/// libtest-mimic does not wait for room in a non-blocking stdout, so it prints into a pipe.
#[cfg(unix)]
fn run_through(
    (reader, writer): (std::io::PipeReader, std::io::PipeWriter),
    arguments: &Arguments,
    trials: Vec<Trial>,
) -> Option<Conclusion> {
    use libtest_mimic::ColorSetting;
    use std::os::fd::AsRawFd as _;

    let choice = anstream::AutoStream::choice(&std::io::stdout());
    let usual_color = (choice != anstream::ColorChoice::Never).then_some(ColorSetting::Always);
    let own_color = arguments.color.filter(|color| *color != ColorSetting::Auto);
    let arguments = Arguments {
        logfile: Some(format!("/dev/fd/{}", writer.as_raw_fd())),
        color: own_color.or(usual_color),
        ..arguments.clone()
    };
    std::thread::scope(|scope| {
        scope.spawn(|| output::print_all(reader));
        let conclusion = run_directly(&arguments, trials);
        drop(writer);
        conclusion
    })
}

fn run_directly(arguments: &Arguments, trials: Vec<Trial>) -> Option<Conclusion> {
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
