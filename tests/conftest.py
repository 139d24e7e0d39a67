import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ecs_dino.assets.languages import languages
from ecs_dino.audio import mixer

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--builds", action="store_true", help="also run the tests that build a game")
    parser.addoption("--web", action="store_true", help="also those that need node and Chromium")


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: not item.get_closest_marker("slow"))  # Or one core would idle.
    for mark, reason in (("builds", "it builds a game"), ("web", "it needs node and Chromium")):
        for item in () if config.getoption(f"--{mark}") else items:
            if item.get_closest_marker(mark):
                item.add_marker(pytest.mark.skip(reason=f"{reason}; pass --{mark}"))


@pytest.fixture(scope="session", autouse=True)
def _no_real_data_folder(tmp_path_factory):
    """By the environment, so that it holds for subprocesses too."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def skip_unless_ci():
    """For what a bare machine may lack. CI installs it, so there a skip would hide a fault."""
    return pytest.fail if os.environ.get("ECS_DINO_NO_SKIPS") else pytest.skip


@pytest.fixture(params=["grid", "quadtree", "bsp"])
def broad_phase(request):
    return request.param


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test files beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared folder")
    return folder


@pytest.fixture(scope="session")
def gl(skip_unless_ci):
    """For tests that draw without a window."""
    from ctypes.util import find_library

    from ecs_dino.graphics import context

    if sys.platform != "linux":
        try:  # OpenGL comes with the system, but a server's may be 1.1.
            context.window()
        except context.DisplayError as error:
            skip_unless_ci(str(error))
    elif not (find_library("EGL") and find_library("GL")):
        skip_unless_ci("drawing needs libgl1 and libegl1")


@pytest.fixture
def display(gl, skip_unless_ci):
    """The environment for a subprocess with an X server of its own."""
    if sys.platform != "linux":
        pytest.skip("only on Linux can a test have a display of its own")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        skip_unless_ci("real windows need xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    command.append("-noreset")  # Or it refuses connections each time that its last client leaves.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


@pytest.fixture(autouse=True)
def _full_volume():
    yield
    mixer.volume = mixer.sound_volume = mixer.music_volume = 1.0


@pytest.fixture(autouse=True)
def _no_translations():
    yield
    languages.__init__()
