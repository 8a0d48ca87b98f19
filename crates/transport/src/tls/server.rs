use std::io;
use std::sync::Arc;

use ring::digest::{SHA256, digest};
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{Acceptor, NoServerSessionStorage, WebPkiClientVerifier};
use rustls::{DigitallySignedStruct, DistinguishedName, Error, NamedGroup, ServerConfig, SignatureScheme};
use skeg_core::User;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::LazyConfigAcceptor;
use tokio_rustls::server::TlsStream;

use super::certificate::{CLIENT_AUTH, COMMON_NAME, Certificate, ORGANIZATION};
use super::trust::Trust;
use super::{Identity, ServingCertificate, TlsError, certificates, provider};

const CREDENTIAL_ID: &str = "authentication.kubernetes.io/credential-id";

/// Who a server is, and whose client certificates name a user.
#[derive(Clone)]
pub struct ServerTls {
    /// rustls picks P-384 whenever a client has it. That costs Go's clients, which begin with X25519, a round trip,
    /// and takes longer than all the rest of a handshake. So it is kept for clients that have nothing else.
    usual: Arc<ServerConfig>,
    p384: Arc<ServerConfig>,
    clients: Option<Arc<Clients>>,
}

impl ServerTls {
    /// Serves as `identity`. With `client_authorities` (PEM), clients are invited to present a certificate.
    pub fn new(identity: &Identity, client_authorities: Option<&[u8]>) -> Result<Self, TlsError> {
        Self::serving(ServingCertificate::new(identity.clone())?, client_authorities)
    }

    /// Like [`Self::new`], with a certificate that may be reloaded or renewed.
    pub fn serving(certificate: ServingCertificate, client_authorities: Option<&[u8]>) -> Result<Self, TlsError> {
        let (provider, certificate) = (provider(), Arc::new(certificate));
        let clients = client_authorities.map(|pem| Clients::new(pem, &provider).map(Arc::new)).transpose()?;
        let config = |is_p384: bool| {
            let mut provider = CryptoProvider::clone(&provider);
            provider.kx_groups.retain(|group| (group.name() == NamedGroup::secp384r1) == is_p384);
            let builder = ServerConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
            let builder = match &clients {
                Some(clients) => builder.with_client_cert_verifier(clients.clone()),
                None => builder.with_no_client_auth(),
            };
            let mut config = builder.with_cert_resolver(certificate.clone());
            config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
            config.ignore_client_order = true;
            // Kubernetes clients keep their connections, and do not resume sessions.
            config.session_storage = Arc::new(NoServerSessionStorage {});
            config.send_tls13_tickets = 0;
            Ok::<_, TlsError>(Arc::new(config))
        };
        Ok(Self { usual: config(false)?, p384: config(true)?, clients })
    }

    pub(crate) async fn accept<S: AsyncRead + AsyncWrite + Unpin>(&self, stream: S) -> io::Result<TlsStream<S>> {
        let start = LazyConfigAcceptor::new(Acceptor::default(), stream).await?;
        let offered = start.client_hello().named_groups().unwrap_or_default();
        let is_usual = self.usual.crypto_provider().kx_groups.iter().any(|group| offered.contains(&group.name()));
        start.into_stream(if is_usual { &self.usual } else { &self.p384 }.clone()).await
    }

    /// The user that a client's certificates name, if they are valid: the common name, in each organization.
    pub(crate) fn user(&self, chain: &[CertificateDer<'_>]) -> Option<User> {
        let (leaf, intermediates) = chain.split_first()?;
        let (Clients { trust, verifier }, now) = (self.clients.as_deref()?, UnixTime::now());
        if !trust.pins(leaf, now, CLIENT_AUTH) {
            verifier.verify_client_cert(leaf, intermediates, now).ok()?;
        }
        let fingerprint = String::from_iter(digest(&SHA256, leaf).as_ref().iter().map(|byte| format!("{byte:02x}")));
        let extra = [(CREDENTIAL_ID.into(), vec![format!("X509SHA256={fingerprint}").into()])].into();
        let leaf = Certificate::read(leaf)?;
        let name = leaf.subject(COMMON_NAME)?.pop()?.filter(|name| !name.is_empty())?;
        let groups = leaf.subject(ORGANIZATION)?.into_iter().flatten();
        Some(User { name: name.into(), groups: groups.map(Into::into).collect(), extra, ..User::default() })
    }
}

/// The handshake proves only that a client holds its certificate's key. The certificate is judged afterwards, so
/// that a client with a stale one gets a 401 that it can show, or can still use a token.
#[derive(Debug)]
struct Clients {
    trust: Trust,
    verifier: Arc<dyn ClientCertVerifier>,
}

impl Clients {
    fn new(pem: &[u8], provider: &Arc<CryptoProvider>) -> Result<Self, TlsError> {
        let trust = Trust(certificates(pem)?);
        let verifier = WebPkiClientVerifier::builder_with_provider(trust.roots().into(), provider.clone()).build();
        Ok(Self { trust, verifier: verifier.map_err(|error| Error::General(error.to_string()))? })
    }
}

impl ClientCertVerifier for Clients {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        self.verifier.root_hint_subjects()
    }

    fn verify_client_cert(
        &self,
        _leaf: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier.verify_tls12_signature(message, leaf, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier.verify_tls13_signature(message, leaf, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.verifier.supported_verify_schemes()
    }
}
