//! The generators, through their public interface, and their output compiled.
#![cfg(test)]

mod input;
mod objects;
mod project;
mod source;

#[expect(clippy::allow_attributes, reason = "what a program leaves unused differs from one to the next")]
mod samples;

use skeg_generate::Crds;

const SAMPLES: &str = include_str!("samples.yaml");

/// The module for some files, or the first error.
fn module(files: &[&str]) -> Result<String, String> {
    let mut crds = Crds::default();
    files.iter().try_for_each(|file| crds.add(file.as_bytes())).map_err(|error| error.to_string())?;
    crds.module().map_err(|error| error.to_string())
}

/// The CRD of the kind `Net`, whose spec has these properties.
fn crd(properties: &str) -> String {
    format!(
        "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Cluster
  names: {{kind: Net, plural: nets}}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {{type: object, properties: {{{properties}}}}}
"
    )
}
