//! Files that hold keys or tokens.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path};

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
    let path = path.canonicalize().or_else(|_| path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(contents)?;
    if durability == Durability::Synced {
        draft.as_file().sync_all()?;
    }
    draft.persist(&path)?;
    if durability == Durability::Synced {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
