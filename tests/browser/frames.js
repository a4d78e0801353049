// A screen of `hz` that never drops a frame, however busy the machine is. A test can hold it, and step it.
(hz) => {
  const realFrame = requestAnimationFrame.bind(window);
  let waiting = [];
  let now = 0;

  function draw(periods = 1) {
    now += (periods * 1000) / hz;
    const due = waiting;
    waiting = [];
    for (const callback of due) callback(now);
  }

  function tick() {
    if (!window.screenFrames.held) draw();
    if (waiting.length > 0) realFrame(tick);
  }

  window.requestAnimationFrame = (callback) => {
    if (waiting.push(callback) === 1 && !window.screenFrames.held) realFrame(tick);
  };

  window.screenFrames = {
    held: false,

    /** Holds, then draws `count` frames, `periods` apart. Gives each one's opaque layers. */
    async step(count, periods = 1) {
      this.held = true;
      const seen = [];
      while (seen.length < count) {
        draw(periods);
        await scheduler.postTask(() => {});
        const opaque = (image) => image.checkVisibility({ opacityProperty: true, visibilityProperty: true });
        const images = [...document.querySelectorAll("#stage img")].filter(opaque);
        seen.push(images.map((image) => image.dataset.layer).join(" "));
      }
      return seen;
    },

    release() {
      this.held = false;
      realFrame(tick);
    },
  };
}
