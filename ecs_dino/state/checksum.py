"""The fast twin of the hash: rows are summed in machine code, and records only when they change."""

import functools
import hashlib
import marshal
from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_dino.ecs.core import Core
from ecs_dino.state.census import Census, Record, name_of
from ecs_dino.state.encoding import Encoder
from ecs_dino.state.forms import FORMS, PLAIN, is_presentation
from ecs_dino.state.hashing import digest_parts
from ecs_dino.state.scope import is_simulated, system_state

SCHEME = 1  # Raise it when any state gets another checksum. Recordings keep it.


def checksum(world: Core) -> int:
    census = world.resources[Census]
    roll, cast, database = census.take(world)[0], census.cast(world), world._database
    resources = world.resources._own()
    total = sum([each.digest or _digest_of(each) for each in roll.records.values()])
    for key, table in world._tables.simulated():
        total += table.sum_rows() * _weight(getattr(key, "__qualname__", key))
    roots = [
        *(world.steps, world.dt, database.ids.upcoming, total % 2**64),
        *sorted(filter(is_simulated, database.pending_delete)),
        *roll.walked,
        *(
            resources[k]
            for k in sorted(resources, key=name_of)
            if not is_presentation(resources[k])
        ),
    ]
    for _, part in world.resources._with_state:
        roots += part.brief()
    try:
        roots += [each for each in map(system_state, cast.simulated) if each is not None]
        return _digest(roots, cast.fixtures.values())
    except TypeError:
        digest_parts(world)  # It names what is not data.
        raise


def _digest_of(record: Record) -> int:
    parts = sorted(
        (name_of(kind), sorted(record.settled.get(kind, {}).items()))
        for kind, part in record.parts.items()
        if not is_presentation(part)
    )
    flat = [each for name, pairs in parts for each in (name, *(value for _, value in pairs))]
    record.digest = _digest([record.entity, *flat], ())
    return record.digest


@functools.lru_cache(maxsize=1024)
def _weight(name: str) -> int:
    return _digest([name], ()) | 1


def _digest(roots: list[Any], fixtures: Iterable[Any]) -> int:
    """Each mutable object is written once, and is a number in those that refer to it."""
    numbers: dict[int, int] = {}
    queue: list[Any] = []

    def flat(value: Any, form: Any) -> Any:
        if (members := form.ordered(value)) is None:
            return Encoder(fixtures).text_of(value)
        if PLAIN.issuperset(map(type, members)):
            return form.name, *members
        return form.name, *[each if type(each) in PLAIN else token(each) for each in members]

    def token(value: Any) -> Any:
        if not (form := FORMS[type(value)]).is_mutable:
            return value.item() if isinstance(value, np.number) else flat(value, form)
        if id(value) not in numbers:
            numbers[id(value)] = len(queue)
            queue.append(value)
        return [numbers[id(value)]]

    numbers.update(dict.fromkeys(map(id, fixtures), -1))
    written = [each if type(each) in PLAIN else token(each) for each in roots]
    written += [flat(value, FORMS[type(value)]) for value in queue]  # The queue grows meanwhile.
    # In this version of the format only values count, and not which of them are one object.
    return int.from_bytes(hashlib.sha256(marshal.dumps(written, 2)).digest()[:8])
