// The frame: navigation, the theme, and loading the page that the address names.
import { get } from "./api.js";
import { showRunningJobs } from "./jobs.js";
import { badge, button, count, empty, fill, h, loading, notice } from "./ui.js";

const REFRESH_MILLIS = 3000;
const THEMES = ["system", "light", "dark"];

const main = document.querySelector("main");
let pages = [];
let overview;
let current = {};

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  const element = document.getElementById("theme");
  element.textContent = `Theme: ${theme}`;
  element.onclick = () => {
    localStorage.setItem("eda-theme", THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length]);
    setTheme(localStorage.getItem("eda-theme"));
  };
}

async function loadOverview() {
  overview = await get("overview");
  document.getElementById("application").textContent = overview.application;
  const hint = (text, title) => h("span", { title }, badge(text));
  fill(
    document.getElementById("modes"),
    !overview.writable && hint("read-only", "Set management.endpoint.eda.access=unrestricted to allow changes"),
    !overview.showValues && hint("values hidden", "management.endpoint.eda.show-values decides who sees payloads, keys and messages"),
  );
  drawNavigation();
}

function drawNavigation() {
  const dead = overview.groups.reduce((sum, group) => sum + group.dead, 0);
  const item = ({ id, title }) =>
    h("a", { href: `#${id}`, "aria-current": id === current.id ? "page" : null }, title, id === "dead-letters" && dead > 0 && badge(count(dead), "bad"));
  fill(document.querySelector("nav"), pages.map(item));
}

async function route() {
  const [id, search] = location.hash.slice(1).split("?");
  const page = pages.find((each) => each.id === id) ?? pages[0];
  const visit = (current = { id: page.id, stale: h("div") });
  document.title = `${page.title} · ${overview.application} · EDA`;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  drawNavigation();
  fill(main, loading());
  const root = h("div.page");
  try {
    const module = await import(`./page-${page.id}.js`);
    await module.default(root, {
      parameters: Object.fromEntries(new URLSearchParams(search)),
      overview: () => overview,
      isShown: () => visit === current,
      onRefresh: (action) => (visit.refresh = action),
      onChange: (action) => (visit.change = action),
    });
    if (visit === current) fill(main, visit.stale, root);
  } catch (error) {
    if (visit === current) fill(main, failure(error, route));
  }
}

function failure(error, retry) {
  return h("div", { role: "alert" }, empty("This page couldn't be loaded", error.message), h("div.more", null, button("Try again", retry)));
}

/** A page that can't be refreshed keeps what it has, and says that it is old. */
async function refresh(changed) {
  const visit = current;
  try {
    await loadOverview();
    await (changed && visit.change ? visit.change() : visit.refresh?.());
    fill(visit.stale);
  } catch (error) {
    fill(visit.stale, notice(`${error.message} What you see may be out of date.`, "bad"));
  }
}

async function keepRefreshing() {
  if (!document.hidden && !document.querySelector("dialog")) await refresh(false);
  setTimeout(keepRefreshing, REFRESH_MILLIS);
}

async function start() {
  try {
    pages = (await get("console/session")).pages;
    await Promise.all([loadOverview(), showRunningJobs()]);
  } catch (error) {
    fill(main, failure(error, start));
    return;
  }
  window.addEventListener("hashchange", () => route().then(() => main.focus({ preventScroll: true })));
  window.addEventListener("eda:changed", () => refresh(true));
  await route();
  setTimeout(keepRefreshing, REFRESH_MILLIS);
}

setTheme(localStorage.getItem("eda-theme") ?? THEMES[0]);
document.getElementById("skip").onclick = () => main.focus();
start();
