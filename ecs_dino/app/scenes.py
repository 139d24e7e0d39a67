"""The stack of scenes, and what they share."""

from typing import NamedTuple

from ecs_dino.app.fade import Fade
from ecs_dino.graphics.screen import SceneFrame
from ecs_dino.input.bindings import Bindings, Source
from ecs_dino.net import Session
from ecs_dino.systems import MenuSystem, RenderSystem
from ecs_dino.ui import Menu, Theme
from ecs_dino.world.world import World

Scene = World | Menu | Session


class Entry(NamedTuple):
    world: World
    is_overlay: bool
    session: Session | None = None  # Then that steps the world.


class Scenes:
    """Only the top one steps and gets input.

    Attributes:
        stack: From the bottom up.
        chosen: The player's controls, which outrank the App's `bindings`.
        down: The real controls that are held.
        fade: The latest, which may be over.
    """

    def __init__(self, size: tuple[int, int] | None, pixel_art: bool, theme: Theme | None) -> None:
        self._size = size and RenderSystem(size).size
        self._pixel_art, self._theme = pixel_art, MenuSystem(theme).theme
        self.chosen, self.bindings = Bindings(), Bindings()
        self.stack: list[Entry] = []
        self.down: dict[Source, float] = {}
        self.fade = Fade([], 0, 0)

    @property
    def worlds(self) -> list[World]:
        return [entry.world for entry in self.stack]

    def adopted(self, scene: Scene, is_overlay: bool) -> Entry:
        """Its world gets the App's size, theme and bindings wherever it has none of its own."""
        session = scene if isinstance(scene, Session) else None
        world = (
            self._around(scene) if isinstance(scene, Menu) else session.world if session else scene
        )
        if not isinstance(world, World):
            raise TypeError(f"A scene must be a World, a Menu or a net.Session, got {scene!r}.")
        view = RenderSystem.of(world)
        if not view._has_own_size:
            view.pixel_art = view.pixel_art or self._pixel_art
            view.size = self._size or view.size
        for system in world.systems:
            if isinstance(system, MenuSystem):
                system.theme = system.theme or self._theme
        world.input._join(self.chosen, self.bindings)
        return Entry(world, is_overlay, session)

    def _around(self, menu: Menu) -> World:
        """A Menu is about the scene that opened it, so it has that one's size and bindings."""
        world = World([MenuSystem()])
        world.spawn(menu)
        if self.stack:
            opener = self.stack[-1].world
            view = RenderSystem.of(opener)
            world.add_system(RenderSystem(view.size, pixel_art=view.pixel_art))
            world.input._own.update(opener.input._own)
        return world

    def restack(self, stack: list[Entry]) -> None:
        top, old = stack[-1].world, self.stack[-1].world if self.stack else None
        if old is not None:
            RenderSystem.of(top).debug = RenderSystem.of(old).debug
            if all(entry.world is not old for entry in stack):
                old.input._consume_noticed()  # The press that ends a scene was that scene's.
        # A shared Input simply carries on. Another must not see a held key as a new press.
        if old is not None and top.input is not old.input:
            if top.steps or self.down:
                top.input._take_over(old.input, self.down)
            top.input.mouse_screen = old.input.mouse_screen
        self.stack = stack

    def on_show(self) -> list[SceneFrame]:
        first = len(self.stack) - 1
        while first > 0 and self.stack[first].is_overlay:
            first -= 1
        return [SceneFrame(world, RenderSystem.of(world)) for world in self.worlds[first:]]

    @property
    def take_escape(self) -> bool:
        """Whether a fade, or a Menu of the top scene, has a use for that key."""
        menus = self.stack[-1].world.query(Menu)
        return self.fade.hides_new_scene or any(menu.has_use_for_escape() for _, menu in menus)
