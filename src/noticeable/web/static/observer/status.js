// What the observer is told about progress, and about answers that are not saved.

import { watchConnection } from "./api.js";
import { byId, counted } from "./dom.js";

// An answer is normally saved in milliseconds. One that takes this long is worth a warning.
const PATIENCE_MS = 2000;
const NOTICE_MS = 3000;

function describeDuration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (minutes < 1) return "under a minute";
  if (minutes < 60) return `about ${minutes} min`;
  // Rounded, so that the estimate does not twitch with every answer.
  const rounded = 5 * Math.round(minutes / 5);
  return `about ${Math.floor(rounded / 60)} h${rounded % 60 ? ` ${rounded % 60} min` : ""}`;
}

function describeProgress(progress, stage) {
  const { answered, total, training_answered, training_total, seconds_per_answer, tally } = progress;
  // A crowd's qualifier comes before any batch that has a size.
  if (training_answered < training_total && (answered < total || progress.most_batches)) {
    return `${stage === "qualifier" ? "Check" : "Practice"}: ${training_answered} of ${training_total} done`;
  }
  if (total === 0) return "";
  const count = `${answered.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  if (progress.most_batches) return `${count} in this part · ${tally.toLocaleString("en")} in all`;
  if (seconds_per_answer === null || answered >= total) return `${count} answered`;
  return `${count} · ${describeDuration((total - answered) * seconds_per_answer)} left`;
}

export class Status {
  #warnings = new Map();
  #unsent = 0;
  #overdue = false;
  #overdueTimer;
  #trouble;
  #stage;
  #noticeTimer;

  constructor() {
    watchConnection((trouble) => {
      this.#trouble = trouble;
      this.#showSaving();
    });
  }

  showProgress(progress, stage = this.#stage) {
    this.#stage = stage;
    for (const text of document.querySelectorAll(".progress-text")) {
      text.textContent = describeProgress(progress, stage);
    }
    Object.assign(byId("progress"), { max: progress.total || 1, value: progress.answered });
  }

  /** A remark that goes away by itself. */
  tell(message) {
    byId("notice").textContent = message;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => byId("notice").replaceChildren(), NOTICE_MS);
  }

  showUnsent(count) {
    this.#unsent = count;
    this.#overdue &&= count > 0;
    clearTimeout(this.#overdueTimer);
    if (count > 0) {
      this.#overdueTimer = setTimeout(() => {
        this.#overdue = true;
        this.#showSaving();
      }, PATIENCE_MS);
    }
    this.#showSaving();
  }

  /** Sets one topic's warning, or clears it if `message` is undefined. */
  warn(topic, message) {
    if (message === this.#warnings.get(topic)) return;
    if (message) this.#warnings.set(topic, message);
    else this.#warnings.delete(topic);
    byId("warning").textContent = [...this.#warnings.values()].join(" ");
  }

  #showSaving() {
    const unsent = this.#unsent > 0 ? `${counted(this.#unsent, "answer")} not saved yet.` : "";
    const message = [unsent, this.#trouble, "Still trying…"].filter(Boolean).join(" ");
    this.warn("saving", this.#trouble || this.#overdue ? message : undefined);
  }
}
