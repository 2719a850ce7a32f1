import { get, post } from "./api.js";
import { ask, badge, button, card, count, empty, fill, h, heading, table } from "./ui.js";

export default async function (root, page) {
  async function draw() {
    const { projectors } = await get("cqrs");
    const list = table(projectors, {
      Name: ({ name, version }) => [name, " ", badge(`version ${version}`)],
      Progress: ({ name, position, end }) => h("progress", { value: end ? position / end : 1, "aria-label": `Progress of ${name}` }),
      Status: ({ position, end, problem }) => (problem ? h("span.bad", null, problem) : position >= end ? badge("caught up", "good") : badge(`${count(end - position)} behind`, "info")),
      "#Position": ({ position }) => count(position),
      Actions: page.overview().writable && (({ name }) => button("Rebuild…", () => rebuild(name))),
    });
    fill(root, heading("Projectors", "How far each read model has come in the event store"), card(null, projectors.length ? list : empty("No projectors", "This application has no @Projector bean.")));
  }

  function rebuild(projector) {
    const text = "Its read model is emptied, and built again from the first event. Commands go on meanwhile, and queries see only a part.";
    ask({ title: `Rebuild ${projector}`, text, label: "Reset", danger: true, action: () => post("cqrs/reset", { projector }).then(draw) });
  }

  page.onRefresh(draw);
  await draw();
}
