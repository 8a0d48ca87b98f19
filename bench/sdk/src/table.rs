//! The results, as a Markdown table.

use crate::job::Kind;

pub fn print_heading() {
    println!(
        "\
Microseconds of client CPU (user and system) for each object.
skeg-full decodes managedFields, as the peers do. skeg leaves them out, which is its default.
A ratio with ! misses its goal: at most 1 against the better peer, and for Pods at most 0.5 against kube-rs.

| Workload            | kube-rs | client-go | skeg-full | / kube-rs | / better |      skeg | / kube-rs | / better |
| ------------------- | ------: | --------: | --------: | --------: | -------: | --------: | --------: | -------: |"
    );
}

/// The times are in the order of [`CLIENTS`](crate::comparison::CLIENTS).
pub fn print_row(workload: &str, kind: Kind, [kube_rs, client_go, full, default]: [f64; 4]) {
    let goal = match kind {
        Kind::Pod => 0.5,
        Kind::Widget => 1.0,
    };
    let cells = |time: f64| {
        format!("{time:9.1} | {:>9} | {:>8}", judge(time / kube_rs, goal), judge(time / kube_rs.min(client_go), 1.0))
    };
    println!("| {workload:19} | {kube_rs:7.1} | {client_go:9.1} | {} | {} |", cells(full), cells(default));
}

fn judge(ratio: f64, goal: f64) -> String {
    format!("{}{ratio:.2}", if ratio > goal { "! " } else { "" })
}
