// Keeps the progress current. The report is slow to make, so it changes only on a reload.
const EVERY_MS = 5000;

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  document.getElementById("offline").hidden = Boolean(response?.ok);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.getElementById("progress").replaceWith(page.getElementById("progress"));
  }
}

setInterval(() => document.hidden || refresh(), EVERY_MS);
