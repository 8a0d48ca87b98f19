//! Rust types by group, version and kind: their codecs, defaults and conversions. No I/O.
//!
//! ```
//! use k8s_openapi::api::core::v1::ConfigMap;
//! use skeg_scheme::Scheme;
//!
//! let scheme = Scheme::builder().builtins().build()?;
//! let object = scheme.codecs().strict().decode("{apiVersion: v1, kind: ConfigMap, immutable: yes}")?;
//! assert_eq!(object.downcast_ref::<ConfigMap>().and_then(|map| map.immutable), Some(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod codecs;
mod conversion;
mod crd;
mod error;
mod object;
mod registrable;
mod registration;
mod round_trip;
mod scheme;
mod tree;

pub use builder::{BuildError, SchemeBuilder};
pub use codecs::Codecs;
#[doc(hidden)]
pub use conversion::derived as __derived;
pub use conversion::{ConversionError, Convert, Kept, Version};
pub use crd::{CrdBuilder, CrdError, CustomResource};
pub use error::Error;
pub use object::Object;
pub use registrable::Registrable;
pub use round_trip::RoundTripError;
pub use scheme::Scheme;
pub use skeg_codec::{Format, Manifest, ManifestError, query as parameters};
pub use skeg_derive::Convert;
