"""Rules that a CRD may not have."""

from functools import partial

from interop.parity.cases.cel.fields import INTS, RANGE, WORDS
from interop.parity.kit.schemas import ANYTHING, INTEGER, SHORT, STRING, array, keyed, rule, struct
from interop.parity.kit.tables import schemas_case

schemas = partial(schemas_case, __name__)

schemas(
    "syntax_errors_are_refused",
    RANGE | rule("self.low <= self.high"),
    RANGE | rule("self.low <="),
    RANGE | rule("self.low = 1"),
    RANGE | rule(" "),
)
schemas(
    "type_errors_are_refused",
    RANGE | rule("self.low < 1.5"),
    RANGE | rule("self.low == 'a'"),
    RANGE | rule("self.low + 1"),
    RANGE | rule("self.low + 1.5 > 0.0"),
    RANGE | rule("[1, 'a'].size() == 2"),
)
schemas(
    "unknown_fields_and_functions_are_refused",
    RANGE | rule("has(self.low)"),
    RANGE | rule("has(self.middle)"),
    RANGE | rule("self.low.isPrime()"),
    RANGE | rule("object.low > 0"),
    ANYTHING | rule("self.free == 1"),
)
schemas(
    "functions_outside_the_enabled_libraries_are_refused",
    INTS | rule("self.first().hasValue()"),
    INTS | rule("self.sort() == self"),
    INTS | rule("self == lists.range(3)"),
    INTS | rule("math.greatest(self) == 1"),
    INTS | rule("cel.bind(n, 1, n in self)"),
)
schemas(
    "bad_literals_are_refused",
    SHORT | rule("self.matches('^a+$')"),
    SHORT | rule("self.matches('(a')"),
    SHORT | rule("duration(self) > duration('a while')"),
    SHORT | rule("timestamp(self) > timestamp('noon')"),
)
UNIQUE = rule("self.all(a, self.exists_one(b, a == b))")
schemas("cost_over_budget_is_refused", WORDS | UNIQUE, array(STRING) | UNIQUE)
schemas(
    "old_self_needs_a_correlatable_place",
    keyed(struct(k=SHORT, n=INTEGER | rule("self == oldSelf")), "k", maxItems=8),
    array(struct(n=INTEGER | rule("self == oldSelf")), maxItems=8),
    INTEGER | rule("self > 0", optionalOldSelf=True),
)
schemas(
    "bad_rule_options_are_refused",
    RANGE | rule("true", fieldPath=".low", reason="FieldValueForbidden"),
    RANGE | rule("true", fieldPath=".middle"),
    RANGE | rule("true", reason="Because"),
    RANGE | rule("true", messageExpression="self.low"),
    RANGE | rule("true", message="two\nlines"),
)
schemas("default_must_pass_the_rules", *(struct(n=INTEGER | {"default": n} | rule("self > 0")) for n in (1, 0)))
