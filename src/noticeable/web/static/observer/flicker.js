// JPEG AIC-3's boosted triplets: both sides alternate with the original, in step with the screen's frames.

import { SHORTEST_LOOK_MS, Still } from "./comparisons.js";
import { eachFrame, framePeriodMs } from "./frames.js";

// 100 ms is 7.5 frames at 75 Hz. Without this, noise in the measured rate would choose between 7 and 8.
const ROUNDING_BIAS = 0.05;
// New images reach the screen some frames late, unknown to the page. That would cut the first phase short.
const LEAD_IN_MS = 200;

export class Flicker extends Still {
  #rules;
  #layer = "original";
  #isLeadingIn = true;
  #phases = [];
  #stopped = false;
  // A swap is timed by the frame after it, which a browser that is slow to draw the swap puts off.
  #awaitsDrawing = true;
  #firstDrawnAt;
  #drawnAt;

  constructor(host, rules) {
    super(host);
    this.#rules = rules;
  }

  start() {
    eachFrame((now) => {
      if (!this.#stopped) this.#advance(now);
      return !this.#stopped;
    });
  }

  layerOf() {
    return this.#layer;
  }

  /** Nothing but a swap changes this, so there is no time to wait for. */
  unseenMs() {
    const seen = this.#phases.length >= 2 && this.#drawnAt - this.#firstDrawnAt >= SHORTEST_LOOK_MS;
    return seen || this.#layer === null ? 0 : Number.POSITIVE_INFINITY;
  }

  stop() {
    this.#stopped = true;
    this.#layer = null;
  }

  get telemetry() {
    return { phases_ms: this.#phases.map((length) => Math.round(10 * length) / 10), toggles: undefined };
  }

  #advance(now) {
    if (this.#awaitsDrawing) {
      if (this.#firstDrawnAt !== undefined) this.#phases.push(now - this.#drawnAt);
      else if (!this.#isLeadingIn) this.#firstDrawnAt = now;
      this.#drawnAt = now;
      this.#awaitsDrawing = false;
    }
    const { flicker_ms, flicker_seconds, blank_seconds } = this.#rules;
    const period = framePeriodMs();
    // By the clock, so that a dropped frame within a phase does not lengthen it.
    const shownMs = now - this.#drawnAt + period;
    const hasLasted = (milliseconds) => shownMs >= milliseconds - period / 2;
    if (this.#isLeadingIn) {
      this.#isLeadingIn = !hasLasted(LEAD_IN_MS);
      if (!this.#isLeadingIn) this.#swap(false);
    } else if (this.#layer === null) {
      if (hasLasted(1000 * blank_seconds)) this.host.expired();
    } else if (hasLasted(period * Math.round(flicker_ms / period + ROUNDING_BIAS))) {
      const leftMs = 1000 * flicker_seconds - (this.#drawnAt - this.#firstDrawnAt + shownMs);
      this.#swap(leftMs < flicker_ms / 2);
    }
  }

  #swap(isOver) {
    const other = this.#layer === "encode" ? "original" : "encode";
    this.#layer = isOver ? null : other;
    if (isOver) this.lead = "Answer now";
    this.#awaitsDrawing = true;
    this.host.changed();
  }
}
