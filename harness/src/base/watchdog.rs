//! Ends the process if a signal has come, and the runtime is held up by work that does not look for one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const BEAT: Duration = Duration::from_millis(250);
/// Four seconds. Docker sends SIGKILL after ten.
const MOST_MISSED_BEATS: usize = 16;
/// As for any interrupted run.
const EXIT_CODE: i32 = 1;

static BEATS: AtomicUsize = AtomicUsize::new(0);

/// The process groups of the servers, which would otherwise be left running.
fn groups() -> MutexGuard<'static, Vec<u32>> {
    static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lives, the watchdog knows of this process group.
pub(crate) struct WatchedGroup(u32);

impl WatchedGroup {
    pub fn led_by(process: u32) -> Self {
        groups().push(process);
        Self(process)
    }
}

impl Drop for WatchedGroup {
    fn drop(&mut self) {
        groups().retain(|group| *group != self.0);
    }
}

/// Shows that the runtime runs.
pub(super) async fn beat() {
    loop {
        BEATS.fetch_add(1, Ordering::Relaxed);
        tokio::time::sleep(BEAT).await;
    }
}

/// `is_due` tells whether a signal has come while a runtime is there to handle it.
pub(super) fn start(is_due: fn() -> bool) {
    // Without the thread, a signal still ends all work that looks for one.
    let _ = std::thread::Builder::new().spawn(move || {
        let mut missed = 0;
        while missed < MOST_MISSED_BEATS {
            let before = BEATS.load(Ordering::Relaxed);
            std::thread::sleep(BEAT);
            let is_held_up = is_due() && BEATS.load(Ordering::Relaxed) == before;
            missed = if is_held_up { missed + 1 } else { 0 };
        }
        end_process();
    });
}

fn end_process() {
    use std::io::Write as _;

    // On Windows a server's job ends with this process.
    #[cfg(unix)]
    for group in groups()
        .iter()
        .filter_map(|group| i32::try_from(*group).ok())
    {
        use nix::sys::signal::{SIGKILL, killpg};
        let _ = killpg(nix::unistd::Pid::from_raw(group), SIGKILL);
    }
    let problem = "interrupted during work that could not be stopped; nothing was cleaned up, and no report was written";
    let _ = writeln!(std::io::stderr(), "error: {problem}");
    std::process::exit(EXIT_CODE);
}
