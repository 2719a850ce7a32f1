import { useData } from "./data.js";
import { badge, card, code, empty, facts, h, heading, json, link, loaded, muted, rate, searchBar, table } from "./view.js";

export function Page({ parameters }) {
  const { type: text = "", internal } = parameters;
  const matches = (each) => (internal || text || !each.internal) && `${each.type} ${each.destination}`.toLowerCase().includes(text.toLowerCase());
  const nothing = text ? empty("No type matches", "Try a shorter text.") : empty("No event types", "Annotate a record with @EdaEvent, or publish an event.");
  return [
    heading(
      "Catalog",
      "Each event type with its schema, its publishers and its readers",
      link("catalog", { internal: internal ? null : true }, internal ? "Hide EDA's own types" : "Show EDA's own types"),
      h("a.button", { href: "asyncapi", download: "asyncapi.json" }, "Download AsyncAPI"),
    ),
    searchBar("catalog", parameters, { type: "Type or destination" }),
    loaded(useData("catalog"), (types) => (types.some(matches) ? types.filter(matches).map((type) => h("div", { key: type.destination + type.type }, describe(type))) : card(null, nothing))),
  ];
}

function describe(type) {
  const parties = (nodes, none) =>
    nodes.length ? h("div.tags", null, nodes.map((node) => badge(node.kind === "LISTENER" ? `${node.name} (${node.detail})` : `${node.name} (${node.kind.toLowerCase()})`, "info"))) : muted(none);
  return card(
    [type.type, " ", type.version > 1 && badge(`version ${type.version}`)],
    h(
      "div.halves",
      null,
      facts({
        Destination: code(type.destination),
        Class: type.className && code(type.className),
        Formerly: type.aliases.length ? type.aliases.join(", ") : null,
        Publishers: parties(type.publishers, "none seen since the start"),
        Readers: parties(type.listeners, "none"),
        Rate: [rate(type.rate), " · ", link("events", { q: type.type }, "find its events")],
      }),
      type.schema ? schema(type.schema) : h("p.muted", null, "This application has no class for it, and so no schema."),
    ),
  );
}

function schema(whole) {
  const kind = (field) => {
    const name = [field.type ?? "any"].flat()[0];
    return field.enum?.filter(Boolean).join(" | ") ?? field.format ?? (field.items ? `${name} of ${kind(field.items)}` : name);
  };
  const fields = (parent, prefix) =>
    Object.entries(parent?.properties ?? {}).flatMap(([name, field]) => [[prefix + name, kind(field)], ...fields(field, `${prefix}${name}.`), ...fields(field.items, `${prefix}${name}[].`)]);
  return h("div", null, table(fields(whole, ""), { Field: ([name]) => code(name), Type: ([, type]) => type }), h("details", null, h("summary", null, "JSON Schema"), json(whole)));
}
