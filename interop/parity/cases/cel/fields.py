"""Schemas that rules are tried on."""

from interop.parity.kit.schemas import INTEGER, SHORT, array, mapping, struct

INTS, WORDS = array(INTEGER, maxItems=16), array(SHORT, maxItems=16)
COUNTS = mapping(INTEGER, maxProperties=16)
RANGE = struct(low=INTEGER, high=INTEGER)
