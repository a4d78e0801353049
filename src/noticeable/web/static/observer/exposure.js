// How long each of several things has been on screen during one trial.

export class Exposure {
  #totals = new Map();
  #showing = [];
  #since = 0;

  /** From now on, time counts for these names and no others. */
  switchTo(names) {
    for (const name of this.#showing) this.#totals.set(name, this.milliseconds(name));
    this.#showing = names;
    this.#since = performance.now();
  }

  isShowing(name) {
    return this.#showing.includes(name);
  }

  milliseconds(name) {
    return (this.#totals.get(name) ?? 0) + (this.isShowing(name) ? performance.now() - this.#since : 0);
  }
}
