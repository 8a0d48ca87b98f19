//! skeg as `etcd`: it answers health checks, and stores nothing.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;
use std::{env, future};

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, Parser};
use http::{Request, Response, StatusCode, Uri};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{ETCD, parse};
use crate::logging::Logging;
use crate::process::termination;

/// etcd's answer, and the field by which the stand-in is told from it.
const HEALTH: &str = r#"{"health":"true","standIn":"skeg"}"#;
/// fabric8 starts both programs at once, so the stand-in may not be listening yet.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY_PAUSE: Duration = Duration::from_millis(5);
const MAX_REPLY_BYTES: u64 = 4096;

/// Flags about peers, storage and logs, of which the stand-in has none.
const INERT: [&str; 15] = [
    "advertise-client-urls",
    "auto-compaction-mode",
    "auto-compaction-retention",
    "initial-advertise-peer-urls",
    "initial-cluster",
    "listen-peer-urls",
    "log-level",
    "log-outputs",
    "logger",
    "max-request-bytes",
    "name",
    "quota-backend-bytes",
    "snapshot-count",
    "unsafe-no-fsync",
    "wal-dir",
];

/// skeg, standing in for etcd in tests. It answers health checks, and stores nothing.
#[derive(Parser)]
#[command(name = ETCD, version = concat!("(skeg ", env!("CARGO_PKG_VERSION"), ")"), args_override_self = true)]
#[command(args = INERT.map(|name| Arg::new(name).long(name).num_args(0..=1).hide(true)))]
struct Flags {
    /// Where to answer. An address for all interfaces is narrowed to loopback.
    #[arg(long, value_name = "URLS", value_delimiter = ',', default_value = "http://localhost:2379")]
    listen_client_urls: Vec<Endpoint>,

    /// Never read or written. It must not hold the data of a real etcd.
    #[arg(long, value_name = "FOLDER")]
    data_dir: Option<PathBuf>,
}

/// An address at which a stand-in can be: plain HTTP on loopback.
#[derive(Clone, Copy)]
pub(super) struct Endpoint(SocketAddr);

impl FromStr for Endpoint {
    type Err = anyhow::Error;

    fn from_str(url: &str) -> Result<Self> {
        let endpoint = || {
            let url = url.parse::<Uri>().ok().filter(|url| url.scheme_str() == Some("http"))?;
            let ip: IpAddr = match url.host()?.trim_matches(['[', ']']) {
                "localhost" | "0.0.0.0" => Ipv4Addr::LOCALHOST.into(),
                "::" => Ipv6Addr::LOCALHOST.into(),
                host => host.parse().ok().filter(IpAddr::is_loopback)?,
            };
            Some(Self(SocketAddr::new(ip, url.port_u16()?)))
        };
        endpoint().context("the stand-in has an http:// URL on loopback, with a port")
    }
}

pub(crate) async fn run() -> Result<()> {
    let flags: Flags = parse(ETCD, env::args_os().map(with_two_dashes))?;
    Logging::default().start();
    if let Some(folder) = flags.data_dir.filter(|folder| folder.join("member").exists()) {
        bail!("--data-dir {} holds the data of a real etcd, which skeg cannot serve", folder.display());
    }
    let termination = termination()?;
    let mut listeners = JoinSet::new();
    for Endpoint(address) in flags.listen_client_urls {
        let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        tracing::info!("skeg is standing in for etcd at http://{}", listener.local_addr()?);
        listeners.spawn(serve(listener));
    }
    tokio::select! {
        () = termination => Ok(()),
        Some(stopped) = listeners.join_next() => stopped?,
    }
}

/// Go reads `-data-dir` as `--data-dir`.
fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str().and_then(|text| text.strip_prefix('-')) {
        Some(name) if name.len() > 1 && !name.starts_with('-') => format!("--{name}").into(),
        _ => argument,
    }
}

async fn serve(listener: TcpListener) -> Result<()> {
    loop {
        let (stream, _) = listener.accept().await.context("cannot accept a connection")?;
        let service = service_fn(|request| future::ready(Ok::<_, Infallible>(answer(&request))));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

fn answer(request: &Request<Incoming>) -> Response<String> {
    if request.uri().path() == "/health" {
        return Response::new(HEALTH.into());
    }
    let mut refusal = Response::new("This is skeg's stand-in for etcd. It stores nothing.\n".into());
    *refusal.status_mut() = StatusCode::NOT_IMPLEMENTED;
    refusal
}

/// Fails unless it is a stand-in that listens at `endpoint`.
pub(super) async fn recognize(Endpoint(address): Endpoint) -> Result<()> {
    let Ok(reply) = timeout(PATIENCE, health(address)).await else { bail!("nothing answers at {address}") };
    ensure!(reply.is_ok_and(|reply| reply.ends_with(HEALTH)), "another program answers at {address}");
    Ok(())
}

async fn health(address: SocketAddr) -> std::io::Result<String> {
    let mut stream = loop {
        match TcpStream::connect(address).await {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => sleep(RETRY_PAUSE).await,
            connected => break connected?,
        }
    };
    stream.write_all(b"GET /health HTTP/1.0\r\n\r\n").await?;
    let mut reply = String::new();
    stream.take(MAX_REPLY_BYTES).read_to_string(&mut reply).await?;
    Ok(reply)
}
