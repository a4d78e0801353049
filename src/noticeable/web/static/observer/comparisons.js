// The ways in which an observer gets to see the original. A comparison lasts for one look at one trial.

// Longer than a double press takes, and shorter than a look at the pictures.
export const SHORTEST_LOOK_MS = 400;
// A tap shorter than a frame would count as a look at the original without showing it.
const SHORTEST_GLANCE_MS = 100;
const WARNING_SECONDS = 5;

/** No original at all, and the base of the others. */
export class Still {
  /** Words to put before the question. */
  lead;
  /** Looks at the original that an answer needs. */
  fewestToggles = 0;

  /** `host` has the `holds`, and is told `changed()` and `expired()`. */
  constructor(host) {
    this.host = host;
  }

  /** Called in the frame that first draws the pictures. */
  start() {}

  /** Called before the layers are read. */
  update() {}

  /** "encode", "original", or null for a blank. */
  layerOf(_pane) {
    return "encode";
  }

  /** How much longer the observer must look, given the time that the least seen encode has had. */
  unseenMs(seenMs) {
    return SHORTEST_LOOK_MS - seenMs;
  }

  stop() {}

  get telemetry() {
    return {};
  }
}

/** Each picture gives way to the original while it is held. */
export class Holding extends Still {
  layerOf(pane) {
    return this.host.holds.has(pane) ? "original" : "encode";
  }
}

/** All pictures give way together, and no more often than allowed. A hold that comes too soon waits. */
export class Toggling extends Still {
  #gapMs;
  #showsOriginal = false;
  #calledUpAt = Number.NEGATIVE_INFINITY;
  #waiting;

  constructor(host, { toggles_per_second }) {
    super(host);
    this.#gapMs = 1000 / toggles_per_second;
  }

  update() {
    clearTimeout(this.#waiting);
    const held = this.host.holds.any;
    if (held === this.#showsOriginal) return;
    const wait = this.#calledUpAt + (held ? this.#gapMs : SHORTEST_GLANCE_MS) - performance.now();
    if (wait > 0) {
      this.#waiting = setTimeout(this.host.changed, wait + 1);
      return;
    }
    this.#showsOriginal = held;
    if (held) this.#calledUpAt = performance.now();
  }

  layerOf() {
    return this.#showsOriginal ? "original" : "encode";
  }
}

/** Toggling as JPEG AIC-3's plain triplets have it: required, and against the clock. */
export class TimedToggling extends Toggling {
  #seconds;
  #timers = [];

  constructor(host, rules) {
    super(host, rules);
    this.fewestToggles = rules.fewest_toggles;
    this.#seconds = rules.plain_seconds;
  }

  start() {
    const warn = () => {
      this.lead = "Answer now";
      this.host.changed();
    };
    const warnAfter = Math.max(this.#seconds - WARNING_SECONDS, this.#seconds / 2);
    this.#timers = [setTimeout(warn, 1000 * warnAfter), setTimeout(this.host.expired, 1000 * this.#seconds)];
  }

  stop() {
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
