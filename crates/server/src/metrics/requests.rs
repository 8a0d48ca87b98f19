//! Under which labels a request is counted.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use http::{Method, header};
use tokio::time::Instant;

use super::Series;
use crate::cluster::Cluster;
use crate::request::{Request, Route, Verb};

const PATHS: [&str; 8] = ["api", "apis", "healthz", "livez", "metrics", "openapi", "readyz", "version"];
const HUNG_UP: u16 = 499;

/// A request under way, which is counted when this is dropped.
pub(crate) struct Measurement {
    series: Arc<Series>,
    began: Instant,
    code: u16,
    is_watch: bool,
}

#[derive(Default, Hash)]
struct Labels<'a> {
    verb: &'static str,
    group: &'a str,
    version: &'a str,
    resource: &'a str,
    /// Or the first segment of a path that is no resource's.
    subresource: &'a str,
    scope: &'static str,
    is_dry_run: bool,
}

impl Measurement {
    /// A request that is not allowed, or is for nothing that is served, has only a verb.
    pub(crate) fn begin(
        cluster: &Cluster,
        request: &Request,
        route: &Route<'_>,
        allowed: bool,
        began: Instant,
    ) -> Self {
        let (labels, roster) = (Labels::of(request, route), &cluster.metrics.requests);
        let series = allowed.then(|| roster.get(&labels)).flatten().unwrap_or_else(|| {
            let bare = Labels { verb: labels.verb, ..Labels::default() };
            let labels = if allowed && labels.are_served(cluster) { &labels } else { &bare };
            roster.get_or_add(labels, || Series::new(labels.to_string()))
        });
        Self { series, began, code: HUNG_UP, is_watch: false }
    }

    pub(crate) fn answered(mut self, code: u16, is_watch: bool) -> Self {
        if is_watch {
            self.series.open.fetch_add(1, Relaxed);
        }
        (self.code, self.is_watch) = (code, is_watch);
        self
    }
}

impl Drop for Measurement {
    fn drop(&mut self) {
        self.series.count(self.code);
        self.series.observe(self.began.elapsed());
        if self.is_watch {
            self.series.open.fetch_sub(1, Relaxed);
        }
    }
}

impl<'a> Labels<'a> {
    fn of(request: &Request, route: &Route<'a>) -> Self {
        let is_apply = || request.header(header::CONTENT_TYPE).is_some_and(|kind| kind.contains("apply-patch"));
        let verb = match (route, &request.head.method) {
            (Route::Resource(target), _) if target.verb == Verb::List => "LIST",
            (Route::Resource(target), _) if target.verb == Verb::Watch => "WATCH",
            (_, &Method::GET | &Method::HEAD) => "GET",
            (_, &Method::POST) => "POST",
            (_, &Method::PUT) => "PUT",
            (_, &Method::PATCH) if is_apply() => "APPLY",
            (_, &Method::PATCH) => "PATCH",
            (_, &Method::DELETE) => "DELETE",
            _ => "other",
        };
        match *route {
            Route::Other(path) => Self { verb, subresource: path.split('/').next().unwrap_or(path), ..Self::default() },
            Route::Resource(target) => Self {
                verb,
                group: target.group,
                version: target.version,
                resource: target.resource,
                subresource: target.subresource,
                scope: match (target.namespace, target.name) {
                    (_, name) if !name.is_empty() || target.verb == Verb::Create => "resource",
                    ("", _) => "cluster",
                    _ => "namespace",
                },
                is_dry_run: request.head.uri.query().is_some_and(|query| query.contains("dryRun=All")),
            },
        }
    }

    fn are_served(&self, cluster: &Cluster) -> bool {
        if self.resource.is_empty() {
            return PATHS.contains(&self.subresource);
        }
        let catalog = cluster.registry.catalog();
        let served = catalog.group_version(self.group, self.version).and_then(|served| served.resource(self.resource));
        served.is_some_and(|served| {
            self.subresource.is_empty() || served.api.subresources.iter().any(|known| known.name == self.subresource)
        })
    }
}

impl fmt::Display for Labels<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verb, group, version, resource, subresource, scope, .. } = *self;
        let component = if resource.is_empty() { "" } else { "apiserver" };
        let slash = if resource.is_empty() && !subresource.is_empty() { "/" } else { "" };
        let dry_run = if self.is_dry_run { "All" } else { "" };
        write!(f, r#"component="{component}",dry_run="{dry_run}",group="{group}",resource="{resource}","#)?;
        write!(f, r#"scope="{scope}",subresource="{slash}{subresource}",verb="{verb}",version="{version}""#)
    }
}
