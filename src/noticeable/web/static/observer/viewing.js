// The form for the viewing conditions.

import { getStudy } from "./api.js";
import { byId } from "./dom.js";
import { showScreen } from "./screens.js";

const FIELDS = ["distance_cm", "ambient_light", "display", "laboratory"];
const form = byId("viewing").querySelector("form");
// Its value is CSS pixels per millimetre.
const slider = byId("card-size");
// Unknown until the observer has matched the card: the slider's default is no measurement.
let mmPerPixel;

function drawCard() {
  byId("card").style.setProperty("--mm", `${slider.value}px`);
  byId("card-reading").textContent = mmPerPixel
    ? `${Math.round(25.4 / mmPerPixel)} pixels per inch`
    : "Not measured";
}

slider.addEventListener("input", () => {
  mmPerPixel = 1 / (slider.valueAsNumber * devicePixelRatio);
  drawCard();
});

/** Starts from the last session's conditions. Resolves to those that the observer gave, or to none. */
export async function askViewing() {
  const remembered = (await getStudy()).viewing ?? {};
  for (const name of FIELDS) form.elements[name].value = remembered[name] ?? "";
  mmPerPixel = remembered.mm_per_pixel ?? undefined;
  if (mmPerPixel) slider.value = 1 / (mmPerPixel * devicePixelRatio);
  drawCard();

  if ((await showScreen("viewing")) === "skip") return {};
  const viewing = { mm_per_pixel: mmPerPixel };
  for (const name of FIELDS) {
    const { type, value } = form.elements[name];
    if (value.trim()) viewing[name] = type === "number" ? Number(value) : value.trim();
  }
  return viewing;
}
