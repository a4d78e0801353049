// Keeps the progress current. The report is slow to make, so it changes only on a reload.
const EVERY_MS = 5000;

async function refresh() {
  const text = await fetch(location.href)
    .then((response) => response.ok && response.text())
    .catch(() => null);
  document.getElementById("offline").hidden = Boolean(text);
  if (text) {
    const page = new DOMParser().parseFromString(text, "text/html");
    for (const folded of page.querySelectorAll("details[id]")) {
      folded.open = document.getElementById(folded.id)?.open ?? folded.open;
    }
    const [shown, latest] = [document, page].map((one) => one.getElementById("progress"));
    // Replacing it loses the focus, the selection and a click under way.
    if (!shown.isEqualNode(latest)) shown.replaceWith(latest);
  }
}

// One request at a time, so that a busy server gets no queue of them.
for (;;) {
  await new Promise((resume) => setTimeout(resume, EVERY_MS));
  if (!document.hidden) {
    await refresh();
  }
}
