use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, Parser};
use jiff::SignedDuration;
use skeg_server::{Config, Controllers};

use crate::access::Access;

/// A Kubernetes API server in one binary.
#[derive(Parser)]
#[command(name = "skeg", version, args_override_self = true)]
pub(crate) enum Command {
    /// Serve the Kubernetes API, and write a kubeconfig for its admin.
    Serve(Serve),
}

#[derive(Args)]
pub(crate) struct Serve {
    /// The folder for objects and generated certificates.
    #[arg(long, value_name = "FOLDER", default_value = ".skeg")]
    pub data_dir: PathBuf,

    /// Keep objects in memory only. Certificates stay in the data folder.
    #[arg(long)]
    pub in_memory: bool,

    /// Where to write the admin's kubeconfig, once the server is ready [default: kubeconfig in the data folder].
    #[arg(long, value_name = "FILE")]
    pub write_kubeconfig: Option<PathBuf>,

    /// The address to listen on.
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    pub bind_address: IpAddr,

    /// The port to listen on; 0 picks a free one.
    #[arg(long, value_name = "PORT", default_value_t = Config::default().secure_port)]
    pub secure_port: u16,

    /// Where Services get their addresses: one CIDR, or one of each family with a comma between.
    #[arg(long, value_name = "CIDR", default_value_t = Config::default().service_cluster_ip_range)]
    pub service_cluster_ip_range: String,

    /// Whether containers may be privileged.
    #[arg(
        long,
        value_name = "BOOL",
        action = ArgAction::Set,
        value_parser = BoolishValueParser::new(),
        num_args = 0..=1,
        default_missing_value = "true",
        default_value_t = Config::default().allow_privileged
    )]
    pub allow_privileged: bool,

    /// How long an Event is kept after its last change.
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = positive_duration)]
    pub event_ttl: Duration,

    /// Whether to run garbage collection, namespace deletion, default ServiceAccounts and role aggregation.
    #[arg(long, value_name = "all|none", default_value = "all", value_parser = controllers)]
    pub controllers: Controllers,

    /// Admission plugins to run besides the default ones, with commas between.
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub enable_admission_plugins: Vec<String>,

    /// Default admission plugins not to run, with commas between.
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub disable_admission_plugins: Vec<String>,

    #[command(flatten)]
    pub access: Access,
}

fn controllers(text: &str) -> Result<Controllers, &'static str> {
    match text {
        "all" => Ok(Controllers::All),
        "none" => Ok(Controllers::None),
        _ => Err("expected all or none"),
    }
}

fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().filter(SignedDuration::is_positive);
    duration.map(SignedDuration::unsigned_abs).ok_or("expected a positive duration, such as 90s or 1h30m")
}
