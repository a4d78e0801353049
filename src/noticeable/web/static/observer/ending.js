// The last screen.

import { getStudy } from "./api.js";
import { showCopyable } from "./copyable.js";
import { byId, counted } from "./dom.js";
import { showScreen } from "./screens.js";

// None may say which trials were checks, or how many were missed.
const ENDINGS = {
  complete: ["You have finished", "Thank you for lending us your eyes."],
  full: ["There is nothing for you at the moment", "Thank you for your time. A place may come free later."],
  unqualified: [
    "Thank you for trying",
    "The differences in this study seem hard to see on your screen, so it ends here. That often comes down " +
      "to the display or the light.",
  ],
  stopped: [
    "Your part ends here",
    "Thank you for your time. We have no more pictures for you in this study.",
  ],
};

function thankCrowd({ ending, code, tally }) {
  [byId("ending-title").textContent, byId("ending-text").textContent] = ENDINGS[ending];
  byId("tally").textContent = tally ? `You gave ${counted(tally, "answer")}, and all are saved.` : "";
  showCopyable("code", code);
  return showScreen("ending", { without: ending === "full" ? [] : ["again"] });
}

/** Resolves if the observer wants to "undo", to look "again" for trials, or a new session: "viewing". */
export async function sayDone(study, done, sitting) {
  if (done.ending === "paused") return showScreen("faults");
  if (done.ending) return thankCrowd(done);
  const without = sitting.undoable ? [] : ["undo"];
  const progress = study.aic3?.boosted ? (await getStudy()).progress : undefined;
  return showScreen(progress?.answered < progress?.total ? "only-flicker" : "done", { without });
}
