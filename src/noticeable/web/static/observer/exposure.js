// How long each of several things has been on screen during one trial.

export class Exposure {
  #totals = new Map();
  #showing = [];
  #since = 0;

  /** From now on, time counts for these names and no others. */
  switchTo(names) {
    // One reading of the clock, so that no time falls between two spells.
    const now = performance.now();
    for (const name of this.#showing) this.#totals.set(name, this.milliseconds(name, now));
    this.#showing = names;
    this.#since = now;
  }

  isShowing(name) {
    return this.#showing.includes(name);
  }

  milliseconds(name, now = performance.now()) {
    return (this.#totals.get(name) ?? 0) + (this.isShowing(name) ? now - this.#since : 0);
  }
}
