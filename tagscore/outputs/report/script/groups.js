// How groups of topics do, and which topics are taken for each other.

function drawGroups(view) {
  const model = chosenModel(view);
  const groupings = [...new Set(tables.groups.map(row => row.grouped_by))].sort().map(name => [name, name]);
  const grouping = offer("topics-groups", groupings, view.get("groups"), groups => ({ groups }));
  const rows = ofModel(tables.groups, model).filter(row => row.grouped_by === grouping).map(withoutUndefined);
  const label = row => topicLabel(row.topic_group, row.group_name);
  const hasUnused = rows.some(row => row.unused_topics);
  const metrics = ["micro_precision", "micro_recall", "micro_f1", "macro_f1"];
  const columns = [
    { key: "name", title: grouping, isText: true, value: label, cell: label },
    ...modelColumns(model),
    numberColumn("topics", "Topics", count),
    ...(hasUnused ? [numberColumn("unused_topics", "Unused", count)] : []),
    numberColumn("support", "True tags", count),
    ...metrics.map(metric => numberColumn(metric, data.titles[metric], number)),
  ];
  return [
    caption(
      covers(model),
      data.isWeighted && "True tags are counted as they are here, and the ratios go by the articles' weights.",
      grouping === "frequency" && "Head, torso and tail are thirds of the true topics, from the commonest.",
      ["level", "branch"].includes(grouping) && "A tag counts for its own topic, and not for that one's parents.",
      hasUnused && `Unused topics are neither true nor predicted, as parents often are. They ${data.unusedTopics}.`,
      leftOut("groups", "rows", "group_metrics"),
    ),
    ...pagedTable("grouped", view, columns, rows),
  ];
}

/** The table has 0 for 0/0, as an average does. An older run does not say what was predicted. */
function withoutUndefined(row) {
  const changes = row.support ? {} : { micro_recall: null };
  if (row.predicted === 0) changes.micro_precision = null;
  if (!row.support && !row.predicted) Object.assign(changes, { micro_precision: null, micro_f1: null, macro_f1: null });
  return { ...row, ...changes };
}

/** A row for each pair of topics, and a column for each model. */
function drawConfusions(view) {
  const [model, matches] = [chosenModel(view), searchFor(view)];
  const label = row => `${topicLabel(row.missed, row.missed_name)} → ${topicLabel(row.invented, row.invented_name)}`;
  const rows = ofModel(tables.confusions, model).filter(row => matches(label(row)));
  const pairs = [...Map.groupBy(rows.toSorted((a, b) => b.articles - a.articles), label)];
  const articlesColumn = each => {
    const most = data.confusionsLeftOut[each];
    const value = ([, rows]) => ofModel(rows, each)[0]?.articles ?? (most ? null : 0);
    const title = data.models.length > 1 ? data.models[each] : "Articles";
    return { key: `model${each}`, title, value, cell: pair => (value(pair) === null ? `at most ${count(most)}` : count(value(pair))) };
  };
  const columns = [
    { key: "pair", title: "Missed → invented instead", isText: true, value: ([pair]) => pair, cell: ([pair]) => pair },
    ...(model === null ? [...data.models.keys()] : [model]).map(articlesColumn),
  ];
  return [
    caption(
      "In how many articles a model took one topic for another.",
      covers(model),
      "The search applies here too, and the slice does not.",
      leftOut("confusions", "pairs, the commonest", "confusions"),
    ),
    ...pagedTable("confusions", view, columns, pairs),
  ];
}
