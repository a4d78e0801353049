// The trial screen's buttons and keys, as a stream of actions. Each control's `data-keys` names its keys.

import { Holds } from "./holds.js";

const FLASH = [{ backgroundColor: "var(--ink-faint)" }, {}];
const FLASH_MS = 350;

// Must agree with the style sheet, which stacks the pictures on the same condition.
const stacked = matchMedia("(orientation: portrait)");

function keysOf({ dataset }) {
  return ((stacked.matches && dataset.stackedKeys) || dataset.keys).split(" ");
}

/** Digits go by their place, since some layouts need Shift for them. */
function nameOf({ code, key }) {
  return code === "Space" ? "space" : (/^Digit(\d)$/.exec(code)?.[1] ?? key.toLowerCase());
}

/** Every press of a control, even a disabled one, is also a "press" event with the action's name. */
export class Controls extends EventTarget {
  holds = new Holds();
  #root;
  #onAction = null;

  constructor(root) {
    super();
    this.#root = root;
    let pointerType = "mouse";
    root.addEventListener("pointerdown", (event) => {
      pointerType = event.pointerType || "mouse";
      const button = event.target.closest("button[data-hold]");
      if (button && event.button === 0) this.holds.press(event.pointerId, button.dataset.hold.split(" "));
      // Someone who needs it should not have to lift their finger first.
      const urgent = event.target.closest("[data-urgent]");
      if (urgent) this.#act(urgent, pointerType);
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

  /** An action that no control stands for. */
  raise(name, input) {
    this.#onAction?.({ name, input });
    this.#onAction = null;
  }

  offer(name, offered) {
    this.#button(name).hidden = !offered;
  }

  enable(names, enabled) {
    for (const name of names) {
      // Unlike `disabled`, this lets a button keep the focus from one trial to the next.
      this.#button(name).setAttribute("aria-disabled", !enabled);
    }
  }

  #button(name) {
    return this.#root.querySelector(`[data-action="${name}"]`);
  }

  #pressKey(event) {
    const key = nameOf(event);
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
    // The last, so that Esc stops a flicker, and only otherwise pauses.
    const controls = [...this.#root.querySelectorAll("[data-keys]")];
    return controls.findLast((control) => !control.closest("[hidden]") && keysOf(control).includes(key));
  }

  #act(button, input) {
    this.dispatchEvent(new CustomEvent("press", { detail: button.dataset.action }));
    if (!this.#onAction || button.getAttribute("aria-disabled") === "true") return;
    // The next pair can look just like the last, so the button shows that the press was taken.
    button.animate(FLASH, FLASH_MS);
    this.raise(button.dataset.action, input);
  }
}
