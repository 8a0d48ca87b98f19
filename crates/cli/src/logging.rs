//! What the process writes to standard error.

use std::io;
use std::panic::{self, PanicHookInfo};

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

/// The level from which kube-apiserver logs each request.
const REQUESTS: u32 = 3;

#[derive(Args, Default)]
#[command(next_help_heading = "Logs")]
pub(crate) struct Logging {
    /// How each line on standard error is written.
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    logging_format: Format,

    /// From 3 up, every request and every failed connection is logged.
    #[arg(long, short, value_name = "LEVEL", default_value_t = 0)]
    v: u32,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Logging {
    pub(crate) fn start(&self) {
        let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
        let lines = match self.logging_format {
            Format::Text => lines.boxed(),
            Format::Json => {
                panic::set_hook(Box::new(log_panic));
                lines.json().flatten_event(true).boxed()
            }
        };
        // The libraries' own details may quote headers.
        let own = if self.v >= REQUESTS { Level::DEBUG } else { Level::INFO };
        let wanted = Targets::new().with_default(Level::INFO).with_target("skeg", own);
        tracing_subscriber::registry().with(lines).with(wanted).init();
    }
}

/// Rust's own report would be lines of text among the JSON.
fn log_panic(panic: &PanicHookInfo<'_>) {
    tracing::error!(at = panic.location().map(ToString::to_string), why = panic.payload_as_str(), "panicked");
}
