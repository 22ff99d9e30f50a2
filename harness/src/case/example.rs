//! The scripted servers on which a case must pass or fail.

use super::scope::ReadScope;
use super::step::Step;
use super::step_reader::read_steps;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Origin};
use crate::base::json::Json;
use crate::faulty::Script;
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use strum::{IntoStaticStr, VariantNames};

/// The two lists under `examples`.
#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum ExamplesKey {
    Pass,
    Fail,
}

/// The keys of an example that are for the harness. All others are the script of the server.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
enum RunKey {
    Transport,
    Protocol,
    Call,
    Var,
    Oauth,
    Headers,
    Steps,
    Finds,
}

pub(super) fn example_keys() -> Vec<&'static str> {
    [RunKey::VARIANTS, Script::KEYS].concat()
}

pub(crate) struct Example {
    /// The pointer to it in its file.
    pub at: String,
    pub passes: bool,
    /// A user's is checked as it is read, and a built-in one only when it is run.
    pub script: Json,
    /// When absent, the first that the case requires is used, or else stdio.
    pub transport: Option<Transport>,
    /// As `--protocol` names them.
    pub protocols: Vec<Revision>,
    pub calls: Vec<String>,
    pub variables: Vec<(String, String)>,
    /// As `--oauth`.
    pub signs_in: bool,
    pub headers: Vec<(String, String)>,
    /// Run before the case, so that a case which only watches has traffic to judge.
    pub steps: Vec<Step>,
    /// Text that one of the findings must hold.
    pub finds: Option<String>,
}

pub(super) fn read_examples(field: &Field<'_>, scope: &ReadScope) -> Result<Vec<Example>> {
    let fields = Keyed::read(field)?;
    let mut examples = Vec::new();
    for list in [ExamplesKey::Pass, ExamplesKey::Fail] {
        if let Some(servers) = fields.get(list) {
            examples.extend(servers.one_or_more(|server| read_example(&server, list, scope))?);
        }
    }
    Ok(examples)
}

fn read_example(field: &Field<'_>, list: ExamplesKey, scope: &ReadScope) -> Result<Example> {
    let fields = Keyed::allowing(field, &example_keys())?;
    Ok(Example {
        at: field.pointer.clone(),
        passes: list == ExamplesKey::Pass,
        script: read_script(field, scope.origin)?,
        transport: fields.optional(RunKey::Transport, Transport::read)?,
        protocols: fields.or_default(RunKey::Protocol, |names| {
            names.one_or_more(|name| Revision::read(&name))
        })?,
        calls: fields.or_default(RunKey::Call, Field::strings)?,
        variables: fields.or_default(RunKey::Var, read_pairs)?,
        signs_in: fields.or_default(RunKey::Oauth, Field::bool)?,
        headers: fields.or_default(RunKey::Headers, read_pairs)?,
        steps: fields.or_default(RunKey::Steps, |steps| read_steps(steps, &mut scope.clone()))?,
        finds: fields.optional(RunKey::Finds, Field::string)?,
    })
}

fn read_pairs(field: &Field<'_>) -> Result<Vec<(String, String)>> {
    field.entries(|name, value| Ok((name.to_owned(), value.string()?)))
}

fn read_script(example: &Field<'_>, origin: Origin) -> Result<Json> {
    let mut script = example.value.clone();
    for key in RunKey::VARIANTS {
        script.remove(key);
    }
    if origin == Origin::User {
        Script::parse(&script.compact())
            .map_err(|problem| example.error(format!("in this example, {problem}")))?;
    }
    Ok(script)
}
