// What the browser can tell about the screen.

import { nextFrame } from "./dom.js";

const RATIO_POLL_MS = 100;
const TIMED_FRAMES = 30;
let refreshHz;

const matches = (query) => matchMedia(query).matches;

/** Calls `listener` after a zoom, or a move to a monitor of another density. */
export function watchPixelRatio(listener) {
  let ratio = devicePixelRatio;
  // Polled, because Chromium does not always announce a change to a `resolution` media query.
  setInterval(() => {
    if (ratio === devicePixelRatio) return;
    ratio = devicePixelRatio;
    listener();
  }, RATIO_POLL_MS);
}

/** Takes the median time between frames, which a few dropped ones do not move. */
export async function measureRefreshRate() {
  const gaps = [];
  let previous = await nextFrame();
  while (gaps.length < TIMED_FRAMES) {
    const now = await nextFrame();
    gaps.push(now - previous);
    previous = now;
  }
  const median = gaps.sort((a, b) => a - b)[TIMED_FRAMES / 2];
  refreshHz = median > 0 ? Math.round(1000 / median) : undefined;
}

export function describeEnvironment() {
  return {
    pixel_ratio: devicePixelRatio,
    viewport_width: innerWidth,
    viewport_height: innerHeight,
    screen_width: screen.width,
    screen_height: screen.height,
    gamut: ["rec2020", "p3", "srgb"].find((gamut) => matches(`(color-gamut: ${gamut})`)),
    dynamic_range: matches("(dynamic-range: high)") ? "high" : "standard",
    refresh_hz: refreshHz,
  };
}
