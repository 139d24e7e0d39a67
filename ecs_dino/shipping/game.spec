# What `ecs-dino build` gives PyInstaller. The hook does the rest.
import glob
import json
import os
import sys
from pathlib import Path

settings = json.loads(Path(SPECPATH, "settings.json").read_bytes())
analysis = Analysis(
    [settings["script"]],
    datas=[(glob.escape(file), folder) for file, folder in settings["files"]],
    hiddenimports=["ecs_dino"],
    hooksconfig={"ecs_dino": {"libraries": settings["libraries"]}},
    # Libraries name these, but a game does not reach them. They would add 20 MB.
    excludes=["numba", "llvmlite", "PIL._avif", "PIL.ImageQt", "PIL.ImageTk", "pygments"],
)
if sys.platform == "linux":
    # The player's graphics driver needs the player's own, which may be newer.
    system = "libstdc++.so", "libgcc_s.so", "libGL", "libEGL", "libX", "libxcb.so", "libfontconfig.so"
    analysis.binaries = [each for each in analysis.binaries if not each[0].startswith(system)]
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="game",
    icon=settings["icon"] if os.name == "nt" else None,
    console=os.name != "nt",
)
COLLECT(program, analysis.binaries, analysis.datas, name="game")
