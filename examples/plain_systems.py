"""Nine of the built-in systems, each written again in plain Python on the public API.

They are the algorithms at their simplest. Any one can take the place of its compiled twin.
"""

from itertools import combinations

import numpy as np

from ecs_dino import System, World
from ecs_dino.app import run
from ecs_dino.components import (
    Acceleration,
    AutoRun,
    Camera,
    Character,
    Collider,
    Fill,
    GravityScale,
    Intent,
    JumpAI,
    Kinematic,
    Position,
    PrevPosition,
    Scrolling,
    Static,
    Terrain,
    View,
    body,
)
from ecs_dino.geometry import Box, Circle, contact
from ecs_dino.graphics import Canvas
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.systems import (
    CharacterSystem,
    Chunk,
    PerlinChunks,
    RenderSystem,
    ResolutionSystem,
    VerletSystem,
)


def is_dynamic(world: World, entity: int) -> bool:
    is_driven = world.has(entity, Static) or world.has(entity, Kinematic)
    return world.has(entity, PrevPosition) and not is_driven


def layers_agree(a: Collider, b: Collider) -> bool:
    return bool(a.layer & b.collides_with and b.layer & a.collides_with)


class PlainGravity(System):
    def __init__(self, gravity: tuple[float, float] = (0, -1800)) -> None:
        self.gravity = gravity

    def process(self, dt: float) -> None:
        scales = {entity: scale.value for entity, scale in self.world.query(GravityScale)}
        for entity, acceleration in self.world.query(Acceleration):
            if not self.world.has(entity, Static):
                acceleration.x += self.gravity[0] * scales.get(entity, 1)
                acceleration.y += self.gravity[1] * scales.get(entity, 1)


class PlainVerlet(System):
    provides = (VerletSystem,)  # CharacterSystem asks for that class.

    def process(self, dt: float) -> None:
        world = self.world
        for entity, now, before, acceleration in world.query(Position, PrevPosition, Acceleration):
            if is_dynamic(world, entity):
                x, y = now
                now.x = x + (x - before.x) + acceleration.x * dt * dt
                now.y = y + (y - before.y) + acceleration.y * dt * dt
                before.x, before.y = x, y
            acceleration.x = acceleration.y = 0
        for _, position, kinematic in world.query(Position, Kinematic):
            position.x += kinematic.vx * dt
            position.y += kinematic.vy * dt


class PlainBroadPhase(System):
    """Every pair. The next stage throws out the ones that cannot meet."""

    provides = (Pairs,)

    def process(self, dt: float) -> None:
        entities = [entity for entity, _, _ in self.world.query(Position, Collider)]
        self.world.resources[Pairs] = Pairs(list(combinations(entities, 2)))


class PlainNarrowPhase(System):
    """Tests shapes where they are, and not along their paths, so a fast body can tunnel."""

    needs, provides = (Pairs,), (Contacts,)

    def process(self, dt: float) -> None:
        world, pairs, found = self.world, [], []
        for a, b in world.resources[Pairs].entities.tolist():
            if not (world.has(a, Position, Collider) and world.has(b, Position, Collider)):
                continue  # An earlier system has despawned one.
            first, second = world.get(a, Collider), world.get(b, Collider)
            if not layers_agree(first, second) or (world.has(a, Static) and world.has(b, Static)):
                continue
            here, there = world.get(a, Position), world.get(b, Position)
            if hit := contact(
                first.placed_shape, (here.x, here.y), second.placed_shape, (there.x, there.y)
            ):
                pairs.append((a, b))
                found.append(hit)
        normals, depths = [hit.normal for hit in found], [hit.depth for hit in found]
        world.resources[Contacts] = Contacts(pairs, normals, depths)


class PlainResolution(System):
    """Parts each pair, and stops or bounces it, a few times over. It has no friction."""

    needs, provides = (Contacts,), (ResolutionSystem,)

    def process(self, dt: float) -> None:
        world, contacts = self.world, self.world.resources[Contacts]
        involved = {e for e in contacts.entities.flat if world.has(e, Position, Collider)}
        colliders = {entity: world.get(entity, Collider) for entity in involved}
        gives = {entity: self.inverse_mass(entity) for entity in involved}
        moves = {entity: np.zeros(2) for entity in involved}
        velocities = {entity: np.array(world.velocity(entity)) for entity in involved}
        rows = list(zip(contacts.entities.tolist(), contacts.normals, contacts.depths, strict=True))
        for (a, b), normal, depth in rows * 8:
            if not {a, b} <= involved or colliders[a].sensor or colliders[b].sensor:
                continue
            overlap = depth - (moves[a] - moves[b]) @ normal
            if overlap <= 0 or gives[a] + gives[b] == 0:
                continue
            if gives[a] and gives[b]:  # Left just overlapping, a stack stays in contact.
                overlap = max(overlap - 0.02, 0)
            closing = max((velocities[b] - velocities[a]) @ normal, 0)
            bounce = max(colliders[a].restitution, colliders[b].restitution)
            for entity, share in ((a, gives[a]), (b, -gives[b])):
                push = normal * share / (gives[a] + gives[b])
                moves[entity] += push * overlap
                velocities[entity] += push * closing * (1 + bounce)
        for entity in filter(gives.__getitem__, involved):
            position = world.get(entity, Position)
            position.x, position.y = moves[entity] + (position.x, position.y)
            world.set_velocity(entity, *velocities[entity])
        world.report_contacts()

    def inverse_mass(self, entity: int) -> float:
        """A character has moved itself already, and gives way to nothing."""
        if is_dynamic(self.world, entity) and not self.world.has(entity, Character):
            return 1 / self.world.get(entity, Collider).mass
        return 0


class PlainScroll(System):
    def process(self, dt: float) -> None:
        world = self.world
        views = dict(world.query(View))
        for view in views.values():
            gain = min(view.acceleration * dt, max(view.top_speed - view.speed, 0))
            gaining = gain / view.acceleration if gain else 0  # For so many seconds of this step.
            view.x += view.speed * dt + gain * (dt - gaining / 2)
            view.speed += gain
        for _, auto, character, intent, at in world.query(AutoRun, Character, Intent, Position):
            if auto.course in views:
                view = views[auto.course]
                wanted = (view.x + auto.lead - at.x) / dt
                character.run_speed, intent.move = min(max(wanted, 0), view.speed * 1.25), 1
        for entity, item, at in world.query(Scrolling, Position):
            course = views.get(item.course)
            if course is None or at.x + item.reach < course.x - course.behind:
                world.despawn(entity)


class PlainTerrain(System):
    def process(self, dt: float) -> None:
        for entity, view, terrain in self.world.query(View, Terrain):
            generator = terrain.generator or PerlinChunks()
            while terrain.cursor - terrain.ahead < view.x + view.width:
                terrain.cursor += generator(Chunk(self.world, entity))
                terrain.chunks += 1


class PlainJumpAI(System):
    def process(self, dt: float) -> None:
        for entity, ai, character, intent in self.world.query(JumpAI, Character, Intent):
            if character.grounded:
                intent.jump = not intent.jump and self.faces_obstacle(entity, ai, character)
            else:
                intent.jump = intent.jump and self.world.velocity(entity)[1] > 0

    def faces_obstacle(self, entity: int, ai: JumpAI, character: Character) -> bool:
        world, mine = self.world, self.world.get(entity, Collider)
        (x, y), (left, bottom, right, top) = world.get(entity, Position), mine.placed_shape.bounds
        front = x + (right if character.facing > 0 else left)
        knee = front, y + bottom + character.step_height + 0.5
        brow = front + character.facing * ai.window * character.run_speed, y + top
        ahead = world.query_region(knee, brow, layers=ai.layers, ignore=entity)
        theirs = (world.get(other, Collider) for other in ahead)
        return any(layers_agree(mine, other) and not other.one_way for other in theirs)


class PlainRender(RenderSystem):
    """Keeps the camera and the window, and draws each Fill itself."""

    def paint(self, canvas: Canvas) -> None:
        drawn = self.world.query(Position, Collider, Fill)
        for _, position, collider, fill in sorted(drawn, key=lambda row: row[3].z):
            canvas.shape(collider.placed_shape, position.x, position.y, fill.color, filled=True)


class Scene(System):
    """Colours the course, drops balls on it, and keeps the camera on the view."""

    def process(self, dt: float) -> None:
        world = self.world
        course, view, camera = world.single(View, Camera)
        camera.x, camera.y = view.x + view.width / 2, 160
        for entity, collider, _ in world.query(Collider, Static):
            if not world.has(entity, Fill):
                world.add(entity, Fill("#7ddf8a" if collider.sensor else "#46527a"))
        if world.steps % 20 == 0:
            x, radius = view.x + view.width * world.random.uniform(0.7, 1.1), 9
            ball = body(x, 360, Circle(radius), restitution=0.6, layer=2)
            world.spawn(*ball, Fill("#ffa552"), Scrolling(course, radius))


def build() -> World:
    course = [PlainScroll(), PlainTerrain(), Scene(), PlainJumpAI()]
    motion = [PlainGravity(), PlainVerlet(), CharacterSystem()]
    collision = [PlainBroadPhase(), PlainNarrowPhase(), PlainResolution()]
    world = World([*course, *motion, *collision, PlainRender()])
    ground = Terrain(PerlinChunks(platform_threshold=1), seed=3, ahead=100)
    view = world.spawn(View(width=640, speed=220), ground, Camera())
    runner = Collider(Box(20, 30), collides_with=1), Character(), Fill("#5aa9f5")
    world.spawn(Position(100, 120), *runner, AutoRun(view), JumpAI(layers=1))
    return world


if __name__ == "__main__":
    run(build(), title="Plain systems")
