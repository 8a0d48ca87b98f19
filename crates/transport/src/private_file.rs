//! Files that hold keys or tokens.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

/// What a written file must outlast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// It survives a loss of power.
    Synced,
    /// For what is written anew at every start.
    Cached,
}

/// Writes a file that only its owner can read, and that is never seen half-written. A link is written through.
pub fn replace(path: &Path, contents: &[u8], durability: Durability) -> io::Result<()> {
    let mut draft = Draft::new(path)?;
    draft.append(contents)?;
    draft.install(durability)
}

/// What [`replace`] does, for contents that come in pieces. Dropping it leaves the destination as it was.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    folder: PathBuf,
    destination: PathBuf,
}

impl Draft {
    /// Begins a file that is to become `destination`.
    pub fn new(destination: &Path) -> io::Result<Self> {
        let destination = destination.canonicalize().or_else(|_| path::absolute(destination))?;
        let folder = destination.parent().ok_or(io::ErrorKind::IsADirectory)?.to_owned();
        fs::create_dir_all(&folder)?;
        Ok(Self { file: NamedTempFile::new_in(&folder)?, folder, destination })
    }

    /// Adds `bytes` at the end.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    /// Where it can be read in the meantime.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts it in its destination's place.
    pub fn install(self, durability: Durability) -> io::Result<()> {
        if durability == Durability::Synced {
            self.file.as_file().sync_all()?;
        }
        self.file.persist(&self.destination)?;
        if durability == Durability::Synced {
            File::open(&self.folder)?.sync_all()?;
        }
        Ok(())
    }
}
