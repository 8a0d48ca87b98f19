//! The vocabulary of the Kubernetes API: objects as trees, their names, selectors and errors. No I/O.

pub mod definition;
pub mod field;

pub mod names;
pub mod net;
pub mod selector;
pub mod time;

mod group;
mod jsonpath;
mod meta;
mod quantity;
mod status;
mod url;
mod user;
mod value;

pub use group::{GroupVersionKind, compare_versions, split_api_version};
pub use jsonpath::{JsonPath, JsonPathError};
pub use quantity::{Quantity, QuantityError};
pub use status::{Cause, Details, Reason, Status};
pub use url::{Url, UrlError};
pub use user::User;
pub use value::{Map, Str, Value, is_same_name};

#[doc(hidden)]
pub use serde_json::json as __json;

/// The deepest nesting of maps and lists that is accepted anywhere, so that no walk overflows its stack.
pub const MAX_DEPTH: usize = 256;

/// How many values a request or a stored object may hold. As a tree, each takes up to a hundred times its bytes.
pub const MAX_VALUES: usize = 200_000;
