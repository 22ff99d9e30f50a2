//! The command that starts a server. No shell is involved.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub(crate) struct Launch {
    pub program: String,
    pub arguments: Vec<String>,
    /// On top of the harness's own environment.
    pub env: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
}

impl Launch {
    /// The program as the system needs it named.
    pub fn locate(&self) -> PathBuf {
        let program = Path::new(&self.program);
        let found = if cfg!(windows) && program.extension().is_none() {
            with_windows_ending(program)
        } else {
            None
        };
        found
            .or_else(|| self.relative_to_cwd(program))
            .unwrap_or_else(|| program.to_owned())
    }

    /// A path such as `./server` counts from `--cwd`, as after `cd`, or else from here.
    fn relative_to_cwd(&self, program: &Path) -> Option<PathBuf> {
        let cwd = self.cwd.as_ref()?;
        let is_bare_name = program.components().count() <= 1;
        if is_bare_name {
            return None;
        }
        let candidates = [cwd.join(program), program.to_owned()];
        let found = candidates.into_iter().find(|path| path.is_file())?;
        std::path::absolute(found).ok()
    }

    /// Why it did not start, for the user.
    pub fn explain(&self, error: &io::Error) -> String {
        let cause = if error.kind() != io::ErrorKind::NotFound {
            &error.to_string()
        } else if self.program.contains(' ') {
            "command not found. No shell is involved, so give the program and each argument as \
             separate words"
        } else if Path::new(&self.program).is_file() {
            "it is not on PATH (write ./ before a file in this folder), or its interpreter is \
             missing"
        } else {
            "command not found"
        };
        format!("cannot start `{}`: {cause}", self.program)
    }
}

/// Windows finds `npx.cmd` only by its full name.
fn with_windows_ending(program: &Path) -> Option<PathBuf> {
    for folder in std::env::split_paths(&std::env::var_os("PATH")?) {
        for ending in ["exe", "cmd", "bat"] {
            let path = folder.join(program).with_extension(ending);
            if path.is_file() {
                return Some(path);
            }
        }
    }
    None
}
