// The full-page screens, of which one is up at a time, and the trial screen beneath them.

import { byId } from "./dom.js";

// Consent is never given by the Enter that got through the screen before.
const DEFAULT_BUTTON = ".primary:not([hidden], .deliberate)";

function reveal(screen) {
  for (const other of document.querySelectorAll(".screen")) other.hidden = other !== screen;
  // It keeps its layout while covered, so that the pictures are in place the moment it is back.
  byId("trial").inert = screen !== null;
}

export function showTrials() {
  reveal(null);
}

/** Resolves to the value of the button that the observer chose. `without` lists values not to offer. */
export function showScreen(id, { without = [] } = {}) {
  const screen = byId(id);
  const form = screen.querySelector("form");
  for (const button of form.querySelectorAll("[type=submit]")) button.hidden = without.includes(button.value);
  reveal(screen);
  screen.scrollTo(0, 0);

  // With the focus on a button, the Space meant for the next pair would skip this screen.
  const heading = screen.querySelector("h1");
  heading.tabIndex = -1;
  heading.focus();
  screen.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    if (event.repeat) event.preventDefault();
    else if (event.target.matches("h1, .screen")) screen.querySelector(DEFAULT_BUTTON)?.click();
    // This press is spent, and must not reach the trial screen as well.
    event.stopPropagation();
  };
  screen.tabIndex = -1;

  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      if (event.submitter && !event.submitter.hidden) resolve(event.submitter.value);
    };
  });
}
