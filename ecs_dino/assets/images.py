"""Images and clips: plain pixels in memory, which reach the GPU when they are first drawn."""

import functools
import hashlib
import inspect
import itertools
import os
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, Union

import numpy as np

from ecs_dino.assets.colors import Color, rgba
from ecs_dino.assets.decoding import read_first_frame
from ecs_dino.assets.files import FilePath, find_asset, find_named, name_for_saves
from ecs_dino.assets.pixels import check_size, is_pillow_image, pixels_of
from ecs_dino.checks import positive, unknown, whole
from ecs_dino.jit.records import Array, Int32, Record, with_room

if TYPE_CHECKING:
    import PIL.Image

NO_IMAGE = NO_PAGE = -1


class ImageRegion(Record):
    """What kernels know of an image."""

    width: float  # As drawn at scale 1.
    height: float
    u: Int32  # Its texels, on an atlas page.
    v: Int32
    w: Int32
    h: Int32
    page: Int32


class ImageRegistry:
    """Numbers every living image, so that a column can refer to it."""

    def __init__(self) -> None:
        self.regions = ImageRegion.zeros(256)
        self.images: weakref.WeakValueDictionary[int, Image] = weakref.WeakValueDictionary()
        self._free: list[int] = []
        self._count = 0

    def enter(self, image: "Image") -> int:
        if not self._free:
            self._free.append(self._count)
            self._count += 1
            self.regions = with_room(self.regions, self._count)
        number = self._free.pop()
        self.regions[number] = (*image.size, 0, 0, *image.size, NO_PAGE)
        self.images[number] = image
        weakref.finalize(image, self._free.append, number).atexit = False
        return number


IMAGE_REGISTRY = ImageRegistry()


class Sheet:
    """The pixels that an image and its regions share."""

    _living: ClassVar["weakref.WeakSet[Sheet]"] = weakref.WeakSet()

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels
        pixels.flags.writeable = False
        self.images = weakref.WeakValueDictionary[tuple[int, ...], "Image"]()  # By rectangle.
        Sheet._living.add(self)

    @functools.cached_property
    def _digest(self) -> bytes:
        return hashlib.sha256(self.pixels.tobytes()).digest()

    def _to_save(self) -> dict[str, Any]:
        return {"pixels": self.pixels}

    @classmethod
    def _from_save(cls, pixels: Array) -> "Sheet":
        """One that the game has already, if it can be, so that loading fills no atlas."""
        others = [sheet for sheet in cls._living if sheet.pixels.shape == pixels.shape]
        new = cls(_pixels(pixels))
        return next((sheet for sheet in others if sheet._digest == new._digest), new)


class Image:
    """A picture that never changes. Any number of sprites can share one.

    Args:
        source: A file, a Pillow image, or an (h, w, 3 or 4) array of bytes with row 0 on top.
            A relative path is looked for beside the calling file, beside the main script and in
            the working directory, and in the `assets` folder of each.

    Attributes:
        width: In pixels.
        height: In pixels.
    """

    presentation = True
    _belongs_in = "Sprite"
    _origin: Any = None  # What a save can have in its place, if it came from a file.

    def __init__(self, source: "ImageSource") -> None:
        if isinstance(source, str | os.PathLike):
            source = as_image("Image", source)
        if isinstance(source, Image):
            self._cut(source._sheet, *source._corner, *source.size)
            self._origin = source._origin
        else:
            sheet = Sheet(_pixels(source))
            self._cut(sheet, 0, 0, sheet.pixels.shape[1], sheet.pixels.shape[0])

    def _cut(self, sheet: Sheet, x: int, y: int, width: int, height: int) -> None:
        self._sheet: Sheet = sheet
        self._corner: tuple[int, int] = x, y
        self.width: int = width
        self.height: int = height
        self._number = IMAGE_REGISTRY.enter(self)
        sheet.images.setdefault((x, y, width, height), self)

    @classmethod
    def from_text(cls, rows: str | Sequence[str], palette: Mapping[str, Color]) -> Self:
        """Pixel art from lines of text. `palette` colours each character; "." and " " are clear."""
        lines = inspect.cleandoc(rows).splitlines() if isinstance(rows, str) else list(rows)
        colors = {".": (0, 0, 0, 0), " ": (0, 0, 0, 0)} | {
            mark: rgba(f"palette[{mark!r}]", color) for mark, color in palette.items()
        }
        if strangers := sorted(set("".join(lines)) - colors.keys()):
            raise unknown("character in the image:", strangers[0], palette)
        width = max(map(len, lines), default=0)
        return cls(np.array([[colors[mark] for mark in line.ljust(width)] for line in lines], "u1"))

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.width, self.height

    @property
    def pixels(self) -> Array:
        """A read-only (h, w, 4) array of RGBA bytes, with row 0 on top."""
        x, y = self._corner
        return self._sheet.pixels[y : y + self.height, x : x + self.width]

    def to_pil(self) -> "PIL.Image.Image":
        """A copy for Pillow."""
        import PIL.Image

        return PIL.Image.fromarray(self.pixels.copy())

    def region(self, x: int, y: int, width: int, height: int) -> "Image":
        """A rectangle of this image, measured from its top left. It shares the texture."""
        x, y = whole("region x", x), whole("region y", y)
        width, height = whole("region width", width), whole("region height", height)
        if not (0 < width <= self.width - x and 0 < height <= self.height - y):
            raise ValueError(
                f"The region of {width} x {height} px at ({x}, {y}) is empty or is not inside "
                f"the image, which is {self.width} x {self.height}."
            )
        part = Image.__new__(Image)
        part._cut(self._sheet, self._corner[0] + x, self._corner[1] + y, width, height)
        part._origin = self._origin and Region(self._origin, (x, y, width, height))
        return part

    def split(self, width: int, height: int, margin: int = 0, spacing: int = 0) -> list["Image"]:
        """The cells of a sprite sheet, row by row from the top left."""
        margin, spacing = whole("margin", margin), whole("spacing", spacing)
        self.region(margin, margin, width, height)  # Raises unless one cell fits.
        columns = range(margin, self.width - width + 1, width + spacing)
        rows = range(margin, self.height - height + 1, height + spacing)
        return [self.region(x, y, width, height) for y in rows for x in columns]

    def _to_save(self) -> dict[str, Any]:
        return {"sheet": self._sheet, "rectangle": (*self._corner, *self.size)}

    @classmethod
    def _from_save(cls, sheet: Sheet, rectangle: tuple[int, int, int, int]) -> "Image":
        if (known := sheet.images.get(rectangle)) is not None:
            return known
        all_of_it = cls.__new__(cls)
        all_of_it._cut(sheet, 0, 0, sheet.pixels.shape[1], sheet.pixels.shape[0])
        return sheet.images.get(rectangle) or all_of_it.region(*rectangle)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Image, (self.pixels,)

    def __repr__(self) -> str:
        return f"<Image {self.width} x {self.height}>"


ImageSource = Union[Image, FilePath, "PIL.Image.Image", Array]


def as_image(name: str, value: Any) -> Image:
    if isinstance(value, Image):
        return value
    if isinstance(value, str | os.PathLike):
        return _load(find_asset("image", value))
    if is_pillow_image(value) or isinstance(value, np.ndarray):
        return Image(value)
    hint = " Give a Clip to Animation." if isinstance(value, Clip) else ""
    raise TypeError(f"{name} must be an Image, a path or a Pillow image, got {value!r}.{hint}")


def optional_image(name: str, value: Any) -> Image | None:
    return None if value is None else as_image(name, value)


def _load(path: Path) -> Image:
    return _recent(path, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=128)
def _recent(path: Path, modified: int) -> Image:
    pixels, has_more_frames = read_first_frame(path)
    image = Image(pixels)
    if has_more_frames:
        advice = f'SpriteSheet("{path.name}") has them all'
        warnings.warn(f"An Image is only the first frame of {path}; {advice}.", stacklevel=5)
    image._origin = ImageFile(name_for_saves(path))
    return image


class ImageFile(NamedTuple):
    """What a save has in place of an image that it does not embed."""

    file: str

    def _to_save(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def _from_save(cls, file: str) -> Image:
        return _load(find_named("image", file))


class Region(NamedTuple):
    """Likewise, for a part of one."""

    whole: Any
    rectangle: tuple[int, int, int, int]

    def _to_save(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def _from_save(cls, whole: Image, rectangle: tuple[int, int, int, int]) -> Image:
        return whole.region(*rectangle)


def _pixels(source: Any) -> Array:
    if is_pillow_image(source):
        return pixels_of(source)
    array = np.asarray(source)
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.dtype != np.uint8:
        raise ValueError(
            "Image: expected a path, a Pillow image or an (h, w, 3 or 4) array of uint8, "
            f"got {array.dtype} of shape {array.shape}."
        )
    check_size(array.shape[1], array.shape[0])
    pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
    pixels[..., : array.shape[2]] = array
    return pixels


class Clip:
    """Frames that play in turn.

    Args:
        frames: The images, as from `Image.split`.
        fps: Frames a second.
        loop: False stops on the last frame.
        durations: The seconds of each frame, in place of `fps`.

    Attributes:
        duration: The seconds of one pass.
    """

    presentation = True
    _origin: Any = None  # As for an Image.
    _living: ClassVar["weakref.WeakValueDictionary[int, Clip]"] = weakref.WeakValueDictionary()
    _numbers = itertools.count()

    def __init__(
        self,
        frames: Iterable[ImageSource] | Image,
        fps: float = 10,
        loop: bool = True,
        durations: Iterable[float] | None = None,
    ) -> None:
        if isinstance(frames, Image | str | os.PathLike) or is_pillow_image(frames):
            frames = [frames]
        self.frames = tuple(as_image("A Clip's frame", frame) for frame in frames)
        if not self.frames:
            raise ValueError("Clip: the list of frames is empty; give at least one image.")
        if durations is None:
            durations = [1 / positive("Clip fps", fps)] * len(self.frames)
        self._durations = [positive("A Clip's duration", seconds) for seconds in durations]
        if len(self._durations) != len(self.frames):
            raise ValueError(
                f"Clip: {len(self.frames)} frames need as many durations, got {self._durations}."
            )
        self.loop = bool(loop)
        self._ends = np.cumsum(self._durations)
        self.duration = float(self._ends[-1])
        self._images = np.array([frame._number for frame in self.frames], np.int32)
        self._number = next(Clip._numbers)
        Clip._living[self._number] = self

    def _frame_at(self, seconds: Any) -> Any:
        """The index of the frame, for a time or an array of them."""
        seconds = seconds + 1e-9  # Six steps of 1/60 add up to a hair under 0.1.
        within = seconds % self.duration if self.loop else seconds
        return np.searchsorted(self._ends[:-1], within, side="right")

    def _to_save(self) -> dict[str, Any]:
        return {"frames": self.frames, "loop": self.loop, "durations": tuple(self._durations)}

    @classmethod
    def _from_save(cls, frames: Iterable[Image], loop: bool, durations: Iterable[float]) -> Self:
        return cls(frames, loop=loop, durations=durations)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Clip, (self.frames, 1, self.loop, self._durations)

    def __repr__(self) -> str:
        return f"<Clip of {len(self.frames)} frames, {self.duration:g} s>"
