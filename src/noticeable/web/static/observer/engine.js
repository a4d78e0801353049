// The course of a sitting: trials, training, undo, interruptions and breaks. It knows no protocol by name.

import { Refusal, undoAnswer } from "./api.js";
import { Briefing } from "./briefing.js";
import { sayDone } from "./ending.js";
import { describeEnvironment, dynamicRange, isMagnified, watchSight } from "./environment.js";
import { Feed } from "./feed.js";
import { showScreen, showTrials } from "./screens.js";

// Actions that are also the names of the screens that they bring up.
const INTERRUPTIONS = ["pause", "away", "magnified", "hdr-lost"];
// Time-outs and hidden tabs have screens of their own.
const FAULTS = {
  timing: "The screen missed the beat. That pair will come again.",
  display: "The screen was not in HDR. That one will come again.",
};

export class Engine {
  #study;
  #protocols;
  #view;
  #controls;
  #entrance;
  #sitting;
  #outbox;
  #status;
  #feed;
  #briefing;
  // That of the trial at hand.
  #protocol;

  constructor({ study, protocols, view, controls, entrance, sitting, outbox, status }) {
    this.#study = study;
    this.#protocols = protocols;
    this.#view = view;
    this.#controls = controls;
    this.#entrance = entrance;
    this.#sitting = sitting;
    this.#outbox = outbox;
    this.#status = status;
    this.#feed = new Feed({ sitting, outbox, status, protocols });
    this.#briefing = new Briefing(study, sitting);
    watchSight(() => this.#obstacle && controls.raise(this.#obstacle));
    // Also between two trials, when nothing waits for an action.
    controls.addEventListener("press", ({ detail }) => detail === "stop" && sitting.stopFlicker());
  }

  async run() {
    let trial = await this.#feed.current();
    for (;;) trial = await (trial.done ? this.#end(trial) : this.#ask(trial));
  }

  /** The interruption that keeps the trial at hand from being seen properly, if there is one. */
  get #obstacle() {
    if (this.#study.hdr && dynamicRange() !== "high") return "hdr-lost";
    if (!this.#protocol?.isTimed) return undefined;
    if (document.hidden) return "away";
    return isMagnified() ? "magnified" : undefined;
  }

  /** Like each step below, resolves to the trial to show next, or to the server's word that none is left. */
  async #ask(trial) {
    this.#protocol = this.#protocols[trial.protocol];
    this.#view.conceal(true);
    if (this.#protocol.flickers && !this.#sitting.flicker) return this.#stopFlicker();
    await this.#briefing.before(trial, this.#protocol);
    while (this.#obstacle) await this.#rest(this.#obstacle);
    // A rest can end in a new session, which has trials of its own.
    if (trial.session !== this.#sitting.session) return this.#feed.current();

    showTrials();
    this.#controls.offer("undo", trial.undo);
    this.#controls.enable(["undo"], Boolean(this.#sitting.undoable));
    this.#view.present(trial, this.#protocol);
    const action = await this.#nextDecision(trial, !this.#protocol.isTimed);
    if (action.name === "undo") return this.#undo();
    if (action.name === "stop") return this.#stopFlicker();
    if (!INTERRUPTIONS.includes(action.name)) return this.#answer(trial, action);
    // The time spent away makes the server mark the trial and ask it again.
    return this.#protocol.isTimed ? this.#answer(trial, action) : this.#feed.current();
  }

  /** Sits out interruptions. One is given back if the look at the pictures cannot go on after it. */
  async #nextDecision(trial, canResume) {
    for (;;) {
      const action = await this.#controls.nextAction();
      if (!INTERRUPTIONS.includes(action.name)) return action;
      await this.#rest(action.name);
      if (!canResume || this.#obstacle || trial.session !== this.#sitting.session) return action;
      showTrials();
      this.#view.conceal(false);
    }
  }

  async #answer(trial, { name, input }) {
    const isSkipped = !this.#protocol.answers.includes(name);
    const answer = this.#view.finish(isSkipped ? "skip" : name);
    Object.assign(answer.telemetry, describeEnvironment(), { input: isSkipped ? undefined : input });
    this.#sitting.undoable = trial.undo && !trial.training && !isSkipped ? trial.trial : undefined;
    const acknowledged = this.#outbox.send(trial.trial, answer);
    acknowledged.then((acknowledgement) => this.#noteFault(trial, acknowledgement?.fault));
    this.#sitting.noteAnswer();
    // Nobody may be there, and the next trial would run out as well, or flicker in an empty room.
    if (name === "timeout") await this.#rest("timed-out");
    if (trial.training && !isSkipped) await this.#teach(trial, answer, await acknowledged);

    const next = await waitVisibly(this.#feed.next());
    if (!next.done && this.#sitting.hasExpired) {
      await this.#rest("pause");
    } else if (!next.done && this.#sitting.needsBreak) {
      await this.#rest("break");
      this.#sitting.noteRest();
    }
    return next;
  }

  #noteFault(trial, fault) {
    this.#briefing.lastFault = fault;
    if (FAULTS[fault]) this.#status.tell(FAULTS[fault]);
    if (fault && this.#sitting.undoable === trial.trial) {
      this.#sitting.undoable = undefined;
      this.#controls.enable(["undo"], false);
    }
  }

  async #teach(trial, answer, acknowledgement) {
    if (!acknowledgement?.feedback) return;
    this.#view.explain(acknowledgement.feedback, answer);
    this.#controls.enable(["undo"], false);
    await this.#nextDecision(trial, true);
  }

  async #undo() {
    const answered = this.#sitting.undoable;
    this.#view.conceal(true);
    try {
      await this.#outbox.emptied();
      await undoAnswer(answered);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#status.tell(error.message);
    }
    this.#sitting.undoable = undefined;
    return this.#feed.current();
  }

  /** The pictures go first, and the server hears of it whenever it can be reached. */
  async #stopFlicker() {
    this.#view.conceal(true);
    await Promise.all([showScreen("flicker-stopped"), this.#sitting.stopFlicker()]);
    this.#sitting.undoable = undefined;
    return this.#feed.current();
  }

  /** Shows a screen between pictures, and begins a new session if the viewing conditions may have changed. */
  async #rest(screen) {
    this.#view.conceal(true);
    const choice = await showScreen(screen);
    if (choice === "viewing" || this.#sitting.hasExpired) await this.#entrance.takeSeat();
  }

  async #end(done) {
    this.#view.conceal(true);
    const choice = await sayDone(this.#study, done, this.#sitting);
    if (choice === "undo") return this.#undo();
    if (choice === "viewing") await this.#entrance.takeSeat();
    return this.#feed.current();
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
