//! The certificate that a server shows, kept current.
//!
//! It is looked at in each handshake, which costs far more than the look does, so there is no task or timer.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fmt, fs};

use parking_lot::Mutex;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::certificate::Certificate;
use super::{Identity, TlsError, provider};

/// Gives the successor of a certificate, unless that is another authority's.
type Renewer = Box<dyn Fn(&[u8]) -> Result<Option<Identity>, TlsError> + Send + Sync>;

/// A server's certificate and key. A change applies to new connections, and leaves open ones alone.
pub struct ServingCertificate {
    files: Option<[PathBuf; 2]>,
    pub(super) renewer: Option<Renewer>,
    state: Mutex<State>,
}

struct State {
    /// What was last given or read, usable or not, so that each fault is reported once. `None` if unreadable.
    seen: Option<Identity>,
    served: Served,
}

struct Served {
    identity: Identity,
    key: Arc<CertifiedKey>,
    renewal: Option<SystemTime>,
}

impl ServingCertificate {
    /// Serves `identity`.
    pub fn new(identity: Identity) -> Result<Self, TlsError> {
        let state = State { served: Served::new(identity.clone())?, seen: Some(identity) };
        Ok(Self { files: None, renewer: None, state: Mutex::new(state) })
    }

    /// Serves whatever these PEM files hold when a client connects. They must be usable now. If later they are not,
    /// as between the writing of one and of the other, the last usable pair is served.
    pub fn from_files(certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Result<Self, TlsError> {
        let files = [certificate.into(), key.into()];
        let first = Self::new(read(&files)?)?;
        Ok(Self { files: Some(files), ..first })
    }

    /// The certificates that are being served, as PEM.
    pub fn chain(&self) -> Result<String, TlsError> {
        self.state.lock().served.identity.chain()
    }
}

impl ResolvesServerCert for ServingCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut state = self.state.lock();
        if let Some(Err(error)) = self.files.as_ref().map(|files| state.reload(files)) {
            tracing::warn!(%error, "cannot reload the serving certificate, so the previous one stays in use");
        }
        if let Some(Err(error)) = self.renewer.as_ref().map(|renewer| state.served.renew(renewer)) {
            tracing::warn!(%error, "cannot renew the serving certificate");
        }
        Some(state.served.key.clone())
    }
}

impl fmt::Debug for ServingCertificate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ServingCertificate").field("files", &self.files).finish_non_exhaustive()
    }
}

impl State {
    fn reload(&mut self, files: &[PathBuf; 2]) -> Result<(), TlsError> {
        let found = read(files);
        if found.as_ref().ok() != self.seen.as_ref() {
            self.seen = found.as_ref().ok().cloned();
            self.served = Served::new(found?)?;
            tracing::info!(file = ?files[0], "reloaded the serving certificate");
        }
        Ok(())
    }
}

impl Served {
    fn new(identity: Identity) -> Result<Self, TlsError> {
        let (chain, key) = identity.parse()?;
        let renewal = renewal_time(&chain[0]);
        Ok(Self { key: CertifiedKey::from_der(chain, key, &provider())?.into(), identity, renewal })
    }

    fn renew(&mut self, renewer: &Renewer) -> Result<(), TlsError> {
        if self.renewal.take_if(|due| *due <= SystemTime::now()).is_some()
            && let Some(successor) = renewer(&self.key.cert[0])?
        {
            *self = Self::new(successor)?;
            tracing::info!("renewed the serving certificate");
        }
        Ok(())
    }
}

/// When two thirds of a certificate's life are over.
fn renewal_time(certificate: &[u8]) -> Option<SystemTime> {
    let (start, end) = Certificate::read(certificate)?.validity()?.into_inner();
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(end - end.saturating_sub(start) / 3))
}

fn read([certificate, key]: &[PathBuf; 2]) -> Result<Identity, TlsError> {
    let text = |path: &PathBuf| fs::read_to_string(path).map_err(|error| TlsError::File { path: path.clone(), error });
    Ok(Identity { certificate: text(certificate)?, key: text(key)? })
}
