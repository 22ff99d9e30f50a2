//! A recipe: how to start one real client between the stand-ins of `--through`.

use super::template;
use crate::base::error::{Error, Result};
use crate::base::files::{Document, Field, Keyed, Source};
use crate::base::json::Json;
use crate::base::text;
use include_dir::{Dir, include_dir};
use std::path::{Component, Path, PathBuf};
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/harness/clients");
const DRIVER_FOLDER: &str = "drivers";
const FILE_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum RecipeKey {
    #[expect(dead_code, reason = "`check_version` reads it")]
    Version,
    Name,
    Title,
    Package,
    Command,
    VersionCommand,
    Env,
    Files,
    Prefix,
    Tools,
}

/// What `${...}` can name in a recipe. The user's environment is not among it, on purpose.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
pub(crate) enum RecipeVariable {
    #[strum(serialize = "upstream")]
    Upstream,
    #[strum(serialize = "upstream.url")]
    UpstreamUrl,
    #[strum(serialize = "model.url")]
    ModelUrl,
    #[strum(serialize = "model.key")]
    ModelKey,
    #[strum(serialize = "home")]
    Home,
    #[strum(serialize = "recipe")]
    Recipe,
    #[strum(serialize = "project")]
    Project,
}

/// How a client's model comes by the server's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ToolAccess {
    /// They are in every request.
    #[default]
    Listed,
    /// They may be held back until the model searches for them.
    Search,
    /// They are JavaScript functions, which the model calls from a script.
    Code,
}

/// Its command, environment and files are templates.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub name: String,
    pub title: String,
    /// What to install.
    pub package: Option<String>,
    pub command: Vec<String>,
    pub version_command: Option<Vec<String>>,
    pub env: Vec<(String, String)>,
    /// By their path in the client's home: a text, or a value to write as JSON.
    pub files: Vec<(PathBuf, Json)>,
    /// What the client puts before the names of the server's tools, if that is known.
    pub prefix: Option<String>,
    pub access: ToolAccess,
    /// Where its file is. A built-in recipe has none.
    pub folder: Option<PathBuf>,
}

impl Recipe {
    /// Each of `wanted` is a built-in name or a file.
    pub fn load_all(wanted: &[String]) -> Result<Vec<Self>> {
        let mut recipes = Vec::<Self>::new();
        for (index, name) in wanted.iter().enumerate() {
            if wanted[..index].contains(name) {
                continue;
            }
            let recipe = Self::load(name)?;
            if recipes.iter().any(|other| other.name == recipe.name) {
                let problem = format!("two clients of --through have the name `{}`", recipe.name);
                return Err(Error::usage(problem).with_fix("give each recipe a `name` of its own"));
            }
            recipes.push(recipe);
        }
        Ok(recipes)
    }

    pub fn load(name: &str) -> Result<Self> {
        if is_path(name) {
            return Self::from_path(Path::new(name));
        }
        let Some(file) = BUILTIN.get_file(format!("{name}.yaml")) else {
            let problem = text::unknown("client", name, builtin_names());
            let fix = "for another client, give the path of a recipe file";
            return Err(Error::usage(problem).with_fix(fix));
        };
        let text = file.contents_utf8().unwrap_or_default();
        let source = Source::embedded(format!("harness/clients/{name}.yaml"), text);
        Self::read(&Document::parse(source)?, None)
    }

    fn from_path(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let whole = std::path::absolute(path)
            .map_err(|error| Error::cannot(format!("find {}", path.display()), error))?;
        Self::read(&document, whole.parent().map(Path::to_owned))
    }

    fn read(document: &Document, folder: Option<PathBuf>) -> Result<Self> {
        let fields = Keyed::read(&document.root())?;
        fields.check_version()?;
        let name = read_name(&fields.required(RecipeKey::Name)?)?;
        let recipe = Self {
            title: fields
                .optional(RecipeKey::Title, Field::string)?
                .unwrap_or_else(|| name.clone()),
            name,
            package: fields.optional(RecipeKey::Package, Field::string)?,
            command: read_command(&fields.required(RecipeKey::Command)?)?,
            version_command: fields.optional(RecipeKey::VersionCommand, read_command)?,
            env: fields.or_default(RecipeKey::Env, |env| env.entries(read_variable))?,
            files: fields.or_default(RecipeKey::Files, |files| files.entries(read_file))?,
            prefix: fields.optional(RecipeKey::Prefix, Field::string)?,
            access: fields.or_default(RecipeKey::Tools, |way| way.variant("way to offer tools"))?,
            folder,
        };
        let has_prefix = recipe.prefix.as_ref().is_some_and(|text| !text.is_empty());
        if recipe.access != ToolAccess::Listed && !has_prefix {
            let problem = "tools that are not listed can be found only by their `prefix`";
            return Err(document.error("/tools", problem));
        }
        check_reaches_stand_ins(document)?;
        Ok(recipe)
    }
}

/// The name and text of each driver that the built-in recipes start.
pub(crate) fn builtin_drivers() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let folder = BUILTIN.get_dir(DRIVER_FOLDER).into_iter();
    folder.flat_map(Dir::files).filter_map(|file| {
        let name = file.path().file_name()?;
        Some((Path::new(name), file.contents()))
    })
}

pub(crate) fn builtin_names() -> impl Iterator<Item = &'static str> {
    BUILTIN
        .files()
        .filter_map(|file| file.path().file_stem()?.to_str())
}

fn is_path(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    FILE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The name becomes a part of case ids.
fn read_name(field: &Field<'_>) -> Result<String> {
    let name = field.string()?;
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    if name.is_empty() || !name.chars().all(is_plain) {
        return Err(field.error("a `name` is made of letters, digits, `-`, `_` and `.`"));
    }
    Ok(name)
}

fn read_command(field: &Field<'_>) -> Result<Vec<String>> {
    if field.value.as_array().is_none() {
        return Err(field.must_be("a list of words, such as [my-client, --prompt, go]"));
    }
    field.one_or_more(|word| read_template(&word))
}

fn read_variable(name: &str, field: Field<'_>) -> Result<(String, String)> {
    if name.is_empty() || name.contains(['=', '\0']) {
        return Err(field.error(format!("`{name}` cannot be the name of a variable")));
    }
    Ok((name.to_owned(), read_template(&field)?))
}

fn read_file(name: &str, field: Field<'_>) -> Result<(PathBuf, Json)> {
    let path = PathBuf::from(name);
    let stays_inside = path
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if !stays_inside || name.starts_with(['~', '$']) || path.file_name().is_none() {
        let problem = format!("`{name}` is no path inside the client's scratch home");
        let fix = "write it from that folder, as in .config/my-client/settings.json";
        return Err(field.error(problem).with_fix(fix));
    }
    check_names(&field)?;
    Ok((path, field.value.clone()))
}

/// A number or a flag is taken as it is written, since commands and variables hold only text.
fn read_template(field: &Field<'_>) -> Result<String> {
    check_names(field)?;
    match field.value {
        Json::Number(_) | Json::Bool(_) => Ok(field.value.compact()),
        _ => field.string(),
    }
}

fn check_names(field: &Field<'_>) -> Result<()> {
    let known = RecipeVariable::VARIANTS;
    let lookup = |name: &str| match name.parse::<RecipeVariable>() {
        Ok(_) => Ok(Json::Null),
        Err(_) => Err(text::unknown("variable", name, known.iter().copied())),
    };
    match template::expand(field.value, &lookup) {
        Ok(_) => Ok(()),
        Err(problem) => Err(field.error(problem)),
    }
}

/// A client that is not told of the scripted model would turn to a real one.
fn check_reaches_stand_ins(document: &Document) -> Result<()> {
    let uses = |name| template::uses(&document.value, name);
    if !uses("model.url") {
        let problem = "the recipe never gives the client `${model.url}`, the scripted model";
        return Err(document.error("", problem));
    }
    if !uses("upstream") && !uses("upstream.url") {
        let problem = "the recipe never gives the client `${upstream}` or `${upstream.url}`, \
                       the stand-in server";
        return Err(document.error("", problem));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_recipe_is_valid_and_has_its_driver() {
        let drivers: Vec<_> = builtin_drivers().map(|(name, _)| name).collect();
        for name in builtin_names() {
            let recipe = Recipe::load(name).unwrap();
            assert_eq!(recipe.name, name);
            assert!(recipe.package.is_some() && recipe.version_command.is_some());
            for word in &recipe.command {
                if let Some(driver) = word.strip_prefix("${recipe}/") {
                    assert!(drivers.contains(&Path::new(driver)), "{driver}");
                }
            }
        }
        assert!(builtin_names().count() >= 12);
    }
}
