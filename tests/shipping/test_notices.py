from pathlib import Path

import esper
import pytest

from ecs_dino.shipping.notices import write_notices


def test_only_what_is_packed_is_credited_and_what_has_no_text_is_named(tmp_path):
    stranger = tmp_path / "libstranger.so"
    missing = write_notices(tmp_path / "notices", [Path(esper.__file__), stranger], [stranger])
    text = (tmp_path / "notices").read_text("utf-8")
    assert missing == ["libstranger.so"]
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in text
    assert "Benjamin Moran" in text
    assert "Alex Holkner" not in text


def test_a_library_of_the_system_has_the_text_of_its_package(tmp_path):
    zlib = list(Path("/usr/lib").glob("*/libz.so.1"))
    if not (zlib and Path("/usr/share/doc/zlib1g/copyright").exists()):
        pytest.skip("this is not Debian or Ubuntu")
    assert write_notices(tmp_path / "notices", zlib, zlib) == []
    assert "Mark Adler" in (tmp_path / "notices").read_text("utf-8")
