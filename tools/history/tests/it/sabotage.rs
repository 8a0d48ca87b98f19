//! The real clients against a real server, behind a proxy that breaks one promise.

use std::future::pending;
use std::mem;
use std::net::Ipv4Addr;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use fastrand::Rng;
use futures_util::{FutureExt, StreamExt, future, stream};
use http::{Method, Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use skeg_client::{Client, Kubeconfig, Overrides};
use skeg_history::{Servers, record};
use skeg_server::{Config, Credentials, Handler, Server};
use skeg_store::{Limits, Store};
use skeg_transport::{Authority, Listener, Peer};

use crate::histories::verdict;

#[derive(Clone, Copy)]
enum Fault {
    None,
    /// Lists show the store as it was at the first.
    StaleReads,
    /// Deletes are acknowledged, and not done.
    LostWrites,
    /// What becomes of a watch's `MODIFIED` events.
    Modifications(Spoil),
}

#[derive(Clone, Copy)]
enum Spoil {
    Drop,
    Repeat,
    /// Until after the next event.
    Delay,
}

#[derive(Clone)]
struct Proxy {
    fault: Fault,
    server: Handler,
    first_list: Arc<OnceLock<Bytes>>,
}

impl Proxy {
    async fn answer(
        self,
        mut request: Request<Incoming>,
        peer: Arc<Peer>,
    ) -> Response<stream::BoxStream<'static, Bytes>> {
        let is_watch = request.uri().query().is_some_and(|query| query.contains("watch=true"));
        let is_list = request.method() == Method::GET && request.uri().path().ends_with("/registers") && !is_watch;
        let is_lost = matches!(self.fault, Fault::LostWrites) && request.method() == Method::DELETE;
        if is_lost {
            *request.method_mut() = Method::GET;
        }
        let (head, body) = self.server.handle(request, peer).await.into_parts();
        let body = body.into_data_stream().filter_map(|chunk| future::ready(chunk.ok()));
        let body = match self.fault {
            Fault::StaleReads if is_list && head.status == 200 => {
                let fresh = body.collect::<Vec<_>>().await.concat();
                stream::iter([self.first_list.get_or_init(|| fresh.into()).clone()]).boxed()
            }
            Fault::Modifications(spoil) if is_watch => {
                let mut held = Vec::new();
                let spoiled = move |chunk: Bytes| {
                    let mut out = Vec::new();
                    for event in chunk.split_inclusive(|byte| *byte == b'\n') {
                        let is_modification = String::from_utf8_lossy(event).contains("MODIFIED");
                        match spoil {
                            Spoil::Drop if is_modification => {}
                            Spoil::Repeat if is_modification => out.extend([event, event].concat()),
                            Spoil::Delay if is_modification && held.is_empty() => held = event.to_vec(),
                            _ => out.extend([event, &mem::take(&mut held)].concat()),
                        }
                    }
                    Bytes::from(out)
                };
                body.map(spoiled).boxed()
            }
            _ => body.boxed(),
        };
        Response::from_parts(head, body)
    }
}

async fn verdict_with(fault: Fault) -> String {
    let server = Server::start(Store::memory(Limits::default()), Config::default()).await.unwrap();
    let credentials = Credentials::issue(&Authority::generate("test").unwrap(), Ipv4Addr::LOCALHOST.into()).unwrap();
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), credentials.tls.clone()).unwrap();
    let kubeconfig = Kubeconfig::parse(credentials.kubeconfig(listener.local_addr().port()).to_string()).unwrap();
    let proxy = Proxy { fault, server: server.handler(), first_list: Arc::default() };
    let framed =
        |body: stream::BoxStream<'static, Bytes>| StreamBody::new(body.map(|chunk| anyhow::Ok(Frame::data(chunk))));
    let answer = move |request, peer| proxy.clone().answer(request, peer).map(move |response| response.map(framed));
    tokio::spawn(listener.serve(answer, pending::<()>()));

    let client = Client::new(kubeconfig.config(&Overrides::default()).unwrap()).await.unwrap();
    let servers = Servers::prepare(vec![client]).await.unwrap();
    verdict(&record(&servers, &mut Rng::with_seed(1), servers.answered(300)).await.unwrap())
}

#[tokio::test]
async fn a_sound_server_passes() {
    assert_eq!(verdict_with(Fault::None).await, "");
}

#[tokio::test]
async fn each_broken_server_is_caught() {
    let cases = [
        (Fault::StaleReads, "NotLinearizable"),
        (Fault::LostWrites, "NotLinearizable"),
        (Fault::Modifications(Spoil::Drop), "Gap"),
        (Fault::Modifications(Spoil::Repeat), "OutOfOrder"),
        (Fault::Modifications(Spoil::Delay), "OutOfOrder"),
    ];
    for (index, (fault, expected)) in cases.into_iter().enumerate() {
        let verdict = verdict_with(fault).await;
        assert!(verdict.contains(expected), "{index}: {verdict}");
    }
}
