//! The disk backend: one append-only file, which is rewritten when more than half of it is history.
//!
//! The file is a [`header`], then [`frame`]s of [`entry`]s, then zeros. Each sync writes one frame over the zeros.
//! That costs less than growing the file, and lets [`recovery`] tell an interrupted write from damage.

mod compaction;
mod entry;
mod frame;
mod header;
mod log;
mod recovery;
mod restore;

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use self::compaction::Compactor;
use self::entry::Replay;
use self::frame::Frame;
use self::header::Format;
use self::log::Log;
use self::recovery::Fault;
pub(crate) use self::restore::restore;
use crate::backend::Backend;
use crate::state::State;
use crate::transaction::Commit;
use crate::{Encryption, OpenError, Options, Revision};

pub(crate) struct Disk {
    log: Arc<Mutex<Log>>,
    frame: Frame,
    encryption: Encryption,
    compactor: Compactor,
}

impl Disk {
    pub(crate) fn open(path: &Path, options: &Options) -> Result<(Self, State), OpenError> {
        let folder = Arc::new(Folder::lock(path)?);
        let (log, Replay { state, encryption, stale }) = load(&folder, options).map_err(|fault| match fault {
            Fault::Damaged(offset) => OpenError::Damaged { path: folder.log(), offset },
            Fault::Newer(found) => {
                OpenError::NewerFormat { path: folder.log(), found, supported: Format::LATEST as u32 }
            }
            Fault::Encrypted(error) => OpenError::Encrypted { path: folder.log(), error },
            Fault::Io(error) => OpenError::Io { path: path.into(), error },
        })?;
        let is_outdated = stale || log.format() != Format::of(encryption);
        let log = Arc::new(Mutex::new(log));
        let compactor = Compactor::new(folder, log.clone(), encryption.clone());
        if is_outdated {
            // What is plain, or under a retired key, must not stay in the file, not even as history.
            compactor.rewrite(&state).map_err(|error| OpenError::Io { path: path.into(), error })?;
        }
        Ok((Self { log, frame: Frame::default(), encryption: encryption.clone(), compactor }, state))
    }
}

fn load<'a>(folder: &Folder, options: &'a Options) -> Result<(Log, Replay<'a>), Fault> {
    match File::options().read(true).write(true).open(folder.log()) {
        Ok(file) => {
            let recovered = recovery::recover(file, options)?;
            folder.discard_draft();
            // A crash may have come between a rename and its sync.
            folder.handle.sync_all()?;
            Ok(recovered)
        }
        // A link that leads nowhere stands for data on a volume that is not mounted.
        Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.log().is_symlink() => {
            let (birth, Options { limits, encryption }) = (Revision::birth(), options);
            let mut log = Log::create(&folder.draft(), birth, Format::of(encryption))?;
            folder.install_first(&mut log)?;
            Ok((log, Replay { state: State::new(birth, *limits), encryption, stale: false }))
        }
        Err(error) => Err(error.into()),
    }
}

impl Backend for Disk {
    fn save(&mut self, commits: &[Commit], state: &RwLock<State>) -> io::Result<()> {
        self.compactor.consider(state);
        for commit in commits {
            entry::write_commit(commit, &self.encryption, self.frame.payload());
        }
        self.log.lock().append(&mut self.frame)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        self.compactor.stop();
        if let Err(error) = self.log.lock().seal() {
            tracing::warn!("the store was not closed cleanly: {error}");
        }
    }
}

/// The store's folder, locked against other stores for as long as this lives.
struct Folder {
    path: PathBuf,
    handle: File,
}

impl Folder {
    fn lock(path: &Path) -> Result<Self, OpenError> {
        let refused = |error| OpenError::Io { path: path.into(), error };
        DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(refused)?;
        let handle = File::open(path).map_err(refused)?;
        match handle.try_lock() {
            Ok(()) => Ok(Self { path: path.canonicalize().map_err(refused)?, handle }),
            Err(TryLockError::WouldBlock) => Err(OpenError::Locked(path.into())),
            Err(TryLockError::Error(error)) => Err(refused(error)),
        }
    }

    fn log(&self) -> PathBuf {
        self.path.join("objects.db")
    }

    /// Where a log is written until it is whole.
    fn draft(&self) -> PathBuf {
        self.path.join("objects.db.draft")
    }

    fn install_draft(&self) -> io::Result<()> {
        fs::rename(self.draft(), self.log())?;
        self.handle.sync_all()
    }

    /// Makes `draft` the log of a folder that may itself be new.
    fn install_first(&self, draft: &mut Log) -> io::Result<()> {
        draft.finish_draft()?;
        self.install_draft()?;
        File::open(self.path.join(".."))?.sync_all()
    }

    fn discard_draft(&self) {
        // Usually there is none, and one that stays is overwritten by the next.
        fs::remove_file(self.draft()).ok();
    }
}
