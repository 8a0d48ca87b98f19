//! The documentation of built-in types, which `build.rs` takes from `k8s-openapi`.

use std::sync::LazyLock;

/// Names and descriptions in turn, each ended by a NUL, sorted by name. Empty without the `descriptions` feature.
const TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/descriptions"));

/// The description of a type such as `io.k8s.api.core.v1.Pod`, or of one of its fields unless that is `""`.
pub(super) fn of(owner: &str, field: &str) -> Option<&'static str> {
    static INDEX: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let mut parts = TEXT.split('\0');
        std::iter::from_fn(|| parts.next().zip(parts.next())).collect()
    });
    let name = [owner, field].join(" ");
    INDEX.binary_search_by_key(&name.as_str(), |(name, _)| name).ok().map(|index| INDEX[index].1)
}
