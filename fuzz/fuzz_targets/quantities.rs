//! Two quantities, with a space between them.

#![no_main]

use skeg_core::{Quantity, Str};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (first, second) = input.split_once(' ').unwrap_or((input, "1"));
    if let (Some(a), Some(b)) = (read(first), read(second)) {
        order_and_sums_agree(a, b);
    }
});

fn read(text: &str) -> Option<Quantity> {
    let mut stored = Str::from(text);
    let respelled = Quantity::respell(&mut stored);
    assert_eq!(respelled.err(), text.parse::<Quantity>().err());
    let amount: Quantity = text.parse().ok()?;
    assert_eq!(stored.parse(), Ok(amount), "what is stored is the same amount");
    assert_eq!(amount.to_string().parse(), Ok(amount), "what is printed is the same amount");

    if let Ok(float) = text.parse::<f64>()
        && float.abs() < 1e300
    {
        assert!((amount.to_f64() - float).abs() <= 1.001e-9 + float.abs() * 1e-12, "Rust reads {float}");
    }
    if let Some(whole) = amount.as_i64() {
        assert_eq!((Quantity::from(whole), amount.to_i64()), (amount, whole));
    }
    assert_eq!(amount.round_up_to_milli().to_milli(), amount.to_milli());
    Some(amount)
}

fn order_and_sums_agree(a: Quantity, b: Quantity) {
    assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
    assert_eq!(a.cmp(&b), (a - b).sign().cmp(&0));
    assert_eq!(a.cmp(&b).is_eq(), a == b);
    assert!(a > b || a.to_milli() <= b.to_milli());
    assert_eq!((a + b, a + Quantity::default()), (b + a, a));
    // Beyond this, a sum that has billionths is rounded.
    if a.to_f64().abs().max(b.to_f64().abs()) < 1e28 {
        assert_eq!(a + b - b, a);
    }
}
