use der::asn1::ObjectIdentifier;
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, UnixTime};

use super::certificate::Certificate;

/// The certificates that are trusted: as issuers, and, as in Go, each for itself, whoever signed it.
#[derive(Debug)]
pub(super) struct Trust(pub Vec<CertificateDer<'static>>);

impl Trust {
    pub(super) fn roots(&self) -> RootCertStore {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.0.iter().cloned());
        roots
    }

    /// Whether `leaf` is itself among the trusted, is valid `now`, and is not restricted to other purposes.
    pub(super) fn pins(&self, leaf: &CertificateDer<'_>, now: UnixTime, purpose: ObjectIdentifier) -> bool {
        let is_usable =
            |leaf: Certificate<'_>| Some(leaf.validity()?.contains(&now.as_secs()) && leaf.allows(purpose)?);
        self.0.iter().any(|trusted| trusted == leaf) && Certificate::read(leaf).and_then(is_usable) == Some(true)
    }
}
