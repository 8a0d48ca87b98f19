"""What a refusal says."""

from functools import partial

from interop.parity.api import Api
from interop.parity.cases.cel.fields import RANGE
from interop.parity.kit.custom import Custom
from interop.parity.kit.custom_views import loosely, says
from interop.parity.kit.schemas import ANYTHING, INTEGER, SHORT, STRING, array, ext, mapping, rule, rules, struct
from interop.parity.kit.tables import values_case
from interop.parity.registry import case

values = partial(values_case, __name__)

BACKWARDS = {"low": 5, "high": 2}


@case
def message_or_else_the_rule_is_quoted(api: Api) -> None:
    kind = Custom(api, RANGE | rules({"rule": "self.low <= self.high", "message": "wrong way round"}, "self.low != 5"))
    kind.create("accepted", {"low": 1, "high": 2})
    says(api, kind.create("refused", BACKWARDS), "wrong way round", "self.low <= self.high", "self.low != 5")


@case
def message_expression_wins_over_message(api: Api) -> None:
    kind = Custom(
        api,
        RANGE
        | rule(
            "self.low <= self.high",
            message="static text",
            messageExpression="'%d is above %d'.format([self.low, self.high])",
        ),
    )
    kind.create("accepted", {"low": 2, "high": 2})
    says(api, kind.create("refused", BACKWARDS), "5 is above 2", "static text")


@case
def unusable_message_expression_falls_back(api: Api) -> None:
    expressions = {"failed": "'%d'.format([1 / (self.low - 5)])", "blank": "' '", "two lines": r"'a\nb'"}
    kind = Custom(
        api,
        RANGE
        | rules(
            *(
                {"rule": "self.low <= self.high", "message": f"instead of {name}", "messageExpression": text}
                for name, text in expressions.items()
            )
        ),
    )
    kind.create("accepted", {"low": 1, "high": 2})
    says(api, kind.create("refused", BACKWARDS), *(f"instead of {name}" for name in expressions))


values(
    "reason_sets_the_cause",
    INTEGER
    | rules(
        *(
            {"rule": f"self != {index}", "reason": f"FieldValue{reason}"}
            for index, reason in enumerate(("Invalid", "Forbidden", "Required", "Duplicate"))
        )
    ),
    [9],
    [0, 1, 2, 3],
)
values(
    "field_path_moves_the_cause",
    struct(n=INTEGER, inner=struct(a=STRING), tags=mapping(STRING))
    | rules({"rule": "self.n != 1", "fieldPath": ".inner.a"}, {"rule": "self.n != 2", "fieldPath": ".tags['a.b']"}),
    [{"n": 0}],
    [{"n": 1}, {"n": 2}],
)
values(
    "rules_on_items_and_map_values_name_the_element",
    struct(
        list=array(INTEGER | rule("self > 0"), maxItems=8), map=mapping(INTEGER | rule("self > 0"), maxProperties=8)
    ),
    [{"list": [1], "map": {"a": 1}}],
    [{"list": [1, 0, 2, 0]}, {"map": {"a": 1, "b": 0}}],
)
values(
    "absent_field_is_an_error_unless_guarded",
    struct(a=RANGE | rule("self.low > 0"), b=RANGE | rule("!has(self.low) || self.low > 0")),
    [{}, {"b": {}}],
    [{"a": {}}, {"b": {"low": 0}}],
)
values(
    "rules_skip_null_and_see_defaults",
    struct(a=STRING | {"nullable": True} | rule("self == 'x'"), n=INTEGER | {"default": 3}, limit=INTEGER)
    | rule("self.n <= self.limit"),
    [{"a": None, "limit": 3}],
    [{"limit": 2}, {"a": "y", "limit": 3}],
)
values(
    "some_schema_errors_stop_rules_from_running",
    struct(a=STRING | {"maxLength": 2}, b=INTEGER | {"minimum": 0}, c=INTEGER | rule("self > 0")),
    [{"a": "ok", "b": 0, "c": 1}],
    [{"a": "long", "c": 0}, {"b": -1, "c": 0}, {"b": "one", "c": 0}],
)
values(
    "field_names_are_escaped",
    struct(**dict.fromkeys(("a-b", "a.b", "a/b", "a__b", "namespace"), INTEGER))
    | rule("self.a__dash__b + self.a__dot__b + self.a__slash__b + self.a__underscores__b == self.__namespace__"),
    *([{"a-b": 1, "a.b": 2, "a/b": 4, "a__b": 8, "namespace": total}] for total in (15, 14)),
)
values(
    "embedded_resource_exposes_its_type_and_name",
    ANYTHING | ext(embedded_resource=True) | rule("self.kind == 'Job' && self.metadata.name.startsWith('j')"),
    *([{"apiVersion": "v1", "kind": "Job", "metadata": {"name": name}}] for name in ("job", "task")),
)


@case
def root_rule_sees_name_and_kind(api: Api) -> None:
    kind = Custom(
        api,
        root=struct(spec=struct(prefix=SHORT))
        | rule("self.kind == 'Widget' && self.metadata.name.startsWith(self.spec.prefix)"),
    )
    kind.create("accepted", {"prefix": "acc"})
    loosely(api, kind.create("refused", {"prefix": "acc"}))
