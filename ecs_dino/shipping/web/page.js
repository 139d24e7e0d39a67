// Loads the game, and runs its frames. window_web.py is the other half.
import {listen, readGamepads, report, takeEvents} from "./input.js";
import {loadPyodide} from "./pyodide.js";
import createPyodideModule from "./pyodide.asm.js";
import {startPython} from "./python.js";
import {decode, startSound, stopSound} from "./sound.js";

const find = selector => document.querySelector(selector);
const canvas = find("#game"), cover = find("main"), bar = find("progress");
const DOWNLOAD_SHARE = 0.8;  // Of the bar.
let hasEnded = false;

function end(message) {
  if (hasEnded) return;
  hasEnded = true;
  stopSound();
  find("#message").textContent = message;
  bar.hidden = true;
  cover.hidden = find("#again").hidden = false;
}

function fail(error) {
  console.error(error);
  end(error?.message ?? String(error));
}

async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`Cannot load ${name}: the server says ${response.status}.`);
  return response;
}

// One gzip stream, since a host may not compress: a line of JSON, and then the files that it lists.
async function download(name) {
  const {version, size} = document.body.dataset;
  const counter = new TransformStream({
    transform(chunk, out) {
      bar.value += DOWNLOAD_SHARE * chunk.length / size;
      out.enqueue(chunk);
    },
  });
  const {body} = await fetched(`${name}?${version}`);
  const stream = body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf("\n".charCodeAt()) + 1;
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  const files = head.files.map(([path, length]) => [path, bytes.subarray(at, at += length)]);
  return {...head, files: new Map(files)};
}

const urlOf = (bytes, type) => URL.createObjectURL(new Blob([bytes], {type}));

// A tab stores its whole copy of the folder, so a second would delete what the first has saved.
async function waitForOtherTabs(home) {
  const say = text => find("#message").textContent = text;
  const notice = setTimeout(say, 500, "This game is open in another tab, and starts once that closes.");
  await new Promise(done => {
    const held = navigator.locks?.request(home, () => new Promise(() => done()));
    (held ?? Promise.reject()).catch(done);  // There are none without https.
  });
  clearTimeout(notice);
  if (!hasEnded) say("");
}

// Games on one host share its storage, so the folder has the game's name.
async function keepHome({FS}, home) {
  await waitForOtherTabs(home);
  FS.mount(FS.filesystems.IDBFS, {autoPersist: true}, home);
  const error = await new Promise(done => FS.syncfs(true, done)).catch(refusal => refusal);
  if (error) {
    console.warn("This browser stores nothing for the page, so saves last until it closes.", error);
    FS.unmount(home);
  }
  FS.chdir(home);
}

function setFullscreen(isWanted) {
  if (isWanted === Boolean(document.fullscreenElement)) return;
  const asked = isWanted ? document.documentElement.requestFullscreen?.() : document.exitFullscreen();
  (asked ?? Promise.reject()).catch(() => report("fullscreen", !isWanted));
}

function play(frame) {
  let seconds = 0;

  function runFrame() {
    const width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
    const height = Math.max(Math.round(canvas.clientHeight * devicePixelRatio), 1);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    if (frame(JSON.stringify([seconds, width, height, takeEvents(), readGamepads()]))) {
      cover.hidden = true;
    } else end("");
  }

  listen(canvas);
  find("#fullscreen").hidden = !document.fullscreenEnabled;
  // A hidden tab gets no frames, and may never get another. So the game hears of that at once.
  document.addEventListener("visibilitychange", () => document.hidden && !hasEnded && runFrame());
  requestAnimationFrame(function next(milliseconds) {
    if (hasEnded) return;
    seconds = milliseconds / 1000;
    runFrame();
    requestAnimationFrame(next);
  });
}

async function start() {
  const runtime = await download("python.data");
  const downloading = download("game.data"), decoded = new Map();  // While Python starts.
  const env = {HOME: `/player/${runtime.name}`};
  const recording = new URLSearchParams(location.search).get("replay");
  if (recording) env.ECS_DINO_REPLAY = "/tmp/recording";
  const decoding = downloading.then(({files, sounds}) => Promise.all(
    Object.entries(sounds).map(async ([path, facts]) => {
      decoded.set(path, await decode(path, facts, files.get(path)));
    }),
  ));
  const python = await startPython(loadPyodide, {
    env,
    createPyodideModule,
    indexURL: urlOf(runtime.files.get("wasm"), "application/wasm") + "#",  // Pyodide adds a name.
    stdLibURL: urlOf(runtime.files.get("stdlib")),
  }, {
    play,
    stopSound,
    sound: path => decoded.get(path),
    startSound: (rate, more) => startSound(rate, more, fail),
    show(title, isFullscreen) {
      document.title = title;
      setFullscreen(isFullscreen);
    },
  });
  const {script, files} = await downloading;
  if (recording) {
    const response = await fetched(`./${encodeURIComponent(recording)}`);  // Only from this folder.
    files.set(env.ECS_DINO_REPLAY, new Uint8Array(await response.arrayBuffer()));
  }
  for (const [path, bytes] of files) {
    python.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    python.FS.writeFile(path, bytes, {canOwn: true});
  }
  await Promise.all([decoding, keepHome(python, env.HOME)]);
  bar.value = (1 + DOWNLOAD_SHARE) / 2;
  await new Promise(done => setTimeout(done, 20));  // For the bar to be drawn.
  const ending = python.pyimport("ecs_dino.app.page").start(script);
  if (ending !== undefined) end(ending);
}

addEventListener("error", event => fail(event.error ?? event.message));
canvas.addEventListener("webglcontextlost", () => end("The browser has taken away WebGL."));
document.addEventListener("fullscreenchange", () => {
  report("fullscreen", Boolean(document.fullscreenElement));
});
find("#fullscreen").onclick = () => setFullscreen(!document.fullscreenElement);
find("#fullscreen").onmousedown = event => event.preventDefault();  // The canvas keeps the keys.
find("#again").onclick = () => location.reload();
start().catch(fail);
