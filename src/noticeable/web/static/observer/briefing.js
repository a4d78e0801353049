// The explanation before each kind of trial and each stage, and the rest between batches.

import { byId, showOnlyFor } from "./dom.js";
import { measureRefreshRate } from "./frames.js";
import { showScreen } from "./screens.js";

const STAGES = {
  training: ["Practice", "These first few do not count. After each, you see what was damaged."],
  qualifier: [
    "A short check",
    "These show whether you can see the damage on this screen. There is no feedback, so take your time.",
  ],
  main: [
    "Now your answers count",
    "There is no feedback, and many differences are slight. Take your time, and go by your own eyes.",
  ],
};
const RETRY = [
  "One more try",
  "Too few of those were right. Turn up the brightness, avoid reflections, and compare with the original " +
    "before each answer.",
];
const REST = ["Time for a short rest", "That part is done. Look away from the screen for a minute or two."];
const NO_TIMING = [
  "On without flicker",
  "This screen cannot keep the flicker's time, so the pictures stay still from here on.",
];

export class Briefing {
  /** What the server found wrong with the latest answer, if anything. */
  lastFault;
  #sitting;
  #isFirst = true;

  constructor({ aic3 }, sitting) {
    this.#sitting = sitting;
    for (const figure of document.querySelectorAll("[data-rule]")) {
      figure.textContent = aic3?.[figure.dataset.rule];
    }
  }

  /** Explains the trial if it is unlike the one before. No clock starts unannounced after a reload. */
  async before({ protocol, stage, place, batchesDone }, { isTimed }) {
    const [last, now] = [this.#sitting.briefed, { protocol, stage, place, batchesDone }];
    const isReloaded = this.#isFirst && isTimed;
    const words = this.#change(last, now) ?? (isReloaded ? STAGES[stage] : undefined);
    this.#isFirst = false;
    if (words) {
      const hasPassed = last?.stage === "qualifier" && stage !== "qualifier";
      byId("briefing-title").textContent = words[0];
      byId("briefing-text").textContent = `${hasPassed ? "You passed the check. " : ""}${words[1]}`;
      byId("briefing-steps").hidden = last?.protocol === protocol && !isReloaded && words !== RETRY;
      showOnlyFor(protocol);
      // While the observer reads, the browser has nothing else to do.
      if (isTimed) measureRefreshRate();
      await showScreen("briefing");
    }
    this.#sitting.briefed = now;
  }

  #change(last, now) {
    if (!last) return STAGES[now.stage];
    if (now.batchesDone > last.batchesDone) {
      return now.stage === "main" ? REST : [REST[0], `${REST[1]} The next begins with some practice.`];
    }
    if (now.protocol !== last.protocol) return this.lastFault === "timing" ? NO_TIMING : STAGES[now.stage];
    if (now.stage !== last.stage) return STAGES[now.stage];
    return now.stage === "qualifier" && now.place === 0 && last.place > 0 ? RETRY : undefined;
  }
}
