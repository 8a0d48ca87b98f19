use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use skeg_client::{Client, Service};
use skeg_scheme::Scheme;
use skeg_server::{Config, Credentials, Home, Kubeconfig};
use skeg_store::{Key, Limits, Store, Transaction};
use skeg_transport::{Authority, Listener};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{Builder, Error, service};

/// An API server in this process. It runs until it is [shut down](Self::shutdown) or dropped.
pub struct Server {
    server: skeg_server::Server,
    client: Client,
    config: Config,
    store: Store,
    port: Option<Port>,
    _home: Option<Home>,
}

/// Where a server keeps things, and where it listens.
#[derive(Default)]
pub(crate) struct Places {
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) store: Option<Store>,
    pub(crate) address: Option<SocketAddr>,
}

struct Port {
    kubeconfig: Kubeconfig,
    open: DropGuard,
    listening: JoinHandle<()>,
}

impl Server {
    /// Begins a server for the custom kinds of `scheme`, with their defaults and conversions.
    ///
    /// Unless it is told otherwise, it keeps its objects in memory, opens no port, and has no workload kinds.
    pub fn builder(scheme: Scheme) -> Builder {
        Builder::new(scheme)
    }

    pub(crate) async fn start(mut config: Config, Places { data_dir, store, address }: Places) -> Result<Self, Error> {
        let home = data_dir.as_deref().map(Home::open).transpose()?;
        let (authority, signing_key) = home.as_ref().map(Home::keys).transpose()?.unzip();
        config.service_accounts.signing_key = config.service_accounts.signing_key.or(signing_key);
        let mut bound = None;
        if let Some(address) = address {
            let authority = authority.map_or_else(|| Authority::generate("skeg-ca"), Ok)?;
            let credentials = Credentials::issue(&authority, address.ip())?;
            let listener =
                Listener::bind(address, credentials.tls.clone()).map_err(|error| Error::Listen { address, error })?;
            config.secure_port = listener.local_addr().port();
            bound = Some((listener, credentials.kubeconfig(config.secure_port), authority));
        }
        let store = match (store, &home) {
            (Some(store), _) => store,
            (None, Some(home)) => Store::disk(&home.store(), Limits::default())?,
            (None, None) => Store::memory(Limits::default()),
        };
        let server = skeg_server::Server::start(store.clone(), config.clone()).await?;
        if let Some((home, (_, kubeconfig, authority))) = home.as_ref().zip(bound.as_ref()) {
            home.publish(authority)?;
            kubeconfig.write(&home.kubeconfig())?;
        }
        let port = bound.map(|(listener, kubeconfig, _)| {
            let (handler, closed) = (server.handler(), CancellationToken::new());
            let answering =
                listener.serve(move |request, peer| handler.handle(request, peer), closed.clone().cancelled_owned());
            Port { kubeconfig, open: closed.drop_guard(), listening: tokio::spawn(answering) }
        });
        Ok(Self { client: service::client(server.handler()), server, config, store, port, _home: home })
    }

    /// The admin's client. Its requests are function calls, and pass admission and the audit log like any other.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// How the admin reaches the server from another process, if it [listens](Builder::listen).
    pub fn kubeconfig(&self) -> Option<&Kubeconfig> {
        self.port.as_ref().map(|port| &port.kubeconfig)
    }

    /// Starts a server in memory with this one's kinds, functions and settings, and a copy of its objects.
    ///
    /// It opens no port.
    pub async fn fork(&self) -> Result<Self, Error> {
        Self::start(self.config.clone(), Places { store: Some(self.store.fork()), ..Places::default() }).await
    }

    /// Ends the watches, lets other requests finish, and closes the store and the data folder.
    pub async fn shutdown(self) {
        drop(self.server);
        if let Some(Port { open, listening, .. }) = self.port {
            drop(open);
            listening.await.ok();
        }
        self.store.close().await;
    }

    /// Requests are the admin's, unless they carry an `Arc<Peer>`.
    #[doc(hidden)]
    pub fn service(&self) -> Service {
        service::service(self.server.handler())
    }

    /// Moves on to a new revision without changing any object.
    #[doc(hidden)]
    pub async fn tick(&self) {
        let nothing = Transaction { guards: Vec::new(), writes: vec![(Key::new("skeg/ticks", "", ""), None)] };
        self.store.commit(nothing).await.ok();
    }

    /// Waits until the server's own controllers have acted on every change, and returns the revision of the last.
    #[doc(hidden)]
    pub async fn idle(&self) -> u64 {
        loop {
            let revision = self.store.revision();
            self.server.idle().await;
            if self.store.revision() == revision {
                return revision.0;
            }
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("url", &self.kubeconfig().map(|it| &it.server)).finish_non_exhaustive()
    }
}
