//! Groups, versions and kinds.

use std::cmp::{Ordering, Reverse};

use compact_str::format_compact;

use crate::Str;

/// The type of an object. The core group is `""`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupVersionKind {
    /// Such as `apps`.
    pub group: Str,
    /// Such as `v1`.
    pub version: Str,
    /// Such as `Deployment`.
    pub kind: Str,
}

impl GroupVersionKind {
    /// The type that an object's `apiVersion` and `kind` name.
    pub fn new(api_version: &str, kind: &str) -> Self {
        let (group, version) = split_api_version(api_version);
        Self { group: group.into(), version: version.into(), kind: kind.into() }
    }

    /// `apps/v1`, or `v1` in the core group.
    pub fn api_version(&self) -> Str {
        if self.group.is_empty() { self.version.clone() } else { format_compact!("{}/{}", self.group, self.version) }
    }
}

/// The group and the version in an `apiVersion`.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// Orders versions as discovery lists them: stable, beta, alpha, each newest first, then the rest by name.
pub fn compare_versions(a: &str, b: &str) -> Ordering {
    (Reverse(rank(a)), a).cmp(&(Reverse(rank(b)), b))
}

fn rank(version: &str) -> Option<(u8, u64, u64)> {
    let number = |digits: &str| digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()));
    let version = version.strip_prefix('v')?;
    let (stability, (major, minor)) = match (version.split_once("alpha"), version.split_once("beta")) {
        (Some(parts), _) => (0, parts),
        (_, Some(parts)) => (1, parts),
        _ => (2, (version, "0")),
    };
    Some((stability, number(major)?, number(minor)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_by_stability_then_age() {
        let sorted = ["v10", "v2", "v1", "v11beta2", "v10beta3", "v3beta1", "v12alpha1", "v11alpha2", "foo1", "foo10"];
        let mut versions = sorted;
        fastrand::Rng::with_seed(1).shuffle(&mut versions);
        versions.sort_by(|a, b| compare_versions(a, b));
        assert_eq!(versions, sorted);
    }
}
