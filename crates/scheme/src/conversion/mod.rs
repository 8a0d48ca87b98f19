//! Conversion between one version of a kind and its hub.

mod containers;
pub mod derived;
mod kept;

use std::fmt::Display;

pub use kept::Kept;

use crate::CustomResource;

/// A version of a kind that is not its hub. `#[derive(Convert)]` on its spec gives this, or it can be written by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no conversion to a hub",
    note = "derive `Convert` on its spec, or register it with `hub` if the other versions convert to it"
)]
pub trait Version: CustomResource {
    /// The version that all others convert through.
    type Hub: CustomResource;

    /// The same object in the hub's version.
    fn into_hub(self) -> Result<Self::Hub, ConversionError>;

    /// The same object in this version.
    fn from_hub(hub: Self::Hub) -> Result<Self, ConversionError>;
}

/// A part of a [`Version`] that the hub has another type for. It is usually derived.
pub trait Convert: Sized {
    /// The hub's type.
    type Hub;

    /// The same value in the hub's type.
    fn into_hub(self, kept: &mut Kept) -> Result<Self::Hub, ConversionError>;

    /// The same value in this type.
    fn from_hub(hub: Self::Hub, kept: &mut Kept) -> Result<Self, ConversionError>;

    /// What tells this item from the others of its list, so that its kept fields find it wherever it moves.
    fn key(&self) -> Option<String> {
        None
    }

    /// The [`key`](Self::key) of the same item in the hub.
    fn hub_key(_hub: &Self::Hub) -> Option<String> {
        None
    }
}

/// Why a value has no equivalent in another version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}{}{problem}", if field.is_empty() { "" } else { ": " })]
pub struct ConversionError {
    field: String,
    problem: String,
}

impl ConversionError {
    /// An error that says what is wrong. Derived conversions add the field.
    pub fn new(problem: impl Display) -> Self {
        Self { field: String::new(), problem: problem.to_string() }
    }
}
