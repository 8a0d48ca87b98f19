//! Tokens as signed text.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skeg_core::time::Timestamp;
use skeg_core::{Status, Str, User};
use skeg_transport::{PublicKey, SigningKey};

use super::ServiceAccounts;
use super::claims::Claims;
use crate::Result;
use crate::access::quoted;
use crate::cluster::Cluster;

/// The bytes of tokens that are remembered. When they are spent, all are forgotten.
const MEMORY_BUDGET: usize = 2 << 20;

pub(crate) struct Issuer {
    settings: ServiceAccounts,
    /// Made on first use, if no key is given.
    generated: OnceLock<SigningKey>,
    memory: RwLock<Memory>,
}

/// The tokens whose signatures were good, since checking one costs more than most requests.
#[derive(Default)]
struct Memory {
    tokens: HashMap<Box<str>, Arc<Signed>>,
    size: usize,
}

struct Signed {
    claims: Claims,
    user: Arc<User>,
}

#[derive(Deserialize, Serialize)]
struct Header {
    alg: Str,
    #[serde(default)]
    kid: Str,
}

/// Why a token is refused. It never quotes the token.
pub(crate) enum Rejection {
    /// It is none of this server's.
    Unknown,
    Invalid(String),
}

impl Issuer {
    pub(crate) fn new(settings: ServiceAccounts) -> Self {
        Self { settings, generated: OnceLock::new(), memory: RwLock::default() }
    }

    pub(super) fn name(&self) -> &str {
        self.settings.issuers.first().map_or("", String::as_str)
    }

    /// The audiences that stand for this server.
    pub(crate) fn audiences(&self) -> &[String] {
        if self.settings.audiences.is_empty() { &self.settings.issuers } else { &self.settings.audiences }
    }

    pub(super) fn signing_key(&self) -> Result<&SigningKey> {
        if let Some(key) = self.settings.signing_key.as_ref().or(self.generated.get()) {
            return Ok(key);
        }
        let (key, _) = SigningKey::generate().map_err(Status::internal)?;
        Ok(self.generated.get_or_init(|| key))
    }

    pub(super) fn public_keys(&self) -> impl Iterator<Item = &PublicKey> {
        self.signing_key().ok().map(SigningKey::public).into_iter().chain(&self.settings.public_keys)
    }

    pub(super) fn sign(&self, claims: &Claims) -> Result<String> {
        let key = self.signing_key()?;
        let header = Header { alg: key.public().algorithm().into(), kid: key.public().id().into() };
        let message = format!("{}.{}", encode(&header)?, encode(claims)?);
        let signature = key.sign(message.as_bytes()).map_err(Status::internal)?;
        Ok(format!("{message}.{}", BASE64.encode(signature)))
    }

    /// The user of `token`, and those of `audiences` that it is for. Only its signature is ever taken from memory.
    pub(crate) fn verify<'a>(
        &self,
        cluster: &Cluster,
        token: &str,
        audiences: &'a [String],
    ) -> Result<(Arc<User>, Vec<&'a str>), Rejection> {
        let remembered = self.memory.read().tokens.get(token).cloned();
        let signed = remembered.map_or_else(|| self.open(token), Ok)?;
        let own = || signed.claims.audiences();
        let shared =
            Vec::from_iter(audiences.iter().map(String::as_str).filter(|wanted| own().any(|own| own == *wanted)));
        if shared.is_empty() {
            let (own, wanted) = (quoted(&Vec::from_iter(own())), quoted(audiences));
            return Err(Rejection::Invalid(format!(
                "token audiences {own} is invalid for the target audiences {wanted}"
            )));
        }
        signed.claims.check(cluster, Timestamp::now()).map_err(Rejection::Invalid)?;
        Ok((signed.user.clone(), shared))
    }

    fn open(&self, token: &str) -> Result<Arc<Signed>, Rejection> {
        let split = || {
            let (message, signature) = token.rsplit_once('.')?;
            let (header, claims) = message.split_once('.')?;
            let claims = decode(claims).filter(|claims: &Claims| self.settings.issuers.contains(&claims.iss))?;
            Some((decode::<Header>(header)?, claims, message, BASE64.decode(signature).ok()?))
        };
        let (header, claims, message, signature) = split().ok_or(Rejection::Unknown)?;
        let mut candidates = self
            .public_keys()
            .filter(|key| header.alg == key.algorithm() && (header.kid.is_empty() || header.kid == key.id()));
        if !candidates.any(|key| key.verifies(message.as_bytes(), &signature)) {
            return Err(Rejection::Invalid("invalid signature".into()));
        }
        let signed = Arc::new(Signed { user: Arc::new(claims.user()), claims });
        let mut memory = self.memory.write();
        if memory.size > MEMORY_BUDGET {
            *memory = Memory::default();
        }
        memory.size += token.len();
        memory.tokens.insert(token.into(), signed.clone());
        Ok(signed)
    }
}

fn encode(part: &impl Serialize) -> Result<String> {
    Ok(BASE64.encode(serde_json::to_vec(part).map_err(Status::internal)?))
}

fn decode<T: DeserializeOwned>(part: &str) -> Option<T> {
    let json = BASE64.decode(part).ok()?;
    serde_json::from_slice(&json).ok()
}
