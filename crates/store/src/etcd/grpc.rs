//! gRPC calls of one request each, over skeg's own HTTP/2 client.

use std::fmt::Display;
use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use http::header::{CONTENT_TYPE, TE};
use http::{HeaderMap, HeaderValue, Method, Request, Uri};
use http_body_util::BodyExt;
use percent_encoding::percent_decode;
use prost::Message;
use skeg_transport::{Body, Pool, SendError, causes};

use super::messages::Call;

/// A message follows a byte that says whether it is compressed, and its length.
const PREFIX: usize = 5;

pub(super) const INVALID_ARGUMENT: u8 = 3;
pub(super) const PERMISSION_DENIED: u8 = 7;
pub(super) const RESOURCE_EXHAUSTED: u8 = 8;
pub(super) const OUT_OF_RANGE: u8 = 11;

/// Why a call got no reply.
#[derive(Debug, thiserror::Error)]
pub(super) enum CallError {
    /// etcd has not acted on it.
    #[error("{0}")]
    Unsent(String),
    /// etcd may have.
    #[error("{0}")]
    Broken(String),
    #[error("{message}")]
    Status { code: u8, message: String },
}

impl CallError {
    fn broken(error: impl Display) -> Self {
        Self::Broken(error.to_string())
    }
}

/// The messages that answer one request.
pub(super) struct Replies<M> {
    body: Body,
    unread: BytesMut,
    message: PhantomData<M>,
}

pub(super) async fn open<C: Call>(pool: &Pool, call: &C) -> Result<Replies<C::Reply>, CallError> {
    let (head, body) = match pool.send(&request(call)).await {
        Ok(reply) => reply.into_parts(),
        Err(error @ SendError::Broken(_)) => return Err(CallError::Broken(causes(&error))),
        Err(error) => return Err(CallError::Unsent(causes(&error))),
    };
    check_status(&head.headers)?;
    if !head.headers.get(CONTENT_TYPE).is_some_and(|media| media.as_bytes().starts_with(b"application/grpc")) {
        return Err(CallError::Broken(format!("the answer ({}) is not gRPC, so this is not etcd", head.status)));
    }
    Ok(Replies { body, unread: BytesMut::new(), message: PhantomData })
}

pub(super) async fn unary<C: Call>(pool: &Pool, call: &C) -> Result<C::Reply, CallError> {
    let mut replies = open(pool, call).await?;
    let reply = replies.next().await?;
    // A stream that is dropped before its end is reset, which costs both sides another frame.
    replies.body.bytes().await.ok();
    Ok(reply)
}

fn request<C: Call>(call: &C) -> Request<Bytes> {
    let length = call.encoded_len();
    let mut body = Vec::with_capacity(PREFIX + length);
    body.put_u8(0);
    body.put_u32(length as u32);
    call.encode(&mut body).expect("a vector has room for any message");
    let mut request = Request::new(body.into());
    (*request.method_mut(), *request.uri_mut()) = (Method::POST, Uri::from_static(C::PATH));
    let headers = request.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.insert(TE, HeaderValue::from_static("trailers"));
    // A member that is cut off from its leader then refuses calls and ends watches, rather than falling silent.
    headers.insert("hasleader", HeaderValue::from_static("true"));
    request
}

fn check_status(headers: &HeaderMap) -> Result<(), CallError> {
    let code = headers.get("grpc-status").and_then(|code| code.to_str().ok()?.parse().ok());
    let Some(code @ 1..) = code else { return Ok(()) };
    let message = headers.get("grpc-message").map_or(&[][..], HeaderValue::as_bytes);
    match percent_decode(message).decode_utf8_lossy().into_owned() {
        // These are decided before anything is proposed.
        message if message == "etcdserver: no leader" || message == "etcdserver: too many requests" => {
            Err(CallError::Unsent(message))
        }
        message => Err(CallError::Status { code, message }),
    }
}

impl<M: Message + Default> Replies<M> {
    pub(super) async fn next(&mut self) -> Result<M, CallError> {
        loop {
            if let Some(length) = self.unread.get(1..PREFIX).map(|mut length| length.get_u32() as usize)
                && self.unread.len() >= PREFIX + length
            {
                // The rest is moved, so that the buffer of one large message is not kept for the life of a watch.
                let whole = std::mem::take(&mut self.unread).freeze();
                self.unread.extend_from_slice(&whole[PREFIX + length..]);
                return M::decode(whole.slice(PREFIX..PREFIX + length)).map_err(CallError::broken);
            }
            let frame = self.body.frame().await.ok_or_else(|| CallError::broken("the answer ended early"))?;
            match frame.map_err(CallError::broken)?.into_data() {
                Ok(data) => self.unread.extend_from_slice(&data),
                Err(frame) => frame.trailers_ref().map_or(Ok(()), check_status)?,
            }
        }
    }
}
