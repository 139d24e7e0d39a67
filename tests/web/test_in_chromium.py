"""Built games, played with real events."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import soundfile
from browser import chromium, served, started
from made_fonts import BARS, made_font
from scripts import python, without_display

from ecs_dino.files.recording import Recording
from ecs_dino.shipping import build

pytestmark = pytest.mark.web
NAME = '<b>Zoë\'s & $name "game"'
# Keeps what the page gives Web Audio, and lets a test plug in gamepads.
SPIES = """
window.heard = [], window.pads = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  heard.push([when, ...[0, 1].map(side => [...this.buffer.getChannelData(side)])]);
  start.call(this, when);
};
navigator.getGamepads = () => pads;
"""


@pytest.fixture
def browser():
    with chromium() as opened:
        yield opened


def test_the_scaffolded_game_keeps_its_best_score_in_a_frame_under_any_path(browser, tmp_path):
    python("-m", "ecs_dino", "new", "coins", cwd=tmp_path)
    python("-m", "ecs_dino", "build", "coins/game.py", "--web", "--zip", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "dist" / "web.zip") as archive:
        archive.extractall(tmp_path / "host" / "a b" / "c")
        assert sum(each.compress_size for each in archive.infolist()) < 15e6
    frame = '<link rel=icon href="data:,"><iframe src="a%20b/c/index.html" width=640 height=360>'
    (tmp_path / "host" / "index.html").write_text(frame)
    with served(tmp_path / "host") as host:
        page, asked = browser.new_page(), []
        page.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))
        page.goto(host)
        game = page.frames[1]
        assert started(game) is None
        assert game.title() == "Coins (best: 0)"
        page.mouse.click(300, 200)
        page.keyboard.down("ArrowRight")
        for _ in range(300):  # There are two coins on the floor.
            page.wait_for_timeout(200)
            if '"best": 2' in game.evaluate(STORED):
                break
        page.reload()
        game = page.frames[1]
        assert started(game) is None
        assert game.title() == "Coins (best: 2)"
    assert all(url.startswith(host) for url in asked)


STORED = """async () => {
  const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
  const store = await done(indexedDB.open("/player/game"));
  const files = await done(store.transaction("FILE_DATA").objectStore("FILE_DATA").getAll());
  store.close();
  return files.map(file => new TextDecoder().decode(file.contents)).join();
}"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    home = tmp_path_factory.mktemp("probe")
    shutil.copy(Path(__file__).with_name("probe.py"), home)
    PIL.Image.new("RGB", (40, 40), "red").save(home / "red.jpg", quality=100)
    made_font(home / "arabic.ttf", BARS | {"\u0628": BARS["a"]})
    tone = np.sin(2 * np.pi * np.arange(44_100) / 44_100 * np.array([[441], [1000]])).T
    soundfile.write(home / "left.wav", tone * (0.5, 0), 44_100, subtype="DOUBLE")
    soundfile.write(home / "right.ogg", tone * (0, 0.25), 44_100)
    said = []
    build(home / "probe.py", home / "out", name=NAME, web=True, report=said.append)
    assert not [line for line in said if line.startswith("Warning")]
    with served(home / "out") as host:
        yield home, host


class Played:
    def __init__(self, browser, url):
        context = browser.new_context(viewport={"width": 640, "height": 480}, has_touch=True)
        self.page = context.new_page()
        self.said = []
        self.page.on("console", self._hear)
        self.page.add_init_script(SPIES)
        self.page.goto(url)
        self.ending = started(self.page)

    def _hear(self, message):
        if message.type == "log":
            self.said.append(json.loads(message.text))

    def wait_for(self, *start):
        """The first such line since the last wait."""
        for _ in range(600):
            for n, line in enumerate(self.said):
                if line[: len(start)] == list(start):
                    del self.said[: n + 1]
                    return line[len(start) :]
            self.page.wait_for_timeout(50)
        pytest.fail(f"{start} is not in {self.said}. {self.page.text_content('#message')}")


def test_a_page_passes_on_all_input_and_draws_plays_saves_and_fails_in_plain_sight(browser, probe):
    page = (game := Played(browser, probe[1])).page
    assert game.ending is None
    assert (page.text_content("h1"), page.title()) == (NAME, "Probe </title>")
    on_desktop = python("probe.py", cwd=probe[0], env=without_display(ECS_DINO_HEADLESS_STEPS="3"))
    for line in map(json.loads, on_desktop.stdout.splitlines()):
        assert game.wait_for(line[0]) == line[1:]

    # 160 by 90 is enlarged 4 times, with 60 px above and below.
    shot = PIL.Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    seen = [shot.getpixel(at) for at in ((80, 50), (80, 230), (80, 250), (560, 140))]
    assert np.allclose(seen, [(0, 0, 0), (0, 0, 128), (0, 255, 0), (255, 0, 0)], atol=2)
    assert page.evaluate("heard") == []

    page.mouse.click(160, 100, button="right")
    assert game.wait_for("pressed", "mouse_right") == [[40, 80]]
    page.touchscreen.tap(480, 380)
    assert game.wait_for("pressed", "mouse_left") == [[120, 10]]
    page.mouse.wheel(0, -200)
    assert game.wait_for("typed", "") == [2]
    for key, name, text in (("Shift+KeyQ", "q", "Q"), ("Backspace", "backspace", "\b")):
        page.keyboard.press(key)
        game.wait_for("pressed", name)
        game.wait_for("typed", text)
    pad = {"index": 2, "mapping": "standard", "buttons": [{"value": 0}, {"value": 1}]}
    pedals = {"index": 0, "mapping": "", "buttons": [], "axes": [1, 1]}
    page.evaluate("more => pads.push(...more)", [pedals, pad | {"axes": [-1, 0]}])
    game.wait_for("pressed", "pad_b")
    game.wait_for("pressed", "stick_left")
    page.keyboard.press("Escape")
    game.wait_for("pressed", "escape")
    page.keyboard.press("F11")
    page.wait_for_function("document.fullscreenElement")
    page.keyboard.press("F11")
    page.wait_for_function("!document.fullscreenElement")

    page.keyboard.press("F1")
    game.wait_for("pressed", "f1")
    page.wait_for_timeout(200)
    page.evaluate("heard.length = 0")
    page.wait_for_function("heard.reduce((sum, each) => sum + each[1].length, 0) > 24000")
    heard = page.evaluate("heard")
    for side, hertz, peak in ((1, 441, 0.5), (2, 1000, 0.25)):
        levels = np.concatenate([each[side] for each in heard])[:24_000]
        assert abs(2 * np.abs(np.fft.rfft(levels)).argmax() - hertz) <= 2
        assert levels.std() == pytest.approx(peak / 2**0.5, rel=0.1)

    page.keyboard.press("F5")
    game.wait_for("pressed", "f5")
    page.keyboard.press("F4")
    page.click("#again")  # It shows once the game has ended, and reloads the page.
    game.wait_for("burnt")
    page.keyboard.press("F9")
    assert game.wait_for("loaded") == ["kept", [160, 90]]
    page.keyboard.press("F2")
    page.wait_for_selector("#again")
    assert "ValueError: <img src=x onerror=alert(1)> & more" in page.text_content("#message")
    assert not page.query_selector("img, b")


def test_a_hidden_tab_tells_the_game_once_and_at_once_and_a_second_tab_waits(browser, probe):
    game = Played(browser, probe[1])
    game.page.evaluate("""() => {
      window.requestAnimationFrame = () => {};
      return new Promise(done => setTimeout(done, 500));
    }""")
    game.page.evaluate("""() => {
      Object.defineProperty(document, "hidden", {value: true});
      dispatchEvent(new Event("blur"));
      document.dispatchEvent(new Event("visibilitychange"));
    }""")
    game.wait_for("left")
    (second := game.page.context.new_page()).goto(probe[1])
    second.wait_for_selector("text=open in another tab", timeout=120_000)
    assert game.said == []
    game.page.close()
    assert started(second) is None


def test_a_desktops_recording_plays_to_the_same_hash_and_another_games_does_not(browser, probe):
    home, host = probe
    play = """
import runpy
from ecs_dino.app import App
def run(app):
    for name in ("a", "space", "mouse_left"):
        app.world.input.press(name)
        app.step(40)
    app._taping.end_run()
    print(app.world.state_hash())
App.run = run
runpy.run_path("probe.py", run_name="__main__")
"""
    env = without_display(ECS_DINO_RECORD=str(file := home / "out" / "good.rec"))
    last_hash = python("-c", play, cwd=home, env=env).stdout.split()[-1]
    ending = Played(browser, f"{host}/?replay=good.rec").ending
    assert ending == f"120 steps played as they were recorded. {last_hash}"
    (other := Recording.read(file)).last_hash = "0" * len(last_hash)
    other.write(file.with_name("bad.rec"))
    assert "first differs" in Played(browser, f"{host}/?replay=bad.rec").ending
