// node headless.js JOB.json: runs some Python in WebAssembly, with no browser.
import {readFileSync} from "node:fs";
import {pathToFileURL} from "node:url";
import {soundOf, startPython} from "./python.js";

// node would first print the line that threw, which in Pyodide is a megabyte long.
process.on("uncaughtException", error => {
  console.error(error.type ? error.message : error.stack ?? error);  // Python's has its traceback.
  process.exit(1);
});

const {runtime, mounts, env, sounds, code} = JSON.parse(readFileSync(process.argv[2], "utf8"));
const {loadPyodide} = await import(pathToFileURL(`${runtime}/pyodide.mjs`));

function sound(path) {
  const silence = new Float32Array(sounds[path]?.frames ?? 0);
  return sounds[path] && soundOf(sounds[path], () => silence);
}

const python = await startPython(loadPyodide, {indexURL: runtime, env}, {sound});
for (const [inside, root] of Object.entries(mounts)) {
  python.FS.mkdirTree(inside);
  python.FS.mount(python.FS.filesystems.NODEFS, {root}, inside);
}
python.runPython(code);
