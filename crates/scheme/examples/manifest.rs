//! Checks a manifest of built-in kinds strictly, and prints it in the format that a media type names.
//!
//! ```sh
//! cargo run -p skeg-scheme --example manifest -- FILE application/yaml
//! ```

use std::io::Write;
use std::{env, fs, io};

use anyhow::{Context, Result};
use skeg_scheme::Scheme;

fn main() -> Result<()> {
    let path = env::args_os().nth(1).context("usage: manifest FILE [MEDIA-TYPE]")?;
    let media_type = env::args().nth(2).unwrap_or_else(|| "application/json".into());

    let codecs = Scheme::builder().builtins().build()?.codecs();
    let objects = codecs.clone().strict().decode_all(fs::read(path)?)?;
    Ok(io::stdout().write_all(&codecs.media_type(&media_type)?.encode_all(&objects)?)?)
}
