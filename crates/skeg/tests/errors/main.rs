//! What does not compile, and what the compiler then says.
//!
//! In `programs/`, a comment `//^ TEXT` demands an error on the line above whose message starts with that text. Where the
//! words are the compiler's own, it gives the error's code. No other error is allowed.
#![cfg(test)]

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;

/// The `skeg` that Cargo built for this test. Asking Cargo for it again could select other features, and rebuild all.
///
/// Builds for other features or compilers lie beside it. Any that is newer has the same source, and does if it loads.
static SKEG: LazyLock<PathBuf> = LazyLock::new(|| {
    let is_skeg = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("libskeg-") && path.extension() == Some("rlib".as_ref())
    };
    let files = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap();
    let mut builds = Vec::from_iter(files.map(|entry| entry.unwrap().path()).filter(is_skeg));
    builds.sort_by_cached_key(|path| Reverse(path.metadata().unwrap().modified().unwrap()));
    builds.into_iter().find(|build| errors(&program("sound"), build).is_empty()).expect("skeg is beside this test")
});

#[derive(Debug)]
struct Error {
    line: usize,
    code: String,
    message: String,
}

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/errors/programs/{name}.rs"))
}

fn errors(program: &Path, skeg: &Path) -> Vec<Error> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=lib", "--error-format=json", "--cap-lints=allow", "--emit=metadata=-"]);
    rustc.arg(format!("--extern=skeg={}", skeg.display()));
    rustc.arg(format!("-Ldependency={}", skeg.parent().unwrap().display()));
    let output = rustc.arg(program).current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    let diagnostics = serde_json::Deserializer::from_slice(&output.stderr).into_iter::<Value>().map(Result::unwrap);
    let errors = Vec::from_iter(diagnostics.filter(|it| it["level"] == "error").filter_map(|error| {
        let span = error["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let line = span["line_start"].as_u64()?.try_into().ok()?;
        Some(Error { line, code: text(&error["code"]["code"]), message: text(&error["message"]) })
    }));
    assert_eq!(output.status.success(), errors.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    errors
}

/// Each `//^` comment, with the number of the last line of code before it.
fn demands(source: &str) -> Vec<(usize, &str)> {
    let (mut demands, mut code) = (Vec::new(), 0);
    for (number, line) in (1..).zip(source.lines()) {
        match line.trim_start().strip_prefix("//^ ") {
            Some(text) => demands.push((code, text)),
            None => code = number,
        }
    }
    demands
}

fn assert_fails_as_marked(name: &str) {
    let (source, errors) = (fs::read_to_string(program(name)).unwrap(), errors(&program(name), &SKEG));
    let demands = demands(&source);
    let meets = |error: &Error, (line, text): &(usize, &str)| {
        error.line == *line && (error.code == *text || error.message.starts_with(text))
    };
    let missing = Vec::from_iter(demands.iter().filter(|demand| !errors.iter().any(|error| meets(error, demand))));
    let others = Vec::from_iter(errors.iter().filter(|error| !demands.iter().any(|demand| meets(error, demand))));
    assert!(missing.is_empty() && others.is_empty(), "{name}.rs lacks {missing:#?} and has {others:#?}");
}

#[test]
fn bad_names_do_not_compile() {
    assert_fails_as_marked("names");
}

#[test]
fn bad_options_of_a_kind_do_not_compile() {
    assert_fails_as_marked("options");
}

#[test]
fn bad_constraints_and_types_without_a_structural_schema_do_not_compile() {
    assert_fails_as_marked("schemas");
}

#[test]
fn a_conversion_that_leaves_something_unaccounted_for_does_not_compile() {
    assert_fails_as_marked("conversions");
}

#[test]
fn a_namespace_on_a_cluster_scoped_kind_and_other_misuse_does_not_compile() {
    assert_fails_as_marked("kinds");
}
