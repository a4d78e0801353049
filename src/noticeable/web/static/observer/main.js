// Joins the page's parts, and resumes or begins a sitting.

import { getStudy } from "./api.js";
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { Engine } from "./engine.js";
import { Entrance } from "./entrance.js";
import { watchPixelRatio } from "./environment.js";
import { measureRefreshRate } from "./frames.js";
import { Outbox } from "./outbox.js";
import { protocolsOf } from "./protocols.js";
import { showScreen } from "./screens.js";
import { Sitting } from "./sitting.js";
import { Status } from "./status.js";
import { View } from "./view.js";

/** Removes the parts whose `data-only` is not true of this study. */
function tailor({ title, mode, aic3 }) {
  document.title = title;
  const facts = [mode, aic3?.plain ? "with-plain" : "without-plain"];
  for (const part of document.querySelectorAll("[data-only]")) {
    if (!facts.includes(part.dataset.only)) part.remove();
  }
}

async function observe() {
  const status = new Status();
  const study = await getStudy();
  tailor(study);
  if (study.progress) status.showProgress(study.progress);
  const outbox = new Outbox(study.title, status);
  await outbox.emptied();

  const sitting = new Sitting(study.break_after_minutes);
  const entrance = new Entrance(study, sitting);
  await entrance.enter();

  const controls = new Controls(byId("trial"));
  const view = new View(controls, status, study.labels);
  const protocols = protocolsOf(study);
  await new Engine({ study, protocols, view, controls, entrance, sitting, outbox, status }).run();
}

measureRefreshRate();
// Another monitor may have another rate.
watchPixelRatio(measureRefreshRate);

try {
  await observe();
} catch (error) {
  byId("failure").textContent = error.message;
  await showScreen("stopped");
  location.reload();
}
