//! `skeg gen`.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Subcommand;
use skeg_generate::Crds;

use crate::examples;

#[derive(Subcommand)]
pub(crate) enum Generator {
    /// Print one Rust module with the types of some CRDs.
    #[command(after_help = examples::TYPES)]
    Types {
        /// YAML or JSON files, or - for standard input. Objects that are not CRDs are passed over.
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,

        /// Print nothing, and fail unless this file is what would be printed.
        #[arg(long, value_name = "FILE")]
        check: Option<PathBuf>,
    },
}

pub(crate) fn run(Generator::Types { files, check }: Generator) -> Result<()> {
    let mut crds = Crds::default();
    for file in &files {
        let name = if file == "-" { Path::new("standard input") } else { file }.display();
        crds.add(&read(file).with_context(|| format!("cannot read {name}"))?).with_context(|| name.to_string())?;
    }
    let module = crds.module()?;
    match check {
        Some(file) => compare(&file, &module),
        None => io::stdout().write_all(module.as_bytes()).context("cannot write to standard output"),
    }
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    if file != "-" {
        return fs::read(file);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

/// Git, an editor or a shell on Windows may have changed the line endings, or added a byte order mark.
fn compare(file: &Path, module: &str) -> Result<()> {
    let found = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let found = found.trim_start_matches('\u{feff}');
    if found.lines().ne(module.lines()) {
        let line = 1 + found.lines().zip(module.lines()).take_while(|(found, wanted)| found == wanted).count();
        bail!("{} is stale from line {line}: write it again, with the same command without --check", file.display());
    }
    Ok(())
}
