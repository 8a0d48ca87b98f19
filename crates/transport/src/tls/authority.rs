use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PKCS_ECDSA_P256_SHA256, PublicKeyData,
};
use x509_parser::extensions::GeneralName;
use x509_parser::parse_x509_certificate;

use super::{Identity, ServingCertificate, TlsError};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const AUTHORITY_YEARS: u32 = 100;
const LEAF_YEARS: u32 = 10;

/// A certificate authority, with P-256 keys throughout.
pub struct Authority {
    identity: Identity,
    issuer: Issuer<'static, KeyPair>,
}

impl Authority {
    /// A new, self-signed authority called `name`.
    pub fn generate(name: &str) -> Result<Self, TlsError> {
        let key = new_key()?;
        let mut params = params(name, AUTHORITY_YEARS);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages.push(KeyUsagePurpose::KeyCertSign);
        let certificate = params.self_signed(&key).map_err(TlsError::Issue)?.pem();
        Ok(Self { identity: Identity { certificate, key: key.serialize_pem() }, issuer: Issuer::new(params, key) })
    }

    /// The authority whose [`Authority::identity`] was kept. Its key and certificate may be in one text.
    pub fn load(identity: &Identity) -> Result<Self, TlsError> {
        let (chain, key) = identity.parse()?;
        let key = KeyPair::try_from(&key).map_err(TlsError::Issue)?;
        let sound = parse_x509_certificate(&chain[0]).is_ok_and(|(_, certificate)| {
            certificate.public_key().raw == key.subject_public_key_info() && certificate.verify_signature(None).is_ok()
        });
        if !sound {
            return Err(TlsError::Mismatch);
        }
        let identity = Identity { certificate: identity.chain()?, key: key.serialize_pem() };
        Ok(Self { identity, issuer: Issuer::from_ca_cert_der(&chain[0], key).map_err(TlsError::Issue)? })
    }

    /// The authority's own certificate and key.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Issues a serving certificate for these DNS names and IP addresses.
    pub fn server(&self, hosts: impl IntoIterator<Item = impl Into<String>>) -> Result<Identity, TlsError> {
        let hosts = CertificateParams::new(Vec::from_iter(hosts.into_iter().map(Into::into)));
        let mut params = params("skeg", LEAF_YEARS);
        params.subject_alt_names = hosts.map_err(TlsError::Issue)?.subject_alt_names;
        self.issue(params, ExtendedKeyUsagePurpose::ServerAuth)
    }

    /// Issues a client certificate for `user` in `group`.
    pub fn client(&self, user: &str, group: &str) -> Result<Identity, TlsError> {
        let mut params = params(user, LEAF_YEARS);
        params.distinguished_name.push(DnType::OrganizationName, group);
        self.issue(params, ExtendedKeyUsagePurpose::ClientAuth)
    }

    /// A new serving certificate for the hosts of `leaf`, if that is one of this authority's.
    fn successor(&self, leaf: &[u8]) -> Option<Result<Identity, TlsError>> {
        let (own, _) = self.identity.parse().ok()?;
        let ((_, own), (_, leaf)) = (parse_x509_certificate(&own[0]).ok()?, parse_x509_certificate(leaf).ok()?);
        leaf.verify_signature(Some(own.public_key())).ok()?;
        let names = &leaf.subject_alternative_name().ok()??.value.general_names;
        Some(self.server(names.iter().filter_map(|name| match *name {
            GeneralName::DNSName(host) => Some(host.to_owned()),
            GeneralName::IPAddress(&[a, b, c, d]) => Some(IpAddr::from([a, b, c, d]).to_string()),
            GeneralName::IPAddress(octets) => Some(IpAddr::from(<[u8; 16]>::try_from(octets).ok()?).to_string()),
            _ => None,
        })))
    }

    fn issue(&self, mut params: CertificateParams, purpose: ExtendedKeyUsagePurpose) -> Result<Identity, TlsError> {
        let key = new_key()?;
        params.is_ca = IsCa::ExplicitNoCa;
        params.extended_key_usages.push(purpose);
        // Python's ssl module refuses a certificate without it.
        params.use_authority_key_identifier_extension = true;
        let certificate = params.signed_by(&key, &self.issuer).map_err(TlsError::Issue)?;
        Ok(Identity { certificate: certificate.pem(), key: key.serialize_pem() })
    }
}

impl ServingCertificate {
    /// Has `authority` replace a certificate that it issued, once two thirds of its life are over. No file is changed.
    pub fn renewed_by(mut self, authority: &Authority) -> Self {
        let authority = authority.identity().clone();
        self.renewer = Some(Box::new(move |leaf| Authority::load(&authority)?.successor(leaf).transpose()));
        self
    }
}

/// rcgen's default is P-384, with which each signature takes about a millisecond.
pub(super) fn new_key() -> Result<KeyPair, TlsError> {
    KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(TlsError::Issue)
}

fn params(common_name: &str, years: u32) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    // A peer's clock may be behind.
    params.not_before = (SystemTime::now() - DAY).into();
    params.not_after = (SystemTime::now() + DAY * 365 * years).into();
    params
}
