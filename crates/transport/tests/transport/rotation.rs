use std::fs;
use std::time::{Duration, SystemTime};

use rcgen::{CertificateParams, Issuer, KeyPair};
use skeg_transport::{Authority, Identity, ServerTls, ServingCertificate};

use crate::{Running, trusting};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Whether a new client that trusts only `trusted` gets an answer.
async fn accepts(server: &Running, trusted: &Identity) -> bool {
    server.post(&trusting(&trusted.certificate), "/", "").await.is_ok()
}

/// A certificate that lasts 90 days, issued `age` days ago.
fn aged(authority: &Authority, age: u32) -> Identity {
    let Identity { certificate, key } = authority.identity();
    let issuer = Issuer::from_ca_cert_pem(certificate, KeyPair::from_pem(key).unwrap()).unwrap();
    let (key, mut params) = (KeyPair::generate().unwrap(), CertificateParams::new(["127.0.0.1".into()]).unwrap());
    params.not_before = (SystemTime::now() - DAY * age).into();
    params.not_after = params.not_before + DAY * 90;
    Identity { certificate: params.signed_by(&key, &issuer).unwrap().pem(), key: key.serialize_pem() }
}

#[tokio::test]
async fn the_last_usable_pair_of_files_is_served() {
    let (folder, authority) = (tempfile::tempdir().unwrap(), Authority::generate("test").unwrap());
    let [certificate, key] = ["tls.crt", "tls.key"].map(|name| folder.path().join(name));
    let [old, new] = [(); 2].map(|()| authority.server(["127.0.0.1"]).unwrap());
    let error = ServingCertificate::from_files(&certificate, &key).unwrap_err();
    assert!(error.to_string().contains("tls.crt"), "{error}");

    fs::write(&certificate, &old.certificate).and_then(|()| fs::write(&key, &old.key)).unwrap();
    let server =
        Running::with(ServerTls::serving(ServingCertificate::from_files(&certificate, &key).unwrap(), None).unwrap());
    let connected = trusting(&old.certificate);
    server.post(&connected, "/", "").await.unwrap();

    fs::remove_file(&certificate).unwrap();
    assert!(accepts(&server, &old).await, "missing");
    for (case, text) in [("cut short", &new.certificate[..100]), ("before its key", &new.certificate)] {
        fs::write(&certificate, text).unwrap();
        assert!(accepts(&server, &old).await, "{case}");
    }
    fs::write(&key, &new.key).unwrap();
    assert!(accepts(&server, &new).await && !accepts(&server, &old).await);
    server.post(&connected, "/", "").await.unwrap();
}

#[tokio::test]
async fn an_authority_renews_its_own_certificates_in_the_last_third_of_their_life() {
    let [ours, namesake] = [(); 2].map(|()| Authority::generate("test").unwrap());
    for (issuer, age, is_renewed) in [(&ours, 59, false), (&ours, 61, true), (&ours, 200, true), (&namesake, 61, false)]
    {
        let first = aged(issuer, age);
        let certificate = ServingCertificate::new(first.clone()).unwrap().renewed_by(&ours);
        let server = Running::with(ServerTls::serving(certificate, None).unwrap());
        assert!(accepts(&server, issuer.identity()).await, "{age}");
        assert_eq!(accepts(&server, &first).await, !is_renewed, "{age}");
    }
}
