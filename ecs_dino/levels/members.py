"""Which entities are a level's. After a restore or a load, an id may mean something else."""

import dataclasses
import itertools
import weakref
from collections import Counter
from typing import Any

from ecs_dino.checks import Point
from ecs_dino.components import Position
from ecs_dino.components.level_part import LevelLoading
from ecs_dino.ecs.resources import Resource
from ecs_dino.state.scope import all_entities, is_simulated
from ecs_dino.world.world import World

_Look = tuple[frozenset[type], Point | None]  # An entity's components, and its place.


@dataclasses.dataclass(frozen=True)
class Members:
    """What a Level knows about its entities, apart from its state."""

    presentation = True
    built: LevelLoading
    label: LevelLoading  # A load gives it another.
    looks: dict[int, _Look]  # As they were built.
    landmarks: list[int]  # Those that are the same in every run.
    layers: dict[str, list[int]]  # The ids of each layer's colliders and pictures, as built.
    is_present: bool = True  # Whether the last restore or load had it.
    is_unloaded: bool = False

    @classmethod
    def of(
        cls, world: World, map_name: str, ids: range, scenery: range, entities: list[int],
        made: list[int | None], layers: dict[str, list[int]],
    ) -> "Members":  # fmt: skip
        """Label the entities of a level that has just been built."""
        taken = {each.copy for each in _loadings(world) if each.map == map_name}
        copy = next(number for number in itertools.count() if number not in taken)
        label = LevelLoading(map_name, copy, ids, entities, made)
        looks = {e: _look(world._database.entities[e]) for e in filter(is_simulated, entities)}
        _put_on(world, label)
        return cls(label, label, looks, [e for e in looks if e in scenery] or list(looks), layers)

    def in_layer(self, name: str) -> list[int]:
        """Their ids now. If the map has been edited since it was saved, they cannot be told."""
        now, built = self.label.ids, self.built.ids
        return [e + now.start - built.start for e in self.layers[name] if len(now) == len(built)]

    def kept_in(self, other: LevelLoading) -> set[int]:
        """Its ids for what the game took out of the level that it built."""
        built = self.built
        kept = self.looks.keys() - built.entities if len(other.ids) == len(built.ids) else ()
        return {e + other.ids.start - built.ids.start for e in kept}

    def recognised(self, world: World) -> LevelLoading | None:
        """Find the level in a save from before the labels. What is in doubt is left to the game."""
        present = all_entities(world).items()
        now = {e: _look(parts) for e, parts in present if LevelLoading not in parts}
        marks = {self.looks[e]: e for e in self.landmarks}
        shifts = Counter(e - marks[look] for e, look in now.items() if look in marks)
        shift, votes = max(shifts.items(), key=lambda pair: pair[1], default=(0, 0))
        if 2 * votes <= len(marks):
            return None
        pairs = [(e, was, now[e + shift]) for e, was in self.looks.items() if e + shift in now]
        # Up to the last that is unchanged, no id can have gone to anything else.
        last = max(e for e, was, look in pairs if was == look)
        ours = [e + shift for e, was, look in pairs if e < last or was[0] == look[0]]
        built = self.built
        ids = range(built.ids.start + shift, built.ids.stop + shift)
        made = [e + shift if e is not None and e in built.ids else e for e in built.made]
        _put_on(world, label := LevelLoading(built.map, built.copy, ids, ours, made))
        return label


class LevelKeeper(Resource):
    """Gives each Level of a world its entities again after a restore or a load."""

    presentation, saved = True, False

    def after_restore(self, world: World) -> None:
        if not (levels := list(_LEVELS.get(world, ()))):
            return
        present = _loadings(world)
        claimed = {(level._members.label.map, level._members.label.copy) for level in levels}
        spare = [each for each in present if (each.map, each.copy) not in claimed]
        built = [level._members.built for level in levels]
        for level in levels:
            mine = level._members.label
            matches = [
                *(each for each in present if each is mine),
                *(
                    each
                    for each in present
                    if (each.map, each.copy) == (mine.map, mine.copy) and each not in built
                ),
                # With the same ids, it is this map before it was edited or renamed.
                *(each for each in spare if each.map == mine.map or each.ids == mine.ids),
            ]
            _follow(level, world, matches[0] if matches else None)


# Not in the keeper, which a snapshot may take to another world.
_LEVELS = weakref.WeakKeyDictionary[World, weakref.WeakSet[Any]]()


def keep(level: Any) -> None:
    _LEVELS.setdefault(level._world, weakref.WeakSet()).add(level)
    level._world.resources.setdefault(LevelKeeper, LevelKeeper())


def _follow(level: Any, world: World, label: LevelLoading | None) -> None:
    """Give a Level the entities of a loading that the world now has."""
    members: Members = level._members
    mine, upcoming = members.label, world._database.ids.upcoming
    # Ids that will be given out again are no longer the level's.
    listed = [e for e in level.entities if e < upcoming or not is_simulated(e)]
    spent = [e for e in listed if not world.exists(e)]
    if members.is_unloaded and label is not mine and spent == level.entities:
        return
    if (label := label or members.recognised(world)) is None:
        # Spent ids stay listed, as in a game that was never interrupted. So do its Decorations.
        ours = {*spent, *(e for e, each in world.query(LevelLoading) if each is mine)}
        vars(level)["entities"] = [e for e in listed if e in ours]
        level._members = dataclasses.replace(members, is_present=False)
        return
    kept = set() if label is mine else members.kept_in(label)
    label.entities[:] = [
        e for e in label.entities if e not in kept and (e < upcoming or not is_simulated(e))
    ]
    vars(level)["entities"] = label.entities
    level._members = dataclasses.replace(members, label=label, is_present=True, is_unloaded=False)
    if label is not mine:
        fits = len(label.made) == len(level.objects)
        for number, each in enumerate(level.objects):
            each.entity = label.made[number] if fits else None


def _loadings(world: World) -> list[LevelLoading]:
    """Those that the world has. A hero who outlived his level, or a Decoration, does not count."""
    labels = dict.fromkeys(label for e, label in world.query(LevelLoading) if is_simulated(e))
    return [each for each in labels if any(map(world.exists, filter(is_simulated, each.entities)))]


def _put_on(world: World, label: LevelLoading) -> None:
    for entity in label.entities:
        if not world.has(entity, LevelLoading):  # A spawn function may have loaded another level.
            world.add(entity, label)


def _look(parts: dict[type, Any]) -> _Look:
    position = parts.get(Position)
    return frozenset(parts), None if position is None else (position.x, position.y)
