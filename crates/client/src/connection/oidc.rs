//! Refreshing the tokens of an OpenID Connect login.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, request};
use skeg_core::Value;
use skeg_transport::Client;
use tower::BoxError;

use crate::config::{Tokens, proxy_for};
use crate::{ConfigError, Oidc, Secret};

/// How long before its expiry a token is given up, since clocks differ.
const MARGIN: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY: usize = 1 << 20;

/// Tokens that have not expired: the freshest that are known, or else new ones.
pub(super) async fn current(login: &Oidc, held: Option<&Tokens>) -> Result<Tokens, ConfigError> {
    // Clients of one process take turns, so that the second finds the first's tokens in the file.
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _turn = TURN.lock().await;
    let known = held.cloned().unwrap_or_else(|| login.tokens());
    let known =
        login.saved().filter(|saved| expiry(saved).is_none_or(|saved| Some(saved) >= expiry(&known))).unwrap_or(known);
    if expiry(&known).is_none_or(|expiry| expiry > SystemTime::now()) {
        return Ok(known);
    }
    let tokens = refresh(login, known).await.map_err(|error| ConfigError::Oidc(error.to_string()))?;
    if let Err(error) = login.save(&tokens) {
        tracing::warn!(error, "cannot save the refreshed OIDC tokens, so other programs may have to log in again");
    }
    Ok(tokens)
}

/// When to refresh. An ID token that does not say is left for the server to judge.
pub(super) fn expiry(tokens: &Tokens) -> Option<SystemTime> {
    let Some(token) = &tokens.id else { return Some(UNIX_EPOCH) };
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.expose().split('.').nth(1)?).ok()?;
    let seconds = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?.saturating_sub(MARGIN))
}

async fn refresh(login: &Oidc, expired: Tokens) -> Result<Tokens, BoxError> {
    let required = |name| login.setting(name).map(Secret::expose).ok_or(format!("the kubeconfig has no {name}"));
    let refresh_token = expired.refresh.ok_or("the kubeconfig has no refresh-token: log in again")?;
    let (issuer, client_id) = (required("idp-issuer-url")?.trim_end_matches('/'), required("client-id")?);
    let client = Client::new(login.authorities()?.as_ref().map(|pem| pem.expose().as_bytes()))?;
    let provider = ask(&client, Request::get(format!("{issuer}/.well-known/openid-configuration")), "").await?;

    let endpoint = provider["token_endpoint"].as_str().ok_or("the provider names no token_endpoint")?;
    let mut request = Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
    let mut form = vec![("grant_type", "refresh_token"), ("refresh_token", refresh_token.expose())];
    // RFC 6749: every provider takes a secret in this header, and a client without one names itself in the form.
    match login.setting("client-secret") {
        Some(secret) => {
            let encode = |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
            let pair = BASE64_STANDARD.encode([client_id, secret.expose()].map(encode).join(":"));
            request = request.header(AUTHORIZATION, format!("Basic {pair}"));
        }
        None => form.push(("client_id", client_id)),
    }
    let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
    let issued = ask(&client, request, form).await?;
    let token = |name: &str| issued[name].as_str().filter(|token| !token.is_empty()).map(Secret::from);
    let id = token("id_token").ok_or("the provider sent no id_token: log in again, with the scope openid")?;
    Ok(Tokens { id: Some(id), refresh: token("refresh_token").or(Some(refresh_token)) })
}

/// Of a refusal only the code is quoted, since its description may repeat a token.
async fn ask(client: &Client, request: request::Builder, body: impl Into<Bytes>) -> Result<Value, BoxError> {
    let request = request.body(body.into())?;
    let (url, client) = (request.uri().clone(), client.clone().through(proxy_for(request.uri())?));
    let (status, reply) = client.fetch(request, TIMEOUT, MAX_REPLY).await.map_err(|error| format!("{url}: {error}"))?;
    let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
    if status.is_success() {
        Ok(reply)
    } else {
        Err(format!("{url} answered {status}: {:?}", reply["error"].text()).into())
    }
}
