import { get, query } from "./api.js";
import { envelope } from "./event.js";
import { badge, button, card, code, count, dialog, empty, fill, h, heading, json, link, paged, table, time } from "./ui.js";

export default async function (root, page) {
  const { repository, journal, id } = page.parameters;
  if (!page.overview().showValues || !(repository || journal)) return index(root, page);
  if (journal) return fill(root, heading(journal, "A journal"), search({ journal }, id), id && (await history(journal, id)));
  return id ? entity(root, repository, id) : entities(root, repository);
}

async function index(root, page) {
  const { showValues } = page.overview();
  const name = (kind) => (each) => (showValues ? link("state", { [kind]: each.name }, each.name) : each.name);
  const status = (each) => (each.stopped ? badge("stopped", "bad") : badge("live", "good"));

  async function draw() {
    const { repositories, journals } = (await get("state"))._embedded;
    fill(
      root,
      heading("State", showValues ? "This instance's repositories, and how their entities came to be" : "Entities are hidden. management.endpoint.eda.show-values decides who sees them."),
      card(
        "Repositories",
        repositories.length
          ? table(repositories, {
              Name: name("repository"),
              "Built from": (each) => h("div.tags", null, each.destinations.map(code)),
              Status: (each) => each.destinations.length > 0 && status(each),
              "#Entities": (each) => count(each.size),
            })
          : empty("No repositories", "Views and StateRepository beans appear here."),
      ),
      journals.length > 0 && card("Journals", table(journals, { Name: name("journal"), Of: (each) => each.repository, Status: status })),
    );
  }
  page.onRefresh(draw);
  await draw();
}

function search(within, id) {
  function submit(event) {
    event.preventDefault();
    location.hash = `state${query({ ...within, id: new FormData(event.target).get("id") })}`;
  }
  return h(
    "form.bar",
    { onsubmit: submit, role: "search" },
    h("input", { name: "id", type: "search", value: id, placeholder: "An entity's exact id", "aria-label": "Entity id" }),
    h("button.primary", null, "Find"),
  );
}

/** Follows a resource's next links. */
function pages(first, relation, show, nothing) {
  async function load(href = first) {
    const resource = await get(href);
    return { items: resource._embedded[relation], next: resource._links.next?.href };
  }
  return paged(load, show, nothing);
}

async function entities(root, repository) {
  const show = (all) =>
    table(all, {
      Id: ({ id }) => link("state", { repository, id }, id),
      State: ({ state }) => h("div.clip", null, code(JSON.stringify(state).slice(0, 300))),
    });
  const list = await pages(`state${query({ repository })}`, "entities", show, empty("No entities", "This repository is empty."));
  fill(root, heading(repository, "Entities, in the order of their ids"), search({ repository }), card(null, list));
}

/** An entity that has been deleted still has its history. */
async function entity(root, repository, id) {
  const found = await get("state", { repository, id }).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  const journals = (await get("state"))._embedded.journals.filter((each) => each.repository === repository);
  fill(
    root,
    heading(id, ["In ", link("state", { repository }, repository)]),
    search({ repository }, id),
    card("Now", found ? json(JSON.stringify(found.state, null, 2)) : empty("No such entity", "It has been deleted, or never existed.")),
    await Promise.all(journals.map(({ name }) => history(name, id))),
  );
}

async function history(journal, id) {
  const shown = (value, tone) => value != null && badge(JSON.stringify(value), tone);
  const change = ({ path, oldValue, newValue }) =>
    h("div", null, code(path || "value"), " ", shown(oldValue, newValue == null ? "bad" : "plain"), oldValue != null && (newValue == null ? " removed" : " → "), shown(newValue, "good"));
  const changes = (entry) => {
    if (!entry.changes) return h("div.clip", null, code(JSON.stringify(entry.event.payload).slice(0, 300)));
    return entry.changes.length ? entry.changes.map(change) : h("span.muted", null, "No change");
  };
  const step = (entry) =>
    h(
      "li",
      null,
      h("div", null, button(entry.event.type, () => dialog(entry.event.type, envelope(entry.event)), "link"), h("div.muted", null, `on ${entry.event.destination}`, entry.event.sender && `, from ${entry.event.sender}`)),
      h("div", null, changes(entry)),
      h("span.number.muted", null, time(entry.event.timestamp)),
    );
  const show = (entries) => h("ol.timeline", null, entries.map(step));
  return card(`History (${journal})`, await pages(`state${query({ journal, id })}`, "entries", show, empty("No events", "The journal has nothing under this id.")));
}
