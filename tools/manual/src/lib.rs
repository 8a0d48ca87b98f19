//! The Rust in the README and the manual, as doctests. `commands` runs their shell blocks.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/client.md")]
struct Client;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/controllers.md")]
struct Controllers;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/custom-resources.md")]
struct CustomResources;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/informers.md")]
struct Informers;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scheme.md")]
struct Scheme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct Testing;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/webhooks.md")]
struct Webhooks;
