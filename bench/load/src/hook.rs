//! A server on loopback for admission and conversion webhooks.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use rustls::ServerConfig;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::tls::provider;

/// The label that `/mutate` adds, and the annotation in which `/convert` names the version.
pub const MARK: &str = "hooked";
/// How the names begin that admission refuses.
pub const REFUSED: &str = "refused";

/// It serves until the program ends, since the API server may call at any time.
pub struct Hook {
    address: SocketAddr,
    certificate: String,
    calls: Arc<AtomicUsize>,
}

impl Hook {
    pub async fn start() -> Result<Self> {
        let identity = rcgen::generate_simple_self_signed([Ipv4Addr::LOCALHOST.to_string()])?;
        let (chain, key) = (vec![identity.cert.der().clone()], identity.signing_key.into());
        let builder = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let mut tls = builder.with_no_client_auth().with_single_cert(chain, key)?;
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let (tls, listener) = (TlsAcceptor::from(Arc::new(tls)), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?);
        let hook = Self { address: listener.local_addr()?, certificate: identity.cert.pem(), calls: Arc::default() };
        let calls = hook.calls.clone();
        tokio::spawn(async move {
            while let Ok((tcp, _)) = listener.accept().await {
                tokio::spawn(serve(tcp, tls.clone(), calls.clone()));
            }
        });
        Ok(hook)
    }

    /// The `clientConfig` for `/mutate`, `/validate` or `/convert`.
    pub fn client_config(&self, path: &str) -> Value {
        json!({"url": format!("https://{}{path}", self.address), "caBundle": BASE64_STANDARD.encode(&self.certificate)})
    }

    pub fn calls(&self) -> usize {
        self.calls.load(Ordering::Relaxed)
    }
}

async fn serve(tcp: TcpStream, tls: TlsAcceptor, calls: Arc<AtomicUsize>) -> Result<()> {
    tcp.set_nodelay(true)?;
    let service = service_fn(|request| {
        calls.fetch_add(1, Ordering::Relaxed);
        answer(request)
    });
    let stream = TokioIo::new(tls.accept(tcp).await?);
    auto::Builder::new(TokioExecutor::new()).serve_connection(stream, service).await.map_err(anyhow::Error::from_boxed)
}

#[derive(Deserialize)]
struct Review {
    #[serde(rename = "apiVersion")]
    api_version: String,
    kind: String,
    request: Question,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    uid: String,
    name: String,
    #[serde(rename = "desiredAPIVersion")]
    desired_version: String,
    objects: Vec<Value>,
}

async fn answer(request: Request<Incoming>) -> Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let Review { api_version, kind, request: mut question } =
        serde_json::from_slice(&body.collect().await?.to_bytes())?;
    let mut response = match head.uri.path() {
        "/convert" => {
            for object in &mut question.objects {
                object["apiVersion"] = question.desired_version.as_str().into();
                object["metadata"]["annotations"][MARK] = question.desired_version.as_str().into();
            }
            json!({"result": {"status": "Success"}, "convertedObjects": question.objects})
        }
        _ if question.name.starts_with(REFUSED) => json!({"allowed": false, "status": {"code": 422}}),
        "/mutate" => {
            let patch = json!([{"op": "add", "path": format!("/metadata/labels/{MARK}"), "value": question.name}]);
            json!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch.to_string())})
        }
        _ => json!({"allowed": true}),
    };
    response["uid"] = question.uid.into();
    let review = json!({"apiVersion": api_version, "kind": kind, "response": response});
    Ok(Response::builder().header("content-type", "application/json").body(review.to_string().into())?)
}
