//! Callers other than the administrator.

use http::Request;
use skeg_core::{User, Value, value};

use crate::harness::{Answer, Api, JSON};

pub(crate) const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
pub(crate) const ROLES: &str = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/roles";
pub(crate) const BINDINGS: &str = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings";
pub(crate) const ACCOUNTS: &str = "/api/v1/namespaces/default/serviceaccounts";

pub(crate) struct Caller<'a> {
    api: &'a Api,
    user: Option<User>,
    headers: Vec<(&'static str, String)>,
}

impl Api {
    pub(crate) fn anonymous(&self) -> Caller<'_> {
        Caller { api: self, user: None, headers: Vec::new() }
    }

    pub(crate) fn user(&self, name: &str) -> Caller<'_> {
        Caller { user: Some(User { name: name.into(), ..User::default() }), ..self.anonymous() }
    }

    pub(crate) fn bearer(&self, token: &str) -> Caller<'_> {
        self.anonymous().with("authorization", &format!("Bearer {token}"))
    }

    /// A token of the account `default`.
    pub(crate) async fn token(&self, spec: Value) -> String {
        let issued = self.post(&format!("{ACCOUNTS}/default/token"), &value!({"spec": spec})).await.expect(201);
        issued.at("status.token").text().into()
    }

    /// Gives `user` a new Role in the namespace `default`. It and its binding are called `name`.
    pub(crate) async fn grant(&self, user: &str, name: &str, rules: &[Value]) {
        self.post(ROLES, &role(name, rules)).await.expect(201);
        self.post(BINDINGS, &binding(name, "Role", name, user)).await.expect(201);
    }

    pub(crate) async fn grant_everywhere(&self, user: &str, name: &str, rules: &[Value]) {
        self.post(&format!("{RBAC}/clusterroles"), &role(name, rules)).await.expect(201);
        self.post(&format!("{RBAC}/clusterrolebindings"), &binding(name, "ClusterRole", name, user)).await.expect(201);
    }
}

impl Caller<'_> {
    pub(crate) fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.into()));
        self
    }

    /// `method` may be `APPLY`. `PATCH` is a JSON patch for a list, and otherwise a merge patch.
    pub(crate) async fn call(&self, method: &str, path: &str, body: &Value) -> Answer {
        let (method, query, media_type) = match method {
            "APPLY" => ("PATCH", "?fieldManager=test", "application/apply-patch+yaml"),
            "PATCH" if body.as_list().is_some() => (method, "", "application/json-patch+json"),
            "PATCH" => (method, "", "application/merge-patch+json"),
            _ => (method, "", JSON),
        };
        let request =
            Request::builder().method(method).uri(format!("{path}{query}")).header("content-type", media_type);
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        Answer::read(self.api.open_as(self.user.clone(), request.body(body.into()).unwrap()).await).await
    }

    pub(crate) async fn get(&self, path: &str) -> Answer {
        self.call("GET", path, &Value::Null).await
    }

    pub(crate) async fn who_am_i(&self) -> Answer {
        self.call("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", &value!({})).await
    }
}

/// A rule for any API group. The lists have spaces between their entries.
pub(crate) fn may(verbs: &str, resources: &str, names: &str) -> Value {
    let [verbs, resources, names] = [verbs, resources, names].map(|list| Value::from_iter(list.split_whitespace()));
    value!({"verbs": verbs, "apiGroups": ["*"], "resources": resources, "resourceNames": names})
}

pub(crate) fn role(name: &str, rules: &[Value]) -> Value {
    value!({"metadata": {"name": name}, "rules": rules})
}

pub(crate) fn binding(name: &str, role_kind: &str, role: &str, user: &str) -> Value {
    let (role, subjects) = (value!({"kind": role_kind, "name": role}), value!([{"kind": "User", "name": user}]));
    value!({"metadata": {"name": name}, "roleRef": role, "subjects": subjects})
}
