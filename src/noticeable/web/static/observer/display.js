// Panes that show pictures of one size and pan together. A picture is never scaled to fit.

import { watchPixelRatio } from "./environment.js";
import { Pane } from "./pane.js";

export class Display {
  #size = { x: 1, y: 1 };
  // The picture's point in the middle of each pane, in its own pixels.
  #centre = { x: 0, y: 0 };

  constructor(stage, paneDescriptions) {
    this.allPanes = paneDescriptions.map((description) => new Pane(description));
    // Those that the trial uses.
    this.panes = [];
    stage.replaceChildren(...this.allPanes.map((pane) => pane.slot));
    this.canPan = false;
    const layOut = () => this.#layOut();
    const resizes = new ResizeObserver(layOut);
    for (const pane of this.allPanes) resizes.observe(pane.slot);
    watchPixelRatio(layOut);
  }

  /** `images` are decoded, and keyed by pane and then by layer. Other panes are put away. */
  load({ width, height }, images) {
    this.#size = { x: width, y: height };
    this.#centre = { x: width / 2, y: height / 2 };
    this.panes = this.allPanes.filter(({ name }) => name in images);
    for (const pane of this.allPanes) pane.load(images[pane.name] ?? {});
    this.#layOut();
  }

  /** Moves the view by CSS pixels. */
  panBy(x, y) {
    this.#centre.x += x * devicePixelRatio;
    this.#centre.y += y * devicePixelRatio;
    this.#layOut();
  }

  #layOut() {
    const axes = { x: this.#fitAxis("x"), y: this.#fitAxis("y") };
    this.canPan = Object.values(axes).some(({ visible, size }) => visible < size);
    for (const pane of this.panes) pane.resize(axes);
    for (const pane of this.panes) pane.align(axes);
  }

  #fitAxis(axis) {
    const size = this.#size[axis];
    const visible = Math.min(size, ...this.panes.map((pane) => pane.room[axis]));
    this.#centre[axis] = Math.min(Math.max(this.#centre[axis], visible / 2), size - visible / 2);
    return { size, visible, pan: Math.round(this.#centre[axis] - visible / 2) };
  }
}
