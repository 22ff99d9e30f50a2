//! A server's process: its stderr is kept, and it is ended with all its children.

use super::launch::Launch;
use crate::base::limits::STDERR_BYTES;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use std::collections::VecDeque;
use std::fmt;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt as _};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinSet;
use tokio::time::timeout;

/// Time to act on SIGTERM before SIGKILL.
const TERMINATION: Duration = Duration::from_millis(500);
/// Time for the last output to arrive, should an escaped child hold the pipe open.
pub(super) const LAST_WORDS: Duration = Duration::from_millis(200);

/// How a server ended.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ending {
    /// None if it had to be ended by force, or is no process of ours.
    pub exit: Option<Exit>,
    pub stderr: String,
}

/// How a server ended by itself.
#[derive(Clone, Debug)]
pub(crate) enum Exit {
    Process(ExitStatus),
    /// The status that a built-in server on a task returned.
    Task(i32),
    /// The system could not tell, for this reason.
    Unknown(String),
}

/// Reads "exit status 3" or "signal 11 (SIGSEGV)".
impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Process(status) => formatter.write_str(&status.to_string().replace(": ", " ")),
            Self::Task(code) => write!(formatter, "exit status {code}"),
            Self::Unknown(reason) => write!(formatter, "an unknown status ({reason})"),
        }
    }
}

pub(crate) struct Process {
    child: Box<dyn ChildWrapper>,
    /// The end of its stderr.
    log: Arc<Mutex<VecDeque<u8>>>,
    loggers: JoinSet<()>,
    killed: bool,
}

impl Process {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        if let Some(cwd) = &launch.cwd
            && !cwd.is_dir()
        {
            let cwd = cwd.display();
            return Err(format!("the server's working folder {cwd} does not exist"));
        }
        let mut command = CommandWrap::with_new(launch.locate(), |command| {
            command
                .args(&launch.arguments)
                .envs(launch.env.iter().cloned())
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            if let Some(cwd) = &launch.cwd {
                command.current_dir(cwd);
            }
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut process = Self {
            child: command.spawn().map_err(|error| launch.explain(&error))?,
            log: Arc::default(),
            loggers: JoinSet::new(),
            killed: false,
        };
        if let Some(stderr) = process.child.stderr().take() {
            process.log_from(stderr);
        }
        Ok(process)
    }

    pub(super) fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.child.stdin().take().zip(self.child.stdout().take())
    }

    /// For an HTTP server, whose stdout is only a log.
    pub(super) fn log_stdout(&mut self) {
        if let Some(stdout) = self.child.stdout().take() {
            self.log_from(stdout);
        }
    }

    fn log_from(&mut self, mut pipe: impl AsyncRead + Unpin + Send + 'static) {
        let log = Arc::clone(&self.log);
        self.loggers.spawn(async move {
            let mut chunk = vec![0; STDERR_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
                let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
                let excess = (log.len() + length).saturating_sub(STDERR_BYTES);
                log.drain(..excess);
                log.extend(&chunk[..length]);
            }
        });
    }

    pub fn stderr(&self) -> String {
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(log.make_contiguous()).into_owned()
    }

    /// Waits for the server itself, not for its children.
    pub(super) async fn exited(&mut self) -> Exit {
        match self.child.inner_mut().wait().await {
            Ok(status) => Exit::Process(status),
            Err(error) => Exit::Unknown(error.to_string()),
        }
    }

    pub async fn ends_within(&mut self, patience: Duration) -> bool {
        timeout(patience, self.exited()).await.is_ok()
    }

    /// Waits `patience` for it to exit, and then ends it by force.
    pub async fn stop(&mut self, patience: Duration) -> Ending {
        self.stop_after(|| {}, patience).await
    }

    /// As [`Self::stop`], for a server that `end_input` tells to exit.
    pub(super) async fn stop_after(
        &mut self,
        end_input: impl FnOnce(),
        patience: Duration,
    ) -> Ending {
        // Once the server has gone, its children can no longer be traced to it.
        let descendants = self.descendants();
        end_input();
        let exit = timeout(patience, self.exited()).await.ok();
        #[cfg(unix)]
        if exit.is_none() && self.child.signal(nix::libc::SIGTERM).is_ok() {
            self.ends_within(TERMINATION).await;
        }
        self.kill(&descendants);
        self.ends_within(TERMINATION).await;
        let logged = async { while self.loggers.join_next().await.is_some() {} };
        let _ = timeout(LAST_WORDS, logged).await;
        Ending {
            exit,
            stderr: self.stderr(),
        }
    }

    fn kill(&mut self, descendants: &[u32]) {
        if self.killed {
            return;
        }
        self.killed = true;
        let _ = self.child.start_kill();
        #[cfg(unix)]
        for id in descendants.iter().filter_map(|id| i32::try_from(*id).ok()) {
            let _ =
                nix::sys::signal::kill(nix::unistd::Pid::from_raw(id), nix::sys::signal::SIGKILL);
        }
    }

    /// A child can leave the process group. Linux still lists it under its parent.
    fn descendants(&self) -> Vec<u32> {
        let mut found = Vec::new();
        let mut parents = Vec::from_iter(self.child.id());
        while let Some(parent) = parents.pop() {
            let children = children_of(parent);
            found.extend(&children);
            parents.extend(children);
        }
        found
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill(&self.descendants());
    }
}

/// Empty on a system with no /proc.
fn children_of(parent: u32) -> Vec<u32> {
    let Ok(threads) = std::fs::read_dir(format!("/proc/{parent}/task")) else {
        return Vec::new();
    };
    let mut children = Vec::new();
    for thread in threads.flatten() {
        let listed = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(
            listed
                .split_whitespace()
                .filter_map(|id| id.parse::<u32>().ok()),
        );
    }
    children
}
