//! How much a finding weighs.

use crate::base::error::Result;
use crate::base::files::Field;
use strum::IntoStaticStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Level {
    Warning,
    #[default]
    Error,
}

impl Level {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        field.one_of("level", [Self::Error, Self::Warning].into_iter())
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
