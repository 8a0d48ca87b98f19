//! Which handler a request goes to.

mod call;
mod health;
mod objects;
mod reviews;
mod snapshot;
mod subresource;

use std::sync::Arc;

use http::Method;
use skeg_core::{Reason, Status, User, names};

pub(crate) use call::Call;
pub(crate) use health::is_probe;

use crate::cluster::Cluster;
use crate::registry::Served;
use crate::reply::Reply;
use crate::request::{Request, Route, Target, Verb};
use crate::{Result, accounts, discovery, metrics, pods};

pub(crate) async fn answer(cluster: &Arc<Cluster>, request: &Request, user: &User, route: Route<'_>) -> Result<Reply> {
    let target = match route {
        Route::Resource(target) => target,
        Route::Other(_) if !matches!(request.head.method, Method::GET | Method::HEAD) => {
            return Err(method_not_allowed());
        }
        Route::Other("snapshot") => return snapshot::answer(cluster, user),
        Route::Other("metrics") => return Ok(metrics::reply(cluster)),
        Route::Other(path) => {
            let reply =
                health::answer(cluster, request, path).map(Ok).or_else(|| discovery::answer(cluster, request, path));
            return reply.unwrap_or_else(|| Ok(no_such_page()));
        }
    };
    let catalog = cluster.registry.catalog();
    let group_version = catalog.group_version(target.group, target.version);
    let served =
        group_version.and_then(|served| served.resource(target.resource)).filter(|served| is_in_scope(served, &target));
    let Some(served) = served else {
        return if group_version.is_some_and(|served| served.is_builtin()) {
            Err(no_such_resource())
        } else {
            Ok(no_such_page())
        };
    };
    request.warnings.add(served.policy.deprecation.clone());
    check_verb(served, &target)?;
    if let Some(problem) = names::path_segment(target.name).first() {
        return Err(Status::bad_request(format!("Name parameter invalid: {:?}: {problem}", target.name)));
    }
    dispatch(Call { cluster, request, user, served, target }).await
}

async fn dispatch(call: Call<'_>) -> Result<Reply> {
    if let Some(own) = subresource::find(&call) {
        return Box::pin(subresource::answer(&call, own)).await;
    } else if call.served.is_custom() {
        return objects::answer(&call).await;
    }
    match (call.target.resource, call.target.subresource) {
        ("bindings", "") | ("pods", "binding") => Box::pin(pods::bind(&call)).await,
        ("pods", "eviction") => Box::pin(pods::evict(&call)).await,
        (_, "attach" | "exec" | "log" | "portforward" | "proxy") => Err(Status::bad_request(format!(
            "{} needs a kubelet, and skeg is only an API server: it stores Pods, and nothing runs them",
            call.target.full_resource()
        ))),
        ("serviceaccounts", "token") => Box::pin(accounts::request_token(&call)).await,
        _ if call.served.api.verbs == ["create"] => Box::pin(reviews::answer(&call)).await,
        _ => objects::answer(&call).await,
    }
}

fn is_in_scope(served: &Served, target: &Target<'_>) -> bool {
    if served.api.namespaced {
        !target.namespace.is_empty() || target.name.is_empty()
    } else {
        target.namespace.is_empty()
    }
}

fn check_verb(served: &Served, target: &Target<'_>) -> Result<()> {
    let has_verb = |verbs: &[&str]| verbs.contains(&target.verb.name());
    let is_allowed = if target.subresource.is_empty() {
        let spans_namespaces = served.api.namespaced && target.namespace.is_empty();
        has_verb(&served.api.verbs)
            && match target.verb {
                Verb::Create | Verb::DeleteCollection => target.name.is_empty() && !spans_namespaces,
                Verb::Update | Verb::Patch => !target.name.is_empty(),
                _ => true,
            }
    } else {
        let found = served.api.subresources.iter().find(|subresource| subresource.name == target.subresource);
        match found.filter(|_| target.rest.is_empty() || target.subresource == "proxy") {
            Some(subresource) => has_verb(&subresource.verbs),
            None if served.is_custom() => return Err(served.not_found(target.name)),
            None => return Err(no_such_resource()),
        }
    };
    match is_allowed {
        true => Ok(()),
        false if served.is_custom() => {
            let (group, plural) = (&served.api.gvk.group, &served.api.plural);
            let message = format!(r#"{} is not supported on resources of kind "{plural}.{group}""#, target.verb.name());
            Err(Status::new(Reason::MethodNotAllowed, message).about(group, plural, ""))
        }
        false => Err(method_not_allowed()),
    }
}

fn no_such_page() -> Reply {
    Reply::text("404 page not found\n").with_code(404)
}

fn no_such_resource() -> Status {
    Status::new(Reason::NotFound, "the server could not find the requested resource").with_causes([])
}

fn method_not_allowed() -> Status {
    Status::new(Reason::MethodNotAllowed, "the server does not allow this method on the requested resource")
        .with_causes([])
}
