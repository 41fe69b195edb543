// What broke on the last days, and the trends.

const PERIODS = {
  day: { title: "Day", step: 1 },
  week: { title: "Week from", step: 7 },
  month: { title: "Month from", step: 31 },
};

function drawShifts(view) {
  const columns = [
    { title: "Change", isText: true, cell: row => row.message },
    ...modelColumns(null),
    { title: "Articles", cell: row => count(row.articles) },
    { title: "More", cell: row => incidentLink(row) || lastDayLink(row) },
  ];
  const told = leftOut("shifts", "shifts", "shifts");
  return [...pagedTable("shifts", view, columns, tables.shifts), told && caption(told)];
}

/** To the last day's topics, if the run has that window. Over all days, the fault would not show. */
function lastDayLink(shift) {
  const [slice, value] =
    shift.slice === "all" ? ["recent", "last_1d"] : [`recent/${shift.slice}`, `last_1d/${shift.slice_value}`];
  const changes = { at: "topics", model: data.models[shift.model], search: shift.topic, slice, value };
  return shift.day === data.lastDay && valuesOf(slice).has(value) && viewLink("See that day's topics", changes);
}

function drawTimeline(view) {
  const metrics = [...new Set([data.mainMetric, ...tables.timeline.map(row => row.metric)])];
  const titles = metrics.map(metric => [metric, data.titles[metric]]);
  const metric = offer("time-metric", titles, view.get("metric"), metric => ({ metric }));
  const periods = Object.keys(PERIODS).map(period => [period, period]);
  const period = offer("time-period", periods, view.get("period"), period => ({ period }));
  const rows = tables.timeline.filter(row => row.metric === metric && row.period === period);
  const days = [...new Set(rows.map(row => row.first_day))].sort();
  const filled = rows.filter(row => row.value !== null).map(row => row.first_day).sort();
  const earlier = data.firstDay && data.firstDay < days[0] && `Earlier ${period}s, back to ${data.firstDay}, are left out.`;
  const byMonth = earlier && period !== "month" && "By month, it goes further back.";
  if (!filled.length) return [caption(`No ${period} here has anything to judge.`, earlier, byMonth)];
  return [
    ...trend(rows, data.titles[metric], PERIODS[period]),
    caption(
      `Each point is of the articles of that ${period}. Bands and bars are 95% confidence intervals. A point with too few articles has none.`,
      rows.some(row => row.value === null) && "A gap has no articles, or none with truth yet.",
      filled.at(-1) < days.at(-1) && `So has every ${period} after the last point, up to ${days.at(-1)}.`,
      earlier,
      byMonth,
      leftOut("timeline", "points, the newest", "timeline"),
    ),
  ];
}

function drawNights() {
  if (tables.nights.every(row => row.value === null)) return [caption("No run had anything to judge.")];
  return trend(tables.nights, data.titles[data.mainMetric], { title: "Run for", step: Infinity });
}

/** The chart and the table of the rows that have a value, of which there must be some. */
function trend(allRows, title, period) {
  const rows = allRows.filter(row => row.value !== null).map(row => ({ ...row, day: row.first_day, series: row.model }));
  const byDay = Map.groupBy(rows, row => row.day);
  const inWords = row =>
    `${number(row.value)} on ${count(row.articles)} articles${row.lower === null ? "" : ` (${interval(row)})`}`;
  const chart = dayChart({
    label: `${title} over time. The table below has its values.`,
    rows,
    step: period.step,
    tipOf: day => byDay.get(day).map(row => `${data.models[row.model]}: ${inWords(row)}`),
    y: { title, scale: { zero: false } },
  });
  const ofEach = data.models.map((name, model) => ({
    title: name,
    cell: day => ofModel(byDay.get(day), model).map(inWords).join() || "n/a",
  }));
  const columns = [{ title: period.title, isText: true, cell: day => day }, ...ofEach];
  return [legend(data.models), chart, asTable(columns, [...byDay.keys()].sort().reverse())];
}
