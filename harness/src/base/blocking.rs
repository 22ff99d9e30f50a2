//! Reading and writing a stream that was handed to this process in non-blocking mode.
//!
//! A parent in Node or Python may leave our stdin or stdout so. A full pipe then gives an error in
//! place of a wait. The mode is shared with that parent, so it is not ours to change.

use std::io::{self, Read, Write};

/// Waits wherever the stream inside would have had to.
pub(crate) struct Blocking<Stream>(pub Stream);

#[derive(Clone, Copy)]
enum Need {
    Input,
    Room,
}

impl<Stream: Read + Handle> Read for Blocking<Stream> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(Need::Input, |stream| stream.read(buffer))
    }
}

impl<Stream: Write + Handle> Write for Blocking<Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(Need::Room, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.when_ready(Need::Room, Write::flush)
    }
}

impl<Stream: Handle> Blocking<Stream> {
    fn when_ready<T>(
        &mut self,
        need: Need,
        mut attempt: impl FnMut(&mut Stream) -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => wait(&self.0, need)?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }
}

#[cfg(unix)]
use std::os::fd::AsFd as Handle;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Handle;

#[cfg(unix)]
pub(crate) fn is_non_blocking(stream: impl Handle) -> bool {
    rustix::fs::fcntl_getfl(stream).is_ok_and(|flags| flags.contains(rustix::fs::OFlags::NONBLOCK))
}

#[cfg(unix)]
fn wait(stream: &impl Handle, need: Need) -> io::Result<()> {
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    let events = match need {
        Need::Input => PollFlags::POLLIN,
        Need::Room => PollFlags::POLLOUT,
    };
    match poll(
        &mut [PollFd::new(stream.as_fd(), events)],
        PollTimeout::NONE,
    ) {
        Ok(_) | Err(nix::errno::Errno::EINTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// Windows has no such mode for a process's streams.
#[cfg(windows)]
fn wait(_stream: &impl Handle, _need: Need) -> io::Result<()> {
    Err(io::ErrorKind::WouldBlock.into())
}
