// Which panes are being held, by any mix of keys, buttons and fingers.

export class Holds extends EventTarget {
  #panesBySource = new Map();

  constructor() {
    super();
    addEventListener("keyup", (event) => this.release(event.code));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => this.release(event.pointerId));
    }
    // A release that happens elsewhere never reaches the page. Nor does one under macOS's Command key.
    addEventListener("blur", () => this.releaseAll());
    document.addEventListener("visibilitychange", () => this.releaseAll());
    addEventListener("keydown", (event) => event.key === "Meta" && this.releaseAll());
  }

  get any() {
    return this.#panesBySource.size > 0;
  }

  has(pane) {
    return [...this.#panesBySource.values()].some((panes) => panes.includes(pane));
  }

  /** `source` is a key's code or a pointer's id. */
  press(source, panes) {
    this.#panesBySource.set(source, panes);
    this.dispatchEvent(new Event("change"));
  }

  release(source) {
    if (this.#panesBySource.delete(source)) this.dispatchEvent(new Event("change"));
  }

  releaseAll() {
    for (const source of this.#panesBySource.keys()) this.release(source);
  }
}
