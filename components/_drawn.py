"""What the drawn components have in common."""

import numbers
from typing import Any, ClassVar, NoReturn

from ecs_dino.assets.colors import WHITE, packed
from ecs_dino.assets.images import NO_IMAGE
from ecs_dino.checks import Point, as_is, finite, fraction, integer, point, truth
from ecs_dino.components._looks import ScaleField, as_pair
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.jit.records import Int32, UInt8, UInt32
from ecs_dino.physics.bodies.parts import OnBody


def number_or_pair(name: str, value: Any) -> float | Point:
    return finite(name, value) if isinstance(value, numbers.Number) else point(name, value)


def view_layers(name: str, value: Any) -> int:
    if not 0 <= integer(name, value) <= 0xFF:
        raise ValueError(f"{name} must be the bits of 8 layers, from 0 to 255, got {value!r}.")
    return int(value)


class Mirrored(OnBody):
    """Keeps attributes that are not plain numbers, such as colours and images, in columns too."""

    presentation: ClassVar[bool] = True

    def _derived(self) -> dict[str, Any]:
        """The value of each such column."""
        raise NotImplementedError

    def __post_init__(self) -> None:
        self.__dict__.update(self._derived())

    def _changed(self, name: str) -> None:
        for derived, value in self._derived().items():
            setattr(self, derived, value)

    def __getstate__(self) -> dict[str, Any]:
        derived = {"_held", *self._derived()}
        return {name: held for name, held in super().__getstate__().items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__dict__.update(self._derived())  # Images have other numbers in another process.


class Misnomer:
    """A name that other libraries use. It is too unlike ours to pass for a misspelling."""

    def __init__(self, advice: str) -> None:
        self._advice = advice

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, component: Any, owner: type) -> NoReturn:
        raise AttributeError(f"{owner.__name__} has no {self._name}; use {self._advice}.")

    def __set__(self, component: Any, value: Any) -> NoReturn:
        self.__get__(component, type(component))


@component
class Drawn(Mirrored):
    x, y, position = (Misnomer("its entity's Position") for _ in range(3))
    alpha = Misnomer("opacity, from 0 to 1")

    z: float = column(default=0.0, kw_only=True)
    opacity: float = column(default=1.0, check=fraction, kw_only=True)
    parallax: float | Point = attribute(default=1.0, check=number_or_pair, kw_only=True)
    glow: float = attribute(default=0.0, check=fraction, kw_only=True)
    view_layers: int = attribute(default=1, check=view_layers, kw_only=True)
    _parallax_x: float = column(default=1.0, init=False)
    _parallax_y: float = column(default=1.0, init=False)
    _color: UInt32 = column(default=WHITE, check=as_is, init=False)
    _image: Int32 = column(default=NO_IMAGE, check=as_is, init=False)
    # Last, beside the flags of DrawnImage, so that a sprite's row is two cache lines.
    hud: bool = column(default=False, check=truth, kw_only=True)
    visible: bool = column(default=True, check=truth, kw_only=True)
    _glow: UInt8 = column(default=0, check=as_is, init=False)
    _view_layers: UInt8 = column(default=1, check=as_is, init=False)

    def __post_init__(self) -> None:
        held = self.__dict__
        held["_color"] = packed("color", held["tint" if "tint" in held else "color"])
        super().__post_init__()

    def _look(self, image: Any = None) -> dict[str, Any]:
        x, y = as_pair(self.__dict__["parallax"])
        return {
            "_parallax_x": x,
            "_parallax_y": y,
            "_glow": round(255 * self.__dict__["glow"]),
            "_view_layers": self.__dict__["view_layers"],
            "_image": NO_IMAGE if image is None else image._number,
        }


@component
class DrawnImage(Drawn):
    """One image, placed. Sprites and text have the same row, so one kernel draws both."""

    angle = Misnomer("rotation")
    width, height, scale_x, scale_y = (Misnomer("scale") for _ in range(4))

    anchor: Point = attribute(default=(0.0, 0.0), check=point, kw_only=True)
    offset: Point = attribute(default=(0.0, 0.0), check=point, kw_only=True)
    scale: float | Point = attribute(
        default=1.0, check=number_or_pair, kw_only=True, using=ScaleField
    )
    flip_x: bool = column(default=False, check=truth, kw_only=True, notify=True)
    flip_y: bool = column(default=False, check=truth, kw_only=True, notify=True)
    additive: bool = column(default=False, check=truth, kw_only=True)
    _has_shader: bool = column(default=False, check=as_is, init=False)
    rotation: float = column(default=0.0, kw_only=True)
    flash: float = column(default=0.0, check=fraction, kw_only=True)
    _anchor_x: float = column(default=0.0, init=False)
    _anchor_y: float = column(default=0.0, init=False)
    _offset_x: float = column(default=0.0, init=False)
    _offset_y: float = column(default=0.0, init=False)
    _scale_x: float = column(default=1.0, init=False)
    _scale_y: float = column(default=1.0, init=False)

    def __post_init__(self) -> None:
        held = self.__dict__
        held["_scale_x"], held["_scale_y"] = as_pair(held["scale"])
        super().__post_init__()

    def _look(self, image: Any = None) -> dict[str, Any]:
        look, held = super()._look(image), self.__dict__
        look["_anchor_x"], look["_anchor_y"] = held["anchor"]
        look["_offset_x"], look["_offset_y"] = held["offset"]
        return look
