//! What a method and a path ask for.

use http::Method;
use serde::Deserialize;
use skeg_core::Str;

use super::Request;

/// Where a path leads.
#[derive(Debug, PartialEq)]
pub(crate) enum Route<'a> {
    /// To objects.
    Resource(Target<'a>),
    /// To something that the server says about itself.
    Other(&'a str),
}

/// The objects that a request is about. What the path leaves out is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target<'a> {
    /// What is done to them.
    pub verb: Verb,
    /// Their API group.
    pub group: &'a str,
    /// The version that the client speaks.
    pub version: &'a str,
    /// Their namespace.
    pub namespace: &'a str,
    /// Such as `pods`.
    pub resource: &'a str,
    /// The name of one object.
    pub name: &'a str,
    /// Such as `status`.
    pub subresource: &'a str,
    /// Whatever follows the subresource, as in a proxy's path.
    pub(crate) rest: &'a str,
}

/// What is done to a resource, as discovery and RBAC name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are Kubernetes' own verbs")]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
    /// A method that the API has no use for.
    Unknown,
}

impl Verb {
    /// The verb as a Role spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::List => "list",
            Self::Watch => "watch",
            Self::Create => "create",
            Self::Update => "update",
            Self::Patch => "patch",
            Self::Delete => "delete",
            Self::DeleteCollection => "deletecollection",
            Self::Unknown => "",
        }
    }

    fn of(request: &Request, named: bool) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Watching {
            watch: bool,
        }
        match request.head.method {
            Method::GET | Method::HEAD if named => Self::Get,
            Method::GET if request.query::<Watching>().is_ok_and(|query| query.watch) => Self::Watch,
            Method::GET | Method::HEAD => Self::List,
            Method::POST => Self::Create,
            Method::PUT => Self::Update,
            Method::PATCH => Self::Patch,
            Method::DELETE if named => Self::Delete,
            Method::DELETE => Self::DeleteCollection,
            _ => Self::Unknown,
        }
    }
}

impl<'a> Route<'a> {
    /// `path` is the request's, decoded.
    pub(crate) fn of(request: &Request, path: &'a str) -> Self {
        let path = path.trim_matches('/');
        let mut rest = path;
        let group = match next(&mut rest) {
            "api" => "",
            "apis" => next(&mut rest),
            _ => return Self::Other(path),
        };
        let version = next(&mut rest);
        let watch_prefix = rest.strip_prefix("watch/").filter(|_| request.head.method == Method::GET);
        rest = watch_prefix.unwrap_or(rest);
        let (mut namespace, mut resource, mut name) = ("", next(&mut rest), next(&mut rest));
        let mut allowed_gaps = 0;
        if resource == "namespaces" && !matches!(rest, "" | "status" | "finalize") {
            // Some clients read all namespaces by leaving the name of one empty.
            allowed_gaps = usize::from(name.is_empty() && request.head.method == Method::GET);
            (namespace, resource, name) = (name, next(&mut rest), next(&mut rest));
        }
        if path.matches("//").count() > allowed_gaps {
            // An unset variable in a script must not make its path name something else.
            resource = "";
        } else if resource.is_empty() {
            return Self::Other(path);
        }
        let verb = if watch_prefix.is_some() { Verb::Watch } else { Verb::of(request, !name.is_empty()) };
        Self::Resource(Target { verb, group, version, namespace, resource, name, subresource: next(&mut rest), rest })
    }
}

impl<'a> Target<'a> {
    /// What a request is about, if it is about objects. `path` is the request's, decoded.
    pub fn of(head: &http::request::Parts, path: &'a str) -> Option<Self> {
        match Route::of(&Request::new(head.clone()), path) {
            Route::Resource(target) => Some(target),
            Route::Other(_) => None,
        }
    }

    /// The resource as RBAC names it, such as `pods/status`.
    pub(crate) fn full_resource(&self) -> Str {
        if self.subresource.is_empty() {
            self.resource.into()
        } else {
            [self.resource, self.subresource].join("/").into()
        }
    }
}

/// Takes the first segment off `path`.
fn next<'a>(path: &mut &'a str) -> &'a str {
    let (segment, rest) = path.split_once('/').unwrap_or((path, ""));
    *path = rest;
    segment
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(method: &str, uri: &str) -> String {
        let head = http::Request::builder().method(method).uri(uri).body(()).unwrap().into_parts().0;
        let request = Request::new(head);
        match Route::of(&request, request.head.uri.path()) {
            Route::Resource(t) => [t.verb.name(), t.group, t.namespace, &t.full_resource(), t.name].join("|"),
            Route::Other(path) => path.into(),
        }
    }

    #[test]
    fn paths_name_their_verb_and_objects() {
        for (method, uri, expected) in [
            ("GET", "/api/v1/pods", "list|||pods|"),
            ("GET", "/api/v1/namespaces/a/pods?watch=1", "watch||a|pods|"),
            ("GET", "/api/v1/namespaces/a/pods/b?watch=1", "get||a|pods|b"),
            ("GET", "/api/v1/watch/namespaces/a/pods/b", "watch||a|pods|b"),
            ("PUT", "/api/v1/namespaces/a/finalize", "update|||namespaces/finalize|a"),
            ("DELETE", "/api/v1/namespaces/a/", "delete|||namespaces|a"),
            ("DELETE", "/apis/apps/v1/namespaces/a/deployments", "deletecollection|apps|a|deployments|"),
            ("PATCH", "/apis/apps/v1/namespaces/a/deployments/b/scale", "patch|apps|a|deployments/scale|b"),
            ("GET", "/api/v1/namespaces//pods", "list|||pods|"),
            ("DELETE", "/api/v1/namespaces//nodes", "deletecollection||||"),
            ("GET", "/apis/apps/v1/", "apis/apps/v1"),
            ("GET", "/readyz/ping", "readyz/ping"),
        ] {
            assert_eq!(read(method, uri), expected, "{method} {uri}");
        }
    }
}
