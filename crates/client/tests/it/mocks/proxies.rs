use std::net::SocketAddr;

use skeg_client::{Client, Config};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy_bidirectional};
use tokio::net::TcpStream;

use super::connections::acceptor;
use super::{Mock, get, listen, ok, read_head};

/// A name that only the proxies know.
const SERVER: &str = "https://api.invalid:6443";
/// `user:hunter2`.
const AUTHORIZATION: &str = "Basic dXNlcjpodW50ZXIy";

async fn through(proxy: &str, mut config: Config) -> skeg_client::Result<skeg_client::Reply> {
    config.proxy = Some(proxy.parse().unwrap());
    get(&Client::new(config).await?).send().await
}

async fn tunnel(mut near: impl AsyncRead + AsyncWrite + Unpin, upstream: SocketAddr) {
    let head = read_head(&mut near).await.unwrap();
    assert!(head.starts_with("CONNECT api.invalid:6443 "), "{head}");
    if !head.contains(AUTHORIZATION) {
        return near.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await.unwrap();
    }
    near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
    _ = copy_bidirectional(&mut near, &mut TcpStream::connect(upstream).await.unwrap()).await;
}

#[tokio::test]
async fn an_http_or_https_proxy_is_asked_for_a_tunnel() {
    let mock = Mock::start(ok);
    let (upstream, tls) = (mock.address, acceptor(&mock, &[]));
    let plain = listen(move |_, socket| tunnel(socket, upstream)).await;
    let secure = listen(move |_, socket| {
        let handshake = tls.accept(socket);
        async move { tunnel(handshake.await.unwrap(), upstream).await }
    });
    for proxy in [format!("http://user:hunter2@{plain}"), format!("https://user:hunter2@{}", secure.await)] {
        through(&proxy, mock.config_at(SERVER)).await.unwrap();
    }
    assert_eq!(mock.log.headers("proxy-authorization"), ["", ""]);

    let error = through(&format!("http://user:hunter3@{plain}"), mock.config_at(SERVER)).await.unwrap_err();
    assert!(error.to_string().contains(&format!("through the proxy http://{plain}")), "{error}");
    assert!(!format!("{error} {error:?}").contains("hunter"));
}

#[tokio::test]
async fn a_socks_proxy_resolves_the_name() {
    let mock = Mock::start(ok);
    let upstream = mock.address;
    let proxy = listen(move |_, mut near| async move {
        for (expected, answer) in [
            (&b"\x05\x01\x02"[..], &b"\x05\x02"[..]),
            (b"\x01\x04user\x07hunter2", b"\x01\x00"),
            (b"\x05\x01\x00\x03\x0bapi.invalid\x19\x2b", b"\x05\x00\x00\x01\0\0\0\0\0\0"),
        ] {
            let mut sent = vec![0; expected.len()];
            near.read_exact(&mut sent).await.unwrap();
            assert_eq!(sent, expected);
            near.write_all(answer).await.unwrap();
        }
        _ = copy_bidirectional(&mut near, &mut TcpStream::connect(upstream).await.unwrap()).await;
    });
    through(&format!("socks5://user:hunter2@{}", proxy.await), mock.config_at(SERVER)).await.unwrap();
    assert_eq!(mock.log.len(), 1);
}

#[tokio::test]
async fn a_request_without_tls_is_forwarded() {
    let proxy = listen(async |_, mut socket| {
        let head = read_head(&mut socket).await.unwrap();
        socket.write_all(format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{head}").as_bytes()).await.unwrap();
    });
    let config = Config::new("http://api.invalid:8080").unwrap();
    let echoed = through(&format!("user:hunter2@{}", proxy.await), config).await.unwrap();
    let head = str::from_utf8(echoed.bytes()).unwrap();
    assert!(head.starts_with("GET http://api.invalid:8080/api/v1 ") && head.contains(AUTHORIZATION), "{head}");
}
