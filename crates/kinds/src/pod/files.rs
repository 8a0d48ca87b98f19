//! Volumes whose files come from the API: Secrets, ConfigMaps, the downward API, and projections of them.

use skeg_core::Value;

use super::environment::{FILE_FIELDS, check_field};
use crate::engine::{Cursor, Declarations, Rule, Seen, types};
use crate::formats::descending_path;

const MODE: Rule = Rule::Holds(
    |mode| (0..=0o777).contains(&mode.int()),
    "must be a number between 0 and 0777 (octal), both inclusive",
);

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.SecretVolumeSource" {
            secretName: Required;
        }
        "core.v1.ConfigMapVolumeSource", "core.v1.ConfigMapProjection", "core.v1.SecretProjection" {
            name: Required;
        }
        "core.v1.SecretVolumeSource", "core.v1.ConfigMapVolumeSource",
        "core.v1.DownwardAPIVolumeSource", "core.v1.ProjectedVolumeSource" {
            defaultMode: Default(&0o644), MODE;
        }
        "core.v1.KeyToPath" {
            key: Required;
            path: Required, Form(file_path);
            mode: MODE;
        }
        "core.v1.DownwardAPIVolumeSource", "core.v1.DownwardAPIProjection" {
            items: Named(""), Each(&[Named(""), Nested]);
        }
        "core.v1.DownwardAPIVolumeFile" {
            path: Required, Form(file_path);
            self: Unchecked, Check(check_one_reference);
            mode: MODE;
        }
        "core.v1.ProjectedVolumeSource" {
            sources: Nested, Check(check_paths_differ);
        }
        "core.v1.VolumeProjection" {
            clusterTrustBundle, podCertificate: Dropped;
            self: When(|source| source.len() > 1), Forbidden("may not specify more than 1 volume type per source");
        }
        "core.v1.ServiceAccountTokenProjection" {
            expirationSeconds: Default(&3600),
                Holds(|seconds| seconds.int() >= 600, "may not specify a duration less than 10 minutes"),
                Holds(|seconds| seconds.int() <= 1 << 32, "may not specify a duration larger than 2^32 seconds");
            path: Check(check_token_path);
        }
    },
};

/// The kubelet keeps names that start with two dots for itself.
fn file_path(text: &str) -> Vec<String> {
    let mut problems = descending_path(text);
    if text.starts_with("..") && !text.starts_with("../") {
        problems.push("must not start with '..'".into());
    }
    problems
}

fn check_one_reference(file: &Cursor<'_>) {
    let (field, resource) = (file.get("fieldRef"), file.get("resourceFieldRef"));
    if field.is_set() {
        check_field(&field, &FILE_FIELDS);
        if resource.is_set() {
            file.invalid_as("resource", "fieldRef and resourceFieldRef can not be specified simultaneously");
        }
    } else if resource.is_set() {
        resource.validate();
    } else {
        file.required("one of fieldRef and resourceFieldRef is required");
    }
}

/// Reported at the projected volume, whichever source it is in.
fn check_token_path(path: &Cursor<'_>) {
    let projected = path.parent().parent().parent().parent();
    path.reported_at(projected.path().field("path")).apply(&[Rule::Required, Rule::Form(file_path)]);
}

fn check_paths_differ(sources: &Cursor<'_>) {
    let mut paths = Seen::default();
    for source in sources.value().items() {
        for files in ["secret", "configMap", "downwardAPI"].map(|sort| &source[sort]) {
            for path in files["items"].items().iter().map(|item| item["path"].text()) {
                if !path.is_empty() && !paths.insert(path) {
                    sources
                        .named("")
                        .invalid_as(files.get("name").map_or(path, Value::text), "conflicting duplicate paths");
                }
            }
        }
    }
}
