//! ECDSA on the curve P-521, which Go's TLS has and ring lacks.

use std::sync::{Arc, OnceLock};

use p521::SecretKey;
use p521::ecdsa::signature::Signer as _;
use p521::ecdsa::signature::hazmat::PrehashVerifier;
use p521::ecdsa::{self, DerSignature, Signature, VerifyingKey};
use p521::pkcs8::{DecodePrivateKey, EncodePublicKey};
use ring::digest;
use rustls::crypto::{CryptoProvider, KeyProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{
    AlgorithmIdentifier, InvalidSignature, PrivateKeyDer, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer,
    alg_id,
};
use rustls::sign::{Signer, SigningKey};
use rustls::{Error, SignatureAlgorithm, SignatureScheme};

const SCHEME: SignatureScheme = SignatureScheme::ECDSA_NISTP521_SHA512;

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

/// ring's keys and signatures, and those of P-521.
#[derive(Debug)]
struct Extended {
    keys: &'static dyn KeyProvider,
    all: Vec<Algorithm>,
    mapping: Vec<(SignatureScheme, &'static [Algorithm])>,
}

pub(super) fn add_to(ring: &mut CryptoProvider) {
    // rustls wants each part of a provider to be static.
    static EXTENDED: OnceLock<Extended> = OnceLock::new();
    static OWN: &[Algorithm] = &[&SHA512, &SHA384, &SHA256];
    let WebPkiSupportedAlgorithms { all, mapping } = ring.signature_verification_algorithms;
    let extended = EXTENDED.get_or_init(|| Extended {
        keys: ring.key_provider,
        all: [all, OWN].concat(),
        mapping: [mapping, &[(SCHEME, &OWN[..1])]].concat(),
    });
    ring.key_provider = extended;
    ring.signature_verification_algorithms =
        WebPkiSupportedAlgorithms { all: &extended.all, mapping: &extended.mapping };
}

impl KeyProvider for Extended {
    fn load_private_key(&self, der: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, Error> {
        let own = match &der {
            PrivateKeyDer::Pkcs8(der) => SecretKey::from_pkcs8_der(der.secret_pkcs8_der()).ok(),
            PrivateKeyDer::Sec1(der) => SecretKey::from_sec1_der(der.secret_sec1_der()).ok(),
            _ => None,
        };
        match own {
            Some(key) => Ok(Arc::new(Key(key.into()))),
            None => self.keys.load_private_key(der),
        }
    }
}

/// A signature's identifier and its hash. Go signs certificates with SHA-512, and OpenSSL with SHA-256.
#[derive(Debug)]
struct Verification(AlgorithmIdentifier, &'static digest::Algorithm);

static SHA512: Verification = Verification(alg_id::ECDSA_SHA512, &digest::SHA512);
static SHA384: Verification = Verification(alg_id::ECDSA_SHA384, &digest::SHA384);
static SHA256: Verification = Verification(alg_id::ECDSA_SHA256, &digest::SHA256);

impl SignatureVerificationAlgorithm for Verification {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let hash = digest::digest(self.1, message);
        let verify =
            || VerifyingKey::from_sec1_bytes(key)?.verify_prehash(hash.as_ref(), &Signature::from_der(signature)?);
        verify().map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_P521
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.0
    }
}

#[derive(Clone, Debug)]
struct Key(ecdsa::SigningKey);

impl SigningKey for Key {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        offered.contains(&SCHEME).then(|| Box::new(self.clone()) as _)
    }

    fn public_key(&self) -> Option<SubjectPublicKeyInfoDer<'_>> {
        Some(self.0.verifying_key().to_public_key_der().ok()?.into_vec().into())
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        SignatureAlgorithm::ECDSA
    }
}

impl Signer for Key {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        let signature: DerSignature = self.0.try_sign(message).map_err(|error| Error::General(error.to_string()))?;
        Ok(signature.as_bytes().into())
    }

    fn scheme(&self) -> SignatureScheme {
        SCHEME
    }
}
