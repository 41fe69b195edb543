// One model's curve, for a topic or for all at once, with its operating points and calibration.

const CURVE_LINES = { precision: "Precision", recall: "Recall", f1: "F1" };

/** The view's model if it has scores, else the first that has; and its topic's number or null. */
function chosenCurve(view) {
  const models = [...new Set(tables.curves.map(row => row.model))];
  const model = models.includes(chosenModel(view)) ? chosenModel(view) : models[0];
  const topic = topicNumbers.get(view.get("curve")) ?? null;
  return { models, model, topic, isIts: row => row.model === model && row.topic === topic };
}

function adviceInWords({ present, advised }) {
  const now = present === null ? "This run knows no present threshold" : `The present threshold is ${present}`;
  return `${now}, and the advised one is ${advised}.`;
}

function offerCurves({ models, model, topic }) {
  offer("curve-model", models.map(each => [data.models[each], data.models[each]]), data.models[model], model => ({ model }));
  const numbers = new Set([...ofModel(tables.curves, model).map(row => row.topic), topic]);
  numbers.delete(null);
  const topics = [...numbers].map(number => tables.names[number]);
  const options = topics.map(row => [row.topic, topicLabel(row.topic, row.topic_name)]);
  options.sort(([, a], [, b]) => a.localeCompare(b));
  offer("curve-topic", [["", "All topics at once"], ...options], tables.names[topic]?.topic, curve => ({ curve }));
}

function drawCurve(view) {
  const chosen = chosenCurve(view);
  offerCurves(chosen);
  const [curve, advice] = [tables.curves.find(chosen.isIts), tables.advice.find(chosen.isIts)];
  const named = tables.names[chosen.topic];
  const subject = named ? topicLabel(named.topic, named.topic_name) : "all topics at once, pooled";
  const about = element("p", {}, element("b", {}, `${data.models[chosen.model]}, ${subject}. `), advice ? adviceInWords(advice) : null);
  const scope = caption(covers(chosen.model), leftOut("curves", "curves, of the costliest topics", "threshold_curve"));
  if (!curve) return [about, element("p", {}, "The page has no curve of it."), scope];

  const points = curve.threshold.map((threshold, place) => {
    const [tp, fp] = [curve.tp[place], curve.fp[place]];
    return { threshold, ...withRatios({ tp, fp, fn: curve.support - tp }) };
  });
  const columns = [
    { title: "Threshold", isText: true, cell: point => String(point.threshold) },
    ...Object.entries(CURVE_LINES).map(([key, title]) => ({ title, cell: point => number(point[key]) })),
  ];
  return [about, legend(Object.values(CURVE_LINES)), curveChart(points, advice), asTable(columns, points), scope];
}

function curveChart(points, advice) {
  const lines = Object.entries(CURVE_LINES);
  const middle = (points[0].threshold + points.at(-1).threshold) / 2;
  const marks = ["present", "advised"]
    .filter(key => advice && advice[key] !== null)
    .map(key => ({ x: advice[key], label: `${key} ${advice[key]}`, isLate: advice[key] > middle }));
  const tip = point => [`Threshold ${point.threshold}`, ...lines.map(([key, title]) => `${title}: ${number(point[key])}`)];
  return lineChart({
    label: "Precision, recall and F1 at each threshold. The table below has the values.",
    points: lines.flatMap(([key], series) => points.map(point => ({ x: point.threshold, y: point[key], series }))),
    tips: points.map(point => ({ x: point.threshold, text: tip(point).join("\n") })),
    marks,
    x: { type: "quantitative", title: "Threshold" },
    y: { title: null, scale: { domain: [0, 1] } },
  });
}

function drawPoints(view) {
  const rows = tables.points.filter(chosenCurve(view).isIts);
  const withRecall = (threshold, recall) => row =>
    row[threshold] === null ? "none" : [String(row[threshold]), element("small", {}, `recall ${number(row[recall])}`)];
  const columns = [
    { title: "Target", isText: true, cell: row => `Precision ${row.min_precision}` },
    { title: "Safe threshold", cell: withRecall("safe_threshold", "safe_recall") },
    { title: "Lowest that shows it", cell: withRecall("threshold", "recall") },
  ];
  if (!rows.length) return [caption("This topic's are not in the page. Any are in operating_points.parquet.")];
  return [table(columns, rows), caption("For the curve above. Only the safe one is likely to hold on new articles.")];
}

function drawCalibration(view) {
  const rows = ofModel(tables.calibration, chosenCurve(view).model);
  const columns = [
    { title: "Scores", isText: true, cell: row => `${row.score_from} to ${row.score_to}` },
    { title: "Pairs", cell: row => count(row.tags) },
    { title: "Mean score", cell: row => number(row.mean_score) },
    { title: "Share that is true", cell: row => number(row.true_share) },
  ];
  if (!rows.length) return [caption("This model's scores are not all from 0 to 1, so they are no probabilities.")];
  return [table(columns, rows), caption("For all of the model's topics. It does if the last two columns agree.")];
}
