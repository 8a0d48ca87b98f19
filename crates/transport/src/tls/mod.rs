//! Certificates, and the TLS settings of both ends.

#[cfg(feature = "authority")]
mod authority;
mod certificate;
mod client;
#[cfg(feature = "authority")]
mod keys;
mod p521;
mod server;
mod serving;
mod trust;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use rustls::CipherSuite;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

#[cfg(feature = "authority")]
pub use self::authority::Authority;
pub use self::client::ClientTls;
#[cfg(feature = "authority")]
pub use self::keys::{PublicKey, SigningKey};
pub use self::server::ServerTls;
pub use self::serving::ServingCertificate;

/// A certificate and its private key.
#[derive(Clone, PartialEq, Eq)]
pub struct Identity {
    /// The certificate, then any intermediates, as PEM.
    pub certificate: String,
    /// The key, as PEM.
    pub key: String,
}

impl Identity {
    /// The certificates, encoded afresh, so that a key that shares their text is never handed out with them.
    pub fn chain(&self) -> Result<String, TlsError> {
        let style = ::pem::EncodeConfig::new().set_line_ending(::pem::LineEnding::LF);
        let encode = |der: &CertificateDer<'_>| ::pem::encode_config(&::pem::Pem::new("CERTIFICATE", &**der), style);
        Ok(certificates(self.certificate.as_bytes())?.iter().map(encode).collect())
    }

    fn parse(&self) -> Result<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>), TlsError> {
        let key = PrivateKeyDer::from_pem_slice(without_bom(self.key.as_bytes())).map_err(TlsError::Key)?;
        Ok((certificates(self.certificate.as_bytes())?, key))
    }
}

/// Why certificates or keys cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    /// A file cannot be read.
    #[error("cannot read {}: {error}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The system's refusal.
        error: io::Error,
    },
    /// The text holds no certificate, or a malformed one.
    #[error("cannot read a PEM certificate: {0}")]
    Certificate(pem::Error),
    /// The text holds no private key, or a malformed one.
    #[error("cannot read a PEM private key: {0}")]
    Key(pem::Error),
    /// The text holds no key for tokens, or one of another type.
    #[error("expected a PEM key of the type P-256, P-384, or RSA with 2048 bits or more")]
    TokenKey,
    /// An authority's certificate does not go with its key.
    #[error("the certificate was not signed by its key")]
    Mismatch,
    /// A certificate could not be made.
    #[cfg(feature = "authority")]
    #[error("cannot issue certificates: {0}")]
    Issue(rcgen::Error),
    /// TLS does not support what was given.
    #[error(transparent)]
    Unusable(#[from] rustls::Error),
}

/// The certificates in `pem`: at least one.
fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let found = CertificateDer::pem_slice_iter(without_bom(pem)).collect::<Result<Vec<_>, _>>();
    let found = found.map_err(TlsError::Certificate)?;
    if found.is_empty() { Err(TlsError::Certificate(pem::Error::NoItemsFound)) } else { Ok(found) }
}

fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "aws-lc gathers jitter entropy on first use, which outlasts the rest of start-up")]
    let mut provider = rustls::crypto::ring::default_provider();
    // The cheapest suite, and the one that kube-apiserver picks.
    provider.cipher_suites.sort_by_key(|suite| suite.suite() != CipherSuite::TLS13_AES_128_GCM_SHA256);
    // P-384, which ring would offer first, takes longer than all the rest of a handshake.
    provider.kx_groups.sort_by_key(|group| group.name() == rustls::NamedGroup::secp384r1);
    p521::add_to(&mut provider);
    Arc::new(provider)
}
