"""Many requests at once from one user. Each flood leaves its connections in the stack that it is given."""

import contextlib
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tools.limits.objects import LEASES, MAPS, MERGE, WIDGETS, config_map, definition, widget
from tools.limits.server import MIB, Request, Server

WATCH = f"{MAPS}?watch=true"
HEADERS, SETTINGS, END_STREAM, END_HEADERS = 1, 4, 1, 4


def fill(server: Server, count: int, size: int) -> None:
    for number in range(count):
        server.prepare(config_map(size, f"a{number}"))


def stall(server: Server, stack: ExitStack, count: int, data: bytes, protocol: str = "http/1.1") -> None:
    """Sends `data` on each of `count` connections, and reads nothing."""
    context = server.tls(protocol)
    for _ in range(count):
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            stack.enter_context(server.connect(context)).sendall(data)


def head(method: str, path: str, length: int = 0) -> bytes:
    fields = f"Host: localhost\r\nAuthorization: Bearer greedy\r\nContent-Length: {length}"
    return f"{method} {path} HTTP/1.1\r\n{fields}\r\n\r\n".encode()


def streams(method: str, path: str, user: str = "greedy") -> bytes:
    """The start of an HTTP/2 connection with 1,000 requests. A POST's body never comes."""

    def frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
        return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload

    fields = {":method": method, ":scheme": "https", ":authority": "localhost", ":path": path}
    fields["authorization"] = f"Bearer {user}"
    block = "".join(f"\0{chr(len(name))}{name}{chr(len(value))}{value}" for name, value in fields.items()).encode()
    flags = END_HEADERS | (END_STREAM if method == "GET" else 0)
    requests = b"".join(frame(HEADERS, flags, stream, block) for stream in range(1, 2000, 2))
    return b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS, 0, 0, b"") + requests


def at_once(server: Server, requests: list[Request]) -> None:
    """Each must succeed, or be told to retry."""
    with ThreadPoolExecutor(len(requests)) as pool:
        codes = set(pool.map(server.send, [request.encoded() for request in requests]))
    if not codes <= {200, 201, 429}:
        raise RuntimeError(f"the codes were {sorted(codes)}")


def idle_connections(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 6000, b"")


def unfinished_headers(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 1000, b"GET / HTTP/1.1\r\nA: " + b"x" * 60_000)


def unfinished_bodies(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 200, head("POST", MAPS, 3 * MIB) + b" " * (3 * MIB - 1))


def streams_without_bodies(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 100, streams("POST", MAPS), "h2")


def unread_refusals(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 100, streams("GET", MAPS, "nobody"), "h2")


def unread_objects(server: Server, stack: ExitStack) -> None:
    fill(server, 1, 1_000_000)
    stall(server, stack, 200, streams("GET", f"{MAPS}/a0"), "h2")


def finished_bursts(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 500, streams("GET", "/livez", "nobody"), "h2")


def unread_lists(server: Server, stack: ExitStack) -> None:
    fill(server, 200, 100_000)
    stall(server, stack, 500, head("GET", MAPS))
    stall(server, stack, 10, streams("GET", MAPS), "h2")


def simultaneous_lists(server: Server, _: ExitStack) -> None:
    fill(server, 200, 100_000)
    at_once(server, [Request("GET", MAPS)] * 100)


def idle_watches(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 50, streams("GET", "/api/v1/pods?watch=true"), "h2")


def unread_watches(server: Server, stack: ExitStack) -> None:
    fill(server, 1, 0)
    for round_number in range(150):
        stall(server, stack, 4, head("GET", WATCH))
        if round_number % 50 == 0:
            stall(server, stack, 1, streams("GET", WATCH), "h2")
        server.prepare(Request("PATCH", f"{MAPS}/a0", {"data": {"a": f"{round_number:0>1000000}"}}, MERGE))


def small_patches_of_large_objects(server: Server, _: ExitStack) -> None:
    server.prepare(definition())
    for number in range(20):
        server.prepare(widget({"a": [[0]] * 90_000}, f"a{number}"))
    at_once(server, [Request("PATCH", f"{WIDGETS}/a{n % 20}", {"spec": {"b": n}}, MERGE) for n in range(100)])


def slow_requests(server: Server, _: ExitStack) -> None:
    checks = {"x-kubernetes-validations": [{"rule": "self.all(a, self.all(b, a + b >= 0))"}]}
    server.prepare(definition({"type": "array", "maxItems": 900, "items": {"type": "integer"}, **checks}))
    at_once(server, [widget([1] * 350, f"a{number}") for number in range(300)])


def waiting_lease_requests(server: Server, stack: ExitStack) -> None:
    stall(server, stack, 20, streams("GET", f"{LEASES}/a?resourceVersion={2**62}"), "h2")


FLOODS: list[Callable[[Server, ExitStack], None]] = [
    idle_connections,
    unfinished_headers,
    unfinished_bodies,
    streams_without_bodies,
    unread_refusals,
    unread_objects,
    finished_bursts,
    unread_lists,
    simultaneous_lists,
    idle_watches,
    unread_watches,
    small_patches_of_large_objects,
    slow_requests,
    waiting_lease_requests,
]
