"""Drivers of each age, as Mesa can pretend to be."""

import os
import sys

import pytest
from scripts import ROOT, python, without_display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It takes Mesa.")
CRASH_LOG = ROOT / "ecs_dino/shipping/hooks/rthooks/ecs_dino_crash_log.py"
OPEN = "from ecs_dino.graphics import context; context.window()\n"


@pytest.fixture(params=["window", "no display"])
def env(request, gl):
    return request.getfixturevalue("display") if request.param == "window" else without_display()


def crash(code, folder, env):
    """What a built game prints, and what it logs."""
    code = f"import runpy; runpy.run_path({str(CRASH_LOG)!r})\n{code}"
    done = python("-c", code, cwd=folder, env=env | {"XDG_DATA_HOME": str(folder)}, code=1)
    return done.stderr, (folder / os.path.basename(sys.executable) / "crash.log").read_text()


def test_the_context_has_the_core_profile(env, tmp_path):
    code = """
from pyglet import gl
gl.glGetIntegerv(gl.GL_CONTEXT_PROFILE_MASK, mask := gl.GLint())
print(mask.value == gl.GL_CONTEXT_CORE_PROFILE_BIT)
"""
    assert python("-c", OPEN + code, cwd=tmp_path, env=env).stdout == "True\n"


@pytest.mark.parametrize(("version", "glsl"), [("2.1", "120"), ("3.1", "140"), ("3.2", "150")])
def test_an_old_driver_is_named_in_one_line_and_in_the_crash_log(env, tmp_path, version, glsl):
    old = {"MESA_GL_VERSION_OVERRIDE": version, "MESA_GLSL_VERSION_OVERRIDE": glsl}
    printed, logged = crash(OPEN, tmp_path, env | old)
    [line] = printed.splitlines()
    assert line.startswith("Drawing needs OpenGL 3.3")
    assert line.endswith("crash.log")
    assert all(f"has only {version}: update the graphics driver" in each for each in (line, logged))


def test_an_error_that_is_no_exception_is_logged_too(tmp_path):
    code = "class ShaderException(BaseException): ...\nraise ShaderException('no link')"
    printed, logged = crash(code, tmp_path, without_display())
    assert "has crashed" in printed
    assert "ShaderException: no link" in logged
