//! A server of the test's own.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use futures_util::{FutureExt, stream};
use parking_lot::Mutex;
use skeg_client::{Body, Service};
use skeg_core::User;
use skeg_server::{Config, Credentials, Server};
use skeg_store::{Limits, Store};
use skeg_transport::{Authority, Listener, Peer};
use tempfile::TempDir;
use tokio_util::sync::{CancellationToken, DropGuard};
use tower::{BoxError, ServiceExt};

use crate::{Error, Result};

const LOOPBACK: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

pub(crate) struct Own {
    pub(crate) server: Server,
    port: Mutex<Option<Port>>,
}

/// A listener, and the folder of its kubeconfig.
struct Port {
    kubeconfig: PathBuf,
    _folder: TempDir,
    _listening: DropGuard,
}

impl Own {
    pub(crate) async fn start() -> Result<Self> {
        let server = Server::start(Store::memory(Limits::default()), Config::default()).await?;
        Ok(Self { server, port: Mutex::default() })
    }

    /// Requests are the admin's, unless they carry a peer.
    pub(crate) fn service(&self) -> Service {
        let user = User { name: "admin".into(), groups: vec!["system:masters".into()], ..User::default() };
        let admin = Arc::new(Peer { address: LOOPBACK, user: Some(user), has_certificate: true });
        let handler = self.server.handler();
        Service::new(tower::service_fn(move |request: http::Request<Body>| {
            let peer = request.extensions().get().unwrap_or(&admin).clone();
            handler.handle(request, peer).map(|response| Ok(response.map(Body::new)))
        }))
    }

    pub(crate) fn kubeconfig(&self, service: Service) -> Result<PathBuf> {
        let mut port = self.port.lock();
        let open = port.take().map_or_else(|| Port::open(service), Ok).map_err(Error::Listen)?;
        Ok(port.insert(open).kubeconfig.clone())
    }
}

impl Port {
    /// It has a thread of its own, since a test may block while it waits for kubectl.
    fn open(service: Service) -> Result<Self, BoxError> {
        let credentials = Credentials::issue(&Authority::generate("skeg-test")?, LOOPBACK.ip())?;
        let folder = tempfile::Builder::new().prefix("skeg-test-").tempdir()?;
        let (kubeconfig, closed) = (folder.path().join("kubeconfig"), CancellationToken::new());
        let (tls, listening) = (credentials.tls.clone(), closed.clone().drop_guard());
        let (bound, address) = std::sync::mpsc::channel();
        let answer = move |mut request: http::Request<_>, peer| {
            request.extensions_mut().insert(peer);
            let broken = |error| http::Response::new(Body::from_stream(stream::iter([Err(error)])));
            service.clone().oneshot(request.map(Body::new)).map(move |outcome| outcome.unwrap_or_else(broken))
        };
        let thread = thread::Builder::new().name("skeg-test-port".into()).spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                let listener = Listener::bind(LOOPBACK, tls)?;
                bound.send(listener.local_addr())?;
                listener.serve(answer, closed.cancelled()).await;
                Ok::<_, BoxError>(())
            })
        })?;
        let Ok(address) = address.recv() else {
            return Err(thread.join().ok().and_then(Result::err).unwrap_or_else(|| "its thread has ended".into()));
        };
        credentials.kubeconfig(address.port()).write(&kubeconfig)?;
        Ok(Self { kubeconfig, _folder: folder, _listening: listening })
    }
}
