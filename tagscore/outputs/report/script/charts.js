// Line charts, drawn by Vega-Lite. Series go by number, so that no user's text enters a spec.

const COLOURS = ["#2b6cb0", "#dd6b20", "#2f855a", "#805ad5", "#b83280", "#4a5568", "#0987a0", "#975a16"];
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
 * `points` have x, y, series, and perhaps lower and upper. A null y breaks its line. `tips` are in
 * the order of their x, and have a text, which shows wherever that x is the nearest.
 * `marks` have x and a label.
 */
function lineChart({ label, points, tips, marks = [], x, y }) {
  const across = { field: "x", ...x };
  const height = field => ({ field, type: "quantitative", ...y });
  const color = { field: "colour", type: "nominal", scale: null };
  const values = points.map(point => ({ ...point, colour: colourOf(point.series) }));
  const series = { x: across, color, detail: { field: "series" } };
  const layer = [
    { mark: { type: "area", opacity: 0.15 }, encoding: { ...series, y: height("lower"), y2: { field: "upper" } } },
    { mark: { type: "line", point: tips.length <= 60 && { size: 18 } }, encoding: { ...series, y: height("y") } },
    ...marks.flatMap(markLayers(across)),
    tipLayer(tips, x),
  ];
  const spec = { width: "container", height: 240, data: { values }, layer, config: { ...THEME, aria: false } };
  const chart = element("div", { className: "chart", ariaHidden: "true" });
  // It needs its width, so it waits until it is in the page. `ast` spares the page `eval`.
  queueMicrotask(() => vegaEmbed(chart, spec, { actions: false, renderer: "svg", ast: true }));
  return element("div", { role: "img", ariaLabel: label }, chart);
}

function markLayers(across) {
  return (mark, row) => [
    { data: { values: [mark] }, mark: { type: "rule", strokeDash: [4, 3] }, encoding: { x: across } },
    {
      data: { values: [mark] },
      mark: { type: "text", align: mark.isLate ? "right" : "left", dx: mark.isLate ? -4 : 4, fontSize: 12 },
      encoding: { x: across, y: { value: 228 - 16 * row }, text: { field: "label" } },
    },
  ];
}

/** For each tip, a band that reaches halfway to its neighbours, and is tinted under the pointer. */
function tipLayer(tips, x) {
  const halfway = (tip, neighbour = tip) => (tip.x + neighbour.x) / 2;
  const bands = tips.map((tip, place) => ({
    text: tip.text,
    from: halfway(tip, tips[place - 1]),
    to: halfway(tip, tips[place + 1]),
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
