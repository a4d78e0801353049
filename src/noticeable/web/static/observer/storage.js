// A value that outlives a reload. Where the browser forbids storage, it lasts as long as the page.

export class Stored {
  #area;
  #key;
  #value;
  #inMemoryOnly = false;

  /** `area` is "localStorage" (shared by all tabs, for good) or "sessionStorage" (this tab's). */
  constructor(area, name, initial) {
    this.#area = area;
    this.#key = `noticeable.${name}`;
    this.#value = initial;
  }

  get value() {
    this.#useStorage((storage) => {
      this.#value = JSON.parse(storage.getItem(this.#key)) ?? this.#value;
    });
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    this.#useStorage((storage) => storage.setItem(this.#key, JSON.stringify(value)));
  }

  #useStorage(use) {
    try {
      if (!this.#inMemoryOnly) use(window[this.#area]);
    } catch {
      this.#inMemoryOnly = true;
    }
  }
}
