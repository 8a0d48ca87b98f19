//! A skeg process with its defaults: TLS, RBAC, admission, the controllers and fsync.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::param::{clock_ticks_per_second, page_size};
use skeg_client::Client;
use tokio::process::{Child, Command};

pub struct Server {
    process: Child,
    kubeconfig: PathBuf,
    pub client: Client,
}

impl Server {
    /// Returns once `/readyz` passes.
    pub async fn start(binary: &str, folder: &Path) -> Result<Self> {
        let kubeconfig = folder.join("kubeconfig");
        let mut command = Command::new(binary);
        command.args(["serve", "--secure-port=0", "--data-dir"]).arg(folder).stdout(Stdio::null()).kill_on_drop(true);
        let mut process = command.spawn()?;
        while !kubeconfig.exists() {
            ensure!(process.try_wait()?.is_none(), "the server ended before it was ready");
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        let client = Client::from_kubeconfig(&kubeconfig).await?;
        client.rest("v1")?.get().absolute_path("/readyz").send().await?;
        Ok(Self { process, kubeconfig, client })
    }

    /// A client that shares no connection, as no kubelet or operator does.
    pub async fn connect(&self) -> Result<Client> {
        Ok(Client::from_kubeconfig(&self.kubeconfig).await?)
    }

    pub async fn kill(mut self) -> Result<()> {
        self.process.kill().await?;
        Ok(fs::remove_file(&self.kubeconfig)?)
    }

    pub fn cpu_seconds(&self) -> Result<f64> {
        Ok((self.statistic(14)? + self.statistic(15)?) / clock_ticks_per_second() as f64)
    }

    pub fn resident_mebibytes(&self) -> Result<f64> {
        Ok(self.statistic(24)? * page_size() as f64 / f64::from(1 << 20))
    }

    /// The field that proc_pid_stat(5) gives this number. The second is the program's name, in parentheses.
    fn statistic(&self, number: usize) -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id().context("the server has ended")?))?;
        let field = stat.rsplit(')').next().and_then(|fields| fields.split_whitespace().nth(number - 3));
        Ok(field.context("the process's statistics are cut short")?.parse()?)
    }
}
