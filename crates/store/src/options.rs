use crate::{Encryption, Limits};

/// What any store can be told. [`Limits`] alone convert into this.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How much history it keeps.
    pub limits: Limits,
    /// What is encrypted wherever it leaves memory, snapshots included.
    pub encryption: Encryption,
}

impl From<Limits> for Options {
    fn from(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }
}
