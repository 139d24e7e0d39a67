# What `ecs-dino build` gives PyInstaller. The hook does the rest.
import glob
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

settings = json.loads(Path(SPECPATH, "settings.json").read_bytes())
analysis = Analysis(
    [settings["script"]],
    datas=[(glob.escape(file), folder) for file, folder in settings["files"]],
    hiddenimports=["ecs_dino", *settings["modules"]],
    hooksconfig={"ecs_dino": {"libraries": settings["libraries"]}},
    # Libraries name these, but a game does not reach them. readline is also under the GPL.
    excludes=[
        *("numba", "llvmlite", "hypothesis", "mypy", "pydoc_data", "readline"),
        *("PIL._avif", "PIL.ImageQt", "PIL.ImageTk"),
    ],
)
# A save may not name a library's classes, and a built game has no site-packages to tell them by.
installed = [name for name, file, _ in analysis.pure if "-packages" in (file or "")]
listing = Path(SPECPATH, "ecs-dino-libraries.txt")
listing.write_text("\n".join(sorted({name.partition(".")[0] for name in installed})), "utf-8")
analysis.datas.append((listing.name, str(listing), "DATA"))
if sys.platform == "linux":
    # The player's graphics driver needs the player's own, which may be newer.
    system = "libstdc++.so", "libgcc_s.so", "libGL", "libEGL", "libX", "libxcb.so", "libfontconfig.so"
    system += "libbsd.so", "libmd.so"  # Only X uses these.
    system += ("libmvec.so",)  # Part of the C library, which it has to match.
    analysis.binaries = [each for each in analysis.binaries if not each[0].startswith(system)]
    # A wheel's libraries find each other without these links, which not every unzip restores.
    for name in ("binaries", "datas"):
        setattr(analysis, name, [each for each in getattr(analysis, name) if each[2] != "SYMLINK"])
# Where each file came from, for the licences.
tables = analysis.binaries, analysis.datas, analysis.pure, analysis.scripts
sources = [[each[1] for each in table if each[1] and each[2] != "SYMLINK"] for table in tables]
Path(SPECPATH, "sources.json").write_text(json.dumps([sum(sources, []), sources[0]]), "ascii")
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="game",
    icon=settings["icon"] if os.name == "nt" else None,
    console=os.name != "nt",
)
COLLECT(program, analysis.binaries, analysis.datas, name="game")
if sys.platform == "linux" and shutil.which("strip"):
    # These hold 40 MB of symbols. Stripping can break the libraries in a wheel's `.libs` folder.
    contents = Path(DISTPATH, "game", "_internal")
    folders = "**/lib-dynload", "numpy/random", "PIL", "backports/zstd", "_soundfile_data"
    folders += "bidi", "uharfbuzz", "unicode_segmentation_rs"
    files = [file for folder in folders for file in contents.glob(f"{folder}/*.so")]
    subprocess.run(["strip", *contents.glob("libpython*"), *files], check=False)
