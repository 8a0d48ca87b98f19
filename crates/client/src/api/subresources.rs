//! Subresources that have a type of their own.

use http::Method;
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::autoscaling::v1::Scale;
use k8s_openapi::api::core::v1::ServiceAccount;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::verb::{Get, Write};
use super::{Api, Call, Patch};

impl<K> Api<K> {
    /// Reads any subresource.
    pub fn get_subresource<T: DeserializeOwned>(&self, name: &str, subresource: &str) -> Call<T, Get> {
        Call::new(self.target.below(Method::GET, name, subresource), Get)
    }

    /// Posts to any subresource, such as a Pod's `binding`.
    pub fn create_subresource<T>(&self, name: &str, subresource: &str, body: &impl Serialize) -> Call<T, Write> {
        Call::new(self.target.below(Method::POST, name, subresource).body(body), Write)
    }

    /// Reads how many replicas an object wants and has.
    pub fn get_scale(&self, name: &str) -> Call<Scale, Get> {
        self.get_subresource(name, "scale")
    }

    /// Sets how many replicas an object wants, whatever it wanted before.
    pub fn scale(&self, name: &str, replicas: i32) -> Call<Scale, Write> {
        let patch = Patch::Merge(json!({"spec": {"replicas": replicas}}));
        Call::new(patch.body_of(self.target.below(Method::PATCH, name, "scale")), Write)
    }

    /// Writes a scale back, unless the object has changed since that was read.
    pub fn replace_scale(&self, scale: &Scale) -> Call<Scale, Write> {
        let name = scale.metadata.name.as_deref().unwrap_or_default();
        Call::new(self.target.home_of(&scale.metadata).below(Method::PUT, name, "scale").body(scale), Write)
    }
}

impl Api<ServiceAccount> {
    /// Has a token issued for a service account.
    pub fn create_token(&self, name: &str, spec: &TokenRequestSpec) -> Call<TokenRequest, Write> {
        // Whether `TokenRequest::spec` is an option depends on the version of k8s-openapi.
        let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec});
        self.create_subresource(name, "token", &request)
    }
}
