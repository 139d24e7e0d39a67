"""`@component`, which makes every stored component: a game's own and the built-in ones."""

import dataclasses
import enum
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import MISSING
from typing import Annotated, Any, Final, TypeVar, dataclass_transform, get_args, get_origin

import numpy as np

from ecs_dino._checks import finite, int64, not_nan, truth
from ecs_dino.ecs.annotations import resolved
from ecs_dino.ecs.fields import Check, Column, EnumColumn, Field, OptionalColumn, dtype_for
from ecs_dino.ecs.stored import Layout, Stored, has_own_setattr
from ecs_dino.jit.records import scalar_type

_T = TypeVar("_T")
_CHECKS: dict[Any, Check] = {float: not_nan, int: int64, bool: truth}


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


@dataclass_transform(field_specifiers=(column, attribute, dataclasses.field))
def component(cls: type[_T]) -> type[_T]:
    """Make a class a dataclass whose floats, ints, bools and enums are stored in columns.

    `world.select` and compiled systems then reach those at full speed. Other fields stay on the
    object, and with no fields it is a tag. It is still an ordinary esper component, but one
    instance can be on only one entity. A float field refuses NaN, and an int field a fraction.
    """
    _refuse_unsuitable(cls)
    kind: Any = cls if issubclass(cls, Stored) else _with_base(cls)
    hints = _hints(kind, sys._getframe(1).f_locals)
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
    kind._fields, kind._layout = fields, _laid_out(kind, columns, hints)
    kind._is_built_in = _is_built_in(kind)
    kind._has_companions = kind._companions is not Stored._companions
    for name, field in fields.items():
        if (descriptor := field.descriptor()) is not None:
            setattr(kind, name, descriptor)
    defaults = {each.name: _default(each, fields[each.name]) for each in declared}
    if has_own_init:
        kind.__init__ = _after_defaults(kind.__init__, {c.name: defaults[c.name] for c in columns})
    else:
        kind.__init__ = _initialiser(kind, declared, defaults)
    return kind  # type: ignore[no-any-return]


def _refuse_unsuitable(cls: Any) -> None:
    if not isinstance(cls, type):
        raise TypeError(f"@component goes on a class, with no brackets, got {cls!r}.")
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        raise TypeError(f"@component {cls.__name__} cannot be frozen: systems write its columns.")
    if vars(cls).get("__slots__") or cls.__new__ not in (object.__new__, Stored.__new__):  # type: ignore[comparison-overlap]
        raise TypeError(f"@component {cls.__name__} must be a plain class, with no __slots__.")
    layout = getattr(cls, "_layout", None)
    if layout and _is_built_in(layout.owner) and not _is_built_in(cls):
        raise TypeError(
            f"@component {cls.__name__} cannot extend {layout.owner.__name__}, whose systems would "
            "not see it. Put the new fields in a component of their own."
        )


def _is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("ecs_dino.")


def _with_base(cls: type) -> type:
    """The same class again, under Stored: Python cannot give a plain class a new base."""
    members = {name: v for name, v in vars(cls).items() if name not in ("__dict__", "__weakref__")}
    bases = (*(base for base in cls.__bases__ if base is not object), Stored)
    remade: type = type(cls)(cls.__name__, bases, members | {"__qualname__": cls.__qualname__})
    for member in members.values():  # `super()` in a method names the class through a cell.
        function = member.fget if isinstance(member, property) else member
        for cell in getattr(getattr(function, "__func__", function), "__closure__", None) or ():
            if cell == type(cell)(cls):
                cell.cell_contents = remade
    return remade


def _hints(kind: type, local_names: Any) -> dict[str, Any]:
    hints: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        names = vars(sys.modules[base.__module__]) if base.__module__ in sys.modules else {}
        nested = {name: each for name, each in vars(base).items() if isinstance(each, type)}
        if base is kind or dataclasses.is_dataclass(base):
            for name, hint in inspect.get_annotations(base).items():
                hints[name] = resolved(hint, names, {**local_names, **nested})
    return hints


def _field(owner: str, declared: dataclasses.Field[Any], hint: Any) -> Field:
    if Field in declared.metadata:
        kind, check, notifies = declared.metadata[Field]
        made: Field = kind(owner, declared.name, check, notifies)
        made.dtype = dtype_for(hint) if made.dtype is None else made.dtype
        return made
    while hasattr(hint, "__supertype__") or get_origin(hint) in (Annotated, Final):  # Or a NewType.
        hint = getattr(hint, "__supertype__", None) or get_args(hint)[0]
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return EnumColumn(owner, declared.name, hint)
    if isinstance(hint, type) and hint in _CHECKS:
        return Column(owner, declared.name, _CHECKS[hint])
    return Field(owner, declared.name)


def _laid_out(kind: Any, columns: list[Column], hints: dict[str, Any]) -> Layout:
    # A row's own `entity` is the one that has the component.
    names = [{"entity": "entity_", **kind._shared_names}.get(c.name, c.name) for c in columns]
    dtype = kind._shared_dtype
    if dtype is None:
        scalars = {check: scalar for scalar, check in _CHECKS.items()}
        own = [
            np.int64
            if isinstance(c, EnumColumn)
            else np.float64
            if isinstance(c, OptionalColumn)
            else scalar_type(scalars.get(c.check, hints[c.name]))
            for c in columns
        ]
        keys = [("entity", np.int64), (kind._link_name, np.int64)]
        dtype = np.dtype([*keys, *zip(names, own, strict=True)], align=True)
    for each, name in zip(columns, names, strict=True):
        each.place(dtype, name)
    return Layout(kind, dtype, columns)


def _default(declared: dataclasses.Field[Any], field: Field) -> Any:
    """What the field starts as if it is not given. A column always has a value."""
    if not isinstance(field, Column) or Field in declared.metadata:
        return declared.default
    if declared.default is not MISSING:
        return field.check(field.label, declared.default)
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
