//! The usual metrics of a process. Only Linux has more than its start time.

use std::fs;
use std::time::SystemTime;

use super::page::Page;

/// `USER_HZ`, which is fixed on every architecture that Rust supports.
const TICKS_PER_SECOND: f64 = 100.0;

pub(super) fn describe(page: &mut Page, started: SystemTime) {
    let started = started.duration_since(SystemTime::UNIX_EPOCH).ok().map(|since| since.as_secs_f64());
    let descriptors = fs::read_dir("/proc/self/fd").ok().map(|all| all.count() as f64);
    for (name, kind, help, value) in [
        ("process_cpu_seconds_total", "counter", "User and system CPU time.", cpu_seconds()),
        ("process_open_fds", "gauge", "Open file descriptors.", descriptors),
        ("process_resident_memory_bytes", "gauge", "Resident memory.", resident_bytes()),
        ("process_start_time_seconds", "gauge", "When the server started, in Unix time.", started),
    ] {
        if let Some(value) = value {
            page.family(name, kind, help);
            page.sample(&"", &value);
        }
    }
}

fn cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // `utime` and `stime` are the 14th and 15th fields. The second, the program's name, may hold spaces.
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2).map(|ticks| ticks.parse::<f64>().ok());
    Some(ticks.sum::<Option<f64>>()? / TICKS_PER_SECOND)
}

fn resident_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}
