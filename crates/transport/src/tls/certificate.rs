//! The few facts of a certificate that rustls does not tell. Nothing here verifies one.
//!
//! A whole X.509 library would take a twelfth of the time that an operator needs to build.

use std::ops::RangeInclusive;

use der::asn1::{AnyRef, GeneralizedTime, ObjectIdentifier, UtcTime};
use der::{Decode, Reader, SliceReader, Tag, TagNumber, Tagged};

pub(super) const COMMON_NAME: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.4.3");
pub(super) const ORGANIZATION: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.4.10");
pub(super) const SERVER_AUTH: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.1");
pub(super) const CLIENT_AUTH: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.2");
const EXTENDED_KEY_USAGE: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.29.37");
const ANY_PURPOSE: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.29.37.0");
const EXTENSIONS: TagNumber = TagNumber(3);

/// Parts of RFC 5280's `TBSCertificate`. Each method gives `None` if its part is malformed.
pub(super) struct Certificate<'a> {
    validity: AnyRef<'a>,
    subject: AnyRef<'a>,
    key: AnyRef<'a>,
    extensions: Option<AnyRef<'a>>,
}

impl<'a> Certificate<'a> {
    pub(super) fn read(der: &'a [u8]) -> Option<Self> {
        let fields = parts(*parts(AnyRef::from_der(der).ok()?, Tag::Sequence)?.first()?, Tag::Sequence)?;
        // Version 1 leaves its version out.
        let has_version = fields.first()?.tag().is_context_specific();
        let [_serial, _algorithm, _issuer, validity, subject, key, ref rest @ ..] = fields[has_version.into()..] else {
            return None;
        };
        let extensions = rest.iter().copied().find(|field| field.tag().number() == EXTENSIONS);
        Some(Self { validity, subject, key, extensions })
    }

    /// Whether it is for the key with this `SubjectPublicKeyInfo`.
    pub(super) fn has_key(&self, info: &[u8]) -> bool {
        AnyRef::from_der(info) == Ok(self.key)
    }

    /// In seconds since 1970. `der` reads no earlier time, such as the start of a Go certificate that has none set.
    pub(super) fn validity(&self) -> Option<RangeInclusive<u64>> {
        let seconds = |time: AnyRef<'_>| match time.tag() {
            Tag::UtcTime => Some(time.decode_as::<UtcTime>().ok()?.to_unix_duration().as_secs()),
            _ => Some(time.decode_as::<GeneralizedTime>().ok()?.to_unix_duration().as_secs()),
        };
        let [start, end] = parts(self.validity, Tag::Sequence)?[..] else { return None };
        Some(seconds(start).unwrap_or(0)..=seconds(end)?)
    }

    /// Each value of one attribute of the subject, or `None` for one that is not text in UTF-8.
    pub(super) fn subject(&self, attribute: ObjectIdentifier) -> Option<Vec<Option<&'a str>>> {
        let text = |value: AnyRef<'a>| match value.tag() {
            Tag::Utf8String | Tag::PrintableString | Tag::Ia5String | Tag::NumericString => {
                str::from_utf8(value.value()).ok()
            }
            _ => None,
        };
        let sets = parts(self.subject, Tag::Sequence)?.into_iter().map(|set| parts(set, Tag::Set));
        Some(values_of(attribute, sets.collect::<Option<Vec<_>>>()?.concat())?.into_iter().map(text).collect())
    }

    /// Whether its extended key usage, if it has one, includes `purpose`.
    pub(super) fn allows(&self, purpose: ObjectIdentifier) -> Option<bool> {
        let Some(extensions) = self.extensions else { return Some(true) };
        let extensions = Vec::from_der(extensions.value()).ok()?;
        values_of(EXTENDED_KEY_USAGE, extensions)?.iter().try_fold(true, |allows, usage| {
            let listed = Vec::<AnyRef<'_>>::from_der(usage.value()).ok()?;
            Some(allows && [purpose, ANY_PURPOSE].iter().any(|wanted| listed.contains(&wanted.into())))
        })
    }
}

/// The members of a sequence or a set.
fn parts(whole: AnyRef<'_>, tag: Tag) -> Option<Vec<AnyRef<'_>>> {
    whole.tag().assert_eq(tag).ok()?;
    let (mut reader, mut parts) = (SliceReader::new(whole.value()).ok()?, Vec::new());
    while !reader.is_finished() {
        parts.push(reader.decode().ok()?);
    }
    Some(parts)
}

/// Attributes and extensions both begin with an identifier, and end with their value.
fn values_of(wanted: ObjectIdentifier, entries: Vec<AnyRef<'_>>) -> Option<Vec<AnyRef<'_>>> {
    let mut values = Vec::new();
    for entry in entries {
        let [identifier, .., value] = parts(entry, Tag::Sequence)?[..] else { return None };
        identifier.tag().assert_eq(Tag::ObjectIdentifier).ok()?;
        values.extend((identifier == AnyRef::from(&wanted)).then_some(value));
    }
    Some(values)
}

#[cfg(test)]
mod tests {
    use rcgen::ExtendedKeyUsagePurpose::{Any, ClientAuth, CodeSigning, ServerAuth};
    use rcgen::{CertificateParams, DnType, DnValue, KeyPair, PublicKeyData, date_time_ymd};

    use super::*;

    /// The key is fixed and Ed25519 signs without randomness, so each run gets the same bytes.
    fn issued(change: impl FnOnce(&mut CertificateParams)) -> (Vec<u8>, KeyPair) {
        let pkcs8 = [&b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"[..], &[7; 32]].concat();
        let (key, mut params) = (KeyPair::try_from(pkcs8).unwrap(), CertificateParams::new(["host".into()]).unwrap());
        change(&mut params);
        (params.self_signed(&key).unwrap().der().to_vec(), key)
    }

    #[test]
    fn both_forms_of_time_are_read() {
        for (first, last, expected) in [(1971, 2049, 31_536_000..=2_493_072_000), (1, 9999, 0..=253_370_764_800)] {
            let (der, _) = issued(|it| [it.not_before, it.not_after] = [first, last].map(|it| date_time_ymd(it, 1, 1)));
            assert_eq!(Certificate::read(&der).unwrap().validity(), Some(expected));
        }
    }

    #[test]
    fn only_a_list_of_other_purposes_rules_one_out() {
        for (purposes, expected) in [
            (vec![], [true, true]),
            (vec![Any], [true, true]),
            (vec![CodeSigning, ServerAuth], [true, false]),
            (vec![ClientAuth], [false, true]),
        ] {
            let (der, _) = issued(|params| params.extended_key_usages = purposes);
            let certificate = Certificate::read(&der).unwrap();
            assert_eq!([SERVER_AUTH, CLIENT_AUTH].map(|purpose| certificate.allows(purpose).unwrap()), expected);
        }
    }

    #[test]
    fn the_subject_has_its_text_and_no_other() {
        let (der, key) = issued(|params| {
            params.distinguished_name.push(DnType::CommonName, DnValue::BmpString("ann".try_into().unwrap()));
            params.distinguished_name.push(DnType::OrganizationName, "équipe");
            params.distinguished_name.push(DnType::OrganizationalUnitName, "system:masters");
        });
        let certificate = Certificate::read(&der).unwrap();
        assert_eq!(certificate.subject(COMMON_NAME).unwrap(), [None]);
        assert_eq!(certificate.subject(ORGANIZATION).unwrap(), [Some("équipe")]);
        assert!(certificate.has_key(&key.subject_public_key_info()));
        assert!(!certificate.has_key(&KeyPair::generate().unwrap().subject_public_key_info()));
    }

    /// Whichever bit is flipped, nothing panics either.
    #[test]
    fn a_damaged_certificate_grants_no_more_than_x509_parser_finds_in_it() {
        let (sound, _) = issued(|params| params.extended_key_usages = vec![ServerAuth]);
        for bit in 0..sound.len() * 8 {
            let mut der = sound.clone();
            der[bit / 8] ^= 1 << (bit % 8);
            let Some(ours) = Certificate::read(&der) else { continue };
            let (validity, names, allows) = (ours.validity(), ours.subject(COMMON_NAME), ours.allows(CLIENT_AUTH));
            let Ok((_, theirs)) = x509_parser::parse_x509_certificate(&der) else { continue };
            let end = theirs.validity().not_after.timestamp();
            assert!(validity.is_none_or(|validity| validity.end().cast_signed() == end), "bit {bit}");
            let expected = Vec::from_iter(theirs.subject().iter_common_name().map(|name| name.as_str().ok()));
            assert!(names.iter().flatten().all(|name| name.is_none() || expected.contains(name)), "bit {bit}");
            let is_restricted = matches!(theirs.extended_key_usage(), Ok(Some(usage)) if !usage.value.client_auth);
            assert!(!(is_restricted && allows == Some(true)), "bit {bit}");
        }
    }
}
