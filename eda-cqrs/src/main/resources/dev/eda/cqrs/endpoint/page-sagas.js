import { get } from "./api.js";
import { HIDDEN, value } from "./event.js";
import { button, card, dialog, empty, fill, h, heading, json, paged, table, time } from "./ui.js";

export default async function (root) {
  const { sagas } = await get("cqrs");
  const cards = await Promise.all(sagas.map(async (type) => card(type, await paged((after) => get("cqrs/sagas", { type, after }), show, empty("None is running", "A saga that has ended is deleted.")))));
  fill(root, heading("Sagas", "Those that are running, and what they are waiting for"), cards.length ? cards : card(null, empty("No sagas", "This application has no @Saga class.")));
}

function show(sagas) {
  return table(sagas, {
    "Associated with": ({ associations }) => associations.map((each) => h("div", null, `${each.property} `, value(each.value))),
    Started: ({ startedAt }) => time(startedAt),
    Deadlines: ({ deadlines }) => Object.entries(deadlines).map(([name, dueAt]) => h("div", null, `${name} `, time(dueAt))),
    Actions: ({ id, state }) => state !== HIDDEN && button("State", () => dialog(`Saga ${id}`, json(state))),
  });
}
