// The parts that pages are made of. Strings only ever become text nodes and attribute values, never markup.
import { query } from "./api.js";

export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false);
}

/** Replaces an element's content, and keeps the keyboard's place in it. */
export function fill(element, ...children) {
  const focusable = () => [...element.querySelectorAll("a, button, summary, [tabindex]")];
  const focused = focusable().indexOf(document.activeElement);
  element.replaceChildren(...nodes(children));
  focusable()[focused]?.focus({ preventScroll: true });
}

export const link = (page, parameters, ...children) => h("a", { href: `#${page}${query(parameters)}` }, children);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, null, text);
export const code = (text) => h("code", null, text);
export const json = (value) => h("pre", { tabindex: 0 }, typeof value === "string" ? value : JSON.stringify(value, null, 2));
export const heading = (title, text, ...actions) =>
  h("header", null, h("div", null, h("h1", null, title), h("p", null, text)), h("div.actions", null, actions));
export const card = (title, ...children) => h("section.card", null, title && h("h2", null, title), children);
export const empty = (title, text) => h("div.state", null, h("strong", null, title), h("p", null, text));
export const loading = () => h("p.state", { role: "status" }, "Loading…");
export const notice = (text, tone) => h(`p.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, text);
export const facts = (pairs) =>
  h("dl", null, Object.entries(pairs).map(([name, value]) => value != null && [h("dt", null, name), h("dd", null, value)]));

/** Columns map a title to what a row shows there. A title that starts with # is one of numbers. */
export function table(rows, columns) {
  const all = Object.entries(columns).filter(([, cell]) => cell);
  const kind = (title) => (title.startsWith("#") ? ".number" : title === "Actions" ? ".end" : "");
  const head = all.map(([title]) => h(`th${kind(title)}`, { scope: "col" }, title.replace("#", "")));
  const body = rows.map((row) => h("tr", null, all.map(([title, cell]) => h(`td${kind(title)}`, null, cell(row)))));
  return h("div.scroll", null, h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, body)));
}

export const count = (number) => Math.round(number).toLocaleString("en");
export const rate = (number) => `${number > 0 && number < 10 ? number.toFixed(1) : count(number)}/s`;
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const simpleName = (className) => h("span", { title: className }, className.slice(className.lastIndexOf(".") + 1));

export function duration(millis) {
  const units = [["d", 86_400_000], ["h", 3_600_000], ["min", 60_000], ["s", 1000], ["ms", 1]];
  const [unit, size] = units.find(([, size]) => millis >= size) ?? units.at(-1);
  const amount = millis / size;
  return `${amount > 0 && amount < 10 ? +amount.toPrecision(2) : Math.round(amount)} ${unit}`;
}

export function time(instant) {
  const ago = Date.now() - Date.parse(instant);
  const text = Math.abs(ago) < 1000 ? "just now" : ago > 0 ? `${duration(ago)} ago` : `in ${duration(-ago)}`;
  return h("time", { datetime: instant, title: instant }, text);
}

export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  setTimeout(() => element.textContent === text && (element.textContent = ""), 6000);
}

/** Disabled while its action runs. A failure is shown, and not thrown. */
export function button(label, action, kind = "plain") {
  const element = h(`button.${kind}`, { type: "button", onclick: run }, label);
  async function run() {
    element.disabled = true;
    try {
      await action();
    } catch (error) {
      toast(error.message);
    } finally {
      element.disabled = false;
    }
  }
  return element;
}

export function dialog(title, ...children) {
  const close = h("button.quiet", { type: "button", onclick: () => element.close() }, "Close");
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h("header", null, h("h2", null, title), close),
    children,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/** Asks before doing something, and stays open with the reason if that fails. */
export function ask({ title, text, fields = {}, label, danger, action }) {
  const problem = h("div");
  const inputs = Object.entries(fields).map(([name, { caption, ...input }]) =>
    h("label", null, caption, h("input", { name, required: true, autocomplete: "off", ...input })),
  );
  const submit = h(danger ? "button.danger" : "button.primary", null, label);
  const form = h("form.stack", { onsubmit: run }, h("p", null, text), inputs, problem, h("div.actions", null, submit));
  const element = dialog(title, form);
  element.classList.add("narrow");
  async function run(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      await action(Object.fromEntries(new FormData(form)));
      element.close();
    } catch (error) {
      fill(problem, notice(error.message, "bad"));
      submit.disabled = false;
    }
  }
}

/** A list that grows by a page when asked. */
export async function paged(load, show, nothing) {
  const element = h("div");
  const items = [];
  async function more(after) {
    const page = await load(after);
    items.push(...page.items);
    fill(element, items.length ? show(items) : nothing, page.next && h("div.more", null, button("Show more", () => more(page.next))));
  }
  await more();
  return element;
}
