//! A webhook on loopback.

use std::future::{pending, ready};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use parking_lot::Mutex;
use skeg_core::{Value, value};
use skeg_transport::{Authority, Listener, ServerTls};

use super::{API, rule, with};
use crate::harness::{Api, parse};

pub(crate) struct Mock {
    pub(super) port: u16,
    /// Its own certificate, which is what envtest gives as the bundle.
    pub(super) bundle: String,
    /// The path and the request of each call.
    calls: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Mock {
    /// `answer` maps a path without its slash, and a request, to a response.
    pub(crate) fn start(answer: fn(&str, &Value) -> Value) -> Self {
        Self::serving("127.0.0.1", move |path, request| ready(answer(&path, &request)))
    }

    pub(crate) fn serving<F>(host: &str, answer: impl Fn(String, Value) -> F + Clone + Send + 'static) -> Self
    where
        F: Future<Output = Value> + Send,
    {
        let identity = Authority::generate("webhooks").unwrap().server([host]).unwrap();
        let listener = Listener::bind(([127, 0, 0, 1], 0).into(), ServerTls::new(&identity, None).unwrap()).unwrap();
        let (port, bundle) = (listener.local_addr().port(), BASE64_STANDARD.encode(&identity.certificate));
        let mock = Self { port, bundle, calls: Arc::default() };
        let calls = mock.calls.clone();
        let handler = move |call: http::Request<Incoming>, _| {
            let (answer, calls, path) = (answer.clone(), calls.clone(), call.uri().path()[1..].to_owned());
            async move {
                let review = parse(&call.into_body().collect().await.unwrap().to_bytes());
                let request = review["request"].clone();
                calls.lock().push((path.clone(), request.clone()));
                let response = with(value!({"uid": request["uid"]}), &answer(path, request).await);
                let reply = value!({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response});
                http::Response::new(Full::new(Bytes::from(reply.to_string())))
            }
        };
        tokio::spawn(listener.serve(handler, pending::<()>()));
        mock
    }

    /// A webhook for new ConfigMaps, unless `changes` say otherwise.
    pub(crate) fn hook(&self, name: &str, changes: &Value) -> Value {
        let hook = value!({
            "name": format!("{name}.example.com"),
            "clientConfig": {"url": format!("https://127.0.0.1:{}//{name}", self.port), "caBundle": self.bundle},
            "rules": [rule("configmaps", "CREATE")],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "admissionReviewVersions": ["v1"],
        });
        with(hook, changes)
    }

    /// The calls since this was last asked.
    pub(super) fn calls(&self) -> Vec<(String, Value)> {
        std::mem::take(&mut self.calls.lock())
    }

    pub(super) fn paths(&self) -> Vec<String> {
        self.calls().into_iter().map(|(path, _)| path).collect()
    }
}

pub(crate) async fn configure(api: &Api, phase: &str, hooks: &[Value]) {
    let configuration = value!({"metadata": {"name": "main"}, "webhooks": hooks});
    api.post(&format!("{API}/{phase}webhookconfigurations"), &configuration).await.expect(201);
}

pub(crate) fn allow() -> Value {
    value!({"allowed": true})
}

pub(super) fn set(path: &str, value: &Value) -> Value {
    let patch = value!([{"op": "add", "path": path, "value": value}]).to_string();
    value!({"allowed": true, "patchType": "JSONPatch", "patch": BASE64_STANDARD.encode(patch)})
}
