"""The requests that carry mutations to a server. Each one is a dry run."""

import random
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from interop.client import Json
from tools.differential.connection import UNSENT, Answer, Connection
from tools.differential.mutation import Mutation, mutations
from tools.differential.sample import RefusedError, Sample, accepted, collection, stored
from tools.differential.tree import edited

# A status is mutated both as the object's first and as a change to the one that it has.
CREATE, UPDATE, FIRST_STATUS, STATUS = "create", "update", "first-status", "status"


@dataclass(frozen=True)
class Trial:
    """One request: a route, which is a constant above or a subresource, and the changes that it carries."""

    sample: Sample
    route: str
    changes: tuple[Mutation, ...]

    def __str__(self) -> str:
        return f"{self.sample.title} {self.route} {' & '.join(map(str, self.changes))}"

    def applied_to(self, body: Json) -> Json:
        for change in self.changes:
            body = edited(body, change.path, change.value)
        return body


def routes(sample: Sample, mutation: Mutation) -> list[str]:
    if not sample.stored or mutation.path == ("metadata", "name"):
        return [CREATE]
    if mutation.path[0] == "status":
        return [FIRST_STATUS, STATUS, *sample.subresources, *[CREATE, UPDATE] * (len(mutation.path) <= 2)]
    return [CREATE, UPDATE, *sample.subresources, *[STATUS] * ("status" in sample.body and len(mutation.path) <= 2)]


def trials(sample: Sample, samples: list[Sample], extra: int, chance: random.Random) -> Iterator[Trial]:
    """Every mutation of a sample on each of its routes, together with `extra` more that are picked by chance."""
    form = sample.body["apiVersion"], sample.kind
    found = list(mutations(sample, [other for other in samples if (other.body["apiVersion"], other.kind) == form]))
    companions = [mutation for mutation in found if mutation.path != ("metadata", "name")]
    for mutation in found:
        for route in routes(sample, mutation):
            yield Trial(sample, route, (mutation, *chance.sample(companions, min(extra, len(companions)))))


def replies(server: Connection, sample: Sample, chosen: list[Trial], accept: str) -> dict[int, Answer]:
    """A server's answers to trials of one sample, by their positions in `chosen`."""
    found: dict[int, Answer] = {}

    def attempt(route: str, method: str, url: str, body: Json) -> None:
        for index, trial in enumerate(chosen):
            if trial.route == route:
                found[index] = server.send(method, f"{url}?dryRun=All", trial.applied_to(body), accept)

    attempt(CREATE, "POST", collection(server, sample.body["apiVersion"], sample.kind), sample.body)
    if len(found) == len(chosen):
        return found
    with ExitStack() as cleanup:
        try:
            url = cleanup.enter_context(stored(server, sample))
            current = accepted(server.send("GET", url))
            if "status" in sample.body:
                current |= {"status": sample.body["status"]}
                attempt(FIRST_STATUS, "PUT", f"{url}/status", current)
                current = accepted(server.send("PUT", f"{url}/status", current))
        except RefusedError as refusal:
            failure = Answer(UNSENT, {"message": f"the sample itself was refused: {refusal}"}, [])
            return dict.fromkeys(range(len(chosen)), failure) | found
        attempt(UPDATE, "PUT", url, current)
        for subresource in (STATUS, *sample.subresources):
            attempt(subresource, "PUT", f"{url}/{subresource}", current)
    return found
