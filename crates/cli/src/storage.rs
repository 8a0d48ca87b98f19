//! The flags that say where and how objects are kept.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use skeg_server::encryption_from_config;
use skeg_store::Options;

#[derive(Args)]
pub(crate) struct Storage {
    /// The folder for objects and generated certificates.
    #[arg(long, value_name = "FOLDER", default_value = ".skeg")]
    pub data_dir: PathBuf,

    /// The EncryptionConfiguration that says which resources are encrypted at rest and in snapshots.
    #[arg(long, value_name = "FILE")]
    encryption_provider_config: Option<PathBuf>,
}

impl Storage {
    pub(crate) fn options(&self) -> Result<Options> {
        let Some(path) = &self.encryption_provider_config else { return Ok(Options::default()) };
        let read = || anyhow::Ok(encryption_from_config(&fs::read(path)?)?);
        let encryption = read().with_context(|| format!("cannot use the encryption file {}", path.display()))?;
        Ok(Options { encryption, ..Options::default() })
    }
}
