//! Timestamps.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};
use jiff::tz::Offset;

const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// A moment in the years 1 to 9999, which remembers the offset that it was written with.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    utc: DateTime,
    offset: Offset,
}

impl Moment {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (clock, offset) = skeg_core::time::parse_local(text)?;
        Self { utc: clock, offset }.plus(-offset.duration_since(Offset::UTC))
    }

    pub(crate) fn from_seconds(seconds: i64) -> Option<Self> {
        Self { utc: EPOCH, offset: Offset::UTC }.plus(SignedDuration::from_secs(seconds))
    }

    pub(crate) fn utc(self) -> DateTime {
        self.utc
    }

    /// Whole seconds since 1970, rounded down.
    pub(crate) fn seconds(self) -> i64 {
        let since = self.utc.duration_since(EPOCH);
        since.as_secs() - i64::from(since.subsec_nanos() < 0)
    }

    pub(crate) fn plus(self, duration: SignedDuration) -> Option<Self> {
        self.utc.checked_add(duration).ok().filter(|utc| utc.year() >= 1).map(|utc| Self { utc, ..self })
    }

    /// What a clock at `offset` shows.
    pub(crate) fn clock(self, offset: Offset) -> DateTime {
        self.utc.saturating_add(offset.duration_since(Offset::UTC))
    }
}

/// RFC 3339, with as many digits of fraction as it takes.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (clock, minutes) = (self.clock(self.offset), self.offset.seconds().abs() / 60);
        let sign = if self.offset.is_negative() { '-' } else { '+' };
        match minutes {
            0 => write!(f, "{clock}Z"),
            _ => write!(f, "{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}
