"""`@component`, which makes every stored component: a game's own and the built-in ones."""

import dataclasses
import enum
import functools
import inspect
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import MISSING
from typing import (
    Annotated,
    Any,
    Final,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
    overload,
)

import numpy as np

from ecs_dino.checks import Check, accepts, as_is, finite, layer_bits, unknown
from ecs_dino.ecs.annotations import resolved
from ecs_dino.ecs.fields import (
    SCALAR_CHECKS,
    Column,
    EnumColumn,
    Field,
    OptionalColumn,
    dtype_for,
)
from ecs_dino.ecs.hooks import change_hooks, names_of_hooks, on_add, on_remove
from ecs_dino.ecs.requirements import checked_requirements
from ecs_dino.ecs.stored import Layout, Options, SpellChecked, Stored, has_own_setattr
from ecs_dino.jit.deferred import annotations_of
from ecs_dino.jit.records import scalar_type

_T = TypeVar("_T")
Requirements = Iterable[Any] | Callable[[], Iterable[Any]]


def checked(
    check: Check, *, default: Any = MISSING, init: bool = True, kw_only: Any = MISSING,
    column: bool = True,
) -> Any:  # fmt: skip
    """A field of a `@component` that refuses bad values: `checked(positive, default=60.0)`.

    Args:
        check: One from `ecs_dino.checks`, or a function of your own like those. Every write goes
            through it, from `select` and compiled code too, where your own runs at Python's speed.
        default: As for `dataclasses.field`, as are `init` and `kw_only`.
        column: False keeps a number on the object, as for an int of over 64 bits.
    """
    if not callable(check):
        raise TypeError(f"checked takes a check, as in checked(positive), got {check!r}.")
    metadata = {Field: (None if column else Field, check, False)}
    return dataclasses.field(
        default=default, init=init, repr=init, kw_only=kw_only, metadata=metadata
    )


def column(
    default: Any = MISSING, check: Check = finite, *,
    init: bool = True, kw_only: Any = MISSING, notify: bool = False, using: type[Column] = Column,
) -> Any:  # fmt: skip
    """A number with a check of its own. With `notify`, writing it calls `_changed`."""
    metadata = {Field: (using, check, notify)}
    return dataclasses.field(
        default=default, init=init, repr=init, kw_only=kw_only, metadata=metadata
    )


def attribute(
    default: Any = MISSING, *, check: Check, kw_only: Any = MISSING, using: type[Field] = Field
) -> Any:
    """A checked value that stays on the object. Writing it calls `_changed`."""
    metadata = {Field: (using, check, True)}
    return dataclasses.field(default=default, kw_only=kw_only, metadata=metadata)


@overload
def component(cls: type[_T], /) -> type[_T]: ...
@overload
def component(
    *, requires: Requirements = (), excludes: Iterable[type] = (),
    despawn_with: str | None = None, attached_to: str | None = None, sealed: bool = False,
) -> Callable[[type[_T]], type[_T]]: ...  # fmt: skip
@dataclass_transform(field_specifiers=(checked, column, attribute, dataclasses.field))
def component(
    cls: Any = None, *, requires: Requirements = (), excludes: Iterable[type] = (),
    despawn_with: str | None = None, attached_to: str | None = None, sealed: bool = False,
) -> Any:  # fmt: skip
    """Make a class a dataclass whose floats, ints, bools and enums are stored in columns.

    `world.select` and compiled systems then reach those at full speed. Other fields stay on the
    object, and with no fields it is a tag. It is still an ordinary esper component, but one
    instance can be on only one entity. A float field refuses NaN, and an int field a fraction.

    Args:
        requires: Components that its entity gets if it lacks them. A class is made with its
            defaults, and an instance is copied. For classes that are defined further down, give a
            function that returns them.
        excludes: The classes that cannot be on its entity.
        despawn_with: An int field that holds an entity. When that one goes, this one does too.
        attached_to: Such a field too. Solids that it links, however distantly, do not collide.
        sealed: For a library's components, whose fields are final. A write to a misspelt field
            warns, and a subclass can add methods but cannot be a `@component`.
    """
    excludes = (excludes,) if isinstance(excludes, type) else tuple(excludes)
    if not all(isinstance(each, type) for each in excludes):
        raise TypeError(f"excludes takes classes, as in (Static,), got {excludes!r}.")
    is_deferred = inspect.isfunction(requires)
    needs: Any = requires if is_deferred else checked_requirements(requires)
    options = Options(needs, excludes, despawn_with, attached_to, sealed)

    def decorate(cls: Any, depth: int = 1) -> Any:
        return _as_component(cls, options, sys._getframe(depth).f_locals)

    return decorate if cls is None else decorate(cls, 2)


def _as_component(cls: Any, options: Options, local_names: Any) -> Any:
    _refuse_unsuitable(cls)
    base = SpellChecked if options.is_sealed else Stored
    kind: Any = cls if issubclass(cls, Stored) else _with_base(cls, base)
    hints = _hints(kind, local_names)
    has_own_init = "__init__" in vars(kind) and "__dataclass_fields__" not in vars(kind)
    has_own_init |= (
        has_own_setattr(kind)
        or "self" in hints
        or any(
            hint is dataclasses.InitVar or isinstance(hint, dataclasses.InitVar)
            for hint in hints.values()
        )
    )
    if "__dataclass_fields__" not in vars(kind):
        dataclasses.dataclass(kind, init=has_own_init and "__init__" not in vars(kind))
    declared = dataclasses.fields(kind)
    fields = {each.name: _field(kind.__name__, each, hints.get(each.name)) for each in declared}
    columns = [field for field in fields.values() if isinstance(field, Column)]
    options = _completed(options, kind, fields)
    kind._fields, kind._layout = fields, _laid_out(kind, columns, hints, options)
    _connect_change_hooks(kind)
    for name, field in fields.items():
        if (descriptor := field.descriptor()) is not None:
            setattr(kind, name, field.in_machine_code(descriptor, kind))
    defaults = {each.name: _default(each, fields[each.name]) for each in declared}
    if has_own_init:
        kind.__init__ = _after_defaults(kind.__init__, {c.name: defaults[c.name] for c in columns})
    else:
        kind.__init__ = _initialiser(kind, declared, defaults)
    return kind


def _completed(options: Options, kind: Any, fields: dict[str, Field]) -> Options:
    """With the class's hooks, and with what it inherits and does not replace."""
    inherited = kind._layout.options if hasattr(kind, "_layout") else Options()
    links = (
        options.despawn_with or inherited.despawn_with,
        options.attached_to or inherited.attached_to,
    )
    for option, name in zip(("despawn_with", "attached_to"), links, strict=True):
        if name is not None and not (
            type(fields.get(name)) is Column and fields[name].dtype == np.int64
        ):
            raise TypeError(f"{kind.__name__}: {option} must name an int field, got {name!r}.")
    requires, excludes = options.requires or inherited.requires, options.excludes
    hooks = names_of_hooks(kind, on_add), names_of_hooks(kind, on_remove)
    return Options(requires, excludes or inherited.excludes, *links, options.is_sealed, *hooks)


def _connect_change_hooks(kind: Any) -> None:
    methods: dict[str, list[str]] = {}
    for method, names, in_bulk in change_hooks(kind):
        for name in names:
            if (field := kind._fields.get(name)) is None:
                raise unknown(f"field of {kind.__name__} for on_change:", name, kind._fields)
            field.check, field.notifies = field.check or as_is, True
            field.notifies_in_bulk |= in_bulk
            methods.setdefault(name, []).append(method)

    def _changed(self: Any, name: str) -> None:
        for method in methods.get(name, ()):
            getattr(self, method)()

    if methods:
        kind._changed = _changed


def _refuse_unsuitable(cls: Any) -> None:
    if not isinstance(cls, type):
        raise TypeError(f"@component goes on a class, got {cls!r}.")
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        raise TypeError(f"@component {cls.__name__} cannot be frozen: systems write its columns.")
    if vars(cls).get("__slots__") or cls.__new__ not in (object.__new__, Stored.__new__):  # type: ignore[comparison-overlap]
        raise TypeError(f"@component {cls.__name__} must be a plain class, with no __slots__.")
    layout = getattr(cls, "_layout", None)
    if layout and layout.options.is_sealed:
        raise TypeError(
            f"@component {cls.__name__} cannot extend {layout.owner.__name__}, whose systems would "
            "not see it. Put the new fields in a component of their own."
        )


def _with_base(cls: type, stored: type[Stored]) -> type:
    """The same class again, under `stored`: Python cannot give a plain class a new base."""
    members = {name: v for name, v in vars(cls).items() if name not in ("__dict__", "__weakref__")}
    bases = (*(base for base in cls.__bases__ if base is not object), stored)
    remade: type = type(cls)(cls.__name__, bases, members | {"__qualname__": cls.__qualname__})
    for member in members.values():  # `super()` in a method names the class through a cell.
        inner = (getattr(member, name, None) for name in ("fget", "fset", "func", "__func__"))
        for function in map(inspect.unwrap, filter(inspect.isfunction, (member, *inner))):
            if inspect.isfunction(function) and "__class__" in function.__code__.co_freevars:
                cells: Any = function.__closure__
                cell = cells[function.__code__.co_freevars.index("__class__")]
                if cell.cell_contents is cls:
                    cell.cell_contents = remade
    return remade


def _hints(kind: type, local_names: Any) -> dict[str, Any]:
    hints: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        names = vars(sys.modules[base.__module__]) if base.__module__ in sys.modules else {}
        nested = {name: each for name, each in vars(base).items() if isinstance(each, type)}
        if base is kind or dataclasses.is_dataclass(base):
            for name, hint in annotations_of(base).items():
                hints[name] = resolved(hint, names, {**local_names, **nested})
    return hints


def _field(owner: str, declared: dataclasses.Field[Any], hint: Any) -> Field:
    using, check, notifies = declared.metadata.get(Field, (None, None, False))
    if using is not None:
        made: Field = using(owner, declared.name, check, notifies)
        made.dtype = dtype_for(hint) if made.dtype is None else made.dtype
        return made
    while hasattr(hint, "__supertype__") or get_origin(hint) in (Annotated, Final):  # Or a NewType.
        hint = getattr(hint, "__supertype__", None) or get_args(hint)[0]
    if isinstance(hint, type) and issubclass(hint, enum.Enum) and check is None:
        return EnumColumn(owner, declared.name, hint)
    if isinstance(hint, type) and hint in SCALAR_CHECKS:
        made = Column(owner, declared.name, _of_type(hint, check))
        made.dtype = np.dtype(scalar_type(hint))
        return made
    return Field(owner, declared.name, check)


def _of_type(scalar: type, check: Check | None) -> Check:
    """A column's check: it must give the column's own type, whatever else it does."""
    fits = SCALAR_CHECKS[scalar]
    if check is None:
        return fits

    def both(name: str, value: Any) -> Any:
        clean = check(name, value)  # `positive`, say, makes a float of a good int.
        return fits(name, value if scalar is int and clean == value else clean)

    if limits := getattr(check, "_limits", None):
        low, high, _ = vars(fits)["_limits"]
        low, high = max(low, limits.low), min(high, limits.high)
        if scalar is int:  # A negative mask of layers is changed by its check.
            low, high = 0 if check is layer_bits else math.ceil(low), math.floor(high)
        accepts(low, high)(both)
    return both


def _laid_out(kind: Any, columns: list[Column], hints: dict[str, Any], options: Options) -> Layout:
    # A row's own `entity` is the one that has the component.
    names = [{"entity": "entity_", **kind._shared_names}.get(c.name, c.name) for c in columns]
    dtype = kind._shared_dtype
    if dtype is None:
        own = [
            np.int64
            if isinstance(c, EnumColumn)
            else np.float64
            if isinstance(c, OptionalColumn)
            else c.dtype
            if c.dtype is not None
            else scalar_type(hints[c.name])
            for c in columns
        ]
        # `world.columns` shows a sealed component's link, as its entity's row in `world.bodies`.
        link = "body" if options.is_sealed and "body" not in names else kind._link_name
        keys = [("entity", np.int64), (link, np.int64)]
        dtype = np.dtype([*keys, *zip(names, own, strict=True)], align=True)
    for each, name in zip(columns, names, strict=True):
        each.place(dtype, name)
    return Layout(kind, dtype, columns, options)


def _default(declared: dataclasses.Field[Any], field: Field) -> Any:
    """What the field starts as if it is not given. A column always has a value."""
    is_ours = declared.metadata.get(Field, [None])[0] is not None
    if is_ours or field.check is None:
        return declared.default
    if declared.default is not MISSING:
        return field.check(field.label, declared.default)
    if not isinstance(field, Column):
        return MISSING
    return next(iter(field.members)) if isinstance(field, EnumColumn) else field.kind()


def _after_defaults(initialise: Callable[..., None], defaults: dict[str, Any]) -> Any:
    @functools.wraps(initialise)
    def __init__(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        self.__dict__.update(defaults | self.__dict__)
        initialise(self, *arguments, **keywords)

    return __init__


def _initialiser(
    cls: Any, declared: tuple[dataclasses.Field[Any], ...], defaults: dict[str, Any]
) -> Any:
    """Write the `__init__` that dataclasses would, but bypassing properties and default checks.

    That makes a component a third as costly to build, which is most of the cost of a spawn.
    """
    scope: dict[str, Any] = {"__type": type, "__float": float, "__int": int, "__bool": bool}
    keywords: list[str] = []
    positional, lines = ["self"], ["__held = self.__dict__" if declared else "pass"]
    for each in declared:
        name, field, factory = each.name, cls._fields[each.name], each.default_factory
        scope |= {f"__check_{name}": field.check, f"__make_{name}": factory}
        scope |= {f"__given_{name}": each.default, f"__default_{name}": defaults[name]}
        value = f"__check_{name}({field.label!r}, {{}})" if field.check else "{}"
        usual = f"__default_{name}" if factory is MISSING else value.format(f"__make_{name}()")
        is_required = each.default is MISSING and factory is MISSING
        if not each.init:
            if defaults[name] is not MISSING or factory is not MISSING:
                lines.append(f"__held[{name!r}] = {usual}")
            continue
        value = value.format(name)
        if (test := field.quick_test(name)) is not None:
            value = f"{name} if {test} else {value}"
        if not is_required:
            value = f"{usual} if {name} is __given_{name} else {value}"
        parameter = name if is_required else f"{name}=__given_{name}"
        (keywords if each.kw_only else positional).append(parameter)
        lines.append(f"__held[{name!r}] = {value}")
    if hasattr(cls, "__post_init__"):
        lines.append("self.__post_init__()")
    parameters = ", ".join([*positional, "*", *keywords] if keywords else positional)
    try:
        exec(f"def __init__({parameters}):\n " + "\n ".join(lines), scope)
    except SyntaxError:
        raise TypeError(f"{cls.__name__}: put the fields that have no default first.") from None
    scope["__init__"].__qualname__ = f"{cls.__name__}.__init__"
    return scope["__init__"]
