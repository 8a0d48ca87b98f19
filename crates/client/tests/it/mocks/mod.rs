//! What no real server does on demand.

mod connections;
#[cfg(unix)]
mod credentials;
mod oidc;
mod proxies;
mod redirects;
mod replies;
mod requests;
mod retries;

use std::convert::Infallible;
use std::future;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use skeg_client::{Body, Client, Config, Pem, Trust};
use skeg_transport::{Authority, Listener, Peer, ServerTls};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::{TcpListener, TcpStream};

/// The requests that a mock has had.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<Request<Bytes>>>>);

impl Log {
    /// Notes a request, and answers it given how many came before.
    fn answer(&self, request: Request<Bytes>, script: &impl Script) -> Response<Body> {
        let mut log = self.0.lock();
        let response = script(log.len(), &request);
        log.push(request);
        response
    }

    fn each<T>(&self, read: impl Fn(&Request<Bytes>) -> T) -> Vec<T> {
        self.0.lock().iter().map(read).collect()
    }

    fn len(&self) -> usize {
        self.0.lock().len()
    }

    fn targets(&self) -> Vec<String> {
        self.each(|request| request.uri().path_and_query().unwrap().to_string())
    }

    fn headers(&self, name: &str) -> Vec<String> {
        self.each(|request| header(request, name).into())
    }

    fn connections(&self) -> usize {
        std::collections::HashSet::<SocketAddr>::from_iter(self.each(|request| peer(request).address)).len()
    }
}

trait Script: Fn(usize, &Request<Bytes>) -> Response<Body> + Clone + Send + Sync + 'static {}

impl<F: Fn(usize, &Request<Bytes>) -> Response<Body> + Clone + Send + Sync + 'static> Script for F {}

/// A client of a mock that is only a function, so that the clock can be paused.
fn scripted(
    script: impl Fn(usize, &Request<Bytes>) -> Response<Body> + Clone + Send + Sync + 'static,
) -> (Client, Log) {
    let log = Log::default();
    let writer = log.clone();
    let service = tower::service_fn(move |request: Request<Body>| {
        future::ready(Ok::<_, Infallible>(writer.answer(request.map(|body| body.as_bytes().unwrap().clone()), &script)))
    });
    (Client::from_service(service), log)
}

/// A mock on loopback, with TLS and HTTP/2.
struct Mock {
    authority: Authority,
    address: SocketAddr,
    log: Log,
}

impl Mock {
    fn start(script: impl Fn(usize, &Request<Bytes>) -> Response<Body> + Clone + Send + Sync + 'static) -> Self {
        let authority = Authority::generate("mock").unwrap();
        let identity = authority.server(["127.0.0.1", "api.invalid"]).unwrap();
        let tls = ServerTls::new(&identity, Some(authority.identity().certificate.as_bytes())).unwrap();
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), tls).unwrap();
        let mock = Self { authority, address: listener.local_addr(), log: Log::default() };
        let log = mock.log.clone();
        let handler = move |request: Request<hyper::body::Incoming>, peer: Arc<Peer>| {
            let (log, script, (mut head, body)) = (log.clone(), script.clone(), request.into_parts());
            head.extensions.insert(peer);
            async move { log.answer(Request::from_parts(head, body.collect().await.unwrap().to_bytes()), &script) }
        };
        tokio::spawn(listener.serve(handler, future::pending::<()>()));
        mock
    }

    fn config(&self) -> Config {
        self.config_at(&format!("https://{}", self.address))
    }

    /// Trusts the mock, but looks for it elsewhere.
    fn config_at(&self, server: &str) -> Config {
        let mut config = Config::new(server).unwrap();
        config.trust = Trust::Authorities(Pem::Text(self.authority.identity().certificate.as_str().into()));
        config
    }
}

/// Hands each connection on a new loopback port to `serve`, with how many came before.
async fn listen<F: Future<Output = ()> + Send + 'static>(
    serve: impl Fn(usize, TcpStream) -> F + Send + 'static,
) -> SocketAddr {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        for earlier in 0.. {
            let (socket, _) = listener.accept().await.unwrap();
            tokio::spawn(serve(earlier, socket));
        }
    });
    address
}

/// The head of an HTTP/1.1 request, unless the connection ends first.
async fn read_head(socket: &mut (impl AsyncRead + Unpin)) -> Option<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(socket.read_u8().await.ok()?.into());
    }
    Some(head)
}

fn reply(status: u16, body: impl Into<Body>) -> Response<Body> {
    Response::builder().status(status).body(body.into()).unwrap()
}

fn with_header(mut response: Response<Body>, name: &'static str, value: &str) -> Response<Body> {
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

fn ok(_: usize, _: &Request<Bytes>) -> Response<Body> {
    reply(200, "{}")
}

/// A body that never ends.
fn silence() -> Body {
    Body::from_stream(futures_util::stream::pending::<Result<Bytes, Infallible>>())
}

fn header<'a>(request: &'a Request<Bytes>, name: &str) -> &'a str {
    request.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

fn peer(request: &Request<Bytes>) -> &Peer {
    request.extensions().get::<Arc<Peer>>().unwrap()
}

fn get(client: &Client) -> skeg_client::Request {
    client.rest("v1").unwrap().get()
}

fn post(client: &Client) -> skeg_client::Request {
    client.rest("v1").unwrap().post()
}
