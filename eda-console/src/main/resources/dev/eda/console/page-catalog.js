import { get } from "./api.js";
import { badge, card, code, empty, facts, fill, h, heading, json, link, rate, table } from "./ui.js";

export default async function (root, page) {
  const types = await get("catalog");
  const results = h("div");
  function draw(text) {
    const matching = types.filter(({ type, destination }) => `${type} ${destination}`.toLowerCase().includes(text.trim().toLowerCase()));
    const nothing = types.length ? empty("No type matches", "Try a shorter text.") : empty("No event types", "Annotate a record with @EdaEvent, or publish an event.");
    fill(results, matching.length ? matching.map(describe) : card(null, nothing));
  }
  const wanted = page.parameters.type ?? "";
  draw(wanted);
  fill(
    root,
    heading("Catalog", "Each event type with its schema, its publishers and its listeners", h("a.button", { href: "asyncapi", download: "asyncapi.json" }, "Download AsyncAPI")),
    h("div.bar", { role: "search" }, h("input", { type: "search", value: wanted, placeholder: "Type or destination", "aria-label": "Type or destination", oninput: (event) => draw(event.target.value) })),
    results,
  );
}

function describe(type) {
  const parties = (nodes, none) =>
    nodes.length ? h("div.tags", null, nodes.map((node) => badge(node.kind === "LISTENER" ? `${node.name} (${node.detail})` : `${node.name} (${node.kind.toLowerCase()})`, "info"))) : h("span.muted", null, none);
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
        Listeners: parties(type.listeners, "none"),
        Rate: [rate(type.rate), " · ", link("events", { type: type.type }, "find its events")],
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
