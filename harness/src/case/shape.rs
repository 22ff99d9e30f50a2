//! The `shape` body, which tests the parts of a tool list or of results.

use super::check::{self, Named, PartCheck};
use super::parts::Each;
use super::scope::ReadScope;
use crate::base::error::Result;
use crate::base::files::{Field, Keyed, Origin};
use crate::base::json::Json;
use crate::schema::UserSchema;
use strum::{IntoStaticStr, VariantNames};

/// The variables that only a `message` has.
const MESSAGE_NAMES: [&str; 5] = ["tool", "name", "key", "pointer", "value"];

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum ShapeKey {
    Tool,
    Each,
    When,
    Like,
    Must,
    Check,
    With,
    Message,
}

pub(crate) struct Shape {
    /// A name or glob.
    pub tool: Option<String>,
    pub each: Each,
    /// Picks the parts to which the tests apply.
    pub when: Option<UserSchema>,
    pub tests: Vec<ShapeTest>,
    /// With `${tool}`, `${name}`, `${key}`, `${pointer}` and `${value}`.
    pub message: Option<String>,
}

pub(crate) enum ShapeTest {
    Like(Json),
    Must(UserSchema),
    Check(Named<PartCheck>),
}

pub(super) fn read_shape(field: &Field<'_>, scope: &ReadScope) -> Result<Shape> {
    let fields = Keyed::read(field)?;
    for key in [
        ShapeKey::Tool,
        ShapeKey::Like,
        ShapeKey::Must,
        ShapeKey::When,
    ] {
        if let Some(part) = fields.get(key) {
            scope.check_names(&part)?;
        }
    }
    let tests = read_tests(&fields, scope.origin)?;
    if let Some(message) = fields.get(ShapeKey::Message) {
        let mut in_message = scope.clone();
        for name in MESSAGE_NAMES {
            in_message.define(name);
        }
        in_message.check_names(&message)?;
    }
    Ok(Shape {
        tool: fields.optional(ShapeKey::Tool, Field::string)?,
        each: fields
            .optional(ShapeKey::Each, |each| each.variant("part"))?
            .unwrap_or(Each::Tool),
        when: fields.optional(ShapeKey::When, |when| UserSchema::read(when, scope.origin))?,
        tests,
        message: fields.optional(ShapeKey::Message, Field::string)?,
    })
}

fn read_tests(fields: &Keyed<'_, ShapeKey>, origin: Origin) -> Result<Vec<ShapeTest>> {
    let mut tests = Vec::new();
    if let Some(like) = fields.get(ShapeKey::Like) {
        tests.push(ShapeTest::Like(like.value.clone()));
    }
    if let Some(must) = fields.get(ShapeKey::Must) {
        tests.push(ShapeTest::Must(UserSchema::read(&must, origin)?));
    }
    let with = fields.get(ShapeKey::With);
    if let Some(name) = fields.get(ShapeKey::Check) {
        let named = Named::read(&name, with.as_ref(), &PartCheck::by_name())?;
        tests.push(ShapeTest::Check(named));
    } else {
        check::refuse_with(with.as_ref())?;
    }
    if tests.is_empty() {
        return Err(fields
            .whole()
            .error("`shape` needs `like`, `must` or `check`"));
    }
    Ok(tests)
}
