//! The command that starts a server. No shell is involved.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// `PATHEXT` also lists such endings as `.js`, which only a shell can start.
const STARTABLE_ON_WINDOWS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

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
        let found = if cfg!(windows) {
            self.with_windows_ending(program)
        } else {
            None
        };
        found
            .or_else(|| self.relative_to_cwd(program))
            .unwrap_or_else(|| program.to_owned())
    }

    /// Windows starts `npx.cmd` only by its full name. The file `npx` beside it is a Unix script.
    fn with_windows_ending(&self, program: &Path) -> Option<PathBuf> {
        let known = self.variable("PATHEXT").unwrap_or_default();
        let known = known.to_string_lossy().to_lowercase();
        let mut endings: Vec<&str> = known.split(';').collect();
        endings.retain(|ending| STARTABLE_ON_WINDOWS.contains(ending));
        if endings.is_empty() {
            endings = STARTABLE_ON_WINDOWS.to_vec();
        }
        let name = self.program.to_lowercase();
        if STARTABLE_ON_WINDOWS.iter().any(|own| name.ends_with(own)) {
            endings = vec![""];
        }
        let folders: Vec<PathBuf> = if is_bare_name(program) {
            std::env::split_paths(&self.variable("PATH")?).collect()
        } else {
            self.cwd.iter().cloned().chain([PathBuf::new()]).collect()
        };
        let mut candidates = folders.iter().flat_map(|folder| {
            let names = endings.iter();
            names.map(move |ending| folder.join(format!("{}{ending}", self.program)))
        });
        std::path::absolute(candidates.find(|path| path.is_file())?).ok()
    }

    /// As the server will see it on Windows, where letter case does not count in a name.
    fn variable(&self, name: &str) -> Option<OsString> {
        let mut given = self.env.iter();
        match given.rfind(|(own, _)| own.eq_ignore_ascii_case(name)) {
            Some((_, value)) => Some(value.into()),
            None => std::env::var_os(name),
        }
    }

    /// A path such as `./server` counts from `--cwd`, as after `cd`, or else from here.
    fn relative_to_cwd(&self, program: &Path) -> Option<PathBuf> {
        let cwd = self.cwd.as_ref()?;
        if is_bare_name(program) {
            return None;
        }
        let candidates = [cwd.join(program), program.to_owned()];
        let found = candidates.into_iter().find(|path| path.is_file())?;
        std::path::absolute(found).ok()
    }

    /// Why it did not start, for the user.
    pub fn explain(&self, error: &io::Error) -> String {
        let is_file = Path::new(&self.program).is_file();
        let cause = if error.kind() != io::ErrorKind::NotFound {
            &error.to_string()
        } else if is_file && !is_bare_name(Path::new(&self.program)) {
            "the interpreter that its first line names is missing"
        } else if self.program.contains(' ') {
            "command not found. No shell is involved, so give the program and each argument as \
             separate words"
        } else if self.program.starts_with("http://") || self.program.starts_with("https://") {
            "command not found. Give an address with --url"
        } else if self.program.contains('=') {
            "command not found. No shell is involved, so set a variable with --env"
        } else if is_file {
            "it is not on PATH (write ./ before a file in this folder), or its interpreter is \
             missing"
        } else {
            "command not found"
        };
        format!("cannot start `{}`: {cause}", self.program)
    }
}

fn is_bare_name(program: &Path) -> bool {
    program.components().count() <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_is_not_found_gets_advice_that_fits() {
        for (program, advice) in [
            ("./Cargo.toml", ": the interpreter"),
            ("Cargo.toml", "write ./"),
            ("http://localhost/mcp?a=b", "--url"),
            ("KEY=a", "--env"),
        ] {
            let launch = Launch {
                program: program.to_owned(),
                ..Launch::default()
            };
            let said = launch.explain(&io::ErrorKind::NotFound.into());
            assert!(said.contains(advice), "{said}");
        }
    }

    #[test]
    fn windows_finds_a_program_through_pathext() {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path().join("bin");
        std::fs::create_dir(&bin).unwrap();
        for name in ["npx", "npx.js", "npx.cmd", "uv.cmd", "uv.exe", "py3.12.exe"] {
            std::fs::write(bin.join(name), "").unwrap();
        }
        let found = |program: &str, endings: &str| {
            let launch = Launch {
                program: program.to_owned(),
                env: vec![
                    ("Path".to_owned(), bin.display().to_string()),
                    ("PATHEXT".to_owned(), endings.to_owned()),
                ],
                cwd: Some(folder.path().to_owned()),
                ..Launch::default()
            };
            launch.with_windows_ending(Path::new(program))
        };
        let usual = ".COM;.EXE;.BAT;.JS;.CMD";
        assert_eq!(found("npx", usual), Some(bin.join("npx.cmd")));
        assert_eq!(found("npx.cmd", usual), Some(bin.join("npx.cmd")));
        assert_eq!(found("bin/npx", usual), Some(bin.join("npx.cmd")));
        assert_eq!(found("py3.12", usual), Some(bin.join("py3.12.exe")));
        assert_eq!(found("uv", usual), Some(bin.join("uv.exe")));
        assert_eq!(found("uv", ".CMD;.EXE"), Some(bin.join("uv.cmd")));
        assert_eq!(found("npx", ""), Some(bin.join("npx.cmd")));
        assert_eq!(found("npx", ".EXE"), None);
    }
}
