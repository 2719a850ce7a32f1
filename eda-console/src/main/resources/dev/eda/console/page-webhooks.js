import { get } from "./api.js";
import { badge, card, count, empty, fill, h, heading, table, time } from "./ui.js";

const tone = (outcome) => ({ accepted: "good", duplicate: "plain" })[outcome] ?? "bad";
const words = (outcome) => outcome.replaceAll("_", " ");

export default async function (root, page) {
  async function draw() {
    const providers = await get("webhooks");
    fill(
      root,
      heading("Webhooks", "What this instance has answered since it started"),
      providers.length ? providers.map(describe) : card(null, empty("No webhooks yet", "A provider appears here with its first delivery. It needs eda-webhooks, and eda.webhooks.enabled=true.")),
    );
  }
  page.onRefresh(draw);
  await draw();
}

function describe({ provider, counts, recent, refusals }) {
  const outcome = (delivery) => badge(words(delivery.outcome), tone(delivery.outcome));
  return card(
    provider,
    h("div.tags", null, Object.entries(counts).map(([name, number]) => badge(`${count(number)} ${words(name)}`, tone(name)))),
    refusals.length > 0 && [
      h("h3", null, "Why deliveries were refused"),
      table(refusals, { Outcome: outcome, Reason: (delivery) => delivery.reason, "#Times": (delivery) => count(counts[delivery.outcome]), Last: (delivery) => time(delivery.at) }),
    ],
    h("h3", null, "Recent deliveries"),
    table(recent, { Outcome: outcome, Reason: (delivery) => delivery.reason, When: (delivery) => time(delivery.at) }),
  );
}
