//! A watch, read at little cost to the client.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use http_body_util::BodyExt;
use hyper::body::{Buf, Bytes, Incoming};
use serde_json::Value;
use tokio::time::timeout;

use crate::call::Call;
use crate::check::meta;
use crate::client::Client;

const MAX_RECONNECTS: usize = 50;

pub struct Watcher {
    client: Client,
    list: Call,
    version: String,
    reconnects: usize,
    body: Incoming,
    unread: Bytes,
    partial: Vec<u8>,
    last: Vec<u8>,
}

impl Watcher {
    /// Watches what `list` selects. From the `version` "", it begins with an event for each object.
    pub async fn open(client: Client, list: Call, version: &str) -> Result<Self> {
        let body = request(&client, &list, version).await?;
        let (unread, partial, last) = Default::default();
        Ok(Self { client, list, version: version.into(), reconnects: 0, body, unread, partial, last })
    }

    /// The next event, still unparsed.
    pub async fn next(&mut self) -> Result<&[u8]> {
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.unread) {
                self.partial.extend_from_slice(&self.unread[..end]);
                self.unread.advance(end + 1);
                std::mem::swap(&mut self.partial, &mut self.last);
                self.partial.clear();
                return Ok(&self.last);
            }
            self.partial.extend_from_slice(&std::mem::take(&mut self.unread));
            match self.body.frame().await {
                Some(Ok(frame)) => self.unread = frame.into_data().unwrap_or_default(),
                _ => self.resume().await?,
            }
        }
    }

    /// A server may drop a watcher that lags, so like an informer this goes on from its last event.
    async fn resume(&mut self) -> Result<()> {
        self.reconnects += 1;
        ensure!(self.reconnects <= MAX_RECONNECTS, "a watch ended {} times", self.reconnects);
        if !self.last.is_empty() {
            let event: Value = serde_json::from_slice(&self.last)?;
            self.version = meta(&event["object"], "resourceVersion").with_context(|| event.to_string())?.into();
        }
        self.partial.clear();
        self.body = request(&self.client, &self.list, &self.version).await?;
        Ok(())
    }

    /// Fails if another event has already arrived.
    pub async fn close(mut self) -> Result<()> {
        ensure!(timeout(Duration::ZERO, self.next()).await.is_err(), "more events than updates");
        Ok(())
    }
}

async fn request(client: &Client, list: &Call, version: &str) -> Result<Incoming> {
    let response = client.open(&list.clone().query("watch", "true").query("resourceVersion", version)).await?;
    ensure!(response.status() == 200, "the watch got status {}", response.status());
    Ok(response.into_body())
}
