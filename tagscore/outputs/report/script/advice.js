// The advised threshold in words: whose it is, and what it would change.

/** Of a topic by its number, or for null of all topics at once. Nothing, if it is held back. */
function adviceFor(model, topic) {
  const rows = topic === null ? tables.advice : tables.topicAdvice.filter(row => row.topic === topic);
  return data.inDoubt[model] ? undefined : ofModel(rows, model)[0];
}

function adviceInWords(model, topic) {
  if (data.inDoubt[model]) return "No threshold is advised while the model is in doubt.";
  const [overall, own] = [adviceFor(model, null), adviceFor(model, topic)];
  if (!(overall && own)) return "Its advised threshold is in thresholds.parquet.";
  const now = own.present === null ? "" : `The present threshold is ${own.present}. `;
  return now + (topic === null ? overallAdvice(overall) : `${whoseThreshold(overall, own)} ${effectOnTopic(own)}`);
}

function objectiveOf({ objective }) {
  return data.titles[objective].replace(/^./, letter => letter.toLowerCase());
}

function overallAdvice(advice) {
  const which = advice.isByTopic
    ? `The common topics are advised thresholds of their own, and the others ${advice.advised}.`
    : `The advised one is ${advice.advised}, for all topics.`;
  if (advice.before === advice.after) return which;
  const change = `That takes ${objectiveOf(advice)} from ${number(advice.before)} to ${number(advice.after)}`;
  return `${which} ${change}, on articles that took no part in the choice${advice.isSure ? "" : ", which is no sure gain"}.`;
}

function whoseThreshold(overall, { advised, isTuned }) {
  const aim = `for the ${objectiveOf(overall)} of all topics together`;
  if (overall.isByTopic && isTuned) return `The advised ${advised} is this topic's own, chosen ${aim}.`;
  const others = overall.isByTopic ? "it has too few true tags for one, and shares that of the rare topics" : "all topics share it";
  return `The advised ${advised} is not this topic's own: ${others}. It is chosen ${aim}.`;
}

function effectOnTopic(counts) {
  const { tp, fp, support, precision, recall } = withRatios(counts);
  if (!support) return `This topic is never true, and would be invented ${count(fp)} times.`;
  if (!tp) return `There, the model finds none of this topic's true tags.`;
  return `There, this topic has a precision of ${number(precision)} and a recall of ${number(recall)}.`;
}
