use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Request, header};
use http_body_util::{BodyExt, Full};
use skeg_codec::Format;
use skeg_core::{User, Value, value};
use skeg_server::{Body, Config, RequestBody, Server};
use skeg_store::{Limits, Store};
use skeg_transport::Peer;

pub(crate) const MAPS: &str = "/api/v1/namespaces/default/configmaps";
pub(crate) const JSON: &str = "application/json";

/// A server of the test's own, and its administrator.
pub(crate) struct Api {
    server: Server,
    pub(crate) store: Store,
}

pub(crate) struct Answer {
    pub(crate) code: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) bytes: Bytes,
}

impl Answer {
    pub(crate) async fn read(response: http::Response<Body>) -> Self {
        let (head, body) = response.into_parts();
        Self { code: head.status.as_u16(), headers: head.headers, bytes: body.collect().await.unwrap().to_bytes() }
    }

    pub(crate) fn json(&self) -> Value {
        parse(&self.bytes)
    }

    /// The body, provided that the answer has this code.
    #[track_caller]
    pub(crate) fn expect(&self, code: u16) -> Value {
        assert_eq!(self.code, code, "{}", String::from_utf8_lossy(&self.bytes));
        self.json()
    }
}

impl Api {
    pub(crate) async fn start() -> Self {
        Self::on(Store::memory(Limits::default()), Config::default()).await
    }

    pub(crate) async fn on(store: Store, config: Config) -> Self {
        let server = Server::start(store.clone(), config).await.unwrap();
        server.idle().await;
        Self { server, store }
    }

    pub(crate) async fn idle(&self) {
        self.server.idle().await;
    }

    /// Another server on the same objects.
    pub(crate) async fn restart(self, config: Config) -> Self {
        drop(self.server);
        Self::on(self.store, config).await
    }

    pub(crate) async fn open(&self, request: Request<Bytes>) -> http::Response<Body> {
        let admin = User { name: "admin".into(), groups: vec!["system:masters".into()], ..User::default() };
        self.open_as(Some(admin), request).await
    }

    /// `user` is whom the caller's certificate names, if it has one.
    pub(crate) async fn open_as(&self, user: Option<User>, request: Request<Bytes>) -> http::Response<Body> {
        self.stream_as(user, request.map(Full::new)).await
    }

    pub(crate) async fn stream_as(
        &self,
        user: Option<User>,
        request: Request<impl RequestBody>,
    ) -> http::Response<Body> {
        let peer = Peer { address: ([127, 0, 0, 1], 1).into(), has_certificate: user.is_some(), user };
        self.server.handler().handle(request, Arc::new(peer)).await
    }

    pub(crate) async fn send(&self, request: http::request::Builder, body: impl Into<Bytes>) -> Answer {
        Answer::read(self.open(request.body(body.into()).unwrap()).await).await
    }

    pub(crate) async fn get(&self, path: &str) -> Answer {
        self.get_as(path, JSON).await
    }

    pub(crate) async fn get_as(&self, path: &str, accept: &str) -> Answer {
        self.send(Request::get(path).header(header::ACCEPT, accept), "").await
    }

    pub(crate) async fn post(&self, path: &str, object: &Value) -> Answer {
        self.send(Request::post(path), object.to_string()).await
    }

    pub(crate) async fn put(&self, path: &str, object: &Value) -> Answer {
        self.send(Request::put(path), object.to_string()).await
    }

    pub(crate) async fn patch(&self, path: &str, patch: &Value) -> Answer {
        self.send(Request::patch(path).header(header::CONTENT_TYPE, "application/merge-patch+json"), patch.to_string())
            .await
    }

    pub(crate) async fn delete(&self, path: &str) -> Answer {
        self.send(Request::delete(path), "").await
    }

    pub(crate) async fn watch(&self, path: &str, query: &str) -> Events {
        let response = self.open(Request::get(format!("{path}?watch=true&{query}")).body(Bytes::new()).unwrap()).await;
        assert_eq!(response.status(), 200);
        Events { body: response.into_body(), buffer: Vec::new() }
    }

    /// Waits until the object `name` of the collection at `path` is gone.
    pub(crate) async fn gone(&self, path: &str, name: &str) {
        let mut events = self.watch(path, &format!("fieldSelector=metadata.name={name}")).await;
        while self.get(&format!("{path}/{name}")).await.code != 404 {
            events.next().await.unwrap();
        }
    }
}

pub(crate) struct Events {
    body: Body,
    buffer: Vec<u8>,
}

impl Events {
    /// The next event, or nothing once the watch has ended.
    pub(crate) async fn next(&mut self) -> Option<Value> {
        loop {
            if let Some(end) = self.buffer.iter().position(|byte| *byte == b'\n') {
                return Some(parse(self.buffer.drain(..=end).as_slice()));
            }
            self.buffer.extend(self.body.frame().await?.unwrap().into_data().unwrap());
        }
    }

    /// The type and name of each of the next events.
    pub(crate) async fn take(&mut self, count: usize) -> Vec<String> {
        let mut taken = Vec::new();
        for _ in 0..count {
            let event = self.next().await.unwrap();
            taken.push(format!("{} {}", event["type"].text(), event["object"].name()));
        }
        taken
    }
}

pub(crate) fn parse(json: &[u8]) -> Value {
    skeg_codec::decode(json, Format::Json, &skeg_schema::ANY).unwrap().value
}

pub(crate) fn named(name: &str) -> Value {
    value!({"metadata": {"name": name}})
}

pub(crate) fn names(list: &Value) -> Vec<&str> {
    list["items"].items().iter().map(Value::name).collect()
}
