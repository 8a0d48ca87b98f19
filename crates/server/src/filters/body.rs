//! A request's body, which is read whole before anything is done with it.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use skeg_core::{Reason, Status};

use crate::Result;
use crate::load::Share;

const MAX_BODY: usize = 3 << 20;

/// Any body that the server can read.
pub trait RequestBody:
    hyper::body::Body<Data = Bytes, Error: std::fmt::Display + Send> + Send + Unpin + 'static
{
}

impl<B: hyper::body::Body<Data = Bytes, Error: std::fmt::Display + Send> + Send + Unpin + 'static> RequestBody for B {}

/// `received` grows with what arrives, so a slow sender holds only what it has sent.
pub(super) async fn read(body: &mut impl RequestBody, received: &mut Share) -> Result<Bytes> {
    check_size(body.size_hint().lower())?;
    let mut whole = Vec::new();
    while !body.is_end_stream()
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|error| Status::bad_request(format!("cannot read the request's body: {error}")))?;
        let Ok(part) = frame.into_data() else { continue };
        check_size((whole.len() + part.len()) as u64)?;
        received.grow(part.len())?;
        if whole.is_empty() && body.is_end_stream() {
            return Ok(part);
        }
        whole.extend_from_slice(&part);
    }
    Ok(whole.into())
}

/// An HTTP/1.1 client that is still sending would otherwise see a reset in place of the answer.
pub(super) fn discard(mut body: impl RequestBody, patience: Duration) {
    tokio::spawn(tokio::time::timeout(patience, async move { while let Some(Ok(_)) = body.frame().await {} }));
}

fn check_size(size: u64) -> Result<()> {
    if size > MAX_BODY as u64 {
        return Err(Status::new(
            Reason::RequestEntityTooLarge,
            format!("Request entity too large: limit is {MAX_BODY}"),
        ));
    }
    Ok(())
}
