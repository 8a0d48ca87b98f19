//! Wall time, CPU time and memory over one timed section.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use serde::Serialize;

use crate::call::Reply;

const SAMPLE_EVERY: Duration = Duration::from_millis(20);

pub struct Usage {
    wall: Duration,
    pub server_cpu: Duration,
    client_cpu: Duration,
    resident_kib: u64,
    peak_kib: u64,
}

/// The figures of one workload. CPU times are for one operation.
#[derive(Serialize)]
pub struct Report {
    operations: usize,
    /// How large one operation is, in items, where that changes with the scale.
    size: Option<usize>,
    cpu_us: f64,
    client_cpu_us: f64,
    wall_ms: f64,
    p50_ms: f64,
    p99_ms: f64,
    resident_mib: f64,
    peak_mib: f64,
}

/// Runs `work`, and says what the processes `pids` used meanwhile.
pub async fn measure<T>(pids: &[i32], work: impl Future<Output = Result<T>>) -> Result<(T, Usage)> {
    let (stop, stopped) = mpsc::channel::<()>();
    let sampled = pids.to_vec();
    let sampler = std::thread::spawn(move || {
        let mut peak = resident_kib(&sampled)?;
        while stopped.recv_timeout(SAMPLE_EVERY) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(resident_kib(&sampled)?);
        }
        anyhow::Ok(peak)
    });
    let own = [Pid::this().as_raw()];
    let (client, server, start) = (cpu_time(&own)?, cpu_time(pids)?, Instant::now());
    let output = work.await?;
    let (wall, server_cpu, client_cpu) = (start.elapsed(), cpu_time(pids)? - server, cpu_time(&own)? - client);
    drop(stop);
    let resident_kib = resident_kib(pids)?;
    let peak_kib = sampler.join().map_err(|_| anyhow!("the sampler panicked"))??.max(resident_kib);
    Ok((output, Usage { wall, server_cpu, client_cpu, resident_kib, peak_kib }))
}

impl Usage {
    /// The report of a section with one operation for each of `latencies`.
    pub fn report(&self, mut latencies: Vec<Duration>) -> Report {
        latencies.sort_unstable();
        let operations = latencies.len();
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let percentile = |share: usize| milliseconds(latencies[(operations * share).div_ceil(100) - 1]);
        let for_each = |time: Duration| time.as_secs_f64() * 1e6 / operations as f64;
        Report {
            operations,
            size: None,
            cpu_us: for_each(self.server_cpu),
            client_cpu_us: for_each(self.client_cpu),
            wall_ms: milliseconds(self.wall),
            p50_ms: percentile(50),
            p99_ms: percentile(99),
            resident_mib: self.resident_kib as f64 / 1024.0,
            peak_mib: self.peak_kib as f64 / 1024.0,
        }
    }

    /// The report of a section with one operation for each reply.
    pub fn report_replies<'a>(&self, replies: impl IntoIterator<Item = &'a Reply>) -> Report {
        self.report(replies.into_iter().map(|reply| reply.latency).collect())
    }

    /// The report of a section that is one operation.
    pub fn report_whole(&self) -> Report {
        self.report(vec![self.wall])
    }
}

impl Report {
    pub fn sized(self, size: usize) -> Self {
        Self { size: Some(size), ..self }
    }
}

/// User and system time since the processes began. /proc counts in ticks of 10 ms, too coarse for a fast server.
pub fn cpu_time(pids: &[i32]) -> Result<Duration> {
    let of = |pid| Ok::<_, nix::Error>(Duration::from(clock_getcpuclockid(Pid::from_raw(pid))?.now()?));
    pids.iter().map(|&pid| of(pid).with_context(|| format!("reading the CPU clock of process {pid}"))).sum()
}

fn resident_kib(pids: &[i32]) -> Result<u64> {
    let of = |pid| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
        let value = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
        anyhow::Ok(value.context("it has ended")?.parse::<u64>()?)
    };
    pids.iter().map(|pid| of(pid).with_context(|| format!("reading the memory of process {pid}"))).sum()
}
