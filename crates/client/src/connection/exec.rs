//! Running an exec plugin.

use std::io::{self, ErrorKind, IsTerminal};
use std::process::Stdio;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_codec::Format;
use skeg_core::{Value, map, time};
use skeg_schema::ANY;
use tokio::process::Command;

use crate::{Config, ConfigError, Exec, Interactive, Secret, Trust};

const API_VERSIONS: [&str; 2] = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];

/// What a plugin printed: a token, a certificate with its key, or both.
pub(super) struct Issued {
    pub(super) token: Option<Secret>,
    pub(super) certificate: Option<(Secret, Secret)>,
    pub(super) expiry: Option<SystemTime>,
}

pub(super) async fn run(plugin: &Exec, config: &Config, authorities: Option<&Secret>) -> Result<Issued, ConfigError> {
    let cluster = plugin.provide_cluster_info.then(|| cluster_info(plugin, config, authorities));
    let issued = output(plugin, cluster).await.and_then(|output| parse(&output, plugin));
    issued.map_err(|problem| ConfigError::Exec { command: plugin.command.clone(), problem })
}

async fn output(plugin: &Exec, cluster: Option<Value>) -> Result<Vec<u8>, String> {
    if !API_VERSIONS.contains(&plugin.api_version.as_str()) {
        return Err(format!("has the apiVersion {:?}, which must be one of {API_VERSIONS:?}", plugin.api_version));
    }
    let interactive = plugin.interactive != Interactive::Never && io::stdin().is_terminal();
    if plugin.interactive == Interactive::Always && !interactive {
        return Err("needs a terminal, and standard input is none".into());
    }
    let mut info =
        map! {"apiVersion": &plugin.api_version, "kind": "ExecCredential", "spec": map! {"interactive": interactive}};
    info.set("spec.cluster", cluster);
    let child = Command::new(&plugin.command)
        .args(plugin.args.iter().map(Secret::expose))
        .envs(plugin.env.iter().map(|(name, value)| (name, value.expose())))
        .env("KUBERNETES_EXEC_INFO", info.to_string())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        // Standard error stays the user's: plugins print their prompts and login links there.
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn();
    let output = async { child?.wait_with_output().await }.await.map_err(|error| match &plugin.install_hint {
        Some(hint) if error.kind() == ErrorKind::NotFound => format!("is not installed: {}", hint.trim()),
        _ => format!("cannot be run: {error}"),
    })?;
    if output.status.success() { Ok(output.stdout) } else { Err(format!("failed with {}", output.status)) }
}

fn cluster_info(plugin: &Exec, config: &Config, authorities: Option<&Secret>) -> Value {
    let mut cluster = map! {
        "certificate-authority-data": authorities.map(|pem| BASE64_STANDARD.encode(pem.expose())),
        "config": plugin.cluster_config.as_ref().and_then(|json| serde_json::from_str::<Value>(json.expose()).ok()),
        "insecure-skip-tls-verify": matches!(config.trust, Trust::Insecure),
        "proxy-url": config.proxy.as_ref().map(ToString::to_string),
        "server": config.server.to_string().trim_end_matches('/'),
        "tls-server-name": config.server_name.as_deref(),
    };
    cluster.make_map().retain(|_, value| !value.is_zero());
    cluster
}

/// No complaint quotes the output, which may hold credentials even when it is malformed.
fn parse(output: &[u8], plugin: &Exec) -> Result<Issued, String> {
    let printed = skeg_codec::decode(output, Format::Yaml, &ANY).map(|decoded| decoded.value).unwrap_or_default();
    if (printed.kind(), printed.api_version()) != ("ExecCredential", &plugin.api_version) {
        return Err(format!("did not print an ExecCredential of {}", plugin.api_version));
    }
    let member = |name: &str| printed["status"][name].as_str().filter(|text| !text.is_empty());
    let token = member("token").map(Secret::from);
    let certificate = match (member("clientCertificateData"), member("clientKeyData")) {
        (Some(certificate), Some(key)) => Some((certificate.into(), key.into())),
        (None, None) if token.is_some() => None,
        _ => return Err("printed neither a token nor a certificate with its key".into()),
    };
    let expiry = member("expirationTimestamp").map(|text| time::parse(text).and_then(|it| it.try_into().ok()));
    let expiry = expiry.map(|expiry| expiry.ok_or("printed a malformed expirationTimestamp")).transpose()?;
    Ok(Issued { token, certificate, expiry })
}
