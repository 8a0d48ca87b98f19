//! Objects are sealed on their way to a disk, to etcd or into a snapshot. In memory they are plain.
//!
//! A sealed value is [`MARK`], a provider's label, a line feed, and what that provider wrote. Any other value is plain.

mod cipher;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use ring::hmac;

pub use self::cipher::Algorithm;
use self::cipher::Cipher;
use crate::Key;

const MARK: &[u8] = b"\0skeg:enc:";
const IDENTITY: &str = "identity";

/// Which collections are encrypted at rest, and how. By default none is.
#[derive(Clone, Default)]
pub struct Encryption(Option<Arc<Chooser>>);

type Chooser = dyn Fn(&str) -> Option<Arc<[Provider]>> + Send + Sync;

/// One way to store objects: a cipher with one key, or none.
#[derive(Clone)]
pub struct Provider {
    /// Names the cipher and the key, and ends in a digest of the secret. AES-CBC would take a wrong one for right.
    label: String,
    cipher: Option<Arc<dyn Cipher>>,
}

/// A secret that its cipher cannot use.
#[derive(Debug, thiserror::Error)]
#[error("the secret has {found} bytes, and {} takes {}", algorithm.name(), algorithm.secret_lengths())]
pub struct SecretError {
    algorithm: Algorithm,
    found: usize,
}

/// Why a stored object cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecryptError {
    /// No provider of its collection has the key that it was encrypted with.
    #[error(
        "{object} is encrypted with the key {label:?}, which is missing or has another secret; \
         pass an --encryption-provider-config that has this key for that resource"
    )]
    MissingKey {
        /// The object.
        object: String,
        /// The cipher and the name of the key.
        label: String,
    },
    /// It is plain, and its collection has no identity provider.
    #[error("{0} is stored unencrypted; to have it encrypted, add `- identity: {{}}` as its resource's last provider")]
    Unencrypted(String),
    /// It was changed after it was encrypted.
    #[error("{0} does not decrypt with its key, so it was damaged or tampered with; restore it from a backup")]
    Altered(String),
}

impl Provider {
    /// Stores objects as they are.
    pub fn identity() -> Self {
        Self { label: IDENTITY.into(), cipher: None }
    }

    /// Encrypts with `secret`. `name` is stored with each object, in the clear.
    pub fn new(algorithm: Algorithm, name: &str, secret: &[u8]) -> Result<Self, SecretError> {
        let cipher = algorithm.keyed(secret).ok_or(SecretError { algorithm, found: secret.len() })?;
        let digest = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), MARK);
        let digest = digest.as_ref()[..8].iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
        let label = format!("{}:{}:{digest:016x}", algorithm.name(), name.replace('\n', " "));
        Ok(Self { label, cipher: Some(cipher.into()) })
    }
}

impl Encryption {
    /// `providers` gives those of a collection, by its name. The first one writes, and each one reads.
    pub fn new(providers: impl Fn(&str) -> Option<Arc<[Provider]>> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(providers)))
    }

    fn providers(&self, key: &Key) -> Option<Arc<[Provider]>> {
        self.0.as_ref()?(&key.collection)
    }

    pub(crate) fn is_configured(&self) -> bool {
        self.0.is_some()
    }

    /// What to store for `bytes`.
    pub(crate) fn seal<'a>(&self, key: &Key, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        match self.providers(key).as_deref() {
            Some([Provider { label, cipher: Some(cipher) }, ..]) => {
                let mut sealed = [MARK, label.as_bytes(), b"\n"].concat();
                cipher.encrypt(key, bytes, &mut sealed);
                sealed.into()
            }
            // A plain value must not pass for a sealed one.
            _ if bytes.starts_with(MARK) => [MARK, IDENTITY.as_bytes(), b"\n", bytes].concat().into(),
            _ => bytes.into(),
        }
    }

    /// Undoes [`Self::seal`].
    pub(crate) fn open<'a>(&self, key: &Key, stored: &'a [u8]) -> Result<Cow<'a, [u8]>, DecryptError> {
        let altered = || DecryptError::Altered(describe(key));
        let (label, body) = split_label(stored).ok_or_else(altered)?;
        let providers = self.providers(key);
        let cipher = match providers.as_deref().unwrap_or_default().iter().find(|provider| provider.label == label) {
            Some(provider) => provider.cipher.as_ref(),
            None if label != IDENTITY => {
                let label = label.rsplit_once(':').map_or(label, |(name, _digest)| name).into();
                return Err(DecryptError::MissingKey { object: describe(key), label });
            }
            None if providers.is_some() => return Err(DecryptError::Unencrypted(describe(key))),
            None => None,
        };
        match cipher {
            Some(cipher) => cipher.decrypt(key, body).map(Cow::Owned).ok_or_else(altered),
            None => Ok(body.into()),
        }
    }

    /// Whether another provider would write `stored` now.
    pub(crate) fn is_stale(&self, key: &Key, stored: &[u8]) -> bool {
        let is_other = |first: &Provider| split_label(stored).is_none_or(|(label, _)| label != first.label);
        self.providers(key).is_some_and(|providers| providers.first().is_some_and(is_other))
    }
}

impl fmt::Debug for Encryption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Encryption").finish_non_exhaustive()
    }
}

fn split_label(stored: &[u8]) -> Option<(&str, &[u8])> {
    let Some(bytes) = stored.strip_prefix(MARK) else { return Some((IDENTITY, stored)) };
    let end = bytes.iter().position(|byte| *byte == b'\n')?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}

fn describe(Key { collection, namespace, name }: &Key) -> String {
    let path = if namespace.is_empty() { name.to_string() } else { format!("{namespace}/{name}") };
    format!("{} {path:?}", collection.trim_start_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(provider: Provider) -> Encryption {
        Encryption::new(move |_| Some([provider.clone()].into()))
    }

    fn key(name: &str) -> Key {
        Key::new("/secrets", "default", name)
    }

    #[test]
    fn every_cipher_gives_back_any_value_and_never_repeats_itself() {
        use Algorithm::{AesCbc, AesGcm, Secretbox};
        for (algorithm, len) in [(AesCbc, 16), (AesCbc, 24), (AesCbc, 32), (AesGcm, 16), (AesGcm, 32), (Secretbox, 32)]
        {
            let encryption = only(Provider::new(algorithm, "odd:\nname", &vec![7; len]).unwrap());
            for plain in (0..50).map(|len| vec![b'x'; len]) {
                let sealed = encryption.seal(&key("a"), &plain);
                assert_eq!(encryption.open(&key("a"), &sealed).unwrap(), plain);
                assert_ne!(sealed, encryption.seal(&key("a"), &plain));
                assert!(encryption.open(&key("a"), &sealed[..sealed.len() - 1]).is_err());
            }
        }
    }

    #[test]
    fn a_value_that_was_changed_or_moved_is_refused() {
        for algorithm in [Algorithm::Secretbox, Algorithm::AesGcm] {
            let encryption = only(Provider::new(algorithm, "k", &[7; 32]).unwrap());
            let sealed = encryption.seal(&key("a"), b"password");
            for at in 0..sealed.len() {
                let mut changed = sealed.to_vec();
                changed[at] ^= 1;
                assert!(encryption.open(&key("a"), &changed).is_err(), "{algorithm:?} at {at}");
            }
            assert_eq!(encryption.open(&key("b"), &sealed).is_err(), algorithm == Algorithm::AesGcm);
        }
    }

    #[test]
    fn a_plain_value_may_look_like_a_sealed_one() {
        let plain = only(Provider::new(Algorithm::AesGcm, "k", &[7; 32]).unwrap()).seal(&key("a"), b"x");
        let encryption = Encryption::default();
        assert_eq!(encryption.open(&key("a"), &encryption.seal(&key("a"), &plain)).unwrap(), plain);
    }
}
