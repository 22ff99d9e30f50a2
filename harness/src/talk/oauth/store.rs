//! The sign-ins that `login` has saved: one file for each server, which only its owner can read.

use super::client::Client;
use super::tokens::{Tokens, is_fit_to_send};
use super::web::{bare, hide};
use crate::base::error::{Error, Place, Result};
use crate::base::files::Source;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

const VERSION: u64 = 1;
const FOLDER_VARIABLE: &str = "MCP_CONFORM_SIGN_INS";
const DIGEST_BYTES: usize = 16;
const LOCK_RETRY: Duration = Duration::from_millis(20);
const MOST_LOCK_TRIES: usize = 6000;

/// This is a stored format: every later release must read it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Saved {
    pub issuer: String,
    /// The refresh token goes there and nowhere else, whatever the server's metadata says later.
    pub token_endpoint: String,
    pub resource: String,
    /// What was asked for.
    pub scope: String,
    pub client: Client,
    pub tokens: Tokens,
}

#[derive(Serialize, Deserialize)]
struct SavedFile {
    version: u64,
    server: String,
    #[serde(flatten)]
    saved: Saved,
}

/// The place of one server's sign-in, which need not exist.
#[derive(Clone)]
pub(crate) struct Store {
    pub path: PathBuf,
    /// Without its query, which may hold a key. The file's name depends on that too.
    server: String,
}

impl Store {
    /// None if this user has no home folder.
    pub fn for_server(server: &Url) -> Option<Self> {
        Some(Self::in_folder(&folder()?, server))
    }

    fn in_folder(folder: &Path, server: &Url) -> Self {
        let mut address = server.clone();
        address.set_fragment(None);
        let digest = Sha256::digest(address.as_str());
        let digits: Vec<_> = digest[..DIGEST_BYTES]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let host = server
            .host_str()
            .unwrap_or_default()
            .replace([':', '[', ']'], "-");
        let host: String = host.chars().take(100).collect();
        Self {
            path: folder.join(format!("{host}-{}.json", digits.concat())),
            server: bare(server).into(),
        }
    }

    pub(super) fn load(&self) -> Result<Option<Saved>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let saved = self.read().map_err(|problem| {
            let error = Error::input(problem).at(Place::file(&self.path));
            error.with_fix("the `login` command writes it anew")
        })?;
        let Saved { client, tokens, .. } = &saved;
        hide("access_token", &tokens.access_token);
        hide(
            "refresh_token",
            tokens.refresh_token.as_deref().unwrap_or_default(),
        );
        hide(
            "client_secret",
            client.secret.as_deref().unwrap_or_default(),
        );
        // A copy may have been made with other permissions. One that is not ours stays as it is.
        let _ = restrict(&self.path, 0o600);
        Ok(Some(saved))
    }

    /// No error quotes the file, since any part of it may be a secret.
    fn read(&self) -> Result<Saved, String> {
        let source = Source::read(&self.path).map_err(|error| error.problem().to_owned())?;
        let value: Value = serde_json::from_str(&source.text)
            .map_err(|error| format!("the saved sign-in is no JSON, at line {}", error.line()))?;
        match value["version"].as_u64() {
            Some(VERSION) => {}
            Some(other) => return Err(format!("this release reads format version 1, not {other}")),
            None => return Err("the saved sign-in has no `version`".to_owned()),
        }
        let file: SavedFile =
            serde_json::from_value(value).map_err(|error| match error.to_string() {
                lack if lack.starts_with("missing field") => {
                    format!("the saved sign-in has a {lack}")
                }
                _ => "a field of the saved sign-in has the wrong type".to_owned(),
            })?;
        if file.server != self.server {
            return Err("the saved sign-in is for another server".to_owned());
        }
        if !is_fit_to_send(&file.saved.tokens.access_token) {
            return Err("no header can hold the saved token".to_owned());
        }
        Ok(file.saved)
    }

    pub(super) fn save(&self, saved: Saved) -> Result<()> {
        let file = SavedFile {
            version: VERSION,
            server: self.server.clone(),
            saved,
        };
        self.write(&file)
            .map_err(|error| self.cannot("write", &error))
    }

    /// A temporary file is private from the start, and takes the old one's place in one step.
    fn write(&self, file: &SavedFile) -> io::Result<()> {
        let mut staged = tempfile::NamedTempFile::new_in(self.make_folder()?)?;
        serde_json::to_writer_pretty(&mut staged, file)?;
        staged.write_all(b"\n")?;
        staged.as_file().sync_all()?;
        staged
            .persist(&self.path)
            .map_err(|failure| failure.error)?;
        Ok(())
    }

    fn make_folder(&self) -> io::Result<&Path> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        if !folder.exists() {
            fs::create_dir_all(folder)?;
            restrict(folder, 0o700)?;
        }
        Ok(folder)
    }

    /// Keeps other runs from spending the same refresh token, until the file is dropped. It also
    /// shows that a new token can be saved, before the old one is spent.
    pub(super) async fn lock(&self) -> Result<File> {
        let open = || {
            tempfile::tempfile_in(self.make_folder()?)?;
            let path = self.path.with_extension("lock");
            let file = File::create(&path)?;
            restrict(&path, 0o600).map(|()| file)
        };
        let file = open().map_err(|error| self.cannot("write", &error))?;
        for _ in 0..MOST_LOCK_TRIES {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_RETRY).await,
                // Some file systems have no locks.
                Ok(()) | Err(TryLockError::Error(_)) => return Ok(file),
            }
        }
        Err(self.cannot("write", &io::Error::other("another run keeps it locked")))
    }

    /// Whether there was one.
    pub fn forget(&self) -> Result<bool> {
        let _ = fs::remove_file(self.path.with_extension("lock"));
        match fs::remove_file(&self.path) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(self.cannot("remove", &error)),
        }
    }

    fn cannot(&self, verb: &str, error: &io::Error) -> Error {
        Error::cannot(format!("{verb} {}", self.path.display()), error)
    }
}

fn folder() -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    if let Some(folder) = variable(FOLDER_VARIABLE) {
        return Some(folder);
    }
    let state = variable(if cfg!(windows) {
        "LOCALAPPDATA"
    } else {
        "XDG_STATE_HOME"
    });
    let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?;
    Some(state.join("mcp-conform").join("sign-ins"))
}

#[cfg(unix)]
fn restrict(path: &Path, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt as _;
    if fs::metadata(path)?.permissions().mode() & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

/// On Windows a file has the rights of its folder, and the user's profile is private.
#[cfg(not(unix))]
fn restrict(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: &str = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/harness/tests/formats/v1-sign-in"
    );

    fn copy_of_sample(folder: &Path) -> (Store, String) {
        let store = Store::in_folder(folder, &Url::parse("https://shop.example/mcp").unwrap());
        let sample = Path::new(SAMPLES).join(store.path.file_name().unwrap());
        let text = fs::read_to_string(sample).unwrap();
        fs::write(&store.path, &text).unwrap();
        (store, text)
    }

    #[test]
    fn a_sign_in_of_version_1_is_found_and_read_whole() {
        let folder = tempfile::tempdir().unwrap();
        let (store, text) = copy_of_sample(folder.path());
        store.save(store.load().unwrap().unwrap()).unwrap();
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        assert_eq!(
            parse(&fs::read_to_string(&store.path).unwrap()),
            parse(&text)
        );
    }

    #[test]
    fn a_bad_file_is_named_and_never_quoted() {
        let folder = tempfile::tempdir().unwrap();
        let (store, text) = copy_of_sample(folder.path());
        for (old, new, problem) in [
            ("\"version\": 1", "\"version\": 2", "version 1, not 2"),
            (
                "\"access_token\"",
                "\"token\"",
                "missing field `access_token`",
            ),
            ("3600.0", "\"quokka\"", "wrong type"),
            ("3600.0", "quokka", "no JSON, at line"),
            (
                "\"server\": \"https://shop",
                "\"server\": \"https://quokka",
                "another server",
            ),
        ] {
            fs::write(&store.path, text.replace(old, new)).unwrap();
            let message = store.load().err().unwrap().to_string();
            assert!(
                message.contains(problem) && !message.contains("quokka"),
                "{message}"
            );
        }
    }

    #[test]
    fn each_address_has_a_file_of_its_own() {
        let addresses = [
            "https://a.example/mcp",
            "https://a.example/mcp?team=2",
            "https://a.example/b",
            "https://a.example:1/mcp",
            "http://a.example/mcp",
        ];
        let paths =
            addresses.map(|url| Store::in_folder(Path::new(""), &Url::parse(url).unwrap()).path);
        assert_eq!(
            std::collections::HashSet::from(paths).len(),
            addresses.len()
        );
    }
}
