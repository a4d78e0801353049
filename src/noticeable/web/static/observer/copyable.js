// Text for the observer to take away: a completion code, or their personal link.

const CONFIRMATION_MS = 2000;

/** Fills each `data-copyable` box of this name, or hides it if there is no `text`. */
export function showCopyable(name, text) {
  for (const box of document.querySelectorAll(`[data-copyable=${name}]`)) {
    const [field, button] = box.querySelectorAll("input, button");
    box.hidden = !text;
    field.value = text ?? "";
    field.onfocus = () => field.select();
    button.onclick = () => {
      field.select();
      // `navigator.clipboard` is missing over plain HTTP, as on a laboratory's own network.
      if (!document.execCommand("copy")) return;
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren("Copy"), CONFIRMATION_MS);
    };
  }
}
