//! The innermost service: credentials, compression and the network.

mod exec;
mod gzip;
mod oidc;
mod redirect;
mod session;

use std::sync::Arc;

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, AUTHORIZATION};
use http::{HeaderValue, Request, Response, StatusCode};
use parking_lot::Mutex;
use skeg_transport::{Body, SendError};

use self::session::Session;
use crate::{Config, Error, Result, Service};

pub(crate) struct Connection {
    config: Config,
    session: Mutex<Arc<Session>>,
    /// Held while renewing, so that a burst of requests runs a plugin once.
    renewal: tokio::sync::Mutex<()>,
}

impl Connection {
    pub(crate) async fn open(config: Config) -> Result<Self> {
        let session = Mutex::new(Arc::new(Session::start(&config, None).await?));
        Ok(Self { config, session, renewal: tokio::sync::Mutex::default() })
    }

    pub(crate) fn into_service(self) -> Service {
        let connection = Arc::new(self);
        Service::new(tower::service_fn(move |request: Request<Body>| connection.clone().call(request)))
    }

    async fn call(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let mut request = Request::from_parts(head, body.bytes().await.map_err(Error::of_service)?);
        let inflates = self.config.compression && !request.headers().contains_key(ACCEPT_ENCODING);
        if inflates {
            request.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        let response = if request.headers().contains_key(AUTHORIZATION) {
            self.send(&*self.fresh_session().await?, &request).await?
        } else {
            self.send_authorized(request).await?
        };
        Ok(if inflates { gzip::inflate(response) } else { response })
    }

    /// The server has not acted on a request that it answers with 401, so any can be repeated with new credentials.
    async fn send_authorized(self: &Arc<Self>, mut request: Request<Bytes>) -> Result<Response<Body>> {
        let session = self.fresh_session().await?;
        session.authorize(&mut request);
        let response = self.send(&session, &request).await?;
        if response.status() != StatusCode::UNAUTHORIZED {
            return Ok(response);
        }
        let renewed = self.renew(session.clone()).await?;
        if renewed.has_credentials_of(&session) {
            return Ok(response);
        }
        renewed.authorize(&mut request);
        self.send(&renewed, &request).await
    }

    async fn send(&self, session: &Session, request: &Request<Bytes>) -> Result<Response<Body>> {
        let mut response = self.send_once(session, request).await?;
        for _ in 0..redirect::LIMIT {
            let Some(next) = redirect::follow(&self.config.server, request, &response) else { break };
            response = self.send_once(session, &next).await?;
        }
        Ok(response)
    }

    async fn send_once(&self, session: &Session, request: &Request<Bytes>) -> Result<Response<Body>> {
        session.pool.send(request).await.map_err(|error| match error {
            SendError::Broken(cause) => Error::Disconnected(cause),
            SendError::Connect(cause) | SendError::Refused(cause) => {
                Error::Unreachable { server: self.config.server.to_string(), cause }
            }
        })
    }

    async fn fresh_session(self: &Arc<Self>) -> Result<Arc<Session>> {
        let session = self.session.lock().clone();
        if session.has_expired() { self.renew(session).await } else { Ok(session) }
    }

    /// Runs as a task of its own, so that a caller's timeout does not cut a user's login short.
    async fn renew(self: &Arc<Self>, stale: Arc<Session>) -> Result<Arc<Session>> {
        let this = self.clone();
        let renewal = tokio::spawn(async move {
            let _turn = this.renewal.lock().await;
            if Arc::ptr_eq(&this.session.lock(), &stale) {
                let renewed = Session::start(&this.config, Some(&stale)).await?;
                *this.session.lock() = Arc::new(renewed);
            }
            Ok(this.session.lock().clone())
        });
        renewal.await.map_err(|stopped| Error::Disconnected(stopped.into()))?
    }
}
