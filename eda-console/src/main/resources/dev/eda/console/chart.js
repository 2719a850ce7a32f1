import { h } from "./ui.js";

const WIDTH = 300;
const HEIGHT = 130;
const MARGIN = { top: 8, right: 26, bottom: 20, left: 34 };

/** Lines over time. Each series has a name, a tone, and a function from a point to its value. */
export function chart(title, points, series, format) {
  const latest = points.at(-1);
  const legend = series.map(({ name, tone, value }) =>
    h(`span.legend.${tone}`, null, h("strong", null, latest ? format(value(latest)) : "–"), ` ${name}`),
  );
  return h("section.card.chart", null, h("h2", null, title), h("div", null, legend), plot(title, points, series));
}

function plot(title, points, series) {
  const at = (point) => new Date(point.at);
  const end = points.length ? at(points.at(-1)) : new Date();
  const x = d3.scaleTime([Math.min(points.length ? at(points[0]) : end, end - 60_000), end], [MARGIN.left, WIDTH - MARGIN.right]);
  const highest = d3.max(series, ({ value }) => d3.max(points, value)) || 1;
  const y = d3.scaleLinear([0, Math.max(1, highest)], [HEIGHT - MARGIN.bottom, MARGIN.top]).nice(3);
  const svg = d3.create("svg").attr("viewBox", [0, 0, WIDTH, HEIGHT]).attr("role", "img").attr("aria-label", `${title} over time`);
  const clock = d3.timeFormat(end - x.domain()[0] < 300_000 ? "%H:%M:%S" : "%H:%M");
  svg.append("g").attr("transform", `translate(0,${y(0)})`).call(d3.axisBottom(x).ticks(2).tickFormat(clock).tickSize(0).tickPadding(7));
  svg
    .append("g")
    .attr("transform", `translate(${MARGIN.left},0)`)
    .call(d3.axisLeft(y).ticks(3).tickFormat(d3.format(highest < 1000 ? "~g" : "~s")).tickSize(MARGIN.left + MARGIN.right - WIDTH).tickPadding(6));
  for (const { tone, value } of series) {
    const across = (point) => x(at(point));
    const up = (point) => y(value(point));
    svg.append("path").attr("class", `area ${tone}`).attr("d", d3.area(across, y(0), up).curve(d3.curveMonotoneX)(points));
    svg.append("path").attr("class", `line ${tone}`).attr("d", d3.line(across, up).curve(d3.curveMonotoneX)(points));
  }
  return svg.node();
}
