"""Just enough protobuf: varints and length-delimited fields."""

from interop.client import Json, Object


def _varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def encode(*fields: tuple[int, int | str | bytes]) -> bytes:
    """A message from (number, value) pairs; a value is an integer, text or bytes."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += _varint(number << 3) + _varint(value)
        else:
            value = value.encode() if isinstance(value, str) else value
            out += _varint(number << 3 | 2) + _varint(len(value)) + value
    return out


def decode(data: bytes) -> dict[int, list[Json]]:
    """A message as {number: [values]}."""
    fields: dict[int, list[Json]] = {}
    position = 0

    def varint() -> int:
        nonlocal position
        number = shift = 0
        while True:
            byte, position = data[position], position + 1
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128:
                return number

    while position < len(data):
        tag = varint()
        if tag & 7 == 0:
            value: int | bytes = varint()
        else:
            size = varint() if tag & 7 == 2 else {1: 8, 5: 4}[tag & 7]
            value, position = data[position : position + size], position + size
        fields.setdefault(tag >> 3, []).append(value)
    return fields


def field(message: Json, *numbers: int) -> Json:
    """The field that `numbers` lead to through nested messages, or None."""
    for number in numbers:
        message = decode(message or b"").get(number, [None])[-1]
    return message


def text(message: bytes, *numbers: int) -> str:
    return (field(message, *numbers) or b"").decode()


def string_map(message: bytes, number: int) -> Object:
    return {text(entry, 1): text(entry, 2) for entry in decode(message).get(number, [])}


def wrap(api_version: str, kind: str, message: bytes) -> bytes:
    return b"k8s\0" + encode((1, encode((1, api_version), (2, kind))), (2, message))


def unwrap(raw: bytes) -> tuple[list[str], bytes]:
    """([apiVersion, kind], message)"""
    assert raw[:4] == b"k8s\0", f"not a protobuf envelope: {raw[:40]!r}"
    return [text(raw[4:], 1, 1), text(raw[4:], 1, 2)], field(raw[4:], 2)
