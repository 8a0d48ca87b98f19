use skeg_codec::Manifest;
use skeg_core::{Value, value};

const TWO: &str = "apiVersion: v1\nkind: Secret\nstringData:\n  a: |\n    é\n    ---\n---\napiVersion: v1\nkind: Pod\n";

fn objects(bytes: impl AsRef<[u8]>) -> Vec<Value> {
    Manifest::read(bytes.as_ref()).unwrap().into_objects()
}

#[test]
fn every_way_to_save_a_file_reads_the_same() {
    let secret = value!({"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "é\n---\n"}});
    let pod = value!({"apiVersion": "v1", "kind": "Pod"});
    let marked = format!("\u{feff}{TWO}");
    for bytes in [
        TWO.into(),
        TWO.replace('\n', "\r\n").into(),
        format!("# Title\n---\n---\n# Nothing\n---\n{TWO}...\n---\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
        format!("{secret}\n\t{pod}\n").into(),
        format!("{secret}\n---\n{pod}").into(),
        format!("{{apiVersion: v1, kind: List, items: [{secret}, {{apiVersion: v1, kind: PodList, items: [{{}}]}}]}}")
            .into(),
    ] {
        assert_eq!(objects(&bytes), [secret.clone(), pod.clone()], "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_file_may_hold_nothing() {
    for text in ["", "\n", "# Nothing\n", "---\n---\n", "apiVersion: v1\nkind: List\nitems:"] {
        assert!(objects(text).is_empty(), "{text:?}");
    }
}

#[test]
fn a_kind_that_only_sounds_like_a_list_is_kept() {
    assert_eq!(objects("apiVersion: a.io/v1\nkind: AllowList\nspec: {}")[0].kind(), "AllowList");
}

#[test]
fn errors_give_the_document_and_the_line() {
    let pod = r#"{"apiVersion": "v1", "kind": "Pod"}"#;
    for (bytes, start) in [
        (format!("{TWO}---\n\napiVersion: v1\n").into(), "document 3, line 12: kind: Required value"),
        (format!("{TWO}---\na: b\n c: d\n").into(), "document 3, line 12: "),
        (format!("{TWO}---\n- a\n").into(), "document 3, line 11: expected an object"),
        (format!("{pod}\n{{\n\"a\" 1}}").into(), "document 2, line 3: expected `:`"),
        (format!("{pod}\n\n{{\"kind\": \"Pod\",\n\"apiVersion\": 1}}").into(), "document 2, line 4: apiVersion: "),
        (b"apiVersion: v1\nkind: List\nitems:\n\n- kind: Pod".into(), "document 1, line 5: items[0].apiVersion: "),
        (b"{\n// Why\n\"a\": 1,\n\"b\": 2}".into(), "document 1, line 2: JSON has no comments"),
        (b"{a: 1,\n b: [}".into(), "document 1, line 2: "),
        (format!("{pod}\n---\na: b\n c: d").into(), "document 2, line 4: "),
        (b"apiVersion: v1\nkind: List\nitems: 3".into(), "document 1, line 3: items: expected a list"),
        ([TWO.as_bytes(), b"note: caf\xe9"].concat(), "document 2, line 10: invalid UTF-8"),
    ] {
        let bytes: Vec<u8> = bytes;
        let error = Manifest::read(&bytes).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn a_field_is_found_at_its_line_or_that_of_its_parent() {
    let text = format!(
        "{TWO}metadata:\n  labels:\n    a: x\n    a.b/c: y\nspec:\n  containers:\n  - {{}}\n  - name: b\n    tty: 1"
    );
    let (_, origin) = Manifest::read(text.as_bytes()).unwrap().into_iter().nth(1).unwrap();
    for (field, line) in [
        ("", 8),
        ("status", 8),
        ("metadata.labels[a]", 12),
        ("metadata.labels.a.b/c", 13),
        ("spec.containers[0].name", 16),
        ("spec.containers[1].tty", 18),
    ] {
        assert_eq!(origin.error(field, "").line, line, "{field}");
    }
}

#[test]
fn a_repeated_key_is_noted_but_an_overridden_merge_is_not() {
    let repeat = |rest: &str| Manifest::read(format!("{TWO}{rest}").as_bytes()).unwrap().repeated_key().cloned();
    assert_eq!(repeat("spec:\n  a: 1\n  a: 2").unwrap().to_string(), "document 2, line 12: spec.a: duplicate field");
    assert_eq!(repeat("spec: &x {a: 1}\nstatus: {<<: *x, a: 2}"), None);
}
