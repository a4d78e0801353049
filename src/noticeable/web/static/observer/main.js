// Joins the page's parts, and resumes or begins a sitting.

import { getStudy } from "./api.js";
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { Engine } from "./engine.js";
import { measureRefreshRate, watchPixelRatio } from "./environment.js";
import { Outbox } from "./outbox.js";
import { PairView } from "./pair.js";
import { showScreen } from "./screens.js";
import { Sitting } from "./sitting.js";
import { Status } from "./status.js";
import { askViewing } from "./viewing.js";
import { welcome } from "./welcome.js";

const VIEWS = { pair: PairView };

async function observe() {
  const status = new Status();
  const study = await getStudy();
  document.title = study.title;
  status.showProgress(study.progress);
  const outbox = new Outbox(study.title, status);
  await outbox.emptied();

  const sitting = new Sitting(study.break_after_minutes);
  // The server refuses a session on simulated answers, and its message says what to do.
  if (study.simulated) await sitting.begin({});
  if (!(await sitting.canResume())) {
    if (study.progress.answered >= study.progress.total) await showScreen("done", { without: ["undo"] });
    await welcome(study);
    await sitting.begin(await askViewing());
  }

  const controls = new Controls(byId("trial"));
  const view = new VIEWS[study.protocol](controls, status);
  await new Engine({ view, controls, sitting, outbox, status }).run();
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
