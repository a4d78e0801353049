// This tab's session: which one it is, what can be undone, and when a break is due.

import { getTrial, Refusal, startSession } from "./api.js";
import { Stored } from "./storage.js";

const MINUTE_MS = 60_000;
// This long without an answer is a break, whether or not the observer said so.
const REST_MS = 5 * MINUTE_MS;
// After this long the room and the seat may have changed, so the viewing conditions are asked again.
const EXPIRY_MS = 120 * MINUTE_MS;

export class Sitting {
  #stored = new Stored("sessionStorage", "sitting", {});
  #breakAfterMs;

  constructor(breakAfterMinutes) {
    this.#breakAfterMs = breakAfterMinutes * MINUTE_MS;
  }

  get session() {
    return this.#stored.value.session;
  }

  /** The id of the answered trial that undo would ask again, if there is one. */
  get undoable() {
    return this.#stored.value.undoable;
  }

  set undoable(trial) {
    this.#update({ undoable: trial });
  }

  get hasExpired() {
    return Date.now() - this.#stored.value.activeAt > EXPIRY_MS;
  }

  get needsBreak() {
    const { activeAt, restedAt } = this.#stored.value;
    return activeAt - restedAt >= this.#breakAfterMs;
  }

  async canResume() {
    if (!this.session || this.hasExpired) return false;
    try {
      await getTrial(this.session);
      return true;
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) return false;
      throw error;
    }
  }

  async begin(viewing) {
    const { session } = await startSession(viewing);
    this.#update({ session, undoable: undefined });
    this.noteRest();
  }

  noteAnswer() {
    if (this.hasExpired) return;
    if (Date.now() - this.#stored.value.activeAt > REST_MS) this.noteRest();
    else this.#update({ activeAt: Date.now() });
  }

  noteRest() {
    this.#update({ activeAt: Date.now(), restedAt: Date.now() });
  }

  #update(changes) {
    this.#stored.value = { ...this.#stored.value, ...changes };
  }
}
