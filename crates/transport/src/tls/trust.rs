use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, UnixTime};
use x509_parser::extensions::ExtendedKeyUsage;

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
    pub(super) fn pins(
        &self,
        leaf: &CertificateDer<'_>,
        now: UnixTime,
        purpose: fn(&ExtendedKeyUsage) -> bool,
    ) -> bool {
        self.0.iter().any(|trusted| trusted == leaf)
            && x509_parser::parse_x509_certificate(leaf).is_ok_and(|(_, leaf)| {
                let validity = leaf.validity().not_before.timestamp()..=leaf.validity().not_after.timestamp();
                let usage = leaf.extended_key_usage();
                validity.contains(&now.as_secs().cast_signed())
                    && usage.is_ok_and(|usage| usage.is_none_or(|usage| usage.value.any || purpose(usage.value)))
            })
    }
}
