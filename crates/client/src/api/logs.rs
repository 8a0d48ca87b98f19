//! A container's log.

use std::time::Duration;

use bytes::BytesMut;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use http::Method;
use k8s_openapi::api::core::v1::Pod;

use super::verb::Logs;
use super::{Api, Call};
use crate::{Chunks, Result};

impl Api<Pod> {
    /// Reads the log of a Pod's container. Bytes that are not UTF-8 become U+FFFD.
    pub fn logs(&self, name: &str) -> Call<Pod, Logs> {
        let mut request = self.target.below(Method::GET, name, "log");
        request.accept = "application/json, */*";
        Call::new(request, Logs)
    }
}

impl Call<Pod, Logs> {
    /// Chooses the container, as is needed if there are several.
    pub fn container(self, name: &str) -> Self {
        self.set("container", name)
    }

    /// Reads the log of the container's previous run.
    pub fn previous(self) -> Self {
        self.set("previous", "true")
    }

    /// Begins this many lines from the end.
    pub fn tail(self, lines: u64) -> Self {
        self.set("tailLines", &lines.to_string())
    }

    /// Begins this long ago, in whole seconds.
    pub fn since(self, age: Duration) -> Self {
        self.set("sinceSeconds", &age.as_millis().div_ceil(1000).to_string())
    }

    /// Ends after about this many bytes.
    pub fn limit_bytes(self, bytes: u64) -> Self {
        self.set("limitBytes", &bytes.to_string())
    }

    /// Puts its time before each line.
    pub fn timestamps(self) -> Self {
        self.set("timestamps", "true")
    }

    /// The lines that have been written so far, one by one and without their line breaks.
    pub async fn lines(self) -> Result<BoxStream<'static, Result<String>>> {
        Ok(stream::try_unfold((self.request.stream().await?, BytesMut::new()), next_line).boxed())
    }

    /// As [`lines`](Self::lines), and then each new line until the container stops.
    pub async fn follow(self) -> Result<BoxStream<'static, Result<String>>> {
        self.set("follow", "true").lines().await
    }
}

async fn next_line((mut chunks, mut unread): (Chunks, BytesMut)) -> Result<Option<(String, (Chunks, BytesMut))>> {
    let mut searched = 0;
    let length = loop {
        if let Some(at) = unread[searched..].iter().position(|byte| *byte == b'\n') {
            break searched + at + 1;
        }
        searched = unread.len();
        match chunks.try_next().await? {
            Some(chunk) => unread.extend_from_slice(&chunk),
            None => break searched,
        }
    };
    let line = String::from_utf8_lossy(&unread.split_to(length)).lines().next().map(str::to_owned);
    Ok(line.map(|line| (line, (chunks, unread))))
}

impl IntoFuture for Call<Pod, Logs> {
    type Output = Result<String>;
    type IntoFuture = BoxFuture<'static, Result<String>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Ok(String::from_utf8_lossy(self.request.send().await?.bytes()).into_owned()) })
    }
}
