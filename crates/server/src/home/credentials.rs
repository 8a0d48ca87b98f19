use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use skeg_transport::{Authority, Identity, ServerTls, TlsError};

use super::Kubeconfig;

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
    authority: String,
    admin: Identity,
    host: IpAddr,
}

impl Credentials {
    /// Issues certificates for a server bound to `address`, and for its admin.
    pub fn issue(authority: &Authority, address: IpAddr) -> Result<Self, TlsError> {
        let host = match address {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            address => address,
        };
        let own = host.to_string();
        let serving = authority.server(HOSTS.into_iter().filter(|name| *name != own).chain([own.as_str()]))?;
        let certificate = authority.identity().certificate.clone();
        let tls = ServerTls::new(&serving, Some(certificate.as_bytes()))?;
        Ok(Self { tls, authority: certificate, admin: authority.client("admin", "system:masters")?, host })
    }

    /// How the admin reaches the server on `port`.
    pub fn kubeconfig(&self, port: u16) -> Kubeconfig {
        let server = format!("https://{}", SocketAddr::new(self.host, port));
        Kubeconfig { server, authority: self.authority.clone(), user: self.admin.clone() }
    }
}
