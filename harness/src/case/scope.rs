//! What the reader knows at one place in a case file, above all which `${name}` has a value there.

use super::{row, template};
use crate::base::error::Result;
use crate::base::files::{Document, Field, Origin};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::catalog::Catalog;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// The variable that a round trip sends.
pub(crate) const PAYLOAD: &str = "payload";
/// The variables that have a value everywhere.
const BUILTIN_NAMES: [&str; 2] = ["unique", "tmp"];

#[derive(Clone)]
pub(super) struct ReadScope {
    pub origin: Origin,
    /// The variables that the file has defined so far, such as captures.
    names: Vec<String>,
    lists: Rc<ToolLists>,
}

/// The tool lists that one case file names. Each is read once.
struct ToolLists {
    /// That of the case file, where their paths start.
    folder: PathBuf,
    by_path: RefCell<HashMap<String, Arc<Catalog>>>,
}

/// A fault in a template, somewhere inside a value.
struct BadTemplate {
    pointer: String,
    problem: String,
}

impl BadTemplate {
    /// The same fault, as seen from the array or object that holds the value.
    fn under(mut self, token: impl std::fmt::Display) -> Self {
        self.pointer = pointer::join("", token) + &self.pointer;
        self
    }
}

/// Whether the harness gives this name its value, so that no capture may take it.
pub(super) fn is_reserved(name: &str) -> bool {
    BUILTIN_NAMES.contains(&name) || name == PAYLOAD || outside_key(name).is_some()
}

/// The `NAME` of `var.NAME` or `env.NAME`, whose values come from outside the file.
fn outside_key(name: &str) -> Option<&str> {
    name.strip_prefix("var.").or(name.strip_prefix("env."))
}

impl ReadScope {
    /// The scope at the top of a file.
    pub fn new(document: &Document, origin: Origin) -> Self {
        let folder = Path::new(&document.source.name).parent();
        let lists = ToolLists {
            folder: folder.unwrap_or(Path::new("")).to_owned(),
            by_path: RefCell::default(),
        };
        Self {
            origin,
            names: Vec::new(),
            lists: Rc::new(lists),
        }
    }

    /// Lets what follows use `${name}`.
    pub fn define(&mut self, name: &str) {
        self.names.push(name.to_owned());
    }

    pub fn tool_list(&self, path: &str) -> Result<Arc<Catalog>> {
        let mut by_path = self.lists.by_path.borrow_mut();
        if let Some(known) = by_path.get(path) {
            return Ok(Arc::clone(known));
        }
        let list = Arc::new(Catalog::read(&self.lists.folder.join(path))?);
        by_path.insert(path.to_owned(), Arc::clone(&list));
        Ok(list)
    }

    /// Refuses a `${name}` that cannot have a value here.
    pub fn check_names(&self, field: &Field<'_>) -> Result<()> {
        self.check_value(field.value).map_err(|bad| {
            let at = format!("{}{}", field.pointer, bad.pointer);
            field.document.error(&at, bad.problem)
        })
    }

    fn check_value(&self, value: &Json) -> Result<(), BadTemplate> {
        if let Json::String(text) = value {
            return self.check_text(text);
        }
        for (index, item) in value.items().iter().enumerate() {
            self.check_value(item).map_err(|bad| bad.under(index))?;
        }
        for (key, member) in value.members() {
            self.check_text(key).map_err(|bad| bad.under(key))?;
            self.check_value(member).map_err(|bad| bad.under(key))?;
        }
        Ok(())
    }

    fn check_text(&self, text: &str) -> Result<(), BadTemplate> {
        let problem = match template::names(text) {
            Err(problem) => problem,
            Ok(names) => match names.into_iter().find(|name| !self.has(name)) {
                None => return Ok(()),
                Some(PAYLOAD) => "`${payload}` has a value only inside a `roundtrip`".to_owned(),
                Some(name) if row::is_row_name(name) => {
                    format!("`${{{name}}}` has a value only in a case with `for`")
                }
                Some(name) => {
                    let valid = self.known().chain(["var.NAME", "env.NAME"]);
                    text::unknown("variable", name, valid)
                }
            },
        };
        Err(BadTemplate {
            pointer: String::new(),
            problem,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        outside_key(name).is_some_and(|key| !key.is_empty())
            || self.known().any(|known| known == name)
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).chain(BUILTIN_NAMES)
    }
}
