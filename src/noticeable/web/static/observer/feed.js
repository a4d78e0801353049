// Trials with their images decoded, fetched one ahead of the observer.

import { getTrial } from "./api.js";
import { decodedImage } from "./images.js";

async function mapValues(object, convert) {
  const converting = Object.entries(object).map(async ([key, value]) => [key, await convert(value)]);
  return Object.fromEntries(await Promise.all(converting));
}

export class Feed {
  #sitting;
  #outbox;
  #status;
  #protocols;
  #following = null;

  constructor({ sitting, outbox, status, protocols }) {
    this.#protocols = protocols;
    this.#sitting = sitting;
    this.#outbox = outbox;
    this.#status = status;
  }

  /** The trial that the server is waiting on, or its reply with `done` when none is left. */
  async current() {
    const queue = await this.#queue();
    return queue[0].done ? queue[0] : this.#handOut(await this.#withImages(queue[0]), queue);
  }

  /** The trial after the one just answered. If it is preloaded, this waits for no request. */
  async next() {
    const preloaded = await this.#following;
    return preloaded ? this.#handOut(preloaded, this.#queue()) : this.current();
  }

  async #withImages(trial) {
    const { original } = trial.images;
    const layersOf = (pane) => [pane, { encode: trial.images[pane], ...(original && { original }) }];
    const addresses = Object.fromEntries(this.#protocols[trial.protocol].panes.map(layersOf));
    const panes = await mapValues(addresses, (layers) => mapValues(layers, decodedImage));
    return { ...trial, panes };
  }

  #handOut(trial, queue) {
    this.#following = this.#preload(trial, queue);
    return trial;
  }

  async #preload(shown, queue) {
    try {
      // A quick observer may have answered `shown` by now, which takes it off the server's queue.
      const following = (await queue).find(({ trial }) => trial !== shown.trial);
      return following?.trial ? await this.#withImages(following) : null;
    } catch {
      // `current` then tries again, and reports the failure if it lasts.
      return null;
    }
  }

  async #queue() {
    await this.#outbox.emptied();
    const { session } = this.#sitting;
    const reply = await getTrial(session);
    if (reply.done) return [reply];
    const { next, progress, ...trial } = reply;
    this.#status.showProgress(progress, trial.stage);
    // `place` counts within a training or qualifier. Both trials are of one batch.
    return (next ? [trial, next] : [trial]).map((queued, ahead) => ({
      ...queued,
      session,
      place: progress.training_answered + ahead,
      batchesDone: progress.batches_done,
    }));
  }
}
