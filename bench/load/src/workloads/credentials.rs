//! Service account tokens, and new connections.

use anyhow::{Context, Result};
use serde_json::json;

use crate::call::{Call, Reply};
use crate::check::contains;
use crate::client::Client;
use crate::kubeconfig::Kubeconfig;
use crate::meter::Report;
use crate::objects::named;
use crate::run::{IN_FLIGHT, Run, core_path};

pub async fn issue_tokens(run: &Run) -> Result<Report> {
    let (tokens, report) = issue(run, run.scaled(1000)).await?;
    present(run, &tokens.iter().collect::<Vec<_>>()).await?;
    Ok(report)
}

/// Each token is used ten times on average.
pub async fn use_tokens(run: &Run) -> Result<Report> {
    let (tokens, _) = issue(run, run.scaled(500)).await?;
    run.quiet().await?;
    let picks = run.picks(10 * tokens.len(), tokens.len());
    present(run, &picks.into_iter().map(|index| &tokens[index]).collect::<Vec<_>>()).await
}

struct Token {
    user: String,
    text: String,
}

async fn issue(run: &Run, count: usize) -> Result<(Vec<Token>, Report)> {
    let namespace = run.own_namespace("tokens").await?;
    let path = core_path(&namespace, "serviceaccounts");
    let names: Vec<_> = (0..run.scaled(100)).map(|index| format!("account-{index}")).collect();
    run.create_all(&path, &Vec::from_iter(names.iter().map(|name| named("ServiceAccount", name)))).await?;

    let owners = names.iter().cycle().take(count);
    let call = |name| Call::post(&format!("{path}/{name}/token"), &json!({"spec": {"expirationSeconds": 3600}}));
    let (replies, report) = run.timed(owners.clone().map(call).collect(), IN_FLIGHT).await?;
    let token = |(reply, name): (&Reply, _)| {
        let text = reply.json(201)?["status"]["token"].as_str().context("the reply has no token")?.into();
        Ok(Token { user: format!("system:serviceaccount:{namespace}:{name}"), text })
    };
    Ok((replies.iter().zip(owners).map(token).collect::<Result<_>>()?, report))
}

/// Asks with each token who its user is.
async fn present(run: &Run, tokens: &[&Token]) -> Result<Report> {
    let client = Client::connect(Kubeconfig::load(&run.options.kubeconfig)?.without_user().endpoint()?).await?;
    let review = Call::post("/apis/authentication.k8s.io/v1/selfsubjectreviews", &json!({}));
    let calls = tokens.iter().map(|token| review.clone().header("authorization", &format!("Bearer {}", token.text)));
    let (replies, usage) = run.measure(client.send_all(calls.collect(), IN_FLIGHT)).await?;
    for (reply, token) in replies.iter().zip(tokens) {
        contains(&reply.json(201)?, &json!({"status": {"userInfo": {"username": token.user}}}))?;
    }
    Ok(usage.report_replies(&replies))
}

/// One operation is a full TLS handshake and one small request.
pub async fn connect(run: &Run) -> Result<Report> {
    let call = Call::get(&format!("/api/v1/namespaces/{}", run.namespace));
    run.quiet().await?;
    let step = async |_| run.client.another().await?.send(&call).await;
    let (replies, report) = run.timed_steps(run.scaled(1000), step).await?;
    replies.iter().try_for_each(|reply| contains(&reply.json(200)?, &named("Namespace", &run.namespace)))?;
    Ok(report)
}
