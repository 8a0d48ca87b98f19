//! A request and its reply.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hyper::Method;
use hyper::body::Bytes;
use serde_json::Value;

pub const JSON: &str = "application/json";
pub const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";

/// A request, encoded before the clock starts.
#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub path: String,
    pub accept: &'static str,
    pub headers: Vec<(&'static str, String)>,
    pub body: Bytes,
}

impl Call {
    pub fn new(method: Method, path: &str) -> Self {
        Self { method, path: path.into(), accept: JSON, headers: Vec::new(), body: Bytes::new() }
    }

    pub fn get(path: &str) -> Self {
        Self::new(Method::GET, path)
    }

    pub fn delete(path: &str) -> Self {
        Self::new(Method::DELETE, path)
    }

    pub fn post(path: &str, object: &Value) -> Self {
        Self::new(Method::POST, path).body(JSON, object.to_string())
    }

    pub fn put(path: &str, object: &Value) -> Self {
        Self::new(Method::PUT, path).body(JSON, object.to_string())
    }

    pub fn merge_patch(path: &str, patch: &Value) -> Self {
        Self::new(Method::PATCH, path).body("application/merge-patch+json", patch.to_string())
    }

    pub fn strategic_patch(path: &str, patch: &Value) -> Self {
        Self::new(Method::PATCH, path).body("application/strategic-merge-patch+json", patch.to_string())
    }

    pub fn json_patch(path: &str, patch: &Value) -> Self {
        Self::new(Method::PATCH, path).body("application/json-patch+json", patch.to_string())
    }

    pub fn apply(path: &str, object: &Value) -> Self {
        let call = Self::new(Method::PATCH, path).query("fieldManager", "kubeload");
        call.body("application/apply-patch+yaml", object.to_string())
    }

    pub fn body(self, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..self.header("content-type", content_type) }
    }

    pub fn accept(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.path.push(if self.path.contains('?') { '&' } else { '?' });
        self.path.extend([name, "="].into_iter().chain(form_urlencoded::byte_serialize(value.as_bytes())));
        self
    }

    pub fn dry_run(self) -> Self {
        self.query("dryRun", "All")
    }
}

pub struct Reply {
    pub status: u16,
    pub etag: Option<String>,
    pub bytes: Vec<u8>,
    pub sent: Instant,
    pub latency: Duration,
}

impl Reply {
    /// The body, provided that the status is the expected one.
    pub fn body(&self, status: u16) -> Result<&[u8]> {
        ensure!(self.status == status, "expected status {status}, got {}", self.summary());
        Ok(&self.bytes)
    }

    pub fn json(&self, status: u16) -> Result<Value> {
        serde_json::from_slice(self.body(status)?).context("the reply is not JSON")
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }

    pub fn summary(&self) -> String {
        format!("{}: {}", self.status, String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(600)]))
    }
}
