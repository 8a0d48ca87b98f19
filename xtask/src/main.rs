//! Maintenance commands, run as `cargo xtask`.

mod table;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the table of built-in types and resources. Needs Go and kubectl.
    Table(table::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Table(options) => table::regenerate(&options),
    }
}
