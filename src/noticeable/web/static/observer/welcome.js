// The first screen: the task, the researcher's own words, and what a solo study holds.

import { byId, counted, element, showOnlyFor } from "./dom.js";
import { showScreen } from "./screens.js";

function showContents({ protocol, categories, progress }) {
  const references = Object.values(categories).reduce((sum, count) => sum + count, 0);
  const answers = `${protocol === "staircase" ? "about " : ""}${counted(progress.total, "answer")}`;
  byId("size").textContent = `${counted(references, "image")}, ${answers}`;
  const items = Object.entries(categories).map(([name, count]) => {
    const item = element("li", `${name} `);
    item.append(element("b", count));
    return item;
  });
  byId("categories").replaceChildren(...items);
}

export function welcome(study) {
  const { title, instructions, progress, protocol } = study;
  showOnlyFor(protocol);
  byId("title").textContent = title;
  byId("instructions").textContent = instructions.trim();
  if (progress) showContents(study);
  const returning = progress?.answered + progress?.training_answered > 0;
  byId("so-far").hidden = !returning;
  return showScreen("welcome", { without: [returning ? "start" : "continue"] });
}
