//! The current context of a kubeconfig. Only a server on loopback is accepted.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::client::Resumption;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value;

use crate::tls::provider;

/// Where to connect, and as whom.
pub struct Endpoint {
    pub address: SocketAddr,
    pub tls: Arc<ClientConfig>,
    pub token: Option<String>,
}

pub struct Kubeconfig {
    folder: PathBuf,
    cluster: Value,
    user: Value,
}

impl Kubeconfig {
    pub fn load(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
        let root: Value = serde_saphyr::from_str(&text).context("parsing the kubeconfig")?;
        let named = |kind: &str, name: &Value| {
            let entry = root[format!("{kind}s")].as_array().into_iter().flatten().find(|entry| entry["name"] == *name);
            entry.map(|entry| entry[kind].clone()).with_context(|| format!("the kubeconfig has no {kind} {name}"))
        };
        let context = named("context", &root["current-context"])?;
        let (cluster, user) = (named("cluster", &context["cluster"])?, named("user", &context["user"])?);
        Ok(Self { folder: path.with_file_name(""), cluster, user })
    }

    pub fn without_user(self) -> Self {
        Self { user: Value::Null, ..self }
    }

    pub fn endpoint(&self) -> Result<Arc<Endpoint>> {
        let address = loopback(self.cluster["server"].as_str().context("the cluster has no server")?)?;
        let authority = self.pem(&self.cluster, "certificate-authority")?.context("the cluster has no authority")?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates(&authority)?);
        let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let builder = builder.with_root_certificates(roots);
        let mut tls = match self.pem(&self.user, "client-certificate")?.zip(self.pem(&self.user, "client-key")?) {
            Some((chain, key)) => {
                builder.with_client_auth_cert(certificates(&chain)?, PrivateKeyDer::from_pem_slice(&key)?)?
            }
            None => builder.with_no_client_auth(),
        };
        tls.alpn_protocols = vec![b"h2".to_vec()];
        // client-go resumes no sessions either.
        tls.resumption = Resumption::disabled();
        Ok(Endpoint { address, tls: tls.into(), token: self.user["token"].as_str().map(Into::into) }.into())
    }

    /// Reads `KEY-data`, or else the file that `KEY` names.
    fn pem(&self, section: &Value, key: &str) -> Result<Option<Vec<u8>>> {
        if let Some(data) = section[format!("{key}-data")].as_str() {
            return Ok(Some(BASE64_STANDARD.decode(data).with_context(|| format!("decoding {key}-data"))?));
        }
        let read = |path| fs::read(self.folder.join(path)).with_context(|| format!("reading {key} {path}"));
        section[key].as_str().map(read).transpose()
    }
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().context("reading a PEM certificate")
}

fn loopback(server: &str) -> Result<SocketAddr> {
    let address = server.strip_prefix("https://").and_then(|address| address.parse::<SocketAddr>().ok());
    let address = address.with_context(|| format!("the server {server:?} is not https://IP:PORT"))?;
    ensure!(address.ip().is_loopback(), "the server {server:?} is not on loopback");
    Ok(address)
}

#[cfg(test)]
mod tests {
    use super::loopback;

    #[test]
    fn only_loopback_is_accepted() {
        assert_eq!(loopback("https://127.0.0.1:6443").unwrap().to_string(), "127.0.0.1:6443");
        for server in ["https://192.0.2.1:6443", "https://127.0.0.1.invalid:6443", "http://127.0.0.1:8080"] {
            assert!(loopback(server).is_err(), "{server}");
        }
    }
}
