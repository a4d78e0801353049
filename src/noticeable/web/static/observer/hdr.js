// What an HDR study asks of the display. The media query tells what it could do, and the digits what it does.

import { getDisplayCheck } from "./api.js";
import { byId } from "./dom.js";
import { dynamicRange } from "./environment.js";
import { decodedImage } from "./images.js";
import { showScreen } from "./screens.js";

export async function requireHighRange() {
  while (dynamicRange() !== "high") await showScreen("no-hdr");
}

/** Resolves to what the observer read, for the server to judge. `complaint` is its word on the last try. */
export async function readDigits(complaint) {
  const { digits } = byId("display-check").querySelector("form").elements;
  byId("digits-complaint").textContent = complaint ?? "";
  for (;;) {
    await requireHighRange();
    const { check, image } = await getDisplayCheck();
    const picture = await decodedImage(image);
    picture.alt = "Four digits, brighter than white";
    byId("digits-picture").replaceChildren(picture);
    digits.value = "";
    const choice = await showScreen("display-check");
    if (choice === "read" && dynamicRange() === "high") return { check, digits: digits.value };
    await showScreen("no-hdr");
  }
}
