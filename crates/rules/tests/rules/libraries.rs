use std::sync::Arc;

use skeg_core::User;
use skeg_rules::{Access, Authorizer, Budget, Datum, Decision, Environment, EvalError, Type};

use crate::assert_table;

#[test]
fn text_is_counted_in_characters() {
    assert_table(
        r#"
        self.s.size() == 11 && self.s.charAt(1) == 'é' && self.s.charAt(11) == '' && self.s.substring(6, 8) == 'wö'
        self.s.indexOf('l', 4) == 9 && self.s.lastIndexOf('l', 3) == 3 && self.s.indexOf('l', 50) == -1
        self.s.upperAscii() == 'HéLLO WöRLD' && ' a\n'.trim() == 'a' && self.s.replace('l', '', 2) == 'héo wörld'
        'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'éab'.split('', 2) == ['é', 'ab'] && ''.split(',') == ['']
        self.words.join('/') == 'a/b/a' && strings.quote('a\t"') == r'"a\t\""'
        self.s.matches('^h.l+o') && self.s.find('l+') == 'll' && self.s.findAll('\\w+', 2) == ['h', 'llo']
        self.s.substring(3, 1) == '' => invalid substring range. start: 3, end: 1
        self.s.charAt(12) == '' => index out of range: 12
        self.s.find('(' + '') == '' => Illegal regex: error parsing regexp: missing closing ): `(`
        "#,
    );
}

#[test]
fn format_prints_as_kubernetes_does() {
    assert_table(
        r#"
        '%d%% %x %X %o %b'.format([1u, -255, 'hi', 8, true]) == '1% -ff 6869 10 1'
        '%f %.1f %e'.format([1234567.891, 0.25, 0.00012]) == '1,234,567.891000 0.2 1.200000×10⁻⁰⁴'
        '%s'.format([[1, 'a\x01', 2.5, self.span]]) == r'[1, "a\x01", 2.500000, duration("5400s")]'
        '%s'.format([self.counts]) == '{"a":1, "b":2}'
        '%o'.format(['']) => 1:14: error during formatting: octal clause can only be used on integers, was given string
        '%d %d'.format([1]) => 1:15: index 1 out of range
        '%d'.format([1, 2]) => 1:12: too many arguments supplied to string.format (expected 1, got 2)
        "#,
    );
}

#[test]
fn lists_sets_and_optionals_have_their_functions() {
    assert_table(
        "
        !self.ints.isSorted() && self.ints.sum() == 6 && self.ints.min() == 1 && self.words.max() == 'b'
        self.words.indexOf('a') == 0 && self.words.lastIndexOf('a') == 2 && self.words.lastIndexOf('c') == -1
        sets.contains(self.ints, [1]) && sets.equivalent(self.words, ['b', 'a']) && !sets.intersects(self.ints, [])
        self.?absent.orValue(1) == 1 && self.?i.orValue(1 / self.zero) == 7 && self.?absent.or(self.?i).value() == 7
        self.?keyed[0].k == optional.of('a') && !self.ints[?3].hasValue() && self.ints.last() == optional.of(2)
        [?self.?absent, ?self.?i] == [7] && {?'a': self.?absent} == {} && [self.?i, self.?absent].unwrapOpt() == [7]
        self.?i.optMap(n, n + 1).optFlatMap(n, optional.ofNonZeroValue(n - 8)) == optional.none()
        self.ints.filter(n, false).min() > 0 => min called on empty list
        self.?absent.value() > 0 => optional.none() dereference
        ",
    );
}

#[test]
fn times_keep_their_offset_and_reach_the_year_9999() {
    assert_table(
        "
        string(self.time) == '2020-02-29T10:20:30.5+02:00' && string(self.day - self.time) == '56369.5s'
        [self.time].all(t, [t.getHours(), t.getHours('-00:30'), t.getMonth(), t.getDayOfWeek()] == [8, 7, 1, 6])
        self.span.getMinutes() == 90 && int(timestamp('1969-12-31T23:59:59.5Z')) == -1
        timestamp('9999-12-31T23:59:59Z') + self.span > self.time => timestamp overflow
        [self.time.getHours('Europe/Paris'), timestamp('2020-07-01T08:00:00Z').getHours('Europe/Paris')] == [9, 10]
        self.time.getHours('UTC') == 8 && self.time.getMinutes('Asia/Kolkata') == 50
        self.time.getHours('europe/paris') > 0 => unknown time zone europe/paris
        self.time.getHours('Nowhere') > 0 => unknown time zone Nowhere
        ",
    );
}

#[test]
fn kubernetes_types_parse_and_compare() {
    assert_table(
        "
        isURL('/a') && !isURL('a.b') && url('HTTP://a/b c') == url('http://a/b%20c')
        [url('a://[::1]:8/é')].all(u, [u.getHostname(), u.getPort(), u.getEscapedPath()] == ['::1', '8', '/%C3%A9'])
        url('/?a=1&b&a=%20&c=%zz').getQuery() == {'a': ['1', ' '], 'b': ['']}
        quantity('0.5') == quantity('500m') && quantity('1k').add(24).sub(quantity('1Ki')).asInteger() == 0
        ['1.5k', '99Ti'].all(q, quantity(q).isInteger())
        !['1000m', '1.5Ki', '100Ti'].exists(q, quantity(q).isInteger())
        quantity('0.3').asApproximateFloat() == 0.30000000000000004 && sign(quantity('-1m')) == -1
        !['010.0.0.1', '::ffff:1.2.3.4', 'fe80::1%e'].exists(a, isIP(a)) && !ip.isCanonical('FD00::A')
        ip('ff12::1').isLinkLocalMulticast() && !ip('255.255.255.255').isGlobalUnicast() && ip('::1').family() == 6
        cidr('::/0').containsIP('::1') && !cidr('0.0.0.0/0').containsIP('::1') && !isCIDR('1.1.1.1/08')
        string(cidr('1.1.1.1/9').masked()) == '1.0.0.0/9' && !cidr('1.0.0.0/9').containsCIDR('1.0.0.0/8')
        semver('1.0.0+a') == semver('v1', true) && semver('1.0.0-1').isLessThan(semver('1.0.0-a')) && !isSemver('1.0')
        format.dns1123Label().validate('a.b').value() == ['must not contain dots'] && !format.named('x').hasValue()
        !format.dns1123LabelPrefix().validate('a-').hasValue() && format.named('uuid') == optional.of(format.uuid())
        ",
    );
}

#[derive(Debug)]
struct Echo;

impl Authorizer for Echo {
    fn authorize(&self, Access { user, verb, resource, namespace, .. }: &Access) -> Decision {
        Decision { allowed: verb == "get", reason: format!("{} {resource} {namespace}", user.name), error: None }
    }
}

#[test]
fn the_authorizer_is_asked_at_most_twice() {
    let run = |source: &str| {
        let program = Environment::default().with("authorizer", Type::AUTHORIZER).compile(source).unwrap();
        let variables = [Datum::authorizer(Arc::new(Echo), User::default())];
        program.evaluate(&variables, &mut Budget::default()).map(|result| result == Datum::Bool(true))
    };
    let question = "authorizer.serviceAccount('a', 'b').group('').resource('pods').namespace('c').check('get')";
    assert_eq!(run(&format!("{question}.reason() == 'system:serviceaccount:a:b pods c'")), Ok(true));
    assert_eq!(run("['get', 'put'].all(verb, authorizer.path('/').check(verb).allowed())"), Ok(false));
    assert_eq!(run("[1, 2, 3].all(n, authorizer.path('/').check('get').allowed())"), Err(EvalError::CostLimit));
}
