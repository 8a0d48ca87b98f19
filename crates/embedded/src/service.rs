//! A server as a client's service, with no connection between them.

use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock};

use futures_util::FutureExt;
use skeg_client::{Body, Client, Service};
use skeg_core::User;
use skeg_server::Handler;
use skeg_transport::Peer;

static ADMIN: LazyLock<Arc<Peer>> = LazyLock::new(|| {
    let user = User { name: "admin".into(), groups: vec!["system:masters".into()], ..User::default() };
    Arc::new(Peer { address: (Ipv4Addr::LOCALHOST, 0).into(), user: Some(user), has_certificate: true })
});

pub(crate) fn service(handler: Handler) -> Service {
    Service::new(tower::service_fn(move |request: http::Request<Body>| {
        let peer = request.extensions().get().unwrap_or(&*ADMIN).clone();
        handler.handle(request, peer).map(|response| Ok(response.map(Body::new)))
    }))
}

pub(crate) fn client(handler: Handler) -> Client {
    Client::from_service(service(handler))
}
