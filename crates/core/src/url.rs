//! URLs as Go reads them, which decides what Kubernetes accepts.

use std::net::Ipv6Addr;

/// The parts of a URL, still escaped as they were written. An absent part is empty.
///
/// ```
/// let url = skeg_core::Url::parse("https://example.com:8443/a%20b?c=d").unwrap();
/// assert_eq!((url.scheme, url.host, url.path, url.query), ("https", "example.com:8443", "/a%20b", "c=d"));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Url<'a> {
    /// In the case that it was written in.
    pub scheme: &'a str,
    /// What comes before an `@` in the authority.
    pub user: Option<&'a str>,
    /// With its port, and the brackets of an IPv6 address.
    pub host: &'a str,
    /// Empty for an opaque URL such as `mailto:kim@example.com`.
    pub path: &'a str,
    /// Without the `?`.
    pub query: &'a str,
    /// Without the `#`.
    pub fragment: &'a str,
}

/// Why text is not a URL, in Go's words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("parse {text:?}: {problem}")]
pub struct UrlError {
    text: String,
    problem: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Reference,
    Request,
}

impl<'a> Url<'a> {
    /// Reads an absolute or a relative URL.
    pub fn parse(text: &'a str) -> Result<Self, UrlError> {
        let (front, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = split(front, Form::Reference).map_err(|problem| UrlError { text: front.into(), problem })?;
        check_escapes(fragment, |_| true).map_err(|problem| UrlError { text: text.into(), problem })?;
        Ok(Self { fragment, ..url })
    }

    /// Reads the target of an HTTP request: an absolute URL or an absolute path, in which `#` means nothing.
    pub fn parse_request(text: &'a str) -> Result<Self, UrlError> {
        split(text, Form::Request).map_err(|problem| UrlError { text: text.into(), problem })
    }
}

fn split(text: &str, form: Form) -> Result<Url<'_>, String> {
    if text.bytes().any(|byte| byte.is_ascii_control()) {
        return Err("net/url: invalid control character in URL".into());
    }
    let (scheme, rest) = match text.split_once(':') {
        Some(("", _)) => return Err("missing protocol scheme".into()),
        Some((scheme, rest)) if is_scheme(scheme) => (scheme, rest),
        _ => ("", text),
    };
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let mut url = Url { scheme, path, query, ..Url::default() };
    if !path.starts_with('/') && text != "*" {
        if !scheme.is_empty() {
            return Ok(Url { path: "", ..url });
        } else if form == Form::Request {
            return Err(if text.is_empty() { "empty url" } else { "invalid URI for request" }.into());
        } else if path.split('/').next().is_some_and(|segment| segment.contains(':')) {
            return Err("first path segment in URL cannot contain colon".into());
        }
    }
    if let Some(rest) = path.strip_prefix("//")
        && (!scheme.is_empty() || (form == Form::Reference && !rest.starts_with('/')))
    {
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        check_host(host)?;
        check_user(user.unwrap_or(""))?;
        url = Url { user, host, path, ..url };
    }
    check_escapes(url.path, |_| true).map(|()| url)
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && text.chars().all(|sign| is_plain(sign, "+-."))
}

fn is_plain(character: char, signs: &str) -> bool {
    character.is_ascii_alphanumeric() || signs.contains(character)
}

fn check_user(user: &str) -> Result<(), String> {
    if !user.chars().all(|sign| is_plain(sign, "-._:~!$&'()*+,;=%@")) {
        return Err("net/url: invalid userinfo".into());
    }
    check_escapes(user, |_| true)
}

fn check_host(host: &str) -> Result<(), String> {
    let (address, port) = match host.strip_prefix('[') {
        Some(rest) => {
            rest.rsplit_once(']').map(|(address, port)| (Some(address), port)).ok_or("missing ']' in host")?
        }
        None => (None, host.rfind(':').map_or("", |colon| &host[colon..])),
    };
    if !port.strip_prefix(':').map_or(port.is_empty(), |digits| digits.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err(format!("invalid port {port:?} after host"));
    }
    check_escapes(host, |byte| !byte.is_ascii() || byte == b'%')?;
    if let Some(sign) = host.chars().find(|&sign| sign.is_ascii() && !is_plain(sign, "-_.~!$&'()*+,;=:[]<>\"%")) {
        return Err(format!("invalid character {:?} in host name", sign.to_string()));
    }
    match address.and_then(|address| address.split("%25").next()).map(str::parse::<Ipv6Addr>) {
        Some(Err(_)) => Err("invalid IP-literal".into()),
        _ => Ok(()),
    }
}

fn check_escapes(text: &str, allowed: impl Fn(u8) -> bool) -> Result<(), String> {
    text.match_indices('%').try_for_each(|(at, _)| {
        let digits = text.get(at + 1..at + 3).filter(|digits| !digits.starts_with('+'));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if allowed(byte) => Ok(()),
            _ => Err(format!("invalid URL escape {:?}", text[at..].chars().take(3).collect::<String>())),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_falls_into_its_parts() {
        let url = Url::parse("HTTP://kim:x@[::1]:80/a?b#c").unwrap();
        let parts =
            Url { scheme: "HTTP", user: Some("kim:x"), host: "[::1]:80", path: "/a", query: "b", fragment: "c" };
        assert_eq!(url, parts);
        assert_eq!(Url::parse("//host/a").unwrap().host, "host");
        assert_eq!(Url::parse_request("//host/a#b").unwrap().path, "//host/a#b");
    }

    #[test]
    fn what_go_refuses_is_refused_in_its_words() {
        let cases = [
            ("", "empty url"),
            ("relative", "invalid URI for request"),
            ("://a", "missing protocol scheme"),
            ("http://a:b/", r#"invalid port ":b" after host"#),
            ("http://[::1", "missing ']' in host"),
            ("http://a b", r#"invalid character " " in host name"#),
            ("http://%41", r#"invalid URL escape "%41""#),
            ("http://a b@c", "net/url: invalid userinfo"),
            ("/%é", r#"invalid URL escape "%é""#),
        ];
        for (text, problem) in cases {
            assert_eq!(Url::parse_request(text).unwrap_err().to_string(), format!("parse {text:?}: {problem}"));
        }
    }
}
