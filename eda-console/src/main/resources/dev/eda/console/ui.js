// The parts of view.js as plain elements, for pages that draw into an element by themselves, as those written for 0.1 do.
import * as dialogs from "./dialogs.js";
import * as view from "./view.js";

export { count, duration, plural, rate, report as toast } from "./view.js";
export { ask } from "./dialogs.js";

const asElement = (part) => (...given) => {
  const box = document.createElement("div");
  preact.render(part(...given), box);
  return box.firstChild;
};

export const { link, badge, code, json, heading, card, empty, loading, notice, facts, table, simpleName, time, button } = Object.fromEntries(
  Object.entries(view).map(([name, part]) => [name, asElement(part)]),
);

export const h = (tag, attributes, ...children) => fill(asElement(view.h)(tag, attributes), children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function dialog(title, ...children) {
  const content = view.h("div", null, children);
  return dialogs.dialog(title, () => content);
}

export async function paged(load, show, nothing) {
  const element = h("div");
  const items = [];
  async function more(after) {
    const page = await load(after);
    items.push(...page.items);
    return fill(element, items.length ? show(items) : nothing, page.next && h("div.more", null, button("Show more", () => more(page.next))));
  }
  return more();
}
