"""Validation keywords and formats."""

from functools import partial

from interop.parity.kit.schemas import (
    ANYTHING,
    BOOLEAN,
    INT_OR_STRING,
    INTEGER,
    NUMBER,
    STRING,
    array,
    ext,
    keyed,
    mapping,
    struct,
)
from interop.parity.kit.tables import values_case

values = partial(values_case, __name__)

values("type_string_and_boolean", struct(s=STRING, b=BOOLEAN), [{"s": "", "b": False}], [{"s": 1}, {"b": "true"}, []])
values(
    "type_integer_and_number",
    struct(i=INTEGER, n=NUMBER),
    [{"i": -3, "n": 2}, {"i": 4.0, "n": 0.25}],
    [{"i": 1.5}, {"i": "1"}, {"n": True}],
)
values("minimum_and_maximum", INTEGER | {"minimum": 1, "maximum": 10}, [1, 10], [0, 11])
values(
    "exclusive_bounds",
    NUMBER | {"minimum": 0, "maximum": 1, "exclusiveMinimum": True, "exclusiveMaximum": True},
    [0.001, 0.999],
    [0, 1],
)
values(
    "multiple_of",
    struct(i=INTEGER | {"multipleOf": 4}, n=NUMBER | {"multipleOf": 0.1}),
    [{"i": 12, "n": 0.3}, {"i": 0}],
    [{"i": 6}, {"n": 0.35}],
)
values("lengths_count_characters", STRING | {"minLength": 2, "maxLength": 3}, ["ab", "äöü"], ["ä", "abcd"])
values("pattern_is_not_anchored", STRING | {"pattern": r"[a-z]\d{2}"}, ["a12", "--a123--"], ["A12", "a1"])
values(
    "enum",
    struct(s=STRING | {"enum": ["On", "Off"]}, i=INTEGER | {"enum": [1, 2]}),
    [{"s": "On", "i": 2}],
    [{"s": "on"}, {"i": 3}],
)
values(
    "item_counts_and_item_schemas",
    array(INTEGER | {"minimum": 0}, minItems=1, maxItems=2),
    [[0], [1, 1]],
    [[], [1, 2, 3], [1, -1]],
)
values(
    "property_counts_and_map_values",
    mapping(INTEGER, minProperties=1, maxProperties=2),
    [{"a": 1}, {"a": 1, "b.c": 2}],
    [{}, {"a": 1, "b": 2, "c": 3}, {"a": "1"}],
)
values(
    "required_holds_only_where_the_parent_exists",
    struct(a=STRING, inner=struct(b=STRING) | {"required": ["b"]}) | {"required": ["a"]},
    [{"a": ""}],
    [{}, {"a": None}, {"inner": {}}],
)
values(
    "one_of",
    struct(a=STRING, b=STRING) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
    [{"a": "x"}, {"b": "x"}],
    [{}, {"a": "x", "b": "x"}],
)
values("any_of", INTEGER | {"anyOf": [{"maximum": 3}, {"minimum": 8}]}, [3, 8], [5])
values(
    "all_of_and_not",
    STRING | {"allOf": [{"minLength": 2}, {"pattern": "^a"}], "not": {"enum": ["ab"]}},
    ["ac"],
    ["a", "ba", "ab"],
)
values("int_or_string", INT_OR_STRING, [80, "http", "50%"], [1.5, True, {}])
values("list_type_set", array(STRING) | ext(list_type="set"), [["b", "a"]], [["a", "b", "a"]])
values(
    "list_type_map",
    keyed(struct(port=INTEGER, protocol=STRING | {"default": "TCP"}), "port", "protocol"),
    [[{"port": 53}, {"port": 53, "protocol": "UDP"}]],
    [[{"port": 53}, {"port": 53, "protocol": "TCP"}], [{}]],
)
values(
    "embedded_resource",
    ANYTHING | ext(embedded_resource=True),
    [{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "n", "stray": 1}, "data": {"a": 1}}],
    [
        {"apiVersion": "v1"},
        {"kind": "Thing", "apiVersion": "a/b/c"},
        {"apiVersion": "v1", "kind": "Thing", "metadata": {"labels": {"bad key": "x"}}},
    ],
)
values(
    "null_items_need_nullable",
    struct(a=array(STRING | {"nullable": True}), b=array(STRING)),
    [{"a": ["x", None]}],
    [{"b": ["x", None]}],
)
values(
    "int32_and_unknown_formats_check_only_the_type",
    struct(i=INTEGER | {"format": "int32"}, s=STRING | {"format": "colour"}),
    [{"i": 2**31, "s": "anything"}],
    [{"s": 1}],
)


def formats(name: str, **samples: tuple[str, str]) -> None:
    """Each format is given as (a good value, a bad value), and gets a field of its own."""
    fields = {key: STRING | {"format": key.replace("_", "-")} for key in samples}
    values(name, struct(**fields), *([{key: pair[side] for key, pair in samples.items()}] for side in (0, 1)))


formats(
    "formats_of_addresses",
    ipv4=("10.1.2.3", "10.1.2.256"),
    ipv6=("fd00::1", "10.1.2.3"),
    cidr=("10.1.2.3/8", "10.0.0.0/33"),
    mac=("02:00:5e:10:00:01", "02:00:5e"),
)
formats(
    "formats_of_names",
    hostname=("db.example.com", "-db.example.com"),
    uri=("/only/a/path", "relative"),
    email=("kim@example.com", "kim.example.com"),
    k8s_short_name=("a-1", "a.b"),
    k8s_long_name=("a.b", "A.b"),
)
formats(
    "formats_of_time",
    date=("2016-02-29", "2015-02-29"),
    date_time=("2016-02-29T10:00:00+01:00", "2016-02-29"),
    datetime=("2016-02-29T10:00:00.5Z", "10:00"),
    duration=("1h30m", "soon"),
)
formats(
    "formats_of_identifiers",
    uuid=("0E4B2C9A-77AA-1C0D-8D11-5F2B3C4D5E6F", "0E4B2C9A"),
    uuid3=("0E4B2C9A-77AA-3C0D-8D11-5F2B3C4D5E6F", "0E4B2C9A-77AA-4C0D-8D11-5F2B3C4D5E6F"),
    uuid4=("0E4B2C9A-77AA-4C0D-8D11-5F2B3C4D5E6F", "0E4B2C9A-77AA-4C0D-1D11-5F2B3C4D5E6F"),
    uuid5=("0E4B2C9A-77AA-5C0D-9D11-5F2B3C4D5E6F", "0E4B2C9A-77AA-4C0D-9D11-5F2B3C4D5E6F"),
    bsonobjectid=("0123456789abcdef01234567", "0123"),
    byte=("aGk=", "aGk"),
)
formats(
    "formats_of_numbers_and_colours",
    isbn=("9780000000002", "123"),
    isbn10=("0000000019", "0000000018"),
    isbn13=("9780000000002", "9780000000003"),
    creditcard=("4111111111111111", "4111111111111112"),
    ssn=("000-00-0000", "000-000"),
    hexcolor=("#a0B1c2", "#a0B1c"),
    rgbcolor=("rgb(0,128,255)", "rgb(0,128,256)"),
)
