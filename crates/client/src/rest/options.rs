//! The parameters of a list or a watch.

use serde::{Deserialize, Serialize};

/// The parameters of a list or a watch, for [`Request::params`](crate::Request::params).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListOptions {
    /// Such as `app=web,tier!=cache`.
    pub label_selector: Option<String>,
    /// Such as `status.phase=Running`.
    pub field_selector: Option<String>,
    /// The version to read at, or to watch from.
    pub resource_version: Option<String>,
    /// How to take `resource_version`.
    pub resource_version_match: Option<VersionMatch>,
    /// The most items to return.
    pub limit: Option<u32>,
    /// The token that the previous page ended with.
    #[serde(rename = "continue")]
    pub continue_token: Option<String>,
    /// When the server is to end a watch.
    pub timeout_seconds: Option<u32>,
    /// Whether a watch gets bookmarks.
    pub allow_watch_bookmarks: Option<bool>,
    /// Whether a watch begins with the objects that exist.
    pub send_initial_events: Option<bool>,
}

/// How a list takes its resource version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VersionMatch {
    /// That version or any later one.
    NotOlderThan,
    /// That very version.
    Exact,
}
