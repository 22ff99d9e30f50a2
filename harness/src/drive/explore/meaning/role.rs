//! What a tool does.

/// In the order in which tools are first tried, so that what one needs has been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Makes a thing, often under a name that the caller gives.
    Create,
    /// Makes a thing, often inside another.
    Add,
    List,
    Read,
    Search,
    Update,
    /// Its name does not say.
    Other,
    /// Leaves a thing unfit for further use, or under another name.
    Retire,
    Remove,
    /// Removes much at once, or what is inside a thing.
    Clear,
}

impl Role {
    pub fn reads(self) -> bool {
        matches!(self, Self::List | Self::Read | Self::Search)
    }

    /// A name that plainly says otherwise outweighs a `readOnlyHint`.
    pub fn has_no_effect(self, claims_read_only: bool) -> bool {
        self.reads() || (claims_read_only && !self.makes() && !self.spoils())
    }

    pub fn makes(self) -> bool {
        matches!(self, Self::Create | Self::Add)
    }

    pub fn destroys(self) -> bool {
        matches!(self, Self::Remove | Self::Clear)
    }

    /// Whether a thing may be of no more use after it.
    pub fn spoils(self) -> bool {
        self >= Self::Retire
    }
}
