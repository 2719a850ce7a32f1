import { get, post } from "./api.js";
import { chart } from "./chart.js";
import { startJob } from "./jobs.js";
import { ask, badge, button, card, code, count, duration, empty, fill, h, heading, link, notice, rate, table, time } from "./ui.js";

export default async function (root, page) {
  async function draw() {
    const history = await get("overview/history");
    const now = page.overview();
    fill(
      root,
      heading("Overview", `${now.application} on ${now.providers.join(", ")}, in the namespace ${now.namespace}`),
      now.problems.map((problem) => notice(problem.text, problem.failing ? "bad" : "warn")),
      h("div.charts", null, charts(history, now)),
      card("Groups", groups(now)),
      now.orphans.length > 0 && card("Missing listeners", orphans(now)),
      card("Listeners", now.listeners.length ? listeners(now) : empty("No listeners", "Annotate a method with @EdaListener.")),
      card("Instances", instances(now)),
    );
  }
  page.onRefresh(draw);
  await draw();
}

function charts(history, now) {
  const series = (name, tone, field) => ({ name, tone, value: (point) => point[field] });
  const depth = now.outboxes.reduce((sum, outbox) => sum + outbox.depth, 0);
  return [
    chart("Throughput", history, [series("published", "info", "published"), series("handled", "good", "handled")], rate),
    chart("Failures", history, [series("failed attempts", "bad", "failed")], rate),
    chart("Lag", history, [series("events behind", "warn", "lag")], count),
    now.database && chart("Outbox age", history, [series(`with ${count(depth)} waiting`, "info", "outboxAge")], (seconds) => duration(seconds * 1000)),
  ];
}

function groups(now) {
  const stored = (number, target, group) => (!group.own ? "–" : number ? link(target, {}, count(number)) : "0");
  return table(now.groups, {
    Group: (group) => [h("strong", null, group.name), " ", group.stalled && badge("stalled", "warn"), !group.own && badge("another application")],
    "#Instances": (group) => group.instances,
    "#Lag": (group) => count(group.lag),
    "#Waiting": (group) => stored(group.waiting, "waiting", group),
    "#Dead letters": (group) => stored(group.dead, "dead-letters", group),
    Actions: now.writable && ((group) => [group.own && button("Reset…", () => reset(group)), !group.instances && button("Retire…", () => retire(group))]),
  });
}

function reset(group) {
  ask({
    title: `Reset ${group.name}`,
    text: "The group goes on from the events that arrived at this time. Every listener of it, transactional ones too, handles the events since then again.",
    fields: { time: { caption: "Time, in your browser's time zone", type: "datetime-local", step: 1 } },
    label: "Reset",
    danger: true,
    action: ({ time }) => startJob("groups/reset", { group: group.name, time: new Date(time).toISOString() }),
  });
}

function retire(group) {
  ask({
    title: `Retire ${group.name}`,
    text: "Its unread and parked events, dead letters and receipts are dropped for good. If it starts again, it does so as a new group.",
    label: "Retire",
    danger: true,
    action: () => startJob("groups/retire", { group: group.name }),
  });
}

function orphans(now) {
  const retireListener = ({ listener }) =>
    ask({
      title: `Retire ${listener}`,
      text: "The events that are parked for it are dropped for good. To keep them, give another listener this id as an alias instead.",
      label: "Retire",
      danger: true,
      action: () => startJob("listeners/retire", { listener }),
    });
  return table(now.orphans, {
    Listener: (orphan) => link("waiting", { listener: orphan.listener }, orphan.listener),
    Group: (orphan) => orphan.group,
    Actions: now.writable && ((orphan) => button("Retire…", () => retireListener(orphan))),
  });
}

function listeners(now) {
  async function toggle(listener) {
    await post(listener.paused ? "listeners/resume" : "listeners/pause", { listener: listener.id });
    window.dispatchEvent(new Event("eda:changed"));
  }
  return table(now.listeners, {
    Listener: (listener) => [h("strong", null, listener.id), " ", listener.transactional && badge("transactional")],
    Hears: (listener) => listener.interests.flatMap((interest) => interest.patterns).map((pattern) => [code(pattern), " "]),
    Group: (listener) => listener.group ?? badge("broadcast"),
    "#Waiting": (listener) => count(listener.lag),
    "#Oldest": (listener) => listener.lag > 0 && duration(listener.ageSeconds * 1000),
    State: (listener) => (listener.paused ? badge("paused", "warn") : listener.tripped ? badge("circuit open", "bad") : badge("running", "good")),
    Actions: now.writable && now.database && ((listener) => listener.group && button(listener.paused ? "Resume" : "Pause", () => toggle(listener))),
  });
}

function instances(now) {
  return table(now.instances, {
    Instance: (instance) => [h("strong", null, instance.host), " ", instance.self && badge("this one", "info")],
    Application: (instance) => instance.application,
    Started: (instance) => time(instance.startedAt),
    Partitions: (instance) => instance.readings.map((reading) => h("div", null, `${reading.group} on ${reading.provider}: `, ranges(reading.partitions))),
  });
}

/** From orders/0, orders/1, orders/2 and orders/5 to "orders 0–2, 5". */
function ranges(partitions) {
  const streams = d3.group(partitions.map((name) => name.split("/")), ([stream]) => stream);
  const runs = (numbers) =>
    d3.groups(numbers, (number, i) => number - i).map(([, run]) => (run.length > 1 ? `${run[0]}–${run.at(-1)}` : run[0])).join(", ");
  return partitions.length ? [...streams].map(([stream, parts]) => [code(`${stream} ${runs(parts.map(([, number]) => +number))}`), " "]) : "none";
}
