//! What does not compile, and what the compiler then says.

use proc_macro2::TokenStream;

use super::{expand_object, expand_schema, names};

const KIND: &str = r#"group = "example.com", version = "v1", kind = "Net""#;

fn assert_refuses(expand: fn(&syn::DeriveInput) -> syn::Result<TokenStream>, source: &str, message: &str) {
    let error = expand(&syn::parse_str(source).unwrap()).err().unwrap_or_else(|| panic!("{source} compiles"));
    assert!(error.to_string().starts_with(message), "{source} gives: {error}");
}

#[test]
fn bad_names_do_not_compile() {
    let long = "a".repeat(60);
    let protected = "this group belongs to the Kubernetes project: use a domain of your own, or give `annotation(";
    for (group, version, kind, message) in [
        ("example", "v1", "Net", r#""example" is not a valid group: must be a domain with at least one dot"#),
        ("Example.com", "v1", "Net", r#""Example.com" is not a valid group: a lowercase RFC 1123 subdomain"#),
        ("example.com", "1.0", "Net", r#""1.0" is not a valid version: a DNS-1035 label"#),
        ("example.com", "v1", "My_Net", r#""My_Net" is not a valid kind: a DNS-1035 label"#),
        ("example.com", "v1", "", r#""" is not a valid kind"#),
        ("example.com", "v1", &long, &format!("{long:?} is not a valid kind: must be no more than 59")),
        ("example.com", "v1", "My-Net", "this kind is not a Rust name: name the type of the whole object with `root"),
        ("example.com", "v1", "Spec", "`Spec` is the spec: rename it `SpecSpec`, or name the type of the whole"),
        ("k8s.io", "v1", "Net", protected),
        ("net.kubernetes.io", "v1", "Net", protected),
    ] {
        let source = format!("#[skeg(group = {group:?}, version = {version:?}, kind = {kind:?})] struct Spec {{}}");
        assert_refuses(expand_object, &source, message);
    }
}

#[test]
fn approval_is_a_url_or_a_waiver() {
    for (approval, compiles) in [("https://example.com/1", true), ("unapproved, a test", true), ("yes", false)] {
        let options = format!(
            r#"group = "a.k8s.io", version = "v1", kind = "A", annotation({:?} = {approval:?})"#,
            names::APPROVAL
        );
        let input = syn::parse_str(&format!("#[skeg({options})] struct Spec {{}}")).unwrap();
        assert_eq!(expand_object(&input).is_ok(), compiles, "{approval}");
    }
}

#[test]
fn bad_options_of_a_kind_do_not_compile() {
    let nine = Vec::from_iter((0..9).map(|n| format!(r#"selectable = ".spec.f{n}""#))).join(",");
    for (options, message) in [
        ("namespaced", "unknown option; here `skeg` takes `group`, `version`, `kind`, `root`, `scope`"),
        (r#"kind = "Other""#, "this option is given twice"),
        (r#"scope = "cluster""#, r#"must be one of "Namespaced", "Cluster""#),
        (r#"plural = "Nets""#, r#""Nets" is not a valid plural"#),
        (r#"short_names("n", "n")"#, "this is given twice"),
        (r#"categories("a b")"#, r#""a b" is not a valid category"#),
        (r#"annotation("a b" = "")"#, r#""a b" is not a valid key"#),
        (r#"label("a" = "b c")"#, r#""b c" is not a valid value"#),
        (r#"label("a" = "b", "a" = "c")"#, "this key is given twice"),
        (r#"column(name = "A")"#, "`path` is missing"),
        (r#"column(name = "A", path = "spec.a")"#, "must be a JSONPath that starts with a dot"),
        (r#"column(name = "A", path = ".spec.a[")"#, "invalid JSONPath"),
        (r#"column(name = "A", path = ".spec.a", type = "text")"#, r#"must be one of "string", "integer""#),
        (r#"selectable = ".metadata.name""#, "must be a path of field names that starts with `.spec.` or `.status.`"),
        (r#"selectable = ".spec.a[0]""#, "must be a path of field names"),
        (&nine, "at most 8 fields can be selectable"),
        (r#"scale(spec_replicas = ".spec.n")"#, "`status_replicas` is missing"),
        (r#"scale(spec_replicas = ".status.n")"#, "must be a path of field names that starts with `.spec.`"),
        (r#"scale(spec_replicas = ".spec.n", status_replicas = ".status.n")"#, "`scale` reads the status, so it needs"),
        (r#"deprecated = "a\nb""#, "must be 1 to 256 bytes of printable text"),
        ("object(immutable)", "unknown option; here `skeg` takes `rule`, `message`"),
    ] {
        assert_refuses(expand_object, &format!("#[skeg({KIND}, {options})] struct Spec {{}}"), message);
    }
    assert_refuses(expand_object, "struct Spec {}", r#"a custom resource needs `#[skeg(group = "..")]`"#);
    assert_refuses(expand_object, "struct Spec<T>(T);", "a CRD has one schema, so its spec cannot be generic");
}

#[test]
fn bad_constraints_do_not_compile() {
    for (options, message) in [
        ("max = 1", "unknown option; here `skeg` takes `minimum`, `maximum`"),
        (r#"kind = "Net""#, "unknown option"),
        ("maximum = 1, maximum = 2", "this option is given twice"),
        (r#"minimum = "1""#, "expected a number"),
        (r#"pattern = "(a""#, "error parsing regexp: missing closing )"),
        (r#"items(pattern = "(?=a)")"#, "error parsing regexp: invalid or unsupported Perl syntax"),
        (r#"format = "colour""#, "a server does not check this format"),
        (r#"list_type = "bag""#, r#"must be one of "atomic", "set", "map""#),
        ("list_map_keys()", "give at least one name"),
        (r#"rule = "self >""#, "ERROR: <input>:1:7: Syntax error"),
        (r#"rule = "this > 1""#, "ERROR: <input>:1:1: undeclared reference to 'this'"),
        (r#"rule = "size(self)""#, "must give a bool, but gives int"),
        (r#"rule = "true", message_expression = "1""#, "must give a string, but gives int"),
        (r#"rule = "true", message = " ""#, "must be one line of text"),
        (r#"rule = "true", reason = "Bad""#, r#"must be one of "FieldValueInvalid""#),
        (r#"immutable, message = "no""#, "`message` must follow a `rule`"),
    ] {
        assert_refuses(expand_schema, &format!("struct Part {{ #[skeg({options})] field: String }}"), message);
    }
}

#[test]
fn types_without_a_structural_schema_do_not_compile() {
    for (source, message) in [
        ("struct Tree { children: Vec<Tree> }", "`Tree` contains itself, and a CRD cannot be recursive"),
        ("enum Tree { Leaf, Fork([Box<Self>; 2]) }", "`Tree` contains itself"),
        ("struct A { #[serde(flatten)] #[skeg(immutable)] b: B }", "a flattened field has no schema of its own"),
        ("enum A { #[skeg(immutable)] B }", "a variant takes no options: put them on its fields or on the enum"),
        ("union A { b: u8 }", "only structs and enums have schemas"),
    ] {
        assert_refuses(expand_schema, source, message);
    }
}

#[test]
fn what_only_looks_recursive_compiles() {
    for field in ["a: v1::Tree", "#[serde(skip)] a: Vec<Tree>", r#"#[schemars(with = "Value")] a: Vec<Tree>"#] {
        assert!(expand_schema(&syn::parse_str(&format!("struct Tree {{ {field} }}")).unwrap()).is_ok(), "{field}");
    }
}

#[test]
fn plurals_are_regular_english() {
    let nouns = ["network", "policy", "gateway", "ingress", "box", "mesh"];
    assert_eq!(nouns.map(names::plural), ["networks", "policies", "gateways", "ingresses", "boxes", "meshes"]);
}
