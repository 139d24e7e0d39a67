// Starts Python as a built game needs it, in a page and under node.

// `page` is what the engine imports as ecs_dino_page.
export async function startPython(loadPyodide, options, page) {
  // It lists no packages, since all that a game imports comes with it.
  const lockFileContents = {info: {abi_version: "2026_0"}, packages: {}};
  const python = await loadPyodide({...options, lockFileContents, packageBaseUrl: "/"});
  python.registerJsModule("ecs_dino_page", page);
  python.runPython("import sys; sys.frozen = True; sys.path.insert(0, '/game/site-packages')");
  return python;
}

// What decoding_web.py reads. `channel(n)` gives all the levels of one.
export function soundOf({rate, frames, channels, loopStart, loopEnd}, channel) {
  function read(first, most) {
    const count = Math.min(most, frames - first), levels = new Float32Array(channels * count);
    for (let n = 0; n < channels; n++) levels.set(channel(n).subarray(first, first + count), n * count);
    return levels;
  }
  return {rate, frames, channels, loopStart, loopEnd, read};
}
