// The contact sheet: each choice is stored as it is made.
import { change } from "./change.js";

// One after another, so that the server sees the choices in the order they were made.
let stored = Promise.resolve();

async function store(card, input, value) {
  const [shown, saved] =
    input.type === "checkbox" ? ["checked", "defaultChecked"] : ["value", "defaultValue"];
  if (!(await change("choice", { reference: card.dataset.reference, [input.name]: value }))) {
    input[shown] = input[saved];
    return;
  }
  input[saved] = value;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.getElementById("counts").replaceWith(page.getElementById("counts"));
}

for (const card of document.querySelectorAll(".card")) {
  card.addEventListener("submit", (event) => event.preventDefault());
  card.addEventListener("change", ({ target }) => {
    const value = target.type === "checkbox" ? target.checked : target.value;
    const next = () => store(card, target, value);
    stored = stored.then(next, next);
  });
}
