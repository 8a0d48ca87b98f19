use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::LazyLock;

use crate::process::{Sandbox, outcome};

/// The help of every command, by its words, such as `skeg snapshot save`.
pub(crate) static HELP: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let (mut found, mut commands) = (BTreeMap::new(), vec!["skeg".to_owned()]);
    while let Some(command) = commands.pop() {
        let help = outcome(Sandbox::new().skeg(&["help"]).args(command.split(' ').skip(1))).unwrap();
        let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = rows.map_while(|row| row.split_whitespace().next()).filter(|name| *name != "help");
        commands.extend(names.map(|name| format!("{command} {name}")));
        found.insert(command, help);
    }
    found
});

/// The long flags that a text mentions.
pub(crate) fn flags(text: &str) -> BTreeSet<&str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    words.filter(|word| word.starts_with("--") && !word.ends_with('-')).collect()
}

/// The flags that a command has, leaving out those that its help only mentions.
pub(crate) fn flags_of(command: &str) -> BTreeSet<&'static str> {
    let rows = HELP[command].lines().map(str::trim_start).filter(|line| line.starts_with('-'));
    rows.filter_map(|row| row.split(' ').find(|word| word.starts_with("--"))).collect()
}

/// Checks the flags of each command of skeg's in a text. A command ends with its line, its quotation or at a comment.
pub(crate) fn assert_commands_have_their_flags(text: &str) {
    for call in text.replace("\\\n", "").split(['\n', '`', '#', '|', ')']) {
        // In reverse, a subcommand comes before its parent.
        let mut commands = HELP.keys().rev().filter(|command| *command != "skeg");
        if let Some((command, at)) = commands.find_map(|command| Some((command, call.find(command)?))) {
            assert!(flags(&call[at..]).is_subset(&flags_of(command)), "{command} lacks a flag of: {call}");
        }
    }
}

#[test]
fn every_command_has_examples_with_real_flags() {
    assert!(HELP.contains_key("skeg snapshot save"));
    for (command, help) in HELP.iter() {
        let (_, examples) = help.split_once("\nExamples:\n").expect(command);
        assert!(examples.contains(command), "{command}");
        assert_commands_have_their_flags(examples);
    }
}

#[test]
fn the_version_names_the_release_of_kubernetes() {
    let wanted = concat!("skeg ", env!("CARGO_PKG_VERSION"), " (Kubernetes 1.34.3)\n");
    assert_eq!(outcome(&mut Sandbox::new().skeg(&["--version"])).unwrap(), wanted);
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = outcome(&mut Sandbox::new().skeg(&["completions", "bash"])).unwrap();
    for (earlier, typed, wanted) in [("skeg", "sn", "snapshot\n"), ("skeg serve", "--in-m", "--in-memory\n")] {
        let words = format!("COMP_WORDS=({earlier} {typed}) COMP_CWORD={}", earlier.split(' ').count());
        let program = format!("{script}\n{words}; _skeg skeg {typed} ''; echo \"${{COMPREPLY[@]}}\"");
        assert_eq!(outcome(Command::new("bash").args(["-c", &program])).unwrap(), wanted);
    }
}
