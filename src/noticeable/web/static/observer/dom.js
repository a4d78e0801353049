// Small helpers for the document and its clock.

export const byId = (id) => document.getElementById(id);

export function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

/** "1 answer", "2,400 answers". */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
