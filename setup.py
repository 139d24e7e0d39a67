"""pyproject.toml has all else. Without a C compiler, pip goes on without this module."""

import os

from setuptools import Extension, setup

cells = Extension(
    "ecs_dino.ecs._cells", ["ecs_dino/ecs/_cells.c"], optional=True, py_limited_api=True
)
# The wheel for all platforms has none, and ecs_dino.shipping.wheels adds it to the others.
setup(ext_modules=[] if os.environ.get("ECS_DINO_PURE_WHEEL") else [cells])
