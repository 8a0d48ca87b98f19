//! Reads a file back, and tells an interrupted write, which nobody was told of, from damage.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;

use super::entry::{Replay, Unreadable};
use super::frame::Prefix;
use super::header::Header;
use super::log::Log;
use crate::state::State;
use crate::{DecryptError, Options, Revision};

/// The unit that a disk writes wholly or not at all.
const SECTOR: usize = 512;

/// Why a file cannot be used.
pub(super) enum Fault {
    Damaged(u64),
    Newer(u32),
    Encrypted(DecryptError),
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Rebuilds the state from `file`, which is written to only if it is sound.
pub(super) fn recover(file: File, options: &Options) -> Result<(Log, Replay<'_>), Fault> {
    let len = file.metadata()?.len();
    if len < Header::LEN as u64 {
        return Err(Fault::Damaged(0));
    }
    let mut reader = BufReader::new(&file);
    let header @ Header { birth, sound, .. } = Header::decode(&read_array(&mut reader)?)?;
    let mut replay = Replay { state: State::new(birth, options.limits), encryption: &options.encryption, stale: false };
    let (mut last, mut end, mut payload) = (Header::LEN as u64, Header::LEN as u64, Vec::new());
    loop {
        // Zeros are laid ahead of every frame, so a file that ends without them has been cut short.
        let room = (len - end).checked_sub(Prefix::LEN as u64).ok_or(Fault::Damaged(end))?;
        let Some(prefix) = Prefix::decode(&read_array::<{ Prefix::LEN }>(&mut reader)?, birth) else { break };
        if prefix.payload_len > room {
            return Err(Fault::Damaged(end));
        }
        payload.resize(prefix.payload_len as usize, 0);
        reader.read_exact(&mut payload)?;
        if !prefix.matches(&payload) {
            break;
        }
        replay.apply(&payload).map_err(|unreadable| match unreadable {
            Unreadable::Malformed => Fault::Damaged(end),
            Unreadable::Encrypted(error) => Fault::Encrypted(error),
        })?;
        last = end;
        end += Prefix::LEN as u64 + prefix.payload_len;
    }

    let mut tail = vec![0; (len - end) as usize];
    file.read_exact_at(&mut tail, end)?;
    let written = tail.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    if end < sound || written > 0 && !is_torn(&tail, end, birth) {
        return Err(Fault::Damaged(end));
    }
    Ok((Log::resume(file, header, last..end, written as u64)?, replay))
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// Whether the bad frame that begins `tail`, at `offset` in the file, was being written when the writer stopped.
/// Then some sector of it still has its zeros, and no frame follows, as each is synced before the next is begun.
fn is_torn(tail: &[u8], offset: u64, birth: Revision) -> bool {
    let payload_len = Prefix::decode(tail, birth).map_or(0, |prefix| prefix.payload_len as usize);
    let frame = &tail[..Prefix::LEN + payload_len];
    let (first, rest) = frame.split_at(frame.len().min(SECTOR - offset as usize % SECTOR));
    let has_gap = rest.chunks(SECTOR).chain([first]).any(|sector| sector.iter().all(|byte| *byte == 0));
    has_gap && !(1..tail.len()).any(|start| Prefix::decode(&tail[start..], birth).is_some())
}
