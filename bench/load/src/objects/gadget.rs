//! The kinds of a cluster with hundreds of CRDs.

use serde_json::{Value, json};

use super::{DEFINITIONS, definition, fields, metadata};
use crate::call::Call;
use crate::random::Rng;

pub const PER_GROUP: usize = 5;

/// One of the kinds.
#[derive(Clone, Copy)]
pub struct Gadget {
    pub seed: u64,
    pub index: usize,
}

impl Gadget {
    pub fn group(self) -> String {
        format!("gadgets{}-{}.kubeload.invalid", self.index / PER_GROUP, self.seed)
    }

    pub fn kind(self) -> String {
        format!("Gadget{}", self.index)
    }

    pub fn plural(self) -> String {
        format!("gadget{}s", self.index)
    }

    pub fn path(self, namespace: &str) -> String {
        format!("/apis/{}/v1/namespaces/{namespace}/{}", self.group(), self.plural())
    }

    /// A CRD of about 20 KB, with a hundred fields and a rule.
    pub fn definition(self) -> Value {
        let rng = &mut Rng::new(self.seed, "gadget", self.index);
        let properties = fields(100, || json!({"type": "string", "maxLength": 63, "description": rng.word(128)}));
        let rules = json!([{"rule": "self.field0 != self.field1"}]);
        let spec = json!({"type": "object", "properties": properties, "x-kubernetes-validations": rules});
        definition(&self.group(), &self.kind(), spec)
    }

    /// Makes `word` the CRD's short name, which discovery shows, and its description, which OpenAPI shows.
    pub fn redefine(self, word: &str) -> Call {
        let mut versions = self.definition()["spec"]["versions"].take();
        versions[0]["schema"]["openAPIV3Schema"]["description"] = word.into();
        let patch = json!({"spec": {"names": {"shortNames": [word]}, "versions": versions}});
        Call::merge_patch(&format!("{DEFINITIONS}/{}.{}", self.plural(), self.group()), &patch)
    }

    pub fn object(self, number: usize) -> Value {
        let rng = &mut Rng::new(self.seed, &self.plural(), number);
        let (metadata, spec) = (metadata(rng, number), fields(10, || rng.word(12).into()));
        json!({"apiVersion": format!("{}/v1", self.group()), "kind": self.kind(), "metadata": metadata, "spec": spec})
    }
}
