// Slack's four native charts, drawn at the width that they are given so that their text never shrinks.

import { h } from "../dom.js";
import { change, memory } from "../store.js";

const PLOT_HEIGHT = 150;
const TOP = 10;
const MARGIN = 10; // how far a label may reach past the right edge
const LETTER = 6.2; // the rough width of one character of a label
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });
const full = new Intl.NumberFormat("en-US", { maximumFractionDigits: 20 });
const colour = (position) => `series-${position % 12}`;

export function chart({ title, chart }, _, key) {
  const size = memory(key, { width: 480 });
  const measure = (node) =>
    new ResizeObserver(() => {
      const width = node.clientWidth;
      if (width && width !== size.width) requestAnimationFrame(() => change(size, { width }, { follow: true }));
    }).observe(node);
  const drawing = chart.type === "pie" ? pie(chart.segments, title) : plot(chart, title, size.width);
  return [h("div.caption", title), h("div.chart", { class: `chart-${chart.type}`, mounted: measure }, drawing)];
}

function plot({ type, series, axis_config: axes = {} }, title, width) {
  const categories = axes.categories ?? series[0].data.map(({ label }) => label);
  const values = series.map(({ data }) => categories.map((name) => data.find(({ label }) => label === name).value));
  const ticks = roundTicks(Math.min(0, ...values.flat()), Math.max(0, ...values.flat()));
  const left = 12 + LETTER * Math.max(...ticks.map((tick) => compact.format(tick).length)) + (axes.y_label ? 18 : 0);
  const band = (width - left) / categories.length;
  const scale = {
    band,
    x: (position) => left + band * (position + 0.5),
    y: (value) => TOP + (PLOT_HEIGHT * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]),
  };
  const labels = categoryLabels(categories, scale, type !== "bar");
  const height = TOP + PLOT_HEIGHT + labels.height + (axes.x_label ? 18 : 0);
  const marks = values.map((points, index) => {
    const tips = points.map((value, at) => h("title", `${categories[at]} · ${series[index].name}: ${full.format(value)}`));
    const drawn = type === "bar" ? bars(points, tips, scale, index, series.length) : line(points, tips, scale, type);
    return h("g", { class: colour(index) }, drawn);
  });
  return [
    h("svg", { role: "img", "aria-label": title, width, height }, [
      ticks.map((tick) => [
        h("line", { class: tick ? "grid" : "zero", x1: left, x2: width, y1: scale.y(tick), y2: scale.y(tick) }),
        h("text.end", { x: left - 8, y: scale.y(tick) + 4 }, compact.format(tick)),
      ]),
      marks,
      labels.views,
      axes.x_label && h("text.axis", { x: (left + width) / 2, y: height - 4 }, axes.x_label),
      axes.y_label && h("text.axis", { transform: `translate(10 ${TOP + PLOT_HEIGHT / 2}) rotate(-90)` }, axes.y_label),
    ]),
    series.length > 1 && legend(series.map(({ name }) => name)),
  ];
}

function roundTicks(low, high) {
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, position) => (first + position) * step);
}

/** Level where they fit, on two lines if need be. Otherwise a line skips some, and bars slant theirs. */
function categoryLabels(categories, { x, band }, maySkip) {
  const y = TOP + PLOT_HEIGHT + 16;
  const widest = (texts) => LETTER * Math.max(...texts.map((text) => text.length));
  const halves = categories.map((name) => name.split(/ (.*)/, 2));
  const lines = widest(categories) < band ? categories.map((name) => [name]) : halves;
  const room = widest(lines.flat());
  if (room < band || maySkip) {
    const every = room < band ? 1 : Math.ceil((room + 10) / band);
    const fits = (at) => x(at) + room / 2 <= x(categories.length - 0.5) + MARGIN;
    const views = lines.map(
      (parts, at) =>
        at % every === 0 && fits(at) && parts.map((part, row) => h("text", { x: x(at), y: y + 13 * row }, part)),
    );
    return { views, height: 9 + 13 * Math.max(...lines.map((parts) => parts.length)) };
  }
  const views = categories.map((name, at) => h("text.end", { transform: `translate(${x(at) + 4} ${y - 5}) rotate(-55)` }, name));
  return { views, height: 16 + widest(categories) * 0.8 };
}

function bars(points, tips, { x, y, band }, index, count) {
  const width = Math.min((band * 0.72) / count, 56);
  return points.map((value, at) => {
    const box = { x: x(at) + width * (index - count / 2), y: Math.min(y(value), y(0)), height: Math.abs(y(value) - y(0)) };
    return h("rect", { ...box, width: Math.max(width - 1, 1), rx: 2 }, tips[at]);
  });
}

function line(points, tips, { x, y }, type) {
  const path = points.map((value, at) => `${x(at)},${y(value)}`).join(" ");
  return [
    type === "area" && h("polygon", { points: `${x(0)},${y(0)} ${path} ${x(points.length - 1)},${y(0)}` }),
    h("polyline", { points: path }),
    points.map((value, at) => h("circle.point", { cx: x(at), cy: y(value), r: 3.5 }, tips[at])),
  ];
}

function pie(segments, title) {
  const total = segments.reduce((sum, { value }) => sum + value, 0);
  const names = segments.map(({ label, value }) => `${label}: ${full.format(value)}`);
  let passed = 0;
  const slices = segments.map(({ value }, position) => {
    const dashes = { "stroke-dasharray": `${value / total} 1`, "stroke-dashoffset": -passed / total };
    passed += value;
    const ring = { class: colour(position), r: 56, pathLength: 1, transform: "rotate(-90)", ...dashes };
    return h("circle.slice", ring, h("title", names[position]));
  });
  const box = { role: "img", "aria-label": title, width: 150, height: 150, viewBox: "-75 -75 150 150" };
  return [h("svg", box, slices), legend(names)];
}

function legend(names) {
  return h("div.legend", names.map((name, position) => h("span", h("i", { class: colour(position) }), name)));
}
