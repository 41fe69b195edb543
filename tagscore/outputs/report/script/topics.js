// Each topic's numbers in a slice value, and its examples.

const topicNumbers = new Map(tables.names.map((row, number) => [row.topic, number]));

const TOPIC_COLUMNS = [
  { key: "support", title: "True", format: count },
  { key: "fn", title: "Missed", format: count },
  { key: "fp", title: "Invented", format: count },
  { key: "precision", title: "Precision", format: number },
  { key: "recall", title: "Recall", format: number },
  { key: "f1", title: "F1", format: number },
  { key: "cost", title: data.hasCosts ? "Cost" : "Errors", format: count },
];

function withRatios(row) {
  const { tp, fp, fn } = row;
  const ratios = { precision: ratio(tp, tp + fp), recall: ratio(tp, tp + fn), f1: ratio(2 * tp, 2 * tp + fp + fn) };
  return { ...row, ...ratios, support: tp + fn, label: topicLabel(row.topic, row.topic_name) };
}

/** A test of whether a text has what the reader searches for, however its spaces are shown. */
function searchFor(view) {
  const plain = text => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
  const wanted = plain(view.get("search") ?? "");
  return (...texts) => texts.some(text => plain(text).includes(wanted));
}

/** Shows the view in the section's controls, and returns the slice and value that it means. */
function offerPlaces(view) {
  const afresh = { open: null, rows: null };
  const models = [["", "All"], ...data.models.map(name => [name, name])];
  offer("topics-model", models.slice(data.models.length > 1 ? 0 : 1), view.get("model"), model => ({ model, ...afresh }));
  const slices = [["all", "All articles"], ...[...sliceSizes.keys()].map(name => [name, name])];
  const slice = offer("topics-slice", slices, view.get("slice"), slice => ({ slice, value: null, ...afresh }));
  const values = [...valuesOf(slice).keys()];
  const wanted = view.get("value");
  if (slice !== "all" && wanted !== null && !values.includes(wanted)) values.push(wanted);
  const value = offer("topics-value", values.map(each => [each, each]), wanted, value => ({ value, ...afresh }));

  const search = document.getElementById("topics-search");
  search.value = view.get("search") ?? "";
  search.oninput = () => changeView({ search: search.value, rows: null }, search);
  return { slice, value };
}

function topicsIn({ slice, value }, model) {
  if (slice === "all") {
    const rows = tables.topics.map(row => ({ ...row, ...tables.names[row.topic] }));
    return { rows, about: [covers(model), leftOut("names", "topics, the costliest", "topic_metrics")] };
  }
  const isChosen = place => place?.slice === slice && place.slice_value === value;
  const rows = tables.slicedTopics.filter(row => isChosen(tables.slices[row.place]));
  const about = [
    coversValue(ofModel(tables.slices.filter(isChosen), model), `${slice} ${value}`),
    tables.slicedTopics.length < data.tables.slicedTopics.of &&
      "This page holds only the costliest topics of a value; all are in topic_metrics.parquet.",
  ];
  return { rows: rows.map(row => ({ ...row, model: tables.slices[row.place].model })), about };
}

/** Which articles and days these rows of `slices` are about. */
function coversValue(rows, value) {
  const days = row => (data.windows.includes(row.slice) ? `, up to ${data.lastDay}` : data.days[row.model]);
  const scope = row => `the ${count(row.articles)} articles with ${value}${days(row)}`;
  if (!rows.length) return `Either no article of this model has ${value}, or the page left that value out.`;
  if (new Set(rows.map(scope)).size === 1) return `On ${scope(rows[0])}.`;
  return rows.map(row => `${data.models[row.model]} is on ${scope(row)}.`).join(" ");
}

/** Rows without a value come last, either way. */
function byColumn(key, sign) {
  return (first, second) => {
    const [a, b] = [first[key], second[key]];
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a > b ? sign : -sign;
  };
}

function drawTopics(view) {
  const [model, matches] = [chosenModel(view), searchFor(view)];
  const { rows, about } = topicsIn(offerPlaces(view), model);
  const found = ofModel(rows, model).map(withRatios).filter(row => matches(row.label));
  const order = view.get("sort") ?? "-cost";
  const [key, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
  found.sort(byColumn(key, sign));

  const isOpen = row => view.getAll("open").includes(row.topic);
  const columns = [
    { key: "label", title: "Topic", isText: true, cell: row => openingButton(row, isOpen(row)) },
    ...modelColumns(model),
    ...TOPIC_COLUMNS.map(column => ({ ...column, cell: row => column.format(row[column.key]) })),
  ].map(column => ({ ...column, order: column.key === key && (sign > 0 ? "ascending" : "descending") }));
  const options = { header: sortingButton, after: row => isOpen(row) && topicDetails(row) };
  return [
    caption(...about, data.isWeighted && "Counts are estimates, by the articles' weights."),
    ...pagedTable("rows", view, columns, found, options),
    !found.length && element("p", {}, "No topic in the page fits."),
  ];
}

function sortingButton(column) {
  if (!column.key) return column.title;
  const button = element("button", { id: `sort-${column.key}` }, column.title);
  const ascends = column.order ? column.order === "descending" : column.isText;
  button.onclick = () => changeView({ sort: `${ascends ? "" : "-"}${column.key}` }, button);
  return button;
}

function openingButton(row, isOpen) {
  const id = `topic-${row.model}-${encodeURIComponent(row.topic)}`;
  const button = element("button", { id, ariaExpanded: String(isOpen) }, row.label);
  button.onclick = () => {
    const others = currentView().getAll("open").filter(topic => topic !== row.topic);
    changeView({ open: isOpen ? others : [...others, row.topic] }, button);
  };
  return button;
}

function topicDetails({ model, topic }) {
  const isIts = row => row.model === model && row.topic === topicNumbers.get(topic);
  const details = [];
  for (const [kind, title] of [["missed", "Worst misses"], ["invented", "Surest inventions"]]) {
    const examples = tables.examples.filter(row => isIts(row) && row.kind === kind);
    const inWords = row => `${row.about} (${row.score === null ? "no score" : `score ${number(row.score)}`})`;
    const items = examples.map(row => element("li", {}, inWords(row)));
    if (items.length) details.push(element("b", {}, `${title}, among all articles`), element("ul", {}, ...items));
  }
  if (!details.length) {
    details.push(element("p", {}, "The page has no examples of it. Any are in examples.parquet."));
  }
  const advice = tables.advice.find(isIts);
  if (advice) {
    const link = viewLink("See its curve", { at: "thresholds", model: data.models[model], curve: topic });
    details.push(element("p", {}, `${adviceInWords(advice)} `, link));
  }
  return details;
}
