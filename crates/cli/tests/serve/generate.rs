use std::fs::{self, File};

use crate::process::{Sandbox, outcome};

const CRD: &str = include_str!("../../../../examples/network/deploy/crd.yaml");

fn with_crd() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("crd.yaml"), CRD).unwrap();
    let module = outcome(&mut sandbox.skeg(&["gen", "types", "crd.yaml"])).unwrap();
    (sandbox, module)
}

#[test]
fn types_come_from_files_or_standard_input() {
    let (sandbox, module) = with_crd();
    assert!(module.contains("pub mod samplecrd_k8s_io {\n    pub mod v1 {"), "{module}");
    let input = File::open(sandbox.path("crd.yaml")).unwrap();
    assert_eq!(outcome(sandbox.skeg(&["gen", "types", "-"]).stdin(input)), Ok(module));
}

#[test]
fn check_fails_only_for_a_stale_file_and_leaves_it_alone() {
    let (sandbox, module) = with_crd();
    let windows = format!("\u{feff}{}", module.replace('\n', "\r\n"));
    let (edited, cut) = (module.replace("pub cidr", "pub range"), module[..module.len() - 2].to_owned());
    for (content, is_current) in [(module, true), (windows, true), (edited, false), (cut, false)] {
        fs::write(sandbox.path("types.rs"), &content).unwrap();
        match outcome(&mut sandbox.skeg(&["gen", "types", "crd.yaml", "--check", "types.rs"])) {
            Ok(printed) => assert!(is_current && printed.is_empty()),
            Err(message) => assert!(!is_current && message.contains("types.rs is stale from line"), "{message}"),
        }
        assert_eq!(fs::read_to_string(sandbox.path("types.rs")).unwrap(), content);
    }
}

#[test]
fn an_error_names_its_file() {
    let (sandbox, _) = with_crd();
    fs::write(sandbox.path("bad.yaml"), CRD.replace("Namespaced", "Everywhere")).unwrap();
    for (arguments, wanted) in [
        (&["crd.yaml", "absent.yaml"][..], "error: cannot read absent.yaml: "),
        (&["crd.yaml", "bad.yaml"], "error: bad.yaml: document 1, line "),
        (&["crd.yaml", "--check", "absent.rs"], "error: cannot read absent.rs: "),
    ] {
        let message = outcome(sandbox.skeg(&["gen", "types"]).args(arguments)).unwrap_err();
        assert!(message.starts_with(wanted), "{message}");
    }
}

#[test]
fn a_new_project_is_made_whole_or_not_at_all_and_never_over_another() {
    let (sandbox, checkout) = (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let new = |kind, sdk| {
        outcome(&mut sandbox.skeg(&["new", "ops/net", "--group=example.com", "--kind", kind, "--sdk", sdk]))
    };
    assert!(new("net", checkout).unwrap_err().contains("not a valid kind"));
    assert!(new("Net", ".").unwrap_err().contains("neither a checkout of skeg nor a URL"));
    assert!(!sandbox.path("ops").exists());

    new("Net", checkout).unwrap();
    let sdk = fs::canonicalize(format!("{checkout}/crates/skeg")).unwrap();
    let read = |file| fs::read_to_string(sandbox.path("ops/net").join(file)).unwrap();
    assert!(read("Cargo.toml").contains(&format!("skeg = {{ path = {sdk:?} }}")));
    assert!(new("Other", checkout).unwrap_err().contains("cannot make the folder ops/net: File exists"));
    assert!(read("src/api.rs").contains("NetSpec"));
}
