//! What a server keeps beside its objects: the data folder, its certificates and the admin's kubeconfig.

mod credentials;
mod file;
mod kubeconfig;

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use skeg_transport::{Authority, Identity, SigningKey, TlsError};

pub use self::credentials::{Credentials, Supplied};
use self::file::Durability;
pub use self::kubeconfig::Kubeconfig;

const PRIVATE: u32 = 0o700;
/// The authority's key and certificate, then the key that signs tokens. They share a file, so that they take one
/// fsync and a crash cannot leave one without the others.
const AUTHORITY: &str = "authority.key";
/// A copy of the authority's certificate, for clients that read no kubeconfig.
const CERTIFICATE: &str = "ca.crt";
const END_OF_AUTHORITY: &str = "-----END CERTIFICATE-----";
const KUBECONFIG: &str = "kubeconfig";
const STORE: &str = "store";

/// A server's data folder, locked against other servers for as long as this lives.
pub struct Home {
    path: PathBuf,
    _lock: File,
}

/// Why a server's files cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    /// Another server has the folder.
    #[error("{} is in use by another skeg; stop that one, or pass another --data-dir", .0.display())]
    Locked(PathBuf),
    /// The authority's file cannot be understood.
    #[error(
        "{} is damaged ({error}); restore it, or move it away to get new certificates and a new kubeconfig",
        path.display()
    )]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        error: TlsError,
    },
    /// Writing the kubeconfig would destroy something else.
    #[error("{} exists and is not skeg's kubeconfig; move it away, or pass another --write-kubeconfig", .0.display())]
    Occupied(PathBuf),
    /// No certificate could be made.
    #[error(transparent)]
    Tls(#[from] TlsError),
    /// The operating system refused.
    #[error("cannot use {}: {error}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The refusal.
        error: io::Error,
    },
}

impl HomeError {
    fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io { path: path.into(), error }
    }
}

impl Home {
    /// Locks the folder at `path`, creating it if need be.
    pub fn open(path: &Path) -> Result<Self, HomeError> {
        DirBuilder::new().recursive(true).mode(PRIVATE).create(path).map_err(HomeError::at(path))?;
        let lock = File::open(path).map_err(HomeError::at(path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => HomeError::Locked(path.into()),
            TryLockError::Error(error) => HomeError::at(path)(error),
        })?;
        let home = Self { path: path.into(), _lock: lock };
        home.conceal().map_err(HomeError::at(path))?;
        Ok(home)
    }

    /// Keeps the folder from git and from other users. One that already holds something is not ours to hide whole.
    fn conceal(&self) -> io::Result<()> {
        let ignore = self.path.join(".gitignore");
        if ignore.exists() {
            Ok(())
        } else if fs::read_dir(&self.path)?.next().is_some() {
            fs::write(ignore, format!("/.gitignore\n/{AUTHORITY}\n/{CERTIFICATE}\n/{KUBECONFIG}\n/{STORE}/\n"))
        } else {
            // A mounted volume may belong to someone else. The files within are private either way.
            fs::set_permissions(&self.path, Permissions::from_mode(PRIVATE)).ok();
            fs::write(ignore, "*\n")
        }
    }

    /// The folder for a store on disk.
    pub fn store(&self) -> PathBuf {
        self.path.join(STORE)
    }

    /// Where the admin's kubeconfig goes by default.
    pub fn kubeconfig(&self) -> PathBuf {
        self.path.join(KUBECONFIG)
    }

    /// The folder's certificate authority and its key for service account tokens. They are generated on first use,
    /// and then never change.
    pub fn keys(&self) -> Result<(Authority, SigningKey), HomeError> {
        let path = self.path.join(AUTHORITY);
        match fs::read(&path) {
            Ok(bytes) => {
                let pem = String::from_utf8_lossy(&bytes);
                let load = || {
                    let authority = Authority::load(&Identity { certificate: pem.to_string(), key: pem.to_string() })?;
                    let (_, rest) = pem.split_once(END_OF_AUTHORITY).unwrap_or_default();
                    Ok((authority, SigningKey::from_pem(rest.as_bytes())?))
                };
                load().map_err(|error| HomeError::Damaged { path, error })
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let (authority, (signing_key, pem)) = (Authority::generate("skeg-ca")?, SigningKey::generate()?);
                let Identity { certificate, key } = authority.identity();
                file::replace(&path, &format!("{key}{certificate}{pem}"), Durability::Synced)?;
                Ok((authority, signing_key))
            }
            Err(error) => Err(HomeError::Io { path, error }),
        }
    }

    /// Leaves the authority's certificate in the folder, for tools such as curl.
    pub fn publish(&self, authority: &Authority) -> Result<(), HomeError> {
        file::replace(&self.path.join(CERTIFICATE), &authority.identity().certificate, Durability::Cached)
    }
}
