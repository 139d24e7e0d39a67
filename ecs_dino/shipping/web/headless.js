// node headless.js JOB.json: runs some Python in WebAssembly, with no browser.
import {readFileSync} from "node:fs";
import {pathToFileURL} from "node:url";
import {soundOf, startPython} from "./python.js";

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
try {
  python.runPython(code);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
