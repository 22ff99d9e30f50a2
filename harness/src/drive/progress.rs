//! A spinner on the terminal that says what a long run is doing:
//! `| 3 s, 41 of 130 cases: protocol/ping on 2025-11-25`.
//!
//! libtest prints `test NAME ... ` and finishes that line later. So the spinner draws from wherever
//! the cursor is, and puts the cursor back.

use crate::base::secrets::redact;
use crate::base::text::visible;
use std::io::{IsTerminal as _, Write as _};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

/// Also the delay before the first drawing, so that a quick run shows none.
const TICK: Duration = Duration::from_millis(200);
const FRAMES: [char; 4] = ['|', '/', '-', '\\'];

const BAR_WIDTH: usize = 20;

const SAVE_CURSOR: &str = "\x1b7";
const RESTORE_CURSOR: &str = "\x1b8";
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";
const ERASE_REST_OF_LINE: &str = "\x1b[K";

/// Does nothing by default.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<Arc<Mutex<Spinner>>>);

#[derive(Default)]
struct Spinner {
    activity: Option<String>,
    is_drawn: bool,
    /// The cases of the revision that is being tested.
    expected: usize,
    done: usize,
}

impl Progress {
    /// Does nothing unless stderr is a terminal that can move its cursor.
    pub fn on_terminal() -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        if is_dumb || !std::io::stderr().is_terminal() {
            return Self(None);
        }
        // A Windows console obeys escape sequences only once it is told to, which this does.
        let _ = anstream::AutoStream::always(std::io::stderr());
        let spinner = Arc::default();
        let watched = Arc::downgrade(&spinner);
        match std::thread::Builder::new().spawn(move || spin(&watched)) {
            Ok(_) => Self(Some(spinner)),
            Err(_) => Self(None),
        }
    }

    pub fn show(&self, activity: impl FnOnce() -> String) {
        if let Some(spinner) = &self.0 {
            lock(spinner).activity = Some(activity());
        }
    }

    /// As [`Self::show`], with a bar for how far it is.
    pub fn show_bar(&self, done: usize, total: usize, activity: impl FnOnce() -> String) {
        self.show(|| format!("{} {}", bar(done, total), activity()));
    }

    /// Starts the count anew.
    pub fn expect_cases(&self, expected: usize) {
        if let Some(spinner) = &self.0 {
            let mut spinner = lock(spinner);
            spinner.expected = expected;
            spinner.done = 0;
        }
    }

    pub fn count_case(&self) {
        if let Some(spinner) = &self.0 {
            lock(spinner).done += 1;
        }
    }

    pub fn clear(&self) {
        let Some(spinner) = &self.0 else { return };
        let mut spinner = lock(spinner);
        if spinner.is_drawn {
            draw("");
        }
        *spinner = Spinner::default();
    }
}

impl Spinner {
    /// Empty before the first case and after the last.
    fn count(&self) -> String {
        if self.done < self.expected {
            format!(", {} of {} cases", self.done, self.expected)
        } else {
            String::new()
        }
    }
}

/// `[#####               ]` for a quarter.
fn bar(done: usize, total: usize) -> String {
    let filled = (done * BAR_WIDTH).checked_div(total).unwrap_or(0);
    format!("[{:<BAR_WIDTH$}]", "#".repeat(filled.min(BAR_WIDTH)))
}

fn lock(spinner: &Mutex<Spinner>) -> MutexGuard<'_, Spinner> {
    spinner.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Draws a frame at each tick, until the last [`Progress`] is dropped.
fn spin(watched: &Weak<Mutex<Spinner>>) {
    let started = Instant::now();
    for frame in FRAMES.into_iter().cycle() {
        std::thread::sleep(TICK);
        let Some(shared) = watched.upgrade() else {
            return;
        };
        let mut spinner = lock(&shared);
        if let Some(activity) = &spinner.activity {
            let seconds = started.elapsed().as_secs();
            let count = spinner.count();
            let activity = visible(&redact(activity));
            draw(&format!("{frame} {seconds} s{count}: {activity}"));
            spinner.is_drawn = true;
        }
    }
}

/// Wrapping is off, because only one line can be erased again.
fn draw(text: &str) {
    let line =
        format!("{SAVE_CURSOR}{WRAP_OFF}{ERASE_REST_OF_LINE}{text}{WRAP_ON}{RESTORE_CURSOR}");
    let _ = std::io::stderr().write_all(line.as_bytes());
}
