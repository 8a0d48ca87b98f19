//! Who the client is.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use super::{ConfigError, Oidc};

/// Text that `Debug` does not show.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// The text.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<redacted>")
    }
}

/// Certificates or a key, in PEM.
#[derive(Clone, Debug)]
pub enum Pem {
    /// The text itself.
    Text(Secret),
    /// A file, which is read again every minute and after a 401.
    File(PathBuf),
}

impl Pem {
    pub(crate) fn load(&self) -> Result<Secret, ConfigError> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::File(path) => Ok(super::text(&super::read(path)?).into()),
        }
    }
}

/// What the client proves its identity with. With none it is anonymous.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    /// A bearer token.
    pub token: Option<Secret>,
    /// A file that holds a bearer token. It is read again every minute and after a 401, and goes before `token`.
    pub token_file: Option<PathBuf>,
    /// A user name and a password, for a proxy in front of the server.
    pub basic: Option<(String, Secret)>,
    /// A client certificate, and its key.
    pub certificate: Option<(Pem, Pem)>,
    /// A program that prints credentials. It is run only if there are no others.
    pub exec: Option<Exec>,
    /// A kubeconfig's `oidc` auth-provider. It is used only if there is no other token or password.
    pub oidc: Option<Oidc>,
}

/// A program that prints an `ExecCredential`. It is run again when that expires or is refused.
#[derive(Clone, Debug, Default)]
pub struct Exec {
    /// `client.authentication.k8s.io/v1`, or its `v1beta1`.
    pub api_version: String,
    /// The program: a path, or a name to find in `$PATH`.
    pub command: PathBuf,
    /// Its arguments.
    pub args: Vec<Secret>,
    /// Variables to add to its environment.
    pub env: Vec<(String, Secret)>,
    /// What to tell the user if the program is not found.
    pub install_hint: Option<String>,
    /// Whether the program is told which cluster the credentials are for.
    pub provide_cluster_info: bool,
    /// JSON that it is then told too: the cluster's `client.authentication.k8s.io/exec` extension.
    pub cluster_config: Option<Secret>,
    /// Whether it may ask the user.
    pub interactive: Interactive,
}

/// Whether an exec plugin gets standard input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Interactive {
    /// It does not.
    Never,
    /// It does if that is a terminal.
    #[default]
    IfAvailable,
    /// It cannot run without a terminal.
    Always,
}
