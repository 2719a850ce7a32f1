import { post } from "./api.js";
import { reload, useData, usePages } from "./data.js";
import { badge, button, card, code, empty, excerpt, facts, h, heading, link, loaded, paged, searchBar, table, time } from "./view.js";

const PAGE = "outgoing-webhooks";
const OUTCOMES = { DELIVERED: ["delivered", "good"], FAILED: ["failed", "warn"], GIVEN_UP: ["given up", "bad"] };

const types = (endpoint) => h("div.tags", null, endpoint.types.map(code));
const state = (endpoint) => (endpoint.disabledReason ? badge("disabled", "bad") : endpoint.failingSince ? badge("failing", "warn") : badge("working", "good"));

export const Page = ({ parameters, overview }) => (parameters.id ? h(Endpoint, { id: parameters.id, writable: overview.writable }) : h(Endpoints, { parameters }));

function Endpoints({ parameters }) {
  const draw = (endpoints) =>
    table(endpoints, {
      Endpoint: ({ id }) => link(PAGE, { id }, id),
      Tenant: (endpoint) => endpoint.tenant,
      Host: (endpoint) => endpoint.host,
      Types: types,
      State: state,
    });
  return [
    heading("Outgoing webhooks", "The endpoints that this application sends its events to"),
    searchBar(PAGE, parameters, { tenant: "Tenant", id: "Endpoint id" }),
    card(null, paged(usePages(PAGE, parameters), draw, empty("No endpoints", "Those in the properties and those of WebhookEndpoints appear here."))),
  ];
}

function Endpoint({ id, writable }) {
  const act = (label, action) => button(label, () => post(`${PAGE}/${encodeURIComponent(id)}/${action}`).then(reload));
  const actions = (endpoint) => (endpoint.disabledReason ? [act("Enable", "enable")] : [act("Resend all failures", "resend"), act("Disable", "disable")]);
  const summary = ({ items: [endpoint] }) =>
    endpoint && [
      heading(id, endpoint.disabledReason ?? "An endpoint of outgoing webhooks", ...(writable ? [act("Send a test", "test"), ...actions(endpoint)] : [])),
      card(
        null,
        facts({ State: state(endpoint), "Failing since": endpoint.failingSince && time(endpoint.failingSince), Tenant: endpoint.tenant, Host: endpoint.host, URL: endpoint.url, Types: types(endpoint) }),
      ),
    ];
  const draw = (attempts) =>
    table(attempts, {
      When: (attempt) => time(attempt.at),
      Event: (attempt) => link("events", { id: attempt.eventId }, attempt.eventType),
      "#Attempt": (attempt) => attempt.number,
      Outcome: (attempt) => badge(...OUTCOMES[attempt.outcome]),
      Reply: (attempt) => attempt.error ?? [`${attempt.status} `, attempt.reply && excerpt(attempt.reply)],
      "#Took": (attempt) => `${attempt.millis} ms`,
      Actions: writable && ((attempt) => act("Resend", `resend/${attempt.id}`)),
    });
  return [
    loaded(useData(PAGE, { id }), summary),
    card("Attempts", paged(usePages(`${PAGE}/attempts`, { id }), draw, empty("No attempts", "Nothing has been sent to it lately."))),
  ];
}
