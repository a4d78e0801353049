// The trial screen: it shows any protocol's pictures, times the look at them, and opens the answers.

import { Display } from "./display.js";
import { byId, element, showOnlyFor } from "./dom.js";
import { isMagnified, watchSight } from "./environment.js";
import { Exposure } from "./exposure.js";
import { nextFrame } from "./frames.js";
import { Gestures } from "./gestures.js";

const PANES = [
  { name: "left", beside: "Left", stacked: "Top", holdKey: "q" },
  { name: "right", beside: "Right", stacked: "Bottom", holdKey: "e" },
  { name: "image", beside: "", stacked: "", holdKey: "" },
];

function scaleButton(label, index) {
  const button = element("button", label);
  button.type = "button";
  Object.assign(button.dataset, { action: index + 1, keys: index + 1 });
  button.setAttribute("aria-disabled", true);
  button.append(" ", element("kbd", index + 1));
  return button;
}

export class View {
  #root = byId("trial");
  #display = new Display(byId("stage"), PANES);
  #controls;
  #gestures;
  #status;
  #trial;
  #protocol;
  #comparison;
  #exposure;
  #toggles = 0;
  #concealed = true;
  #isDrawn = false;
  // The actions that open up once the pictures have been seen.
  #offered = [];
  #offerTimer;

  /** `labels` are those of the study's rating scale, if it has one. */
  constructor(controls, status, labels) {
    this.#controls = controls;
    this.#status = status;
    this.#gestures = new Gestures(this.#display, controls);
    byId("scale").replaceChildren(...(labels ?? []).map(scaleButton));
    controls.holds.addEventListener("change", () => this.#refresh());
    watchSight(() => this.#refresh());
    controls.addEventListener("press", ({ detail }) => {
      if (this.#offered.includes(detail) && this.#lacksToggles) status.tell("Hold for the original first.");
    });
  }

  present(trial, protocol) {
    this.#trial = trial;
    this.#protocol = protocol;
    Object.assign(this.#root.dataset, { trial: trial.trial, protocol: trial.protocol, phase: "asking" });
    showOnlyFor(trial.protocol);
    this.#display.load(trial, trial.panes);
    for (const pane of this.#display.panes) delete pane.slot.dataset.verdict;
    this.#gestures.pans = 0;
    this.#concealed = false;
    this.#look(protocol.compare, protocol.answers);
  }

  /** Takes the pictures away at once, or brings them back. A timed comparison ends for good. */
  conceal(concealed) {
    this.#concealed = concealed;
    if (concealed) this.#comparison?.stop();
    this.#refresh();
  }

  /** The answer with this name, and its telemetry. */
  finish(name) {
    this.#offer([]);
    const timed = (part) => Math.ceil(this.#exposure.milliseconds(part));
    const sides = this.#protocol.panes.length > 1 ? { left_ms: timed("left"), right_ms: timed("right") } : {};
    const telemetry = {
      response_ms: timed("trial"),
      ...sides,
      original_ms: timed("original"),
      hidden_ms: timed("hidden"),
      toggles: this.#toggles,
      pans: this.#gestures.pans,
      ...this.#comparison.telemetry,
    };
    this.#comparison.stop();
    this.#refresh();
    return { ...this.#protocol.reply(name), telemetry };
  }

  /** Leaves the pictures up, so that the observer can find what they missed. */
  explain(feedback, answer) {
    const { text, undamaged } = this.#protocol.teach(feedback, answer);
    this.#root.dataset.phase = "explaining";
    byId("prompt").textContent = text;
    for (const { name, slot } of this.#display.panes) {
      slot.dataset.verdict = name === undamaged ? "closer" : "damaged";
    }
    this.#look(this.#protocol.review, ["continue"]);
  }

  get #lacksToggles() {
    return this.#toggles < this.#comparison.fewestToggles;
  }

  async #look(compare, actions) {
    this.#comparison?.stop();
    const comparison = compare({
      holds: this.#controls.holds,
      changed: () => this.#refresh(),
      expired: () => this.#controls.raise("timeout"),
    });
    this.#comparison = comparison;
    this.#exposure = new Exposure();
    this.#toggles = 0;
    this.#isDrawn = false;
    this.#offer(actions);
    this.#refresh();
    // Time counts from the frame that draws the pictures, which a busy or hidden page may put off.
    await nextFrame();
    if (comparison !== this.#comparison) return;
    this.#isDrawn = true;
    this.#refresh();
    // After the exposure has begun, or a time limit would run out on less than its time.
    if (!this.#concealed) comparison.start();
  }

  #offer(actions) {
    this.#controls.enable(this.#offered, false);
    this.#offered = actions;
  }

  #refresh() {
    const magnified = isMagnified();
    this.#root.classList.toggle("magnified", magnified);
    const isInTheWay = magnified && !this.#concealed;
    this.#status.warn("magnified", isInTheWay ? "Pinch back to normal size to answer." : undefined);
    if (!this.#comparison) return;

    const showing = this.#showLayers();
    const hidden = this.#concealed || document.hidden || magnified;
    if (this.#root.dataset.phase === "asking") this.#showQuestion();
    if (this.#isDrawn || this.#concealed) {
      if (!hidden && showing.includes("original") && !this.#exposure.isShowing("original")) this.#toggles++;
      this.#exposure.switchTo(hidden ? ["hidden"] : [...new Set(["trial", ...showing])]);
    }
    this.#root.classList.toggle("lacks-toggles", this.#lacksToggles);

    const seenMs = Math.min(...this.#protocol.panes.map((pane) => this.#exposure.milliseconds(pane)));
    const unseenMs = this.#comparison.unseenMs(seenMs);
    this.#controls.enable(this.#offered, !hidden && unseenMs <= 0 && !this.#lacksToggles);
    clearTimeout(this.#offerTimer);
    if (!hidden && unseenMs > 0 && Number.isFinite(unseenMs)) {
      this.#offerTimer = setTimeout(() => this.#refresh(), unseenMs + 1);
    }
  }

  /** Gives what is on screen in each pane: the pane's name for its encode, "original", or null. */
  #showLayers() {
    this.#comparison.update();
    return this.#display.panes.map((pane) => {
      const layer = this.#concealed ? null : this.#comparison.layerOf(pane.name);
      pane.show(layer);
      return layer === "encode" ? pane.name : layer;
    });
  }

  #showQuestion() {
    const { question } = this.#protocol;
    const lead = this.#comparison.lead ?? (this.#trial.training ? "Practice" : undefined);
    const text = lead ? `${lead}: ${question.toLowerCase()}` : question;
    // Written only when it changes, or a screen reader would read it out at every swap.
    if (byId("prompt").textContent !== text) byId("prompt").textContent = text;
  }
}
