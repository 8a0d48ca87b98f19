use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use skeg_transport::{Body, Client, ClientTls, Identity};

pub(crate) const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";

/// A client that knows only what a kubeconfig tells it.
#[derive(Clone)]
pub(crate) struct Api {
    pub server: String,
    pub authority: String,
    client: Client,
    token: Option<String>,
}

impl Api {
    pub(crate) fn new(kubeconfig: &str) -> Self {
        let field = |name| kubeconfig.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap();
        let pem = |name| String::from_utf8(BASE64_STANDARD.decode(field(name)).unwrap()).unwrap();
        let authority = pem("certificate-authority-data: ");
        let user = Identity { certificate: pem("client-certificate-data: "), key: pem("client-key-data: ") };
        Self::with_identity(field("server: "), &authority, &user)
    }

    pub(crate) fn with_identity(server: &str, authority: &str, user: &Identity) -> Self {
        let client = Client::with_tls(ClientTls::new(Some(authority.as_bytes()), Some(user)).unwrap());
        Self { server: server.into(), authority: authority.into(), client, token: None }
    }

    /// The same server, without the client certificate.
    pub(crate) fn with_token(&self, token: Option<&str>) -> Self {
        let client = Client::new(Some(self.authority.as_bytes())).unwrap();
        Self { client, token: token.map(Into::into), ..self.clone() }
    }

    /// The same server, with another client certificate.
    pub(crate) fn with_certificate(&self, user: &Identity) -> Self {
        let client = Client::with_tls(ClientTls::new(Some(self.authority.as_bytes()), Some(user)).unwrap());
        Self { client, token: None, ..self.clone() }
    }

    /// The same credentials, at another address.
    pub(crate) fn at(&self, server: &str) -> Self {
        Self { server: server.into(), ..self.clone() }
    }

    pub(crate) fn port(&self) -> &str {
        self.server.rsplit_once(':').unwrap().1
    }

    /// Sends YAML, of which JSON is a part. `None` if the connection fails.
    pub(crate) async fn open(&self, method: &str, path: &str, body: String) -> Option<Response<Body>> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.server));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        self.client.send(request.header("content-type", "application/yaml").body(Bytes::from(body)).unwrap()).await.ok()
    }

    /// The status, and the body if it is JSON. `None` if the connection fails.
    pub(crate) async fn send(&self, method: &str, path: &str, body: impl ToString) -> Option<(u16, Value)> {
        let reply = self.open(method, path, body.to_string()).await?;
        let status = reply.status().as_u16();
        Some((status, serde_json::from_slice(&reply.collect().await.ok()?.to_bytes()).unwrap_or_default()))
    }

    pub(crate) async fn get(&self, path: &str) -> (u16, Value) {
        self.send("GET", path, "").await.unwrap()
    }

    pub(crate) async fn create(&self, path: &str, object: impl ToString) -> Value {
        let (status, created) = self.send("POST", path, object).await.unwrap();
        assert_eq!(status, 201, "{created}");
        created
    }
}

pub(crate) fn named(name: &str) -> Value {
    json!({"metadata": {"name": name}})
}

pub(crate) fn revision(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}
