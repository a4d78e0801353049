// The pair protocol: two encodes, either of which swaps for the original while it is held.

import { Display } from "./display.js";
import { byId, nextFrame } from "./dom.js";
import { Exposure } from "./exposure.js";
import { Gestures } from "./gestures.js";

const PANES = [
  { name: "left", beside: "Left", stacked: "Top", holdKey: "q" },
  { name: "right", beside: "Right", stacked: "Bottom", holdKey: "e" },
];
const SIDES = PANES.map(({ name }) => name);
const CHOICES = [...SIDES, "tie"];
// Longer than a double press takes, and shorter than a look at two pictures.
const SHORTEST_LOOK_MS = 400;
const QUESTION = "Which is closer to the original?";

export class PairView {
  #root = byId("trial");
  #display = new Display(byId("stage"), PANES);
  #controls;
  #gestures;
  #status;
  #exposure = new Exposure();
  #toggles = 0;
  #concealed = true;
  // The actions that open up once both sides have been seen.
  #offered = [];
  #offerTimer;

  constructor(controls, status) {
    this.#controls = controls;
    this.#status = status;
    this.#gestures = new Gestures(this.#display, controls);
    const refresh = () => this.#refresh();
    controls.holds.addEventListener("change", refresh);
    document.addEventListener("visibilitychange", refresh);
    visualViewport.addEventListener("resize", refresh);
  }

  /** The addresses of a trial's images, by pane and layer. */
  layersOf({ images }) {
    return Object.fromEntries(
      SIDES.map((side) => [side, { encode: images[side], original: images.original }]),
    );
  }

  present({ trial, training, panes, width, height }) {
    this.#root.dataset.trial = trial;
    this.#root.dataset.phase = "asking";
    byId("prompt").textContent = training ? `Practice: ${QUESTION.toLowerCase()}` : QUESTION;
    for (const pane of this.#display.panes) delete pane.slot.dataset.verdict;
    this.#display.load({ width, height }, panes);
    this.#toggles = 0;
    this.#gestures.pans = 0;
    this.#concealed = false;
    this.#offerAfterLook(CHOICES);
  }

  conceal(concealed) {
    this.#concealed = concealed;
    this.#refresh();
  }

  finish({ name }) {
    this.#offer([]);
    const timed = (part) => Math.round(this.#exposure.milliseconds(part));
    const telemetry = {
      response_ms: timed("trial"),
      left_ms: timed("left"),
      right_ms: timed("right"),
      original_ms: timed("original"),
      hidden_ms: timed("hidden"),
      toggles: this.#toggles,
      pans: this.#gestures.pans,
    };
    return { choice: name, telemetry };
  }

  /** Leaves the pictures up, so that the observer can find what they missed. */
  explain({ closer }, { choice }) {
    this.#root.dataset.phase = "explaining";
    byId("prompt").textContent =
      choice === closer ? "Correct. That one is undamaged." : "Not quite. Look again for the damage.";
    for (const { name, slot } of this.#display.panes) {
      slot.dataset.verdict = name === closer ? "closer" : "damaged";
    }
    this.#offerAfterLook(["continue"]);
  }

  async #offerAfterLook(actions) {
    this.#offer(actions);
    this.#exposure = null;
    this.#showLayers();
    // Time counts from the frame that draws the pictures, which a busy or hidden page may put off.
    await nextFrame();
    this.#exposure = new Exposure();
    this.#refresh();
  }

  #offer(actions) {
    this.#controls.enable(this.#offered, false);
    this.#offered = actions;
  }

  #showLayers() {
    for (const pane of this.#display.panes)
      pane.show(this.#controls.holds.has(pane.name) ? "original" : "encode");
  }

  #refresh() {
    this.#showLayers();
    const magnified = Math.abs(visualViewport.scale - 1) > 0.001;
    this.#root.classList.toggle("magnified", magnified);
    this.#status.warn("magnified", magnified ? "Pinch back to normal size to answer." : undefined);
    if (!this.#exposure) return;

    const hidden = this.#concealed || document.hidden || magnified;
    const showing = SIDES.map((side) => (this.#controls.holds.has(side) ? "original" : side));
    if (!hidden && showing.includes("original") && !this.#exposure.isShowing("original")) this.#toggles++;
    this.#exposure.switchTo(hidden ? ["hidden"] : [...new Set(["trial", ...showing])]);

    const unseenMs = SHORTEST_LOOK_MS - Math.min(...SIDES.map((side) => this.#exposure.milliseconds(side)));
    this.#controls.enable(this.#offered, !hidden && unseenMs <= 0);
    clearTimeout(this.#offerTimer);
    if (!hidden && unseenMs > 0) this.#offerTimer = setTimeout(() => this.#refresh(), unseenMs + 1);
  }
}
