// The course of a sitting: trials, training, undo, pauses and breaks. It knows no protocol.

import { undoAnswer } from "./api.js";
import { describeEnvironment } from "./environment.js";
import { Feed } from "./feed.js";
import { showScreen, showTrials } from "./screens.js";
import { askViewing } from "./viewing.js";

/**
 * A protocol's `view` has `layersOf(trial)`, `present(trial)`, `conceal(boolean)`, `finish(action)`, which
 * gives the answer with its telemetry, and `explain(feedback, answer)`. It enables its own answers.
 */
export class Engine {
  #view;
  #controls;
  #sitting;
  #outbox;
  #feed;

  constructor({ view, controls, sitting, outbox, status }) {
    this.#view = view;
    this.#controls = controls;
    this.#sitting = sitting;
    this.#outbox = outbox;
    this.#feed = new Feed({ sitting, outbox, status, layersOf: view.layersOf });
  }

  async run() {
    let trial = await this.#feed.current();
    for (;;) trial = await (trial ? this.#ask(trial) : this.#sayDone());
  }

  /** Like each step below, resolves to the trial to show next, or to null when the study is done. */
  async #ask(trial) {
    showTrials();
    this.#view.present(trial);
    this.#controls.enable(["undo"], Boolean(this.#sitting.undoable));
    for (;;) {
      const action = await this.#controls.nextAction();
      if (action.name === "undo") return this.#undo();
      if (action.name !== "pause") return this.#answer(trial, action);
      if (await this.#rest("pause")) return this.#feed.current();
    }
  }

  async #answer(trial, action) {
    const answer = this.#view.finish(action);
    Object.assign(answer.telemetry, describeEnvironment(), { input: action.input });
    const acknowledged = this.#outbox.send(trial.trial, answer);
    this.#sitting.undoable = trial.training ? undefined : trial.trial;
    this.#sitting.noteAnswer();
    if (trial.training) await this.#teach(answer, await acknowledged);

    const next = await waitVisibly(this.#feed.next());
    if (next && trial.training && !next.training) {
      await this.#rest("trained");
    } else if (next && this.#sitting.hasExpired) {
      await this.#rest("pause");
    } else if (next && this.#sitting.needsBreak) {
      await this.#rest("break");
      this.#sitting.noteRest();
    }
    // A rest can end in a new session, which has trials of its own.
    return next && next.session !== this.#sitting.session ? this.#feed.current() : next;
  }

  async #teach(answer, acknowledgement) {
    if (!acknowledgement?.feedback) return;
    this.#view.explain(acknowledgement.feedback, answer);
    while ((await this.#controls.nextAction()).name === "pause") {
      if (await this.#rest("pause")) return;
    }
  }

  async #undo() {
    const answered = this.#sitting.undoable;
    this.#view.conceal(true);
    await waitVisibly(this.#outbox.emptied().then(() => undoAnswer(answered)));
    this.#sitting.undoable = undefined;
    return this.#feed.current();
  }

  /** Shows a screen between pictures. Resolves to whether a new session began. */
  async #rest(screen) {
    this.#view.conceal(true);
    const renew = (await showScreen(screen)) === "viewing" || this.#sitting.hasExpired;
    if (renew) await this.#sitting.begin(await askViewing());
    showTrials();
    this.#view.conceal(renew);
    return renew;
  }

  async #sayDone() {
    this.#view.conceal(true);
    await showScreen("done", { without: this.#sitting.undoable ? [] : ["undo"] });
    return this.#undo();
  }
}

/** If `promise` takes more than a moment, the style sheet takes the answered pictures away. */
async function waitVisibly(promise) {
  document.body.classList.add("waiting");
  try {
    return await promise;
  } finally {
    document.body.classList.remove("waiting");
  }
}
