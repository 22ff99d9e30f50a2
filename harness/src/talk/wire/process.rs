//! A server's process: its stderr is kept, and it is ended with all its children.

use super::family::{self, MARK_VARIABLE, ProcessFamily};
use super::launch::Launch;
use crate::base::limits::STDERR_BYTES;
use crate::base::secrets;
use crate::base::watchdog::WatchedGroup;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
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
    /// Over HTTP, it took no connection for the DELETE of its session.
    pub was_gone: bool,
    /// Over HTTP, what showed that a refusal leaves its connection unusable.
    pub garbling: Option<String>,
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

impl Exit {
    /// Whether it ended with a signal, or with a status other than 0.
    pub fn is_abnormal(&self) -> bool {
        match self {
            Self::Process(status) => !status.success(),
            Self::Task(code) => *code != 0,
            Self::Unknown(_) => false,
        }
    }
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

#[derive(Clone, Copy, PartialEq)]
enum Environment {
    Inherited,
    Cleared,
}

pub(crate) struct Process {
    child: Box<dyn ChildWrapper>,
    family: ProcessFamily,
    group: Option<WatchedGroup>,
    /// The stdin of an HTTP server, which is only held open.
    idle_input: Option<ChildStdin>,
    /// The end of its stderr.
    log: Arc<Mutex<Vec<u8>>>,
    loggers: JoinSet<()>,
    killed: bool,
}

impl Process {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        Self::spawn(launch, Environment::Inherited)
    }

    /// For a program that is no server. It gets no variable but those of `launch`, its stdin is
    /// closed, and its stdout is logged with its stderr.
    pub fn start_apart(launch: &Launch) -> Result<Self, String> {
        let mut process = Self::spawn(launch, Environment::Cleared)?;
        process.keep_pipes();
        process.idle_input = None;
        Ok(process)
    }

    fn spawn(launch: &Launch, environment: Environment) -> Result<Self, String> {
        if let Some(cwd) = &launch.cwd
            && !cwd.is_dir()
        {
            let cwd = cwd.display();
            return Err(format!("the server's working folder {cwd} does not exist"));
        }
        let mark = family::new_mark();
        let mut command = CommandWrap::with_new(launch.locate(), |command| {
            if environment == Environment::Cleared {
                command.env_clear();
            }
            command
                .args(&launch.arguments)
                .envs(launch.env.iter().cloned())
                .env(MARK_VARIABLE, &mark)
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
        let mut child = command.spawn().map_err(|error| launch.explain(&error))?;
        let stderr_pipe = child.stderr().as_ref().and_then(family::pipe_name);
        let mut process = Self {
            family: ProcessFamily::new(child.id(), &mark, stderr_pipe),
            group: child.id().map(WatchedGroup::led_by),
            child,
            idle_input: None,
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

    /// For an HTTP server. Its stdout is only a log, and it may exit when its stdin closes, which
    /// waiting for a child would do.
    pub(super) fn keep_pipes(&mut self) {
        self.idle_input = self.child.stdin().take();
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
                log.extend(&chunk[..length]);
                // Cutting only now and then keeps a flood cheap.
                if log.len() > 2 * STDERR_BYTES {
                    let start = start_of_kept(&log);
                    log.drain(..start);
                }
            }
        });
    }

    pub fn stderr(&self) -> String {
        let log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(&log[start_of_kept(&log)..]).into_owned()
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
        self.family.remember_descendants();
        self.idle_input = None;
        end_input();
        let exit = timeout(patience, self.exited()).await.ok();
        #[cfg(unix)]
        if exit.is_none() && self.child.signal(nix::libc::SIGTERM).is_ok() {
            self.ends_within(TERMINATION).await;
        }
        self.kill();
        self.ends_within(TERMINATION).await;
        let logged = async { while self.loggers.join_next().await.is_some() {} };
        let _ = timeout(LAST_WORDS, logged).await;
        Ending {
            was_gone: false,
            garbling: None,
            exit,
            stderr: self.stderr(),
        }
    }

    fn kill(&mut self) {
        if self.killed {
            return;
        }
        self.killed = true;
        // The family comes first, while those in the group still lead to their children.
        self.family.kill();
        let _ = self.child.start_kill();
        self.group = None;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn start_of_kept(log: &[u8]) -> usize {
    secrets::safe_cut(log, log.len().saturating_sub(STDERR_BYTES))
}
