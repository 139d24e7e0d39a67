"""What spawning has worked out about one list of component types."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

from ecs_dino.ecs.decoration import Decoration
from ecs_dino.ecs.requirements import is_reusable
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.tables import Tables


class SpawnPlan:
    """Made only for types that have passed `admit` together.

    Attributes:
        is_decoration: The entity is one.
        is_stored: For each type, whether it lives in a table.
        needs_admitting: Some may refuse their entity, or bring others, according to their values.
        has_hooks: Some have a method to call as they are added.
        bind: Binds the stored components, in place of `Tables.attach`, if not None.
    """

    def __init__(self, kinds: Sequence[Any], tables: Tables) -> None:
        self.is_decoration = Decoration in kinds
        self.is_stored = [issubclass(kind, Stored) for kind in kinds]
        stored = list(compress(kinds, self.is_stored))
        self.needs_admitting = any(
            kind._layout.has_requirements or kind._names_entities for kind in stored
        ) or any(map(is_reusable, kinds))
        self.has_hooks = any(kind._layout.options.on_add for kind in stored)
        self.bind = tables.binder(tuple(stored))
