// What the browser can tell about the screen.

import { refreshHz } from "./frames.js";

const POLL_MS = 100;

const matches = (query) => matchMedia(query).matches;

export const dynamicRange = () => (matches("(dynamic-range: high)") ? "high" : "standard");
export const prefersStillness = () => matches("(prefers-reduced-motion: reduce)");
export const isMagnified = () => Math.abs(visualViewport.scale - 1) > 0.001;

/** Polled, because Chromium does not always announce a change to a media query about the screen. */
function watch(read, listener) {
  let value = read();
  setInterval(() => {
    if (value === read()) return;
    value = read();
    listener();
  }, POLL_MS);
}

/** Calls `listener` after a zoom, or a move to a monitor of another density. */
export const watchPixelRatio = (listener) => watch(() => devicePixelRatio, listener);

/** Calls `listener` when the tab is hidden or shown, is pinched, or gains or loses HDR. */
export function watchSight(listener) {
  document.addEventListener("visibilitychange", listener);
  visualViewport.addEventListener("resize", listener);
  watch(dynamicRange, listener);
}

export function describeEnvironment() {
  return {
    pixel_ratio: devicePixelRatio,
    viewport_width: innerWidth,
    viewport_height: innerHeight,
    screen_width: screen.width,
    screen_height: screen.height,
    gamut: ["rec2020", "p3", "srgb"].find((gamut) => matches(`(color-gamut: ${gamut})`)),
    dynamic_range: dynamicRange(),
    refresh_hz: refreshHz(),
  };
}
