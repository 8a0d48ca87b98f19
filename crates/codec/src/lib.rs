//! Kubernetes' wire formats: JSON, YAML, protobuf and query strings. No I/O.
//!
//! ```
//! use skeg_codec::{Format, decode, encode};
//! use skeg_schema::ANY;
//!
//! let decoded = decode(b"enabled: yes", Format::Yaml, &ANY)?;
//! let mut json = Vec::new();
//! encode(&decoded.value, Format::Json, &ANY, &mut json);
//! assert_eq!(json, br#"{"enabled":true}"#);
//! # Ok::<(), skeg_codec::DecodeError>(())
//! ```

pub mod json;
pub mod protobuf;
pub mod query;
pub mod yaml;

mod accept;
mod decoded;
mod format;
mod manifest;
mod packed;

pub use accept::{Accepted, View, negotiate};
pub use decoded::{DecodeError, Decoded};
pub use format::{Format, decode, decode_request, encode};
pub use manifest::{Manifest, ManifestError, Origin};
pub use packed::{Header, Layout, Packed, pack};

/// How deep maps and lists may nest in a Rust type, whose readers have large stack frames. It is `serde_json`'s limit.
pub const MAX_TYPED_DEPTH: usize = 127;
