//! `skeg completions`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::flags::Command;

pub(crate) fn run(shell: Shell) -> Result<()> {
    // Writing straight to a closed pipe would panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "skeg", &mut script);
    io::stdout().write_all(&script).context("cannot write to standard output")
}
