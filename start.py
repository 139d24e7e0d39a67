"""Set up a virtual environment in .venv, then play or test.

python3 start.py play [options of `ecs-dino play`]
python3 start.py test [options of pytest]
"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED_FROM = "pyproject.toml", "setup.py", "ecs_dino/ecs/_cells.c"


def install(extras: str) -> None:
    """Install the project, unless that was done for these very files."""
    wanted = b"".join((ROOT / name).read_bytes() for name in INSTALLED_FROM)
    stamp = ENVIRONMENT / f"installed{extras}"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv; this happens once.", file=sys.stderr, flush=True)
    if not PYTHON.exists() or not list(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("pip could not install the project; its message is above.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  This is what an older Python runs first.
        sys.exit(f"ecs_dino needs Python 3.11 or later, not {sys.version.split()[0]}.")
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        sys.exit(
            "ecs_dino needs an Apple Silicon Mac and an arm64 Python: numba has no Intel build."
        )
    if arguments[:1] == ["test"]:
        install("[test]")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start hundreds of processes.
        # Once here, on all cores, and not in each of those.
        subprocess.check_call([str(PYTHON), "-c", "import ecs_dino; ecs_dino.precompile()"])
        pytest = [str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "worksteal"]
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT)
    if arguments[:1] == ["play"]:
        install("")
        # Bare `ecs-dino` falls back to the terminal where there is no display.
        return subprocess.call([str(PYTHON.with_name("ecs-dino")), *(arguments[1:] and arguments)])
    sys.exit(__doc__)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
