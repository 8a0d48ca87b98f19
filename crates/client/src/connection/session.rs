//! The credentials of the moment, and the connections that were made with them.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Request};
use skeg_transport::{ClientTls, Identity, Pool, Route};
use tokio::time::Instant;

use super::{exec, oidc};
use crate::config::{Tokens, read_word};
use crate::{Config, ConfigError, Credentials, Secret, Trust};

/// The kubelet replaces a token minutes before it expires.
const REREAD_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct Session {
    pub(super) pool: Arc<Pool>,
    authorization: Option<HeaderValue>,
    tls: TlsTexts,
    expiry: Expiry,
    login: Option<Tokens>,
}

#[derive(Clone, PartialEq)]
struct TlsTexts {
    authorities: Option<Secret>,
    certificate: Option<(Secret, Secret)>,
}

#[derive(Clone, Copy)]
enum Expiry {
    /// When to look at the files again.
    Reread(Instant),
    /// What a plugin or a token said. Only the wall clock goes on while a laptop sleeps.
    Stated(Option<SystemTime>),
}

impl Session {
    /// Loads the credentials. The connections of the `previous` session are kept unless a certificate has changed.
    pub(super) async fn start(config: &Config, previous: Option<&Self>) -> Result<Self, ConfigError> {
        match (Self::load(config, previous).await, previous) {
            // A file may be missing or half written while it is being replaced.
            (Err(error), Some(previous @ Self { expiry: Expiry::Reread(_), .. })) => {
                tracing::warn!(%error, "keeping the credentials that were read last");
                Ok(Self { expiry: Expiry::Reread(Instant::now() + REREAD_INTERVAL), ..previous.clone() })
            }
            (result, _) => result,
        }
    }

    async fn load(config: &Config, previous: Option<&Self>) -> Result<Self, ConfigError> {
        let authorities = if let Trust::Authorities(pem) = &config.trust { Some(pem.load()?) } else { None };
        let mut authorization = authorization(&config.credentials)?;
        let mut certificate = match &config.credentials.certificate {
            Some((certificate, key)) => Some((certificate.load()?, key.load()?)),
            None => None,
        };
        let mut expiry = Expiry::Reread(Instant::now() + REREAD_INTERVAL);
        let mut login = None;
        if let (Some(provider), None) = (&config.credentials.oidc, &authorization) {
            let tokens = login.insert(oidc::current(provider, previous.and_then(|it| it.login.as_ref())).await?);
            authorization = tokens.id.as_ref().map(|token| header("Bearer", token.expose())).transpose()?;
            expiry = Expiry::Stated(oidc::expiry(tokens));
        }
        if let (Some(plugin), None, None) = (&config.credentials.exec, &authorization, &certificate) {
            let issued = exec::run(plugin, config, authorities.as_ref()).await?;
            authorization = issued.token.map(|token| header("Bearer", token.expose())).transpose()?;
            (certificate, expiry) = (issued.certificate, Expiry::Stated(issued.expiry));
        }
        let tls = TlsTexts { authorities, certificate };
        let pool = match previous.filter(|previous| previous.tls == tls) {
            Some(previous) => previous.pool.clone(),
            None => Arc::new(Pool::new(route(config, &tls)?)),
        };
        Ok(Self { pool, authorization, tls, expiry, login })
    }

    pub(super) fn has_expired(&self) -> bool {
        match self.expiry {
            Expiry::Reread(moment) => moment <= Instant::now(),
            Expiry::Stated(moment) => moment.is_some_and(|moment| moment <= SystemTime::now()),
        }
    }

    pub(super) fn has_credentials_of(&self, other: &Self) -> bool {
        self.authorization == other.authorization && self.tls.certificate == other.tls.certificate
    }

    pub(super) fn authorize(&self, request: &mut Request<Bytes>) {
        match &self.authorization {
            Some(authorization) => request.headers_mut().insert(AUTHORIZATION, authorization.clone()),
            None => request.headers_mut().remove(AUTHORIZATION),
        };
    }
}

fn authorization(credentials: &Credentials) -> Result<Option<HeaderValue>, ConfigError> {
    let from_file = credentials.token_file.as_ref().map(|path| match read_word(path)? {
        token if token.is_empty() => Err(ConfigError::Invalid(format!("the token file {path:?} is empty"))),
        token => Ok(token),
    });
    match (from_file, &credentials.token, &credentials.basic) {
        (Some(Ok(token)), ..) => header("Bearer", &token).map(Some),
        (_, Some(token), _) => header("Bearer", token.expose().trim()).map(Some),
        (Some(Err(error)), ..) => Err(error),
        (.., Some((user, password))) => {
            header("Basic", &BASE64_STANDARD.encode([user, password.expose()].join(":"))).map(Some)
        }
        _ => Ok(None),
    }
}

fn header(scheme: &str, secret: &str) -> Result<HeaderValue, ConfigError> {
    let header = HeaderValue::try_from(format!("{scheme} {secret}"));
    let mut header =
        header.map_err(|_| ConfigError::Invalid("the token has a line break or a control character".into()))?;
    header.set_sensitive(true);
    Ok(header)
}

fn route(config: &Config, texts: &TlsTexts) -> Result<Route, ConfigError> {
    if config.ping_interval.is_zero() {
        return Err(ConfigError::Invalid("the ping interval must not be zero".into()));
    }
    let identity = texts.certificate.as_ref();
    let identity =
        identity.map(|(public, key)| Identity { certificate: public.expose().into(), key: key.expose().into() });
    let tls = match config.trust {
        Trust::Insecure => ClientTls::insecure(identity.as_ref())?,
        _ => ClientTls::new(texts.authorities.as_ref().map(|pem| pem.expose().as_bytes()), identity.as_ref())?,
    };
    let (server_name, proxy) = (config.server_name.clone(), config.proxy.clone());
    Ok(Route { server_name, proxy, ping_interval: config.ping_interval, ..Route::new(config.server.clone(), tls) })
}
