//! The processes that a server has started, wherever they have gone since.
//!
//! A child can leave the server's process group, and when its parent ends nothing leads from the
//! server to it. So the server gets a mark in its environment, which its children inherit. One
//! that was given another environment is known by its parent, or by writing to the server's stderr.
//!
//! All this is read from /proc. On a system without it, no process is found.

use std::collections::HashSet;
use std::fs;
use std::io::Read as _;
use std::path::PathBuf;

pub(super) const MARK_VARIABLE: &str = "MCP_CONFORM_PROCESS";
/// A process may start another while it is being ended.
const MOST_SEARCHES: usize = 10;
/// In /proc/ID/stat, counted from the field after the program's name.
const START_TIME_FIELD: usize = 19;
/// Enough to reach that field.
const STAT_BYTES: usize = 1024;

/// The system gives an id out again, so the time of the start is a part of a process's name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Member {
    id: u32,
    started: u64,
}

pub(super) struct ProcessFamily {
    server: Option<Member>,
    /// As it stands in the environment: `NAME=VALUE`.
    mark: String,
    /// Such as `pipe:[4711]`.
    stderr_pipe: Option<PathBuf>,
    remembered: Vec<Member>,
    /// What is older than the server cannot come from it. It is noted while the server starts, so
    /// that ending the server takes less time.
    older: HashSet<Listed>,
}

/// A process as /proc lists it. Another one with the same id gets another inode.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Listed {
    id: u32,
    inode: u64,
}

/// A value for [`MARK_VARIABLE`] that no other server has.
pub(super) fn new_mark() -> String {
    format!("{}-{:016x}", std::process::id(), fastrand::u64(..))
}

impl ProcessFamily {
    pub fn new(server: Option<u32>, mark: &str, stderr_pipe: Option<PathBuf>) -> Self {
        let server = match server {
            Some(id) if proc_uses_our_ids() => Member::with_id(id),
            _ => None,
        };
        let older = server.into_iter().flat_map(|server| {
            all_processes().filter(move |listed| {
                Member::with_id(listed.id).is_some_and(|other| other.started < server.started)
            })
        });
        Self {
            server,
            older: older.collect(),
            mark: format!("{MARK_VARIABLE}={mark}"),
            stderr_pipe,
            remembered: Vec::new(),
        }
    }

    /// Notes the server's descendants while it is still there to lead to them.
    pub fn remember_descendants(&mut self) {
        self.remembered = with_descendants(Vec::from_iter(self.server));
    }

    pub fn kill(&self) {
        let mut killed = HashSet::new();
        for _ in 0..MOST_SEARCHES {
            let mut members = self.members();
            members.retain(|member| killed.insert(*member));
            if members.is_empty() {
                return;
            }
            for member in members {
                member.kill();
            }
        }
    }

    fn members(&self) -> Vec<Member> {
        let Some(server) = self.server else {
            return Vec::new();
        };
        let mut members = self.remembered.clone();
        members.push(server);
        let unknown = all_processes().filter(|listed| !self.older.contains(listed));
        for process in unknown.filter_map(|listed| Member::with_id(listed.id)) {
            if process.started >= server.started && self.is_marked(process) {
                members.push(process);
            }
        }
        with_descendants(members)
    }

    fn is_marked(&self, process: Member) -> bool {
        let id = process.id;
        if let Ok(stderr) = fs::read_link(format!("/proc/{id}/fd/2"))
            && self.stderr_pipe.as_ref() == Some(&stderr)
        {
            return true;
        }
        let environment = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
        let mut variables = environment.split(|byte| *byte == 0);
        variables.any(|variable| variable == self.mark.as_bytes())
    }
}

impl Member {
    fn with_id(id: u32) -> Option<Self> {
        // One read, since this is done for every process on the machine.
        let mut stat = [0; STAT_BYTES];
        let length = fs::File::open(format!("/proc/{id}/stat"))
            .ok()?
            .read(&mut stat)
            .ok()?;
        let stat = String::from_utf8_lossy(&stat[..length]);
        let (_id_and_name, fields) = stat.rsplit_once(')')?;
        let started = fields.split_whitespace().nth(START_TIME_FIELD)?;
        Some(Self {
            id,
            started: started.parse().ok()?,
        })
    }

    fn exists(self) -> bool {
        Self::with_id(self.id) == Some(self)
    }

    fn children(self) -> Vec<Self> {
        let Ok(threads) = fs::read_dir(format!("/proc/{}/task", self.id)) else {
            return Vec::new();
        };
        let mut children = Vec::new();
        for thread in threads.flatten() {
            let listed = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            let ids = listed.split_whitespace().filter_map(|id| id.parse().ok());
            children.extend(ids.filter_map(Self::with_id));
        }
        children
    }

    fn kill(self) {
        #[cfg(unix)]
        if let Ok(id) = i32::try_from(self.id) {
            use nix::sys::signal::{SIGKILL, kill};
            let _ = kill(nix::unistd::Pid::from_raw(id), SIGKILL);
        }
    }
}

/// A container may show the /proc of its host, where the same id is another process.
fn proc_uses_our_ids() -> bool {
    let own_id = std::process::id().to_string();
    fs::read_link("/proc/self").is_ok_and(|id| id.as_os_str() == own_id.as_str())
}

#[cfg(unix)]
fn all_processes() -> impl Iterator<Item = Listed> {
    use std::os::unix::fs::DirEntryExt as _;

    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        Some(Listed {
            id: entry.file_name().to_str()?.parse().ok()?,
            inode: entry.ino(),
        })
    })
}

#[cfg(not(unix))]
fn all_processes() -> impl Iterator<Item = Listed> {
    std::iter::empty()
}

/// Those of `waiting` that still exist, and all below them.
fn with_descendants(mut waiting: Vec<Member>) -> Vec<Member> {
    let mut found = HashSet::new();
    while let Some(member) = waiting.pop() {
        if member.exists() && found.insert(member) {
            waiting.extend(member.children());
        }
    }
    Vec::from_iter(found)
}

/// What /proc calls the pipe, at either of its ends.
#[cfg(unix)]
pub(super) fn pipe_name(pipe: &impl std::os::fd::AsRawFd) -> Option<PathBuf> {
    fs::read_link(format!("/proc/self/fd/{}", pipe.as_raw_fd())).ok()
}

#[cfg(not(unix))]
pub(super) fn pipe_name<T>(_pipe: &T) -> Option<PathBuf> {
    None
}
