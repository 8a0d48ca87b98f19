//! The `oidc` auth-provider of a kubeconfig's user.

use std::collections::BTreeMap;
use std::path::PathBuf;

use skeg_codec::Format;
use skeg_core::Value;
use skeg_schema::ANY;
use skeg_transport::private_file::{self, Durability};

use super::file::File;
use super::{ConfigError, Secret};

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";

/// An OpenID Connect login, as a kubeconfig has it.
///
/// Its ID token is refreshed when it expires. As kubectl does, the client then writes the new tokens to the file,
/// since many providers accept each refresh token only once.
#[derive(Clone, Debug)]
pub struct Oidc {
    pub(super) settings: BTreeMap<String, Secret>,
    pub(super) user: String,
    /// The kubeconfig, if that is a file.
    pub(super) path: Option<PathBuf>,
}

/// What changes with each refresh.
#[derive(Clone)]
pub(crate) struct Tokens {
    pub(crate) id: Option<Secret>,
    pub(crate) refresh: Option<Secret>,
}

impl Tokens {
    fn of(settings: &BTreeMap<String, Secret>) -> Self {
        Self { id: settings.get(ID_TOKEN).cloned(), refresh: settings.get(REFRESH_TOKEN).cloned() }
    }
}

impl Oidc {
    pub(crate) fn setting(&self, name: &str) -> Option<&Secret> {
        self.settings.get(name)
    }

    /// The certificates that the provider may show, if not the system's.
    pub(crate) fn authorities(&self) -> Result<Option<Secret>, ConfigError> {
        const FIELD: &str = "idp-certificate-authority";
        let file = self.setting(FIELD).map(|path| path.expose().into());
        let pem = super::kubeconfig::pem(FIELD, file.as_ref(), self.setting(&format!("{FIELD}-data")))?;
        pem.map(|pem| pem.load()).transpose()
    }

    /// The tokens that the kubeconfig had when it was loaded.
    pub(crate) fn tokens(&self) -> Tokens {
        Tokens::of(&self.settings)
    }

    /// The tokens that the file has now, which another program may have refreshed, if it is still the same login.
    pub(crate) fn saved(&self) -> Option<Tokens> {
        let path = self.path.as_ref()?;
        let users = File::parse(&super::read(path).ok()?, Some(path)).ok()?.users;
        let settings = users.into_iter().find(|entry| entry.name == self.user)?.user.auth_provider?.config;
        let same = |name: &&str| settings.get(*name) == self.setting(name);
        ["idp-issuer-url", "client-id"].iter().all(same).then(|| Tokens::of(&settings))
    }

    pub(crate) fn save(&self, tokens: &Tokens) -> Result<(), String> {
        let Some(path) = self.path.as_ref().filter(|_| self.saved().is_some()) else { return Ok(()) };
        let mut tree = File::tree(&super::read(path).map_err(|error| error.to_string())?)?;
        for user in tree.each_mut("users").filter(|user| user["name"] == *self.user) {
            let settings = user.make_at("user.auth-provider.config").make_map();
            for (name, token) in [(ID_TOKEN, &tokens.id), (REFRESH_TOKEN, &tokens.refresh)] {
                settings.extend(token.as_ref().map(|token| (name, Value::from(token.expose()))));
            }
        }
        let mut text = Vec::new();
        skeg_codec::encode(&tree, Format::Yaml, &ANY, &mut text);
        private_file::replace(path, &text, Durability::Synced).map_err(|error| format!("{path:?}: {error}"))
    }
}
