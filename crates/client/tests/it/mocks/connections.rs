use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::StreamExt;
use futures_util::future::try_join_all;
use skeg_client::{Client, Config, Error, Trust};
use tokio::io::{AsyncWriteExt, copy_bidirectional};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::{Mock, get, listen, ok, post, read_head, reply, silence};

const WHOLE: &[u8] = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}";

/// TLS for the mock's names, with a choice of protocols.
pub(super) fn acceptor(mock: &Mock, protocols: &[&str]) -> TlsAcceptor {
    let identity = mock.authority.server(["127.0.0.1"]).unwrap();
    let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    #[expect(deprecated, reason = "it is the provider that skeg is built with")]
    let builder = ServerConfig::builder_with_provider(tokio_rustls::rustls::crypto::ring::default_provider().into());
    let mut config = builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)
        .unwrap();
    config.alpn_protocols = protocols.iter().map(|protocol| protocol.as_bytes().into()).collect();
    Arc::new(config).into()
}

#[tokio::test]
async fn a_burst_of_requests_shares_one_connection() {
    let mock = Mock::start(ok);
    let client = Client::new(mock.config()).await.unwrap();
    try_join_all((0..80).map(|_| get(&client).send())).await.unwrap();
    assert_eq!(mock.log.connections(), 1);
}

#[tokio::test]
async fn watches_beyond_the_servers_limit_on_streams_hold_up_nothing() {
    let mock = Mock::start(ok);
    let tls = acceptor(&mock, &["h2"]);
    let address = listen(move |_, socket| {
        let handshake = tls.accept(socket);
        async {
            let builder =
                h2::server::Builder::new().max_concurrent_streams(2).handshake::<_, &[u8]>(handshake.await.unwrap());
            let (mut connection, mut open) = (builder.await.unwrap(), Vec::new());
            while let Some(Ok((_, mut respond))) = connection.accept().await {
                open.push(respond.send_response(http::Response::new(()), false));
            }
        }
    });
    let client = Client::new(mock.config_at(&format!("https://{}", address.await))).await.unwrap();
    let watches = try_join_all((0..7).map(|_| get(&client).stream())).await.unwrap();
    assert_eq!(watches.len(), 7);
}

#[tokio::test]
async fn a_server_without_http2_gets_http1_on_a_connection_that_is_kept() {
    let (mock, connections) = (Mock::start(ok), Arc::new(AtomicUsize::new(0)));
    let (tls, counter) = (acceptor(&mock, &["http/1.1"]), connections.clone());
    let address = listen(move |_, socket| {
        counter.fetch_add(1, Ordering::Relaxed);
        let handshake = tls.accept(socket);
        async {
            let mut socket = handshake.await.unwrap();
            while let Some(head) = read_head(&mut socket).await {
                assert!(head.starts_with("GET /prefix/api/v1") && head.contains("host: 127.0.0.1:"), "{head}");
                socket.write_all(WHOLE).await.unwrap();
            }
        }
    });
    let client = Client::new(mock.config_at(&format!("https://{}/prefix/", address.await))).await.unwrap();
    for _ in 0..3 {
        get(&client).send().await.unwrap();
        client.core_v1().nodes().list().await.unwrap();
    }
    assert_eq!(connections.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_cut_connection_is_retried_for_a_read_and_reported_for_a_write() {
    for cut in [0, 20, WHOLE.len() - 1] {
        let start = async || {
            let address = listen(move |earlier, mut socket| async move {
                read_head(&mut socket).await.unwrap();
                socket.write_all(if earlier == 0 { &WHOLE[..cut] } else { WHOLE }).await.unwrap();
            });
            Client::new(Config::new(&format!("http://{}", address.await)).unwrap()).await.unwrap()
        };
        assert_eq!(get(&start().await).send().await.unwrap().bytes(), "{}");
        assert!(matches!(post(&start().await).send().await, Err(Error::Disconnected(_))), "{cut}");
    }
}

#[tokio::test]
async fn a_connection_that_falls_silent_fails_its_watch_and_is_replaced() {
    let (mock, freeze) = (
        Mock::start(|earlier, _| reply(200, if earlier == 0 { silence() } else { "{}".into() })),
        Arc::new(Notify::new()),
    );
    let (upstream, frozen) = (mock.address, freeze.clone());
    let relay = listen(move |_, mut near| {
        let frozen = frozen.clone();
        async move {
            let mut far = TcpStream::connect(upstream).await.unwrap();
            tokio::select! {
                biased;
                () = frozen.notified() => std::future::pending().await,
                _ = copy_bidirectional(&mut near, &mut far) => {}
            }
        }
    });
    let client = Client::new(mock.config_at(&format!("https://{}", relay.await))).await.unwrap();
    let mut watch = client.core_v1().pods("a").watch().await.unwrap();

    freeze.notify_one();
    tokio::time::pause();
    assert!(matches!(watch.next().await, Some(Err(Error::Disconnected(_)))));
    tokio::time::resume();
    post(&client).send().await.unwrap();
    assert_eq!(mock.log.connections(), 2);
}

#[tokio::test]
async fn a_server_is_believed_only_with_a_trusted_certificate_for_its_name() {
    let (mock, stranger) = (Mock::start(ok), Mock::start(ok));
    for (trust, name, expected) in [
        (mock.config().trust, Some("api.invalid"), None),
        (mock.config().trust, Some("other.invalid"), Some("not valid for name")),
        (stranger.config().trust, None, Some("invalid peer certificate")),
        (Trust::System, None, Some("invalid peer certificate")),
        (Trust::Insecure, Some("other.invalid"), None),
    ] {
        let mut config = mock.config();
        (config.trust, config.server_name) = (trust, name.map(Into::into));
        match (get(&Client::new(config).await.unwrap()).send().await, expected) {
            (Ok(_), None) => {}
            (Err(error @ Error::Unreachable { .. }), Some(expected)) if error.to_string().contains(expected) => {}
            outcome => panic!("{outcome:?}"),
        }
    }
}
