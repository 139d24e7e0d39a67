"""Entities that are only for show."""

from dataclasses import dataclass

FIRST_DECORATION = 1 << 48  # Their ids count up from here.


@dataclass
class Decoration:
    """Spawn an entity with this to keep it out of the simulation: a ghost, a cloud, a label.

    It is left out of `state_hash` and snapshots, and takes its id from a range of its own, so
    adding one changes no result. It cannot have a Collider.
    """
