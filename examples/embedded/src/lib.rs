//! A lending library as a declarative API: its kinds, the server's rules for them, and its controller.

mod controller;
mod kinds;
mod server;

pub use controller::controller;
pub use kinds::{Book, BookSpec, BookStatus, Loan, LoanSpec};
pub use server::server;
