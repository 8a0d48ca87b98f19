//! skeg in the place of the `kube-apiserver` and `etcd` that test frameworks start.

pub(crate) mod apiserver;
pub(crate) mod assets;
pub(crate) mod etcd;

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

const APISERVER: &str = "kube-apiserver";
const ETCD: &str = "etcd";

/// The program that skeg is asked to be, by the name that it was started under.
pub(crate) enum Role {
    ApiServer,
    Etcd,
}

impl Role {
    pub(crate) fn of_this_process() -> Option<Self> {
        match std::path::Path::new(&std::env::args_os().next()?).file_name()?.to_str()? {
            APISERVER => Some(Self::ApiServer),
            ETCD => Some(Self::Etcd),
            _ => None,
        }
    }
}

/// Like [`Parser::parse_from`], except that an unknown flag is not taken for a slip of the pen.
fn parse<Flags: Parser>(program: &str, arguments: impl Iterator<Item = OsString>) -> Result<Flags> {
    Flags::try_parse_from(arguments).or_else(|error| match (error.kind(), error.get(ContextKind::InvalidArg)) {
        (ErrorKind::UnknownArgument, Some(flag)) => {
            bail!("this {program} is skeg, which does not support {flag}; remove the flag, or use the real binaries")
        }
        _ => error.exit(),
    })
}
