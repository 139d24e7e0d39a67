"""The picture and the sound of a game.

A stage is a world of its own, measured in art pixels, that mirrors one course. So nothing that is
drawn can touch the simulation, and the picture goes on moving when the game has stopped.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ecs_dino import World
from ecs_dino.audio import Sound
from ecs_dino.components import (
    Animation,
    Backdrop,
    Camera,
    Collider,
    Particles,
    Position,
    Scrolling,
    Sprite,
    Terrain,
    Text,
    View,
)
from ecs_dino.geometry import cos_sin
from ecs_dino.graphics import Clip, Image, render
from ecs_dino.runner import scenery
from ecs_dino.runner.course import Piece, prepared_pieces
from ecs_dino.runner.game import Array, Game, Pose, score_at
from ecs_dino.runner.layout import DT, GROUND_DEPTH, LEAD, PIXEL, PX_PER_POINT
from ecs_dino.runner.scenery import LIP, SCREEN
from ecs_dino.runner.sprites import INK, NAMES, frames_of, shape_of
from ecs_dino.runner.tuning import Tuning
from ecs_dino.systems import MenuSystem, RenderSystem
from ecs_dino.ui import Label, Menu, Panel, Theme, tr

MILESTONE = 100  # Points.
DAY = 900  # Points from one morning to the next.
_CREAM, _GOLD = "#fff6dc", "#ffd84a"
# At each share of a day: how much of the dusk and night skies shows, and the light on the land.
_HOURS = np.array([
    (0.00, 0, 0, 255, 255, 255), (0.42, 0, 0, 255, 255, 255), (0.50, 1, 0, 255, 205, 190),
    (0.54, 1, 0, 255, 205, 190), (0.62, 1, 1, 140, 140, 215), (0.86, 1, 1, 140, 140, 215),
    (0.93, 1, 0, 255, 205, 190), (1.00, 0, 0, 255, 255, 255),
])  # fmt: skip


@functools.cache
def _image(painter: Any, *arguments: Any) -> Image:
    return Image(painter(*arguments))


@functools.cache
def _clip(name: str) -> Clip:
    frames = [Image(frame) for frame in frames_of(name)]
    if name == "dino_stand":
        return Clip(frames, durations=[2.2, 0.15])
    return Clip(frames, fps={"dino_run": 14, "dino_duck": 12}.get(name, 6))


@functools.cache
def sounds() -> dict[str, Sound]:
    chime = [Sound.tone(pitch, 0.07, wave="triangle", volume=0.35) for pitch in (784, 988, 1319)]
    return {
        "jump": Sound.tone(330, 0.11, to=660, volume=0.12),
        "air jump": Sound.tone(494, 0.11, to=988, volume=0.12),
        "land": Sound.tone(140, 0.05, wave="triangle", to=70, volume=0.3),
        "milestone": chime[0] + chime[1] + chime[2],
        "death": Sound.tone(200, 0.08, wave="noise", volume=0.25)
        + Sound.tone(300, 0.35, wave="saw", to=60, volume=0.18),
    }


@functools.cache
def theme() -> Theme:
    board, tick = _image(scenery.board, 11, 11), Sound.tone(660, 0.03, "triangle")
    return Theme(
        text=_CREAM, accent=_GOLD, muted="#8d6a8f", background=INK, panel=board, border=5,
        move_sound=tick, choose_sound=tick,
    )  # fmt: skip


class _Actor:
    """One dino on the stage."""

    def __init__(self, world: World, *, is_ghost: bool) -> None:
        names = ("stand", "run", "jump", "duck", "dead")
        self._animation = Animation({name: _clip(f"dino_{name}") for name in names}, "stand")
        self.sprite = Sprite(_clip("dino_stand").frames[0], z=4 if is_ghost else 5)
        self.sprite.opacity = 0.4 if is_ghost else 1
        self._dust = Particles(
            lifetime=0.35, speed=22, angle=110, spread=70, size=2, end_size=1, color="#fff0c9",
            offset=(6, 1), z=3,
        )  # fmt: skip
        self._world, self._place, self._is_ghost = world, Position(0, 0), is_ghost
        self.entity = world.spawn(self._place, self.sprite, self._animation, self._dust)
        self._last: Pose | None = None
        self._dead_for = 0.0

    def cut(self) -> None:
        self._last = None

    def show(self, pose: Pose, *, is_running: bool) -> str | None:
        """Returns the name of the sound that this step calls for."""
        last, self._last = self._last, pose
        self._dead_for = self._dead_for + DT if pose.cause else 0.0
        x, y = pose.x / PIXEL, pose.y / PIXEL
        if pose.cause in ("pit", "wall"):
            y -= min(self._dead_for * (120 + 300 * self._dead_for), 200)
        if last is None:
            self._world.teleport(self.entity, x, y)
        self._place.x, self._place.y = x, y
        on_foot = "duck" if pose.ducking else "run" if is_running else "stand"
        self._animation.play("dead" if pose.cause else on_foot if pose.grounded else "jump")
        kicks = pose.grounded and is_running and not (pose.cause or self._is_ghost)
        self._dust.rate = (40 if pose.ducking else 14) * kicks
        if last is None or self._is_ghost:
            return None
        if pose.cause and not last.cause:
            self._dust.burst(14, at=(x + 14, y + 10))
            return "death"
        if pose.jumps > last.jumps:
            self._dust.burst(5)
            return "jump" if last.grounded else "air jump"
        if pose.grounded and not last.grounded:
            self._dust.burst(8)
            return "land"
        return None


class Stage:
    """Draws a game. Call `show` after each of its steps, and then step `world`.

    Attributes:
        world: The scene, to give to an `App`.
        best: The high score to display, or 0.
        caption: A line for the top left corner.
    """

    def __init__(self) -> None:
        self._renderer = RenderSystem(SCREEN, background=INK, pixel_art=True, show_colliders=False)
        self.world = world = World([MenuSystem(theme()), self._renderer], DT)
        self._camera = Camera(SCREEN[0] / 2, SCREEN[1] / 2)
        world.spawn(self._camera)
        self.best, self.caption = 0, ""
        self._course: object = None
        self._props: dict[int, list[int]] = {}
        self._movers: dict[int, tuple[Position, Position]] = {}
        self._actors: list[_Actor] = []
        self._score, self._flash = 0, 0.0
        self._labels: object = None
        self._lighting: list[float] = []
        self._ground_tint: Any = "white"
        self._build_distance()
        self._build_hud()

    def _build_distance(self) -> None:
        def layer(y: float, z: float, parallax: float, image: Image, **more: Any) -> Backdrop:
            backdrop = Backdrop(image, parallax=(parallax, 1), z=z, **more)
            self.world.spawn(Position(0, y), backdrop)
            return backdrop

        layer(0, -20, 0, _image(scenery.day_sky))
        self._dusk = layer(0, -19, 0, _image(scenery.dusk_sky))
        self._night = layer(0, -18, 0, _image(scenery.night_sky))
        self._sun, self._moon = Position(196, 0), Position(70, 0)
        for place, painter in ((self._sun, scenery.sun), (self._moon, scenery.moon)):
            self.world.spawn(place, Sprite(_image(painter), parallax=(0, 1), z=-17))
        self._land = [
            layer(100, -16, 0.02, _image(scenery.clouds, 2, 0.6), velocity=(-1.5, 0), opacity=0.7),
            layer(0, -15, 0.04, _image(scenery.mountains)),
            layer(112, -14, 0.08, _image(scenery.clouds, 7, 1.0), velocity=(-4, 0)),
            layer(0, -13, 0.14, _image(scenery.mesas)),
            layer(0, -12, 0.36, _image(scenery.dunes)),
        ]

    def _build_hud(self) -> None:
        def label(x: float, y: float, across: float, size: int = 8, color: str = _CREAM) -> Text:
            align = {0: "left", 0.5: "center", 1: "right"}[across]
            text = Text(
                "", size=size, color=color, align=align, anchor=(across, 1), shadow=True,
                hud=True, z=2,
            )  # fmt: skip
            self.world.spawn(Position(x, y), text)
            return text

        width, height = SCREEN
        self._score_label = label(width - 6, height - 5, 1, 16)
        self._best_label = label(width - 6, height - 24, 1)
        self._caption_label = label(6, height - 6, 0)
        self._hint = label(width / 2, 18, 0.5)
        self._heading, self._message = Label("", scale=3), Label("")
        self._panel = Panel(self._heading, self._message, gap=3, visible=False)
        self.world.spawn(Menu(self._panel, offset=(0, 18)))

    def announce(self, heading: str = "", message: str = "", hint: str = "") -> None:
        """Put a notice over the game, or with no arguments, take it away."""
        self._heading.text, self._message.text, self._hint.text = heading, message, hint
        self._heading.scale = 3 if len(heading) <= 8 else 2  # A wider panel would hide the dino.
        self._panel.visible = bool(heading)

    def show(
        self, game: Game, poses: Sequence[Pose] | None = None, *,
        ghost: Pose | None = None, is_running: bool = True,
    ) -> None:  # fmt: skip
        """Mirror a game's first course.

        Args:
            game: What to show.
            poses: The dinos to draw; None means those of the game's first course.
            ghost: One more, drawn faintly.
            is_running: False has the dinos stand.
        """
        if poses is None:
            poses = [game.pose(index) for index in range(len(game.dinos) // len(game.views))]
        view = game.world.get(int(game.views[0]), View)
        course = game.world.get(int(game.views[0]), Terrain).generator
        is_cut = course is not self._course
        if is_cut:
            self._clear(course)
        self._mirror(game, view)
        front = max((pose.x for pose in poses), default=view.x + LEAD)
        self._camera.x = (front - LEAD) / PIXEL + SCREEN[0] / 2
        if is_cut:
            self._camera.snap()
            self._score = int(score_at(front))
        self._show_actors(poses, ghost, is_running)
        self._show_score(int(score_at(front)))
        self._light((front - LEAD) / PX_PER_POINT / DAY % 1)

    def picture(self, scale: int = PIXEL) -> Array:
        """The stage as an RGB array, 320 by 180 times `scale`. It needs GL, but no window."""
        return render(self.world, scale)

    def _clear(self, course: object) -> None:
        self._course, self._flash = course, 0.0
        for prop in itertools.chain(*self._props.values()):
            self.world.despawn(prop)
        self._props, self._movers = {}, {}
        for actor in self._actors:
            actor.cut()

    def _mirror(self, game: Game, view: View) -> None:
        pieces = game.world.columns(Scrolling)
        present = set(pieces["entity"][pieces["course"] == game.views[0]].tolist())
        for entity in self._props.keys() - present:
            for prop in self._props.pop(entity):
                self.world.despawn(prop)
            self._movers.pop(entity, None)
        for entity in sorted(present - self._props.keys()):
            piece, source = game.world.get(entity, Piece), game.world.get(entity, Position)
            self._props[entity] = []
            for parts in _dress(piece, self._ground_tint):
                place = Position(source.x / PIXEL, (source.y - view.y) / PIXEL)
                self._props[entity].append(self.world.spawn(place, *parts))
                if piece.kind in ("flyer", "walker"):
                    self._movers[entity] = source, place
        for source, place in self._movers.values():
            place.x = source.x / PIXEL

    def _show_actors(self, poses: Sequence[Pose], ghost: Pose | None, is_running: bool) -> None:
        while len(self._actors) <= len(poses):
            self._actors.append(_Actor(self.world, is_ghost=not self._actors))
        for number, actor in enumerate(self._actors):
            pose = ghost if number == 0 else poses[number - 1] if number <= len(poses) else None
            if actor.sprite.visible != (pose is not None):
                actor.sprite.visible = pose is not None
                actor.cut()
            if pose is None:
                continue
            if (sound := actor.show(pose, is_running=is_running)) and len(poses) == 1:
                sounds()[sound].play()
                if sound == "death":
                    self._camera.shake(3, 0.25)

    def _show_score(self, score: int) -> None:
        if score // MILESTONE > self._score // MILESTONE:
            self._flash = 1.0
            sounds()["milestone"].play()
        self._score, self._flash = score, max(self._flash - DT, 0)
        shown = f"{score - score % MILESTONE if self._flash else score:05}"
        color = _GOLD if int(self._flash * 8) % 2 else _CREAM
        if (labels := (shown, color, self.best, self.caption)) != self._labels:
            self._labels = labels
            self._score_label.text, self._score_label.color = shown, color
            self._best_label.text = tr("BEST {score:05}", score=self.best) if self.best else ""
            self._caption_label.text = self.caption

    def _light(self, hour: float) -> None:
        self._sun.y = 30 + 96 * _arch(hour, -0.1, 0.62)
        self._moon.y = 30 + 104 * _arch(hour, 0.54, 0.96)
        # In stages, so that most steps have nothing to change.
        lighting = _lighting_at(round(hour * 400) / 400)
        if lighting == self._lighting:
            return
        dusk, night, *light = self._lighting = lighting
        self._dusk.opacity, self._night.opacity = dusk, night
        self._dusk.visible, self._night.visible = dusk > 0 and night < 1, night > 0
        for layer in self._land:
            layer.tint = tuple(map(round, light))
        # What the player must read stays brighter than the distance.
        self._ground_tint = tuple(round(255 - (255 - channel) * 0.6) for channel in light)
        for _, _, sprite in self.world.query(Piece, Sprite):
            sprite.tint = self._ground_tint


def prepare(tuning: Tuning) -> Iterator[None]:
    """Make every sound and picture, a few milliseconds' worth at a time. They are kept for good."""
    sounds()
    for name in NAMES:
        _clip(name)
        Collider(shape_of(name))  # Splits the mask into boxes.
    for piece in prepared_pieces(tuning):
        yield
        _dress(piece, "white")


@functools.lru_cache(1)
def _lighting_at(hour: float) -> list[float]:
    return [float(np.interp(hour, _HOURS[:, 0], column)) for column in _HOURS.T[1:]]


def _arch(hour: float, rises: float, sets: float) -> float:
    share = (hour - rises) % 1 / (sets - rises)
    return min(1.6 * cos_sin(180 * share)[1], 1) if share < 1 else -1


def _dress(piece: Piece, tint: Any) -> list[list[Any]]:
    """The components of each picture that shows a piece. Those with the piece darken at night."""
    width, rise, foot = piece.width // PIXEL, piece.rise // PIXEL, -GROUND_DEPTH // PIXEL
    if piece.kind == "ground":
        hill = Sprite(_image(scenery.ground, width, rise), offset=(0, foot), tint=tint)
        ends = Sprite(_image(scenery.cliffs, width, rise), offset=(-scenery.CLIFF, foot), z=-1)
        ends.tint = tint
        return [[piece, hill], [piece, ends]]
    if piece.kind == "platform":
        image = _image(scenery.platform, width)
        return [[piece, Sprite(image, offset=(0, LIP + 1 - image.height), tint=tint)]]
    if piece.kind == "pit":
        return []
    clip = _clip(piece.sprite)
    return [[Sprite(clip.frames[0], z=2), Animation({"move": clip}, "move")]]
