//! An answer on its way out: headers, compression and the body's framing.

use std::io::Write;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::Waker;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header};
use http_body_util::{Either, Full, StreamBody};
use hyper::body::Frame;
use parking_lot::Mutex;
use skeg_codec::{Format, json};
use skeg_core::{Reason, Status, Value};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::Result;
use crate::request::Request;

/// Smaller answers are not worth compressing.
pub(crate) const GZIP_THRESHOLD: usize = 128 << 10;
/// Clients and proxies limit the size of headers.
const WARNING_BUDGET: usize = 8 << 10;
const MAX_WARNING: usize = 1 << 10;

type Streamed<T> = Pin<Box<dyn Stream<Item = Result<T>> + Send>>;
/// The body of an answer.
pub type Body = Either<Full<Bytes>, StreamBody<Streamed<Frame<Bytes>>>>;

pub(crate) struct Reply {
    code: u16,
    headers: HeaderMap,
    content: Content,
    deadline: Option<Instant>,
}

pub(crate) enum Content {
    Whole(Bytes),
    Kept(Arc<Kept>),
    /// Too large to hold at once.
    Chunks(Streamed<Bytes>),
    /// Sent as they happen, so never held back for compression.
    Events(Streamed<Bytes>),
}

/// A body that many answers share, and that is compressed once for all of them.
pub(crate) struct Kept {
    plain: Bytes,
    gzipped: OnceLock<Bytes>,
}

impl Kept {
    pub(crate) fn new(body: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { plain: body.into_boxed_slice().into(), gzipped: OnceLock::new() })
    }
}

impl Reply {
    pub(crate) fn new(media_type: &'static str, content: Content) -> Self {
        let mut headers = HeaderMap::new();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache, private"));
        Self { code: 200, headers, content, deadline: None }
    }

    pub(crate) fn whole(media_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self::new(media_type, Content::Whole(body.into()))
    }

    pub(crate) fn text(text: impl Into<Bytes>) -> Self {
        Self::whole("text/plain; charset=utf-8", text).with_header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
    }

    /// Caches lay these headers over those that they have, and kubectl reads discovery by its cached `Content-Type`.
    pub(crate) fn not_modified() -> Self {
        Self { code: 304, headers: HeaderMap::new(), content: Content::Whole(Bytes::new()), deadline: None }
    }

    /// A document that is no stored object, as JSON or, if that is asked for, YAML.
    pub(crate) fn document(document: &Value, request: &Request) -> Self {
        Self::encoded(document, request.preferred_format(Format::is_text), &skeg_schema::ANY, request)
    }

    /// A `Status` object, in whichever format the client prefers.
    pub(crate) fn status(status: &Value, request: &Request) -> Self {
        let format = request.preferred_format(|_| true);
        Self::encoded(status, format, &crate::registry::meta_schema("Status"), request)
    }

    pub(crate) fn failure(status: &Status, request: &Request) -> Self {
        let reply = Self::status(&status.to_value(), request).with_code(status.code);
        match status.details.as_ref().map_or(0, |details| details.retry_after_seconds) {
            0 => reply,
            seconds => reply.with_header(header::RETRY_AFTER, &seconds.to_string()),
        }
    }

    fn encoded(value: &Value, format: Format, schema: &skeg_schema::Schema, request: &Request) -> Self {
        let mut body = Vec::new();
        skeg_codec::encode(value, format, schema, &mut body);
        if format == Format::Json && request.wants_pretty() {
            json::prettify(&std::mem::take(&mut body), &mut body);
        } else if format == Format::Json {
            body.push(b'\n');
        }
        Self::whole(format.media_type(), body)
    }

    pub(crate) fn with_code(self, code: u16) -> Self {
        Self { code, ..self }
    }

    pub(crate) fn with_header(mut self, name: HeaderName, value: &str) -> Self {
        self.headers.extend(HeaderValue::from_str(value).ok().map(|value| (name, value)));
        self
    }

    pub(crate) fn code(&self) -> u16 {
        self.code
    }

    pub(crate) fn is_watch(&self) -> bool {
        matches!(self.content, Content::Events(_))
    }

    /// The whole body, which is gathered if it comes in chunks. A watch has none.
    pub(crate) async fn gather(&mut self) -> Result<Bytes> {
        let whole = match &mut self.content {
            Content::Whole(body) => return Ok(body.clone()),
            Content::Kept(kept) => return Ok(kept.plain.clone()),
            Content::Events(_) => return Ok(Bytes::new()),
            Content::Chunks(chunks) => Bytes::from(chunks.try_collect::<Vec<_>>().await?.concat()),
        };
        self.content = Content::Whole(whole.clone());
        Ok(whole)
    }

    /// Keeps `companion` alive for as long as the body is being streamed.
    pub(crate) fn holding(mut self, companion: impl Send + 'static) -> Self {
        if let Content::Chunks(chunks) | Content::Events(chunks) = &mut self.content {
            let stream = std::mem::replace(chunks, stream::empty().boxed());
            *chunks = stream.inspect(move |_| _ = &companion).boxed();
        }
        self
    }

    /// Breaks a streamed body off at `deadline`.
    pub(crate) fn until(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    pub(crate) fn into_response(mut self, request: &Request) -> Response<Body> {
        for warning in warning_headers(request.warnings.take()) {
            self.headers.append(header::WARNING, warning);
        }
        let large = match &self.content {
            Content::Whole(body) => body.len() > GZIP_THRESHOLD,
            Content::Kept(kept) => kept.plain.len() > GZIP_THRESHOLD,
            Content::Chunks(_) => true,
            Content::Events(_) => false,
        };
        let compress = large && request.accepts_gzip();
        if compress {
            self.headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
            self.headers.append(header::VARY, HeaderValue::from_static("Accept-Encoding"));
        }
        let streamed = |chunks: Streamed<Bytes>| {
            let chunks = if compress { gzip(chunks) } else { chunks };
            let chunks = if let Some(deadline) = self.deadline { until(deadline, chunks) } else { chunks };
            Either::Right(StreamBody::new(chunks.map_ok(Frame::data).boxed()))
        };
        let whole = |body| Either::Left(Full::new(body));
        let mut response = Response::new(match self.content {
            Content::Whole(body) if compress => whole(gzip_whole(&body)),
            Content::Whole(body) => whole(body),
            Content::Kept(kept) if compress => whole(kept.gzipped.get_or_init(|| gzip_whole(&kept.plain)).clone()),
            Content::Kept(kept) => whole(kept.plain.clone()),
            Content::Chunks(chunks) | Content::Events(chunks) => streamed(chunks),
        });
        *response.status_mut() = StatusCode::from_u16(self.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        *response.headers_mut() = self.headers;
        response
    }
}

pub(crate) fn timed_out() -> Status {
    Status::new(Reason::Timeout, "Timeout: request did not complete within the allotted timeout")
}

/// Nothing polls a body that its client has stopped reading, so it takes another task to free what that holds.
fn until(deadline: Instant, chunks: Streamed<Bytes>) -> Streamed<Bytes> {
    let (shared, mut timer) = (Arc::new(Mutex::new((chunks, Waker::noop().clone()))), JoinSet::new());
    let watched = Arc::downgrade(&shared);
    timer.spawn(async move {
        tokio::time::sleep_until(deadline).await;
        if let Some(shared) = watched.upgrade() {
            let (chunks, reader) = &mut *shared.lock();
            *chunks = stream::iter([Err(timed_out())]).boxed();
            reader.wake_by_ref();
        }
    });
    Box::pin(stream::poll_fn(move |context| {
        let ((chunks, reader), _timer) = (&mut *shared.lock(), &timer);
        reader.clone_from(context.waker());
        chunks.poll_next_unpin(context)
    }))
}

/// A stream would keep its encoder, which is larger than most bodies, for as long as a client does not read.
fn gzip_whole(body: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body).and_then(|()| encoder.finish()).expect("a vector takes any write").into()
}

fn gzip(chunks: Streamed<Bytes>) -> Streamed<Bytes> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let compress = move |chunk: Option<Result<Bytes>>| {
        match chunk.transpose()? {
            Some(chunk) => encoder.write_all(&chunk),
            None => encoder.try_finish(),
        }
        .map_err(Status::internal)?;
        Ok(Bytes::from(std::mem::take(encoder.get_mut())))
    };
    chunks.map(Some).chain(stream::iter([None])).map(compress).boxed()
}

/// Each distinct warning as RFC 7234 has it, until the budget is spent. Warnings quote users' text.
fn warning_headers(warnings: Vec<String>) -> Vec<HeaderValue> {
    let (mut headers, mut spent) = (Vec::new(), 0);
    for warning in warnings {
        let text = warning[..warning.floor_char_boundary(MAX_WARNING)].replace(char::is_control, " ");
        let quoted = format!("299 - \"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        if let Ok(header) = HeaderValue::try_from(quoted)
            && !headers.contains(&header)
        {
            spent += header.len();
            headers.push(header);
        }
        if spent > WARNING_BUDGET {
            break;
        }
    }
    headers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_cannot_break_out_of_its_header() {
        let headers = warning_headers(vec!["a\"b\\\r\nSet-Cookie: x".into(); 2]);
        assert_eq!(headers, [r#"299 - "a\"b\\  Set-Cookie: x""#]);
    }

    #[test]
    fn any_number_of_warnings_fits_the_budget() {
        let headers = warning_headers((0..10_000).map(|n| format!("{n} {}", "é".repeat(2000))).collect());
        assert!(headers.iter().map(HeaderValue::len).sum::<usize>() < WARNING_BUDGET + 2 * MAX_WARNING);
    }
}
