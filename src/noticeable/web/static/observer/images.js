// Images as the server sent them. No canvas comes between, which would flatten HDR.

import { request } from "./api.js";

const DECODE_ATTEMPTS = 3;

export async function decodedImage(url) {
  for (let attempt = 0; attempt < DECODE_ATTEMPTS; attempt++) {
    const image = new Image();
    image.src = url;
    try {
      await image.decode();
      return image;
    } catch {
      // An image does not say why it failed. This waits out a lost connection, and throws on a refusal.
      await request(url);
    }
  }
  throw new Error("The browser could not decode one of the study's images.");
}
