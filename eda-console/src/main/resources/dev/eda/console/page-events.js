import { get, query } from "./api.js";
import { chainLink, envelope, value } from "./event.js";
import { startJob } from "./jobs.js";
import { ask, badge, button, card, code, dialog, duration, empty, fill, h, heading, notice, simpleName, table, time } from "./ui.js";

const FIELDS = { id: "Event id", correlation: "Correlation id", type: "Type", key: "Key" };
const PAGE = 50;
const LONGEST_CHAIN = 500;

export default async function (root, page) {
  const { writable, showValues } = page.overview();
  const field = Object.keys(FIELDS).find((name) => page.parameters[name]);
  const wanted = field ? { [field]: page.parameters[field] } : {};
  const results = h("div");
  const hits = new Map();

  /** One call searches for a moment only, so this goes on until it has enough, showing what it has. */
  async function search(found, enough) {
    for (;;) {
      found.items.forEach((hit) => hits.set(hit.event.id, hit));
      const searching = found.next && hits.size < enough;
      const more = found.next && button("Search on", async () => search(await next(found), hits.size + PAGE));
      fill(
        results,
        hits.size ? (field === "correlation" ? timeline : list)([...hits.values()]) : !searching && nothing(field, found.log),
        h("div.more", null, searching ? [h("progress", { value: found.searched, "aria-label": "Searched" }), " Searching the log…"] : more),
      );
      if (!searching || !page.isShown()) return;
      found = await next(found);
    }
  }
  const next = (found) => get("events", { ...wanted, after: found.next });

  search(await get("events", wanted), field === "correlation" ? LONGEST_CHAIN : PAGE).catch((error) => results.append(notice(error.message, "bad")));
  const title = field === "correlation" ? "Causal chain" : field ? "Found" : "Lately, on this instance";
  fill(root, heading("Events", "Find an event, and follow what led to it and what came of it", writable && button("Erase a key…", erase)), form(field, wanted, showValues), card(title, results));
}

function form(field, wanted, showValues) {
  function submit(event) {
    event.preventDefault();
    const { by, text } = Object.fromEntries(new FormData(event.target));
    location.hash = `events${query({ [by]: text })}`;
  }
  const options = Object.entries(FIELDS).map(([name, label]) => h("option", { value: name, selected: name === field, disabled: name === "key" && !showValues }, label));
  return h(
    "form.bar",
    { onsubmit: submit, role: "search" },
    h("select", { name: "by", "aria-label": "Search by" }, options),
    h("input", { name: "text", type: "search", value: wanted[field], placeholder: "The exact text", "aria-label": "Search text" }),
    h("button.primary", null, "Search"),
  );
}

function nothing(field, log) {
  if (!field) return empty("No events yet", "What this instance publishes and handles appears here.");
  return empty("Nothing found", log ? "The text must match exactly, and the event must still be within its retention." : "Without the database provider, only what this instance has lately seen can be searched.");
}

async function open(event) {
  // A listed event may lack its payload, which the log still has.
  const stored = event.payload ? null : (await get("events", { id: event.id })).items[0];
  dialog(event.type, envelope(stored?.event ?? event));
}

const attempt = ({ listener, attempt, millis, exception }) =>
  badge([listener, attempt > 1 && ` #${attempt}`, " · ", exception ? simpleName(exception) : duration(millis)], exception ? "bad" : "good");

function list(hits) {
  return table(hits, {
    Type: ({ event }) => code(event.type),
    Key: ({ event }) => value(event.key),
    Published: ({ event }) => time(event.timestamp),
    "Handled here by": ({ attempts }) => h("div.tags", null, attempts.slice(-4).map(attempt)),
    Actions: ({ event }) => [chainLink(event, "Chain"), button("Open", () => open(event))],
  });
}

/** Each event under its cause, with a bar from its publication to the last attempt that is known. */
function timeline(hits) {
  const published = ({ event }) => Date.parse(event.timestamp);
  const finished = (hit) => Math.max(published(hit), ...hit.attempts.map(({ endedAt }) => Date.parse(endedAt)));
  const start = d3.min(hits, published);
  const place = d3.scaleLinear([start, Math.max(start + 1, d3.max(hits, finished))], [0, 98]);
  const ids = new Set(hits.map(({ event }) => event.id));
  const effects = d3.group(d3.sort(hits, published), ({ event }) => (event.causationId !== event.id && ids.has(event.causationId) ? event.causationId : null));

  function rows(cause, depth) {
    return (effects.get(cause) ?? []).map((hit) => {
      const bar = h(hit.attempts.at(-1)?.exception ? "span.span.bad" : "span.span.info");
      Object.assign(bar.style, { marginLeft: `${place(published(hit))}%`, width: `${Math.max(2, place(finished(hit)) - place(published(hit)))}%` });
      const label = h("div", null, depth > 0 && h("span.muted", null, "↳ "), button(hit.event.type, () => open(hit.event), "link"), h("div.tags", null, hit.attempts.slice(-6).map(attempt)));
      label.style.paddingLeft = `${Math.min(depth, 8) * 18}px`;
      return [h("li", null, label, h("div.track", null, bar), h("span.number.muted", null, `+${duration(published(hit) - start)}`)), rows(hit.event.id, depth + 1)];
    });
  }
  return h("ol.timeline", null, rows(null, 0));
}

function erase() {
  ask({
    title: "Erase a key",
    text: "Its events are deleted from the database and from all dead letters, for every application of the namespace, whether or not they have been handled. What is on a broker's topics stays.",
    fields: { destination: { caption: "Destination" }, key: { caption: "Key" } },
    label: "Erase",
    danger: true,
    action: (fields) => startJob("keys/erase", fields),
  });
}
