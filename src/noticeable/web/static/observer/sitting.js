// This tab's session: which and whose it is, whether it may flicker, what can be undone, and when a break is due.

import { getTrial, Refusal, startSession, stopFlicker } from "./api.js";
import { Stored } from "./storage.js";

const MINUTE_MS = 60_000;
// This long without an answer is a break, whether or not the observer said so.
const REST_MS = 5 * MINUTE_MS;
// After this long the room and the seat may have changed, so the viewing conditions are asked again.
const EXPIRY_MS = 120 * MINUTE_MS;

export class Sitting {
  #stored = new Stored("sessionStorage", "sitting", {});
  #breakAfterMs;
  #stopping;

  constructor(breakAfterMinutes) {
    this.#breakAfterMs = breakAfterMinutes * MINUTE_MS;
  }

  get session() {
    return this.#stored.value.session;
  }

  /** The token of a crowd member's personal link. */
  get link() {
    return this.#stored.value.link;
  }

  get flicker() {
    return this.#stored.value.flicker;
  }

  /** What sort of trial the observer last had explained. */
  get briefed() {
    return this.#stored.value.briefed;
  }

  set briefed(briefed) {
    this.#update({ briefed });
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

  belongsTo({ link, participant }) {
    if (link) return link === this.link;
    return participant !== undefined && participant === this.#stored.value.participant;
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

  async begin(arrival) {
    const { session, link } = await startSession(arrival);
    const { participant, flicker } = arrival;
    const briefed = link === this.link && !this.hasExpired ? this.briefed : undefined;
    this.#stored.value = { session, link, participant, flicker, briefed };
    this.#stopping = undefined;
    this.noteRest();
  }

  /** Holds for this tab at once, even after a reload. Resolves when the server knows too. */
  stopFlicker() {
    this.#update({ flicker: false });
    this.#stopping ??= stopFlicker(this.session);
    return this.#stopping;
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
