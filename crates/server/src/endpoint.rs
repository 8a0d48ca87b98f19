//! Where a webhook listens, be it for admission or for conversion.

use std::net::{IpAddr, SocketAddr};
use std::sync::OnceLock;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use skeg_codec::Format;
use skeg_core::{Str, Url, Value};
use skeg_store::{Key, Store};
use skeg_transport::{Client, RequestError};

use crate::cluster::Cluster;
use crate::registry::{SERVICES, Served};

const MAX_REPLY: usize = 32 << 20;

pub(crate) struct Endpoint {
    host: Host,
    path: String,
    authorities: Option<Vec<u8>>,
    client: OnceLock<Result<Client, String>>,
}

enum Host {
    /// With its port, if the URL has one.
    Fixed(String),
    Service(Service),
}

/// A reference that is looked up at each call, since the Service may come and go.
struct Service {
    store: Store,
    services: Served,
    key: Key,
    port: u16,
}

impl Endpoint {
    /// From a `clientConfig`.
    pub(crate) fn new(cluster: &Cluster, config: &Value) -> Self {
        let (host, path) = match config["url"].as_str().and_then(|url| Url::parse(url).ok()) {
            Some(url) => (Host::Fixed(url.host.into()), url.path),
            None => (Host::Service(Service::new(cluster, &config["service"])), config.at("service.path").text()),
        };
        let authorities = config["caBundle"].as_str().and_then(|pem| BASE64_STANDARD.decode(pem).ok());
        Self { host, path: clean(path), authorities, client: OnceLock::new() }
    }

    /// Posts `review`, and returns the reply or says why there is none.
    pub(crate) async fn call(&self, review: &impl Serialize, timeout: Duration) -> Result<Value, String> {
        let client = self.client.get_or_init(|| self.make_client()).as_ref()?;
        let host = match &self.host {
            Host::Fixed(host) => host,
            Host::Service(service) => &service.resolve()?,
        };
        let url = format!("https://{host}{}?timeout={}s", self.path, timeout.as_secs());
        let body = serde_json::to_vec(review).map_err(|error| error.to_string())?;
        let reply = client.post(&url, "application/json", body.into(), timeout, MAX_REPLY).await;
        let (code, body) = reply.map_err(|error| match error {
            // The words that people search for.
            RequestError::Timeout(_) => format!("Post {url:?}: context deadline exceeded"),
            _ => format!("Post {url:?}: {error}"),
        })?;
        if !code.is_success() {
            return Err(format!("Post {url:?}: it answered {code}"));
        }
        let decoded = skeg_codec::decode(&body, Format::Json, &skeg_schema::ANY);
        decoded.map(|decoded| decoded.value).map_err(|error| format!("Post {url:?}: the reply is not JSON: {error}"))
    }

    fn make_client(&self) -> Result<Client, String> {
        let client = Client::new(self.authorities.as_deref()).map_err(|error| format!("unusable caBundle: {error}"))?;
        Ok(match &self.host {
            Host::Fixed(_) => client,
            Host::Service(Service { key, .. }) => client.expecting(format!("{}.{}.svc", key.name, key.namespace)),
        })
    }
}

impl Service {
    fn new(cluster: &Cluster, reference: &Value) -> Self {
        let services = cluster.registry.known(SERVICES).clone();
        let key = services.collection.key(reference["namespace"].text(), reference["name"].text());
        Self { store: cluster.store.clone(), services, key, port: reference["port"].int().try_into().unwrap_or(443) }
    }

    /// The host and port to connect to.
    fn resolve(&self) -> Result<String, String> {
        let Self { key: Key { name, .. }, port, .. } = self;
        let record = self.store.get(&self.key).ok_or_else(|| format!("service {name:?} not found"))?;
        let spec = self.services.peek(record.bytes()).member("spec").unwrap_or_default();
        if spec["type"] == "ExternalName" {
            return Ok(format!("{}:{port}", spec["externalName"].text()));
        }
        let address = spec["clusterIP"].text().parse::<IpAddr>();
        let address = address.map_err(|_| format!("cannot route to service with ClusterIP {}", spec["clusterIP"]))?;
        if !spec["ports"].items().iter().any(|listed| listed["port"].int() == i64::from(*port)) {
            return Err(format!("no service port {port} found for service {name:?}"));
        }
        Ok(SocketAddr::new(address, *port).to_string())
    }
}

/// The first of a webhook's review versions that the server speaks.
pub(crate) fn review_version(offered: &Value) -> Str {
    offered.items().iter().map(Value::text).find(|known| matches!(*known, "v1" | "v1beta1")).unwrap_or("v1").into()
}

/// Kubernetes' client tidies paths, and envtest relies on it: its own begin with two slashes.
fn clean(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    format!("/{}", segments.join("/"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_are_tidied() {
        for (given, sent) in [("", "/"), ("//validate", "/validate"), ("/a//b/", "/a/b"), ("/../a/./b/../c", "/a/c")] {
            assert_eq!(super::clean(given), sent);
        }
    }
}
