use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use rustix::process::Signal;

use crate::api::CONFIG_MAPS;
use crate::process::Sandbox;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o777
}

#[tokio::test]
async fn everything_goes_into_a_private_folder_that_git_ignores() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    assert_eq!(server.kubeconfig, sandbox.path(".skeg/kubeconfig"));
    assert!(server.admin.server.starts_with("https://127.0.0.1:"));
    assert_eq!(server.admin.get(CONFIG_MAPS).await.0, 200);

    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1, "nothing else, such as ~/.kube");
    assert_eq!(mode(&sandbox.path(".skeg")), 0o700);
    for name in ["kubeconfig", "authority.key", "store/objects.db"] {
        assert_eq!(mode(&sandbox.path(".skeg").join(name)), 0o600, "{name}");
    }
    assert_eq!(fs::read_to_string(sandbox.path(".skeg/.gitignore")).unwrap(), "*\n");
    assert_eq!(fs::read_to_string(sandbox.path(".skeg/ca.crt")).unwrap(), server.admin.authority);
}

#[tokio::test]
async fn a_folder_with_other_files_is_not_hidden_from_git_whole() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("notes.txt"), "").unwrap();
    sandbox.serve(&["--data-dir=."]);
    let ignored = fs::read_to_string(sandbox.path(".gitignore")).unwrap();
    assert_eq!(ignored, "/.gitignore\n/authority.key\n/ca.crt\n/kubeconfig\n/store/\n");
}

#[tokio::test]
async fn the_folder_and_the_kubeconfig_go_where_they_are_told() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&["--data-dir=a/b", "--write-kubeconfig", "it's new/$config"]);
    assert_eq!((&server.kubeconfig, mode(&server.kubeconfig)), (&sandbox.path("it's new/$config"), 0o600));
    assert!(sandbox.path("a/b/store").exists());
    assert!(!sandbox.path("a/b/kubeconfig").exists() && !sandbox.path(".skeg").exists());
}

#[tokio::test]
async fn a_kubeconfig_is_written_through_a_link() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("target"), "").unwrap();
    symlink("target", sandbox.path("link")).unwrap();
    sandbox.serve(&["--write-kubeconfig=link"]);
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(mode(&sandbox.path("target")), 0o600);
}

#[test]
fn a_kubeconfig_replaces_neither_a_folder_nor_that_of_other_clusters() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path(".kube")).unwrap();
    fs::write(sandbox.path(".kube/config"), "clusters:\n- name: production\n").unwrap();
    for path in [".kube", ".kube/config"] {
        let message = sandbox.refusal(&["--in-memory", "--write-kubeconfig", path]);
        assert!(message.contains("pass another --write-kubeconfig"), "{message}");
    }
}

#[tokio::test]
async fn a_second_server_in_the_same_folder_is_refused() {
    let sandbox = Sandbox::new();
    let first = sandbox.serve(&["--in-memory"]);
    for flags in [&[][..], &["--in-memory"]] {
        let message = sandbox.refusal(flags);
        assert!(message.contains(".skeg is in use") && message.contains("--data-dir"), "{message}");
    }
    assert_eq!(first.admin.get(CONFIG_MAPS).await.0, 200);
}

#[tokio::test]
async fn damaged_or_newer_files_are_refused_with_advice() {
    let sandbox = Sandbox::new();
    sandbox.serve(&[]).stop(Signal::TERM).await;
    for (name, offset, expected) in [
        ("store/objects.db", 100, "objects.db is damaged at byte 32; restore it"),
        ("store/objects.db", 9, "upgrade skeg"),
        ("authority.key", 100, "authority.key is damaged"),
        ("authority.key", 500, "authority.key is damaged"),
    ] {
        let path = sandbox.path(".skeg").join(name);
        let sound = fs::read(&path).unwrap();
        let mut damaged = sound.clone();
        damaged[offset] ^= 1;
        fs::write(&path, damaged).unwrap();
        let message = sandbox.refusal(&[]);
        assert!(message.contains(expected), "{message}");
        fs::write(&path, sound).unwrap();
    }
}
