//! The `batch` group.

pub(crate) mod cron_job;
pub(crate) mod job;
pub(crate) mod policies;
pub(crate) mod status;

mod indexes;
mod schedule;
#[cfg(test)]
mod tests;
