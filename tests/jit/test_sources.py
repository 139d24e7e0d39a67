"""Which imports make a kernel's cached code out of date."""

import pytest

from ecs_dino.jit.sources import imported_names

CASES = {
    "plain": ("import a.b, c as d", {"a.b", "c"}),
    "over lines": ("from a import (\n    b,  # (c)\n    D2 as e,\n)", {"a", "a.b", "a.D2"}),
    "after a semicolon": ("x = 1; import a", {"a"}),
    "sibling": ("from . import a", {"top.sub", "top.sub.a"}),
    "from above": ("from ..a import b", {"top.a", "top.a.b"}),
    "guarded": ("try:\n    import a\nexcept ImportError:\n    import b", {"a", "b"}),
    "for types only": ("if TYPE_CHECKING:\n    import a\nelse:\n    import b", {"b"}),
    "for types, in full": ("if typing.TYPE_CHECKING:\n    import a", set()),
    "not for types": ("if not TYPE_CHECKING:\n    import a", {"a"}),
    "in a function": ("def f():\n    import a", set()),
    "in a docstring": ('"""\nimport a\n"""', set()),
    "after a function": ("def f():\n    pass\nimport a\ndef g():\n    pass", {"a"}),
    "before a def in a string": ('import a\nx = """\ndef f():\n"""', {"a"}),
    "before a decorator's def": ("import a\n@f(important=1)\ndef g():\n    pass", {"a"}),
}


@pytest.mark.parametrize(("source", "names"), CASES.values(), ids=CASES)
def test_the_imports_that_run_as_a_module_loads(source, names):
    assert set(imported_names(source.encode(), "top.sub")) == names
