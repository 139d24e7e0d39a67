"""A plugin for pytest in WebAssembly. It skips a test at its first use of what is not there."""

import subprocess
import sys
import types

import pytest


class _Absent(types.ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("affinity", "Image"):  # Modules, which tests import as they load.
            return self
        pytest.skip(f"{self.__name__} has no wheel for WebAssembly")


sys.modules.update({name: _Absent(name) for name in ("shapely", "PIL")})


@pytest.fixture(autouse=True)
def _no_processes(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.skip("there are no processes"))
