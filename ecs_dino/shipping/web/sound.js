// Decodes a game's sound files, and plays what its mixer gives.
import {soundOf} from "./python.js";

const AHEAD = 0.09;  // Seconds that are mixed ahead. Longer lags; shorter crackles in a slow frame.
const LOWEST_RATE = 8000;  // That every browser decodes to.
const PRESSES = ["keydown", "pointerup"];
let stop = () => {};

export async function decode(path, facts, bytes) {
  const rate = Math.max(facts.rate, LOWEST_RATE), scaled = n => Math.round(n * rate / facts.rate);
  const buffer = await new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes.slice().buffer)
    .catch(() => Promise.reject(new Error(`This browser cannot decode the sound ${path}.`)));
  const loop = {loopStart: scaled(facts.loopStart), loopEnd: scaled(facts.loopEnd)};
  const form = {rate, frames: buffer.length, channels: buffer.numberOfChannels, ...loop};
  return soundOf(form, n => buffer.getChannelData(n));
}

// `more(frames)` gives the bytes of that many left levels, and then of the right ones.
export function startSound(rate, more, onError) {
  let context, next = 0;  // In frames, so that the pieces meet exactly.

  function feed() {
    if (context?.state !== "running") return;
    const now = Math.ceil(context.currentTime * rate);
    if (next < now) next = now + rate / 100;
    const frames = Math.round(now + AHEAD * rate - next);
    if (frames < rate / 100) return;
    const bytes = more(frames), levels = new Float32Array(bytes.toJs().buffer);
    bytes.destroy();
    const buffer = context.createBuffer(2, frames, rate);
    for (const side of [0, 1]) buffer.copyToChannel(levels.subarray(side * frames), side);
    const source = new AudioBufferSourceNode(context, {buffer});
    source.connect(context.destination);
    source.start(next / rate);
    next += frames;
  }

  // A browser lets a page make sound only once the player has pressed something.
  const wake = () => (context ??= new AudioContext({sampleRate: rate})).resume();
  const ending = new AbortController(), options = {signal: ending.signal};
  for (const type of PRESSES) addEventListener(type, wake, options);
  document.addEventListener(
    "visibilitychange", () => document.hidden ? context?.suspend() : context?.resume(), options,
  );
  const timer = setInterval(() => { try { feed(); } catch (error) { onError(error); } }, 10);
  stop = () => {
    clearInterval(timer);
    ending.abort();
    context?.close();
    context = null;
  };
}

export const stopSound = () => stop();
