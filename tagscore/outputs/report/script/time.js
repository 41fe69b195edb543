// What broke on the last day, and the trends.

const PERIODS = { day: "Day", week: "Week from", month: "Month from" };

function drawShifts(view) {
  const columns = [
    { title: "Change", isText: true, cell: row => row.message },
    ...modelColumns(null),
    { title: "Articles", cell: row => count(row.articles) },
  ];
  if (tables.topics.length) {
    columns.push({ title: "Topics", cell: row => topicsLink(row) });
  }
  const told = leftOut("shifts", "shifts", "shifts");
  return [...pagedTable("shifts", view, columns, tables.shifts), told && caption(told)];
}

/** To the last day's topics, if the run has that window for the shift's slice value. */
function topicsLink(shift) {
  const toTopics = { at: "topics", model: data.models[shift.model], search: shift.topic };
  const [slice, value] =
    shift.slice === "all" ? ["recent", "last_1d"] : [`recent/${shift.slice}`, `last_1d/${shift.slice_value}`];
  if (valuesOf(slice).has(value)) return viewLink("On the last day", { ...toTopics, slice, value });
  return viewLink("Over all days", { ...toTopics, slice: shift.slice, value: shift.slice_value });
}

function drawTimeline(view) {
  const metrics = [...new Set([data.mainMetric, ...tables.timeline.map(row => row.metric)])];
  const titles = metrics.map(metric => [metric, data.titles[metric]]);
  const metric = offer("time-metric", titles, view.get("metric"), metric => ({ metric }));
  const periods = Object.keys(PERIODS).map(period => [period, period]);
  const period = offer("time-period", periods, view.get("period"), period => ({ period }));
  const rows = tables.timeline.filter(row => row.metric === metric && row.period === period);
  return [
    ...trend(rows, data.titles[metric], PERIODS[period]),
    caption(
      `Each point is of the articles of that ${period}, and bands are 95% intervals.`,
      rows.some(row => row.value === null) && "A gap has no articles, or none with truth yet.",
      leftOut("timeline", "points, the newest", "timeline"),
    ),
  ];
}

function drawNights() {
  return trend(tables.nights, data.titles[data.mainMetric], "Run for");
}

function trend(rows, title, dayTitle) {
  const byDay = Map.groupBy(rows, row => row.first_day);
  const days = [...byDay.keys()].sort();
  const inWords = row =>
    row.value === null ? "nothing to judge" : `${number(row.value)} on ${count(row.articles)} articles`;
  const tip = day => [day, ...byDay.get(day).map(row => `${data.models[row.model]}: ${inWords(row)}`)];
  const chart = lineChart({
    label: `${title} over time. The table below has its values.`,
    points: rows.map(row => ({ ...row, x: Date.parse(row.first_day), y: row.value, series: row.model })),
    tips: days.map(day => ({ x: Date.parse(day), text: tip(day).join("\n") })),
    x: { type: "temporal", title: null, scale: { type: "utc" }, axis: dayAxis(days) },
    y: { title, scale: { zero: false } },
  });
  const ofEach = data.models.map((name, model) => ({
    title: name,
    cell: day => ofModel(byDay.get(day), model).map(inWords).join() || "n/a",
  }));
  const columns = [{ title: dayTitle, isText: true, cell: day => day }, ...ofEach];
  return [legend(data.models), chart, asTable(columns, days.toReversed())];
}

function dayAxis(days) {
  const spansYears = days[0]?.slice(0, 4) !== days.at(-1)?.slice(0, 4);
  return { format: spansYears ? "%d %b %Y" : "%d %b", grid: false, tickCount: Math.min(6, days.length - 1) || 1 };
}
