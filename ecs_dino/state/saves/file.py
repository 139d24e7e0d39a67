"""The file around a saved game, and its limits."""

from ecs_dino.files.packed import Packing

SAVE = Packing("ecs-dino save", 2, "a saved game", max_bytes=256 << 20)
MAX_DEPTH = 100  # Of tuples and hashable objects. Each costs a few of Python's 1,000 frames.
