// Sends one change of a reference, and says so if it is refused.

export function say(text) {
  document.getElementById("message").textContent = text;
}

export async function change(route, body) {
  try {
    const response = await fetch(`/references/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    say(response.ok ? "" : `Not changed: ${(await response.json()).detail}`);
    return response.ok;
  } catch {
    say("The server does not answer. Reload the page to see what it holds.");
    return false;
  }
}
