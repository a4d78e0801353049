// The first screen: the task, and what the study holds.

import { byId, counted, element } from "./dom.js";
import { showScreen } from "./screens.js";

export function welcome({ title, categories, progress }) {
  const references = Object.values(categories).reduce((sum, count) => sum + count, 0);
  byId("title").textContent = title;
  byId("size").textContent = `${counted(references, "image")}, ${counted(progress.total, "pair")}`;
  const items = Object.entries(categories).map(([name, count]) => {
    const item = element("li", `${name} `);
    item.append(element("b", count));
    return item;
  });
  byId("categories").replaceChildren(...items);
  const returning = progress.answered + progress.training_answered > 0;
  byId("so-far").hidden = !returning;
  return showScreen("welcome", { without: [returning ? "start" : "continue"] });
}
