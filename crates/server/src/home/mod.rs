//! What a server keeps beside its objects: the data folder, its certificates and the admin's kubeconfig.

mod credentials;
mod file;
mod kubeconfig;

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use skeg_transport::{Authority, Identity, TlsError};

pub use self::credentials::Credentials;
use self::file::Durability;
pub use self::kubeconfig::Kubeconfig;

const PRIVATE: u32 = 0o700;
/// The authority's key and certificate. They share a file so that a crash cannot leave one without the other.
const AUTHORITY: &str = "authority.key";
/// A copy of the authority's certificate, for clients that read no kubeconfig.
const CERTIFICATE: &str = "ca.crt";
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

    /// The folder's certificate authority, which is generated on first use and then never changes.
    pub fn authority(&self) -> Result<Authority, HomeError> {
        let path = self.path.join(AUTHORITY);
        let authority = match fs::read(&path) {
            Ok(bytes) => {
                let pem = String::from_utf8_lossy(&bytes).into_owned();
                let loaded = Authority::load(&Identity { certificate: pem.clone(), key: pem });
                loaded.map_err(|error| HomeError::Damaged { path, error })?
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let authority = Authority::generate("skeg-ca")?;
                let Identity { certificate, key } = authority.identity();
                file::replace(&path, &format!("{key}{certificate}"), Durability::Synced)?;
                authority
            }
            Err(error) => return Err(HomeError::Io { path, error }),
        };
        Ok(authority)
    }

    /// Leaves the authority's certificate in the folder, for tools such as curl.
    pub fn publish(&self, authority: &Authority) -> Result<(), HomeError> {
        file::replace(&self.path.join(CERTIFICATE), &authority.identity().certificate, Durability::Cached)
    }
}
