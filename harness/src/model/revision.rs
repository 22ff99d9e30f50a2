//! The revisions of the protocol.

use crate::base::error::Result;
use crate::base::files::Field;
use crate::base::text;
use strum::{Display, EnumString, IntoStaticStr};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, IntoStaticStr,
)]
pub(crate) enum Revision {
    #[strum(serialize = "2024-11-05")]
    V2024_11_05,
    #[strum(serialize = "2025-03-26")]
    V2025_03_26,
    #[strum(serialize = "2025-06-18")]
    V2025_06_18,
    #[strum(serialize = "2025-11-25")]
    V2025_11_25,
    #[strum(serialize = "2026-07-28")]
    V2026_07_28,
}

impl Revision {
    /// Newest first.
    pub const ALL: [Self; 5] = [
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];
    pub const NEWEST: Self = Self::V2026_07_28;
    /// The last revision that opens with `initialize`.
    pub const NEWEST_LEGACY: Self = Self::V2025_11_25;

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn parse(name: &str) -> Result<Self, String> {
        name.parse()
            .map_err(|_| text::unknown("revision", name, Self::ALL.map(Self::as_str)))
    }

    pub fn read(field: &Field<'_>) -> Result<Self> {
        Self::parse(field.str()?).map_err(|problem| field.error(problem))
    }

    /// Modern revisions have no handshake: each request carries its version.
    pub fn is_modern(self) -> bool {
        self > Self::NEWEST_LEGACY
    }
}
