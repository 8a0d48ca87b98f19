//! The results, as a Markdown table.

use crate::job::Kind;

/// What is measured, and by how many times skeg is meant to beat the better peer.
pub struct Figure(&'static str, Option<f64>);

pub const INFORMER: [Figure; 6] = [
    Figure("sync", Some(3.0)),
    Figure("sync, peak MiB", Some(4.0)),
    Figure("sync, then read all", Some(1.0)),
    Figure("watch event, in a burst", Some(2.0)),
    Figure("watch event, one at a time", Some(2.0)),
    Figure("repeated cached read", None),
];

pub const CONTROLLER: [Figure; 2] =
    [Figure("sync and reconcile", Some(2.0)), Figure("the same, with a patch", Some(2.0))];

pub struct Row {
    kind: Kind,
    figure: &'static Figure,
    /// For kube-rs, Go, skeg and perhaps skeg with typed events.
    values: Vec<f64>,
}

impl Row {
    pub fn all<const N: usize>(kind: Kind, figures: &'static [Figure; N], programs: Vec<[f64; N]>) -> [Self; N] {
        std::array::from_fn(|at| Self {
            kind,
            figure: &figures[at],
            values: programs.iter().map(|it| it[at]).collect(),
        })
    }
}

pub fn print(rows: &[Row]) {
    if rows.is_empty() {
        return;
    }
    println!(
        "
Microseconds of CPU (user and system) for each object or event. Go is client-go, or controller-runtime.
The gain is the better peer's figure over skeg's, and one with ! misses its goal.
skeg's handler takes its events undecoded. In the last column it decodes them, both old and new.

| Workload                           | kube-rs |      Go |    skeg |    Gain | skeg, typed |
| ---------------------------------- | ------: | ------: | ------: | ------: | ----------: |"
    );
    for Row { kind, figure: Figure(name, goal), values } in rows {
        let [kube_rs, go, skeg, ref typed @ ..] = values[..] else { continue };
        let gain = kube_rs.min(go) / skeg;
        let gain = format!("{}{gain:.2}", if goal.is_some_and(|goal| gain < goal) { "! " } else { "" });
        let (workload, typed) = (format!("{kind:?}: {name}"), typed.first().map(|it| format!("{it:.1}")));
        println!(
            "| {workload:34} | {kube_rs:7.1} | {go:7.1} | {skeg:7.1} | {gain:>7} | {:>11} |",
            typed.unwrap_or_default()
        );
    }
}
