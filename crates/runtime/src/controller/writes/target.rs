//! What a write is aimed at.

use http::{Method, Request};
use percent_encoding::percent_decode_str;
use skeg_client::{Body, ResourceType};
use skeg_core::Str;

use crate::Key;

pub(super) struct Target {
    group: Str,
    plural: Str,
    /// Its name is empty in a write to a collection.
    pub(super) key: Key,
    pub(super) deletes: bool,
    /// Whether the reply has the object's own metadata, as that of an eviction or a token request does not.
    pub(super) is_echoed: bool,
}

impl Target {
    /// `None` for a dry run, and for a path that names no resource.
    pub(super) fn of(request: &Request<Body>) -> Option<Self> {
        let deletes = request.method() == Method::DELETE;
        // A deletion's options in the body take the place of those in the query.
        if !deletes && request.uri().query().is_some_and(|query| query.split('&').any(|it| it == "dryRun=All")) {
            return None;
        }
        let segments = Vec::from_iter(request.uri().path().split('/').skip(1));
        let (group, rest) = match &segments[..] {
            ["api", _, rest @ ..] => ("", rest),
            ["apis", group, _, rest @ ..] => (*group, rest),
            _ => return None,
        };
        let (namespace, rest) = match rest {
            ["namespaces", _, "status" | "finalize"] if group.is_empty() => (None, rest),
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (Some(*namespace), rest),
            _ => (None, rest),
        };
        let (plural, rest) = rest.split_first()?;
        let name = percent_decode_str(rest.first().unwrap_or(&"")).decode_utf8_lossy();
        let is_echoed = match rest {
            [] => !deletes,
            [_] => true,
            [_, subresource] => request.method() != Method::POST && *subresource != "proxy",
            _ => false,
        };
        Some(Self {
            group: group.into(),
            plural: (*plural).into(),
            key: Key::new(namespace, &name),
            deletes,
            is_echoed,
        })
    }

    /// The versions of a resource are views of the same objects.
    pub(super) fn is_of(&self, resource: &ResourceType) -> bool {
        self.plural == resource.plural && self.group == resource.gvk.group
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_names_its_resource_and_key() {
        for (method, path, expected) in [
            ("POST", "/api/v1/namespaces", Some((" namespaces ", true))),
            ("PUT", "/api/v1/namespaces/a", Some((" namespaces a", true))),
            ("PUT", "/api/v1/namespaces/a/finalize", Some((" namespaces a", true))),
            ("POST", "/api/v1/namespaces/a/pods", Some((" pods a/", true))),
            ("DELETE", "/api/v1/namespaces/a/pods?labelSelector=x", Some((" pods a/", false))),
            ("POST", "/api/v1/namespaces/a/pods/b/eviction", Some((" pods a/b", false))),
            ("PATCH", "/apis/apps/v1/namespaces/a/deployments/b/scale", Some(("apps deployments a/b", true))),
            ("PATCH", "/apis/x.io/v2/roles/a%20b", Some(("x.io roles a b", true))),
            ("POST", "/api/v1/namespaces/a/pods?fieldManager=x&dryRun=All", None),
            ("POST", "/healthz", None),
        ] {
            let target = Target::of(&Request::builder().method(method).uri(path).body(Body::default()).unwrap());
            let found = target.map(|it| (format!("{} {} {}", it.group, it.plural, it.key), it.is_echoed));
            assert_eq!(found, expected.map(|(text, is_echoed)| (text.to_owned(), is_echoed)), "{path}");
        }
    }
}
