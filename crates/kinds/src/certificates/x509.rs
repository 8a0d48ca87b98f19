//! What is wrong with PEM text that should hold certificates, a signing request or a key.

use rustls::Error::InconsistentKeys;
use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use x509_parser::error::X509Error;
use x509_parser::pem::Pem;
use x509_parser::prelude::{FromDer, X509CertificationRequest};

fn blocks(text: &[u8]) -> impl Iterator<Item = Pem> {
    Pem::iter_from_buffer(text).map_while(Result::ok)
}

pub(super) fn request_problem(text: &[u8]) -> Option<String> {
    let is_request = |_: &Pem| text.windows(36).any(|line| line.starts_with(b"-----BEGIN CERTIFICATE REQUEST-----"));
    let Some(block) = blocks(text).next().filter(is_request) else {
        return Some("PEM block type must be CERTIFICATE REQUEST".into());
    };
    match X509CertificationRequest::from_der(&block.contents).map(|(_, request)| request.verify_signature()) {
        Err(error) => Some(format!("x509: {error}")),
        Ok(Err(X509Error::SignatureVerificationError)) => Some("x509: signature verification failure".into()),
        // Kubernetes knows more algorithms than can be verified here.
        Ok(_) => None,
    }
}

/// Whether a CertificateSigningRequest asks for a certificate that puts its holder in `group`.
pub fn requests_group(request: &skeg_core::Value, group: &str) -> bool {
    blocks(&crate::embedded::bytes(request.at("spec.request"))).next().is_some_and(|block| {
        X509CertificationRequest::from_der(&block.contents).is_ok_and(|(_, request)| {
            request
                .certification_request_info
                .subject
                .iter_organization()
                .any(|name| name.as_slice() == group.as_bytes())
        })
    })
}

pub(super) fn chain_problem(text: &[u8]) -> Option<String> {
    let mut blocks = blocks(text).peekable();
    if blocks.peek().is_none() {
        return Some("must contain at least one CERTIFICATE PEM block".into());
    }
    blocks.find_map(|block| match block.label.as_str() {
        "CERTIFICATE" => block.parse_x509().err().map(|error| format!("x509: {error}")),
        other => Some(format!("only CERTIFICATE PEM blocks are allowed, found {other:?}")),
    })
}

/// Whether a bundle has any certificate that can be read.
pub(crate) fn has_certificate(bundle: &[u8]) -> bool {
    blocks(bundle).any(|block| block.label == "CERTIFICATE" && block.parse_x509().is_ok())
}

/// Why a TLS server could not use this certificate and key.
pub(crate) fn key_pair_problem(certificate: &[u8], key: &[u8]) -> Option<&'static str> {
    let Ok(leaf) = CertificateDer::from_pem_slice(certificate) else {
        return Some("tls: failed to find any PEM data in certificate input");
    };
    let Ok(key) = PrivateKeyDer::from_pem_slice(key) else {
        return Some("tls: failed to find any PEM data in key input");
    };
    if x509_parser::parse_x509_certificate(&leaf).is_err() {
        return Some("x509: malformed certificate");
    }
    let pair = any_supported_type(&key).and_then(|key| CertifiedKey::new(vec![leaf], key).keys_match());
    matches!(pair, Err(InconsistentKeys(_))).then_some("tls: private key does not match public key")
}
