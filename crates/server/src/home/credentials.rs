use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

use skeg_transport::{Authority, Identity, ServerTls, ServingCertificate, TlsError};

use super::file::{self, Durability};
use super::{HomeError, Kubeconfig};
use crate::access::MASTERS;

/// The names by which any API server may be reached.
const HOSTS: [&str; 7] = [
    "localhost",
    "127.0.0.1",
    "::1",
    "kubernetes",
    "kubernetes.default",
    "kubernetes.default.svc",
    "kubernetes.default.svc.cluster.local",
];

/// The certificates of one run of a server. They are cheap to issue, so only their authority is ever kept: they
/// then always suit the address and the date, and those of earlier runs stay valid.
pub struct Credentials {
    /// For the listener.
    pub tls: ServerTls,
    trusted: String,
    admin: Identity,
    host: IpAddr,
}

/// The certificates that an operator brings.
#[derive(Default)]
pub struct Supplied {
    /// Served in place of one from the server's own authority.
    pub serving: Option<ServingCertificate>,
    /// Trusted, beside the server's own authority, to issue client certificates. PEM.
    pub client_authorities: String,
}

impl Credentials {
    /// Issues certificates for a server bound to `address`, and for its admin.
    pub fn issue(authority: &Authority, address: IpAddr) -> Result<Self, TlsError> {
        Self::complete(Supplied::default(), authority, address)
    }

    /// Like [`Self::issue`], for whatever is not `supplied`.
    pub fn complete(supplied: Supplied, authority: &Authority, address: IpAddr) -> Result<Self, TlsError> {
        let own = &authority.identity().certificate;
        let (trusted, serving) = match supplied.serving {
            Some(serving) => (serving.chain()?, serving),
            None => (own.clone(), ServingCertificate::new(serving_identity(authority, address)?)?),
        };
        let clients = format!("{}\n{own}", supplied.client_authorities);
        let tls = ServerTls::serving(serving.renewed_by(authority), Some(clients.as_bytes()))?;
        Ok(Self { tls, trusted, admin: authority.client("admin", MASTERS)?, host: host(address) })
    }

    /// The serving certificate in `folder`, under kube-apiserver's file names. If neither file exists, `authority`
    /// issues one first.
    pub fn serving_in(folder: &Path, authority: &Authority, address: IpAddr) -> Result<ServingCertificate, HomeError> {
        let (certificate, key) = (folder.join("apiserver.crt"), folder.join("apiserver.key"));
        if !certificate.exists() && !key.exists() {
            let issued = serving_identity(authority, address)?;
            file::replace(&key, &issued.key, Durability::Synced)?;
            file::replace(&certificate, &(issued.certificate + &authority.identity().certificate), Durability::Synced)?;
        }
        Ok(ServingCertificate::from_files(certificate, key)?)
    }

    /// How the admin reaches the server on `port`.
    pub fn kubeconfig(&self, port: u16) -> Kubeconfig {
        let server = format!("https://{}", SocketAddr::new(self.host, port));
        Kubeconfig { server, authority: self.trusted.clone(), user: self.admin.clone() }
    }
}

/// Where a client on this machine reaches a server that is bound to `address`.
fn host(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        address => address,
    }
}

fn serving_identity(authority: &Authority, address: IpAddr) -> Result<Identity, TlsError> {
    let own = host(address).to_string();
    authority.server(HOSTS.into_iter().filter(|name| *name != own).chain([own.as_str()]))
}
