import { get, query } from "./api.js";
import { card, duration, empty, fill, h, heading, notice, rate, table } from "./ui.js";

const BOX = { width: 168, height: 46 };
const STEP = { x: 204, y: 66 };
const PADDING = 14;

const percent = (share) => `${(share * 100).toFixed(share < 0.1 ? 1 : 0)}%`;

export default async function (root, page) {
  const scroller = h("div.scroll.graph", { tabindex: 0, role: "group", "aria-label": "Graph of publishers, event types and listeners" });
  const summary = h("div");
  const listeners = h("div");
  async function draw() {
    const graph = await get("flow");
    const busiest = graph.nodes.find((node) => node.bottleneck);
    fill(summary, busiest && notice(`The bottleneck is ${busiest.name} in ${busiest.detail}, at ${percent(busiest.utilisation)} of its concurrency.`, busiest.utilisation > 0.7 ? "warn" : "info"));
    fill(scroller, graph.nodes.length ? picture(graph) : empty("Nothing flows yet", "Event types, publishers and listeners appear here once the application has some."));
    fill(listeners, loads(graph.nodes.filter((node) => node.kind === "LISTENER")));
  }
  page.onRefresh(draw);
  await draw();
  fill(root, heading("Flow", "From publishers through event types to listeners, in every application that shares the database"), summary, card(null, scroller), listeners);
}

function loads(listeners) {
  return (
    listeners.length > 0 &&
    card(
      "Utilisation: rate × handling time ÷ concurrency",
      table(d3.sort(listeners, (node) => -node.utilisation), {
        Listener: (node) => h("strong", null, node.name),
        Application: (node) => node.detail,
        "#Handled": (node) => rate(node.rate),
        "#Failed": (node) => rate(node.failed),
        "#Handling time": (node) => duration(node.millis),
        "#Utilisation": (node) => [h("meter", { value: node.utilisation, high: 0.7, optimum: 0, "aria-label": "Utilisation" }), " ", percent(node.utilisation)],
      }),
    )
  );
}

/** A node stands right of all that leads to it, cycles aside. D3's forces then pull linked nodes level, and keep the others apart. */
function layOut({ nodes, edges }) {
  const byId = d3.index(nodes, (node) => node.id);
  const links = edges.map((edge) => ({ ...edge, source: byId.get(edge.from), target: byId.get(edge.to) }));
  const leaving = d3.group(links, (link) => link.source);
  const reached = new Set(links.map((link) => link.target));
  const starts = d3.sort(nodes, (node) => reached.has(node), (node) => node.kind === "TYPE");
  const ordered = [];
  const seen = new Set();
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    leaving.get(node)?.forEach(({ target }) => visit(target));
    ordered.unshift(node);
  };
  starts.forEach(visit);
  const entering = d3.group(links, (link) => link.target);
  for (const node of ordered) {
    node.column = d3.max(entering.get(node) ?? [], ({ source }) => source.column + 1) ?? { TYPE: 1, LISTENER: 2 }[node.kind] ?? 0;
  }
  const first = d3.min(nodes, (node) => node.column);
  nodes.forEach((node, i) => Object.assign(node, { fx: (node.column - first) * STEP.x, y: i }));
  d3.forceSimulation(nodes)
    .force("link", d3.forceLink(links).distance(0).strength(0.4))
    .force("apart", d3.forceCollide(STEP.y / 2).iterations(4))
    .force("middle", d3.forceY(0).strength(0.03))
    .stop()
    .tick(200);
  for (const column of d3.group(nodes, (node) => node.column).values()) {
    d3.sort(column, (node) => node.y).forEach((node, i, sorted) => (node.y = i ? Math.max(node.y, sorted[i - 1].y + STEP.y) : node.y));
  }
  return links;
}

function picture(graph) {
  const links = layOut(graph);
  const [top, bottom] = d3.extent(graph.nodes, (node) => node.y);
  const width = d3.max(graph.nodes, (node) => node.x) + BOX.width + 2 * PADDING;
  const height = bottom - top + BOX.height + 2 * PADDING;
  const svg = d3.create("svg").attr("viewBox", [-PADDING, top - PADDING, width, height]).style("max-width", `${width}px`).style("min-width", `${width * 0.66}px`);
  const thickness = d3.scaleSqrt([0, d3.max(links, (link) => link.rate) || 1], [1, 4.5]);
  const curve = d3
    .linkHorizontal()
    .source(({ source }) => [source.x + BOX.width, source.y + BOX.height / 2])
    .target(({ target }) => [target.x, target.y + BOX.height / 2]);
  svg
    .append("g")
    .selectAll("path")
    .data(links)
    .join("path")
    .attr("class", (link) => (link.rate > 0 ? "edge live" : "edge"))
    .attr("d", curve)
    .attr("stroke-width", (link) => thickness(link.rate))
    .append("title")
    .text((link) => `${link.source.name} → ${link.target.name}: ${rate(link.rate)}`);
  const boxes = svg
    .append("g")
    .selectAll("a")
    .data(graph.nodes)
    .join("a")
    .attr("href", destination)
    .attr("class", (node) => `node ${node.kind.toLowerCase()}${node.bottleneck ? " bottleneck" : ""}${node.failed > 0 ? " failing" : ""}`)
    .attr("transform", (node) => `translate(${node.x},${node.y})`);
  boxes.append("title").text((node) => `${node.name} (${node.kind.toLowerCase()}, ${node.detail})`);
  boxes.append("rect").attr("width", BOX.width).attr("height", BOX.height).attr("rx", (node) => (node.kind === "TYPE" ? BOX.height / 2 : 7));
  boxes.append("text").attr("class", "name").attr("x", BOX.width / 2).attr("y", 20).text((node) => shorten(node.name));
  boxes.append("text").attr("class", "detail").attr("x", BOX.width / 2).attr("y", 36).text(caption);
  return svg.node();
}

const shorten = (name) => (name.length > 21 ? `…${name.slice(-20)}` : name);

function caption(node) {
  if (node.kind !== "LISTENER") return `${node.kind === "TYPE" ? "" : `${node.kind.toLowerCase()} · `}${rate(node.rate)}`;
  return `${rate(node.rate)} · ${node.bottleneck ? `bottleneck, ${percent(node.utilisation)}` : duration(node.millis)}`;
}

function destination(node) {
  return {
    TYPE: `#catalog${query({ type: node.name })}`,
    LISTENER: `#dead-letters${query({ listener: node.name })}`,
    WEBHOOK: "#webhooks",
    APPLICATION: "#overview",
  }[node.kind];
}
