//! Where a cluster is, and who the client says it is.

mod credentials;
mod environment;
mod file;
mod impersonation;
mod kubeconfig;
mod oidc;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use http::Uri;
use skeg_transport::{Proxy, ProxyError, TlsError};

pub use self::credentials::{Credentials, Exec, Interactive, Pem, Secret};
use self::environment::Environment;
pub use self::impersonation::Impersonation;
pub use self::kubeconfig::{Kubeconfig, Overrides};
pub use self::oidc::Oidc;
pub(crate) use self::oidc::Tokens;

/// Everything that it takes to reach a cluster. Its `Debug` shows no secret.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The API server's URL. A path in it goes before that of every request.
    pub server: Uri,
    /// The namespace for objects that name none.
    pub namespace: String,
    /// Which certificates the server may show.
    pub trust: Trust,
    /// The name that the server's certificate must have, if not the URL's.
    pub server_name: Option<String>,
    /// The proxy to go through.
    pub proxy: Option<Proxy>,
    /// Who the client is.
    pub credentials: Credentials,
    /// Whom the client acts as.
    pub impersonate: Option<Impersonation>,
    /// How the program names itself, if not as `skeg/VERSION`.
    pub user_agent: Option<String>,
    /// Whether to accept gzip. By default only a server on another machine is asked for it.
    pub compression: bool,
    /// How often an HTTP/2 connection is pinged. It is closed if the answer takes half as long.
    pub ping_interval: Duration,
}

/// Which certificates a server may show.
#[derive(Clone, Debug, Default)]
pub enum Trust {
    /// Those that the operating system trusts.
    #[default]
    System,
    /// These, and those that they have signed.
    Authorities(Pem),
    /// Any at all, so that whoever is on the path can read and change everything.
    Insecure,
}

/// Why there is no usable configuration, or no credentials.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// There is no kubeconfig, and this is not a Pod.
    #[error("no cluster is configured: set KUBECONFIG to a file that exists, create ~/.kube/config, or run in a Pod")]
    Missing,
    /// A file cannot be read.
    #[error("cannot read {path:?}: {error}")]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        error: io::Error,
    },
    /// A file is no kubeconfig.
    #[error("cannot parse the kubeconfig {path:?}: {problem}")]
    Parse {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        problem: String,
    },
    /// The settings are incomplete, or contradict each other.
    #[error("invalid configuration: {0}")]
    Invalid(String),
    /// The proxy's URL is unusable.
    #[error(transparent)]
    Proxy(#[from] ProxyError),
    /// A certificate or a key is unusable.
    #[error(transparent)]
    Tls(#[from] TlsError),
    /// An exec plugin gave no credentials.
    #[error("the exec plugin {command:?} {problem}")]
    Exec {
        /// The program.
        command: PathBuf,
        /// What it did instead.
        problem: String,
    },
    /// An `oidc` auth-provider has no valid token, and got no new one.
    #[error("cannot refresh the OIDC token: {0}")]
    Oidc(String),
}

impl Config {
    /// An anonymous client's settings for the server at an `https` or `http` URL, without a proxy.
    pub fn new(server: &str) -> Result<Self, ConfigError> {
        let usable = |url: &Uri| {
            matches!(url.scheme_str(), Some("https" | "http")) && url.host().is_some_and(|host| !host.is_empty())
        };
        let server = server.parse().ok().filter(usable).filter(|_| !server.contains('@')).ok_or_else(|| {
            let shown = server.rsplit('@').next().unwrap_or(server);
            ConfigError::Invalid(format!(
                "the server {shown:?} must be an https or http URL without a user or password"
            ))
        })?;
        Ok(Self {
            compression: !is_loopback(&server),
            server,
            namespace: "default".into(),
            trust: Trust::System,
            server_name: None,
            proxy: None,
            credentials: Credentials::default(),
            impersonate: None,
            user_agent: None,
            ping_interval: Duration::from_secs(30),
        })
    }

    /// The current context of the files in `$KUBECONFIG` or of `~/.kube/config`, or else the cluster that this runs in.
    pub fn infer() -> Result<Self, ConfigError> {
        Environment::PROCESS.infer()
    }

    /// The current context of one kubeconfig file. [`Kubeconfig`] has more choices.
    pub fn from_kubeconfig(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Kubeconfig::read(path)?.config(&Overrides::default())
    }

    /// The cluster of the Pod that this runs in, as its service account.
    pub fn in_cluster() -> Result<Self, ConfigError> {
        Environment::PROCESS.in_cluster()
    }
}

/// The proxy that the process's environment names for `url`.
pub(crate) fn proxy_for(url: &Uri) -> Result<Option<Proxy>, ConfigError> {
    Environment::PROCESS.proxy(url)
}

fn is_loopback(server: &Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

fn read(path: &Path) -> Result<Vec<u8>, ConfigError> {
    std::fs::read(path).map_err(|error| ConfigError::Read { path: path.into(), error })
}

/// The text of a file that holds one word, as an editor or a shell may have saved it.
pub(crate) fn read_word(path: &Path) -> Result<String, ConfigError> {
    Ok(text(&read(path)?).trim().into())
}

/// PowerShell's `>` writes UTF-16, and kubectl reads it.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
