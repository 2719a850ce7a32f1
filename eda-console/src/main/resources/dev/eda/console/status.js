// The bar that says how old the page's data is, and what can't be reached.
import { longestWait } from "./api.js";
import { freshness } from "./data.js";
import { ago, button, capital, h, millisSince, mishap, report } from "./view.js";

const PATIENCE_MILLIS = 4000;
/** The application takes a sample every five seconds. */
const OLD_SAMPLE_MILLIS = 30_000;

/** The overview is answered from memory, so it is the application itself that fails if that does. */
function trouble(overview, errors, sampleAge) {
  if (overview.error) return overview.error.message;
  if (Date.now() - overview.at > 2 * PATIENCE_MILLIS && longestWait() > PATIENCE_MILLIS) return "The application doesn't answer.";
  const outages = overview.data?.outages.map(({ what }) => `${capital(what)} can't be reached.`).join(" ");
  if (outages || errors.length) return outages || errors[0].message;
  if (sampleAge > OLD_SAMPLE_MILLIS) return "The application's figures are out of date.";
  return longestWait() > PATIENCE_MILLIS && "The application is slow to answer.";
}

export function status(overview) {
  const { at, errors } = freshness();
  const sampledAt = overview.data?.sampledAt;
  const sampleAge = Date.parse(sampledAt) > 0 ? millisSince(sampledAt) : 0;
  const age = Math.max(Date.now() - at, sampleAge);
  const text = trouble(overview, errors, sampleAge);
  const signIn = errors.some((error) => error.status === 401) && button("Sign in", () => location.reload());
  return {
    isStale: !!text,
    bar: text
      ? h("div.status.bad", null, h("strong", { role: "alert" }, text), at < Infinity && ` What you see was read ${ago(age)}. `, signIn || " Trying again…")
      : h("div.status", null, at < Infinity ? `Updated ${ago(age)}` : "Loading…"),
    failure: mishap.text && h("div.notice.bad.mishap", { role: "alert" }, mishap.text, button("Dismiss", () => report(null), "quiet")),
  };
}
