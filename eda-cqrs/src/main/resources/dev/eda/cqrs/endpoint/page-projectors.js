import { post } from "./api.js";
import { useData } from "./data.js";
import { ask } from "./dialogs.js";
import { HIDDEN } from "./event.js";
import { badge, button, card, count, empty, h, heading, loaded, plural, table } from "./view.js";

export function Page({ overview }) {
  function status({ name, position, end, problem }) {
    const message = overview.findings.find((finding) => finding.page === "projectors" && finding.parameters.name === name)?.message;
    if (problem) return [badge("stuck", "bad"), " ", problem, message && message !== HIDDEN && h("div.muted", null, h("q", null, message))];
    return position >= end ? badge("caught up", "good") : badge(`${count(end - position)} behind`, "info");
  }
  const draw = (projectors) =>
    table(projectors, {
      Name: ({ name, version }) => [h("strong", null, name), " ", badge(`version ${version}`)],
      Progress: ({ name, position, end, problem }) => h(problem ? "progress.bad" : "progress", { value: end ? position / end : 1, "aria-label": `Progress of ${name}` }),
      Status: status,
      "#Position": ({ position, end }) => `${count(position)} of ${count(end)}`,
      Actions: overview.writable && ((projector) => button("Rebuild…", () => rebuild(projector))),
    });
  return [
    heading("Projectors", "How far each read model has come in the event store"),
    card(null, loaded(useData("cqrs"), ({ projectors }) => (projectors.length ? draw(projectors) : empty("No projectors", "This application has no @Projector bean.")))),
  ];
}

function rebuild({ name, end }) {
  ask({
    title: `Rebuild ${name}`,
    text: `Its whole read model is deleted by its @ResetHandler, and built again from the store's ${plural(end, "event")}. Commands go on meanwhile, and queries see only a part.`,
    label: "Reset",
    danger: true,
    action: () => post("cqrs/reset", { projector: name }),
  });
}
