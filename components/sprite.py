"""Images on entities, still and animated."""

from collections.abc import Mapping
from typing import Any

from ecs_dino._running import is_resimulating
from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.effects import Effect, checked_effect
from ecs_dino.assets.images import Clip, Image, as_image
from ecs_dino.checks import as_is, non_negative, optional, unknown
from ecs_dino.components._drawn import DrawnImage, Mirrored, Misnomer
from ecs_dino.components._looks import ColorField
from ecs_dino.components.collider import Collider
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.geometry import Mask
from ecs_dino.jit.arithmetic import cos_sin, turned

_FLIPS = ("flip_x", "flip_y")


@component(sealed=True)
class Sprite(DrawnImage):
    """An image at the entity's Position.

    Args:
        image: An `Image`, or anything that makes one, such as a file's name.
        tint: Multiplies its colours.
        anchor: The point of the image that lies on the Position, as shares of its size. (0, 0) is
            the bottom left, which suits a Box or a Mask; (0.5, 0.5) suits a Circle.
        offset: Moves it from the Position, in px.
        scale: One factor, or one for each axis.
        rotation: Degrees anticlockwise about the anchor.
        flip_x: Mirror it left to right within its bounds. A Collider with a Mask flips with it.
        flip_y: Likewise, top to bottom.
        z: Higher draws on top.
        opacity: From 0 to 1.
        flash: How far its colours turn to white, from 0 to 1. Its outline stays the same.
        additive: Add its light to what is behind it, as for fire and glows.
        parallax: The share of the camera's motion that it shows: below 1 is far away. One number,
            or one for each axis.
        hud: Its Position is in screen pixels from the bottom left, above all of the world.
        visible: False hides it.
        glow: From 0 to 1, how far it keeps its own colours in the dark. It lights nothing else.
        view_layers: Bits. A Camera draws it if its `shows` has any of them.
        shader: An `Effect` whose `screen` is this sprite's image.
    """

    image: Any = attribute(check=as_image)
    tint: Color = attribute(default="white", check=checked_color, kw_only=True, using=ColorField)
    shader: Effect | None = attribute(default=None, check=optional(checked_effect), kw_only=True)
    color, colour = Misnomer("tint"), Misnomer("tint")

    def _derived(self) -> dict[str, Any]:
        return self._look(self.image) | {"_has_shader": self.shader is not None}

    def _middle(self, image: Image) -> tuple[float, float]:
        """From its Position, when it shows this image."""
        x = (0.5 - self._anchor_x) * image.width * self._scale_x
        y = (0.5 - self._anchor_y) * image.height * self._scale_y
        x, y = turned(x, y, *cos_sin(self.rotation))
        return x + self._offset_x, y + self._offset_y

    def _changed(self, name: str) -> None:
        if name not in _FLIPS:
            super()._changed(name)
        elif self._slot is not None:
            _copy_flip(name, self, self._slot.components.get(Collider._layout))

    def _more_requirements(self, present: dict[type, Any]) -> list[Any]:
        collider: Any = present.get(Collider)
        if _has_mask(collider) and (self._slot is None or collider._slot is None):
            for name in _FLIPS:
                if getattr(self, name):
                    _copy_flip(name, self, collider)
        return []

    def _restored(self, present: dict[type, Any]) -> None:
        collider = present.get(Collider)  # It is what the snapshot recorded.
        for name in _FLIPS if _has_mask(collider) else ():
            setattr(self, name, getattr(collider, name))


def _has_mask(collider: Any) -> bool:
    return collider is not None and isinstance(collider.shape, Mask)


def _copy_flip(name: str, sprite: Sprite, collider: Any) -> None:
    if collider and getattr(collider, name) != getattr(sprite, name) and _has_mask(collider):
        setattr(collider, name, getattr(sprite, name))


def _clips(name: str, value: Any) -> dict[str, Clip]:
    clips = {"default": value} if isinstance(value, Clip) else value
    if not isinstance(clips, Mapping) or not clips:
        raise TypeError(f"{name} must be a Clip or a dict of named Clips, got {value!r}.")
    return {key: clip if isinstance(clip, Clip) else Clip(clip) for key, clip in clips.items()}


@component(sealed=True)
class Animation(Mirrored):
    """Shows the frames of named clips in place of the Sprite's image.

    Spawning one adds a Sprite if its entity has none.

    Args:
        clips: A dict of `Clip`s, or just one.
        playing: The name of the current clip; by default the first.
        speed: Multiplies the rate. 0 freezes it.

    Attributes:
        elapsed: Seconds into the current clip.
    """

    clips: Any = attribute(check=_clips)
    playing: str = attribute(default="", check=as_is)
    speed: float = column(default=1.0, check=non_negative)
    elapsed: float = column(default=0.0, check=non_negative, init=False)
    _clip: int = column(default=0, check=as_is, init=False)

    def _derived(self) -> dict[str, Any]:
        self.__dict__["playing"] = self.playing or next(iter(self.clips))
        if self.playing not in self.clips:
            raise unknown("clip", self.playing, map(str, self.clips))
        # Held here too, so that it stays numbered if the dict is edited in place.
        clip = self.__dict__["_held"] = self.clips[self.playing]
        return {"_clip": clip._number}

    def _changed(self, name: str) -> None:
        before = self._clip
        super()._changed(name)
        if self._clip != before:
            self.elapsed = 0.0

    def _more_requirements(self, present: dict[type, Any]) -> list[Any]:
        return [] if Sprite in present else [Sprite(self.image)]

    def play(self, name: str, *, restart: bool = False) -> None:
        """Switch to a clip. One that is already playing carries on, unless `restart`."""
        if name != self.playing:
            self.playing = name
        if restart and not is_resimulating():
            self.elapsed = 0.0

    @property
    def frame(self) -> int:
        """The index of the frame on show."""
        return int(self.clips[self.playing]._frame_at(self.elapsed))

    @property
    def image(self) -> Image:
        """The frame on show."""
        shown: Image = self.clips[self.playing].frames[self.frame]
        return shown

    @property
    def finished(self) -> bool:
        """Whether a clip that does not loop has played to its end."""
        clip = self.clips[self.playing]
        return not clip.loop and self.elapsed + 1e-9 >= clip.duration
