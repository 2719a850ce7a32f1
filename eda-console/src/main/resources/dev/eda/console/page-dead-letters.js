import { get, post, query } from "./api.js";
import { HIDDEN, envelope, value } from "./event.js";
import { startJob } from "./jobs.js";
import { ask, button, card, code, count, dialog, empty, facts, fill, h, heading, json, link, paged, plural, simpleName, table, time, toast } from "./ui.js";

const FILTERS = ["listener", "exception", "type", "destination", "key"];

export default async function (root, page) {
  const filter = Object.fromEntries(FILTERS.map((name) => [name, page.parameters[name]]).filter(([, text]) => text));
  const { writable, showValues } = page.overview();
  const narrowed = Object.keys(filter).length > 0;
  const content = h("div");
  let shownTotal;
  let seen;

  async function draw({ total, causes }) {
    shownTotal = total;
    const letters = total > 0 && (await paged((after) => get("dead-letters", { ...filter, after, limit: 25 }), (items) => list(items, writable)));
    const nothing = narrowed
      ? empty("No dead letter matches", link("dead-letters", {}, "Show all of them"))
      : empty("No dead letters", "An event appears here once a listener has used up its retries on it.");
    fill(content, total ? [card(`${plural(total, "dead letter")}, by cause`, byCause(causes, filter, writable)), card("Oldest first", letters)] : card(null, nothing));
  }
  const causes = () => get("dead-letters/causes", filter);
  const deadInAll = () => page.overview().groups.reduce((sum, group) => sum + group.dead, 0);
  page.onChange(async () => draw(await causes()));
  // Counting by cause is the costly part, so it is only done again when the sampled number has changed.
  page.onRefresh(async () => {
    if (seen !== (seen = deadInAll())) {
      const now = await causes();
      if (now.total !== shownTotal) await draw(now);
    }
  });
  await draw(await causes());
  fill(root, heading("Dead letters", "Events that a listener has given up on. Mend the cause, and replay them."), filters(filter, showValues), content);
}

function filters(filter, showValues) {
  function apply(event) {
    event.preventDefault();
    location.hash = `dead-letters${query(Object.fromEntries(new FormData(event.target)))}`;
  }
  const field = (name) => h("input", { name, value: filter[name], placeholder: name[0].toUpperCase() + name.slice(1), "aria-label": name });
  return h("form.bar", { onsubmit: apply, role: "search" }, FILTERS.filter((name) => name !== "key" || showValues).map(field), h("button", null, "Filter"));
}

function byCause(causes, filter, writable) {
  const only = (cause) => ({ ...filter, listener: cause.listenerId, exception: cause.exceptionClass });
  // Up to the last one that is shown, so that nothing is touched that nobody has seen.
  const seen = (cause) => ({ ...only(cause), until: new Date(Date.parse(cause.lastAt) + 1).toISOString() });
  const confirm = (cause, label, text, danger) =>
    ask({
      title: `${label} ${plural(cause.count, "dead letter")}?`,
      text,
      label,
      danger,
      action: () => startJob(`dead-letters/${label.toLowerCase()}`, seen(cause)),
    });
  return table(causes, {
    Listener: (cause) => link("dead-letters", only(cause), h("strong", null, cause.listenerId)),
    Exception: (cause) => simpleName(cause.exceptionClass),
    "#Events": (cause) => count(cause.count),
    First: (cause) => time(cause.firstAt),
    Last: (cause) => time(cause.lastAt),
    Actions: (cause) => [
      button("Stack trace", async () => inspect((await get("dead-letters", { ...only(cause), limit: 1 })).items[0], writable)),
      writable && [
        button("Replay all", () => confirm(cause, "Replay", `Only ${cause.listenerId} gets them again. The events that wait behind them follow, in order.`), "primary"),
        button("Discard…", () => confirm(cause, "Discard", "They are dropped for good. The events that wait behind them are delivered.", true)),
      ],
    ],
  });
}

function list(letters, writable) {
  return table(letters, {
    Event: (letter) => code(letter.event.type),
    Key: (letter) => value(letter.event.key),
    Listener: (letter) => letter.listener,
    Reason: (letter) => h("span.clip", null, letter.message && letter.message !== HIDDEN ? letter.message : simpleName(letter.exception)),
    "#Held behind": (letter) => held(letter),
    Failed: (letter) => time(letter.failedAt),
    Actions: (letter) => button("Open", () => inspect(letter, writable)),
  });
}

const held = (letter) => count(letter.held) + (letter.held >= 1000 ? "+" : "");

async function inspect(listed, writable) {
  if (!listed) throw new Error("That dead letter has gone.");
  const letter = await get(`dead-letters/${encodeURIComponent(listed.id)}`);
  async function change(operation, done) {
    await post(`dead-letters/${operation}`, { id: letter.id });
    element.close();
    toast(done);
    window.dispatchEvent(new Event("eda:changed"));
  }
  const discard = () =>
    ask({ title: "Discard this dead letter?", text: "It is dropped for good.", label: "Discard", danger: true, action: () => change("discard", "Discarded.") });
  const element = dialog(
    `Dead letter of ${letter.listener}`,
    facts({ Exception: code(letter.exception), Message: value(letter.message), Attempts: letter.attempts, Failed: time(letter.failedAt), "Held behind it": held(letter) }),
    writable && h("div.actions", null, button("Replay", () => change("replay", "Replayed."), "primary"), button("Discard…", discard)),
    h("h3", null, "Stack trace"),
    json(letter.stackTrace),
    h("h3", null, "Event"),
    envelope(letter.event),
  );
}
