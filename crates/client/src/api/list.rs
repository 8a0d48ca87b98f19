//! Listing: whole, in pages, or as a stream.

use std::{fmt, mem, slice, vec};

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream, StreamExt};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Api, Call, verb};
use crate::rest::Reading;
use crate::wire::ListReader;
use crate::{RawObject, Request, Result};

/// The server gives a request a minute, however slowly its reply is read.
const STREAM_PAGE_SIZE: u32 = 500;

/// Objects as they all were at one resource version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Deserialize<'de>"))]
pub struct List<K> {
    /// The version to watch from, and the token for the next page if there is one.
    #[serde(default)]
    pub metadata: ListMeta,
    /// The objects.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub items: Vec<K>,
}

fn null_as_empty<'de, D: Deserializer<'de>, K: Deserialize<'de>>(items: D) -> Result<Vec<K>, D::Error> {
    Option::deserialize(items).map(Option::unwrap_or_default)
}

impl<K> List<K> {
    /// The version to watch from.
    pub fn resource_version(&self) -> &str {
        self.metadata.resource_version.as_deref().unwrap_or_default()
    }

    /// What [`Call::continue_from`] takes, if there are more pages.
    pub fn continue_token(&self) -> Option<&str> {
        continue_token(&self.metadata)
    }
}

fn continue_token(metadata: &ListMeta) -> Option<&str> {
    metadata.continue_.as_deref().filter(|token| !token.is_empty())
}

impl<K> std::ops::Deref for List<K> {
    type Target = [K];

    fn deref(&self) -> &[K] {
        &self.items
    }
}

impl<K> IntoIterator for List<K> {
    type Item = K;
    type IntoIter = vec::IntoIter<K>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

impl<'a, K> IntoIterator for &'a List<K> {
    type Item = &'a K;
    type IntoIter = slice::Iter<'a, K>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl<K> Api<K> {
    /// Lists every object, or those that match the call's selectors.
    pub fn list(&self) -> Call<K, verb::List> {
        Call::new(self.target.list(), verb::List::default())
    }
}

impl<K> Call<K, verb::List> {
    /// Fetches every object still, but at most `size` with each request.
    pub fn page_size(mut self, size: u32) -> Self {
        self.verb.one_page = false;
        self.set("limit", &size.to_string())
    }

    /// Fetches one page of at most `size` objects. Its [`List::continue_token`] leads to the next.
    pub fn limit(self, size: u32) -> Self {
        let mut call = self.page_size(size);
        call.verb.one_page = true;
        call
    }

    /// Begins where an earlier page ended.
    pub fn continue_from(self, token: &str) -> Self {
        self.set("continue", token)
    }

    /// Accepts the server's cache if it is at least as new as `version`; `"0"` accepts any.
    pub fn not_older_than(self, version: &str) -> Self {
        self.set("resourceVersion", version).set("resourceVersionMatch", "NotOlderThan")
    }

    /// Lists the objects as they were at `version`.
    pub fn at(self, version: &str) -> Self {
        self.set("resourceVersion", version).set("resourceVersionMatch", "Exact")
    }

    /// The objects one by one, undecoded.
    pub fn raw(self) -> RawList {
        RawList {
            request: self.request,
            one_page: self.verb.one_page,
            state: State::Due,
            metadata: ListMeta::default(),
        }
    }

    /// The objects one by one as they arrive, by default in pages of 500.
    ///
    /// An object that cannot be decoded is an error, and the stream goes on. Any other error is its last item.
    pub fn stream(self) -> BoxStream<'static, Result<K>>
    where
        K: DeserializeOwned + 'static,
    {
        let paged = if self.request.value_of("limit").is_some() { self } else { self.page_size(STREAM_PAGE_SIZE) };
        paged.raw().into_stream().map(|object| object?.decode()).boxed()
    }
}

impl<K: DeserializeOwned + Send + 'static> IntoFuture for Call<K, verb::List> {
    type Output = Result<List<K>>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        let mut list = self.raw();
        Box::pin(async move {
            let mut items = Vec::new();
            while let Some(object) = list.next().await? {
                items.push(object.decode()?);
            }
            Ok(List { metadata: list.metadata, items })
        })
    }
}

/// The undecoded objects of a list, each as soon as it has arrived. No page is ever held whole.
#[must_use = "nothing is sent until an object is asked for"]
pub struct RawList {
    /// For the page that is being read, or is due.
    request: Request,
    one_page: bool,
    state: State,
    metadata: ListMeta,
}

enum State {
    Due,
    Reading(Box<ListReader>),
    Over,
}

impl RawList {
    /// The next object, or `None` after the last or after an error.
    #[expect(clippy::should_implement_trait, reason = "it is asynchronous")]
    pub fn next(&mut self) -> BoxFuture<'_, Result<Option<RawObject>>> {
        Box::pin(async {
            let next = self.advance().await;
            if next.is_err() {
                self.state = State::Over;
            }
            next
        })
    }

    /// The list's resource version and so on, once [`next`](Self::next) has given `None`.
    pub fn metadata(&self) -> &ListMeta {
        &self.metadata
    }

    async fn advance(&mut self) -> Result<Option<RawObject>> {
        loop {
            self.state = match &mut self.state {
                State::Due => {
                    State::Reading(ListReader::new(self.request.clone().open(Reading::Finite).await?)?.into())
                }
                State::Reading(page) => {
                    if let Some(object) = page.next().await? {
                        return object.trimmed(self.request.client.0.managed_fields).map(Some);
                    }
                    self.metadata = mem::take(&mut page.metadata);
                    self.turn_page()
                }
                State::Over => return Ok(None),
            };
        }
    }

    fn turn_page(&mut self) -> State {
        let Some(token) = continue_token(&self.metadata).filter(|_| !self.one_page) else { return State::Over };
        // The token holds the version.
        self.request =
            self.request.clone().unset("resourceVersion").unset("resourceVersionMatch").set("continue", token);
        State::Due
    }

    fn into_stream(self) -> BoxStream<'static, Result<RawObject>> {
        stream::unfold(self, async |mut list| Some((list.next().await.transpose()?, list))).boxed()
    }
}

impl fmt::Debug for RawList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RawList").field(&self.request).finish()
    }
}
