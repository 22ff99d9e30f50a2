//! Checking a document and turning it into cases.

use super::check::{Check, Named};
use super::step::read_steps;
use super::{Body, Case, CaseFile, Requires, ToolList, bodies, example, template};
use crate::base::error::Result;
use crate::base::files::{Document, Field, Fields};
use crate::base::json::{Json, pointer};
use crate::base::text;
use crate::model::about::About;
use crate::model::about::Family;
use crate::model::catalog::Catalog;
use crate::model::cost::Cost;
use crate::model::finding::Level;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub(super) const FILE_KEYS: [&str; 6] =
    ["version", "cases", "setup", "cleanup", "order", "$schema"];
const BODIES: [&str; 5] = ["shape", "steps", "roundtrip", "drift", "check"];
pub(super) const CASE_KEYS: [&str; 21] = [
    "id",
    "shape",
    "steps",
    "roundtrip",
    "drift",
    "check",
    "with",
    "title",
    "why",
    "fix",
    "fix_in",
    "clients",
    "sources",
    "tags",
    "level",
    "protocols",
    "requires",
    "setup",
    "cleanup",
    "fresh",
    "examples",
];
pub(super) const LIBRARIES: [(&str, &str); 3] = [
    ("pydantic", "Pydantic"),
    ("zod", "Zod"),
    ("schemars", "schemars"),
];
const LEVELS: [(&str, Option<Level>); 3] = [
    ("error", None),
    ("warning", Some(Level::Warning)),
    ("strict", Some(Level::Error)),
];
const BUILTIN_NAMES: [&str; 2] = ["unique", "tmp"];

/// What is known at one place in a file.
#[derive(Clone)]
pub(super) struct Scope {
    pub builtin: bool,
    /// The captures made so far.
    pub names: Vec<String>,
    /// The folder of the file, and the tool lists read from it so far.
    lists: Rc<(PathBuf, RefCell<HashMap<String, ToolList>>)>,
}

impl Scope {
    pub fn is_reserved(name: &str) -> bool {
        BUILTIN_NAMES.contains(&name)
            || name == "payload"
            || name.starts_with("var.")
            || name.starts_with("env.")
    }

    pub fn with(&self, names: &[&str]) -> Self {
        let mut scope = self.clone();
        scope
            .names
            .extend(names.iter().map(|name| (*name).to_owned()));
        scope
    }

    pub fn tool_list(&self, path: &str) -> Result<ToolList> {
        let (folder, read) = &*self.lists;
        if let Some(known) = read.borrow().get(path) {
            return Ok(Arc::clone(known));
        }
        let list = Arc::new(Catalog::read(&folder.join(path))?);
        read.borrow_mut().insert(path.to_owned(), Arc::clone(&list));
        Ok(list)
    }

    /// Refuses a `${name}` that cannot have a value here.
    pub fn check_names(&self, field: &Field<'_>) -> Result<()> {
        self.find_unknown(field.value)
            .map_or(Ok(()), |(at, problem)| {
                Err(field
                    .document
                    .error(&format!("{}{at}", field.pointer), problem))
            })
    }

    fn find_unknown(&self, value: &Json) -> Option<(String, String)> {
        let inside = |token: &dyn std::fmt::Display, (at, problem): (String, String)| {
            (pointer::join("", token) + &at, problem)
        };
        match value {
            Json::String(text) => Some((String::new(), self.problem_in(text)?)),
            Json::Array(items) => items
                .iter()
                .enumerate()
                .find_map(|(index, item)| Some(inside(&index, self.find_unknown(item)?))),
            _ => value.members().find_map(|(key, member)| {
                let found = self
                    .problem_in(key)
                    .map(|problem| (String::new(), problem))
                    .or_else(|| self.find_unknown(member));
                Some(inside(key, found?))
            }),
        }
    }

    fn problem_in(&self, text: &str) -> Option<String> {
        let names = match template::names(text) {
            Ok(names) => names,
            Err(problem) => return Some(problem),
        };
        let known = || self.names.iter().map(String::as_str).chain(BUILTIN_NAMES);
        let is_given = |name: &str| {
            name.strip_prefix("var.")
                .or(name.strip_prefix("env."))
                .is_some_and(|key| !key.is_empty())
        };
        match names
            .into_iter()
            .find(|name| !is_given(name) && !known().any(|known| known == *name))?
        {
            "payload" => Some("`${payload}` has a value only inside a `roundtrip`".to_owned()),
            unknown => Some(text::unknown(
                "variable",
                unknown,
                known().chain(["var.NAME", "env.NAME"]),
            )),
        }
    }
}

pub(super) fn read_file(document: Document, builtin: bool) -> Result<CaseFile> {
    if document.value.is_null() {
        return Err(document.error("", "the file is empty; a case file holds a list `cases`"));
    }
    let folder = Path::new(&document.source.name)
        .parent()
        .unwrap_or(Path::new(""))
        .to_owned();
    let mut scope = Scope {
        builtin,
        names: Vec::new(),
        lists: Rc::new((folder, RefCell::default())),
    };
    let root = document.root();
    if root.value.as_array().is_some() || root.value.get("id").is_some() {
        return Err(
            root.error("a case file is a mapping that holds its cases in a list under `cases:`")
        );
    }
    let fields = root.fields(&FILE_KEYS)?;
    fields.check_version()?;
    let setup = fields.or_default("setup", |steps| read_steps(steps, &mut scope))?;
    let listed = fields.required("cases")?;
    let cases = listed.list(|case| read_case(&case, scope.clone()))?;
    if cases.is_empty() {
        return Err(listed.error("`cases` must not be empty"));
    }
    let captured = cases
        .iter()
        .flat_map(Case::steps)
        .flat_map(|step| &step.captures);
    scope
        .names
        .extend(captured.map(|capture| capture.name.clone()));
    let cleanup = fields.or_default("cleanup", |steps| read_steps(steps, &mut scope))?;
    // Built-in probes can upset a server, so they come after the user's cases.
    let order = fields
        .optional("order", Field::integer)?
        .unwrap_or(if builtin { 50 } else { 0 });
    Ok(CaseFile {
        document,
        order,
        setup,
        cleanup,
        cases,
    })
}

fn read_case(field: &Field<'_>, mut scope: Scope) -> Result<Case> {
    let fields = field.fields(&CASE_KEYS)?;
    let about = Arc::new(read_about(&fields, scope.builtin)?);
    let examples = fields.or_default("examples", |examples| {
        example::read_examples(examples, &scope)
    })?;
    let requires = fields.or_default("requires", |requires| read_requires(requires, &scope))?;
    let setup = fields.or_default("setup", |steps| read_steps(steps, &mut scope))?;
    let (kind, written) = fields.exactly_one(&BODIES)?;
    let body = match (kind, read_check(&fields, Check::by_name)?) {
        (_, Some(check)) => Body::Check(check),
        ("shape", _) => Body::Shape(Box::new(bodies::read_shape(&written, &scope)?)),
        ("roundtrip", _) => {
            Body::Roundtrip(Box::new(bodies::read_roundtrip(&written, &mut scope)?))
        }
        ("drift", _) => Body::Drift(Box::new(bodies::read_drift(&written, &scope)?)),
        _ => Body::Steps(read_steps(&written, &mut scope)?),
    };
    Ok(Case {
        about,
        at: field.pointer.clone(),
        level: fields.or_default("level", |level| level.choice("level", &LEVELS))?,
        protocols: fields
            .optional("protocols", read_protocols)?
            .unwrap_or_else(|| Revision::ALL.to_vec()),
        requires,
        setup,
        cleanup: fields.or_default("cleanup", |steps| read_steps(steps, &mut scope))?,
        fresh: fields.or_default("fresh", Field::bool)?,
        examples,
        body,
    })
}

fn read_library_fixes(field: &Field<'_>) -> Result<Vec<(&'static str, String)>> {
    let fields = field.fields(&LIBRARIES.map(|(key, _)| key))?;
    let read = |(key, name)| {
        Some(
            fields
                .get(key)?
                .str()
                .map(|fix| (name, fix.trim().to_owned())),
        )
    };
    LIBRARIES.into_iter().filter_map(read).collect()
}

fn read_about(fields: &Fields<'_>, builtin: bool) -> Result<About> {
    let written = fields.required("id")?;
    let id = written.string()?;
    if id.trim().is_empty() || text::visible(&id) != id {
        return Err(written.must_be("a name of visible characters on one line"));
    }
    let prose = |key| fields.optional(key, |field| Ok(field.str()?.trim().to_owned()));
    Ok(About {
        family: Family::of_id(&id),
        id,
        title: prose("title")?,
        why: prose("why")?,
        fix: prose("fix")?,
        fix_in: fields.or_default("fix_in", read_library_fixes)?,
        clients: fields.or_default("clients", |costs| {
            costs.one_or_more(|cost| Cost::read(&cost, builtin).map(Arc::new))
        })?,
        sources: fields.or_default("sources", Field::strings)?,
        tags: fields.or_default("tags", Field::strings)?,
        builtin,
        file: fields.0.document.source.name.clone(),
    })
}

/// `check` and `with`. `choices` gives the checks that can stand here.
pub(super) fn read_check<C: Copy>(
    fields: &Fields<'_>,
    choices: fn() -> Vec<(&'static str, C)>,
) -> Result<Option<Named<C>>> {
    let Some(field) = fields.get("check") else {
        return fields
            .get("with")
            .map_or(Ok(None), |with| Err(with.error("`with` goes with `check`")));
    };
    let check = field.choice("check", &choices())?;
    Ok(Some(Named {
        check,
        with: fields.0.value["with"].clone(),
    }))
}

pub(crate) fn read_revision(field: &Field<'_>) -> Result<Revision> {
    Revision::parse(field.str()?).map_err(|problem| field.error(problem))
}

/// Revisions by name, or `{ from, to }` with both ends included.
fn read_protocols(field: &Field<'_>) -> Result<Vec<Revision>> {
    let chosen = if field.value.as_object().is_some() {
        let ends = field.fields(&["from", "to"])?;
        let (from, to) = (
            ends.optional("from", read_revision)?,
            ends.optional("to", read_revision)?,
        );
        let within = |revision: &Revision| {
            from.is_none_or(|from| *revision >= from) && to.is_none_or(|to| *revision <= to)
        };
        Revision::ALL.into_iter().filter(within).collect()
    } else {
        let named = field.one_or_more(|name| read_revision(&name))?;
        Vec::from_iter(
            Revision::ALL
                .into_iter()
                .filter(|revision| named.contains(revision)),
        )
    };
    if chosen.is_empty() {
        Err(field.error("`from` is later than `to`"))
    } else {
        Ok(chosen)
    }
}

fn read_requires(field: &Field<'_>, scope: &Scope) -> Result<Requires> {
    const CAPABILITIES: [&str; 8] = [
        "tools",
        "resources",
        "prompts",
        "logging",
        "completions",
        "tasks",
        "experimental",
        "extensions",
    ];
    let fields = field.fields(&["tools", "capabilities", "env", "transport"])?;
    scope.check_names(field)?;
    // A misspelt capability would skip the case for ever.
    let capability = |field: Field<'_>| match field.str()?.split('.').next() {
        Some(first) if !CAPABILITIES.contains(&first) => {
            Err(field.error(text::unknown("capability", first, CAPABILITIES)))
        }
        _ => field.string(),
    };
    Ok(Requires {
        tools: fields.or_default("tools", Field::strings)?,
        capabilities: fields.or_default("capabilities", |names| names.one_or_more(capability))?,
        env: fields.or_default("env", Field::strings)?,
        transports: fields.or_default("transport", |names| {
            names.one_or_more(|name| name.choice("transport", &Transport::NAMES))
        })?,
    })
}
