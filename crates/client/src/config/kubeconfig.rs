//! Kubeconfig files, merged as kubectl merges them.

use std::collections::BTreeMap;
use std::fmt;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::file::{AuthProvider, Cluster, Context, File, User};
use super::{Config, ConfigError, Credentials, Environment, Exec, Impersonation, Oidc, Pem, Secret, Trust};

const EXEC_EXTENSION: &str = "client.authentication.k8s.io/exec";

/// The clusters, users and contexts of one or more files.
///
/// ```no_run
/// use skeg_client::{Kubeconfig, Overrides};
///
/// let staging = Kubeconfig::infer()?.config(&Overrides { context: Some("staging".into()), ..Default::default() })?;
/// # Ok::<(), skeg_client::ConfigError>(())
/// ```
#[derive(Default)]
pub struct Kubeconfig {
    current_context: Option<String>,
    clusters: BTreeMap<String, Cluster>,
    users: BTreeMap<String, User>,
    contexts: BTreeMap<String, Context>,
}

/// Choices that go before a kubeconfig's own, as kubectl's flags do. The fields of the [`Config`] can be changed too.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The context to use.
    pub context: Option<String>,
    /// The cluster to use.
    pub cluster: Option<String>,
    /// The user to be.
    pub user: Option<String>,
    /// The default namespace.
    pub namespace: Option<String>,
    /// The URL at which to reach the cluster.
    pub server: Option<String>,
}

impl Kubeconfig {
    /// Merges the files in `$KUBECONFIG`, or reads `~/.kube/config`.
    pub fn infer() -> Result<Self, ConfigError> {
        Self::merge(Environment::PROCESS.kubeconfig_paths())
    }

    /// Reads one file, which must exist.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let mut kubeconfig = Self::default();
        kubeconfig.add_file(path.as_ref())?;
        Ok(kubeconfig)
    }

    /// Reads a kubeconfig that is no file, such as one from a Secret. It can name programs to run and files to read.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, ConfigError> {
        let mut kubeconfig = Self::default();
        kubeconfig.add(File::parse(text.as_ref(), None).map_err(ConfigError::Invalid)?);
        Ok(kubeconfig)
    }

    /// Reads those of the files that exist. The first to define a name, or the current context, wins.
    pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, ConfigError> {
        let mut kubeconfig = Self::default();
        for path in paths {
            match kubeconfig.add_file(path.as_ref()) {
                Err(ConfigError::Read { error, .. }) if error.kind() == ErrorKind::NotFound => {}
                result => result?,
            }
        }
        Ok(kubeconfig)
    }

    fn add_file(&mut self, path: &Path) -> Result<(), ConfigError> {
        let bytes = super::read(path)?;
        let absolute = path::absolute(path).map_err(|error| ConfigError::Read { path: path.into(), error })?;
        self.add(
            File::parse(&bytes, Some(&absolute))
                .map_err(|problem| ConfigError::Parse { path: path.into(), problem })?,
        );
        Ok(())
    }

    fn add(&mut self, file: File) {
        self.current_context = self.current_context.take().or(file.current_context);
        file.clusters.into_iter().for_each(|entry| _ = self.clusters.entry(entry.name).or_insert(entry.cluster));
        file.users.into_iter().for_each(|entry| _ = self.users.entry(entry.name).or_insert(entry.user));
        file.contexts.into_iter().for_each(|entry| _ = self.contexts.entry(entry.name).or_insert(entry.context));
    }

    /// The name of the context that is used unless another is chosen.
    pub fn current_context(&self) -> Option<&str> {
        self.current_context.as_deref()
    }

    /// The names of the contexts.
    pub fn contexts(&self) -> impl Iterator<Item = &str> {
        self.contexts.keys().map(String::as_str)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.contexts.is_empty() && self.current_context.is_none()
    }

    /// The settings of one context. Where its cluster names no proxy, `$HTTPS_PROXY` and `$NO_PROXY` count.
    pub fn config(&self, overrides: &Overrides) -> Result<Config, ConfigError> {
        self.resolve(overrides, Environment::PROCESS)
    }

    pub(super) fn resolve(&self, overrides: &Overrides, environment: Environment<'_>) -> Result<Config, ConfigError> {
        let name = overrides.context.as_ref().or(self.current_context.as_ref());
        let context = name.map(|name| find("context", &self.contexts, name)).transpose()?;
        let cluster = match (overrides.cluster.as_ref().or(context.map(|context| &context.cluster)), &overrides.server)
        {
            (Some(name), _) => find("cluster", &self.clusters, name)?,
            (None, Some(_)) => &Cluster::default(),
            (None, None) if self.is_empty() => return Err(invalid("the kubeconfig has no contexts")),
            (None, None) => return Err(invalid("current-context is not set")),
        };
        let user = match &overrides.user {
            Some(name) => find("user", &self.users, name)?,
            None => match context.and_then(|context| self.users.get(&context.user)) {
                Some(user) => user,
                None => &User::default(),
            },
        };
        let (trust, credentials) = (trust(cluster)?, credentials(user, cluster)?);
        let server = overrides.server.as_ref().or(cluster.server.as_ref());
        let server = server.ok_or_else(|| invalid("the cluster has no server"))?;
        let uses_tls = !matches!(trust, Trust::System) || credentials.certificate.is_some();
        let scheme = if server.contains("://") {
            ""
        } else if uses_tls {
            "https://"
        } else {
            "http://"
        };

        let mut config = Config::new(&format!("{scheme}{server}"))?;
        // kubectl sends no credentials in the clear.
        if config.server.scheme_str() == Some("https") {
            (config.trust, config.credentials) = (trust, credentials);
        }
        config.proxy = match &cluster.proxy_url {
            Some(url) => Some(url.expose().parse()?),
            None => environment.proxy(&config.server)?,
        };
        if let Some(namespace) = overrides.namespace.as_ref().or(context.and_then(|it| it.namespace.as_ref())) {
            config.namespace = namespace.clone();
        }
        config.server_name = cluster.tls_server_name.clone().filter(|_| overrides.server.is_none());
        config.compression &= !cluster.disable_compression;
        config.impersonate = impersonation(user);
        Ok(config)
    }
}

impl fmt::Debug for Kubeconfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Kubeconfig");
        shown.field("current_context", &self.current_context).field("contexts", &self.contexts.keys());
        shown.finish_non_exhaustive()
    }
}

fn invalid(problem: impl Into<String>) -> ConfigError {
    ConfigError::Invalid(problem.into())
}

fn find<'a, T>(what: &str, entries: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T, ConfigError> {
    entries
        .get(name)
        .ok_or_else(|| invalid(format!("the {what} {name:?} does not exist; there are {:?}", entries.keys())))
}

/// What a pair of fields such as `client-key` and `client-key-data` gives.
pub(super) fn pem(field: &str, file: Option<&PathBuf>, data: Option<&Secret>) -> Result<Option<Pem>, ConfigError> {
    let Some(data) = data else { return Ok(file.cloned().map(Pem::File)) };
    let bytes = BASE64_STANDARD.decode(String::from_iter(data.expose().split_ascii_whitespace()));
    let bytes = bytes.map_err(|_| invalid(format!("{field}-data is not base64")))?;
    Ok(Some(Pem::Text(String::from_utf8_lossy(&bytes).into())))
}

fn trust(cluster: &Cluster) -> Result<Trust, ConfigError> {
    let (file, data) = (cluster.certificate_authority.as_ref(), cluster.certificate_authority_data.as_ref());
    match (pem("certificate-authority", file, data)?, cluster.insecure_skip_tls_verify) {
        (None, false) => Ok(Trust::System),
        (None, true) => Ok(Trust::Insecure),
        (Some(authorities), false) => Ok(Trust::Authorities(authorities)),
        (Some(_), true) => Err(invalid("a certificate-authority cannot be combined with insecure-skip-tls-verify")),
    }
}

fn credentials(user: &User, cluster: &Cluster) -> Result<Credentials, ConfigError> {
    let certificate =
        pem("client-certificate", user.client_certificate.as_ref(), user.client_certificate_data.as_ref())?;
    let key = pem("client-key", user.client_key.as_ref(), user.client_key_data.as_ref())?;
    if certificate.is_some() && key.is_none() {
        return Err(invalid("a client-certificate needs its client-key"));
    }
    let oidc = user.auth_provider.as_ref().map(|AuthProvider { name, config, user, path }| match name.as_str() {
        "oidc" => Ok(Oidc { settings: config.clone(), user: user.clone(), path: path.clone() }),
        _ => Err(invalid(format!("the auth-provider {name:?} is not supported: use an exec plugin"))),
    });
    let extension = cluster.extensions.iter().find(|extension| extension.name == EXEC_EXTENSION);
    Ok(Credentials {
        token: user.token.clone(),
        oidc: oidc.transpose()?,
        token_file: user.token_file.clone(),
        basic: user.username.clone().map(|name| (name, user.password.clone())),
        certificate: certificate.zip(key),
        exec: user.exec.as_ref().map(|exec| Exec {
            api_version: exec.api_version.clone(),
            command: exec.command.clone(),
            args: exec.args.clone(),
            env: exec.env.iter().map(|variable| (variable.name.clone(), variable.value.clone())).collect(),
            install_hint: exec.install_hint.clone(),
            provide_cluster_info: exec.provide_cluster_info,
            cluster_config: extension.map(|extension| extension.extension.to_string().into()),
            interactive: exec.interactive_mode,
        }),
    })
}

fn impersonation(user: &User) -> Option<Impersonation> {
    let (uid, groups, extra) = (user.as_uid.clone(), user.as_groups.clone(), user.as_user_extra.clone());
    Some(Impersonation { user: user.as_user.clone(), uid, groups, extra }).filter(|it| *it != Impersonation::default())
}
