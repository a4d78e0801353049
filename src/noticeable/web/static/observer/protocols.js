// The kinds of trial. A new one is an entry here, and its `data-for` parts in index.html.

import { Holding, Still, TimedToggling, Toggling } from "./comparisons.js";
import { Flicker } from "./flicker.js";

const SIDES = ["left", "right"];

/** `rightAnswer` gives the side that a trainee should choose, from the one that is closer. */
function choosing(rightAnswer, praise) {
  return {
    panes: SIDES,
    answers: [...SIDES, "tie"],
    // Always the side that was chosen. Only the server knows what that means for the question.
    reply: (choice) => ({ choice }),
    teach: ({ closer }, { choice }) => ({
      text: choice === rightAnswer(closer) ? praise : "Not quite. Look again for the damage.",
      undamaged: closer,
    }),
  };
}

function rating(labels) {
  return {
    panes: ["image"],
    answers: labels.map((_, index) => `${index + 1}`),
    reply: (name) => ({ rating: Number(name) }),
    teach: ({ undamaged }) => ({
      text: undamaged ? "This is an undamaged picture." : "This picture is badly damaged.",
      undamaged: undamaged ? "image" : undefined,
    }),
  };
}

/**
 * `compare` makes the comparison for answering, and `review` the one for looking again after feedback.
 * A trial that `isTimed` cannot be taken up again after an interruption.
 */
export function protocolsOf({ aic3, labels }) {
  const comparing = (Asking, Reviewing = Asking) => ({
    compare: (host) => new Asking(host, aic3),
    review: (host) => new Reviewing(host, aic3),
  });
  const pair = choosing((closer) => closer, "Correct. That one is undamaged.");
  const triplet = {
    ...choosing((closer) => SIDES.find((side) => side !== closer), "Correct. That one is damaged."),
    question: "Which is more distorted?",
    isTimed: true,
  };
  const scale = rating(labels ?? []);
  return {
    pair: { ...pair, ...comparing(Holding), question: "Which is closer to the original?" },
    plain: { ...triplet, ...comparing(TimedToggling, Toggling) },
    boosted: { ...triplet, ...comparing(Flicker, Toggling), flickers: true },
    rating: { ...scale, ...comparing(Still), question: "How good is its quality?" },
    staircase: { ...scale, ...comparing(Holding), question: "How bad is the difference?" },
  };
}
