// One place for a picture: a stack of image layers, one image pixel to one device pixel.

import { byId } from "./dom.js";

// Lengths come back from the browser with rounding errors smaller than this.
const SLACK = 0.02;

/**
 * Browsers round boxes to a grid. That is the device's own, except under device emulation, where the
 * page is laid out on a coarser grid and then scaled. The thinnest border is one step of it.
 */
function gridStepsPerCssPixel() {
  const steps = 1 / Number.parseFloat(getComputedStyle(document.querySelector(".hairline")).borderTopWidth);
  return Math.abs(steps - devicePixelRatio) < SLACK ? devicePixelRatio : steps;
}

/** Along one axis, the CSS lengths that put a picture's pixels on the device's. */
function alignAxis({ start, visible, size, pan }, grid) {
  const devicePixelsPerStep = devicePixelRatio / grid;
  const firstStep = Math.round(start * grid);
  const firstPixel = firstStep * devicePixelsPerStep;
  const inset = Math.ceil(firstPixel - SLACK) - firstPixel;
  return {
    nudge: firstStep / grid - start,
    opening: Math.ceil((visible + inset) / devicePixelsPerStep - SLACK) / grid,
    size: size / grid,
    shift: (inset - pan) / devicePixelRatio,
  };
}

export class Pane {
  #caption;
  #frame;
  #opening;
  #layers = {};

  /** `beside` and `stacked` are its captions in the two layouts, and `holdKey` holds it alone. */
  constructor({ name, beside, stacked, holdKey }) {
    const slot = byId("pane").content.firstElementChild.cloneNode(true);
    Object.assign(slot.dataset, { pane: name, hold: name, keys: holdKey });
    slot.querySelector(".beside").textContent = beside;
    slot.querySelector(".stacked").textContent = stacked;
    this.slot = slot;
    this.name = name;
    this.#caption = slot.querySelector("figcaption");
    this.#frame = slot.querySelector(".frame");
    this.#opening = slot.querySelector(".opening");
  }

  /** The space for the picture, in whole device pixels. */
  get room() {
    const { width, height } = this.slot.getBoundingClientRect();
    const inPixels = (length) => Math.max(1, Math.floor(length * devicePixelRatio));
    return { x: inPixels(width), y: inPixels(height - this.#caption.offsetHeight) };
  }

  /** `layers` are decoded images by name, the lowest first. */
  load(layers) {
    // An image without a source gives up its pixels now, and not at some later garbage collection.
    for (const image of Object.values(this.#layers)) image.removeAttribute("src");
    this.#layers = layers;
    this.slot.hidden = Object.keys(layers).length === 0;
    for (const [name, image] of Object.entries(layers)) {
      // "sync" keeps the browser from painting a frame without the image.
      Object.assign(image, { alt: "", decoding: "sync", draggable: false });
      image.dataset.layer = name;
    }
    this.#opening.replaceChildren(...Object.values(layers));
  }

  /** Opacity is only ever 0 or 1, so nothing is blended. A `layer` of null leaves the surround. */
  show(layer) {
    this.slot.dataset.showing = layer ?? "nothing";
    for (const [name, image] of Object.entries(this.#layers)) image.style.opacity = Number(name === layer);
  }

  /** `x` and `y` each give the picture's `size`, the `visible` length and the `pan`, in device pixels. */
  resize({ x, y }) {
    this.#setLengths({ "frame-x": x.visible / devicePixelRatio, "frame-y": y.visible / devicePixelRatio });
    for (const [name, { size, visible, pan }] of Object.entries({ x, y })) {
      this.slot.classList.toggle(`pans-${name}`, visible < size);
      this.slot.style.setProperty(`--before-${name}`, `${(100 * pan) / size}%`);
      this.slot.style.setProperty(`--visible-${name}`, `${(100 * visible) / size}%`);
    }
  }

  /** Takes the same axes, once every pane has its size and so its place. */
  align(axes) {
    const grid = gridStepsPerCssPixel();
    const corner = this.#frame.getBoundingClientRect();
    this.slot.style.setProperty("--scale", grid / devicePixelRatio);
    for (const [name, axis] of Object.entries(axes)) {
      const lengths = Object.entries(alignAxis({ ...axis, start: corner[name] }, grid));
      this.#setLengths(Object.fromEntries(lengths.map(([part, length]) => [`${part}-${name}`, length])));
    }
  }

  #setLengths(lengths) {
    for (const [name, length] of Object.entries(lengths)) {
      this.slot.style.setProperty(`--${name}`, `${length}px`);
    }
  }
}
