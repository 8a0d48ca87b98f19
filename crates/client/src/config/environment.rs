//! What the process's surroundings say of its cluster.

use std::env;
use std::path::{Path, PathBuf};

use http::Uri;
use skeg_transport::Proxy;

use super::{Config, ConfigError, Kubeconfig, Overrides, Pem, Trust, is_loopback, read_word};

/// The variables and the well-known folder of a process.
#[derive(Clone, Copy)]
pub(super) struct Environment<'a> {
    variables: &'a dyn Fn(&str) -> Option<String>,
    service_account: &'a str,
}

impl Environment<'static> {
    pub(super) const PROCESS: Self = Self {
        variables: &|name| env::var(name).ok(),
        service_account: "/var/run/secrets/kubernetes.io/serviceaccount",
    };
}

impl Environment<'_> {
    /// The first of these variables that is set and not empty.
    fn variable(self, names: &[&str]) -> Option<String> {
        names.iter().filter_map(|name| (self.variables)(name)).find(|value| !value.is_empty())
    }

    pub(super) fn kubeconfig_paths(self) -> Vec<PathBuf> {
        match self.variable(&["KUBECONFIG"]) {
            Some(paths) => env::split_paths(&paths).collect(),
            None => Vec::from_iter(
                self.variable(&["HOME", "USERPROFILE"]).map(|home| Path::new(&home).join(".kube/config")),
            ),
        }
    }

    pub(super) fn infer(self) -> Result<Config, ConfigError> {
        let kubeconfig = Kubeconfig::merge(self.kubeconfig_paths())?;
        if kubeconfig.is_empty() { self.in_cluster() } else { kubeconfig.resolve(&Overrides::default(), self) }
    }

    pub(super) fn in_cluster(self) -> Result<Config, ConfigError> {
        let address = self.variable(&["KUBERNETES_SERVICE_HOST"]).zip(self.variable(&["KUBERNETES_SERVICE_PORT"]));
        let (host, port) = address.ok_or(ConfigError::Missing)?;
        let host = if host.contains(':') { format!("[{host}]") } else { host };
        let folder = Path::new(self.service_account);
        let mut config = Config::new(&format!("https://{host}:{port}"))?;
        config.proxy = self.proxy(&config.server)?;
        config.trust = Trust::Authorities(Pem::File(folder.join("ca.crt")));
        config.credentials.token_file = Some(folder.join("token"));
        let namespace = self.variable(&["POD_NAMESPACE"]).or_else(|| read_word(&folder.join("namespace")).ok());
        config.namespace = namespace.filter(|name| !name.is_empty()).unwrap_or(config.namespace);
        Ok(config)
    }

    /// As in Go, a server on this machine is never reached through the environment's proxy.
    pub(super) fn proxy(self, server: &Uri) -> Result<Option<Proxy>, ConfigError> {
        let is_https = server.scheme_str() == Some("https");
        let names = if is_https { ["HTTPS_PROXY", "https_proxy"] } else { ["HTTP_PROXY", "http_proxy"] };
        let Some(url) = self.variable(&names).filter(|_| !is_loopback(server)) else { return Ok(None) };
        Ok(Proxy::unless_excluded(&url, &self.variable(&["NO_PROXY", "no_proxy"]).unwrap_or_default(), server)?)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn with<T>(variables: &[(&str, &str)], folder: &Path, action: impl FnOnce(Environment<'_>) -> T) -> T {
        let lookup = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned());
        action(Environment { variables: &lookup, service_account: folder.to_str().unwrap() })
    }

    #[test]
    fn the_variable_goes_before_the_home_folder_and_that_before_the_pod() {
        let folder = tempfile::tempdir().unwrap();
        let (home, named) = (folder.path().to_str().unwrap(), folder.path().join("named"));
        let kubeconfig = |host| {
            let context = "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]";
            format!("{context}\nclusters: [{{name: c, cluster: {{server: 'https://{host}'}}}}]")
        };
        fs::create_dir(folder.path().join(".kube")).unwrap();
        fs::write(folder.path().join(".kube/config"), kubeconfig("home.invalid")).unwrap();
        fs::write(&named, kubeconfig("named.invalid")).unwrap();
        fs::write(folder.path().join("namespace"), "team\n").unwrap();
        let all = [
            ("KUBECONFIG", named.to_str().unwrap()),
            ("HOME", home),
            ("KUBERNETES_SERVICE_HOST", "fd00::1"),
            ("KUBERNETES_SERVICE_PORT", "443"),
        ];
        let infer = |from: usize| with(&all[from..], folder.path(), |environment| environment.infer());

        assert_eq!(infer(0).unwrap().server, "https://named.invalid");
        assert_eq!(infer(1).unwrap().server, "https://home.invalid");
        let pod = infer(2).unwrap();
        assert_eq!((pod.server.to_string(), pod.namespace), ("https://[fd00::1]:443/".into(), "team".into()));
        assert_eq!(pod.credentials.token_file, Some(folder.path().join("token")));
        assert!(matches!(infer(3), Err(ConfigError::Missing)));
    }

    #[test]
    fn the_environments_proxy_spares_loopback_and_what_is_excluded() {
        let variables = [("https_proxy", "proxy.invalid:3128"), ("NO_PROXY", ".inside.invalid, 10.0.0.0/8")];
        for (server, proxied) in [
            ("https://outside.invalid", true),
            ("https://192.0.2.1:6443", true),
            ("http://outside.invalid", false),
            ("https://api.inside.invalid:6443", false),
            ("https://10.96.0.1", false),
            ("https://localhost", false),
            ("https://[::1]:6443", false),
        ] {
            let proxy = with(&variables, Path::new(""), |environment| environment.proxy(&server.parse().unwrap()));
            assert_eq!(proxy.unwrap().is_some(), proxied, "{server}");
        }
    }
}
