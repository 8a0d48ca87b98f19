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

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use self::compaction::Compactor;
use self::frame::Frame;
use self::header::FORMAT;
use self::log::Log;
use self::recovery::Fault;
use crate::backend::Backend;
use crate::state::State;
use crate::transaction::Commit;
use crate::{Limits, OpenError, Revision};

pub(crate) struct Disk {
    log: Arc<Mutex<Log>>,
    frame: Frame,
    compactor: Compactor,
}

impl Disk {
    pub(crate) fn open(path: &Path, limits: Limits) -> Result<(Self, State), OpenError> {
        let folder = Arc::new(Folder::lock(path)?);
        let (log, state) = load(&folder, limits).map_err(|fault| match fault {
            Fault::Damaged(offset) => OpenError::Damaged { path: folder.log(), offset },
            Fault::Newer(found) => OpenError::NewerFormat { path: folder.log(), found, supported: FORMAT },
            Fault::Io(error) => OpenError::Io { path: path.into(), error },
        })?;
        let log = Arc::new(Mutex::new(log));
        Ok((Self { log: log.clone(), frame: Frame::default(), compactor: Compactor::new(folder, log) }, state))
    }
}

fn load(folder: &Folder, limits: Limits) -> Result<(Log, State), Fault> {
    match File::options().read(true).write(true).open(folder.log()) {
        Ok(file) => {
            let recovered = recovery::recover(file, limits)?;
            folder.discard_draft();
            // A crash may have come between a rename and its sync.
            folder.handle.sync_all()?;
            Ok(recovered)
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let birth = Revision::birth();
            let mut log = Log::create(&folder.draft(), birth)?;
            log.finish_draft()?;
            folder.install_draft()?;
            File::open(folder.path.join(".."))?.sync_all()?;
            Ok((log, State::new(birth, limits)))
        }
        Err(error) => Err(error.into()),
    }
}

impl Backend for Disk {
    fn save(&mut self, commits: &[Commit], state: &RwLock<State>) -> io::Result<()> {
        self.compactor.consider(state);
        for commit in commits {
            entry::write_commit(commit, self.frame.payload());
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

    fn discard_draft(&self) {
        // Usually there is none, and one that stays is overwritten by the next.
        fs::remove_file(self.draft()).ok();
    }
}
