//! A request once it has been read.

mod options;
mod target;

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderName, header};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use skeg_codec::{Accepted, Format, View};
use skeg_core::{Map, Reason, Status};

pub(crate) use options::{DeleteOptions, FieldValidation, ListOptions, WriteOptions, parse_revision};
pub(crate) use target::Route;
pub use target::{Target, Verb};

use crate::Result;
use crate::load::Flow;

pub(crate) struct Request {
    pub(crate) head: http::request::Parts,
    pub(crate) body: Bytes,
    pub(crate) warnings: Warnings,
    pub(crate) annotations: Annotations,
    /// On whose account a watch keeps things.
    pub(crate) flow: Option<Arc<Flow>>,
}

/// Remarks for the audit log. They are dropped unless the request is audited.
#[derive(Clone, Default)]
pub(crate) struct Annotations(Option<Arc<Mutex<Map>>>);

impl Annotations {
    pub(crate) fn kept() -> Self {
        Self(Some(Arc::default()))
    }

    pub(crate) fn are_kept(&self) -> bool {
        self.0.is_some()
    }

    /// The first value of a key stands.
    pub(crate) fn add(&self, key: &str, value: &str) {
        if let Some(mut kept) = self.0.as_deref().map(Mutex::lock).filter(|kept| !kept.contains_key(key)) {
            kept.insert(key, value);
        }
    }

    pub(crate) fn to_map(&self) -> Map {
        self.0.as_ref().map(|kept| kept.lock().clone()).unwrap_or_default()
    }
}

/// Remarks for the client, which are sent whether or not the request succeeds.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<Vec<String>>);

impl Warnings {
    pub(crate) fn add(&self, warnings: impl IntoIterator<Item = String>) {
        self.0.lock().extend(warnings);
    }

    pub(crate) fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock())
    }
}

impl Request {
    /// A request whose body is yet to be read.
    pub(crate) fn new(head: http::request::Parts) -> Self {
        Self {
            head,
            body: Bytes::new(),
            warnings: Warnings::default(),
            annotations: Annotations::default(),
            flow: None,
        }
    }

    /// The host and port by which the client knows this server.
    pub(crate) fn host(&self) -> &str {
        self.head.uri.authority().map(|authority| authority.as_str()).or(self.header(header::HOST)).unwrap_or_default()
    }

    pub(crate) fn header(&self, name: HeaderName) -> Option<&str> {
        str::from_utf8(self.head.headers.get(name)?.as_bytes()).ok()
    }

    /// The options in the query string.
    pub(crate) fn query<T: DeserializeOwned + Default>(&self) -> Result<T> {
        let Some(query) = self.head.uri.query() else { return Ok(T::default()) };
        skeg_codec::query::decode(query).map_err(|error| Status::bad_request(error.to_string()))
    }

    /// The format of the body.
    pub(crate) fn format(&self, supported: impl Fn(Format) -> bool) -> Result<Format> {
        Format::of_content_type(self.header(header::CONTENT_TYPE)).filter(|format| supported(*format)).ok_or_else(
            || {
                let formats = Format::ALL.into_iter().filter(|format| supported(*format));
                unsupported_media_type(formats.map(Format::media_type))
            },
        )
    }

    /// The best of the representations that are `offered`.
    pub(crate) fn negotiate(&self, offered: impl Fn(&Accepted) -> bool) -> Option<Accepted> {
        skeg_codec::negotiate(self.header(header::ACCEPT), offered)
    }

    /// The format for an answer that must be given even if the client accepts none.
    pub(crate) fn preferred_format(&self, offered: impl Fn(Format) -> bool) -> Format {
        let accepted = self.negotiate(|accepted| accepted.view == View::Object && offered(accepted.format));
        accepted.map_or(Format::Json, |accepted| accepted.format)
    }

    /// Whether JSON is to be indented: on request, and by default for people at a terminal or in a browser.
    pub(crate) fn wants_pretty(&self) -> bool {
        #[derive(Default, Deserialize)]
        struct Style {
            pretty: Option<bool>,
        }
        self.query::<Style>().unwrap_or_default().pretty.unwrap_or_else(|| {
            let agent = self.header(header::USER_AGENT).unwrap_or_default();
            ["curl", "Wget", "Mozilla/5.0"].iter().any(|prefix| agent.starts_with(prefix))
        })
    }

    pub(crate) fn accepts_gzip(&self) -> bool {
        self.header(header::ACCEPT_ENCODING).is_some_and(|list| list.split(',').any(|coding| coding.trim() == "gzip"))
    }
}

pub(crate) fn unsupported_media_type<'a>(accepted: impl IntoIterator<Item = &'a str>) -> Status {
    let accepted = Vec::from_iter(accepted).join(", ");
    let message =
        format!("the body of the request was in an unknown format - accepted media types include: {accepted}");
    Status::new(Reason::UnsupportedMediaType, message)
}
