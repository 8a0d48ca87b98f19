//! A server of the test's own.

use std::path::PathBuf;

use futures_util::{FutureExt, stream};
use parking_lot::Mutex;
use skeg_client::{Body, Client, Service};
use skeg_embedded::Server;
use skeg_server::{BookmarkAt, Credentials};
use skeg_store::Revision;
use skeg_transport::{Authority, Listener};
use tempfile::TempDir;
use tokio::sync::watch;
use tower::util::MapRequestLayer;
use tower::{BoxError, ServiceExt};

use crate::background::{Background, LOOPBACK};
use crate::{Error, Result};

pub(crate) struct Own {
    pub(crate) server: Server,
    pub(crate) bookmarks: watch::Sender<Revision>,
    port: Mutex<Option<Port>>,
}

/// A listener, and the folder of its kubeconfig.
struct Port {
    kubeconfig: PathBuf,
    _folder: TempDir,
    _listening: Background,
}

impl Own {
    pub(crate) fn new(server: Server) -> Self {
        Self { server, bookmarks: watch::Sender::default(), port: Mutex::default() }
    }

    /// A client whose watches announce each revision that is put in `bookmarks`.
    pub(crate) fn prompted(&self, client: &Client) -> Client {
        let prompts = BookmarkAt(self.bookmarks.subscribe());
        client.with_layer(MapRequestLayer::new(move |mut request: http::Request<Body>| {
            request.extensions_mut().insert(prompts.clone());
            request
        }))
    }

    pub(crate) fn kubeconfig(&self, service: Service) -> Result<PathBuf> {
        let mut port = self.port.lock();
        let open = port.take().map_or_else(|| Port::open(service), Ok).map_err(Error::Listen)?;
        Ok(port.insert(open).kubeconfig.clone())
    }
}

impl Port {
    fn open(service: Service) -> Result<Self, BoxError> {
        let credentials = Credentials::issue(&Authority::generate("skeg-test")?, LOOPBACK.ip())?;
        let answer = move |mut request: http::Request<_>, peer| {
            request.extensions_mut().insert(peer);
            let broken = |error| http::Response::new(Body::from_stream(stream::iter([Err(error)])));
            service.clone().oneshot(request.map(Body::new)).map(move |outcome| outcome.unwrap_or_else(broken))
        };
        let listening = Background::serve(|closed| {
            let listener = Listener::bind(LOOPBACK, credentials.tls.clone())?;
            Ok((listener.local_addr(), listener.serve(answer, closed)))
        })?;
        let folder = tempfile::Builder::new().prefix("skeg-test-").tempdir()?;
        let kubeconfig = folder.path().join("kubeconfig");
        credentials.kubeconfig(listening.address.port()).write(&kubeconfig)?;
        Ok(Self { kubeconfig, _folder: folder, _listening: listening })
    }
}
