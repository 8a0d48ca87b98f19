//! `skeg snapshot`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Subcommand;
use futures_util::TryStreamExt;
use skeg_client::{Client, Config};
use skeg_server::Home;
use skeg_store::{Snapshot, SnapshotError, SnapshotProblem, Store};
use skeg_transport::private_file::{Draft, Durability};

use crate::etcd::EtcdFlags;
use crate::examples;
use crate::storage::Storage;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Save every object of a running server to a private file. Only an admin may.
    #[command(after_help = examples::SAVE)]
    Save {
        /// The file to write. An earlier snapshot there is replaced once the new one is whole.
        file: PathBuf,

        /// How to reach the server [default: $KUBECONFIG, or else ~/.kube/config].
        #[arg(long, value_name = "FILE")]
        kubeconfig: Option<PathBuf>,
    },
    /// Fill a store that does not exist yet from a snapshot. For memory, see `skeg serve --from-snapshot`.
    #[command(after_help = examples::RESTORE)]
    Restore {
        /// The snapshot.
        file: PathBuf,

        #[command(flatten)]
        storage: Storage,

        #[command(flatten)]
        etcd: Box<EtcdFlags>,
    },
}

pub(crate) async fn run(command: Command) -> Result<()> {
    let report = match command {
        Command::Save { file, kubeconfig } => save(&file, kubeconfig).await?,
        Command::Restore { file, storage, etcd } => restore(&file, &storage, &etcd).await?,
    };
    // The work is done, even if nobody reads of it.
    writeln!(io::stdout(), "{report}").ok();
    Ok(())
}

async fn save(path: &Path, kubeconfig: Option<PathBuf>) -> Result<String> {
    if holds_something_else(path) {
        bail!("{} exists and is not a snapshot; move it away, or name another file", path.display());
    }
    let client = Client::new(kubeconfig.map_or_else(Config::infer, Config::from_kubeconfig)?).await?;
    let request = client.rest("v1")?.get().absolute_path("/snapshot");
    let mut pieces = request.stream().await.context("the server gave no snapshot")?;

    let unwritable = || format!("cannot write {}", path.display());
    let mut draft = Draft::new(path).with_context(unwritable)?;
    while let Some(piece) = pieces.try_next().await.context("the snapshot broke off")? {
        draft.append(&piece).with_context(unwritable)?;
    }
    let snapshot = Snapshot::open(draft.path());
    let snapshot = snapshot.or_else(|error| bail!("what the server sent {}", error.problem))?;
    draft.install(Durability::Synced).with_context(unwritable)?;
    Ok(format!("Saved {} objects at revision {} to {}.", snapshot.count(), snapshot.revision(), path.display()))
}

fn holds_something_else(path: &Path) -> bool {
    let is_foreign = || matches!(Snapshot::open(path), Err(SnapshotError { problem: SnapshotProblem::Foreign, .. }));
    path.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0 && is_foreign())
}

async fn restore(path: &Path, storage: &Storage, etcd: &EtcdFlags) -> Result<String> {
    let (mut snapshot, options) = (Snapshot::open(path)?, storage.options()?);
    let place = match etcd.etcd()? {
        Some(etcd) => {
            Store::restore_etcd(&etcd, &mut snapshot, &options.encryption).await?;
            format!("the etcd prefix {:?}", etcd.prefix)
        }
        None => {
            let home = Home::open(&storage.data_dir)?;
            Store::restore_disk(&home.store(), &mut snapshot, &options.encryption)?;
            storage.data_dir.display().to_string()
        }
    };
    Ok(format!(
        "Restored {} objects into {place}.\n\
         A snapshot holds no keys: earlier kubeconfigs and tokens work only with the first server's authority.key.",
        snapshot.count()
    ))
}
