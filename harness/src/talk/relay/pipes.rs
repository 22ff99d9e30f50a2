//! A stdio server behind this process's own stdin and stdout.
//!
//! The client should not be able to tell the two apart. So the server shares our stderr and our
//! process group, gets the signals that we get, and we end as it ends.

use super::listener::Listener;
use crate::base::blocking::Blocking;
use crate::base::error::{Error, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::talk::dialogue::{Route, Said};
use crate::talk::record::Sender;
use crate::talk::wire::{Launch, Lines};
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};

const CHUNK_BYTES: usize = 64 * 1024;
/// A child of the server may hold its stdout open for good. This much silence ends the wait.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// Shells give this plus the number of the signal that ended a process.
#[cfg(unix)]
const SIGNALLED: i32 = 128;

/// One direction.
struct Pump {
    listener: Listener,
    sender: Sender,
    chunks: AtomicUsize,
    is_writing: AtomicBool,
    has_reached_end: AtomicBool,
}

/// Relays until the server has ended.
pub(crate) async fn pipes(launch: &Launch, listener: Listener) -> Result<ExitStatus> {
    let mut signals = signals();
    let (mut server, input, output) = start(launch)?;
    let upward = Pump::new(&listener, Sender::Client);
    let downward = Pump::new(&listener, Sender::Server);
    upward.start(Blocking(io::stdin()), input);
    let mut passing_down = downward.start(output, Blocking(io::stdout()));
    let mut is_told_to_end = false;
    let status = loop {
        tokio::select! {
            status = server.wait() => break status,
            Some(signal) = signals.recv() => {
                is_told_to_end = true;
                pass_on(signal, &mut server);
            }
        }
    };
    let status = status.map_err(|error| Error::cannot("wait for the server", error))?;
    tokio::select! {
        () = downward.run_dry(&mut passing_down) => {}
        Some(_) = signals.recv() => {}
    }
    let has_client_left = upward.has_reached_end.load(Ordering::Relaxed);
    if !is_told_to_end && (!has_client_left || !status.success()) {
        listener.tell(&Route::default(), Said::Gone);
    }
    Ok(status)
}

fn start(launch: &Launch) -> Result<(Child, PipeWriter, PipeReader)> {
    let no_pipe = |error| Error::cannot("make a pipe", error);
    let (its_input, input) = io::pipe().map_err(no_pipe)?;
    let (output, its_output) = io::pipe().map_err(no_pipe)?;
    let mut command = Command::new(launch.locate());
    command
        .args(&launch.arguments)
        .envs(launch.env.iter().cloned())
        .stdin(its_input)
        .stdout(its_output);
    if let Some(cwd) = &launch.cwd {
        if !cwd.is_dir() {
            let cwd = cwd.display();
            return Err(Error::server(format!(
                "the server's working folder {cwd} does not exist"
            )));
        }
        command.current_dir(cwd);
    }
    let server = command
        .spawn()
        .map_err(|error| Error::server(launch.explain(&error)))?;
    Ok((server, input, output))
}

impl Pump {
    fn new(listener: &Listener, sender: Sender) -> Arc<Self> {
        Arc::new(Self {
            listener: listener.clone(),
            sender,
            chunks: AtomicUsize::new(0),
            is_writing: AtomicBool::new(false),
            has_reached_end: AtomicBool::new(false),
        })
    }

    /// When one end closes, the other is dropped, so the side behind it learns of that too.
    fn start(
        self: &Arc<Self>,
        from: impl Read + Send + 'static,
        to: impl Write + Send + 'static,
    ) -> JoinHandle<()> {
        let pump = Arc::clone(self);
        spawn_blocking(move || pump.run(from, to))
    }

    fn run(&self, mut from: impl Read, mut to: impl Write) {
        let mut lines = Lines::new(MESSAGE_BYTES.get());
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let chunk = match from.read(&mut buffer) {
                Ok(length @ 1..) => &buffer[..length],
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                _ => break,
            };
            self.is_writing.store(true, Ordering::Relaxed);
            lines.push(chunk);
            self.tell_lines(&mut lines);
            if to.write_all(chunk).and_then(|()| to.flush()).is_err() {
                return;
            }
            self.chunks.fetch_add(1, Ordering::Relaxed);
            self.is_writing.store(false, Ordering::Relaxed);
        }
        if let Some(last) = lines.finish() {
            self.listener
                .tell_bytes(&Route::default(), self.sender, &last);
        }
        self.has_reached_end.store(true, Ordering::Relaxed);
    }

    /// A line past the limit on size passes unheard.
    fn tell_lines(&self, lines: &mut Lines) {
        while let Ok(Some(line)) = lines.next() {
            self.listener
                .tell_bytes(&Route::default(), self.sender, &line);
        }
    }

    /// Waits for the end of the stream or for silence, however slowly the client reads.
    async fn run_dry(&self, task: &mut JoinHandle<()>) {
        loop {
            let chunks = self.chunks.load(Ordering::Relaxed);
            if tokio::time::timeout(LAST_WORDS, &mut *task).await.is_ok() {
                return;
            }
            let is_writing = self.is_writing.load(Ordering::Relaxed);
            if !is_writing && chunks == self.chunks.load(Ordering::Relaxed) {
                return;
            }
        }
    }
}

/// The number of each signal that comes.
#[cfg(unix)]
fn signals() -> mpsc::UnboundedReceiver<i32> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    let (sender, receiver) = mpsc::unbounded_channel();
    for number in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2] {
        if let Ok(mut stream) = tokio::signal::unix::signal(number.into()) {
            let sender = sender.clone();
            tokio::spawn(async move {
                while stream.recv().await.is_some() && sender.send(number).is_ok() {}
            });
        }
    }
    receiver
}

/// Ctrl-C, which would otherwise end this process before it has written its file.
#[cfg(not(unix))]
fn signals() -> mpsc::UnboundedReceiver<i32> {
    let (sender, receiver) = mpsc::unbounded_channel();
    let number = signal_hook::consts::SIGINT;
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() && sender.send(number).is_ok() {}
    });
    receiver
}

#[cfg(unix)]
fn pass_on(signal: i32, server: &mut Child) {
    use nix::sys::signal::{Signal, kill};
    if let Some(Ok(id)) = server.id().map(i32::try_from) {
        let _ = kill(
            nix::unistd::Pid::from_raw(id),
            Signal::try_from(signal).ok(),
        );
    }
}

#[cfg(not(unix))]
fn pass_on(_signal: i32, server: &mut Child) {
    let _ = server.start_kill();
}

/// The server's exit code. If a signal ended it, the same signal ends this process here.
pub(crate) fn end_as(server: ExitStatus) -> ExitCode {
    let code = server.code();
    #[cfg(unix)]
    let code = code.or_else(|| {
        let signal = std::os::unix::process::ExitStatusExt::signal(&server)?;
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        Some(SIGNALLED + signal)
    });
    let code = code.and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}
