use std::fs;
use std::path::Path;

use skeg_client::{Config, ConfigError, Kubeconfig, Overrides, Pem, Trust};

/// The settings of a kubeconfig whose one cluster and one user have these members.
fn config(cluster: &str, user: &str) -> Result<Config, ConfigError> {
    Kubeconfig::parse(file(cluster, user))?.config(&Overrides::default())
}

fn file(cluster: &str, user: &str) -> String {
    format!(
        "current-context: c\ncontexts:\n- {{name: c, context: {{cluster: c, user: u}}}}\n\
         clusters:\n- name: c\n  cluster: {{{cluster}}}\nusers:\n- name: u\n  user: {{{user}}}\n"
    )
}

const SERVER: &str = "server: 'https://localhost'";

#[test]
fn the_first_file_to_define_something_wins_and_paths_begin_at_their_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a/config", "absent", "", "b/config"]
        .map(|name| if name.is_empty() { name.into() } else { folder.path().join(name) });
    let first = "current-context: ''\nusers: [{name: u, user: {tokenFile: token, exec: {command: ./plugin}}}]";
    let second = file(&format!("{SERVER}, certificate-authority: ca.crt"), "token: shadowed");
    for (path, text) in [(&paths[0], first), (&paths[3], &second)] {
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let Config { trust, credentials, .. } = Kubeconfig::merge(&paths).unwrap().config(&Overrides::default()).unwrap();
    assert!(matches!(trust, Trust::Authorities(Pem::File(path)) if path == folder.path().join("b/ca.crt")));
    assert_eq!((credentials.token, credentials.token_file), (None, Some(folder.path().join("a/token"))));
    assert_eq!(credentials.exec.unwrap().command, folder.path().join("a/plugin"));
    assert!(matches!(Config::from_kubeconfig(&paths[1]), Err(ConfigError::Read { .. })));
}

#[test]
fn overrides_go_before_the_context() {
    let kubeconfig = Kubeconfig::parse(
        "current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}, {name: b, context: {cluster: b, user: b, namespace: b}}]
clusters: [{name: a, cluster: {server: 'https://localhost:1'}}, {name: b, cluster: {server: 'https://localhost:2'}}]
users: [{name: a, user: {token: a}}, {name: b, user: {token: b}}]",
    );
    let (kubeconfig, b, none) = (kubeconfig.unwrap(), || Some("b".to_owned()), Overrides::default);
    for (overrides, expected) in [
        (none(), (1, "a", "default")),
        (Overrides { context: b(), ..none() }, (2, "b", "b")),
        (Overrides { cluster: b(), ..none() }, (2, "a", "default")),
        (Overrides { user: b(), namespace: b(), ..none() }, (1, "b", "b")),
        (Overrides { server: Some("https://localhost:3".into()), ..none() }, (3, "a", "default")),
    ] {
        let Config { server, credentials, namespace, .. } = kubeconfig.config(&overrides).unwrap();
        assert_eq!((server.port_u16().unwrap(), credentials.token.unwrap().expose(), &*namespace), expected);
    }
    let error = kubeconfig.config(&Overrides { context: Some("c".into()), ..none() }).unwrap_err();
    assert_eq!(error.to_string(), r#"invalid configuration: the context "c" does not exist; there are ["a", "b"]"#);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = file(SERVER, "token: a, exec: {command: plugin, args: null, env: null}, client-key: ''");
    let utf16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [
        clean.clone().into_bytes(),
        format!("\u{feff}# Mine.\n---\n{clean}preferences: {{}}\n").replace('\n', "\r\n").into_bytes(),
        utf16(&clean),
    ] {
        let credentials = Kubeconfig::parse(bytes).unwrap().config(&Overrides::default()).unwrap().credentials;
        assert_eq!(
            (credentials.token.unwrap().expose(), &*credentials.exec.unwrap().command),
            ("a", Path::new("plugin"))
        );
    }
}

#[test]
fn as_in_kubectl_a_bare_address_gets_its_scheme_and_only_tls_gets_credentials() {
    for (cluster, server, has_token) in [
        ("server: 'localhost:8080'", "http://localhost:8080/", false),
        ("server: 'localhost:6443', insecure-skip-tls-verify: yes", "https://localhost:6443/", true),
        ("server: 'https://localhost/k8s/clusters/a'", "https://localhost/k8s/clusters/a", true),
    ] {
        let config = config(cluster, "token: a, as: jane, as-groups: [staff]").unwrap();
        assert_eq!((&*config.server.to_string(), config.credentials.token.is_some()), (server, has_token));
        assert_eq!(config.impersonate.unwrap().groups, ["staff"]);
    }
}

#[test]
fn a_fault_is_named_and_no_secret_with_it() {
    let with = |more: &str| format!("{SERVER}, {more}");
    for (cluster, user, expected) in [
        (String::new(), "", "the cluster has no server"),
        ("server: 'https://user:hunter2@localhost'".into(), "", "without a user or password"),
        ("server: 'ftp://localhost'".into(), "", "must be an https or http URL"),
        (with("proxy-url: 'ftp://user:hunter2@localhost'"), "", "a proxy must be"),
        (with("certificate-authority: a, insecure-skip-tls-verify: true"), "", "cannot be combined"),
        (with(""), "client-certificate: a", "needs its client-key"),
        (with(""), "client-certificate: a, client-key-data: hunter2!", "client-key-data is not base64"),
        (with(""), "exec: hunter2", "users[0].user.exec: invalid type: string, expected"),
        (with(""), "password: 2222", "users[0].user.password: invalid type: integer, expected a string"),
        (with(""), "token: 'hunter2", "line"),
        (with(""), "auth-provider: {name: gcp, config: {access-token: hunter2}}", "\"gcp\" is not supported"),
    ] {
        let error = config(&cluster, user).unwrap_err();
        assert!(error.to_string().contains(expected) && !format!("{error:?}").contains("hunter2"), "{error}");
    }
    for (text, expected) in
        [("users: [{name: a}, {name: a}]", "duplicate name \"a\""), ("kind: Pod", "its kind is \"Pod\"")]
    {
        assert!(Kubeconfig::parse(text).unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn debug_shows_no_secret() {
    let extension = "extensions: [{name: client.authentication.k8s.io/exec, extension: {key: hunter2}}]";
    let cluster = format!("{SERVER}, proxy-url: 'http://user:hunter2@localhost', {extension}");
    let user = "token: hunter2, username: u, password: hunter2, client-certificate: a, client-key-data: aHVudGVyMg==, \
                exec: {command: plugin, args: [hunter2], env: [{name: KEY, value: hunter2}]}";
    let shown =
        format!("{:?} {:#?}", Kubeconfig::parse(file(&cluster, user)).unwrap(), config(&cluster, user).unwrap());
    assert!(shown.contains("plugin") && !shown.contains("hunter2") && !shown.contains("aHVudGVyMg"), "{shown}");
}
