//! New projects. The template itself is a member of the workspace, with its own tests.

use std::collections::BTreeMap;

use skeg_generate::{Project, Sdk};

const URL: &str = "https://example.com/skeg.git";

fn files(name: &str, group: &str, kind: &str, sdk: Sdk) -> Result<BTreeMap<&'static str, String>, String> {
    let project = Project { name: name.into(), group: group.into(), kind: kind.into(), sdk };
    project.files().map(BTreeMap::from_iter).map_err(|error| error.to_string())
}

#[test]
fn each_name_takes_the_form_of_its_place() {
    let files = files("dns_guard", "net.k8s.io", "DNSPolicy", Sdk::Git(URL.into())).unwrap();
    for (path, wanted) in [
        ("Cargo.toml", r#"name = "dns_guard""#),
        ("Cargo.toml", r#"skeg = { git = "https://example.com/skeg.git" }"#),
        ("deploy/operator.yaml", "namespace: dns-guard-system"),
        ("deploy/operator.yaml", "resources: [dnspolicies/status]"),
        ("src/api.rs", r#"#[skeg(annotation("api-approved.kubernetes.io" = "unapproved"#),
        ("src/api.rs", "pub struct DNSPolicySpec {"),
        ("src/main.rs", "dns_guard::controller()"),
    ] {
        assert!(files[path].contains(wanted), "{path} lacks {wanted}");
    }
    for (path, content) in files {
        assert!(!content.to_lowercase().contains("widget") && !content.contains("group.example"), "{path}");
    }
}

#[test]
fn what_the_user_gives_stays_as_it_is() {
    let files = files("widgets", "example.com", "SDK", Sdk::Path(r#"C:\"Widget""#.into())).unwrap();
    assert!(files["Cargo.toml"].contains(r#"skeg = { path = "C:\\\"Widget\"" }"#));
    assert!(files["src/main.rs"].contains("widgets::crd()") && files["src/api.rs"].contains(r#"kind = "SDK""#));
    assert!(!files["src/api.rs"].contains("annotation"));
}

#[test]
fn a_bad_name_is_refused_with_the_reason() {
    let (long, long_kind, long_group) = ("a".repeat(57), "A".repeat(60), ["a"; 126].join("."));
    for (name, group, kind, wanted) in [
        ("Net", "example.com", "Net", r#""Net" is not a valid name: must start with a letter, and be lowercase"#),
        ("", "example.com", "Net", r#""" is not a valid name"#),
        ("2fa", "example.com", "Net", "valid name: must start with a letter"),
        ("_2fa", "example.com", "Net", "valid name: must start with a letter"),
        ("a--b", "example.com", "Net", "single hyphens"),
        ("fn-", "example.com", "Net", "single hyphens"),
        ("a\"b", "example.com", "Net", "not a valid name"),
        ("loop", "example.com", "Net", "has that name; try loop-operator"),
        ("k8s-openapi", "example.com", "Net", "has that name"),
        (&long, "example.com", "Net", "no more than 56"),
        ("net", "example", "Net", r#""example" is not a valid group: must be a domain with at least one dot"#),
        ("net", "example.com/v1", "Net", "not a valid group"),
        ("net", &long_group, "Net", "not a valid name of a CRD"),
        ("net", "example.com", "my-net", "start with a capital, such as MyNet"),
        ("net", "example.com", "String", "needs that name for another type"),
        ("net", "example.com", &long_kind, "no more than 59"),
    ] {
        let error = files(name, group, kind, Sdk::Git(URL.into())).unwrap_err();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn a_url_that_cargo_cannot_use_or_that_has_a_password_is_refused_unseen() {
    for (url, wanted) in [
        ("git@example.com:secret.git", "must look like"),
        ("ftp://example.com/secret", "must look like"),
        ("https://me:secret@example.com/skeg", "has a password"),
    ] {
        let error = files("net", "example.com", "Net", Sdk::Git(url.into())).unwrap_err();
        assert!(error.contains(wanted) && !error.contains("secret"), "{error}");
    }
}
