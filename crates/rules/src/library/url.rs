//! Absolute URLs and absolute paths.

use indexmap::IndexMap;
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::{Call, Function, function, opaque};
use crate::datum::Outcome;
use crate::error::fail;
use crate::{Datum, EvalError};

pub(super) const NAME: &str = "kubernetes.URL";

/// The text of a valid URL, with its scheme in lower case.
#[derive(Debug)]
struct Url(String);

impl PartialEq for Url {
    fn eq(&self, other: &Self) -> bool {
        match [self, other].map(|url| skeg_core::Url::parse(&url.0)) {
            [Ok(a), Ok(b)] if a.path != b.path => {
                escaped(a.path) == escaped(b.path) && a == skeg_core::Url { path: a.path, ..b }
            }
            _ => self.0 == other.0,
        }
    }
}

opaque!(Url, NAME);

pub(super) static FUNCTIONS: &[Function] = &[
    function("isURL(string) -> bool", |call| Ok(skeg_core::Url::parse_request(call.text(0)?).is_ok().into())),
    function("url(string) -> URL", |call| {
        let text = call.text(0)?;
        match skeg_core::Url::parse_request(text).and_then(|_| skeg_core::Url::parse(text)) {
            Ok(url) => Ok(Datum::opaque(Url(url.scheme.to_ascii_lowercase() + &text[url.scheme.len()..]))),
            Err(error) => fail!("URL parse error during conversion from string: {error}"),
        }
    })
    .scanning()
    .sized(|args| args.size(0)),
    function("URL.getScheme() -> string", |call| Ok(parts(call)?.scheme.to_owned().into())),
    function("URL.getHost() -> string", |call| Ok(decoded(parts(call)?.host))),
    function("URL.getHostname() -> string", |call| {
        let (name, _) = split_port(parts(call)?.host);
        Ok(decoded(name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name)))
    }),
    function("URL.getPort() -> string", |call| Ok(decoded(split_port(parts(call)?.host).1))),
    function("URL.getEscapedPath() -> string", |call| Ok(escaped(parts(call)?.path).into())),
    function("URL.getQuery() -> map<string,list<string>>", query),
];

fn parts<'c>(call: &Call<'c, '_>) -> Result<skeg_core::Url<'c>, EvalError> {
    skeg_core::Url::parse(&call.value::<Url>(0)?.0).map_err(EvalError::failed)
}

fn decoded<'a>(text: &str) -> Datum<'a> {
    percent_decode_str(text).decode_utf8_lossy().into_owned().into()
}

fn split_port(host: &str) -> (&str, &str) {
    host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or((host, ""))
}

/// The path as it was written if that is a valid way to escape it, and otherwise escaped afresh.
fn escaped(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
    if path.bytes().all(|byte| is_plain(byte) || b"!'()*[]%".contains(&byte)) {
        return path.into();
    }
    let escape = |byte| if is_plain(byte) { char::from(byte).into() } else { percent_encode_byte(byte).to_owned() };
    percent_decode_str(path).map::<String, _>(escape).collect()
}

fn query<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    // Go drops a pair with a semicolon or a broken escape.
    let is_escape = |after: &str| after.len() >= 2 && after.as_bytes()[..2].iter().all(u8::is_ascii_hexdigit);
    let is_sound = |pair: &&str| !pair.contains(';') && pair.split('%').skip(1).all(is_escape);
    let pairs = parts(call)?.query.split('&').filter(is_sound);
    let mut values = IndexMap::<_, Vec<_>>::new();
    for (key, value) in pairs.flat_map(|pair| form_urlencoded::parse(pair.as_bytes()).into_owned()) {
        values.entry(key).or_default().push(value);
    }
    Ok(Datum::Map(values.into_iter().map(|(key, values)| (key.into(), values.into_iter().collect())).collect()))
}
