use std::collections::BTreeMap;

use crate::Str;

/// Whoever a request comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct User {
    /// Such as `admin` or `system:anonymous`.
    pub name: Str,
    /// Tells apart users who had the same name. May be empty.
    pub uid: Str,
    /// The groups that the user is in.
    pub groups: Vec<Str>,
    /// Whatever else the authenticator knows.
    pub extra: BTreeMap<Str, Vec<Str>>,
}

impl User {
    /// Whether the user is in `group`.
    pub fn is_in(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own == group)
    }
}
