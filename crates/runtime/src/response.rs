//! What the manager's own servers answer with.

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Response, StatusCode};
use skeg_transport::Body;

pub(crate) const TEXT: &str = "text/plain; charset=utf-8";

pub(crate) fn response(status: StatusCode, content_type: &'static str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
