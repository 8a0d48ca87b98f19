use std::convert::Infallible;
use std::future::{pending, ready};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use bytes::Bytes;
use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, stream};
use http::{Request, Response};
use hyper::body::Incoming;
use skeg_transport::{Authority, Body, Client, Listener, ServerTls};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::sync::watch;

use crate::trusting;

const MIB: usize = 1 << 20;

/// Answers `/small` with a word, `/silence` with a body that never comes, and the rest with MiBs for ever.
struct Fountain {
    url: String,
    certificate: String,
    /// How many MiBs have been made.
    made: Arc<AtomicUsize>,
    /// Each endless body holds a receiver.
    open: watch::Sender<()>,
}

impl Fountain {
    fn start(max_connections: usize) -> Self {
        let identity = Authority::generate("test").unwrap().server(["127.0.0.1"]).unwrap();
        let listener = Listener::bind(([127, 0, 0, 1], 0).into(), ServerTls::new(&identity, None).unwrap()).unwrap();
        let (url, made, open) = (format!("https://{}", listener.local_addr()), Arc::default(), watch::Sender::new(()));
        let this = Self { url, certificate: identity.certificate, made: Arc::clone(&made), open: open.clone() };
        let chunk = Bytes::from(vec![0; MIB]);
        let answer = move |request: Request<Incoming>, _| {
            let (made, open) = (made.clone(), open.subscribe());
            let count = move |_: &_| _ = (made.fetch_add(1, SeqCst), &open);
            ready(Response::new(match request.uri().path() {
                "/small" => "small".into(),
                "/silence" => Body::from_stream(stream::pending::<Result<_, Infallible>>()),
                _ => Body::from_stream(stream::repeat(Ok::<_, Infallible>(chunk.clone())).inspect(count)),
            }))
        };
        tokio::spawn(listener.max_connections(max_connections).serve(answer, pending::<()>()));
        this
    }

    async fn get(&self, client: &Client, path: &str) -> Body {
        let request = Request::get(format!("{}{path}", self.url)).body(Bytes::new()).unwrap();
        Body::new(client.send(request).await.unwrap().into_body())
    }
}

#[tokio::test]
async fn a_connection_that_reads_nothing_is_closed_once_memory_is_short() {
    let server = Fountain::start(0);
    let (stalled, bystander) = (trusting(&server.certificate), trusting(&server.certificate));
    let quiet = server.get(&bystander, "/silence").await;
    let requests = (0..48).map(|_| stalled.send(Request::get(&server.url).body(Bytes::new()).unwrap()));
    let _unread = join_all(requests).await;
    server.open.closed().await;
    // The client's window takes two of each stream, and the server holds 16 in all.
    assert!(server.made.load(SeqCst) <= 48 * 2 + 17);
    assert_eq!(server.get(&bystander, "/small").await.bytes().await.unwrap(), "small");
    assert!(quiet.bytes().now_or_never().is_none());
}

#[tokio::test]
async fn a_new_connection_displaces_an_idle_one_before_a_busy_one() {
    let server = Fountain::start(2);
    let (busy, newcomer) = (trusting(&server.certificate), trusting(&server.certificate));
    let watch = server.get(&busy, "/silence").await;
    let mut idle = TcpStream::connect(&server.url["https://".len()..]).await.unwrap();
    let second_watch = server.get(&newcomer, "/silence").await;
    assert_eq!(idle.read(&mut [0]).await.unwrap(), 0);

    let mut watch = Box::pin(watch.bytes());
    assert!((&mut watch).now_or_never().is_none());
    assert_eq!(server.get(&trusting(&server.certificate), "/small").await.bytes().await.unwrap(), "small");
    tokio::select! {
        ended = watch => ended.unwrap_err(),
        ended = second_watch.bytes() => ended.unwrap_err(),
    };
}
