use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use http::{Request, Version};
use http_body_util::BodyExt;
use rustls::crypto::SupportedKxGroup;
use rustls::crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, HandshakeKind, NamedGroup, RootCertStore, SupportedProtocolVersion, version};
use skeg_transport::RequestError;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::{Running, server, trusting};

async fn connect(
    server: &Running,
    certificate: &str,
    version: &'static SupportedProtocolVersion,
    protocols: &[&str],
) -> TlsStream<TcpStream> {
    connect_offering(&[X25519, SECP256R1], server, certificate, version, protocols).await
}

async fn connect_offering(
    groups: &[&'static dyn SupportedKxGroup],
    server: &Running,
    certificate: &str,
    version: &'static SupportedProtocolVersion,
    protocols: &[&str],
) -> TlsStream<TcpStream> {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(certificate.as_bytes()).unwrap()).unwrap();
    #[expect(deprecated, reason = "the listener uses ring")]
    let mut provider = rustls::crypto::ring::default_provider();
    provider.kx_groups = groups.into();
    let builder = ClientConfig::builder_with_provider(provider.into()).with_protocol_versions(&[version]).unwrap();
    let mut config = builder.with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = protocols.iter().map(|protocol| protocol.as_bytes().into()).collect();
    let tcp = TcpStream::connect(server.address).await.unwrap();
    TlsConnector::from(Arc::new(config)).connect(server.address.ip().into(), tcp).await.unwrap()
}

/// What the server sends before it hangs up, politely or not.
async fn rest(mut stream: impl AsyncRead + Unpin) -> String {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).await.ok();
    String::from_utf8(bytes).unwrap()
}

#[tokio::test]
async fn http_1_is_served_with_or_without_alpn() {
    let (server, certificate) = server();
    for (version, protocols) in [(&version::TLS13, &["http/1.1"][..]), (&version::TLS12, &[])] {
        let mut stream = connect(&server, &certificate, version, protocols).await;
        stream.write_all(b"POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: 5\r\n\r\nhello").await.unwrap();
        let reply = rest(stream).await;
        assert!(reply.starts_with("HTTP/1.1 200") && reply.ends_with("hello"), "{reply}");
    }
}

#[tokio::test]
async fn keys_are_agreed_in_one_round_trip_and_with_p384_only_if_need_be() {
    let (server, certificate) = server();
    for (groups, expected) in [
        (&[X25519, SECP256R1, SECP384R1][..], NamedGroup::X25519),
        (&[SECP256R1, SECP384R1], NamedGroup::secp256r1),
        (&[SECP384R1], NamedGroup::secp384r1),
    ] {
        let stream = connect_offering(groups, &server, &certificate, &version::TLS13, &[]).await;
        let session = stream.get_ref().1;
        assert_eq!(session.negotiated_key_exchange_group().unwrap().name(), expected);
        assert_eq!(session.handshake_kind(), Some(HandshakeKind::Full));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_bodies_of_any_size_come_through_intact() {
    let (server, certificate) = server();
    let client = trusting(&certificate);
    join_all([0, 1, 300, 16_384, 65_536, 65_537, 3_000_000, 9_000_000].map(async |len| {
        let mut body = vec![0; len];
        fastrand::Rng::with_seed(len as u64).fill(&mut body);
        assert!(server.post(&client, "/", body.clone()).await.unwrap() == body, "{len}");
    }))
    .await;
}

#[tokio::test]
async fn hundreds_of_open_streams_share_one_connection_and_hold_nothing_back() {
    let (server, certificate) = server();
    let client = trusting(&certificate);
    let address = server.post(&client, "/address", "").await.unwrap();
    let open = (0..900).map(|_| client.send(Request::get(server.url("/endless")).body(Bytes::new()).unwrap()));
    let mut replies = Vec::from_iter(join_all(open).await.into_iter().map(Result::unwrap));
    for reply in &mut replies {
        assert_eq!(reply.version(), Version::HTTP_2);
        assert_eq!(reply.frame().await.unwrap().unwrap().into_data().unwrap(), "first");
    }
    assert_eq!(server.post(&client, "/address", "").await.unwrap(), address);
}

#[tokio::test]
async fn plain_http_is_told_to_use_https() {
    let (server, _) = server();
    let mut stream = TcpStream::connect(server.address).await.unwrap();
    stream.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
    let reply = rest(stream).await;
    assert!(reply.starts_with("HTTP/1.0 400") && reply.contains("https://"), "{reply}");
}

#[tokio::test]
async fn a_client_that_stalls_before_its_request_is_dropped() {
    let (server, certificate) = server();
    let before_tls = TcpStream::connect(server.address).await.unwrap();
    let before_preface = connect(&server, &certificate, &version::TLS13, &["h2"]).await;
    let mut within_headers = connect(&server, &certificate, &version::TLS13, &["http/1.1"]).await;
    within_headers.write_all(b"GET / HTTP/1.1\r\n").await.unwrap();
    tokio::time::pause();
    assert_eq!([rest(before_tls).await, rest(before_preface).await, rest(within_headers).await], [""; 3]);
}

#[tokio::test]
async fn shutdown_cuts_a_reply_that_never_ends() {
    let (server, certificate) = server();
    let request = Request::get(server.url("/endless")).body(Bytes::new()).unwrap();
    let reply = trusting(&certificate).send(request).await.unwrap();
    drop(server.stop);
    server.task.await.unwrap();
    assert!(reply.collect().await.is_err());
}

#[tokio::test]
async fn a_post_is_bounded_and_goes_only_where_it_is_sent() {
    let (server, certificate) = server();
    let client = trusting(&certificate);
    let post = async |url: String, timeout| client.post(&url, "text/plain", "12345".into(), timeout, 4).await;
    assert!(matches!(post(server.url("/"), Duration::MAX).await, Err(RequestError::TooLong(4))));
    assert!(matches!(post(server.url("/silence"), Duration::from_millis(1)).await, Err(RequestError::Timeout(_))));
    assert!(matches!(post(server.url("/a b"), Duration::MAX).await, Err(RequestError::Invalid(_))));
    assert!(matches!(
        post(format!("http://{}", server.address), Duration::MAX).await,
        Err(RequestError::Connection(_))
    ));
    assert_eq!(post(server.url("/moved"), Duration::MAX).await.unwrap().0, 307);
}
