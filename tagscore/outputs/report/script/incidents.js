// Each incident's own days, from before it began.

const MEASURES = {
  precision: "Precision",
  recall: "Recall",
  tags: "Tags per article",
  articles: "Articles",
  truth: "Share with truth",
};

function drawIncidents() {
  const told = leftOut("incidents", "incidents", "incidents");
  return [...tables.incidents.map(incidentPart), told && caption(told)];
}

function incidentPart(incident, position) {
  const title = MEASURES[incident.measure];
  const format = incident.measure === "articles" ? count : number;
  const days = tables.incidentDays.filter(row => row.number === position);
  const heading = `${incident.model ?? "Input"}, ${incident.status}: ${scopeOf(incident)}`;
  const about = caption(
    `${title} by day. The dashed level is what was usual when the incident opened: ${format(incident.usual)}.`,
    `Over the fault's last days, up to ${incident.last_day}, it was ${format(incident.value)}.`,
  );
  const columns = [
    { title: "Day", isText: true, cell: row => row.day },
    { title, cell: row => format(row.value) },
    ...(incident.measure === "articles" ? [] : [{ title: "Articles", cell: row => count(row.articles) }]),
  ];
  const drawn = days.length
    ? [incidentChart(incident, days, title, format), about, asTable(columns, days.toReversed())]
    : [caption("The page has none of its days. Any are in incident_days.parquet.")];
  const words = element("p", {}, incident.message.replaceAll("`", ""));
  return element("div", { id: `incident-${position}` }, element("h3", {}, heading), words, ...drawn);
}

function scopeOf({ slice, slice_value, topic, topic_name }) {
  const articles = slice === "all" ? "all articles" : `${slice} ${slice_value}`;
  return topic === null ? articles : `${topicLabel(topic, topic_name)} in ${articles}`;
}

function incidentChart(incident, days, title, format) {
  const byDay = new Map(days.map(row => [row.day, row]));
  const [first, began, last] = [days[0].day, incident.first_day, days.at(-1).day].map(Date.parse);
  return dayChart({
    label: `${title} by day, from before the fault. The table below has its values.`,
    rows: days.map(row => ({ ...row, series: Math.max(0, data.models.indexOf(incident.model)) })),
    step: 1,
    tipOf: day => [`${title}: ${format(byDay.get(day).value)}`],
    marks: first <= began && began <= last ? [{ x: began, label: `began ${incident.first_day}`, isLate: began - first > last - began }] : [],
    level: incident.usual,
    y: { title, scale: { zero: incident.signal !== "slide" } },
  });
}

/** A link to the incident that is about the same tags as that shift, if the page has one. */
function incidentLink(shift) {
  const isIts = row => row.model === data.models[shift.model] && ["slice", "slice_value", "topic"].every(key => row[key] === shift[key]);
  const incident = tables.incidents.findIndex(isIts);
  return incident >= 0 && viewLink("See its days", { at: "incidents", incident });
}
