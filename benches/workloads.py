"""What is timed over MCP. A workload is one use of a feature, and checks that the feature did its work."""

import itertools
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass

import api
from documents import READ, WRITE, Document
from servers import Server, Wholeapi
from sessions import Failed, Session

SERIALS = itertools.count()
FIELDS = ("parcels.id", "parcels.state")

# Its argument counts the uses, so that every server gets the same ones in the same order.
Step = Callable[[int], object]


@dataclass
class Subject:
    server: Server
    session: Session


@dataclass
class Workload:
    name: str
    # Nothing, for a server without the feature.
    step: Callable[[Subject], Step | None]
    # How many requests the API must get from each use.
    requests: int


def sample(document: Document) -> list[str]:
    """Operations that every server offers. wholeapi withholds those that hand out secrets."""
    operations = [name for name in document.summaries if not re.search("token|secret|key|credential|config", name)]
    return random.Random(0).sample(operations, min(50, len(operations)))


def search(document: Document) -> Workload:
    queries = [document.summaries[operation].lower() for operation in sample(document)]

    def step(subject: Subject) -> Step:
        return lambda n: subject.session.call(*subject.server.search(queries[n % len(queries)]))

    return Workload("search", step, requests=0)


def describe(document: Document) -> Workload:
    def step(subject: Subject) -> Step | None:
        calls = [call for operation in sample(document) if (call := subject.server.describe(operation))]
        return (lambda n: subject.session.call(*calls[n % len(calls)])) if calls else None

    return Workload("describe", step, requests=0)


def read(size: int) -> Workload:
    """The whole answer. wholeapi gives a long one in pieces, and all of them are fetched."""
    last = str(api.parcels(size)[-1]["code"])

    def step(subject: Subject) -> Step:
        tool, arguments = subject.server.call(READ, {"depot": str(size)})

        def whole(_: int) -> None:
            text, *notice = subject.session.call(tool, arguments)
            while notice and (cursor := json.loads(notice[0]).get("cursor")):
                piece, *notice = subject.session.call(tool, {**arguments, "cursor": cursor})
                text += piece
            if last not in text:
                raise Failed("cut short")

        return whole

    return Workload("read", step, requests=1)


def fields(size: int) -> Workload:
    """For servers that keep only `FIELDS`."""

    def step(subject: Subject) -> Step:
        call = subject.server.call(READ, {"depot": str(size)})

        def narrowed(_: int) -> None:
            text = subject.session.call(*call)[0]
            if '"label"' in text or text.count('"state"') != len(api.parcels(size)):
                raise Failed("not the fields asked for")

        return narrowed

    return Workload("read two fields", step, requests=1)


def script(pages: int, size: int) -> Workload:
    lost = pages * sum(parcel["state"] == "lost" for parcel in api.parcels(size))

    def step(subject: Subject) -> Step | None:
        if not (call := subject.server.script(READ, {"depot": str(size)}, pages)):
            return None

        def count(_: int) -> None:
            if subject.session.call(*call)[0] != str(lost):
                raise Failed("a wrong count")

        return count

    return Workload("script", step, requests=pages)


def write(size: int) -> Workload:
    def step(subject: Subject) -> Step:
        return lambda _: send(subject, size, next(SERIALS))

    return Workload("write", step, requests=1)


def replay(size: int) -> Workload:
    """The same write again. A peer would send it again, which is not the same feature."""

    def step(subject: Subject) -> Step | None:
        if not isinstance(subject.server, Wholeapi):
            return None
        serial = next(SERIALS)
        send(subject, size, serial)
        return lambda _: send(subject, size, serial)

    return Workload("replayed write", step, requests=0)


def send(subject: Subject, size: int, serial: int) -> None:
    subject.session.call(*subject.server.call(WRITE, {"depot": "1"}, {"serial": serial, "parcels": api.parcels(size)}))
