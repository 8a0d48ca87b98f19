//! The keys that sign and verify JSON Web Tokens.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::digest::{SHA256, digest};
use ring::signature::{self, UnparsedPublicKey, VerificationAlgorithm};
use rustls::SignatureScheme;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::{PemObject, SectionKind};
use skeg_core::{Value, map};
use x509_parser::prelude::FromDer;
use x509_parser::public_key::{PublicKey as Parsed, RSAPublicKey};
use x509_parser::signature_value::EcdsaSigValue;
use x509_parser::x509::SubjectPublicKeyInfo;

use super::authority::new_key;
use super::{TlsError, provider, without_bom};

const RSA_BYTES: std::ops::RangeInclusive<usize> = 256..=1024;

#[derive(Debug)]
struct Algorithm {
    name: &'static str,
    scheme: SignatureScheme,
    verification: &'static dyn VerificationAlgorithm,
    /// `None` for RSA.
    curve: Option<Curve>,
}

#[derive(Debug)]
struct Curve {
    name: &'static str,
    oid: &'static str,
    /// The bytes in one coordinate of a point, or in one half of a signature.
    width: usize,
}

static ALGORITHMS: [Algorithm; 3] = [
    Algorithm {
        name: "RS256",
        scheme: SignatureScheme::RSA_PKCS1_SHA256,
        verification: &signature::RSA_PKCS1_2048_8192_SHA256,
        curve: None,
    },
    Algorithm {
        name: "ES256",
        scheme: SignatureScheme::ECDSA_NISTP256_SHA256,
        verification: &signature::ECDSA_P256_SHA256_FIXED,
        curve: Some(Curve { name: "P-256", oid: "1.2.840.10045.3.1.7", width: 32 }),
    },
    Algorithm {
        name: "ES384",
        scheme: SignatureScheme::ECDSA_NISTP384_SHA384,
        verification: &signature::ECDSA_P384_SHA384_FIXED,
        curve: Some(Curve { name: "P-384", oid: "1.3.132.0.34", width: 48 }),
    },
];

/// A private key that signs tokens: P-256, P-384 or RSA.
#[derive(Clone)]
pub struct SigningKey {
    private: Arc<dyn rustls::sign::SigningKey>,
    public: PublicKey,
}

impl SigningKey {
    /// A new P-256 key, and its PEM.
    pub fn generate() -> Result<(Self, String), TlsError> {
        let pem = new_key()?.serialize_pem();
        Ok((Self::from_pem(pem.as_bytes())?, pem))
    }

    /// The first private key in `pem`, as PKCS#8, PKCS#1 or SEC1.
    pub fn from_pem(pem: &[u8]) -> Result<Self, TlsError> {
        Self::from_der(PrivateKeyDer::from_pem_slice(without_bom(pem)).map_err(TlsError::Key)?)
    }

    fn from_der(der: PrivateKeyDer<'static>) -> Result<Self, TlsError> {
        let private = provider().key_provider.load_private_key(der).map_err(|_| TlsError::TokenKey)?;
        let public = private.public_key().and_then(|info| PublicKey::from_der(&info)).ok_or(TlsError::TokenKey)?;
        Ok(Self { private, public })
    }

    /// The key that verifies this one's signatures.
    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// The signature of `message`, as a JSON Web Signature has it.
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, TlsError> {
        let Algorithm { scheme, curve, .. } = self.public.algorithm;
        let signature = self.private.choose_scheme(&[*scheme]).ok_or(TlsError::TokenKey)?.sign(message)?;
        let Some(Curve { width, .. }) = curve else { return Ok(signature) };
        // TLS wraps the two numbers in DER, and a token has them side by side.
        let (_, EcdsaSigValue { r, s }) = EcdsaSigValue::from_der(&signature).map_err(|_| TlsError::TokenKey)?;
        let mut fixed = vec![0; 2 * width];
        for (half, number) in fixed.chunks_mut(*width).zip([r, s]) {
            half.iter_mut().rev().zip(number.as_ref().iter().rev()).for_each(|(place, byte)| *place = *byte);
        }
        Ok(fixed)
    }
}

impl std::fmt::Debug for SigningKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("SigningKey").field("id", &self.public.id).finish_non_exhaustive()
    }
}

/// A key that verifies tokens.
#[derive(Clone, Debug)]
pub struct PublicKey {
    algorithm: &'static Algorithm,
    id: String,
    /// An uncompressed point, or PKCS#1.
    bytes: Vec<u8>,
}

impl PublicKey {
    /// The public part of each certificate, public key and private key in `pem`: at least one.
    pub fn all_from_pem(pem: &[u8]) -> Result<Vec<Self>, TlsError> {
        let mut keys = Vec::new();
        for section in <(SectionKind, Vec<u8>)>::pem_slice_iter(without_bom(pem)) {
            let (kind, der) = section.map_err(|_| TlsError::TokenKey)?;
            let key = match kind {
                SectionKind::PublicKey => Self::from_der(&der),
                SectionKind::Certificate => x509_parser::parse_x509_certificate(&der)
                    .ok()
                    .and_then(|(_, certificate)| Self::from_der(certificate.public_key().raw)),
                _ => PrivateKeyDer::from_pem(kind, der).and_then(|der| Some(SigningKey::from_der(der).ok()?.public)),
            };
            keys.push(key.ok_or(TlsError::TokenKey)?);
        }
        if keys.is_empty() { Err(TlsError::TokenKey) } else { Ok(keys) }
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        let (_, info) = SubjectPublicKeyInfo::from_der(der).ok()?;
        let oid = info.algorithm.parameters().and_then(|curve| Some(curve.as_oid().ok()?.to_id_string()));
        let parsed = info.parsed().ok()?;
        let algorithm = ALGORITHMS.iter().find(|algorithm| match (&parsed, &algorithm.curve) {
            (Parsed::RSA(key), None) => RSA_BYTES.contains(&unsigned(key.modulus).len()),
            (Parsed::EC(point), Some(curve)) => {
                oid.as_deref() == Some(curve.oid) && point.data().len() == 1 + 2 * curve.width
            }
            _ => false,
        })?;
        Some(Self { algorithm, id: BASE64.encode(digest(&SHA256, der)), bytes: info.subject_public_key.data.to_vec() })
    }

    /// The `kid` that Kubernetes gives this key.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The `alg` of the tokens that it verifies, such as `ES256`.
    pub fn algorithm(&self) -> &'static str {
        self.algorithm.name
    }

    /// Whether `signature` is that of `message`, by this key's private half.
    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(self.algorithm.verification, &self.bytes).verify(message, signature).is_ok()
    }

    /// The key as a JSON Web Key.
    pub fn to_jwk(&self) -> Value {
        let mut jwk = map! {"alg": self.algorithm(), "kid": self.id(), "use": "sig"};
        let encode = |bytes: &[u8]| BASE64.encode(bytes);
        if let Some(curve) = &self.algorithm.curve {
            let (x, y) = self.bytes[1..].split_at(curve.width);
            jwk.make_map().extend([("kty", "EC"), ("crv", curve.name), ("x", &encode(x)), ("y", &encode(y))]);
        } else if let Ok((_, RSAPublicKey { modulus, exponent })) = RSAPublicKey::from_der(&self.bytes) {
            jwk.make_map().extend([
                ("kty", "RSA"),
                ("n", &encode(unsigned(modulus))),
                ("e", &encode(unsigned(exponent))),
            ]);
        }
        jwk
    }
}

/// DER puts a zero before a number whose first bit is set.
fn unsigned(number: &[u8]) -> &[u8] {
    number.strip_prefix(&[0]).unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ECDSA_P384_SHA384, PKCS_ED25519};

    use super::*;

    #[test]
    fn a_signature_is_verified_by_each_form_of_its_key_and_by_no_other() {
        let stranger = SigningKey::generate().unwrap().0;
        for (algorithm, name) in [(&PKCS_ECDSA_P256_SHA256, "ES256"), (&PKCS_ECDSA_P384_SHA384, "ES384")] {
            let pair = KeyPair::generate_for(algorithm).unwrap();
            let certificate = rcgen::CertificateParams::default().self_signed(&pair).unwrap().pem();
            let forms = format!("\u{feff}{}{}{certificate}", pair.serialize_pem(), pair.public_key_pem());
            let signature = SigningKey::from_pem(forms.as_bytes()).unwrap().sign(b"message").unwrap();
            let keys = PublicKey::all_from_pem(forms.as_bytes()).unwrap();
            assert_eq!(keys.len(), 3);
            for key in &keys {
                assert_eq!((key.id(), key.algorithm()), (keys[0].id(), name));
                assert!(key.verifies(b"message", &signature) && !key.verifies(b"massage", &signature));
            }
            assert!(!stranger.public().verifies(b"message", &signature));
        }
    }

    /// One signature in 128 has a half that starts with a zero byte.
    #[test]
    fn short_numbers_are_padded() {
        let key = SigningKey::generate().unwrap().0;
        let is_short = |signature: &Vec<u8>| signature[0] == 0 || signature[32] == 0;
        let signature = std::iter::repeat_with(|| key.sign(b"message").unwrap()).find(is_short).unwrap();
        assert!(key.public().verifies(b"message", &signature));
    }

    #[test]
    fn a_key_of_another_type_is_refused() {
        let pair = KeyPair::generate_for(&PKCS_ED25519).unwrap();
        for pem in [pair.serialize_pem(), pair.public_key_pem(), "no key".into()] {
            assert!(SigningKey::from_pem(pem.as_bytes()).is_err() && PublicKey::all_from_pem(pem.as_bytes()).is_err());
        }
    }
}
