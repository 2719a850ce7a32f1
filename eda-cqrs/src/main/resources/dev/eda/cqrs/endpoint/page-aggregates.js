import { get, orNull } from "./api.js";
import { useData, useLoad, usePages } from "./data.js";
import { chainLink, openButton } from "./event.js";
import { card, code, empty, excerpt, h, heading, json, link, loaded, paged, searchBar, table, tenantNote, time } from "./view.js";

export function Page({ parameters, overview }) {
  function draw({ aggregates }) {
    const { type = aggregates[0], id, tenant } = parameters;
    if (!type) return card(null, empty("No aggregates", "This application has no @Aggregate class."));
    if (!overview.showValues) return card(null, empty("Hidden", "management.endpoint.eda.show-values decides who sees aggregates."));
    const fields = { type: aggregates, id: "An exact id, or nothing for all", tenant: overview.tenants && "Tenant" };
    return [searchBar("aggregates", parameters, fields, "Show"), tenantNote(overview, parameters), h(id ? One : All, { wanted: { type, id, tenant } })];
  }
  return [heading("Aggregates", "Each one's state, and the events that it is made of"), loaded(useData("cqrs"), draw)];
}

function All({ wanted }) {
  const draw = (ids) => table(ids, { Id: (id) => link("aggregates", { ...wanted, id }, id) }, (id) => id);
  return card(wanted.type, paged(usePages("cqrs/aggregates", wanted), draw, empty("None yet", "No command has created one.")));
}

function One({ wanted }) {
  const state = useLoad(JSON.stringify(wanted), () => get("cqrs/state", wanted).catch(orNull));
  const stream = usePages("cqrs/stream", wanted);
  const draw = (entries) =>
    table(
      entries,
      {
        "#Version": ({ version }) => version,
        Type: ({ event }) => code(event.type),
        Payload: ({ event }) => excerpt(event.payload),
        Stored: ({ event }) => time(event.timestamp),
        Actions: (entry) => [chainLink(entry.event, "Chain"), openButton(entry)],
      },
      ({ version }) => version,
    );
  return loaded(state, (found) => (found ? [card("State", json(found.state)), card("Stream", paged(stream, draw))] : card(null, empty("No such aggregate", "The id must match exactly."))));
}
