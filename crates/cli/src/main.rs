//! The `skeg` command.

mod access;
mod envtest;
mod etcd;
mod flags;
mod process;
mod serve;
mod settings;
mod snapshot;
mod storage;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::envtest::Role;
use crate::flags::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false).init();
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
            Command::Snapshot(command) => process::run(snapshot::run(command)),
            Command::Envtest { folder } => envtest::assets::run(&folder),
        },
    }
}
