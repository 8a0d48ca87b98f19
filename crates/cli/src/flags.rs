//! The commands, and the flags of `skeg serve`.

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::{Args, Parser};
use clap_complete::Shell;
use skeg_server::{Controllers, KUBERNETES_VERSION};

use crate::etcd::EtcdFlags;
use crate::generate::Generator;
use crate::new::New;
use crate::settings::Settings;
use crate::storage::Storage;
use crate::values::controllers;
use crate::{examples, snapshot};

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} (Kubernetes {KUBERNETES_VERSION})", env!("CARGO_PKG_VERSION")));

/// A Kubernetes API server in one binary.
#[derive(Parser)]
#[command(name = "skeg", version = VERSION.as_str(), args_override_self = true, after_help = examples::SKEG)]
pub(crate) enum Command {
    /// Serve the Kubernetes API, and write a kubeconfig for its admin.
    #[command(after_help = examples::SERVE)]
    Serve(Box<Serve>),
    /// Back a server's objects up, or restore them.
    #[command(subcommand, after_help = examples::SNAPSHOT)]
    Snapshot(snapshot::Command),
    /// Fill a folder with a kube-apiserver and an etcd that are skeg, and print its path.
    #[command(after_help = examples::ENVTEST)]
    Envtest {
        /// The folder to fill. It is created if it is missing.
        folder: PathBuf,
    },
    /// Generate Rust source.
    #[command(subcommand, after_help = examples::TYPES)]
    Gen(Generator),
    /// Make an operator project, with a kind, its controller, manifests and tests.
    #[command(after_help = examples::NEW)]
    New(New),
    /// Print the script that completes skeg's commands and flags in a shell.
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell.
        shell: Shell,
    },
}

#[derive(Args)]
pub(crate) struct Serve {
    #[command(flatten)]
    pub storage: Storage,

    /// Keep objects in memory only. Certificates stay in the data folder.
    #[arg(long, conflicts_with = "etcd_servers")]
    pub in_memory: bool,

    /// With --in-memory, begin with the objects of this snapshot. The file is only read.
    #[arg(long, value_name = "FILE", requires = "in_memory")]
    pub from_snapshot: Option<PathBuf>,

    /// Where to write the admin's kubeconfig, once the server is ready [default: kubeconfig in the data folder].
    #[arg(long, value_name = "FILE")]
    pub write_kubeconfig: Option<PathBuf>,

    /// Whether to run garbage collection, namespace deletion, default ServiceAccounts and role aggregation.
    #[arg(long, value_name = "all|none", default_value = "all", value_parser = controllers)]
    pub controllers: Controllers,

    #[command(flatten)]
    pub settings: Settings,

    #[command(flatten)]
    pub etcd: EtcdFlags,
}
