"""Fetches Tiled maps that other people made into build/: python tests/public_maps.py

The packages that hold them are unpacked, and never installed.
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HOME = Path(__file__).resolve().parents[1] / "build" / "public-maps"
# Arcade's maps (MIT, with CC0 images by Kenney) were TMX up to 2.5, and are JSON since.
REQUIREMENTS = ["arcade==2.5.7", "arcade==3.3.3"]
FOLDERS = [HOME / requirement.replace("==", "-") for requirement in REQUIREMENTS]


def fetch(requirement: str, folder: Path) -> None:
    HOME.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        options = ["--no-deps", "--only-binary=:all:", "--dest", scratch]
        subprocess.run([*pip, *options, requirement], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            wanted = [name for name in wheel.namelist() if "_maps/" in name or "/images/" in name]
            wheel.extractall(scratch, wanted)
        Path(scratch, "arcade", "resources").rename(folder)


if __name__ == "__main__":
    for requirement, folder in zip(REQUIREMENTS, FOLDERS, strict=True):
        if not folder.is_dir():
            fetch(requirement, folder)
