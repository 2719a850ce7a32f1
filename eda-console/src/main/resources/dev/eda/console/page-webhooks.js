import { useData } from "./data.js";
import { badge, card, count, empty, h, heading, loaded, table, time } from "./view.js";

const tone = (outcome) => ({ accepted: "good", duplicate: "plain" })[outcome] ?? "bad";
const words = (outcome) => outcome.replaceAll("_", " ");
const outcome = (delivery) => badge(words(delivery.outcome), tone(delivery.outcome));

export function Page({ overview }) {
  const nothing = card(null, empty("No webhooks yet", "A provider appears here with its first delivery. It needs eda-webhooks, and eda.webhooks.enabled=true."));
  return [
    heading("Webhooks", overview.database ? "What the running instances have answered since they started" : "What this instance has answered since it started"),
    loaded(useData("webhooks"), (providers) => (providers.length ? providers.map((each) => h("div", { key: each.provider }, describe(each))) : nothing)),
  ];
}

function describe({ provider, counts, recent, refusals }) {
  const common = { Outcome: outcome, Reason: (delivery) => delivery.reason };
  return card(
    provider,
    h("div.tags", null, Object.entries(counts).map(([name, number]) => badge(`${count(number)} ${words(name)}`, tone(name)))),
    refusals.length > 0 && [
      h("h3", null, "Why deliveries were refused"),
      table(refusals, { ...common, "#Times": (refusal) => count(refusal.count), Last: (refusal) => time(refusal.at) }, (refusal) => refusal.outcome + refusal.reason),
    ],
    h("h3", null, "Recent deliveries"),
    table(recent, { ...common, When: (delivery) => time(delivery.at) }),
  );
}
