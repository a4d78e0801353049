// The server's routes. Each request is safe to repeat, and is repeated until the server takes or refuses it.

import { delay } from "./dom.js";

const TIMEOUT_MS = 15_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const NO_CONTENT = 204;
const TOO_MANY_REQUESTS = 429;

/** The server understood and said no, so asking again would not help. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const troubles = new Map();
let onTrouble = () => {};

/** `listener` is told why requests are failing, and gets undefined once none is. */
export function watchConnection(listener) {
  onTrouble = listener;
}

async function attempt(url, body) {
  const sending = { method: "POST", headers: { "Content-Type": "application/json" } };
  const options = body === undefined ? {} : { ...sending, body: JSON.stringify(body) };
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const isJson = response.status !== NO_CONTENT && response.headers.get("Content-Type")?.includes("json");
  const reply = await (isJson ? response.json() : response.arrayBuffer());
  return { status: response.status, reply };
}

export async function request(url, body) {
  const thisRequest = Symbol(url);
  for (let wait = FIRST_RETRY_MS; ; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
    const { status, reply } = await attempt(url, body).catch(() => ({}));
    const reason = status
      ? (reply.detail ?? `The server gave error ${status}.`)
      : "The server does not reply.";
    if (status < 500 && status !== TOO_MANY_REQUESTS) {
      if (troubles.delete(thisRequest)) onTrouble([...troubles.values()][0]);
      if (status >= 400) throw new Refusal(status, reason);
      return reply;
    }
    troubles.set(thisRequest, reason);
    onTrouble(reason);
    await delay(wait);
  }
}

export const getStudy = () => request("/api/study");
export const startSession = (arrival) => request("/api/sessions", arrival);
export const getDisplayCheck = () => request("/api/display-check");
export const stopFlicker = (session) => request(`/api/sessions/${session}/stop-flicker`, {});
export const getTrial = (session) => request(`/api/sessions/${session}/trial`);
export const sendAnswer = (trial, answer) => request(`/api/trials/${trial}/answer`, answer);
export const undoAnswer = (trial) => request(`/api/trials/${trial}/undo`, {});
