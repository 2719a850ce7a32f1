import { code, facts, h, json, link } from "./ui.js";

export const HIDDEN = "******";

export const value = (text) => (text === HIDDEN ? h("span.muted", null, "hidden") : text == null ? h("span.muted", null, "none") : code(text));

export const chainLink = (event, text) =>
  event.correlationId && event.correlationId !== HIDDEN && link("events", { correlation: event.correlationId }, text);

/** All that is known of an event. */
export function envelope(event) {
  return [
    facts({
      Type: code(event.type),
      Destination: code(event.destination),
      Key: value(event.key),
      Id: code(event.id),
      Published: event.timestamp,
      Chain: chainLink(event, "Show what led to it, and what came of it") || null,
    }),
    event.payload === HIDDEN
      ? h("p.muted", null, "The payload and the headers' values are hidden. management.endpoint.eda.show-values decides who sees them.")
      : event.payload && [h("h3", null, "Payload"), json(event.payload), h("h3", null, "Headers"), json(event.headers)],
  ];
}
