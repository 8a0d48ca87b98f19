use skeg_rules::{Budget, Datum, EvalError};

use crate::{OBJECT, SCHEMA, compile};

#[test]
fn estimates_are_those_of_kubernetes() {
    let cases = [
        ("has(self.pair.k)", 2),
        ("self.i == self.i", 4),
        ("self.time == self.time", 8),
        ("self.s + self.s == self.long", 38),
        ("self.s.contains(self.s)", 68),
        ("self.s.matches('aaaaaaaaa')", 29),
        ("self.s.replace('a', 'bb') == self.long", 36),
        ("self.s.split('a').all(x, true)", 259),
        ("self.words.join('aaaaa') == self.long", 78),
        ("self.words.isSorted()", 44),
        ("self.words.all(x, x == self.long)", 80),
        ("self.words.map(x, x).all(x, x == self.long)", 147),
        ("self.words.filter(x, true)[0] == self.long", 112),
        ("self.ints.exists(x, true)", 43),
        ("self.ints.exists_one(x, true)", 24),
        ("self.ints.transformMapEntry(i, x, {}).size() > 0", 355),
        ("self.counts.all(x, x.matches('abc'))", 28),
        ("self.?i.optMap(x, x).hasValue()", 19),
        ("sets.equivalent(self.ints, self.ints)", 205),
        ("cidr(self.s).containsCIDR(self.s)", 27),
        ("format.uri().validate(self.s).hasValue()", 260),
        ("quantity(self.s) == quantity(self.s)", 21),
    ];
    for (source, cost) in cases {
        assert_eq!(compile(source).unwrap().estimated_cost(), cost, "{source}");
    }
}

#[test]
fn text_of_unknown_length_is_too_dear_to_join() {
    assert!(compile("'at most ' + string(self.i)").unwrap().estimated_cost() > 1 << 32);
}

#[test]
fn evaluation_takes_its_cost_from_the_budget() {
    let (program, variables) = (compile("self.ints.all(n, n > 0)").unwrap(), [Datum::of(&OBJECT, &SCHEMA)]);
    let mut budget = Budget::new(30);
    assert_eq!(program.evaluate(&variables, &mut budget), Ok(Datum::Bool(true)));
    assert_eq!(budget.remaining(), 12);
    assert_eq!(program.evaluate(&variables, &mut budget), Err(EvalError::OutOfBudget));
}
