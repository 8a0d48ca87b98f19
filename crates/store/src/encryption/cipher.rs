//! The ciphers. Each writes a random nonce, and then the ciphertext with its tag or padding.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use aes::{Aes128, Aes192, Aes256};
use cbc::{Decryptor, Encryptor};
use crypto_secretbox::XSalsa20Poly1305;
use crypto_secretbox::aead::{Aead, KeyInit};
use ring::aead::{AES_128_GCM, AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};

use crate::Key;

/// A cipher, as Kubernetes' `EncryptionConfiguration` names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// AES-CBC with PKCS#7 padding. It does not detect tampering.
    AesCbc,
    /// AES-GCM. It detects tampering, and a value that was moved to another key.
    AesGcm,
    /// XSalsa20 and Poly1305. It detects tampering.
    Secretbox,
}

impl Algorithm {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::AesCbc => "aescbc",
            Self::AesGcm => "aesgcm",
            Self::Secretbox => "secretbox",
        }
    }

    pub(super) fn secret_lengths(self) -> &'static str {
        match self {
            Self::AesCbc => "16, 24 or 32",
            Self::AesGcm => "16 or 32",
            Self::Secretbox => "32",
        }
    }

    /// `None` if `secret` has the wrong length.
    pub(super) fn keyed(self, secret: &[u8]) -> Option<Box<dyn Cipher>> {
        let gcm = |algorithm| UnboundKey::new(algorithm, secret).ok().map(LessSafeKey::new);
        Some(match (self, secret.len()) {
            (Self::AesCbc, 16) => Box::new(Cbc::Aes128(secret.try_into().ok()?)),
            (Self::AesCbc, 24) => Box::new(Cbc::Aes192(secret.try_into().ok()?)),
            (Self::AesCbc, _) => Box::new(Cbc::Aes256(secret.try_into().ok()?)),
            (Self::AesGcm, 16) => Box::new(gcm(&AES_128_GCM)?),
            (Self::AesGcm, _) => Box::new(gcm(&AES_256_GCM)?),
            (Self::Secretbox, _) => Box::new(XSalsa20Poly1305::new_from_slice(secret).ok()?),
        })
    }
}

pub(super) trait Cipher: Send + Sync {
    fn encrypt(&self, key: &Key, plain: &[u8], out: &mut Vec<u8>);
    fn decrypt(&self, key: &Key, sealed: &[u8]) -> Option<Vec<u8>>;
}

const FITS: &str = "an object is far smaller than the 64 GiB that one nonce may encrypt";

fn begin_with_nonce<const N: usize>(out: &mut Vec<u8>) -> [u8; N] {
    let mut nonce = [0; N];
    SystemRandom::new().fill(&mut nonce).expect("the operating system has random numbers");
    out.extend(nonce);
    nonce
}

impl Cipher for LessSafeKey {
    fn encrypt(&self, key: &Key, plain: &[u8], out: &mut Vec<u8>) {
        let nonce = Nonce::assume_unique_for_key(begin_with_nonce(out));
        let start = out.len();
        out.extend(plain);
        let tag = self.seal_in_place_separate_tag(nonce, place(key), &mut out[start..]).expect(FITS);
        out.extend(tag.as_ref());
    }

    fn decrypt(&self, key: &Key, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, sealed) = sealed.split_first_chunk()?;
        let mut bytes = sealed.to_vec();
        let len = self.open_in_place(Nonce::assume_unique_for_key(*nonce), place(key), &mut bytes).ok()?.len();
        bytes.truncate(len);
        Some(bytes)
    }
}

fn place(key: &Key) -> Aad<String> {
    Aad::from([&*key.collection, &key.namespace, &key.name].join("\0"))
}

impl Cipher for XSalsa20Poly1305 {
    fn encrypt(&self, _: &Key, plain: &[u8], out: &mut Vec<u8>) {
        let nonce = begin_with_nonce::<24>(out);
        out.extend(Aead::encrypt(self, &nonce.into(), plain).expect(FITS));
    }

    fn decrypt(&self, _: &Key, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, sealed) = sealed.split_first_chunk::<24>()?;
        Aead::decrypt(self, nonce.into(), sealed).ok()
    }
}

enum Cbc {
    Aes128([u8; 16]),
    Aes192([u8; 24]),
    Aes256([u8; 32]),
}

impl Cipher for Cbc {
    fn encrypt(&self, _: &Key, plain: &[u8], out: &mut Vec<u8>) {
        let iv = &begin_with_nonce::<16>(out).into();
        out.extend(match self {
            Self::Aes128(secret) => Encryptor::<Aes128>::new(secret.into(), iv).encrypt_padded_vec::<Pkcs7>(plain),
            Self::Aes192(secret) => Encryptor::<Aes192>::new(secret.into(), iv).encrypt_padded_vec::<Pkcs7>(plain),
            Self::Aes256(secret) => Encryptor::<Aes256>::new(secret.into(), iv).encrypt_padded_vec::<Pkcs7>(plain),
        });
    }

    fn decrypt(&self, _: &Key, sealed: &[u8]) -> Option<Vec<u8>> {
        let (iv, sealed) = sealed.split_first_chunk::<16>()?;
        let iv = iv.into();
        let plain = match self {
            Self::Aes128(secret) => Decryptor::<Aes128>::new(secret.into(), iv).decrypt_padded_vec::<Pkcs7>(sealed),
            Self::Aes192(secret) => Decryptor::<Aes192>::new(secret.into(), iv).decrypt_padded_vec::<Pkcs7>(sealed),
            Self::Aes256(secret) => Decryptor::<Aes256>::new(secret.into(), iv).decrypt_padded_vec::<Pkcs7>(sealed),
        };
        plain.ok()
    }
}
