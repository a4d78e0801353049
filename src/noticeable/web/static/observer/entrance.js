// From opening the page to a session: who the observer is, what they agree to, and where they sit.

import { address, personalLink } from "./address.js";
import { Refusal } from "./api.js";
import { showCopyable } from "./copyable.js";
import { byId } from "./dom.js";
import { dynamicRange, prefersStillness } from "./environment.js";
import { readDigits, requireHighRange } from "./hdr.js";
import { showScreen } from "./screens.js";
import { Stored } from "./storage.js";
import { askViewing } from "./viewing.js";
import { welcome } from "./welcome.js";

export class Entrance {
  #study;
  #sitting;
  #isCrowd;
  #lastLink;
  // A crowd's `link` or `participant`. Neither makes a new observer.
  #who = {};

  constructor(study, sitting) {
    this.#study = study;
    this.#sitting = sitting;
    this.#isCrowd = study.mode === "crowd";
    this.#lastLink = new Stored("localStorage", `link.${study.title}`, undefined);
  }

  /** Resumes this tab's session, or begins one. */
  async enter() {
    const study = this.#study;
    // The server refuses a session on simulated answers, and its message says what to do.
    if (study.simulated) await this.#sitting.begin({});
    if (this.#isCrowd && address.isPreview) await showScreen("preview");
    if (this.#isCrowd) this.#who = await this.#identify();
    if ((!this.#isCrowd || this.#sitting.belongsTo(this.#who)) && (await this.#sitting.canResume())) {
      return this.#keepLink();
    }
    const { progress } = study;
    if (progress && progress.answered >= progress.total) await showScreen("done", { without: ["undo"] });
    if (study.hdr) await requireHighRange();
    await welcome(study);
    if (this.#isCrowd) await this.#askConsent();
    await this.takeSeat();
  }

  /** Begins a session, after all the questions whose answers can change from one to the next. */
  async takeSeat() {
    const study = this.#study;
    if (study.hdr) await requireHighRange();
    const viewing = await askViewing(study);
    const flicker = study.aic3?.boosted ? await this.#askFlicker() : false;
    const arrival = { ...this.#who, viewing, flicker, consent: this.#isCrowd };
    for (let complaint; ; ) {
      const display = study.hdr ? await readDigits(complaint) : undefined;
      try {
        await this.#sitting.begin({ ...arrival, display, dynamic_range: dynamicRange() });
        return this.#keepLink();
      } catch (error) {
        if (!(study.hdr && error instanceof Refusal && error.message.includes("digits"))) throw error;
        complaint = error.message;
      }
    }
  }

  /** Unless the address says who it is, the page asks: a laboratory's machine has many users. */
  async #identify() {
    const { link, participant } = address;
    const { open_link } = this.#study;
    if (link || (participant && open_link)) return { link, participant };
    const earlier = this.#sitting.link ?? this.#lastLink.value;
    if (earlier && (await showScreen("returning")) === "same") return { link: earlier };
    if (!open_link) throw new Error("This study is by invitation. Please use your personal link.");
    return {};
  }

  #keepLink() {
    const { link } = this.#sitting;
    if (!link) return;
    this.#who = { ...this.#who, link };
    this.#lastLink.value = link;
    showCopyable("link", personalLink(link));
  }

  async #askConsent() {
    byId("consent-text").textContent = this.#study.consent;
    while ((await showScreen("consent")) !== "agree") await showScreen("declined");
  }

  async #askFlicker() {
    const { flicker } = byId("flicker").querySelector("form").elements;
    const declinedBefore = this.#sitting.flicker === false;
    flicker.value = prefersStillness() || declinedBefore ? "no" : "yes";
    for (;;) {
      await showScreen("flicker");
      if (flicker.value === "yes" || this.#study.aic3.plain) return flicker.value === "yes";
      await showScreen("declined");
    }
  }
}
