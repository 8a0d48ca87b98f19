//! `skeg new`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use skeg_generate::{Project, Sdk};

#[derive(Args)]
pub(crate) struct New {
    /// The folder to make. The last part of its path names the package.
    name: PathBuf,

    /// The API group of the operator's kind, such as example.com.
    #[arg(long)]
    group: String,

    /// The kind, such as Network.
    #[arg(long)]
    kind: String,

    /// A checkout of skeg, or the URL of its Git repository.
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    sdk: String,
}

pub(crate) fn run(New { name: folder, group, kind, sdk }: New) -> Result<()> {
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned();
    let files = Project { name, group, kind, sdk: source(sdk)? }.files()?;
    // The last step fails if anything has that name, so nothing is ever overwritten.
    let made = folder.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::create_dir(&folder));
    made.with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for (file, content) in files {
        let path = folder.join(file);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, content));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    eprintln!("Made {}. Run `cargo test` there; its README.md says what comes next.", folder.display());
    Ok(())
}

fn source(sdk: String) -> Result<Sdk> {
    if sdk.contains("://") || sdk.starts_with("git@") {
        return Ok(Sdk::Git(sdk));
    }
    let is_skeg = |folder: &PathBuf| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml"));
        manifest.is_ok_and(|text| text.lines().any(|line| line == r#"name = "skeg""#))
    };
    let folder = [Path::new(&sdk).join("crates/skeg"), PathBuf::from(&sdk)].into_iter().find(is_skeg);
    let folder = folder.with_context(|| format!("--sdk: {sdk} is neither a checkout of skeg nor a URL"))?;
    Ok(Sdk::Path(folder.canonicalize()?.to_str().context("--sdk: Cargo needs a path that is UTF-8")?.into()))
}
