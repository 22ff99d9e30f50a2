//! A line on the terminal that says what a long run is doing.

use std::io::{IsTerminal as _, Write as _};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

/// Also the delay before the first drawing, so that a quick run shows none.
const TICK: Duration = Duration::from_millis(200);

/// Does nothing by default.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<Arc<Mutex<Line>>>);

#[derive(Default)]
struct Line {
    activity: Option<String>,
    drawn: bool,
}

impl Progress {
    pub fn on_terminal() -> Self {
        if !std::io::stderr().is_terminal()
            || std::env::var_os("TERM").is_some_and(|term| term == "dumb")
        {
            return Self(None);
        }
        let line = Arc::default();
        let watched = Arc::downgrade(&line);
        Self(
            std::thread::Builder::new()
                .spawn(move || tick(&watched))
                .ok()
                .map(|_| line),
        )
    }

    pub fn show(&self, activity: impl FnOnce() -> String) {
        if let Some(line) = &self.0 {
            line.lock().unwrap_or_else(PoisonError::into_inner).activity = Some(activity());
        }
    }

    pub fn clear(&self) {
        if let Some(line) = &self.0
            && std::mem::take(&mut *line.lock().unwrap_or_else(PoisonError::into_inner)).drawn
        {
            draw("");
        }
    }
}

fn tick(line: &Weak<Mutex<Line>>) {
    let started = Instant::now();
    for frame in ['|', '/', '-', '\\'].into_iter().cycle() {
        std::thread::sleep(TICK);
        let Some(line) = line.upgrade() else { return };
        let mut line = line.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(activity) = &line.activity {
            draw(&format!(
                "{frame} {} s: {}",
                started.elapsed().as_secs(),
                crate::base::text::visible(activity)
            ));
            line.drawn = true;
        }
    }
}

/// libtest leaves the cursor after a test's name, so this draws from there, without wrapping, and returns to it.
fn draw(text: &str) {
    let _ =
        std::io::stderr().write_all(format!("\x1b7\x1b[?7l\x1b[K{text}\x1b[?7h\x1b8").as_bytes());
}
