//! The flags for authentication, authorization and audit, under kube-apiserver's names.

use std::fs::{self, File};
use std::io;
use std::net::IpAddr;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use skeg_server::{Audit, AuditPolicy, Authorization, Config, Credentials, ServiceAccounts, Supplied, Tokens};
use skeg_transport::{Authority, ClientTls, PublicKey, ServingCertificate, SigningKey};

use crate::values::Boolean;

#[derive(Args)]
#[command(next_help_heading = "Access")]
pub(crate) struct Access {
    /// The certificate to serve, then any intermediates, as PEM. It is reloaded when it changes [default: a generated one].
    #[arg(long, value_name = "FILE", requires = "tls_private_key_file")]
    tls_cert_file: Option<PathBuf>,

    /// The key of --tls-cert-file.
    #[arg(long, value_name = "FILE", requires = "tls_cert_file")]
    tls_private_key_file: Option<PathBuf>,

    /// Without --tls-cert-file, serve apiserver.crt and apiserver.key from here, generating them if both are missing.
    #[arg(long, value_name = "FOLDER")]
    cert_dir: Option<PathBuf>,

    /// More authorities for client certificates, whose common name is the user and whose organizations are groups.
    #[arg(long, value_name = "FILE")]
    client_ca_file: Option<PathBuf>,

    /// Bearer tokens to accept, one a line: token,user,uid,"group1,group2".
    #[arg(long, value_name = "FILE")]
    token_auth_file: Option<PathBuf>,

    /// The issuer of service account tokens. If repeated, the first issues and all are accepted.
    #[arg(
        long,
        value_name = "URL",
        value_parser = NonEmptyStringValueParser::new(),
        default_values_t = ServiceAccounts::default().issuers
    )]
    service_account_issuer: Vec<String>,

    /// The private key that signs service account tokens: P-256, P-384 or RSA [default: a generated one].
    #[arg(long, value_name = "FILE")]
    service_account_signing_key_file: Option<PathBuf>,

    /// More keys or certificates whose service account tokens are accepted. May be repeated.
    #[arg(long, value_name = "FILE")]
    service_account_key_file: Vec<PathBuf>,

    /// The audiences of which a service account token must have one [default: the issuers].
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    api_audiences: Vec<String>,

    /// Whether a request without credentials goes on as system:anonymous. It never does under AlwaysAllow.
    #[arg(long, boolean = Config::default().anonymous_auth)]
    anonymous_auth: bool,

    /// RBAC, AlwaysAllow or AlwaysDeny. Of several, any one may allow a request.
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "RBAC", value_parser = authorization)]
    authorization_mode: Vec<Authorization>,

    /// The audit.k8s.io/v1 Policy that says which requests are logged.
    #[arg(long, value_name = "FILE", requires = "audit_log_path")]
    audit_policy_file: Option<PathBuf>,

    /// The file that audit events are appended to, or - for standard output.
    #[arg(long, value_name = "FILE", requires = "audit_policy_file")]
    audit_log_path: Option<PathBuf>,
}

impl Access {
    /// The default settings, with these flags applied.
    pub(crate) fn config(&self) -> Result<Config> {
        let tokens = self.token_auth_file.as_ref().map(|path| load("token", path, |csv| Ok(Tokens::parse(&csv)?)));
        Ok(Config {
            tokens: tokens.transpose()?.unwrap_or_default(),
            service_accounts: self.service_accounts()?,
            anonymous_auth: self.anonymous_auth,
            authorization: self.authorization_mode.iter().copied().max().unwrap_or_default(),
            audit: self.audit_policy_file.as_deref().zip(self.audit_log_path.as_deref()).map(audit).transpose()?,
            ..Config::default()
        })
    }

    fn service_accounts(&self) -> Result<ServiceAccounts> {
        let signing_key = |path| load("signing key", path, |pem| Ok(SigningKey::from_pem(pem.as_bytes())?));
        let mut public_keys = Vec::new();
        for path in &self.service_account_key_file {
            public_keys.extend(load("key", path, |pem| Ok(PublicKey::all_from_pem(pem.as_bytes())?))?);
        }
        Ok(ServiceAccounts {
            issuers: self.service_account_issuer.clone(),
            audiences: self.api_audiences.clone(),
            signing_key: self.service_account_signing_key_file.as_deref().map(signing_key).transpose()?,
            public_keys,
        })
    }

    /// The certificates of a server on `address`. `authority` issues those that no flag gives.
    pub(crate) fn credentials(&self, authority: &Authority, address: IpAddr) -> Result<Credentials> {
        let mut supplied = Supplied::default();
        if let Some(path) = &self.client_ca_file {
            let checked = |pem: String| Ok(ClientTls::new(Some(pem.as_bytes()), None).map(|_| pem)?);
            supplied.client_authorities = load("client CA", path, checked)?;
        }
        supplied.serving = match (&self.tls_cert_file, &self.tls_private_key_file, &self.cert_dir) {
            (Some(certificate), Some(key), _) => Some(
                ServingCertificate::from_files(certificate, key)
                    .with_context(|| format!("cannot serve {} with {}", certificate.display(), key.display()))?,
            ),
            (_, _, Some(folder)) => Some(
                Credentials::serving_in(folder, authority, address)
                    .with_context(|| format!("cannot serve the certificate in {}", folder.display()))?,
            ),
            _ => None,
        };
        Ok(Credentials::complete(supplied, authority, address)?)
    }
}

fn audit((policy, log): (&Path, &Path)) -> Result<Audit> {
    let policy = load("audit policy", policy, |yaml| Ok(AuditPolicy::parse(&yaml)?))?;
    if log == Path::new("-") {
        return Ok(Audit::new(policy, io::stdout()));
    }
    let open = || {
        log.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().append(true).create(true).mode(0o600).open(log)
    };
    Ok(Audit::new(policy, open().with_context(|| format!("cannot write the audit log {}", log.display()))?))
}

pub(crate) fn load<T>(what: &str, path: &Path, parse: impl FnOnce(String) -> Result<T>) -> Result<T> {
    let loaded = fs::read_to_string(path).map_err(Into::into).and_then(parse);
    loaded.with_context(|| format!("cannot use the {what} file {}", path.display()))
}

fn authorization(mode: &str) -> Result<Authorization, &'static str> {
    match mode {
        "RBAC" => Ok(Authorization::Rbac),
        "AlwaysAllow" => Ok(Authorization::AlwaysAllow),
        "AlwaysDeny" => Ok(Authorization::AlwaysDeny),
        _ => Err("skeg has only RBAC, AlwaysAllow and AlwaysDeny"),
    }
}
