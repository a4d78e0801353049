// The screen's frames, and how fast they come.

const TIMED_FRAMES = 30;
const USUAL_PERIOD_MS = 1000 / 60;
const gaps = [];

export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

/** Calls `onFrame` with each frame's time until it returns false. The frames are timed on the way. */
export async function eachFrame(onFrame) {
  let previous;
  for (;;) {
    const now = await nextFrame();
    if (now > previous) gaps.push(now - previous);
    if (gaps.length > TIMED_FRAMES) gaps.shift();
    if (!onFrame(now)) return;
    previous = now;
  }
}

export function measureRefreshRate() {
  let left = TIMED_FRAMES;
  return eachFrame(() => left-- > 0);
}

/** A mean, since some browsers round times to 1 ms, over the latest gaps in which no frame was dropped. */
export function framePeriodMs() {
  if (gaps.length === 0) return USUAL_PERIOD_MS;
  const short = [...gaps].sort((a, b) => a - b)[Math.floor(gaps.length / 4)];
  const single = gaps.filter((gap) => Math.abs(gap - short) < short / 3);
  return single.reduce((sum, gap) => sum + gap) / single.length;
}

export const refreshHz = () => (gaps.length > 0 ? Math.round(1000 / framePeriodMs()) : undefined);
