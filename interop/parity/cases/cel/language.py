"""The language and its libraries."""

from functools import partial

from interop.parity.cases.cel.fields import COUNTS, INTS, RANGE, WORDS
from interop.parity.kit.schemas import BOOLEAN, INT_OR_STRING, INTEGER, NUMBER, SHORT
from interop.parity.kit.tables import rules_case

library = partial(rules_case, __name__)

library(
    "arithmetic_and_its_errors",
    (INTEGER, "self / 2 == -3 && self % 2 == -1", -7, -8),
    (INTEGER, "self + 1 != 0", 1, 2**63 - 1),
    (INTEGER, "10 / self >= 0", 3, 0),
    (NUMBER, "self * 2.0 > 3", 2, 1.5),
    (INTEGER, "uint(self) >= 0u", 0, -1),
)
library(
    "logic_absorbs_errors",
    (INTEGER, "1 / self > 0 || self == 0", 0, 2),
    (INTEGER, "!(1 / self > 0 && self != 0)", 0, 1),
    (BOOLEAN, "(self ? 'y' : 'n') == 'y'", True, False),
)
library(
    "conversions_and_dynamic_types",
    (SHORT, "int(self) == 42", "42", "4x"),
    (SHORT, "double(self) < 1.0", "2.5e-1", "1"),
    (INT_OR_STRING, "type(self) == int ? self < 100 : self.endsWith('%')", "5%", 100),
    (SHORT | {"format": "byte"}, "self == b'hi'", "aGk=", "aG8="),
    (NUMBER, "int(self) == 2", 2.9, 3.0),
)
library(
    "macros",
    (INTS, "self.all(n, n > 0)", [], [1, 0]),
    (INTS, "self.exists(n, n == 2)", [1, 2], []),
    (INTS, "self.exists_one(n, n > 1)", [1, 2], [2, 3]),
    (INTS, "self.filter(n, n % 2 == 0).map(n, n * n) == [4, 16]", [1, 2, 4], [4, 2]),
    (COUNTS, "'a' in self && self.all(k, self[k] > 0)", {"a": 1}, {"a": 1, "b": 0}),
)
library(
    "strings_search",
    (SHORT, "self.size() == 3 && self.charAt(1) == 'ö'", "aöb", "aob"),
    (SHORT, "self.indexOf('b') == 1 && self.lastIndexOf('b') == 3", "äbcb", "abc"),
    (SHORT, "self.contains('-') && self.startsWith('a') && self.endsWith('z')", "a-z", "az"),
    (SHORT, "self.substring(1, 3) == 'bc'", "abcd", "ab"),
)
library(
    "strings_rewrite",
    (SHORT, "self.lowerAscii() == 'äb' && self.upperAscii() == 'äB'", "äb", "Äb"),
    (SHORT, "self.trim().replace('a', 'o', 1) == 'bonana'", " banana\n", "bonana"),
    (SHORT, "self.split(',', 2) == ['a', 'b,c']", "a,b,c", "a,b"),
    (WORDS, "self.join('/') == 'a/b'", ["a", "b"], ["a"]),
    (SHORT, """strings.quote(self) == '"a\\\\tb"'""", "a\tb", "a b"),
    (INTEGER, "'%s:%x:%.1f'.format(['n', self, 0.5]) == 'n:ff:0.5'", 255, 254),
)
library(
    "lists_aggregate",
    (INTS, "self.isSorted()", [1, 1, 2], [2, 1]),
    (INTS, "self.sum() == 0", [], [1]),
    (INTS, "self.min() == 1 && self.max() == 9", [9, 1, 4], []),
    (WORDS, "self.indexOf('a') == 0 && self.lastIndexOf('a') == 2", ["a", "b", "a"], ["b"]),
)
library(
    "sets",
    (INTS, "sets.contains(self, [1, 2])", [3, 2, 1], [1]),
    (INTS, "sets.equivalent(self, [1, 2])", [2, 1, 1], [1, 2, 3]),
    (WORDS, "sets.intersects(self, ['a', 'b'])", ["c", "b"], []),
)
library(
    "regex",
    (SHORT, "self.matches('(?i)^ab+$')", "ABB", "abc"),
    (SHORT, "self.find('[0-9]+') == '12'", "a12b3", "ab"),
    (SHORT, "self.findAll('[0-9]') == ['1', '2']", "a1b2", "1"),
    (SHORT, "self.findAll('[a-z]', 2).size() == 2", "abc", "a"),
)
library(
    "url",
    (SHORT, "isURL(self)", "/a/path", "example.com"),
    (
        SHORT,
        "url(self).getScheme() == 'https' && url(self).getPort() == ''",
        "https://example.com",
        "https://example.com:443",
    ),
    (
        SHORT,
        "url(self).getHost() == '[::1]:80' && url(self).getHostname() == '::1'",
        "http://[::1]:80/",
        "http://[::1]/",
    ),
    (SHORT, "url(self).getEscapedPath() == '/a%20b'", "https://example.com/a b", "https://example.com/ab"),
    (SHORT, "url(self).getQuery() == {'k': ['1', '2']}", "/?k=1&k=2", "/?k=1"),
)
library(
    "quantity",
    (SHORT, "isQuantity(self)", "1.5Gi", "1.5GB"),
    (SHORT, "quantity(self) == quantity('500m')", "0.5", "5m"),
    (
        SHORT,
        "quantity(self).isGreaterThan(quantity('1G')) && quantity(self).isLessThan(quantity('2G'))",
        "1Gi",
        "1000M",
    ),
    (SHORT, "quantity(self).add(24).sub(quantity('1Ki')).asInteger() == 0", "1k", "1Ki"),
    (SHORT, "quantity(self).isInteger()", "2k", "1500m"),
    (SHORT, "quantity(self).asApproximateFloat() == 0.25", "250m", "25m"),
    (SHORT, "quantity(self).compareTo(quantity('0')) == -1", "-1m", "0"),
)
library(
    "ip",
    (SHORT, "isIP(self)", "10.0.0.1", "010.0.0.1"),
    (SHORT, "isIP(self)", "::1", "::ffff:10.0.0.1"),
    (SHORT, "ip(self).family() == 6", "fd00::1", "10.0.0.1"),
    (SHORT, "ip.isCanonical(self)", "fd00::a", "FD00::A"),
    (SHORT, "ip(self).isLoopback() || ip(self).isUnspecified()", "127.9.9.9", "10.0.0.1"),
    (SHORT, "ip(self).isGlobalUnicast()", "10.0.0.1", "fe80::1"),
    (SHORT, "ip(self).isLinkLocalUnicast() || ip(self).isLinkLocalMulticast()", "ff02::1", "ff05::1"),
)
library(
    "cidr",
    (SHORT, "isCIDR(self)", "10.0.0.1/8", "10.0.0.0"),
    (SHORT, "cidr('10.1.0.0/16').containsIP(self)", "10.1.9.9", "10.2.0.0"),
    (SHORT, "cidr('10.1.0.0/16').containsCIDR(cidr(self))", "10.1.2.0/24", "10.0.0.0/8"),
    (SHORT, "cidr(self) == cidr(self).masked()", "10.1.0.0/16", "10.1.0.1/16"),
    (SHORT, "cidr(self).prefixLength() == 64 && string(cidr(self).ip()) == 'fd00::'", "fd00:0::/64", "fd00::/48"),
)
library(
    "format",
    (SHORT, "!format.dns1123Label().validate(self).hasValue()", "1a", "a.b"),
    (SHORT, "!format.dns1035Label().validate(self).hasValue()", "a1", "1a"),
    (SHORT, "!format.dns1123SubdomainPrefix().validate(self).hasValue()", "a.b-", "a_b"),
    (SHORT, "!format.qualifiedName().validate(self).hasValue()", "example.com/A_b", "a/b/c"),
    (SHORT, "!format.named('labelValue').value().validate(self).hasValue()", "", "-a"),
    (SHORT, "format.named(self).hasValue()", "uuid", "colour"),
)
library(
    "semver",
    (SHORT, "isSemver(self)", "1.2.3-rc.1+b5", "v1.2.3"),
    (SHORT, "isSemver(self, true)", "v1.02", "one"),
    (SHORT, "[semver(self).major(), semver(self).minor(), semver(self).patch()] == [1, 20, 3]", "1.20.3", "1.2.3"),
    (SHORT, "semver(self).isLessThan(semver('1.0.0'))", "1.0.0-rc.1", "1.0.0+b1"),
    (SHORT, "semver(self).isGreaterThan(semver('1.9.0'))", "1.10.0", "1.9.0"),
)
library(
    "optional",
    (RANGE, "self.?low.orValue(7) == 7", {}, {"low": 1}),
    (COUNTS, "self[?'a'].hasValue()", {"a": 0}, {"b": 0}),
    (INTS, "self[?1].optMap(n, n * 2) == optional.of(4)", [1, 2], [2]),
    (RANGE, "[?self.?low, ?self.?high].size() == 1", {"high": 1}, {}),
    (SHORT, "optional.ofNonZeroValue(self).or(optional.of('none')).value() == 'none'", "", "x"),
)
library(
    "two_variable_comprehensions",
    (INTS, "self.all(i, n, n == i)", [0, 1], [1, 0]),
    (COUNTS, "self.exists(k, n, k == 'a' && n == 1)", {"a": 1}, {"b": 1}),
    (INTS, "self.existsOne(i, n, n == i)", [0, 5], [0, 1]),
    (INTS, "self.transformList(i, n, i > 0, n + i) == [6]", [9, 5], [5]),
    (COUNTS, "self.transformMap(k, n, n * 2) == {'a': 4}", {"a": 2}, {"a": 4}),
    (INTS, "self.transformMapEntry(i, n, {n: i}) == {7: 0}", [7], [7, 7]),
)
library(
    "duration_and_timestamp",
    (SHORT | {"format": "duration"}, "self > duration('1h') && self.getMinutes() == 90", "1h30m", "30m"),
    (
        SHORT | {"format": "date-time"},
        "self == timestamp('2015-06-01T10:00:00Z')",
        "2015-06-01T12:00:00+02:00",
        "2015-06-01T12:00:00Z",
    ),
    (
        SHORT | {"format": "date"},
        "self.getMonth() == 0 && self.getDayOfMonth() == 1 && self.getDate() == 2",
        "2015-01-02",
        "2015-02-01",
    ),
    (
        SHORT,
        "timestamp(self) + duration('24h') < timestamp('2016-03-01T00:00:00Z')",
        "2016-02-28T12:00:00Z",
        "2016-02-29T12:00:00Z",
    ),
    (SHORT, "timestamp(self).getHours('+05:30') == 5", "2015-01-01T00:00:00Z", "2015-01-01T00:30:00Z"),
)
