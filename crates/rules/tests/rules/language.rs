use skeg_rules::{Budget, Datum, Environment, Type};

use crate::{assert_table, compile, verdict};

#[test]
fn literals_and_operators_mean_what_the_language_says() {
    assert_table(
        r#"
        1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1 && 0x1F == 31 && --1 == 1 && .5 == 5e-1
        r'a\n'.size() == 3 && """a"b""" == 'a"b' && '\x41\101\u00e9' == 'AAé' && b'\xc3\xa9' == bytes('é')
        -9223372036854775808 < 0 && 18446744073709551615u > 0 && self.i < 7.5 && dyn(self.i) == 7.0
        true ? true : false ? false : false // comment
        self.i in [1, 7] && !(self.i in [1, 2]) && 'a' in self.counts && dyn(1u) in {1: 2} && dyn(1.0) in [1]
        {1: 'a', 1: 'b'} == {1: 'b'} && [1,] + [2] == [1, 2]
        type(self.whole) == double && type(self) == map && type(self.time) == google.protobuf.Timestamp
        string(1e6) == '1e+06' && string(100000.0) == '100000' && int(-2.9) == -2 && bool('t')
        9223372036854775807 + self.i > 0 => integer overflow
        1u - uint(self.i) > 0u => unsigned integer overflow
        1 / self.zero > 0 => division by zero
        1 % self.zero > 0 => modulus by zero
        0.0 / 0.0 < 1.0 => NaN values cannot be ordered
        int(self.s) > 0 => type conversion error from 'string' to 'int'
        self.ints[5] > 0 => index out of bounds: 5
        self.absent > 0 => no such key: absent
        self.either > 1 => no such overload
        dyn(self.i).lowerAscii() == '' => no such overload: lowerAscii(int)
        "#,
    );
}

#[test]
fn an_error_counts_only_if_no_other_term_decides() {
    assert_table(
        "
        self.absent > 0 || true
        !(self.absent > 0 && false)
        self.ints.exists(n, 1 / (n - 3) == 9 || n == 2)
        !self.ints.all(n, 1 / (n - 3) > 5)
        self.absent > 0 || false => no such key: absent
        self.ints.exists_one(n, 1 / (n - 2) == 1) => division by zero
        ",
    );
}

#[test]
fn macros_loop_over_lists_and_maps() {
    assert_table(
        "
        self.ints.filter(n, n > 1).map(n, n * n) == [9, 4] && self.ints.map(n, n > 1, -n) == [-3, -2]
        self.counts.all(k, self.counts[k] > 0) && self.counts.existsOne(k, n, k == 'b' && n == 2)
        self.ints.transformList(i, n, i > 0, n + i) == [2, 4] && self.ints.transformMap(i, n, n)[2] == 2
        self.counts.transformMapEntry(k, n, {n: k}) == {1: 'a', 2: 'b'}
        self.ints.map(self, self + 1) == [4, 2, 3]
        self.words.transformMapEntry(i, w, {w: i}) == {} => insert failed: key a already exists
        self.ints.all(1, true) => 1:15: argument must be a simple name
        has(self) => 1:5: invalid argument to has() macro
        ",
    );
}

#[test]
fn a_schema_shapes_what_rules_see() {
    assert_table(
        "
        self.a__dash__b == 1 && self.__if__ == 2 && self.if == 2 && !has(self.unset)
        self.bytes == b'hi' && self.span == duration('90m') && self.day == timestamp('2020-03-01T00:00:00Z')
        self.set == [3, 2, 1] && [3, 2, 1] != self.set && self.set + [3, 4] == [4, 3, 2, 1]
        self.keyed == [self.keyed[1], self.keyed[0]] && (self.keyed + self.keyed).size() == 2
        has(self.untyped) => 1:4: undefined field 'untyped'
        ",
    );
}

#[test]
fn mistakes_are_found_when_compiling() {
    assert_table(
        "
        self.i == 'a' => 1:8: found no matching overload for '_==_' applied to '(int, string)'
        self.s == null => 1:8: found no matching overload for '_==_' applied to '(string, null)'
        self.i.startsWith('a') => 1:18: found no matching overload for 'startsWith' applied to 'int.(string)'
        true ? 1 : 'a' => 1:6: found no matching overload for '_?_:_' applied to '(bool, int, string)'
        1 && true => 1:1: expected type 'bool' but found 'int'
        [1, 'a'] == [] => 1:5: expected type 'int' but found 'string'
        self.i.name => 1:7: type 'int' does not support field selection
        self.ints.sort() => 1:15: undeclared reference to 'sort' (in container '')
        self.s.matches('(') => 1:16: invalid matches argument
        duration('soon') => 1:10: invalid duration argument
        int('a') => type conversion error from 'string' to 'int'
        9223372036854775808 => 1:1: invalid int literal
        while => 1:1: reserved identifier: while
        (true => 1:6: Syntax error: missing ')' at '<EOF>'
        self.i = 1 => 1:8: Syntax error: token recognition error at: '= '
        ",
    );
}

#[test]
fn every_mistake_is_pointed_at() {
    let expected = "ERROR: <input>:1:1: undeclared reference to 'a' (in container '')\n | a +\n | ^\n\
                    ERROR: <input>:2:7: undeclared reference to 'b' (in container '')\n | 'é' + b\n | .．....^";
    assert_eq!(compile("a +\n'é' + b").unwrap_err().to_string(), expected);
}

#[test]
fn variables_may_be_dotted_objects_and_bindings_are_optional() {
    let user = Type::object("User", [("groups", Type::list(Type::String))]);
    let environment = Environment::default().with("n", Type::Int).with("request.user", user);
    let source = "cel.bind(groups, request.user.groups, groups[n] + groups[0])";
    assert!(environment.compile(source).is_err());
    let program = environment.with_bindings().compile(source).unwrap();
    let user = skeg_core::value!({"groups": ["a", "b"]});
    assert_eq!(*program.result_type(), Type::String);
    assert_eq!(program.evaluate(&[Datum::Int(1), Datum::from(&user)], &mut Budget::default()), Ok("ba".into()));
}

#[test]
fn arithmetic_agrees_with_rust_or_fails_where_it_overflows() {
    type Checked = fn(i64, i64) -> Option<i64>;
    let operators: [(_, Checked); 5] = [
        ('+', i64::checked_add),
        ('-', i64::checked_sub),
        ('*', i64::checked_mul),
        ('/', i64::checked_div),
        ('%', i64::checked_rem),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let [a, b] =
            [(); 2].map(|()| [i64::MIN, i64::MAX, -1, 0, random.i64(..), random.i64(-9..9)][random.usize(..6)]);
        let (sign, operation) = operators[random.usize(..operators.len())];
        let source = format!("{a} {sign} {b} == {}", operation(a, b).unwrap_or(0));
        assert_eq!(verdict(&source).ok(), operation(a, b).map(|_| true), "{source}");
    }
}
