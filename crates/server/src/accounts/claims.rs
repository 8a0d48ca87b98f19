//! What a token says, and whether that still holds.

use compact_str::format_compact;
use serde::{Deserialize, Serialize};
use skeg_core::time::{self, Timestamp};
use skeg_core::{Str, User, Value};

use crate::access::{account_user, authenticated};
use crate::cluster::Cluster;
use crate::registry::{Known, PODS, SERVICE_ACCOUNTS};

pub(super) const NODES: Known = Known("v1", "nodes");
pub(super) const SECRETS: Known = Known("v1", "secrets");
/// Seconds by which clocks may differ, and for which a token outlives the deadline of an object's deletion.
const LEEWAY: i64 = 60;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Claims {
    /// A list, or one string.
    pub(super) aud: Value,
    pub(super) exp: Option<i64>,
    pub(super) iat: i64,
    pub(super) iss: String,
    pub(super) jti: String,
    #[serde(rename = "kubernetes.io")]
    pub(super) objects: Objects,
    pub(super) nbf: i64,
    pub(super) sub: Str,
}

/// The account of a token, and the object that it is bound to. Beside a Pod, a Node is only information.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Objects {
    pub(super) namespace: Str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) node: Option<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pod: Option<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) secret: Option<Reference>,
    pub(super) serviceaccount: Reference,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Reference {
    pub(super) name: Str,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub(super) uid: Str,
}

impl Claims {
    pub(super) fn audiences(&self) -> impl Iterator<Item = &str> {
        self.aud.as_list().unwrap_or(std::slice::from_ref(&self.aud)).iter().filter_map(Value::as_str)
    }

    pub(super) fn user(&self) -> User {
        let Objects { namespace, node, pod, serviceaccount, .. } = &self.objects;
        let mut user = User { uid: serviceaccount.uid.clone(), ..account_user(namespace, &serviceaccount.name) };
        let mut note = |key: &str, value: &str| {
            if !value.is_empty() {
                user.extra.insert(format_compact!("authentication.kubernetes.io/{key}"), vec![value.into()]);
            }
        };
        for (keys, object) in [(["pod-name", "pod-uid"], pod), (["node-name", "node-uid"], node)] {
            if let Some(Reference { name, uid }) = object {
                note(keys[0], name);
                note(keys[1], uid);
            }
        }
        if !self.jti.is_empty() {
            note("credential-id", &format!("JTI={}", self.jti));
        }
        authenticated(user)
    }

    /// Says why the token is no good at `now`, if it is not.
    pub(super) fn check(&self, cluster: &Cluster, now: Timestamp) -> Result<(), String> {
        let (earliest, latest) = (now.as_second() - LEEWAY, now.as_second() + LEEWAY);
        if self.exp.is_some_and(|expiry| expiry < earliest) {
            return Err("service account token has expired".into());
        }
        if self.nbf.max(self.iat) > latest {
            return Err("service account token is not valid yet".into());
        }
        let Objects { namespace, node, pod, secret, serviceaccount } = &self.objects;
        let node = node.as_ref().filter(|_| pod.is_none());
        let objects =
            [(SERVICE_ACCOUNTS, Some(serviceaccount)), (SECRETS, secret.as_ref()), (PODS, pod.as_ref()), (NODES, node)];
        for (kind, Reference { name, uid }) in objects.into_iter().filter_map(|(kind, object)| Some((kind, object?))) {
            let served = cluster.registry.known(kind);
            let key = served.collection.key(if served.api.namespaced { namespace } else { "" }, name);
            let is_alive = cluster.store.get(&key).is_some_and(|record| {
                let object = served.peek(record.bytes());
                let deadline = object.scalar("metadata.deletionTimestamp").and_then(|text| time::parse(&text));
                object.scalar("metadata.uid").as_ref() == Some(uid)
                    && deadline.is_none_or(|deadline| deadline.as_second() >= earliest)
            });
            if !is_alive {
                let kind = &served.api.gvk.kind;
                return Err(format!("service account token has been invalidated: its {kind} {name:?} was deleted"));
            }
        }
        Ok(())
    }
}
