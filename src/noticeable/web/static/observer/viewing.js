// The form for the viewing conditions. A crowd must fill it in, and is asked for no free text.

import { address } from "./address.js";
import { getStudy } from "./api.js";
import { byId } from "./dom.js";
import { showScreen } from "./screens.js";
import { Stored } from "./storage.js";

const form = byId("viewing").querySelector("form");
// Its value is CSS pixels per millimetre.
const slider = byId("card-size");
// A crowd's conditions belong to the device, so the browser keeps them.
const lastOnThisDevice = new Stored("localStorage", "viewing", {});
// Unknown until the observer has matched the card: the slider's default is no measurement.
let mmPerPixel;

function drawCard() {
  byId("card").style.setProperty("--mm", `${slider.value}px`);
  byId("card-reading").textContent = mmPerPixel
    ? `${Math.round(25.4 / mmPerPixel)} pixels per inch`
    : "Not measured";
  const isNeeded = form.elements.no_card?.checked === false && !mmPerPixel;
  slider.setCustomValidity(isNeeded ? "Slide until the outline fits your card." : "");
}

form.addEventListener("input", ({ target }) => {
  if (target === slider) mmPerPixel = 1 / (slider.valueAsNumber * devicePixelRatio);
  drawCard();
});

/** Starts from the last session's conditions. Resolves to those that the observer and the address gave. */
export async function askViewing({ mode }) {
  const isCrowd = mode === "crowd";
  const remembered = (isCrowd ? lastOnThisDevice.value : (await getStudy()).viewing) ?? {};
  const fields = form.querySelectorAll(".fields [name]");
  for (const field of fields) {
    field.value = address[field.name] ?? remembered[field.name] ?? "";
    field.required = isCrowd;
  }
  mmPerPixel = remembered.mm_per_pixel ?? undefined;
  if (mmPerPixel) slider.value = 1 / (mmPerPixel * devicePixelRatio);
  drawCard();

  const viewing = { laboratory: address.laboratory, display: address.display };
  if ((await showScreen("viewing")) === "skip") return viewing;
  if (!form.elements.no_card?.checked) viewing.mm_per_pixel = mmPerPixel;
  for (const { name, type, value } of fields) {
    if (value.trim()) viewing[name] = type === "number" ? Number(value) : value.trim();
  }
  if (isCrowd) lastOnThisDevice.value = viewing;
  return viewing;
}
