//! A server's process: started without a shell, and ended with all its children.

use super::Ending;
use crate::base::limits::STDERR_BYTES;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Stdio;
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Launch {
    pub program: String,
    pub arguments: Vec<String>,
    /// On top of the harness's own environment.
    pub env: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
}

pub(crate) struct Process {
    child: Box<dyn ChildWrapper>,
    log: Arc<Mutex<VecDeque<u8>>>,
    loggers: JoinSet<()>,
    killed: bool,
}

impl Process {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        if let Some(cwd) = launch.cwd.as_ref().filter(|cwd| !cwd.is_dir()) {
            return Err(format!(
                "the server's working folder {} does not exist",
                cwd.display()
            ));
        }
        let mut command = CommandWrap::with_new(locate(launch), |command| {
            command
                .args(&launch.arguments)
                .envs(launch.env.iter().cloned());
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            launch
                .cwd
                .iter()
                .for_each(|cwd| _ = command.current_dir(cwd));
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child = command.spawn().map_err(|error| explain(launch, &error))?;
        let stderr = child.stderr().take();
        let mut process = Self {
            child,
            log: Arc::default(),
            loggers: JoinSet::new(),
            killed: false,
        };
        process.log_from(stderr);
        Ok(process)
    }

    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.child.stdin().take().zip(self.child.stdout().take())
    }

    /// For an HTTP server, whose stdout is only a log.
    pub(super) fn log_stdout(&mut self) {
        let stdout = self.child.stdout().take();
        self.log_from(stdout);
    }

    fn log_from(&mut self, pipe: Option<impl AsyncRead + Unpin + Send + 'static>) {
        let (Some(mut pipe), log) = (pipe, Arc::clone(&self.log)) else {
            return;
        };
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

    /// Waits for the server itself, not for its children, and describes how it ended.
    pub(super) async fn exited(&mut self) -> String {
        match self.child.inner_mut().wait().await {
            Ok(status) => status.to_string().replace(": ", " "),
            Err(error) => format!("an unknown status ({error})"),
        }
    }

    pub async fn ends_within(&mut self, patience: Duration) -> bool {
        timeout(patience, self.exited()).await.is_ok()
    }

    /// Waits `patience` for it to exit, and then ends it by force.
    pub async fn stop(&mut self, patience: Duration) -> Ending {
        self.stop_after(|| {}, patience).await
    }

    pub(super) async fn stop_after(
        &mut self,
        end_input: impl FnOnce(),
        patience: Duration,
    ) -> Ending {
        // Once the server has gone, its children can no longer be traced to it.
        let descendants = self.descendants();
        end_input();
        let status = timeout(patience, self.exited()).await.ok();
        #[cfg(unix)]
        if status.is_none() && self.child.signal(nix::libc::SIGTERM).is_ok() {
            let _ = timeout(TERMINATION, self.exited()).await;
        }
        self.kill(&descendants);
        let _ = timeout(TERMINATION, self.exited()).await;
        let _ = timeout(LAST_WORDS, async {
            while self.loggers.join_next().await.is_some() {}
        })
        .await;
        Ending {
            status,
            stderr: self.stderr(),
            ..Ending::default()
        }
    }

    fn kill(&mut self, descendants: &[u32]) {
        if !std::mem::replace(&mut self.killed, true) {
            let _ = self.child.start_kill();
            #[cfg(unix)]
            for id in descendants.iter().filter_map(|id| i32::try_from(*id).ok()) {
                let _ = nix::sys::signal::kill(
                    nix::unistd::Pid::from_raw(id),
                    nix::sys::signal::SIGKILL,
                );
            }
        }
    }

    /// A child can leave the process group. Linux still lists it under its parent.
    fn descendants(&self) -> Vec<u32> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.child.id()));
        while let Some(parent) = pending.pop() {
            for thread in std::fs::read_dir(format!("/proc/{parent}/task"))
                .into_iter()
                .flatten()
                .flatten()
            {
                let listed =
                    std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                let children: Vec<u32> = listed
                    .split_whitespace()
                    .filter_map(|id| id.parse().ok())
                    .collect();
                found.extend(&children);
                pending.extend(children);
            }
        }
        found
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill(&self.descendants());
    }
}

/// Windows finds `npx.cmd` only by its full name.
fn locate(launch: &Launch) -> PathBuf {
    let program = Path::new(&launch.program);
    if cfg!(windows) && program.extension().is_none() {
        let folders: Vec<_> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let named = |folder: PathBuf| {
            ["exe", "cmd", "bat"].map(|ending| folder.join(program).with_extension(ending))
        };
        if let Some(found) = folders
            .into_iter()
            .flat_map(named)
            .find(|path| path.is_file())
        {
            return found;
        }
    }
    // A relative path counts from --cwd, as after `cd`, or else from here.
    let moved = launch
        .cwd
        .as_ref()
        .filter(|_| program.components().count() > 1);
    let found = moved
        .into_iter()
        .flat_map(|cwd| [cwd.join(program), program.to_owned()])
        .find(|path| path.is_file());
    found
        .and_then(|path| std::path::absolute(path).ok())
        .unwrap_or_else(|| program.to_owned())
}

fn explain(launch: &Launch, error: &std::io::Error) -> String {
    let cause = match error.kind() {
        std::io::ErrorKind::NotFound if launch.program.contains(' ') => {
            "command not found. No shell is involved, so give the program and each argument as separate words".into()
        }
        std::io::ErrorKind::NotFound if Path::new(&launch.program).is_file() => {
            "it is not on PATH (write ./ before a file in this folder), or its interpreter is missing".into()
        }
        std::io::ErrorKind::NotFound => "command not found".into(),
        _ => error.to_string(),
    };
    format!("cannot start `{}`: {cause}", launch.program)
}
