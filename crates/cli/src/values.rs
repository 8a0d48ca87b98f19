//! The values of flags, in kube-apiserver's notation.

use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction};
use jiff::SignedDuration;
use skeg_server::Controllers;

/// Gives `#[arg(..)]` the option `boolean = DEFAULT`.
pub(crate) trait Boolean {
    /// Makes a flag that is true by itself, and that `=false` turns off.
    fn boolean(self, default: bool) -> Self;
}

impl Boolean for Arg {
    fn boolean(self, default: bool) -> Self {
        self.value_name("BOOL")
            .action(ArgAction::Set)
            .value_parser(BoolishValueParser::new())
            .num_args(0..=1)
            .default_missing_value("true")
            .default_value(if default { "true" } else { "false" })
    }
}

pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() };
    duration.and_then(|duration| duration.try_into().ok()).ok_or("expected 0, or a duration such as 90s or 1h30m")
}

pub(crate) fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    duration(text).ok().filter(|time| !time.is_zero()).ok_or("expected a positive duration, such as 90s or 1h30m")
}

pub(crate) fn controllers(text: &str) -> Result<Controllers, &'static str> {
    match text {
        "all" => Ok(Controllers::All),
        "none" => Ok(Controllers::None),
        _ => Err("expected all or none"),
    }
}
