//! The `skeg` command.

mod access;
mod capacity;
mod completions;
mod envtest;
mod etcd;
mod examples;
mod flags;
mod generate;
mod logging;
mod new;
mod process;
mod serve;
mod settings;
mod snapshot;
mod storage;
mod values;

use std::process::ExitCode;

use clap::Parser;

use crate::envtest::Role;
use crate::flags::Command;
use crate::logging::Logging;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Address space is reserved in steps of this many KiB. The default, a GiB, would waste half of a tight `ulimit -d`.
const RESERVE: std::ffi::c_long = 32 << 10;

fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, RESERVE);
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> anyhow::Result<()> {
    match Role::of_this_process() {
        Some(Role::ApiServer) => process::run(envtest::apiserver::run()),
        Some(Role::Etcd) => process::run(envtest::etcd::run()),
        None => match Command::parse() {
            Command::Serve(flags) => process::run(serve::run(*flags)),
            Command::Snapshot(command) => {
                Logging::default().start();
                process::run(snapshot::run(command))
            }
            Command::Gen(generator) => generate::run(generator),
            Command::New(flags) => new::run(flags),
            Command::Envtest { folder } => envtest::assets::run(&folder),
            Command::Completions { shell } => completions::run(shell),
        },
    }
}
