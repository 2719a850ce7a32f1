import { h } from "./view.js";

const WIDTH = 300;
const HEIGHT = 110;
const MARGIN = { top: 8, right: 26, bottom: 20, left: 34 };
/** Where samples are further apart, nothing is known, and the line has a gap. */
const GAP_MILLIS = 20_000;

/** Lines over time. Each series has a name, a tone, and a function from a point to its value. */
export function chart(title, points, series, format) {
  const latest = points.at(-1);
  const legend = series.map(({ name, tone, value }) => h(`span.legend.${tone}`, null, h("strong", null, latest ? format(value(latest)) : "–"), ` ${name}`));
  return h("section.card.chart", null, h("h2", null, title), h("div", null, legend), latest && plot(title, points, series));
}

function plot(title, points, series) {
  const at = (point) => Date.parse(point.at);
  const end = at(points.at(-1));
  const x = d3.scaleTime([Math.min(at(points[0]), end - 60_000), end], [MARGIN.left, WIDTH - MARGIN.right]);
  const highest = Math.max(1, d3.max(series, ({ value }) => d3.max(points, value)));
  const y = d3.scaleLinear([0, highest], [HEIGHT - MARGIN.bottom, MARGIN.top]).nice(3);
  const clock = d3.timeFormat(end - x.domain()[0] < 300_000 ? "%H:%M:%S" : "%H:%M");
  const number = d3.format(highest < 1000 ? "~g" : "~s");
  const withGaps = points.flatMap((point, i) => (i && at(point) - at(points[i - 1]) > GAP_MILLIS ? [null, point] : [point]));
  const line = (value) => d3.line((point) => x(at(point)), (point) => y(value(point))).defined(Boolean)(withGaps);
  return h(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} over time` },
    x.ticks(2).map((tick) => h("text", { x: x(tick), y: HEIGHT - 4, "text-anchor": "middle" }, clock(tick))),
    y.ticks(3).map((tick) => [
      h("path.grid", { d: `M${MARGIN.left},${y(tick)}H${WIDTH - MARGIN.right}` }),
      h("text", { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }, number(tick)),
    ]),
    series.map(({ tone, value }) => h(`path.line.${tone}`, { d: line(value) })),
  );
}
