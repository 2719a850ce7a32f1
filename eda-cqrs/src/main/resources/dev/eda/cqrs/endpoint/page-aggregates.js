import { get, query } from "./api.js";
import { chainLink, envelope } from "./event.js";
import { button, card, code, dialog, empty, fill, h, heading, json, link, paged, table, time } from "./ui.js";

export default async function (root, page) {
  const { aggregates } = await get("cqrs");
  const { type = aggregates[0], id } = page.parameters;
  const title = heading("Aggregates", "Each one's state, and the events that it is made of");
  if (!type) return fill(root, title, card(null, empty("No aggregates", "This application has no @Aggregate class.")));
  if (!page.overview().showValues) return fill(root, title, card(null, empty("Hidden", "management.endpoint.eda.show-values decides who sees aggregates.")));
  fill(root, title, search(aggregates, type, id), await (id ? one(type, id) : all(type)));
}

function search(types, type, id) {
  function submit(event) {
    event.preventDefault();
    location.hash = `aggregates${query(Object.fromEntries(new FormData(event.target)))}`;
  }
  return h(
    "form.bar",
    { onsubmit: submit, role: "search" },
    h("select", { name: "type", "aria-label": "Type" }, types.map((each) => h("option", { selected: each === type }, each))),
    h("input", { name: "id", type: "search", value: id, placeholder: "An exact id, or nothing for all", "aria-label": "Id" }),
    h("button.primary", null, "Show"),
  );
}

async function all(type) {
  const show = (ids) => table(ids, { Id: (id) => link("aggregates", { type, id }, id) });
  return card(type, await paged((after) => get("cqrs/aggregates", { type, after }), show, empty("None yet", "No command has created one.")));
}

async function one(type, id) {
  const found = await get("cqrs/state", { type, id }).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!found) return card(null, empty("No such aggregate", "The id must match exactly."));
  const show = (entries) =>
    table(entries, {
      "#Version": ({ version }) => version,
      Type: ({ event }) => code(event.type),
      Payload: ({ event }) => h("div.clip", null, code(JSON.stringify(event.payload).slice(0, 300))),
      Stored: ({ event }) => time(event.timestamp),
      Actions: ({ event }) => [chainLink(event, "Chain"), button("Open", () => dialog(event.type, envelope(event)))],
    });
  return [card("State", json(found.state)), card("Stream", await paged((after) => get("cqrs/stream", { type, id, after }), show))];
}
