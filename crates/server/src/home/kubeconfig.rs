use std::path::Path;
use std::{fmt, fs};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_transport::Identity;

use super::HomeError;
use super::file::{self, Durability};

/// How one user reaches one server. It displays as a kubeconfig file that refers to no other.
pub struct Kubeconfig {
    /// The server's URL.
    pub server: String,
    /// The certificate to trust, as PEM.
    pub authority: String,
    /// The user's certificate and key.
    pub user: Identity,
}

impl Kubeconfig {
    /// Writes the file at `path`, unless a device, a folder or the kubeconfig of other clusters is there.
    pub fn write(&self, path: &Path) -> Result<(), HomeError> {
        let is_foreign = |text: String| text.contains("clusters") && !text.contains("name: skeg");
        if path.exists() && (!path.is_file() || fs::read_to_string(path).is_ok_and(is_foreign)) {
            return Err(HomeError::Occupied(path.into()));
        }
        file::replace(path, &self.to_string(), Durability::Cached)
    }
}

impl fmt::Display for Kubeconfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { server, authority, user } = self;
        let [authority, certificate, key] =
            [authority, &user.certificate, &user.key].map(|pem| BASE64_STANDARD.encode(pem));
        write!(
            formatter,
            "\
apiVersion: v1
kind: Config
clusters:
- name: skeg
  cluster:
    server: {server}
    certificate-authority-data: {authority}
users:
- name: skeg-admin
  user:
    client-certificate-data: {certificate}
    client-key-data: {key}
contexts:
- name: skeg
  context:
    cluster: skeg
    user: skeg-admin
current-context: skeg
"
        )
    }
}
