//! One HTTP/2 connection. It uses no proxy, follows no redirect and asks for no compression.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http2;
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;

use crate::call::{Call, Reply};
use crate::kubeconfig::Endpoint;

/// How long anything may take.
pub const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Clone)]
pub struct Client {
    endpoint: Arc<Endpoint>,
    sender: http2::SendRequest<Full<Bytes>>,
}

impl Client {
    pub async fn connect(endpoint: Arc<Endpoint>) -> Result<Self> {
        let handshake = async {
            let tcp = TcpStream::connect(endpoint.address).await?;
            tcp.set_nodelay(true)?;
            let stream = TlsConnector::from(endpoint.tls.clone()).connect(endpoint.address.ip().into(), tcp).await?;
            ensure!(stream.get_ref().1.alpn_protocol() == Some(b"h2"), "the server does not offer HTTP/2");
            // The flow-control windows are those of client-go.
            let mut builder = http2::Builder::new(TokioExecutor::new());
            builder.initial_stream_window_size(4 << 20).initial_connection_window_size(1 << 30);
            Ok(builder.handshake(TokioIo::new(stream)).await?)
        };
        let context = || format!("connecting to {}", endpoint.address);
        let (sender, connection) = timeout(PATIENCE, handshake).await.with_context(context)?.with_context(context)?;
        tokio::spawn(connection);
        Ok(Self { endpoint, sender })
    }

    /// A second connection to the same server.
    pub async fn another(&self) -> Result<Self> {
        Self::connect(self.endpoint.clone()).await
    }

    /// Sends a call and returns as soon as the headers of its reply arrive.
    pub async fn open(&self, call: &Call) -> Result<Response<Incoming>> {
        let mut request = Request::builder()
            .method(&call.method)
            .uri(format!("https://{}{}", self.endpoint.address, call.path))
            .header("user-agent", "kubeload")
            .header("accept", call.accept);
        if let Some(token) = &self.endpoint.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = call.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        Ok(timeout(PATIENCE, self.sender.clone().send_request(request.body(Full::new(call.body.clone()))?)).await??)
    }

    pub async fn send(&self, call: &Call) -> Result<Reply> {
        let sent = Instant::now();
        let exchange = async {
            let mut response = self.open(call).await?;
            let mut bytes = Vec::new();
            while let Some(frame) = response.frame().await {
                if let Some(data) = frame?.data_ref() {
                    bytes.extend_from_slice(data);
                }
            }
            let etag = response.headers().get("etag").and_then(|etag| Some(etag.to_str().ok()?.into()));
            anyhow::Ok(Reply { status: response.status().as_u16(), etag, bytes, sent, latency: sent.elapsed() })
        };
        let context = || format!("{} {}", call.method, call.path);
        timeout(PATIENCE, exchange).await.with_context(context)?.with_context(context)
    }

    /// Sends every call, `in_flight` at a time, and returns the replies in the order of the calls.
    pub async fn send_all(&self, calls: Vec<Call>, in_flight: usize) -> Result<Vec<Reply>> {
        let mut replies = Vec::with_capacity(calls.len());
        let mut running = JoinSet::new();
        let mut calls = calls.into_iter().enumerate();
        loop {
            for (index, call) in calls.by_ref().take(in_flight - running.len()) {
                let client = self.clone();
                running.spawn(async move { client.send(&call).await.map(|reply| (index, reply)) });
            }
            let Some(done) = running.join_next().await else { break };
            replies.push(done??);
        }
        replies.sort_by_key(|(index, _)| *index);
        Ok(replies.into_iter().map(|(_, reply)| reply).collect())
    }

    /// Repeats a call until `done` accepts the reply. The pauses grow, so that waiting costs a slow server little.
    pub async fn poll(&self, call: &Call, done: impl Fn(&Reply) -> bool) -> Result<Reply> {
        let start = Instant::now();
        loop {
            let reply = self.send(call).await?;
            if done(&reply) {
                return Ok(reply);
            }
            ensure!(start.elapsed() < PATIENCE, "gave up on {}, whose last reply was {}", call.path, reply.summary());
            sleep((start.elapsed() / 2).clamp(Duration::from_millis(2), Duration::from_millis(250))).await;
        }
    }
}
