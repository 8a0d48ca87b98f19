use std::path::PathBuf;

use clap::{Args, Parser};
use skeg_server::Controllers;

use crate::etcd::EtcdFlags;
use crate::generate::Generator;
use crate::new::New;
use crate::settings::Settings;
use crate::snapshot;
use crate::storage::Storage;

/// A Kubernetes API server in one binary.
#[derive(Parser)]
#[command(name = "skeg", version, args_override_self = true)]
pub(crate) enum Command {
    /// Serve the Kubernetes API, and write a kubeconfig for its admin.
    Serve(Box<Serve>),
    /// Back a server's objects up, or restore them.
    #[command(subcommand)]
    Snapshot(snapshot::Command),
    /// Fill a folder with a kube-apiserver and an etcd that are skeg, and print its path.
    ///
    /// For controller-runtime: KUBEBUILDER_ASSETS=$(skeg envtest FOLDER) go test ./...
    ///
    /// For fabric8: KUBE_API_TEST_DIR=$(skeg envtest FOLDER) mvn test
    Envtest {
        /// The folder to fill. It is created if it is missing.
        folder: PathBuf,
    },
    /// Generate Rust source.
    #[command(subcommand)]
    Gen(Generator),
    /// Make an operator project, with a kind, its controller, manifests and tests.
    New(New),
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

pub(crate) fn controllers(text: &str) -> Result<Controllers, &'static str> {
    match text {
        "all" => Ok(Controllers::All),
        "none" => Ok(Controllers::None),
        _ => Err("expected all or none"),
    }
}
