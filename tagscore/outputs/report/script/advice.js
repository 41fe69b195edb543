// The advised threshold in words: whose it is, and what it would change.

/** Of a topic by its number, or for null of all topics at once. Its `advised` is null if none is. */
function adviceFor(model, topic) {
  const [overall] = ofModel(tables.advice, model);
  const own = topic === null ? overall : ofModel(tables.topicAdvice, model).find(row => row.topic === topic);
  return own && (overall.isAdvised && !data.inDoubt[model] ? own : { ...own, advised: null });
}

function adviceInWords(model, topic) {
  const [[overall], own] = [ofModel(tables.advice, model), adviceFor(model, topic)];
  if (!own) return "Its thresholds are in thresholds.parquet.";
  const now = presentInWords(own);
  if (own.advised === null) return now + whyNoAdvice(model, overall);
  return now + (topic === null ? overallAdvice(overall) : `${whoseThreshold(overall, own)} ${effectOnTopic(own)}`);
}

function presentInWords({ present, wasByTopic }) {
  if (wasByTopic) return `At present, topics have thresholds of their own${present === null ? "" : `, or else ${present}`}. `;
  return present === null ? "" : `The present threshold is ${present}. `;
}

/** Those that a curve can show: on that of all topics at once, only one that they all share. */
function markedThresholds(advice) {
  const marks = { present: advice?.wasByTopic ? null : advice?.present, advised: advice?.isByTopic ? null : advice?.advised };
  return Object.entries(marks).filter(([, threshold]) => typeof threshold === "number");
}

function objectiveOf({ objective }) {
  return data.titles[objective].replace(/^./, letter => letter.toLowerCase());
}

function heldOutChange(advice) {
  const change = `from ${number(advice.before)} to ${number(advice.after)}`;
  return `the ${objectiveOf(advice)} of all topics ${change}, on articles that took no part in the choice.`;
}

function whyNoAdvice(model, overall) {
  if (data.inDoubt[model]) return "No threshold is advised while the model is in doubt.";
  const kept = data.keptPrecisions[model];
  if (kept) return `The model is set to keep a precision of ${kept}, so no other is advised.`;
  const none = "No other is advised, since none gains surely and enough.";
  if (overall.before === overall.after) return none;
  return `${none} The best of those tried would take ${heldOutChange(overall)}`;
}

function overallAdvice(advice) {
  const which = advice.isByTopic
    ? `The common topics are advised thresholds of their own, and the others ${advice.advised}.`
    : `The advised one is ${advice.advised}, for all topics.`;
  return `${which} That takes ${heldOutChange(advice)}`;
}

function whoseThreshold(overall, { advised, isOwn }) {
  const aim = `for the ${objectiveOf(overall)} of all topics together`;
  if (isOwn) return `The advised ${advised} is this topic's own, chosen ${aim}.`;
  const others = overall.isByTopic ? "the rare topics share it" : "all topics share it";
  return `The advised ${advised} is not this topic's own: ${others}. It is chosen ${aim}.`;
}

function effectOnTopic(counts) {
  const { tp, fp, support, precision, recall } = withRatios(counts);
  const start = "With it, among all articles,";
  if (!support) return `${start} this topic, which is never true, is invented ${count(fp)} times.`;
  if (!tp) return `${start} the model finds none of this topic's true tags.`;
  return `${start} this topic has a precision of ${number(precision)} and a recall of ${number(recall)}.`;
}
