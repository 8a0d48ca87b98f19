//! The manual agrees with the binary and with the repository.

use std::fs;
use std::path::{Path, PathBuf};

use crate::help::{HELP, assert_commands_have_their_flags, flags, flags_of};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn pages_in(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some("md".as_ref())).collect()
}

fn pages() -> Vec<PathBuf> {
    [pages_in("."), pages_in("docs")].concat()
}

/// What is outside blocks of code.
fn prose(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

fn anchor(heading: &str) -> String {
    let kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    String::from_iter(heading.chars().filter(kept)).trim().to_lowercase().replace(' ', "-")
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    for page in pages() {
        let text = prose(&page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || prose(&target).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(target.exists() && (wanted.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_readme_lists_every_page_and_states_the_version_of_rust() {
    let readme = read("README.md");
    for page in pages_in("docs") {
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{link}");
    }
    assert!(readme.contains(concat!("Rust ", env!("CARGO_PKG_RUST_VERSION"), " ")));
}

#[test]
fn every_command_in_the_manual_and_the_deployment_files_has_real_flags() {
    let dockerfile = read("Dockerfile").replace("\", \"", " ");
    for text in pages().iter().map(read).chain([dockerfile, read("deploy/skeg.service")]) {
        assert_commands_have_their_flags(&text);
    }
}

#[test]
fn the_tables_of_flags_are_true_and_no_flag_goes_unmentioned() {
    let real = HELP.keys().flat_map(|command| flags_of(command)).collect();
    let manual = String::from_iter(pages_in("docs").iter().map(read));
    assert_eq!(Vec::from_iter(flags(&manual).intersection(&real)), Vec::from_iter(&real));

    for table in manual.split("| Flag | Default |").skip(1) {
        let first_cells = table.lines().skip(2).map_while(|row| row.split('|').nth(1));
        first_cells.for_each(|cell| assert!(flags(cell).is_subset(&real), "{cell}"));
    }
}
