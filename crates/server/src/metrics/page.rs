//! Every metric, written out.

use std::fmt::{Display, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Series, process};
use crate::cluster::Cluster;
use crate::discovery;
use crate::load::{Load, Scarce};
use crate::reply::Reply;

#[derive(Default)]
pub(super) struct Page {
    text: String,
    /// The family that is being written.
    name: &'static str,
}

pub(crate) fn reply(cluster: &Cluster) -> Reply {
    let mut page = Page::default();
    page.requests(&sorted(cluster.metrics.requests.all()));
    page.family("apiserver_admission_webhook_admission_duration_seconds", "histogram", "Calls of admission webhooks.");
    sorted(cluster.metrics.webhooks.all()).iter().for_each(|series| page.histogram(series));
    page.load(&cluster.load);
    page.objects(cluster);
    page.build();
    process::describe(&mut page, cluster.metrics.started);
    Reply::whole("text/plain; version=0.0.4; charset=utf-8", page.text)
}

fn sorted(mut all: Vec<Arc<Series>>) -> Vec<Arc<Series>> {
    all.sort_unstable_by(|a, b| a.labels.cmp(&b.labels));
    all
}

impl Page {
    fn requests(&mut self, all: &[Arc<Series>]) {
        self.family("apiserver_request_total", "counter", "Finished requests.");
        for series in all {
            for (code, count) in series.codes() {
                self.sample(&format_args!(r#"{{code="{code}",{}}}"#, series.labels), &count);
            }
        }
        self.family("apiserver_request_duration_seconds", "histogram", "How long requests took, with any wait.");
        all.iter().for_each(|series| self.histogram(series));
        self.family("apiserver_longrunning_requests", "gauge", "Open watches.");
        for series in all.iter().filter(|series| series.labels.contains(r#"verb="WATCH""#)) {
            // This family has no such label, and a watch is never a dry run.
            if let Some((before, after)) = series.labels.split_once(r#"dry_run="","#) {
                self.sample(&format_args!("{{{before}{after}}}"), &series.open.load(Relaxed));
            }
        }
    }

    fn load(&mut self, load: &Load) {
        use Scarce::{Decoded, Leases, Lists, Reads, Threads, Writes};
        let (reads, writes) = (&r#"{request_kind="readOnly"}"#, &r#"{request_kind="mutating"}"#);
        self.family("apiserver_current_inflight_requests", "gauge", "Requests that are running.");
        self.sample(reads, &load.in_use(Reads));
        self.sample(writes, &(load.in_use(Writes) + load.in_use(Leases)));
        self.family("apiserver_current_inqueue_requests", "gauge", "Requests that wait for room.");
        self.sample(reads, &(load.waiting(Reads) + load.waiting(Lists)));
        self.sample(writes, &(load.waiting(Writes) + load.waiting(Leases) + load.waiting(Decoded)));
        self.family("skeg_paced_requests", "gauge", "Requests that wait because their user's have been slow.");
        self.sample(&"", &load.waiting(Threads));
    }

    fn objects(&mut self, cluster: &Cluster) {
        let catalog = cluster.registry.catalog();
        let stored = catalog.collections().filter(|served| served.api.verbs.contains(&"watch"));
        let mut counts = Vec::from_iter(stored.map(|served| {
            (served.api.gvk.group.as_str(), served.api.plural.as_str(), cluster.store.count(&served.collection.name))
        }));
        counts.sort_unstable();
        self.family("apiserver_resource_objects", "gauge", "Stored objects.");
        for (group, plural, count) in &counts {
            self.sample(&format_args!(r#"{{group="{group}",resource="{plural}"}}"#), count);
        }
        self.family("apiserver_storage_objects", "gauge", "Stored objects, under the older name.");
        for (group, plural, count) in &counts {
            let dot = if group.is_empty() { "" } else { "." };
            self.sample(&format_args!(r#"{{resource="{plural}{dot}{group}"}}"#), count);
        }
    }

    fn build(&mut self) {
        let version = discovery::version();
        let [git, major, minor, platform] = ["gitVersion", "major", "minor", "platform"].map(|key| &version[key]);
        self.family("kubernetes_build_info", "gauge", "Always 1, with the server's version.");
        self.sample(&format_args!("{{git_version={git},major={major},minor={minor},platform={platform}}}"), &1);
    }

    fn histogram(&mut self, series: &Series) {
        let (labels, mut total) = (&series.labels, 0);
        for (bound, count) in series.buckets() {
            let bound: &dyn Display = if bound.is_finite() { &bound } else { &"+Inf" };
            self.sample(&format_args!(r#"_bucket{{{labels},le="{bound}"}}"#), &count);
            total = count;
        }
        self.sample(&format_args!("_sum{{{labels}}}"), &series.seconds());
        self.sample(&format_args!("_count{{{labels}}}"), &total);
    }

    pub(super) fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.name = name;
        let _ = writeln!(self.text, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    /// `rest` follows the family's name: any suffix, and the labels.
    pub(super) fn sample(&mut self, rest: &dyn Display, value: &dyn Display) {
        let _ = writeln!(self.text, "{}{rest} {value}", self.name);
    }
}
