use serde::{Deserialize, Serialize};
use skeg::prelude::*;

/// A title that the library has.
#[derive(CustomResource, Schema, Clone, Debug, Serialize, Deserialize)]
#[skeg(group = "library.example.com", version = "v1", kind = "Book", status = BookStatus)]
#[skeg(column(name = "Shelf", path = ".spec.shelf"), column(name = "Available", path = ".status.available"))]
pub struct BookSpec {
    /// The author's surname.
    pub author: String,
    /// Thirteen digits, of which the last checks the others.
    pub isbn: String,
    /// How many there are to lend.
    pub copies: u16,
    /// Where it stands. By default that is the author's initial.
    pub shelf: Option<String>,
}

/// Who has the copies.
#[derive(Schema, Clone, Debug, Serialize, Deserialize)]
pub struct BookStatus {
    /// How many are on the shelf.
    pub available: u16,
    /// The readers who have one.
    pub lent: Vec<String>,
    /// The readers who are next, in order.
    pub waiting: Vec<String>,
}

/// A reader's claim to a copy. Deleting it returns the copy.
#[derive(CustomResource, Schema, Clone, Debug, Serialize, Deserialize)]
#[skeg(group = "library.example.com", version = "v1", kind = "Loan")]
#[skeg(column(name = "Book", path = ".spec.book"), column(name = "Reader", path = ".spec.reader"))]
pub struct LoanSpec {
    /// The name of a Book in the same namespace.
    #[skeg(immutable)]
    pub book: String,
    /// Who reads it.
    #[skeg(immutable)]
    pub reader: String,
}
