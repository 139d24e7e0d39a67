// Gathers what the player does, for window_web.py to take once a frame.

const PIXELS_PER_CLICK = 100, LINES_PER_CLICK = 3;  // Of a mouse's wheel.
let events = [], isAway = false;

export const report = (...event) => events.push(event);

function setAway(isNow) {
  if (isNow && !isAway) report("blur");
  isAway = isNow;
}

export function listen(canvas) {
  function onKey(event) {
    const isDown = event.type === "keydown";
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    const isCharacter = [...event.key].length === 1;
    // A Mac does not say when a key goes up under Cmd.
    if (!(isDown && event.metaKey)) report("key", isDown, event.code, event.key, event.shiftKey);
    if (isDown && isCharacter && !isShortcut) report("text", event.key);
    // Space and the arrows would scroll the page around the game's frame.
    if (event.key !== "F12" && !(isShortcut && isCharacter && event.key !== " ")) {
      event.preventDefault();
    }
  }

  function onPointer(event) {
    if (!event.isPrimary) return;
    if (event.type === "pointerdown") {
      canvas.focus();
      canvas.setPointerCapture(event.pointerId);
    }
    const x = event.clientX / canvas.clientWidth, y = event.clientY / canvas.clientHeight;
    report("pointer", x, y, event.type === "pointercancel" ? 0 : event.buttons);
  }

  function onWheel(event) {
    report("wheel", -event.deltaY / (event.deltaMode ? LINES_PER_CLICK : PIXELS_PER_CLICK));
    event.preventDefault();
  }

  for (const type of ["keydown", "keyup"]) canvas.addEventListener(type, onKey);
  for (const type of ["down", "move", "up", "cancel"]) {
    canvas.addEventListener(`pointer${type}`, onPointer);
  }
  canvas.addEventListener("wheel", onWheel, {passive: false});
  canvas.addEventListener("contextmenu", event => event.preventDefault());
  addEventListener("blur", () => setAway(true));
  addEventListener("focus", () => setAway(false));
  document.addEventListener("visibilitychange", () => setAway(document.hidden));
  canvas.focus();
}

export function takeEvents() {
  const taken = events;
  events = [];
  return taken;
}

export function readGamepads() {
  let pads = [];
  try {
    pads = navigator.getGamepads().filter(pad => pad?.mapping === "standard");
  } catch {}  // A frame may be denied them, and so is a page that is not served over https.
  return Object.fromEntries(pads.map(pad => [pad.index, [pad.buttons.map(b => b.value), pad.axes]]));
}
