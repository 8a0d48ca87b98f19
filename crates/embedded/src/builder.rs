use std::any::type_name;
use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use skeg_core::Str;
use skeg_core::field::FieldError;
use skeg_scheme::{CustomResource, Scheme};
use skeg_server::Config;
use skeg_store::Store;

use crate::kind::{Functions, Kind, typed};
use crate::server::Places;
use crate::{Error, Server};

/// What a [`Server`] serves, and where. It comes from [`Server::builder`].
#[must_use]
pub struct Builder {
    pub(crate) scheme: Scheme,
    pub(crate) config: Config,
    places: Places,
    /// By group and kind.
    functions: HashMap<(Str, Str), Functions>,
    /// The first, which `start` reports.
    pub(crate) mistake: Option<Error>,
}

impl Builder {
    pub(crate) fn new(scheme: Scheme) -> Self {
        let config = Config { workloads: false, ..Config::default() };
        Self { scheme, config, places: Places::default(), functions: HashMap::new(), mistake: None }
    }

    /// Serves Pods, Services, Deployments and every other built-in kind too.
    pub fn workloads(self) -> Self {
        self.configure(|config| config.workloads = true)
    }

    /// Keeps the objects, the certificate authority and the admin's `kubeconfig` in a folder, as `skeg serve` does.
    pub fn data_dir(self, path: impl Into<PathBuf>) -> Self {
        Self { places: Places { data_dir: Some(path.into()), ..self.places }, ..self }
    }

    /// Keeps the objects in this store, rather than in memory or in the data folder.
    pub fn store(self, store: Store) -> Self {
        Self { places: Places { store: Some(store), ..self.places }, ..self }
    }

    /// Serves other processes too, over TLS. Port 0 picks a free one.
    pub fn listen(self, address: impl Into<SocketAddr>) -> Self {
        Self { places: Places { address: Some(address.into()), ..self.places }, ..self }
    }

    /// Changes any other setting, such as the tokens that are accepted or the audit log.
    pub fn configure(mut self, change: impl FnOnce(&mut Config)) -> Self {
        change(&mut self.config);
        self
    }

    /// Checks each new state of an object that its schema accepts, and is given the old one in an update.
    ///
    /// It sees writes in every version, and through `status` and `scale` too. Any error makes the answer a 422.
    pub fn validate<K: CustomResource>(
        mut self,
        check: impl Fn(&K, Option<&K>) -> Vec<FieldError> + Send + Sync + 'static,
    ) -> Self {
        self.functions_of::<K>().validators.push(Arc::new(move |scheme, object, old| {
            // An object that was stored before the type changed can still be mended.
            Ok(check(&typed(scheme, object)?, old.and_then(|old| typed(scheme, old).ok()).as_ref()))
        }));
        self
    }

    /// Starts the server on the current tokio runtime, and returns once every kind is served.
    pub async fn start(mut self) -> Result<Server, Error> {
        self.mistake.take().map_or(Ok(()), Err)?;

        for hub in self.scheme.hubs() {
            let functions = self.functions.remove(&(hub.group.clone(), hub.kind.clone())).unwrap_or_default();
            self.config.extensions.kinds.push(Arc::new(Kind::new(&self.scheme, hub, functions)?));
        }
        Server::start(self.config, self.places).await
    }

    pub(crate) fn functions_of<K: CustomResource>(&mut self) -> &mut Functions {
        let gvk = K::gvk();
        if self.scheme.kind_of::<K>().and(self.scheme.hub(&gvk.group, &gvk.kind)).is_none() {
            self.mistake.get_or_insert(Error::NotRegistered(type_name::<K>()));
        }
        self.functions.entry((gvk.group, gvk.kind)).or_default()
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Places { data_dir, address, .. } = &self.places;
        f.debug_struct("Builder").field("data_dir", data_dir).field("address", address).finish_non_exhaustive()
    }
}
