import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecs_dino.files import write_atomically


@pytest.mark.parametrize("names", ["ab", "abcde", "aaa"])
def test_threads_that_write_at_once_each_write_their_own_content(names, tmp_path, monkeypatch):
    # Each has written its temporary file before any puts its own in place.
    together = threading.Barrier(len(names), timeout=20)
    monkeypatch.setattr("os.fsync", lambda _: together.wait())
    contents = [name * 1000 * (place + 1) for place, name in enumerate(names)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(write_atomically, [tmp_path / name for name in names], contents))
    assert set(os.listdir(tmp_path)) == set(names)
    for name in names:
        assert (tmp_path / name).read_text() in [each for each in contents if each[0] == name]


def refuse(monkeypatch, times, winerror):
    """Make os.replace fail as on Windows, and return the list of the waits that follow."""
    waits, replace = [], os.replace

    def busy(source, target):
        if len(waits) >= times:
            return replace(source, target)
        error = PermissionError(13, "Access is denied")
        error.winerror = winerror
        raise error

    monkeypatch.setattr("os.replace", busy)
    monkeypatch.setattr("time.sleep", waits.append)
    return waits


@pytest.mark.parametrize(("times", "winerror"), [(1, 5), (6, 32)])
def test_a_file_that_windows_has_open_is_waited_for(times, winerror, tmp_path, monkeypatch):
    waits = refuse(monkeypatch, times, winerror)
    write_atomically(tmp_path / "slot", "new")
    assert ((tmp_path / "slot").read_text(), len(waits)) == ("new", times)


@pytest.mark.parametrize(("winerror", "seconds"), [(5, 1), (None, 0)])
def test_a_lasting_refusal_is_raised_and_loses_nothing(winerror, seconds, tmp_path, monkeypatch):
    (tmp_path / "slot").write_text("old")
    waits = refuse(monkeypatch, 1000, winerror)
    with pytest.raises(PermissionError):
        write_atomically(tmp_path / "slot", "new")
    assert sum(waits) == pytest.approx(seconds)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"slot": "old"}
