"""Every kind of shape. Drag them, turn one with R, and switch the index with Tab."""

import math

import numpy as np

from ecs_dino import System, World
from ecs_dino.app import run
from ecs_dino.components import Collider, Position
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon, Shape, contact
from ecs_dino.graphics import Canvas
from ecs_dino.spatial import BSPTree, Grid, Quadtree
from ecs_dino.systems import BroadPhaseSystem, RenderSystem

INDEXES = ["grid", "quadtree", "bsp"]
STAR = [
    (math.sin(n * math.pi / 5) * reach, math.cos(n * math.pi / 5) * reach)
    for n, reach in enumerate([75, 32] * 5)
]
Y, X = np.indices((120, 120)) - 60
MOON = (np.hypot(X, Y) < 60) & (np.hypot(X - 30, Y + 12) > 46)
KEY = [Circle(30, offset=(-45, 0)), Box(100, 16, offset=(-20, -8)), Box(14, 34, offset=(58, -38))]
EXHIBITS: dict[str, tuple[Shape, float, float]] = {
    "Box": (Box(130, 80, offset=(-65, -40)), 170, 350),
    "Circle": (Circle(55), 268, 300),
    "convex Polygon": (Polygon([(-70, -35), (25, -60), (75, 5), (0, 60)]), 480, 180),
    "concave Polygon": (Polygon(STAR), 555, 262),
    "Mask": (Mask(MOON, offset=(-60, -60)), 760, 380),
    "Compound": (Compound(KEY), 838, 328),
}


class Gallery(System):
    def __init__(self, broad_phase: BroadPhaseSystem) -> None:
        self.broad_phase = broad_phase
        self.held: int | None = None
        self.grip = (0.0, 0.0)

    def process(self, dt: float) -> None:
        world, (x, y) = self.world, self.world.input.mouse
        under_mouse = next(iter(world.query_point((x, y))), None)
        if world.input.pressed("mouse_left") and under_mouse is not None:
            place = world.get(under_mouse, Position)
            self.held, self.grip = under_mouse, (place.x - x, place.y - y)
        elif not world.input.held("mouse_left"):
            self.held = None
        if self.held is not None:
            world.teleport(self.held, x + self.grip[0], y + self.grip[1])
        if world.input.held("r") and (turning := self.held or under_mouse):
            collider = world.get(turning, Collider)
            if not isinstance(collider.shape, Mask):
                collider.rotation += 120 * dt
        if world.input.pressed("tab"):
            place_in_list = INDEXES.index(str(self.broad_phase.broad_phase))
            self.broad_phase.broad_phase = INDEXES[(place_in_list + 1) % len(INDEXES)]

    def draw(self, canvas: Canvas) -> None:
        if isinstance(index := self.broad_phase.index, Grid | Quadtree | BSPTree):
            canvas.boxes(index.cells(), "#38446a")
        placed = {
            entity: (collider.placed_shape, (position.x, position.y))
            for entity, collider, position in self.world.query(Collider, Position)
        }
        found = {(a, b): contact(*placed[a], *placed[b]) for a, b in self.broad_phase.pairs}
        touching = {entity for pair, hit in found.items() if hit for entity in pair}
        for entity, (shape, xy) in placed.items():
            canvas.shape(
                shape, *xy, "#ffa552b0" if entity in touching else "#5aa9f5b0", filled=True
            )
        for (_, xy), name in zip(placed.values(), EXHIBITS, strict=False):
            canvas.text(name, *xy, size=16, anchor=(0.5, 0.5), shadow=True)
        for normal, depth, (x, y) in filter(None, found.values()):
            canvas.line((x, y), (x + normal[0] * depth, y + normal[1] * depth), "#ff4d6d", width=3)
            canvas.circle(x, y, 4, "white", filled=True)
        hint = f"Drag a shape.  R turns it.  Tab switches the index: {self.broad_phase.broad_phase}"
        canvas.hud.text(hint, 16, 12, size=16, shadow=True)


def build() -> World:
    broad_phase = BroadPhaseSystem()
    world = World(
        [Gallery(broad_phase), broad_phase, RenderSystem((960, 540), show_colliders=False)]
    )
    for shape, x, y in EXHIBITS.values():
        world.spawn(Position(x, y), Collider(shape))
    for _ in range(70):  # Pebbles, to give the indexes something to split.
        x, y = world.random.uniform(20, 940), world.random.uniform(50, 520)
        if not world.query_shape(Circle(24), (x, y)):
            world.spawn(Position(x, y), Collider(Circle(6)))
    return world


if __name__ == "__main__":
    run(build(), title="Collision gallery")
