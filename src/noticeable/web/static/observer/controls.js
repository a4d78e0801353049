// The trial screen's buttons and keys, as a stream of actions. Each control's `data-keys` names its keys.

import { Holds } from "./holds.js";

const FLASH = [{ backgroundColor: "var(--ink-faint)" }, {}];
const FLASH_MS = 350;

// Must agree with the style sheet, which stacks the pictures on the same condition.
const stacked = matchMedia("(orientation: portrait)");

function keysOf({ dataset }) {
  return ((stacked.matches && dataset.stackedKeys) || dataset.keys).split(" ");
}

export class Controls {
  holds = new Holds();
  #root;
  #onAction = null;

  constructor(root) {
    this.#root = root;
    let pointerType = "mouse";
    root.addEventListener("pointerdown", (event) => {
      pointerType = event.pointerType || "mouse";
      const button = event.target.closest("button[data-hold]");
      if (button && event.button === 0) this.holds.press(event.pointerId, button.dataset.hold.split(" "));
    });
    root.addEventListener("click", ({ target, detail }) => {
      const button = target.closest("[data-action]");
      // A click that counts no presses came from Enter on the focused button.
      if (button) this.#act(button, detail === 0 ? "keyboard" : pointerType);
    });
    // Otherwise Enter would repeat the last click, and a long touch would open a menu over the pictures.
    root.addEventListener("mousedown", (event) => event.preventDefault());
    root.addEventListener("contextmenu", (event) => event.preventDefault());
    this.onKey((event) => this.#pressKey(event));
  }

  /** Listens to keys, apart from the browser's shortcuts, while the trial screen is up. */
  onKey(listener) {
    addEventListener("keydown", (event) => {
      if (!this.#root.inert && !event.ctrlKey && !event.metaKey && !event.altKey) listener(event);
    });
  }

  /** Resolves to the next action's `name` and `input` device. Actions that nobody waits for are dropped. */
  nextAction() {
    return new Promise((resolve) => {
      this.#onAction = resolve;
    });
  }

  enable(names, enabled) {
    for (const name of names) {
      // Unlike `disabled`, this lets a button keep the focus from one trial to the next.
      this.#root.querySelector(`[data-action="${name}"]`).setAttribute("aria-disabled", !enabled);
    }
  }

  #pressKey(event) {
    const key = event.code === "Space" ? "space" : event.key.toLowerCase();
    if (event.shiftKey && key.startsWith("arrow")) return;
    const control = this.#controlFor(key);
    if (!control) return;
    event.preventDefault();
    if (event.repeat) return;
    if (control.dataset.hold) this.holds.press(event.code, control.dataset.hold.split(" "));
    else this.#act(control, "keyboard");
  }

  #controlFor(key) {
    if (key === "enter" && document.activeElement.matches("button")) return document.activeElement;
    return [...this.#root.querySelectorAll("[data-keys]")].find((control) => keysOf(control).includes(key));
  }

  #act(button, input) {
    if (!this.#onAction || button.getAttribute("aria-disabled") === "true") return;
    // The next pair can look just like the last, so the button shows that the press was taken.
    button.animate(FLASH, FLASH_MS);
    this.#onAction({ name: button.dataset.action, input });
    this.#onAction = null;
  }
}
