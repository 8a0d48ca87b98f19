use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use anyhow::Result;
use tokio::process::Command;

use super::process::Process;

const MEMBERS: usize = 3;

/// Starts an etcd cluster in `folder`, and gives its members and their client URLs.
pub(super) fn start(etcd: &Path, folder: &Path) -> Result<(Vec<Process>, String)> {
    // A member must get its ports back after a kill, and no other program binds this loopback address.
    let [_, a, b, c] = std::process::id().to_be_bytes();
    let host = Ipv4Addr::new(127, a + 64, b, c);
    let held = (0..2 * MEMBERS).map(|_| TcpListener::bind((host, 0))).collect::<Result<Vec<_>, _>>()?;
    let urls = held.into_iter().map(|held| Ok(format!("http://{}", held.local_addr()?))).collect::<Result<Vec<_>>>()?;
    let (clients, peers) = urls.split_at(MEMBERS);

    let name = |index| format!("etcd-{index}");
    let cluster = Vec::from_iter(peers.iter().enumerate().map(|(index, url)| format!("{}={url}", name(index))));
    let member = |index: usize| {
        let mut command = Command::new(etcd);
        command.args(["--name", &name(index), "--data-dir"]).arg(folder.join(name(index)));
        command.args(["--listen-client-urls", &clients[index], "--advertise-client-urls", &clients[index]]);
        command.args(["--listen-peer-urls", &peers[index], "--initial-advertise-peer-urls", &peers[index]]);
        command.args(["--initial-cluster", &cluster.join(","), "--heartbeat-interval=30", "--election-timeout=150"]);
        Process::spawn(command, folder.join(name(index)).with_extension("log"))
    };
    Ok(((0..MEMBERS).map(member).collect::<Result<_>>()?, clients.join(",")))
}
