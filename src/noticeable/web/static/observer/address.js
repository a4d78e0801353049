// What the page's address says about the observer and their seat.

// A platform's template that was never filled in: {{%PROLIFIC_PID%}}, ${workerId}, [id] or <id>.
const PLACEHOLDER = /[{}%$<>[\]]/;
const LONGEST_LABEL = 200;

const query = new URLSearchParams(location.search);

function firstOf(...names) {
  const values = names.flatMap((name) => query.getAll(name)).map((value) => value.trim());
  return values.find((value) => value && !PLACEHOLDER.test(value))?.slice(0, LONGEST_LABEL);
}

const label = (name) => query.get(name)?.trim().slice(0, LONGEST_LABEL) || undefined;

export const address = {
  link: new URLSearchParams(location.hash.slice(1)).get("link")?.trim() || undefined,
  participant: firstOf("PROLIFIC_PID", "workerId", "participant"),
  isPreview: query.get("assignmentId") === "ASSIGNMENT_ID_NOT_AVAILABLE",
  laboratory: label("laboratory"),
  display: label("display"),
};

export const personalLink = (token) => `${location.origin}/#link=${token}`;

// Another person's link, opened in this tab, differs only in its fragment, which loads nothing by itself.
addEventListener("hashchange", () => location.reload());
