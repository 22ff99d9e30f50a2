//! Checking a document and turning it into cases.

use super::check::{self, Check, Named};
use super::definition::{Body, Case, CaseFile};
use super::drift::read_drift;
use super::example::read_examples;
use super::requires::read_requires;
use super::roundtrip::read_roundtrip;
use super::row::{self, Row};
use super::scenario;
use super::scope::ReadScope;
use super::shape::read_shape;
use super::step_reader::read_steps;
use super::template;
use crate::base::error::Result;
use crate::base::files::{Document, Field, Keyed, Name as _, Origin};
use crate::base::json::Json;
use crate::base::text;
use crate::model::about::{About, Family};
use crate::model::advice::Advice;
use crate::model::cost::Cost;
use crate::model::finding::Level;
use crate::model::habit::Habit;
use crate::model::revision::Revision;
use std::sync::Arc;
use strum::{EnumIter, IntoStaticStr, VariantNames};

const USER_ORDER: i64 = 0;
/// Built-in probes can upset a server, so they come after the user's cases.
const BUILTIN_ORDER: i64 = 50;

/// The keys of `fix_in`, each with the name that reports give the library.
const LIBRARIES: [(&str, &str); 3] = [
    ("pydantic", "Pydantic"),
    ("zod", "Zod"),
    ("schemars", "schemars"),
];

/// What a case's `level` does to its findings. With `error`, each keeps its own level.
const LEVELS: [(&str, Option<Level>); 3] = [
    ("error", None),
    ("warning", Some(Level::Warning)),
    ("strict", Some(Level::Error)),
];

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum FileKey {
    #[expect(dead_code, reason = "`check_version` reads it")]
    Version,
    Cases,
    Setup,
    Cleanup,
    Order,
    #[expect(dead_code, reason = "it is for editors")]
    #[strum(serialize = "$schema")]
    Schema,
}

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum CaseKey {
    Id,
    For,
    With,
    Title,
    Why,
    Fix,
    FixIn,
    Clients,
    RunOn,
    Sdks,
    Sources,
    Tags,
    Level,
    Protocols,
    Requires,
    Setup,
    Cleanup,
    Fresh,
    Examples,
    Upstream,
    Payloads,
}

/// A case has exactly one of these.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum BodyKey {
    Shape,
    Steps,
    Roundtrip,
    Drift,
    Check,
}

/// The ends of a range of `protocols`.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum RangeKey {
    From,
    To,
}

/// Every key of a case: `id`, the bodies, and then the rest.
pub(super) fn case_keys() -> Vec<&'static str> {
    let (id, rest) = CaseKey::VARIANTS.split_at(1);
    [id, BodyKey::VARIANTS, rest].concat()
}

pub(super) fn read_file(document: Document, origin: Origin) -> Result<CaseFile> {
    let root = document.root();
    check_outline(&root)?;
    let fields = Keyed::read(&root)?;
    fields.check_version()?;
    let mut scope = ReadScope::new(&document, origin);
    let setup = fields.or_default(FileKey::Setup, |steps| read_steps(steps, &mut scope))?;
    let listed = fields.required(FileKey::Cases)?;
    let cases = listed.list(|entry| read_entry(&entry, &scope))?;
    let cases: Vec<Case> = cases.into_iter().flatten().collect();
    if cases.is_empty() {
        return Err(listed.error("`cases` must not be empty"));
    }
    // The file's clean-up may use what any of its cases captured.
    for step in cases.iter().flat_map(Case::steps) {
        step.define_captures(&mut scope);
    }
    let cleanup = fields.or_default(FileKey::Cleanup, |steps| read_steps(steps, &mut scope))?;
    let default_order = match origin {
        Origin::Builtin => BUILTIN_ORDER,
        Origin::User => USER_ORDER,
    };
    let order = fields
        .optional(FileKey::Order, Field::integer)?
        .unwrap_or(default_order);
    Ok(CaseFile {
        document,
        order,
        setup,
        cleanup,
        cases,
    })
}

/// Refuses an empty file, and cases that lack the `cases:` around them.
fn check_outline(root: &Field<'_>) -> Result<()> {
    if root.value.is_null() {
        return Err(root
            .error("the file is empty")
            .with_fix("a case file holds a list `cases`"));
    }
    if root.value.as_array().is_some() || root.value.get("id").is_some() {
        let problem = "a case file is a mapping that holds its cases in a list under `cases:`";
        return Err(root.error(problem));
    }
    Ok(())
}

/// One case, or one for each row of its `for`.
fn read_entry(field: &Field<'_>, scope: &ReadScope) -> Result<Vec<Case>> {
    let fields = Keyed::allowing(field, &case_keys())?;
    let Some(table) = fields.get(CaseKey::For) else {
        return Ok(vec![read_case(field, scope.clone())?]);
    };
    let rows = table.list(Ok)?;
    if rows.is_empty() {
        return Err(table.error("`for` must not be empty"));
    }
    let mut pattern = field.value.clone();
    pattern.remove(CaseKey::For.name());
    if !row::is_used_in(&pattern) {
        return Err(table
            .error("nothing uses the rows of `for`, so each would be the same test")
            .with_fix("write `${row.NAME}` where a value belongs"));
    }
    let shared_id = read_id(&fields.required(CaseKey::Id)?)?;
    let mut filled = Vec::new();
    let mut copied = row::Copies::default();
    for values in &rows {
        let written = row::fill(&pattern, values)?;
        copied
            .add(&written, values.value)
            .map_err(|problem| table.error(problem))?;
        filled.push(written);
    }
    let mut cases = Vec::new();
    for (number, written) in (1..).zip(filled) {
        let case = read_row(field, written, number, &shared_id, scope);
        cases.push(case.map_err(|error| row::blame(error, number))?);
    }
    Ok(cases)
}

/// `written` is the case at `entry`, with the values of one row.
fn read_row(
    entry: &Field<'_>,
    mut written: Json,
    number: usize,
    shared_id: &str,
    scope: &ReadScope,
) -> Result<Case> {
    let id = CaseKey::Id.name();
    let own_id = template::as_text(written[id].clone());
    written.set(id, format!("{own_id}[{number}]"));
    let filled = Field {
        value: &written,
        ..entry.clone()
    };
    let mut case = read_case(&filled, scope.clone())?;
    let mut captures = case.steps().flat_map(|step| &step.captures);
    if let Some(capture) = captures.find(|capture| row::is_row_name(&capture.name)) {
        return Err(entry.error(format!("a capture cannot be named `{}` here", capture.name)));
    }
    drop(captures);
    case.row = Some(Row {
        shared_id: shared_id.to_owned(),
        written,
    });
    Ok(case)
}

/// The parts are read in the order in which they run, so that each knows the captures before it.
fn read_case(field: &Field<'_>, mut scope: ReadScope) -> Result<Case> {
    let fields = Keyed::allowing(field, &case_keys())?;
    if let Some(examples) = fields.get(CaseKey::Examples)
        && fields.get(CaseKey::Upstream).is_some()
    {
        let problem = "`examples` are servers, and a case with an `upstream` tests none";
        return Err(examples.error(problem));
    }
    if let Some(sets) = fields.get(CaseKey::Payloads) {
        scenario::check_payloads_are_used(field, &sets)?;
    }
    Ok(Case {
        about: Arc::new(read_about(&fields, scope.origin)?),
        scenario: scenario::read_scenario(
            fields.get(CaseKey::Upstream),
            fields.get(CaseKey::Payloads),
            &mut scope,
        )?,
        at: field.pointer.clone(),
        row: None,
        examples: fields.or_default(CaseKey::Examples, |both| read_examples(both, &scope))?,
        requires: fields.or_default(CaseKey::Requires, |needs| read_requires(needs, &scope))?,
        setup: fields.or_default(CaseKey::Setup, |steps| read_steps(steps, &mut scope))?,
        body: read_body(&fields, &mut scope)?,
        level: fields.or_default(CaseKey::Level, |level| level.choice("level", &LEVELS))?,
        protocols: fields
            .optional(CaseKey::Protocols, read_protocols)?
            .unwrap_or_else(|| Revision::ALL.to_vec()),
        cleanup: fields.or_default(CaseKey::Cleanup, |steps| read_steps(steps, &mut scope))?,
        fresh: fields.or_default(CaseKey::Fresh, Field::bool)?,
    })
}

fn read_body(fields: &Keyed<'_, CaseKey>, scope: &mut ReadScope) -> Result<Body> {
    let (key, field) = fields.exactly_one()?;
    let with = fields.get(CaseKey::With);
    if key != BodyKey::Check {
        check::refuse_with(with.as_ref())?;
    }
    Ok(match key {
        BodyKey::Shape => Body::Shape(Box::new(read_shape(&field, scope)?)),
        BodyKey::Steps => Body::Steps(read_steps(&field, scope)?),
        BodyKey::Roundtrip => Body::Roundtrip(Box::new(read_roundtrip(&field, scope)?)),
        BodyKey::Drift => Body::Drift(Box::new(read_drift(&field, scope)?)),
        BodyKey::Check => Body::Check(Named::read(&field, with.as_ref(), &Check::by_name())?),
    })
}

fn read_about(fields: &Keyed<'_, CaseKey>, origin: Origin) -> Result<About> {
    let id = read_id(&fields.required(CaseKey::Id)?)?;
    Ok(About {
        family: Family::of_id(&id),
        id,
        title: fields.optional(CaseKey::Title, read_prose)?,
        why: fields.optional(CaseKey::Why, read_prose)?,
        fix: fields.or_default(CaseKey::Fix, |fix| Advice::read(fix, origin))?,
        fix_in: fields.or_default(CaseKey::FixIn, |fixes| read_library_fixes(fixes, origin))?,
        clients: fields.or_default(CaseKey::Clients, |costs| {
            costs.one_or_more(|cost| Cost::read(&cost, origin).map(Arc::new))
        })?,
        run_on: fields.or_default(CaseKey::RunOn, Field::strings)?,
        sdks: fields.or_default(CaseKey::Sdks, |habits| {
            habits.one_or_more(|habit| Habit::read(&habit))
        })?,
        sources: fields.or_default(CaseKey::Sources, Field::strings)?,
        tags: fields.or_default(CaseKey::Tags, Field::strings)?,
        builtin: origin == Origin::Builtin,
        real_client: None,
        file: fields.whole().document.source.name.clone(),
    })
}

fn read_id(field: &Field<'_>) -> Result<String> {
    let id = field.string()?;
    if id.trim().is_empty() || text::visible(&id) != id {
        return Err(field.must_be("a name of visible characters on one line"));
    }
    Ok(id)
}

fn read_prose(field: &Field<'_>) -> Result<String> {
    Ok(field.str()?.trim().to_owned())
}

fn read_library_fixes(field: &Field<'_>, origin: Origin) -> Result<Vec<(&'static str, Advice)>> {
    let fields = field.fields(&LIBRARIES.map(|(key, _)| key))?;
    let mut fixes = Vec::new();
    for (key, library) in LIBRARIES {
        if let Some(fix) = fields.get(key) {
            fixes.push((library, Advice::read(&fix, origin)?));
        }
    }
    Ok(fixes)
}

/// Revisions by name, or `{ from, to }` with both ends included. They come back newest first.
fn read_protocols(field: &Field<'_>) -> Result<Vec<Revision>> {
    let mut chosen = Revision::ALL.to_vec();
    if field.value.as_object().is_none() {
        let named = field.one_or_more(|name| Revision::read(&name))?;
        chosen.retain(|revision| named.contains(revision));
        return Ok(chosen);
    }
    let ends = Keyed::read(field)?;
    if let Some(from) = ends.optional(RangeKey::From, Revision::read)? {
        chosen.retain(|revision| *revision >= from);
    }
    if let Some(to) = ends.optional(RangeKey::To, Revision::read)? {
        chosen.retain(|revision| *revision <= to);
    }
    if chosen.is_empty() {
        return Err(field.error("`from` is later than `to`"));
    }
    Ok(chosen)
}
