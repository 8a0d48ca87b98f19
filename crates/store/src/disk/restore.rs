//! A new log, made from a snapshot.

use std::path::Path;
use std::{fs, io};

use super::frame::Frame;
use super::header::Format;
use super::log::Log;
use super::{Folder, entry};
use crate::transaction::{Commit, Write};
use crate::{Encryption, OpenError, Snapshot};

/// The log appears whole or not at all.
pub(crate) fn restore(path: &Path, snapshot: &mut Snapshot, encryption: &Encryption) -> Result<(), OpenError> {
    let refused = |error: io::Error| OpenError::Io { path: path.into(), error };
    let birth = snapshot.birth();
    let objects = snapshot.objects(encryption)?;
    let folder = Folder::lock(path)?;
    if fs::symlink_metadata(folder.log()).is_ok() {
        return Err(OpenError::Occupied(folder.log()));
    }
    let write = || {
        let mut draft = Log::create(&folder.draft(), birth, Format::of(encryption)).map_err(refused)?;
        let (mut frame, mut revision) = (Frame::default(), birth);
        for object in objects {
            let (key, bytes) = object?;
            if frame.is_full() {
                draft.draft(&mut frame).map_err(refused)?;
            }
            revision = revision.next();
            let commit = Commit { revision, writes: vec![Write::new(key, revision, Some(&bytes))] };
            entry::write_commit(&commit, encryption, frame.payload());
        }
        if revision > birth {
            draft.draft(&mut frame).map_err(refused)?;
        }
        folder.install_first(&mut draft).map_err(refused)
    };
    write().inspect_err(|_| folder.discard_draft())
}
