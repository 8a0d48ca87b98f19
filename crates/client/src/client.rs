//! The handle on a cluster.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::USER_AGENT;
use http::{HeaderMap, HeaderValue};
use kube_core::DynamicObject;
use parking_lot::Mutex;
use skeg_core::Str;
use skeg_queue::RateLimit;
use skeg_transport::Body;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Layer, ServiceExt};

use crate::connection::Connection;
use crate::{Api, Config, Error, Impersonation, Kind, Namespaced, ResourceType, RestClient, Result, discovery};

/// What a [`Client`] sends each attempt at a request through. The URI is only a path and a query.
pub type Service = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Error>;

const DEFAULT_USER_AGENT: &str = concat!("skeg/", env!("CARGO_PKG_VERSION"));
const DEFAULT_RETRIES: u32 = 10;
/// The API server gives up on a request after a minute, and its answer says more than ours could.
const DEFAULT_READ_TIMEOUT: Duration = Duration::from_secs(75);

/// A handle on a cluster. Clones, and the variants that the `with_` methods make, share their connections.
#[derive(Clone)]
pub struct Client(pub(crate) Arc<Settings>);

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) service: Service,
    pub(crate) namespace: Str,
    pub(crate) headers: HeaderMap,
    pub(crate) field_manager: Option<Str>,
    pub(crate) managed_fields: bool,
    pub(crate) rate_limit: Option<Arc<Mutex<RateLimit>>>,
    pub(crate) retries: u32,
    pub(crate) read_timeout: Duration,
    pub(crate) on_warning: Arc<dyn Fn(&str) + Send + Sync>,
    pub(crate) discovery: Arc<discovery::Cache>,
}

impl Client {
    /// A client for the cluster that [`Config::infer`] finds.
    pub async fn infer() -> Result<Self> {
        Self::new(Config::infer()?).await
    }

    /// A client for the current context of one kubeconfig file.
    pub async fn from_kubeconfig(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Config::from_kubeconfig(path)?).await
    }

    /// Loads the credentials, running an exec plugin if there is one. The first request connects.
    pub async fn new(config: Config) -> Result<Self> {
        let (namespace, user_agent) = (config.namespace.clone(), config.user_agent.clone());
        let impersonation = config.impersonate.clone();
        let client = Self::of(Connection::open(config).await?.into_service())
            .with_default_namespace(&namespace)
            .with_user_agent(user_agent.as_deref().unwrap_or(DEFAULT_USER_AGENT))?;
        match &impersonation {
            Some(user) => client.with_impersonation(user),
            None => Ok(client),
        }
    }

    /// A client whose requests go to `service`, such as a server in this process or a mock.
    ///
    /// ```
    /// use skeg_client::{Body, Client};
    ///
    /// let mock = tower::service_fn(async |_| http::Response::builder().status(404).body(Body::default()));
    /// let client = Client::from_service(mock);
    /// ```
    pub fn from_service<S, B>(service: S) -> Self
    where
        S: tower::Service<http::Request<Body>, Response = http::Response<B>> + Clone + Send + Sync + 'static,
        S::Error: Into<BoxError>,
        S::Future: Send,
        B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        Self::of(erase(service))
    }

    fn of(service: Service) -> Self {
        Self(Arc::new(Settings {
            service,
            namespace: "default".into(),
            headers: HeaderMap::from_iter([(USER_AGENT, HeaderValue::from_static(DEFAULT_USER_AGENT))]),
            field_manager: None,
            managed_fields: false,
            rate_limit: None,
            retries: DEFAULT_RETRIES,
            read_timeout: DEFAULT_READ_TIMEOUT,
            on_warning: Arc::new(|warning| tracing::warn!(warning, "the API server sent a warning")),
            discovery: Arc::default(),
        }))
    }

    /// Wraps tower middleware around the client's [`Service`]. It sees each attempt, and no credentials.
    #[must_use]
    pub fn with_layer<L, B>(&self, layer: L) -> Self
    where
        L: Layer<Service>,
        L::Service: tower::Service<http::Request<Body>, Response = http::Response<B>> + Clone + Send + Sync + 'static,
        <L::Service as tower::Service<http::Request<Body>>>::Error: Into<BoxError>,
        <L::Service as tower::Service<http::Request<Body>>>::Future: Send,
        B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        self.with(|settings| settings.service = erase(layer.layer(settings.service.clone())))
    }

    /// Changes the [`default_namespace`](Self::default_namespace).
    #[must_use]
    pub fn with_default_namespace(&self, namespace: &str) -> Self {
        self.with(|settings| settings.namespace = namespace.into())
    }

    /// Names the program to the server, which also takes the part before any `/` as the default field manager.
    pub fn with_user_agent(&self, user_agent: &str) -> Result<Self> {
        let value = user_agent.try_into().map_err(|_| Error::Request(format!("invalid user agent {user_agent:?}")))?;
        Ok(self.with(|settings| drop(settings.headers.insert(USER_AGENT, value))))
    }

    /// Acts as another user, in place of any that this client acts as.
    pub fn with_impersonation(&self, user: &Impersonation) -> Result<Self> {
        let mut headers = user.headers()?;
        headers.extend(self.0.headers.get(USER_AGENT).map(|agent| (USER_AGENT, agent.clone())));
        Ok(self.with(|settings| settings.headers = headers))
    }

    /// Records `manager` as the owner of the fields that creates, replaces and patches write.
    #[must_use]
    pub fn with_field_manager(&self, manager: &str) -> Self {
        self.with(|settings| settings.field_manager = Some(manager.into()))
    }

    /// Keeps `metadata.managedFields` in the objects that an [`Api`] returns.
    ///
    /// They are left out otherwise, as kubectl leaves them out, because they take most of the time and memory that a
    /// decoded object costs. Writing an object without them does not change them.
    #[must_use]
    pub fn with_managed_fields(&self) -> Self {
        self.with(|settings| settings.managed_fields = true)
    }

    /// Sends `burst` requests at once and then `per_second`. Watches do not count. There is no limit otherwise.
    #[must_use]
    pub fn with_rate_limit(&self, per_second: f64, burst: u32) -> Self {
        self.with(|settings| settings.rate_limit = Some(Arc::new(Mutex::new(RateLimit::new(per_second, burst)))))
    }

    /// Repeats a request at most this often, rather than 10 times, where that is safe and may help.
    #[must_use]
    pub fn with_retries(&self, retries: u32) -> Self {
        self.with(|settings| settings.retries = retries)
    }

    /// Gives up when the server is silent for this long, rather than 75 seconds. An open watch or log may be silent.
    #[must_use]
    pub fn with_read_timeout(&self, timeout: Duration) -> Self {
        self.with(|settings| settings.read_timeout = timeout)
    }

    /// Hands the server's warnings to `handler`, rather than to `tracing`.
    #[must_use]
    pub fn with_warning_handler(&self, handler: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.on_warning = Arc::new(handler))
    }

    fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::clone(&self.0);
        change(&mut settings);
        Self(Arc::new(settings))
    }

    /// The namespace of the kubeconfig's context, or of the Pod that this runs in.
    pub fn default_namespace(&self) -> &str {
        &self.0.namespace
    }

    /// The objects of kind `K` in one namespace.
    ///
    /// ```compile_fail,E0277
    /// # fn example(client: skeg_client::Client) {
    /// client.api::<k8s_openapi::api::core::v1::Node>("default");
    /// # }
    /// ```
    pub fn api<K: Kind<Scope: Namespaced>>(&self, namespace: &str) -> Api<K> {
        self.api_all().within(namespace)
    }

    /// The objects of a cluster-scoped kind, or those of a namespaced one in all namespaces.
    pub fn api_all<K: Kind>(&self) -> Api<K> {
        let api = Api::new(self, ResourceType::of::<K>(), None);
        if K::metadata_api() { api.metadata_as() } else { api }
    }

    /// The objects of a resource that is known only at run time. A cluster-scoped one ignores `namespace`.
    pub fn dynamic(&self, resource: &ResourceType, namespace: Option<&str>) -> Api<DynamicObject> {
        Api::new(self, resource.clone(), namespace)
    }

    /// The REST client for an API version such as `v1` or `apps/v1`.
    pub fn rest(&self, api_version: &str) -> Result<RestClient> {
        RestClient::new(self, api_version)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("default_namespace", &self.0.namespace).finish_non_exhaustive()
    }
}

fn erase<S, B>(service: S) -> Service
where
    S: tower::Service<http::Request<Body>, Response = http::Response<B>> + Clone + Send + Sync + 'static,
    S::Error: Into<BoxError>,
    S::Future: Send,
    B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let service = service.map_response(|response: http::Response<B>| response.map(Body::new));
    Service::new(service.map_err(|error: S::Error| Error::of_service(error.into())))
}
