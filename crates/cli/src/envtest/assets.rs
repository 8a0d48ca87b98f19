//! `skeg envtest`: the folder in which test frameworks look for their binaries.

use std::env::{self, consts};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::{fs, process};

use anyhow::{Context, Result, bail};
use skeg_server::KUBERNETES_VERSION;

use super::{APISERVER, ETCD};

const KUBECTL: &str = "kubectl";

pub(crate) fn run(folder: &Path) -> Result<()> {
    let root = path::absolute(folder)?;
    let skeg = env::current_exe().and_then(fs::canonicalize).context("cannot find the skeg binary")?;
    let layouts = [root.clone(), root.join("k8s").join(release())];
    let entries: Vec<_> = layouts.iter().flat_map(|folder| [folder.join(APISERVER), folder.join(ETCD)]).collect();
    if let Some(taken) = entries.iter().find(|entry| entry.exists() && !entry.is_symlink()) {
        bail!("{} exists and is not a link; remove it, or choose another folder", taken.display());
    }

    fs::create_dir_all(&layouts[1]).with_context(|| format!("cannot create {}", layouts[1].display()))?;
    entries.iter().try_for_each(|entry| link(&skeg, entry))?;
    if let Some(kubectl) = installed_kubectl() {
        let mut missing = layouts.iter().map(|folder| folder.join(KUBECTL)).filter(|entry| !entry.exists());
        missing.try_for_each(|entry| link(&kubectl, &entry))?;
    }
    Ok(io::stdout().write_all(&[root.as_os_str().as_bytes(), b"\n"].concat())?)
}

/// The name that fabric8 expects, with Go's words for the platform.
fn release() -> String {
    let go = |name| match name {
        "macos" => "darwin",
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{KUBERNETES_VERSION}-{}-{}", go(consts::OS), go(consts::ARCH))
}

fn installed_kubectl() -> Option<PathBuf> {
    let found = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(KUBECTL)).find(|path| path.is_file());
    path::absolute(found?).ok()
}

/// Replaces `entry` in one step, since other test runs may be starting it.
fn link(target: &Path, entry: &Path) -> Result<()> {
    let draft = entry.with_extension(process::id().to_string());
    let linked = symlink(target, &draft).and_then(|()| fs::rename(&draft, entry));
    linked.with_context(|| format!("cannot create {}", entry.display()))
}
