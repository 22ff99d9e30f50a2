//! The scratch folders and the environment in which a client runs.

use super::stand_in::StandIn;
use crate::base::json::Json;
use crate::case::recipe::{self, Recipe, RecipeVariable};
use crate::case::template;
use crate::talk::wire::{Launch, relay};
use std::path::{Path, PathBuf};
use std::{env, fs, io};
use tempfile::TempDir;

const DUMMY_KEY: &str = "dummy-key-of-mcp-conform";
const WORK_FOLDER: &str = "work";

/// Variables that name a folder, with its path in the home.
const FOLDERS: [(&str, &str); 12] = [
    ("HOME", ""),
    ("USERPROFILE", ""),
    ("PWD", WORK_FOLDER),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
    ("APPDATA", "AppData/Roaming"),
    ("LOCALAPPDATA", "AppData/Local"),
    ("TMPDIR", "tmp"),
    ("TEMP", "tmp"),
    ("TMP", "tmp"),
];
const FIXED: [(&str, &str); 6] = [
    ("LANG", "C.UTF-8"),
    ("NO_COLOR", "1"),
    ("DO_NOT_TRACK", "1"),
    ("OTEL_SDK_DISABLED", "true"),
    ("NO_PROXY", "127.0.0.1,localhost"),
    ("no_proxy", "127.0.0.1,localhost"),
];
/// These lead to the scripted model, which passes nothing on.
const PROXIES: [&str; 2] = ["HTTPS_PROXY", "https_proxy"];
/// Windows starts no program without them.
const KEPT_ON_WINDOWS: [&str; 3] = ["SystemRoot", "ComSpec", "PATHEXT"];

/// Its folders are removed when it is dropped.
pub(super) struct Sandbox {
    _root: TempDir,
    home: PathBuf,
    recipe_folder: PathBuf,
    upstream: PathBuf,
    upstream_url: String,
    model_url: String,
}

impl Sandbox {
    pub fn new(recipe: &Recipe, model_url: &str, stand_in: &StandIn) -> io::Result<Self> {
        let root = tempfile::Builder::new().prefix("mcp-conform-").tempdir()?;
        let path = std::path::absolute(root.path())?;
        let sandbox = Self {
            home: path.join("home"),
            recipe_folder: match &recipe.folder {
                Some(folder) => folder.clone(),
                None => unpack_drivers(&path)?,
            },
            upstream: relay::write_program(&path, stand_in.relay_port)?,
            upstream_url: stand_in.url.clone(),
            model_url: model_url.to_owned(),
            _root: root,
        };
        sandbox.furnish(recipe)?;
        Ok(sandbox)
    }

    fn furnish(&self, recipe: &Recipe) -> io::Result<()> {
        for (_, folder) in FOLDERS {
            fs::create_dir_all(self.home.join(folder))?;
        }
        // Clients look for settings and keys in each folder above theirs. These end that search.
        let work = self.home.join(WORK_FOLDER);
        fs::create_dir(work.join(".git"))?;
        fs::write(work.join(".env"), "")?;
        for (name, content) in &recipe.files {
            let path = self.home.join(name);
            let text = match template::expand(content, &|name| self.value_of(name)) {
                Ok(Json::String(text)) => text,
                Ok(value) if path.extension().is_some_and(|ending| ending == "toml") => {
                    toml::to_string(&value.to_serde()).map_err(io::Error::other)?
                }
                Ok(value) => value.pretty(),
                Err(problem) => return Err(io::Error::other(problem)),
            };
            fs::create_dir_all(path.parent().unwrap_or(&self.home))?;
            fs::write(path, text)?;
        }
        Ok(())
    }

    /// Its `env` is the whole environment.
    pub fn launch(&self, recipe: &Recipe, command: &[String]) -> Result<Launch, String> {
        let mut words = command.iter().map(|word| self.expand(word));
        let mut env = self.environment();
        for (name, value) in &recipe.env {
            env.push((name.clone(), self.expand(value)?));
        }
        Ok(Launch {
            program: words.next().transpose()?.unwrap_or_default(),
            arguments: words.collect::<Result<_, _>>()?,
            env,
            cwd: Some(self.home.join(WORK_FOLDER)),
        })
    }

    fn environment(&self) -> Vec<(String, String)> {
        let mut variables = vec![("PATH", search_path())];
        for (name, folder) in FOLDERS {
            let path: PathBuf = self.home.join(folder).components().collect();
            variables.push((name, text_of(&path)));
        }
        variables.extend(FIXED.map(|(name, value)| (name, value.to_owned())));
        variables.extend(PROXIES.map(|name| (name, self.model_url.clone())));
        if cfg!(windows) {
            let kept = KEPT_ON_WINDOWS.into_iter();
            variables.extend(kept.filter_map(|name| Some((name, env::var(name).ok()?))));
        }
        let variables = variables.into_iter();
        variables
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    fn expand(&self, text: &str) -> Result<String, String> {
        template::expand_text(text, &|name| self.value_of(name))
    }

    fn value_of(&self, name: &str) -> Result<Json, String> {
        let variable = name
            .parse()
            .map_err(|_| format!("unknown variable `{name}`"))?;
        let value = match variable {
            RecipeVariable::Upstream => text_of(&self.upstream),
            RecipeVariable::UpstreamUrl => self.upstream_url.clone(),
            RecipeVariable::ModelUrl => self.model_url.clone(),
            RecipeVariable::ModelKey => DUMMY_KEY.to_owned(),
            RecipeVariable::Home => text_of(&self.home),
            RecipeVariable::Recipe => text_of(&self.recipe_folder),
            RecipeVariable::Project => {
                text_of(&env::current_dir().map_err(|error| error.to_string())?)
            }
        };
        Ok(value.into())
    }
}

fn unpack_drivers(root: &Path) -> io::Result<PathBuf> {
    let folder = root.join("drivers");
    fs::create_dir(&folder)?;
    for (name, content) in recipe::builtin_drivers() {
        fs::write(folder.join(name), content)?;
    }
    Ok(folder)
}

/// The harness's own `PATH`. An entry such as `node_modules/.bin` must hold in another folder too.
fn search_path() -> String {
    let own = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&own).filter_map(|folder| std::path::absolute(folder).ok());
    let joined = env::join_paths(folders).unwrap_or_else(|_| own.clone());
    joined.to_string_lossy().into_owned()
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
