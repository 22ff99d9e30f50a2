//! The scripted servers on which a case must pass or fail.

use super::read::Scope;
use super::step;
use super::step::Step;
use crate::base::error::Result;
use crate::base::files::Field;
use crate::base::json::Json;
use crate::faulty::Script;
use crate::model::revision::Revision;
use crate::model::transport::Transport;

/// Keys for the harness. All others are the script of the server.
pub(super) const RUN_KEYS: [&str; 6] = ["transport", "protocol", "call", "var", "steps", "finds"];

pub(crate) struct Example {
    /// The pointer to it in its file.
    pub at: String,
    pub passes: bool,
    /// Parsed only when it is run, unless a user wrote it.
    pub script: Json,
    /// The first that the case requires, or else stdio, when absent.
    pub transport: Option<Transport>,
    pub protocol: Option<Revision>,
    pub calls: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// Run before the case, to give one that watches something to see.
    pub steps: Vec<Step>,
    /// Text that one of the findings must hold.
    pub finds: Option<String>,
}

pub(super) fn read_examples(field: &Field<'_>, scope: &Scope) -> Result<Vec<Example>> {
    let fields = field.fields(&["pass", "fail"])?;
    let read = |key, passes| {
        fields.or_default(key, |servers| {
            servers.one_or_more(|server| read_example(&server, passes, scope))
        })
    };
    Ok(read("pass", true)?
        .into_iter()
        .chain(read("fail", false)?)
        .collect())
}

fn read_example(field: &Field<'_>, passes: bool, scope: &Scope) -> Result<Example> {
    let fields = field.fields(&[&RUN_KEYS[..], Script::KEYS].concat())?;
    let mut script = field.value.clone();
    RUN_KEYS.iter().for_each(|key| drop(script.remove(key)));
    if !scope.builtin {
        Script::parse(&script.compact())
            .map_err(|problem| field.error(format!("in this example, {problem}")))?;
    }
    Ok(Example {
        at: field.pointer.clone(),
        passes,
        script,
        transport: fields.optional("transport", |transport| {
            transport.choice("transport", &Transport::NAMES)
        })?,
        protocol: fields.optional("protocol", super::read::read_revision)?,
        calls: fields.or_default("call", Field::strings)?,
        variables: fields.or_default("var", |values| {
            values.entries(|name, value| Ok((name.to_owned(), value.string()?)))
        })?,
        steps: fields.or_default("steps", |steps| {
            step::read_steps(steps, &mut scope.with(&[]))
        })?,
        finds: fields.optional("finds", Field::string)?,
    })
}
