// Pressing, dragging and scrolling the pictures.

// A press on a picture that can pan waits this long, so that a drag does not flash the original.
const HOLD_DELAY_MS = 120;
const DRAG_THRESHOLD = 6;
const KEY_STEP = 48;
const WHEEL_LINE = 16;
// Wheel and key movements this close together count as one pan.
const SAME_PAN_MS = 300;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Gestures {
  /** How many times the pictures were moved. The owner resets it. */
  pans = 0;
  #display;
  #holds;
  #steppedAt = Number.NEGATIVE_INFINITY;

  constructor(display, controls) {
    this.#display = display;
    this.#holds = controls.holds;
    for (const pane of display.allPanes) {
      const frame = pane.slot.querySelector(".frame");
      frame.addEventListener("pointerdown", (event) => this.#press(event, frame, pane.name));
      frame.addEventListener("wheel", (event) => this.#scroll(event), { passive: true });
    }
    controls.onKey((event) => {
      if (!event.shiftKey || !ARROWS[event.key]) return;
      event.preventDefault();
      this.#step(ARROWS[event.key], KEY_STEP);
    });
  }

  #press(start, frame, paneName) {
    if (start.button !== 0) return;
    const pressed = new AbortController();
    const hold = () => this.#holds.press(start.pointerId, [paneName]);
    const holdTimer = this.#display.canPan ? setTimeout(hold, HOLD_DELAY_MS) : hold();
    const letGo = () => {
      clearTimeout(holdTimer);
      this.#holds.release(start.pointerId);
    };
    let previous = start;
    const drag = (event) => {
      const [x, y] = [previous.clientX - event.clientX, previous.clientY - event.clientY];
      if (previous === start) {
        if (!this.#display.canPan || Math.hypot(x, y) < DRAG_THRESHOLD) return;
        letGo();
        this.pans++;
      }
      this.#display.panBy(x, y);
      previous = event;
    };
    const end = () => {
      letGo();
      pressed.abort();
    };
    const listen = (target, type, listener) => {
      const ours = (event) => event.pointerId === start.pointerId && listener(event);
      target.addEventListener(type, ours, { signal: pressed.signal });
    };
    frame.setPointerCapture(start.pointerId);
    listen(frame, "pointermove", drag);
    listen(window, "pointerup", end);
    listen(window, "pointercancel", end);
    addEventListener("blur", end, { signal: pressed.signal });
  }

  #scroll({ ctrlKey, deltaX, deltaY, deltaMode }) {
    // With Ctrl, the wheel zooms the browser.
    if (!ctrlKey) this.#step([deltaX, deltaY], deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE);
  }

  #step([x, y], length) {
    if (!this.#display.canPan) return;
    if (performance.now() - this.#steppedAt > SAME_PAN_MS) this.pans++;
    this.#steppedAt = performance.now();
    this.#display.panBy(x * length, y * length);
  }
}
