// Paths are relative to the endpoint, so that any port, context path or proxy prefix works.

const DEADLINE_MILLIS = 15_000;

const underWay = new Set();
let csrf = {};

/** For how long the oldest open request has been waiting for its answer. */
export const longestWait = () => Math.max(0, ...[...underWay].map(({ since }) => performance.now() - since));

const failure = (message, status) => Object.assign(new Error(message), { status });

async function call(path, options) {
  const request = { since: performance.now() };
  let response, text;
  underWay.add(request);
  try {
    // Spring Security answers a request that says it is a script's with 401, and not with the browser's password prompt.
    const headers = { Accept: "application/json", "X-Requested-With": "XMLHttpRequest", ...options?.headers };
    response = await fetch(path, { ...options, headers, redirect: "manual", signal: AbortSignal.timeout(DEADLINE_MILLIS) });
    text = await response.text();
  } catch {
    throw failure(`The application doesn't answer.${options ? " It may have done this all the same." : ""}`);
  } finally {
    underWay.delete(request);
  }
  if (response.headers.has("X-Eda-Csrf-Token")) {
    csrf = { [response.headers.get("X-Eda-Csrf-Header")]: response.headers.get("X-Eda-Csrf-Token") };
  }
  if (response.status === 401 || response.type === "opaqueredirect") throw failure("You are signed out.", 401);
  if (response.status === 403) throw failure("You aren't allowed to do that.", 403);
  // A proxy may answer with a page of its own.
  const body = response.headers.get("Content-Type")?.includes("json") ? parse(text) : undefined;
  if (!response.ok || body === undefined) throw failure(body?.error ?? `The application answered ${response.status}.`, response.status);
  return body;
}

/** The numbers in a payload or an entity may have more digits than JavaScript's, so they are kept as they were written. */
function parse(text) {
  const exact = JSON.parse(text, (key, value, context) => (typeof value === "number" && context?.source ? JSON.rawJSON(context.source) : value));
  const merge = (plain, written) => {
    for (const key of Object.keys(plain ?? {})) {
      if (["payload", "state", "oldValue", "newValue"].includes(key)) plain[key] = written[key];
      else if (typeof plain[key] === "object") merge(plain[key], written[key]);
    }
    return plain;
  };
  return merge(JSON.parse(text), exact);
}

function present(values) {
  return Object.entries(values).filter(([, value]) => value != null && value !== "");
}

export function query(values) {
  const text = new URLSearchParams(present(values)).toString();
  return text ? `?${text}` : "";
}

export function get(path, parameters = {}) {
  return call(path + query(parameters));
}

/** For a `catch`: what doesn't exist is null. */
export const orNull = (error) => (error.status === 404 ? null : Promise.reject(error));

export async function post(path, fields = {}) {
  const send = (headers) =>
    call(path, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(Object.fromEntries(present(fields))),
    });
  // The token lasts only as long as the session, which may have been renewed since the page was loaded.
  await get("console/session");
  try {
    return await send(csrf);
  } catch (error) {
    // Spring Security's set-up for single-page applications wants the cookie's token instead.
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/);
    if (error.status !== 403 || !cookie) throw error;
    return send({ "X-XSRF-TOKEN": cookie[1] });
  }
}
