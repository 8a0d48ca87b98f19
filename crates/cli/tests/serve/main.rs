//! `skeg serve` and `skeg envtest`, as their users meet them: the real binary, its files, and HTTPS.

#![cfg(test)]

mod access;
mod api;
mod crashes;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod disk_faults;
mod encryption;
mod envtest;
mod etcd;
mod files;
mod flags;
mod formats;
mod generate;
mod help;
mod lifetime;
mod manual;
mod operations;
mod process;
mod snapshots;
