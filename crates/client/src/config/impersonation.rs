//! Acting as another user.

use std::collections::BTreeMap;

use http::{HeaderMap, HeaderName};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::ConfigError;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A user to act as, which takes the `impersonate` permission.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Impersonation {
    /// The user's name.
    pub user: String,
    /// The user's uid.
    pub uid: Option<String>,
    /// The user's groups.
    pub groups: Vec<String>,
    /// Whatever else authorizers are told of the user.
    pub extra: BTreeMap<String, Vec<String>>,
}

impl Impersonation {
    /// The user of this name, in no further groups.
    pub fn user(name: &str) -> Self {
        Self { user: name.into(), ..Self::default() }
    }

    pub(crate) fn headers(&self) -> Result<HeaderMap, ConfigError> {
        // The server would take an empty name for no impersonation, and grant the client's own rights.
        if self.user.is_empty() {
            return Err(ConfigError::Invalid("impersonation needs the name of a user".into()));
        }
        let mut headers = HeaderMap::new();
        let mut add = |part: &str, value: &String| {
            let name = HeaderName::try_from(format!("impersonate-{part}")).ok();
            let added = name
                .zip(value.as_bytes().try_into().ok())
                .and_then(|(name, value)| headers.try_append(name, value).ok());
            added.map(drop).ok_or_else(|| ConfigError::Invalid(format!("cannot impersonate the {part} {value:?}")))
        };
        add("user", &self.user)?;
        self.uid.iter().try_for_each(|uid| add("uid", uid))?;
        self.groups.iter().try_for_each(|group| add("group", group))?;
        for (key, values) in &self.extra {
            let part = format!("extra-{}", utf8_percent_encode(key, ESCAPED));
            values.iter().try_for_each(|value| add(&part, value))?;
        }
        Ok(headers)
    }
}
