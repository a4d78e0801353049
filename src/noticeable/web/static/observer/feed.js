// Trials with their images decoded, fetched one ahead of the observer.

import { getTrial, request } from "./api.js";

const DECODE_ATTEMPTS = 3;

async function decodedImage(url) {
  for (let attempt = 0; attempt < DECODE_ATTEMPTS; attempt++) {
    const image = new Image();
    image.src = url;
    try {
      await image.decode();
      return image;
    } catch {
      // An image does not say why it failed. This waits out a lost connection, and throws on a refusal.
      await request(url);
    }
  }
  throw new Error("The browser could not decode one of the study's images.");
}

async function mapValues(object, convert) {
  const converting = Object.entries(object).map(async ([key, value]) => [key, await convert(value)]);
  return Object.fromEntries(await Promise.all(converting));
}

export class Feed {
  #sitting;
  #outbox;
  #status;
  #layersOf;
  #following = null;

  constructor({ sitting, outbox, status, layersOf }) {
    this.#layersOf = layersOf;
    this.#sitting = sitting;
    this.#outbox = outbox;
    this.#status = status;
  }

  /** The trial that the server is waiting on, or null when the study is done. */
  async current() {
    const queue = await this.#queue();
    return queue.length ? this.#handOut(await this.#withImages(queue[0]), queue) : null;
  }

  /** The trial after the one just answered. If it is preloaded, this waits for no request. */
  async next() {
    const preloaded = await this.#following;
    return preloaded ? this.#handOut(preloaded, this.#queue()) : this.current();
  }

  async #withImages(trial) {
    const panes = await mapValues(this.#layersOf(trial), (layers) => mapValues(layers, decodedImage));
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
      return following ? await this.#withImages(following) : null;
    } catch {
      // `current` then tries again, and reports the failure if it lasts.
      return null;
    }
  }

  async #queue() {
    await this.#outbox.emptied();
    const { session } = this.#sitting;
    const { done, next, progress, ...trial } = await getTrial(session);
    if (done) return [];
    this.#status.showProgress(progress);
    return (next ? [trial, next] : [trial]).map((queued) => ({ ...queued, session }));
  }
}
