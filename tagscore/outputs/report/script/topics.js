// Each topic's numbers in a slice value, and its examples.

const topicNumbers = new Map(tables.names.map((row, number) => [row.topic, number]));

const TOPIC_COLUMNS = [
  numberColumn("support", "True", count),
  numberColumn("fn", "Missed", count),
  numberColumn("fp", "Invented", count),
  numberColumn("precision", "Precision", number),
  numberColumn("recall", "Recall", number),
  numberColumn("f1", "F1", number),
  numberColumn("cost", data.hasCosts ? "Cost" : "Errors", count),
];

/** How the view's `open` names a model's row of a topic. */
function rowKey(model, topic) {
  return `${model}:${topic}`;
}

function byRowKey(rows) {
  return Map.groupBy(rows.filter(row => row.topic !== null), row => rowKey(row.model, tables.names[row.topic].topic));
}

const [examplesOf, curvesOf] = [tables.examples, tables.curves].map(byRowKey);
const modelsWithScores = new Set(tables.examples.filter(row => row.score !== null).map(row => row.model));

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

function drawTopics(view) {
  const [model, matches] = [chosenModel(view), searchFor(view)];
  const { rows, about } = topicsIn(offerPlaces(view), model);
  const found = ofModel(rows, model).map(withRatios).filter(row => matches(row.label));
  const keyOf = row => rowKey(row.model, row.topic);
  const opens = row => examplesOf.has(keyOf(row)) || curvesOf.has(keyOf(row));
  const isOpen = row => opens(row) && view.getAll("open").includes(keyOf(row));
  const name = row => (opens(row) ? openingButton(row, isOpen(row)) : element("span", { className: "leaf" }, row.label));
  const columns = [
    { key: "label", title: "Topic", isText: true, value: row => row.label, cell: name },
    ...modelColumns(model),
    ...TOPIC_COLUMNS,
  ];
  const after = row => isOpen(row) && topicDetails(row);
  return [
    caption(
      ...about,
      data.isWeighted && "Counts are estimates, by the articles' weights.",
      "Missed tags are false negatives, and invented ones false positives.",
      leftOut("examples", "examples, of the costliest topics", "examples"),
    ),
    ...pagedTable("rows", view, columns, found, { usualOrder: "-cost", after }),
    !found.length && element("p", {}, "No topic in the page fits."),
  ];
}

function openingButton(row, isOpen) {
  const key = rowKey(row.model, row.topic);
  const button = element("button", { id: `topic-${encodeURIComponent(key)}`, ariaExpanded: String(isOpen) }, row.label);
  button.onclick = () => {
    const others = currentView().getAll("open").filter(each => each !== key);
    changeView({ open: isOpen ? others : [...others, key] }, button);
  };
  return button;
}

function topicDetails({ model, topic }) {
  const [key, details] = [rowKey(model, topic), []];
  const examples = Map.groupBy(examplesOf.get(key) ?? [], row => row.kind);
  const [worst, surest] = modelsWithScores.has(model) ? ["Worst", "Surest"] : ["Some", "Some"];
  for (const [kind, title] of [["missed", `${worst} misses`], ["invented", `${surest} inventions`]]) {
    const items = examples.get(kind)?.map(row => element("li", {}, exampleInWords(row)));
    if (items) details.push(element("b", {}, `${title}, among all articles`), element("ul", {}, ...items));
  }
  if (examples.has("invented") && curvesOf.has(key) && !data.isMasked && !data.inDoubt[model]) {
    details.push(element("p", {}, "If these look right, ", element("code", {}, "tagscore suspects"), " lists the tags that truth most likely lacks."));
  }
  if (curvesOf.has(key)) {
    const link = viewLink("See its curve", { at: "thresholds", model: data.models[model], curve: topic });
    details.push(element("p", {}, `${adviceInWords(model, topicNumbers.get(topic))} `, link));
  }
  return details;
}

function exampleInWords({ model, about, score }) {
  if (score !== null) return `${about} (score ${number(score)})`;
  return modelsWithScores.has(model) ? `${about} (no score for this topic)` : about;
}
