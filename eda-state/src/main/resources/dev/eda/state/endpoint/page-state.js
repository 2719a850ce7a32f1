import { get, orNull } from "./api.js";
import { useData, useLoad, usePages } from "./data.js";
import { openButton } from "./event.js";
import { badge, card, code, count, empty, excerpt, h, heading, json, link, loaded, muted, paged, searchBar, table, tenantNote, time } from "./view.js";

export function Page({ parameters, overview }) {
  const { repository, journal, id, tenant } = parameters;
  if (!overview.showValues || !(repository || journal)) return h(Index, { overview, tenant });
  const search = searchBar("state", parameters, { id: "An entity's exact id", tenant: overview.tenants && "Tenant" }, "Find");
  if (journal) return [heading(journal, "A journal"), search, tenantNote(overview, parameters), id && h(History, { journal, id, tenant })];
  const title = id ? heading(id, ["In ", link("state", { repository, tenant }, repository)]) : heading(repository, "Entities, in the order of their ids");
  return [title, search, tenantNote(overview, parameters), h(id ? Entity : Entities, { repository, id, tenant })];
}

function Index({ overview: { showValues, tenants }, tenant }) {
  const name = (kind) => (each) => (showValues ? link("state", { [kind]: each.name, tenant }, each.name) : each.name);
  const status = (each) => (each.stopped ? badge("stopped", "bad") : badge("live", "good"));
  const draw = ({ _embedded: { repositories, journals } }) => [
    card(
      "Repositories",
      repositories.length
        ? table(repositories, {
            Name: name("repository"),
            "Built from": (each) => h("div.tags", null, each.destinations.map((destination) => code(destination))),
            Status: (each) => each.destinations.length > 0 && status(each),
            "#Entities": (each) => count(each.size),
          })
        : empty("No repositories", "Views and StateRepository beans appear here."),
    ),
    journals.length > 0 && card("Journals", table(journals, { Name: name("journal"), Of: (each) => each.repository, Status: status })),
  ];
  return [
    heading("State", showValues ? "This instance's repositories, and how their entities came to be" : "Entities are hidden. management.endpoint.eda.show-values decides who sees them."),
    tenants && searchBar("state", { tenant }, { tenant: "Tenant whose entities to count" }, "Show"),
    loaded(useData("state", { tenant }), draw),
  ];
}

/** Takes a page's items and its cursor out of HAL. */
const hal = (relation) => ({
  read: ({ _embedded, _links, size }) => ({ items: _embedded[relation], total: size, next: new URLSearchParams(_links.next?.href.split("?")[1]).get("after") }),
});

function Entities({ repository, tenant }) {
  const draw = (all) => table(all, { Id: ({ id }) => link("state", { repository, id, tenant }, id), State: ({ state }) => excerpt(state) });
  return card(null, paged(usePages("state", { repository, tenant }, hal("entities")), draw, empty("No entities", "This repository is empty.")));
}

/** An entity that has been deleted still has its history. */
function Entity(wanted) {
  const { repository, id, tenant } = wanted;
  const entity = useLoad(JSON.stringify(wanted), () => get("state", wanted).catch(orNull));
  const journals = useData("state").data?._embedded.journals.filter((each) => each.repository === repository);
  return [
    card("Now", loaded(entity, (found) => (found ? json(JSON.stringify(found.state, null, 2)) : empty("No such entity", "It has been deleted, or never existed.")))),
    journals?.map(({ name }) => h(History, { key: name, journal: name, id, tenant })),
  ];
}

function History(wanted) {
  const shown = (value, tone) => value != null && badge(JSON.stringify(value), tone);
  const change = ({ path, oldValue, newValue }) =>
    h("div", null, code(path || "value"), " ", shown(oldValue, newValue == null ? "bad" : "plain"), oldValue != null && (newValue == null ? " removed" : " → "), shown(newValue, "good"));
  const changes = (entry) => (!entry.changes ? excerpt(entry.event.payload) : entry.changes.length ? entry.changes.map(change) : muted("No change"));
  const draw = (entries) =>
    table(
      entries,
      {
        Event: (entry) => [openButton(entry, entry.event.type, "link"), h("div.muted", null, `on ${entry.event.destination}`, entry.event.sender && `, from ${entry.event.sender}`)],
        Changes: changes,
        When: (entry) => time(entry.event.timestamp),
      },
      (entry) => entry.sequence,
    );
  return card(`History (${wanted.journal})`, paged(usePages("state", wanted, hal("entries")), draw, empty("No events", "The journal has nothing under this id.")));
}
