//! A stdio server that is only a pipe to a port of the harness.
//!
//! A client starts its stdio servers by itself. To be one of them, the harness gives it a program
//! that starts the harness once more, as `mcp-conform --relay-to PORT`.

use crate::base::blocking::Blocking;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::path::{Path, PathBuf};

const FLAG: &str = "--relay-to";
const CHUNK_BYTES: usize = 1 << 16;

/// Writes that program into `folder`, and gives its path.
pub(crate) fn write_program(folder: &Path, port: u16) -> io::Result<PathBuf> {
    let harness = std::env::current_exe()?;
    let harness = harness.to_string_lossy();
    if cfg!(windows) {
        let path = folder.join("upstream.cmd");
        std::fs::write(&path, format!("@\"{harness}\" {FLAG} {port}\r\n"))?;
        return Ok(path);
    }
    let path = folder.join("upstream");
    let harness = shlex::try_quote(&harness).map_err(io::Error::other)?;
    std::fs::write(&path, format!("#!/bin/sh\nexec {harness} {FLAG} {port}\n"))?;
    #[cfg(unix)]
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(path)
}

/// The port, if this process was started by that program.
pub(crate) fn wanted_port() -> Option<u16> {
    let mut words = std::env::args_os().skip(1);
    if words.next()? != FLAG {
        return None;
    }
    words.next()?.to_str()?.parse().ok()
}

/// Passes stdin to the port and its answers to stdout, until the harness closes the connection.
pub(crate) fn run(port: u16) -> io::Result<()> {
    let incoming = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    incoming.set_nodelay(true)?;
    let outgoing = incoming.try_clone()?;
    std::thread::spawn(move || {
        // Either way of ending means that no more will be sent.
        let _ = pass(Blocking(io::stdin()), &outgoing);
        let _ = outgoing.shutdown(Shutdown::Write);
    });
    pass(&incoming, Blocking(io::stdout()))
}

fn pass(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let length = from.read(&mut chunk)?;
        if length == 0 {
            return Ok(());
        }
        to.write_all(&chunk[..length])?;
        to.flush()?;
    }
}
