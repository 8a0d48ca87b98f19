//! One kubeconfig file, as it is written.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use skeg_codec::Format;
use skeg_core::Value;
use skeg_schema::ANY;

use super::{Interactive, Secret};
use crate::wire::json;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct File {
    kind: Option<String>,
    pub(super) current_context: Option<String>,
    pub(super) clusters: Vec<Entry>,
    pub(super) users: Vec<Entry>,
    pub(super) contexts: Vec<Entry>,
}

/// An item of any of the lists.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) cluster: Cluster,
    pub(super) user: User,
    pub(super) context: Context,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Cluster {
    pub(super) server: Option<String>,
    pub(super) tls_server_name: Option<String>,
    pub(super) insecure_skip_tls_verify: bool,
    pub(super) certificate_authority: Option<PathBuf>,
    pub(super) certificate_authority_data: Option<Secret>,
    pub(super) proxy_url: Option<Secret>,
    pub(super) disable_compression: bool,
    pub(super) extensions: Vec<Extension>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extension {
    pub(super) name: String,
    pub(super) extension: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct User {
    pub(super) client_certificate: Option<PathBuf>,
    pub(super) client_certificate_data: Option<Secret>,
    pub(super) client_key: Option<PathBuf>,
    pub(super) client_key_data: Option<Secret>,
    pub(super) token: Option<Secret>,
    #[serde(rename = "tokenFile")]
    pub(super) token_file: Option<PathBuf>,
    pub(super) username: Option<String>,
    pub(super) password: Secret,
    #[serde(rename = "as")]
    pub(super) as_user: String,
    pub(super) as_uid: Option<String>,
    pub(super) as_groups: Vec<String>,
    pub(super) as_user_extra: BTreeMap<String, Vec<String>>,
    pub(super) auth_provider: Option<AuthProvider>,
    pub(super) exec: Option<Exec>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct AuthProvider {
    pub(super) name: String,
    pub(super) config: BTreeMap<String, Secret>,
    #[serde(skip)]
    pub(super) user: String,
    #[serde(skip)]
    pub(super) path: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Exec {
    pub(super) api_version: String,
    pub(super) command: PathBuf,
    pub(super) args: Vec<Secret>,
    pub(super) env: Vec<Variable>,
    pub(super) install_hint: Option<String>,
    pub(super) provide_cluster_info: bool,
    pub(super) interactive_mode: Interactive,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) value: Secret,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Context {
    pub(super) cluster: String,
    pub(super) user: String,
    pub(super) namespace: Option<String>,
}

impl File {
    pub(super) fn tree(bytes: &[u8]) -> Result<Value, String> {
        let decoded = skeg_codec::decode(super::text(bytes).as_bytes(), Format::Yaml, &ANY);
        decoded.map(|decoded| decoded.value).map_err(|error| error.to_string())
    }

    /// Reads the contents of the file at the absolute `path`, beside which its relative paths begin.
    pub(super) fn parse(bytes: &[u8], path: Option<&Path>) -> Result<Self, String> {
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let mut tree = Self::tree(bytes)?;
        if tree.is_null() {
            return Ok(Self::default());
        }
        drop_unset(&mut tree);
        let mut file: Self = json::decode(tree.to_string().as_bytes())?;
        if let Some(kind) = file.kind.as_ref().filter(|kind| *kind != "Config") {
            return Err(format!("its kind is {kind:?}, not \"Config\""));
        }
        for (list, entries) in [("clusters", &file.clusters), ("users", &file.users), ("contexts", &file.contexts)] {
            let mut seen = HashSet::new();
            if let Some(entry) = entries.iter().find(|entry| !seen.insert(&entry.name)) {
                return Err(format!("{list}: duplicate name {:?}", entry.name));
            }
        }
        for Entry { name, cluster, user, .. } in file.clusters.iter_mut().chain(&mut file.users) {
            if let Some(provider) = &mut user.auth_provider {
                (provider.user, provider.path) = (name.clone(), path.map(Path::to_owned));
            }
            let files = [
                &mut cluster.certificate_authority,
                &mut user.client_certificate,
                &mut user.client_key,
                &mut user.token_file,
            ];
            // A bare name is looked for in `$PATH`.
            let command = user.exec.as_mut().map(|exec| &mut exec.command).filter(|it| it.components().count() > 1);
            files.into_iter().flatten().chain(command).for_each(|path| *path = folder.join(&path));
        }
        Ok(file)
    }
}

/// Go cannot tell null or an empty string from a member that is missing, and kubectl writes both.
fn drop_unset(value: &mut Value) {
    value.items_mut().iter_mut().for_each(drop_unset);
    if let Some(members) = value.as_map_mut() {
        members.retain(|key, member| {
            if key != "extension" {
                drop_unset(member);
            }
            !member.is_null() && *member != ""
        });
    }
}
