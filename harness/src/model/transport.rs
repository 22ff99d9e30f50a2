//! The ways in which messages travel.

use crate::base::error::Result;
use crate::base::files::Field;
use strum::{EnumIter, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Transport {
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

impl Transport {
    pub fn read(field: &Field<'_>) -> Result<Self> {
        field.variant("transport")
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
