import { useData, usePages } from "./data.js";
import { dialog } from "./dialogs.js";
import { HIDDEN, value } from "./event.js";
import { button, card, count, empty, h, heading, json, loaded, paged, searchBar, table, tenantNote, time } from "./view.js";

export function Page({ parameters, overview }) {
  const nothing = card(null, empty("No sagas", "This application has no @Saga class."));
  const fields = { q: overview.showValues ? "An associated value, a deadline or a saga's id" : "A deadline or a saga's id", tenant: overview.tenants && "Tenant" };
  return [
    heading("Sagas", "Those that are running, and what they are waiting for"),
    searchBar("sagas", parameters, fields),
    tenantNote(overview, parameters),
    loaded(useData("cqrs"), ({ sagas }) => (sagas.length ? sagas.map((type) => h(Running, { key: type, type, parameters })) : nothing)),
  ];
}

function Running({ type, parameters }) {
  const sagas = usePages("cqrs/sagas", { ...parameters, type }, { read: ({ total, ...page }) => (total == null ? page : { ...page, running: total }) });
  const nothing = parameters.q ? empty("None matches", "Try a shorter text.") : empty("None is running", "A saga that has ended is deleted.");
  return card(sagas.data ? `${type}: ${count(sagas.data.running)} running` : type, paged(sagas, draw, nothing));
}

const draw = (sagas) =>
  table(sagas, {
    "Associated with": ({ associations }) => associations.map((each) => h("div", null, `${each.property} `, value(each.value))),
    Started: ({ startedAt }) => time(startedAt),
    Deadlines: ({ deadlines }) => Object.entries(deadlines).map(([name, dueAt]) => h("div", null, `${name} `, time(dueAt))),
    Actions: ({ id, state }) => state !== HIDDEN && button("State", () => dialog(`Saga ${id}`, () => json(state))),
  });
