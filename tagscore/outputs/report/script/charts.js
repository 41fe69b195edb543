// Line charts, drawn by Vega-Lite. Series go by number, so that no user's text enters a spec.

const COLOURS = ["#2b6cb0", "#dd6b20", "#2f855a", "#805ad5", "#b83280", "#4a5568", "#0987a0", "#975a16"];
const DAY = 86_400_000;
const DASHED = { type: "rule", strokeDash: [4, 3] };
const TEXT = { labelFontSize: 12, titleFontSize: 12, titleFontWeight: "normal" };
const THEME = {
  font: "sans-serif",
  background: null,
  view: { stroke: null },
  axis: { ...TEXT, gridColor: "#edf0f4", domain: false, ticks: false, labelPadding: 6, tickCount: 6 },
};

function colourOf(series) {
  return COLOURS[series % COLOURS.length];
}

function legend(names) {
  const entries = names.map((name, series) => {
    const entry = element("span", {}, name);
    entry.style.setProperty("--colour", colourOf(series));
    return entry;
  });
  return names.length > 1 && element("div", { className: "legend" }, ...entries);
}

/**
 * `points` have x, y, series, and perhaps lower and upper. Those of one series and `stretch` are
 * joined by a line, which a null y breaks. One that `isAlone` gets a bar for its interval.
 * `tips` are in the order of their x, and have a text, which shows wherever that x is the nearest.
 * `marks` have x and a label, and `level` is a y to draw across. `reach` is the first and last x.
 */
function lineChart({ label, points, tips, marks = [], level = null, reach, x, y }) {
  x = { ...x, scale: { ...x.scale, nice: false } };  // the tips' bands span the reach
  const across = { field: "x", ...x };
  const height = field => ({ field, type: "quantitative", ...y });
  const color = { field: "colour", type: "nominal", scale: null };
  const series = { x: across, color, detail: [{ field: "series" }, { field: "stretch" }] };
  const [value, band] = [{ ...series, y: height("y") }, { ...series, y: height("lower"), y2: { field: "upper" } }];
  const coloured = points.map(point => ({ ...point, colour: colourOf(point.series) }));
  const [alone, joined] = [true, false].map(isAlone => coloured.filter(point => Boolean(point.isAlone) === isAlone));
  const drawn = (name, values, mark, encoding) =>
    values.some(point => Number.isFinite(point[encoding.y.field])) ? [{ name, data: { values }, mark, encoding }] : [];
  const xOffset = { expr: "4 * datum.series" };  // so that the bars of one day do not hide each other
  const layer = [
    ...drawn("bands", joined, { type: "area", opacity: 0.15 }, band),
    ...drawn("lines", joined, { type: "line", point: tips.length <= 60 && { size: 18 } }, value),
    ...drawn("bars", alone, { type: "rule", strokeWidth: 2, opacity: 0.5, xOffset }, band),
    ...drawn("dots", alone, { type: "circle", size: 40, opacity: 1, xOffset }, value),
    ...(level === null ? [] : [{ data: { values: [{ y: level }] }, mark: DASHED, encoding: { y: height("y") } }]),
    ...marks.flatMap(markLayers(across)),
    tipLayer(tips, reach, x),
  ];
  const size = { width: "container", height: 260, autosize: "fit" };
  const spec = { ...size, layer, config: { ...THEME, aria: false } };
  const chart = element("div", { className: "chart", ariaHidden: "true" });
  const reading = element("p", { className: "reading", ariaLive: "polite" });
  // It needs its width, so it waits until it is in the page. `ast` spares the page `eval`.
  queueMicrotask(async () => {
    const { view } = await vegaEmbed(chart, spec, { actions: false, renderer: "svg", ast: true });
    // A finger cannot hover, so a tap or a click writes the tip under the chart.
    view.addEventListener("click", (_, item) => (reading.textContent = item?.datum?.text ?? ""));
  });
  return element("div", {}, element("div", { role: "img", ariaLabel: label }, chart), reading);
}

/**
 * A line chart over days. `rows` have a day, a value and a series, and `tipOf` gives a day's lines.
 * Days that lie more than `step` days apart are not joined.
 */
function dayChart({ rows, step, tipOf, ...rest }) {
  const days = [...new Set(rows.map(row => row.day))].sort();
  const [first, last] = [days[0], days.at(-1)].map(Date.parse);
  const margin = Math.max(DAY / 2, (last - first) / 60);
  const format = days[0].slice(0, 4) === days.at(-1).slice(0, 4) ? "%d %b" : "%d %b %Y";
  const axis = { format, grid: false, tickCount: Math.min(6, (last - first) / DAY) || 1 };
  return lineChart({
    points: [...Map.groupBy(rows, row => row.series).values()].flatMap(own => inStretches(own, step, (last - first) / 30)),
    tips: days.map(day => ({ x: Date.parse(day), text: [day, ...tipOf(day)].join("\n") })),
    reach: [first - margin, last + margin],
    x: { type: "temporal", title: null, scale: { type: "utc" }, axis },
    ...rest,
  });
}

/** One series' points. Those that follow each other share their `stretch`, unless a band would be a sliver. */
function inStretches(rows, step, shortest) {
  const points = rows.filter(row => row.value !== null).map(row => ({ ...row, x: Date.parse(row.day), y: row.value }));
  points.sort((a, b) => a.x - b.x);
  const areJoined = (a, b) => a && b.x - a.x <= step * DAY;
  let stretch = 0;
  for (const [place, point] of points.entries()) {
    if (!areJoined(points[place - 1], point)) stretch += 1;
    point.stretch = stretch;
  }
  const stretches = Map.groupBy(points, point => point.stretch);
  const isShort = own => own.at(-1).x - own[0].x <= shortest;
  return points.map(point => ({ ...point, isAlone: isShort(stretches.get(point.stretch)) }));
}

function markLayers(across) {
  return (mark, row) => [
    { data: { values: [mark] }, mark: DASHED, encoding: { x: across } },
    {
      data: { values: [mark] },
      mark: { type: "text", align: mark.isLate ? "right" : "left", dx: mark.isLate ? -4 : 4, fontSize: 12 },
      encoding: { x: across, y: { value: 190 - 16 * row }, text: { field: "label" } },
    },
  ];
}

/** For each tip, a band that reaches halfway to its neighbours, and is tinted under the pointer. */
function tipLayer(tips, [start, end], x) {
  const halfway = (tip, neighbour) => neighbour && (tip.x + neighbour.x) / 2;
  const bands = tips.map((tip, place) => ({
    text: tip.text,
    from: halfway(tip, tips[place - 1]) ?? start,
    to: halfway(tip, tips[place + 1]) ?? end,
  }));
  return {
    data: { values: bands },
    params: [{ name: "hover", select: { type: "point", on: "pointermove", clear: "pointerout" } }],
    mark: { type: "rect", color: "#718096" },
    encoding: {
      x: { field: "from", ...x },
      x2: { field: "to" },
      tooltip: { field: "text" },
      opacity: { condition: { param: "hover", empty: false, value: 0.2 }, value: 0 },
    },
  };
}
