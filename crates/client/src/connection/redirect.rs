//! Which redirects are followed.

use bytes::Bytes;
use http::header::LOCATION;
use http::{Request, Response, Uri};

/// As many as Go follows.
pub(super) const LIMIT: usize = 10;

/// The request that `response` asks for, if it stays below the server's URL: credentials go nowhere else.
pub(super) fn follow<B>(server: &Uri, request: &Request<Bytes>, response: &Response<B>) -> Option<Request<Bytes>> {
    match response.status().as_u16() {
        307 | 308 => {}
        // These would turn a write into a read, whose success would be taken for the write's.
        301..=303 if request.method().is_safe() => {}
        _ => return None,
    }
    let location = response.headers().get(LOCATION)?.to_str().ok().filter(|it| !it.starts_with("//"))?;
    let location: Uri = location.parse().ok()?;
    if location.authority().is_some()
        && (location.scheme(), location.authority()) != (server.scheme(), server.authority())
    {
        return None;
    }
    let below = location.path_and_query()?.as_str().strip_prefix(server.path().trim_end_matches('/'));
    let mut next = request.clone();
    *next.uri_mut() = below.filter(|path| path.starts_with('/'))?.parse().ok()?;
    Some(next)
}
