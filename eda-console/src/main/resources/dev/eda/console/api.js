// Paths are relative to the endpoint, so that any port, context path or proxy prefix works.

let csrf = {};

async function call(path, options) {
  let response;
  try {
    response = await fetch(path, { ...options, headers: { Accept: "application/json", ...options?.headers } });
  } catch {
    throw new Error("The application doesn't answer.");
  }
  if (response.headers.has("X-Eda-Csrf-Token")) {
    csrf = { [response.headers.get("X-Eda-Csrf-Header")]: response.headers.get("X-Eda-Csrf-Token") };
  }
  if (response.status === 401 || response.redirected) {
    throw new Error("You are signed out. Reload the page to sign in.");
  }
  const body = await response.text().then(parse).catch(() => null);
  if (!response.ok) {
    const message = response.status === 403 ? "You aren't allowed to do that." : body?.error;
    throw Object.assign(new Error(message ?? `The application answered ${response.status}.`), { status: response.status });
  }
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
