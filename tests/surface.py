"""Lists the public surface as data. To pin a release: python tests/surface.py > .../api.json

It inspects live objects, because components get their `__init__` when they are defined and the
top package loads its names on first use. A static tool sees neither.
"""

import enum
import importlib
import inspect
import json
import pkgutil
import re

import ecs_dino
from ecs_dino.cli import app

_ATTRIBUTES = re.compile(r"^Attributes:\n((?: {4}.*\n?)+)", re.MULTILINE)
_PROTOCOLS = ("__call__", "__contains__", "__enter__", "__getitem__", "__iter__", "__len__")


def parameters(function):
    """The name and kind of each, and its default as text, or None if it is required."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        [each.name, each.kind.name, None if each.default is each.empty else _shown(each.default)]
        for each in listed
        if each.name not in ("self", "cls") and not each.name.startswith("_")
    ]


def _shown(value):
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))


def _members(kind):
    for owner in reversed(kind.__mro__):
        if owner.__module__.startswith("ecs_dino"):
            documented = _ATTRIBUTES.search(inspect.cleandoc(owner.__doc__ or ""))
            for name in re.findall(r"^ {4}(\w+):", documented[1] if documented else "", re.M):
                yield name, []
            for name in vars(owner):
                if (name in _PROTOCOLS or not name.startswith("_")) and hasattr(kind, name):
                    member = getattr(kind, name)
                    yield name, parameters(member) if inspect.isroutine(member) else []


def surface():
    found = {}
    names = {module.name for module in pkgutil.iter_modules(ecs_dino.__path__)}
    names |= {"components", "systems"}  # In a checkout without symlinks, they are beside it.
    packages = [f"ecs_dino.{name}" for name in sorted(names)]
    for package in ["ecs_dino", *(name for name in packages if "._" not in name)]:
        module = importlib.import_module(package)
        for name in getattr(module, "__all__", ()):
            value = getattr(module, name)
            is_ours = getattr(value, "__module__", "").startswith("ecs_dino")
            is_called = inspect.isfunction(value) or inspect.isclass(value)
            found[f"{package}.{name}"] = parameters(value) if is_ours and is_called else []
            if isinstance(value, enum.EnumType):  # Its signature is Python's, and varies with that.
                found[f"{package}.{name}"] = None
            for member, listed in _members(value) if inspect.isclass(value) else ():
                found[f"{package}.{name}.{member}"] = listed
    for name, command in app.commands.items():
        found[f"ecs-dino {name}"] = []
        for place, option in enumerate(command.params):
            is_flag = option.opts[0].startswith("-")
            for flag in [*option.opts, *option.secondary_opts] if is_flag else [f"#{place}"]:
                found[f"ecs-dino {name} {flag}"] = []
    return found


def breaks(then, now):
    """Each way in which a call that worked `then` would fail, or mean something else, `now`."""
    for name, before in then.items():
        if name not in now:
            yield f"{name} is gone"
            continue
        if before is None or now[name] is None:
            continue
        after = {entry[0]: (place, *entry[1:]) for place, entry in enumerate(now[name])}
        for place, (parameter, kind, default) in enumerate(before):
            new_place, new_kind, new_default = after.pop(parameter, (None, None, None))
            is_widened = (kind, new_kind) == ("KEYWORD_ONLY", "POSITIONAL_OR_KEYWORD")
            if new_kind is None:
                yield f"{name} has lost {parameter}"
            elif (kind != new_kind and not is_widened) or ("POS" in kind and place != new_place):
                yield f"{name} has moved {parameter}"
            elif default is not None and default != new_default:
                yield f"{name} has another default for {parameter}"
        for parameter, (_, kind, default) in after.items():
            if default is None and not kind.startswith("VAR"):
                yield f"{name} now requires {parameter}"


if __name__ == "__main__":
    rows = [f"{json.dumps(name)}: {json.dumps(listed)}" for name, listed in surface().items()]
    print("{\n" + ",\n".join(rows) + "\n}")
