//! Compressed replies.

use std::io::Write;
use std::mem;

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use futures_util::{TryStreamExt, stream};
use http::Response;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http_body_util::BodyExt;
use skeg_transport::Body;
use tower::BoxError;

/// The response with its body decompressed as it arrives, if it is compressed.
pub(super) fn inflate(mut response: Response<Body>) -> Response<Body> {
    if response.headers().get(CONTENT_ENCODING).is_none_or(|encoding| encoding != "gzip") {
        return response;
    }
    response.headers_mut().remove(CONTENT_ENCODING);
    response.headers_mut().remove(CONTENT_LENGTH);
    response.map(|body| {
        let state = (body.into_data_stream(), MultiGzDecoder::new(Vec::new()));
        Body::from_stream(stream::try_unfold(state, async |(mut chunks, mut decoder)| {
            let Some(chunk) = chunks.try_next().await? else {
                decoder.try_finish()?;
                return Ok::<_, BoxError>(None);
            };
            decoder.write_all(&chunk)?;
            decoder.flush()?;
            Ok(Some((Bytes::from(mem::take(decoder.get_mut())), (chunks, decoder))))
        }))
    })
}
