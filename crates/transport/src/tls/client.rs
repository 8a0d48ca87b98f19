use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, InconsistentKeys, RootCertStore, SignatureScheme,
};

use super::certificate::{Certificate, SERVER_AUTH};
use super::trust::Trust;
use super::{Identity, TlsError, certificates, provider};

/// Whom a client trusts, and who it says it is.
#[derive(Clone)]
pub struct ClientTls(pub(crate) ClientConfig);

impl ClientTls {
    /// Trusts the PEM certificates in `authorities`, or else the system's. A server's own certificate may be among them.
    pub fn new(authorities: Option<&[u8]>, identity: Option<&Identity>) -> Result<Self, TlsError> {
        let trust = Trust(match authorities {
            Some(pem) => certificates(pem)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        Self::trusting(Some((trust.roots(), trust)), identity)
    }

    /// Accepts any server's certificate, so that whoever is on the path can read and change everything.
    pub fn insecure(identity: Option<&Identity>) -> Result<Self, TlsError> {
        Self::trusting(None, identity)
    }

    fn trusting(trusted: Option<(RootCertStore, Trust)>, identity: Option<&Identity>) -> Result<Self, TlsError> {
        let provider = provider();
        let verifier = Verifier { trusted, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        Ok(Self(match identity.map(certified_key).transpose()? {
            Some(key) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(key))),
            None => builder.with_no_client_auth(),
        }))
    }
}

/// rustls's own check of the pair refuses X.509 version 1, which `openssl x509 -req` issues and Kubernetes accepts.
fn certified_key(identity: &Identity) -> Result<CertifiedKey, TlsError> {
    let (chain, key) = identity.parse()?;
    let key = provider().key_provider.load_private_key(key)?;
    let leaf = Certificate::read(&chain[0]).ok_or(Error::from(CertificateError::BadEncoding))?;
    if key.public_key().is_some_and(|public| !leaf.has_key(&public)) {
        return Err(Error::from(InconsistentKeys::KeyMismatch).into());
    }
    Ok(CertifiedKey::new(chain, key))
}

#[derive(Debug)]
struct Verifier {
    /// Absent if anyone is.
    trusted: Option<(RootCertStore, Trust)>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some((roots, trust)) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(leaf)?;
        if !trust.pins(leaf, now, SERVER_AUTH) {
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)?;
        }
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, leaf, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, leaf, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
