//! The listener and the client, against each other on loopback.

#![cfg(test)]

mod certificates;
mod crowding;
mod exchanges;
mod rotation;

use std::convert::Infallible;
use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream;
use http::{Request, Response, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use skeg_transport::{Authority, Client, Identity, Listener, Peer, RequestError, ServerTls};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

/// A server that stops when `stop` is dropped.
struct Running {
    address: SocketAddr,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Running {
    fn start(identity: &Identity, client_authorities: Option<&str>) -> Self {
        Self::with(ServerTls::new(identity, client_authorities.map(str::as_bytes)).unwrap())
    }

    fn with(tls: ServerTls) -> Self {
        let listener = Listener::bind(([127, 0, 0, 1], 0).into(), tls).unwrap();
        let (stop, stopped) = oneshot::channel();
        Self { address: listener.local_addr(), stop, task: tokio::spawn(listener.serve(answer, stopped)) }
    }

    fn url(&self, path: &str) -> String {
        format!("https://{}{path}", self.address)
    }

    async fn post(&self, client: &Client, path: &str, body: impl Into<Bytes>) -> Result<Bytes, RequestError> {
        let (status, reply) = client.post(&self.url(path), "text/plain", body.into(), Duration::MAX, 16 << 20).await?;
        assert_eq!(status, StatusCode::OK);
        Ok(reply)
    }
}

async fn answer(request: Request<Incoming>, peer: Arc<Peer>) -> Response<BoxBody<Bytes, Infallible>> {
    let body = match request.uri().path() {
        "/user" => peer.user.as_ref().map_or("nobody".into(), |user| format!("{} {:?}", user.name, user.groups)).into(),
        "/address" => peer.address.to_string().into(),
        "/moved" => {
            return Response::builder().status(307).header("location", "/user").body(BoxBody::default()).unwrap();
        }
        "/silence" => pending().await,
        "/endless" => {
            let first = stream::iter([Ok(Frame::data(Bytes::from("first")))]);
            return Response::new(StreamBody::new(futures_util::StreamExt::chain(first, stream::pending())).boxed());
        }
        _ => request.into_body().collect().await.unwrap().to_bytes(),
    };
    Response::new(Full::new(body).boxed())
}

fn trusting(certificate: &str) -> Client {
    Client::new(Some(certificate.as_bytes())).unwrap()
}

/// A server, and the certificate by which it can be trusted.
fn server() -> (Running, String) {
    let authority = Authority::generate("test").unwrap();
    (Running::start(&authority.server(["127.0.0.1"]).unwrap(), None), authority.identity().certificate.clone())
}
