use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair, PKCS_ECDSA_P256_SHA256, date_time_ymd};
use skeg_transport::{Authority, Client, ClientTls, Identity, TlsError};

use crate::{Running, trusting};

/// A certificate for 127.0.0.1 and the user `self`, marked as an authority like those of `openssl req -x509`.
fn self_signed(last_year: i32) -> Identity {
    let (key, mut params) = (KeyPair::generate().unwrap(), CertificateParams::new(["127.0.0.1".into()]).unwrap());
    params.distinguished_name.push(DnType::CommonName, "self");
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.not_after = date_time_ymd(last_year, 1, 1);
    Identity { certificate: params.self_signed(&key).unwrap().pem(), key: key.serialize_pem() }
}

#[tokio::test]
async fn only_a_valid_client_certificate_names_a_user() {
    let [ours, namesake] = [(); 2].map(|()| Authority::generate("test").unwrap());
    let (listed, expired, serving) = (self_signed(3000), self_signed(2000), ours.server(["127.0.0.1"]).unwrap());
    let bundle = [ours.identity(), &listed, &expired].map(|identity| identity.certificate.as_str()).concat();
    let server = Running::start(&serving, Some(&bundle));
    for (case, identity, expected) in [
        ("ours", Some(ours.client("ann", "staff").unwrap()), r#"ann ["staff"]"#),
        ("itself in the bundle", Some(listed), "self []"),
        ("none", None, "nobody"),
        ("of another authority", Some(namesake.client("ann", "staff").unwrap()), "nobody"),
        ("self-signed", Some(self_signed(3000)), "nobody"),
        ("expired", Some(expired), "nobody"),
        ("for serving", Some(serving), "nobody"),
        ("without a name", Some(ours.client("", "staff").unwrap()), "nobody"),
    ] {
        let tls = ClientTls::new(Some(ours.identity().certificate.as_bytes()), identity.as_ref()).unwrap();
        assert_eq!(server.post(&Client::with_tls(tls), "/user", "").await.unwrap(), expected, "{case}");
    }
}

#[tokio::test]
async fn a_server_is_trusted_through_its_authority_or_its_own_certificate() {
    let [ours, namesake] = [(); 2].map(|()| Authority::generate("test").unwrap());
    let [leaf, sibling, misnamed] = ["127.0.0.1", "127.0.0.1", "other.test"].map(|host| ours.server([host]).unwrap());
    let (own, expired, client) = (self_signed(3000), self_signed(2000), ours.client("ann", "staff").unwrap());
    for (case, served, trusted, accepted) in [
        ("its authority", &leaf, ours.identity(), true),
        ("itself", &leaf, &leaf, true),
        ("itself, as an authority", &own, &own, true),
        ("another authority", &leaf, namesake.identity(), false),
        ("another leaf", &leaf, &sibling, false),
        ("its authority, for another host", &misnamed, ours.identity(), false),
        ("itself, for another host", &misnamed, &misnamed, false),
        ("itself, expired", &expired, &expired, false),
        ("itself, for clients", &client, &client, false),
    ] {
        let outcome = Running::start(served, None).post(&trusting(&trusted.certificate), "/", "").await;
        let refusal = outcome.err().map(|error| error.to_string());
        assert_eq!(refusal.is_none(), accepted, "{case}: {refusal:?}");
        assert!(refusal.is_none_or(|message| message.contains("invalid peer certificate")), "{case}");
    }
}

#[tokio::test]
async fn a_kept_authority_issues_certificates_that_its_clients_trust() {
    let original = Authority::generate("test").unwrap();
    let Identity { certificate, key } = original.identity();
    let saved = format!("\u{feff}{key}{certificate}").replace('\n', "\r\n");
    let kept = Authority::load(&Identity { certificate: saved.clone(), key: saved }).unwrap();
    assert_eq!(kept.identity().certificate, *certificate);

    let server = Running::start(&kept.server(["127.0.0.1"]).unwrap(), None);
    assert_eq!(server.post(&trusting(certificate), "/", "hello").await.unwrap(), "hello");
}

#[test]
fn generated_keys_are_p256() {
    let authority = Authority::generate("test").unwrap();
    for identity in [authority.identity(), &authority.server(["host"]).unwrap(), &authority.client("a", "b").unwrap()] {
        assert_eq!(KeyPair::from_pem(&identity.key).unwrap().algorithm(), &PKCS_ECDSA_P256_SHA256);
    }
}

#[test]
fn an_authority_needs_its_own_key() {
    let [one, other] = [(); 2].map(|()| Authority::generate("test").unwrap().identity().clone());
    assert!(matches!(Authority::load(&Identity { key: other.key, ..one }).err(), Some(TlsError::Mismatch)));
}

#[test]
fn a_bundle_without_certificates_is_refused() {
    for bundle in ["", "text", "-----BEGIN CERTIFICATE-----\n!\n"] {
        assert!(matches!(Client::new(Some(bundle.as_bytes())).err(), Some(TlsError::Certificate(_))), "{bundle}");
    }
}

#[test]
fn a_client_may_have_a_version_1_certificate_but_needs_its_own_key() {
    let (pem, authority) = (include_str!("version1.pem"), Authority::generate("test").unwrap());
    let with = |key: &str| ClientTls::insecure(Some(&Identity { certificate: pem.into(), key: key.into() })).err();
    assert!(with(pem).is_none());
    assert!(matches!(with(&authority.identity().key), Some(TlsError::Unusable(_))));
}

/// OpenSSL made the files: an authority, and a certificate for 127.0.0.1 that it signed with SHA-256.
#[tokio::test]
async fn both_ends_may_have_p521_keys() {
    let (authority, pem) = (include_str!("p521-authority.pem"), include_str!("p521.pem"));
    let identity = Identity { certificate: pem.into(), key: pem.into() };
    let server = Running::start(&identity, Some(authority));
    let client = Client::with_tls(ClientTls::new(Some(authority.as_bytes()), Some(&identity)).unwrap());
    assert_eq!(server.post(&client, "/user", "").await.unwrap(), "ann []");

    let namesake = include_str!("p521-namesake.pem");
    let refusal = server.post(&trusting(namesake), "/", "").await.unwrap_err();
    assert!(refusal.to_string().contains("BadSignature"), "{refusal}");
}
