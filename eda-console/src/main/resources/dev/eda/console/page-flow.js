import { query } from "./api.js";
import { useData } from "./data.js";
import { badge, card, count, duration, empty, h, heading, link, loaded, notice, plural, rate, table } from "./view.js";

const percent = (share) => `${(share * 100).toFixed(share < 0.1 ? 1 : 0)}%`;
const handlesEvents = (node) => node.kind === "LISTENER" || node.kind === "PROJECTOR";
const trend = ({ growth }) => (Math.abs(growth) < 0.05 ? "steady" : `${growth > 0 ? "growing" : "shrinking"} by ${rate(Math.abs(growth))}`);

export function Page({ parameters: { internal } }) {
  const flow = useData("console/flow", { internal, down: innerWidth < 760 || null });
  const toggle = link("flow", { internal: internal ? null : true }, internal ? "Hide EDA's own types" : "Show EDA's own types");
  return [
    heading("Flow", "From publishers through event types to listeners, in every application that shares the database", toggle),
    loaded(flow, ({ graph, layout }) =>
      graph.nodes.length
        ? [verdict(graph.nodes.find((node) => node.bottleneck)), card(null, picture(graph, layout)), card("Backlogs and load", loads(graph.nodes.filter(handlesEvents)))]
        : card(null, empty("Nothing flows yet", "Event types, publishers and listeners appear here once the application has some.")),
    ),
  ];
}

function verdict(node) {
  if (!node) return notice("There is no bottleneck: nothing has a backlog that grows or lasts.", "good");
  const why = node.trouble ? `It is ${node.trouble}.` : `It handles ${rate(node.rate)}, and is ${percent(node.utilisation)} busy.`;
  return notice([`The bottleneck is ${node.name} in ${node.detail}, with a backlog of ${plural(node.backlog, "event")}, ${trend(node)}. ${why} `, h("a", { href: target(node) }, "See what waits")], "warn");
}

const loads = (nodes) =>
  table(nodes, {
    Listener: (node) => [h("strong", null, node.name), " ", node.kind === "PROJECTOR" && badge("projector"), " ", node.trouble && badge(node.trouble, "bad")],
    Application: (node) => node.detail,
    "#Backlog": (node) => count(node.backlog),
    Trend: trend,
    "#Handled": (node) => rate(node.rate),
    "#Failed": (node) => rate(node.failed),
    "#Handling time": (node) => duration(node.millis),
    "#Busy": (node) => [h("meter", { value: node.utilisation, high: 0.7, optimum: 0, "aria-label": "Busy" }), " ", percent(node.utilisation)],
  });

/** The application lays the graph out, and sizes each box for its name. */
function picture({ nodes, edges }, { width, height, boxes, routes }) {
  const thickness = d3.scaleSqrt([0, d3.max(edges, (edge) => edge.rate) || 1], [1.2, 3]);
  const arrow = h("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse", orient: "auto" }, h("path", { d: "M0,0L10,5L0,10z" }));
  const edge = ({ from, to, rate: perSecond }, i) =>
    h(perSecond > 0 ? "path.edge.live" : "path.edge", { key: from + to, d: d3.line()(routes[i]), "stroke-width": thickness(perSecond), "marker-end": "url(#arrow)" }, h("title", null, rate(perSecond)));
  const box = (node, i) =>
    h(
      `a.node.${node.kind.toLowerCase()}${node.trouble || node.failed > 0 ? ".failing" : ""}${node.bottleneck ? ".bottleneck" : ""}`,
      { key: node.id, href: target(node), transform: `translate(${boxes[i].x},${boxes[i].y})` },
      h("title", null, `${node.name} (${node.kind.toLowerCase()}, ${node.detail})`),
      h("rect", { width: boxes[i].width, height: boxes[i].height, rx: node.kind === "TYPE" ? 16 : 4 }),
      h("text.name", { x: boxes[i].width / 2, y: 19 }, node.name),
      h("text.detail", { x: boxes[i].width / 2, y: 35 }, caption(node)),
    );
  const svg = h("svg", { viewBox: `0 0 ${width} ${height}`, style: { maxWidth: `${width}px`, minWidth: `${width * 0.7}px` } }, h("defs", null, arrow), edges.map(edge), nodes.map(box));
  return h("div.scroll.graph", { tabindex: 0, role: "group", "aria-label": "Graph of publishers, event types and listeners" }, svg);
}

function caption(node) {
  if (node.backlog > 0) return `${count(node.backlog)} waiting`;
  if (node.kind === "TYPE" || node.kind === "LISTENER") return rate(node.rate);
  return node.kind.toLowerCase();
}

const target = ({ kind, name }) =>
  ({
    TYPE: `#catalog${query({ type: name })}`,
    LISTENER: `#waiting${query({ listener: name })}`,
    WEBHOOK: "#webhooks",
    PROJECTOR: "#projectors",
    AGGREGATE: `#aggregates${query({ type: name })}`,
    VIEW: "#state",
  })[kind] ?? "#overview";
