//! Lines over a pair of byte streams.

use super::alertness::Alertness;
use super::event::Event;
use super::framing::Lines;
use super::launch::Launch;
use super::pieces;
use super::process::{Ending, Exit, LAST_WORDS, Process};
use crate::base::limits::MESSAGE_BYTES;
use futures_util::future::{BoxFuture, FutureExt as _};
use std::collections::VecDeque;
use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncReadExt as _, AsyncWrite, AsyncWriteExt as _, DuplexStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

const CHUNK_BYTES: usize = 64 << 10;
/// After the server exits, a child that kept its stdout gets this long to say something.
const ORPHANED_OUTPUT: Duration = Duration::from_millis(500);

/// Starts a server on its input and output, and gives its exit status.
pub(crate) type InProcess =
    Arc<dyn Fn(DuplexStream, DuplexStream) -> BoxFuture<'static, i32> + Send + Sync>;

/// Whether the server has read what was sent to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputState {
    AllRead,
    Unread,
    /// The system cannot tell.
    Unknown,
}

/// Writing happens while reading is awaited, so that a server which stops reading blocks nothing.
pub(crate) struct Stdio {
    program: Program,
    input: Input,
    output: Output,
    alertness: Alertness,
}

enum Program {
    Process {
        process: Box<Process>,
        /// Set once it has exited: when to stop waiting for the end of its stdout.
        silent_after: Option<Instant>,
    },
    Task(JoinSet<i32>),
}

/// The server's stdin.
struct Input {
    /// None once it is closed.
    writer: Option<Box<dyn AsyncWrite + Unpin>>,
    /// A second handle on the same pipe, to ask the system how much of it is unread.
    #[cfg(unix)]
    pipe: Option<std::os::fd::OwnedFd>,
    unwritten: VecDeque<u8>,
    /// The offsets into `unwritten` at which writing pauses, in order.
    cuts: VecDeque<usize>,
    paused_until: Option<Instant>,
}

/// The server's stdout.
struct Output {
    reader: Box<dyn AsyncRead + Unpin>,
    /// A second handle on the same pipe, which does not block either.
    #[cfg(unix)]
    pipe: Option<std::os::fd::OwnedFd>,
    lines: Lines,
    chunk: Vec<u8>,
}

impl Stdio {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        Self::of(Process::start(launch)?)
    }

    pub fn of(mut process: Process) -> Result<Self, String> {
        let (stdin, stdout) = process
            .take_pipes()
            .ok_or("the server's pipes could not be opened")?;
        let input = Input {
            #[cfg(unix)]
            pipe: std::os::fd::AsFd::as_fd(&stdin).try_clone_to_owned().ok(),
            ..Input::new(stdin)
        };
        let output = Output {
            #[cfg(unix)]
            pipe: std::os::fd::AsFd::as_fd(&stdout).try_clone_to_owned().ok(),
            ..Output::new(stdout)
        };
        let program = Program::Process {
            process: Box::new(process),
            silent_after: None,
        };
        Ok(Self {
            program,
            input,
            output,
            alertness: Alertness::default(),
        })
    }

    pub fn in_process(serve: &InProcess) -> Self {
        let (writer, server_input) = tokio::io::duplex(CHUNK_BYTES);
        let (server_output, reader) = tokio::io::duplex(CHUNK_BYTES);
        Self {
            program: Program::Task(JoinSet::from_iter([serve(server_input, server_output)])),
            input: Input::new(writer),
            output: Output::new(reader),
            alertness: Alertness::default(),
        }
    }

    pub fn send(&mut self, line: &[u8]) {
        self.input.unwritten.extend(line);
        self.input.unwritten.push_back(b'\n');
    }

    /// As [`Self::send`], in several writes that the server reads one by one.
    pub fn send_in_pieces(&mut self, line: &[u8]) {
        let start = self.backlog();
        let cuts = pieces::cuts(line).into_iter();
        self.input.cuts.extend(cuts.map(|cut| start + cut));
        self.send(line);
    }

    /// Writes as much as the server has room for.
    pub fn write_at_once(&mut self) {
        self.input.write_some().now_or_never();
    }

    /// Bytes that wait for the server to read on.
    pub fn backlog(&self) -> usize {
        self.input.unwritten.len()
    }

    pub fn input_state(&self) -> InputState {
        let in_pipe = match self.program {
            Program::Task(_) => Some(0),
            Program::Process { .. } => self.input.bytes_in_pipe(),
        };
        match in_pipe {
            Some(0) if self.backlog() == 0 => InputState::AllRead,
            Some(_) => InputState::Unread,
            None => InputState::Unknown,
        }
    }

    /// Safe to cancel: nothing that was read is lost.
    pub async fn next(&mut self) -> Event {
        let (event, alertness) = self.alertness.wait(self.next_event()).await;
        self.alertness = alertness;
        event
    }

    async fn next_event(&mut self) -> Event {
        let poll_until = self.alertness.time_to_poll();
        loop {
            if let Some(event) = self.output.next_line() {
                return event;
            }
            if self.backlog() == 0 && poll_until.is_some_and(|end| self.output.poll_until(end)) {
                continue;
            }
            let is_open = tokio::select! {
                biased;
                () = self.input.write_some() => true,
                length = self.output.read_some() => length > 0,
                () = self.program.gone() => false,
            };
            if !is_open {
                return self.output.unfinished_line().unwrap_or(Event::Closed);
            }
        }
    }

    /// Closes the server's input, and reads on while it gets `patience` to exit by itself.
    pub async fn close(&mut self, patience: Duration, mut take_late: impl FnMut(Event)) -> Ending {
        self.input.flush(patience).await;
        let ending = {
            let mut stop = pin!(self.program.stop(patience, || self.input.close()));
            let mut read = pin!(self.output.read_to_end(&mut take_late));
            tokio::select! {
                ending = &mut stop => {
                    let _ = timeout(LAST_WORDS, read).await;
                    ending
                }
                () = &mut read => stop.await,
            }
        };
        // A line that was cut short by our own signal is not the server's fault.
        if let Some(line) = self.output.unfinished_line()
            && ending.exit.is_some()
        {
            take_late(line);
        }
        ending
    }
}

impl Program {
    /// Returns a little after the process has exited, in case a child of it keeps stdout open.
    async fn gone(&mut self) {
        match self {
            Self::Task(_) => pending().await,
            Self::Process {
                process,
                silent_after,
            } => {
                process.exited().await;
                sleep_until(*silent_after.get_or_insert(Instant::now() + ORPHANED_OUTPUT)).await;
            }
        }
    }

    async fn stop(&mut self, patience: Duration, end_input: impl FnOnce()) -> Ending {
        match self {
            Self::Process { process, .. } => process.stop_after(end_input, patience).await,
            Self::Task(task) => {
                end_input();
                let exit = match timeout(patience, task.join_next()).await {
                    Ok(Some(Ok(code))) => Some(Exit::Task(code)),
                    _ => None,
                };
                task.abort_all();
                Ending {
                    was_gone: false,
                    garbling: None,
                    exit,
                    stderr: String::new(),
                }
            }
        }
    }
}

impl Input {
    fn new(writer: impl AsyncWrite + Unpin + 'static) -> Self {
        Self {
            writer: Some(Box::new(writer)),
            #[cfg(unix)]
            pipe: None,
            unwritten: VecDeque::new(),
            cuts: VecDeque::new(),
            paused_until: None,
        }
    }

    /// Never returns while there is nothing to write.
    async fn write_some(&mut self) {
        self.sit_out_pause().await;
        let Some(writer) = &mut self.writer else {
            return pending().await;
        };
        if self.unwritten.is_empty() {
            return pending().await;
        }
        let mut ready = self.unwritten.as_slices().0;
        if let Some(cut) = self.cuts.front() {
            ready = &ready[..ready.len().min(*cut)];
        }
        match writer.write(ready).await {
            Ok(length @ 1..) => self.note_written(length),
            // The server closed its input. The exit or the timeout that follows reports that.
            _ => {
                self.unwritten.clear();
                self.cuts.clear();
            }
        }
    }

    fn note_written(&mut self, length: usize) {
        self.unwritten.drain(..length);
        for cut in &mut self.cuts {
            *cut -= length;
        }
        if self.cuts.front() == Some(&0) {
            self.cuts.pop_front();
            self.paused_until = Some(Instant::now() + pieces::PAUSE);
        }
    }

    /// Returns once the server has read the last piece. Safe to cancel.
    async fn sit_out_pause(&mut self) {
        while let Some(end) = self.paused_until {
            sleep_until(end).await;
            let is_unread = self.bytes_in_pipe().is_some_and(|bytes| bytes > 0);
            self.paused_until = is_unread.then(|| Instant::now() + pieces::PAUSE);
        }
    }

    async fn flush(&mut self, patience: Duration) {
        if let Some(writer) = &mut self.writer {
            let _ = timeout(patience, writer.write_all(self.unwritten.make_contiguous())).await;
        }
    }

    fn close(&mut self) {
        self.writer = None;
        #[cfg(unix)]
        self.pipe.take();
    }

    #[cfg(target_os = "linux")]
    fn bytes_in_pipe(&self) -> Option<u64> {
        rustix::io::ioctl_fionread(self.pipe.as_ref()?).ok()
    }

    #[cfg(not(target_os = "linux"))]
    fn bytes_in_pipe(&self) -> Option<u64> {
        None
    }
}

impl Output {
    fn new(reader: impl AsyncRead + Unpin + 'static) -> Self {
        Self {
            reader: Box::new(reader),
            #[cfg(unix)]
            pipe: None,
            lines: Lines::new(MESSAGE_BYTES.get()),
            chunk: vec![0; CHUNK_BYTES],
        }
    }

    /// How many bytes came; 0 at the end.
    async fn read_some(&mut self) -> usize {
        let length = self.reader.read(&mut self.chunk).await.unwrap_or(0);
        self.lines.push(&self.chunk[..length]);
        length
    }

    /// Whether some bytes came before `end`. It does not sleep.
    #[cfg(unix)]
    fn poll_until(&mut self, end: std::time::Instant) -> bool {
        while let Some(pipe) = &self.pipe
            && std::time::Instant::now() < end
        {
            if let Ok(length @ 1..) = rustix::io::read(pipe, &mut self.chunk[..]) {
                self.lines.push(&self.chunk[..length]);
                return true;
            }
        }
        false
    }

    #[cfg(not(unix))]
    fn poll_until(&mut self, _end: std::time::Instant) -> bool {
        false
    }

    fn next_line(&mut self) -> Option<Event> {
        match self.lines.next() {
            Ok(line) => Some(Event::Data(line?, None)),
            Err(_) => Some(Event::Oversized),
        }
    }

    fn unfinished_line(&mut self) -> Option<Event> {
        Some(Event::Data(self.lines.finish()?, None))
    }

    async fn read_to_end(&mut self, take: &mut impl FnMut(Event)) {
        loop {
            while let Some(event) = self.next_line() {
                take(event);
            }
            // A flood is always ready, and must not keep the clock from being read.
            tokio::task::yield_now().await;
            if self.read_some().await == 0 {
                return;
            }
        }
    }
}
