// One model's curve, for a topic or for all at once, with its operating points and calibration.

const CURVE_LINES = { precision: "Precision", recall: "Recall", f1: "F1" };

/** The view's model, or else the first with scores; and its topic's number or null. */
function chosenCurve(view) {
  const model = chosenModel(view) ?? tables.curves[0]?.model ?? 0;
  const topic = topicNumbers.get(view.get("curve")) ?? null;
  const hasScores = ofModel(tables.advice, model).length > 0;
  return { model, topic, hasScores, isIts: row => row.model === model && row.topic === topic };
}

function offerCurves({ model, topic }) {
  offer("curve-model", data.models.map(name => [name, name]), data.models[model], model => ({ model }));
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
  document.querySelector("#thresholds .columns").hidden = !chosen.hasScores;
  if (!chosen.hasScores) {
    const name = data.models[chosen.model];
    return [element("p", {}, `${name} has no scores on these articles, and so no threshold to choose. Export its scores to get a curve and advice.`)];
  }
  const [curve, advice] = [tables.curves.find(chosen.isIts), adviceFor(chosen.model, chosen.topic)];
  const named = tables.names[chosen.topic];
  const subject = named ? topicLabel(named.topic, named.topic_name) : "all topics at once, pooled";
  const about = element("p", {}, element("b", {}, `${data.models[chosen.model]}, ${subject}. `), adviceInWords(chosen.model, chosen.topic));
  const scope = caption(
    covers(chosen.model),
    data.isMasked && "The curve leaves unverified tags out, which flatters low thresholds. The advice takes those that a lower one would add to be wrong.",
    leftOut("curves", "curves, of the costliest topics", "threshold_curve"),
  );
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
  const thresholds = [...points.map(point => point.threshold), advice?.present ?? points[0].threshold];
  const reach = [Math.min(0, ...thresholds), Math.max(1, ...thresholds)];
  const middle = (reach[0] + reach[1]) / 2;
  const marks = markedThresholds(advice).map(([name, x]) => ({ x, label: `${name} ${x}`, isLate: x > middle }));
  const tip = point => [`Threshold ${point.threshold}`, ...lines.map(([key, title]) => `${title}: ${number(point[key])}`)];
  return lineChart({
    label: "Precision, recall and F1 at each threshold. The table below has the values.",
    points: lines.flatMap(([key], series) => points.map(point => ({ x: point.threshold, y: point[key], series }))),
    tips: points.map(point => ({ x: point.threshold, text: tip(point).join("\n") })),
    marks,
    reach,
    x: { type: "quantitative", title: "Threshold" },
    y: { title: null, scale: { domain: [0, 1] } },
  });
}

function drawPoints(view) {
  const { model, isIts } = chosenCurve(view);
  if (data.inDoubt[model]) return [caption("Nothing can be promised while the model is in doubt.")];
  const rows = tables.points.filter(isIts);
  const whyNone = row => (row.threshold === null ? "none that was tried reaches it" : "too few tags to be sure");
  const withRecall = (threshold, recall) => row => [
    String(row[threshold] ?? "none"),
    element("small", {}, row[threshold] === null ? whyNone(row) : `recall ${number(row[recall])}`),
  ];
  const columns = [
    { title: "Target", isText: true, cell: row => `Precision ${row.min_precision}` },
    { title: "Safe threshold", cell: withRecall("safe_threshold", "safe_recall") },
    { title: "Lowest that shows it", cell: withRecall("threshold", "recall") },
  ];
  if (!rows.length) return [caption("This topic's are not in the page. Any are in operating_points.parquet.")];
  return [table(columns, rows), caption("For the curve above. Only the safe one is likely to hold on new articles: its 95% lower bound reaches the target.", "The thresholds that are tried are those of ranking.grid.")];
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
