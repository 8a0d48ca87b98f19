//! Quantities read, print and add as they do in Kubernetes.

use skeg_core::{Quantity, QuantityError, Str};

fn amount(text: &str) -> Quantity {
    text.parse().expect("a quantity")
}

#[test]
fn text_is_stored_as_kubernetes_spells_it() {
    for (written, stored) in [
        ("0.5", "500m"),
        ("1000m", "1"),
        ("1000", "1k"),
        ("1500", "1500"),
        ("1.5Gi", "1536Mi"),
        ("1024Mi", "1Gi"),
        ("0.5Ki", "512"),
        ("0.1Ki", "102400m"),
        ("1e4", "10e3"),
        ("1e-1", "100e-3"),
        ("10e-1", "1"),
        ("0Gi", "0"),
        ("Gi", "0"),
        ("-0.0", "0"),
        ("-0.0000000001", "-1n"),
        ("0.9999999999", "1"),
        ("1e-300", "1e-9"),
        ("1e32767", "10e32766"),
        ("8Ei", "9223372036854775807"),
        ("100000000000000000000", "100E"),
        ("+1", "+1"),
        ("1.500", "1.500"),
        ("1E3", "1E3"),
        ("1025Ki", "1025Ki"),
    ] {
        let mut text = Str::from(written);
        Quantity::respell(&mut text).unwrap();
        assert_eq!(text, stored, "{written}");
    }
}

#[test]
fn other_text_is_refused() {
    use QuantityError::{Format, Range, Suffix};
    let long = "7".repeat(39);
    for (text, error) in [
        ("", Format),
        ("1 Gi", Format),
        ("1GB", Format),
        ("1.2.3", Format),
        ("Ei", Format),
        ("1K", Suffix),
        ("1mi", Suffix),
        ("1e", Suffix),
        ("1e999999999", Range),
        (&long, Range),
        ("1000e32767", Range),
        (&format!("1{}", "0".repeat(40_000)), Range),
    ] {
        assert_eq!(text.parse::<Quantity>(), Err(error), "{text}");
    }
}

#[test]
fn amounts_compare_across_notations_and_scales() {
    let rising = ["-1e300", "-1", "0", "1n", "999m", "1k", "1Ki", "8Ei", "10E", "1e300"].map(amount);
    for (left, a) in rising.iter().enumerate() {
        for (right, b) in rising.iter().enumerate() {
            assert_eq!(a.cmp(b), left.cmp(&right), "{a} {b}");
        }
    }
    assert_eq!(amount("1Ki"), amount("1.024e3"));
}

#[test]
fn conversions_round_away_from_zero_and_saturate() {
    assert_eq!(["1001m", "-1001m", "1e30"].map(|text| amount(text).to_i64()), [2, -2, i64::MAX]);
    assert_eq!(["1001m", "2k", "1e30"].map(|text| amount(text).as_i64()), [None, Some(2000), None]);
    assert_eq!(amount("1500u").to_milli(), 2);
    assert_eq!(amount("1500u").round_up_to_milli().to_string(), "2m");
    assert_eq!(amount("300m").to_f64(), 0.3);
}

#[test]
fn a_sum_keeps_its_first_notation_and_never_overflows() {
    assert_eq!(["0", "1Gi", "1024"].map(amount).into_iter().sum::<Quantity>().to_string(), "1048577Ki");
    assert!(amount("1e300") + amount("1n") >= amount("1e300"));
}

#[test]
fn printing_and_arithmetic_lose_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut any = || {
        let suffix = random.choice(["n", "m", "", "k", "G", "Ki", "Gi", "e-7", "e5"]).unwrap();
        amount(&format!("{}.{}{suffix}", random.i32(..), random.u16(..)))
    };
    for _ in 0..2000 {
        let (a, b) = (any(), any());
        assert_eq!(amount(&a.to_string()), a);
        assert_eq!(a + b - b, a);
        assert_eq!((a - b).sign().cmp(&0), a.cmp(&b));
    }
}
