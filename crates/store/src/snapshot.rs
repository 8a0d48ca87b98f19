//! Every object of a store at one revision, as a file.
//!
//! The file is `skegsnap`, the format version, the revision and a count; that many objects; and the SHA-256 of all
//! that. An object is its key's three strings and its sealed bytes, each after its length. Numbers are little-endian:
//! the version and lengths take 4 bytes, the revision and the count 8.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::{iter, mem};

use bytes::{Buf, BufMut};
use ring::digest::{Context, SHA256, SHA256_OUTPUT_LEN};
use skeg_core::Str;

use crate::{DecryptError, Encryption, Key, Record, Revision};

const MAGIC: &[u8; 8] = b"skegsnap";
/// Raised by any change to the file that an earlier release could misread.
const FORMAT: u32 = 1;
const HEADER_LEN: usize = 28;
const CHUNK_BYTES: usize = 128 << 10;

/// Why a snapshot cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{} {problem}", path.display())]
pub struct SnapshotError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: SnapshotProblem,
}

/// What is wrong with a snapshot.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotProblem {
    /// It is some other file.
    #[error("is not a snapshot of skeg's")]
    Foreign,
    /// A later release wrote it, in this format.
    #[error("has snapshot format {0}, which is newer than this skeg's {FORMAT}; upgrade skeg")]
    NewerFormat(u32),
    /// It does not match its checksum.
    #[error("is truncated or damaged")]
    Damaged,
    /// One of its objects does not decrypt.
    #[error("cannot be decrypted: {0}")]
    Encrypted(#[from] DecryptError),
    /// The operating system refused.
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

/// The file's bytes, piece by piece.
pub(crate) fn write(revision: Revision, records: Vec<Record>, encryption: Encryption) -> impl Iterator<Item = Vec<u8>> {
    let mut chunk = MAGIC.to_vec();
    chunk.put_u32_le(FORMAT);
    chunk.put_u64_le(revision.0);
    chunk.put_u64_le(records.len() as u64);
    let (mut records, mut digest) = (records.into_iter(), Some(Context::new(&SHA256)));
    iter::from_fn(move || {
        let mut running = digest.take()?;
        while chunk.len() < CHUNK_BYTES
            && let Some(record) = records.next()
        {
            let (key, sealed) = (record.key(), encryption.seal(record.key(), record.bytes()));
            for part in [key.collection.as_bytes(), key.namespace.as_bytes(), key.name.as_bytes(), &sealed] {
                chunk.put_u32_le(part.len() as u32);
                chunk.put_slice(part);
            }
        }
        running.update(&chunk);
        match records.len() {
            0 => chunk.put_slice(running.finish().as_ref()),
            _ => digest = Some(running),
        }
        Some(mem::take(&mut chunk))
    })
}

/// A snapshot's file that matches its checksum. No more than one object of it is in memory at a time.
#[derive(Debug)]
pub struct Snapshot {
    path: PathBuf,
    file: File,
    revision: Revision,
    count: u64,
}

impl Snapshot {
    /// Reads the whole file at `path`, and checks it.
    pub fn open(path: &Path) -> Result<Self, SnapshotError> {
        Self::check(path).map_err(|problem| SnapshotError { path: path.into(), problem })
    }

    fn check(path: &Path) -> Result<Self, SnapshotProblem> {
        let (mut file, mut header) = (File::open(path)?, Vec::new());
        (&file).take(HEADER_LEN as u64).read_to_end(&mut header)?;
        let mut fields = header.strip_prefix(MAGIC).ok_or(SnapshotProblem::Foreign)?;
        let body_len = file.metadata()?.len().checked_sub((HEADER_LEN + SHA256_OUTPUT_LEN) as u64);
        let mut body = (&file).take(body_len.ok_or(SnapshotProblem::Damaged)?);
        let (format, revision, count) = (fields.get_u32_le(), Revision(fields.get_u64_le()), fields.get_u64_le());
        if format > FORMAT {
            return Err(SnapshotProblem::NewerFormat(format));
        }
        let (mut digest, mut chunk) = (Context::new(&SHA256), header);
        while !chunk.is_empty() {
            digest.update(&chunk);
            chunk.clear();
            (&mut body).take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
        }
        file.read_to_end(&mut chunk)?;
        if chunk != digest.finish().as_ref() {
            return Err(SnapshotProblem::Damaged);
        }
        Ok(Self { path: path.into(), file, revision, count })
    }

    /// The revision at which it was taken.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// How many objects it holds.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Where a store that is restored from it begins: past every revision that the first store has reached by now.
    /// That is the clock, as for any store, unless the clock here is behind the one that the first store began at.
    pub(crate) fn birth(&self) -> Revision {
        let now = Revision::birth();
        if now > self.revision { now } else { Revision(self.revision.0.saturating_add(now.0)) }
    }

    /// Its objects, decrypted. All of them are tried first, so that a missing key stops a restore before it begins.
    pub(crate) fn objects(
        &mut self,
        encryption: &Encryption,
    ) -> Result<impl Iterator<Item = Result<(Key, Vec<u8>), SnapshotError>>, SnapshotError> {
        self.read(encryption)?.try_for_each(|object| object.map(drop))?;
        self.read(encryption)
    }

    fn read(
        &self,
        encryption: &Encryption,
    ) -> Result<impl Iterator<Item = Result<(Key, Vec<u8>), SnapshotError>>, SnapshotError> {
        let failed = |problem| SnapshotError { path: self.path.clone(), problem };
        let mut reader = BufReader::new(&self.file);
        reader.seek(SeekFrom::Start(HEADER_LEN as u64)).map_err(|error| failed(error.into()))?;
        Ok((0..self.count).map(move |_| read_object(&mut reader, encryption).map_err(failed)))
    }
}

fn read_object(reader: &mut impl Read, encryption: &Encryption) -> Result<(Key, Vec<u8>), SnapshotProblem> {
    let mut text = || Str::from_utf8(read_part(reader)?).map_err(|_| SnapshotProblem::Damaged);
    let key = Key { collection: text()?, namespace: text()?, name: text()? };
    let bytes = encryption.open(&key, &read_part(reader)?)?.into_owned();
    Ok((key, bytes))
}

fn read_part(reader: &mut impl Read) -> Result<Vec<u8>, SnapshotProblem> {
    let (mut len, mut part) = ([0; 4], Vec::new());
    reader.read_exact(&mut len)?;
    let len = u32::from_le_bytes(len);
    let found = reader.take(len.into()).read_to_end(&mut part)?;
    if found == len as usize { Ok(part) } else { Err(SnapshotProblem::Damaged) }
}
