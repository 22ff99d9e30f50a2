//! Who wrote a file.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// It ships in the binary. Our tests check it, so slow checks are left out when it is read.
    Builtin,
    User,
}
