// Answers that the server has not acknowledged. They are kept in the browser and sent in order.

import { Refusal, sendAnswer } from "./api.js";
import { Stored } from "./storage.js";

export class Outbox {
  #unsent;
  #status;
  #sending = Promise.resolve();

  /** Sends at once whatever an earlier page left behind. */
  constructor(studyTitle, status) {
    // By title, so that another study on the same port does not swallow this one's answers.
    this.#unsent = new Stored("localStorage", `unsent.${studyTitle}`, {});
    this.#status = status;
    for (const [trial, answer] of Object.entries(this.#unsent.value)) this.send(trial, answer);
  }

  /** Resolves to the server's acknowledgement, or to null if it refused the answer. */
  send(trial, answer) {
    this.#keep({ ...this.#unsent.value, [trial]: answer });
    this.#sending = this.#sending.then(() => this.#deliver(trial, answer));
    return this.#sending;
  }

  /** Resolves once no answer is on its way, even one given during the wait. */
  async emptied() {
    let awaited;
    while (awaited !== this.#sending) {
      awaited = this.#sending;
      await awaited;
    }
  }

  async #deliver(trial, answer) {
    let acknowledgement = null;
    try {
      acknowledgement = await sendAnswer(trial, answer);
      // The last practice answer is already told of the next stage, whose count comes with its first trial.
      if (!acknowledgement.feedback) this.#status.showProgress(acknowledgement.progress);
      this.#status.warn("refused", undefined);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#status.warn("refused", `Your last answer was not saved. ${error.message}`);
    }
    const { [trial]: _delivered, ...others } = this.#unsent.value;
    this.#keep(others);
    return acknowledgement;
  }

  #keep(answers) {
    this.#unsent.value = answers;
    this.#status.showUnsent(Object.keys(answers).length);
  }
}
