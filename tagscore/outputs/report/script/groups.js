// How groups of topics do, and which topics are taken for each other.

function drawGroups(view) {
  const model = chosenModel(view);
  const groupings = [...new Set(tables.groups.map(row => row.grouped_by))].sort().map(name => [name, name]);
  const grouping = offer("topics-groups", groupings, view.get("groups"), groups => ({ groups }));
  const rows = ofModel(tables.groups, model).filter(row => row.grouped_by === grouping);
  const metrics = ["micro_precision", "micro_recall", "micro_f1", "macro_f1"];
  const columns = [
    { title: grouping, isText: true, cell: row => topicLabel(row.topic_group, row.group_name) },
    ...modelColumns(model),
    { title: "Topics", cell: row => count(row.topics) },
    { title: "True tags", cell: row => count(row.support) },
    ...metrics.map(metric => ({ title: data.titles[metric], cell: row => number(row[metric]) })),
  ];
  return [
    caption(
      covers(model),
      grouping === "frequency" && "Head, torso and tail are thirds of the true topics, from the commonest.",
      leftOut("groups", "rows", "group_metrics"),
    ),
    ...pagedTable("grouped", view, columns, rows),
  ];
}

/** A row for each pair of topics, and a column for each model. */
function drawConfusions(view) {
  const [model, matches] = [chosenModel(view), searchFor(view)];
  const label = row => `${topicLabel(row.missed, row.missed_name)} → ${topicLabel(row.invented, row.invented_name)}`;
  const rows = ofModel(tables.confusions, model).filter(row => matches(label(row)));
  const pairs = [...Map.groupBy(rows.toSorted((a, b) => b.articles - a.articles), label)];
  const articlesColumn = each => ({
    title: data.models.length > 1 ? data.models[each] : "Articles",
    cell: ([, rows]) => ofModel(rows, each).map(row => count(row.articles)).join() || "–",
  });
  const columns = [
    { title: "Missed → invented instead", isText: true, cell: ([pair]) => pair },
    ...(model === null ? [...data.models.keys()] : [model]).map(articlesColumn),
  ];
  return [
    caption(
      "In how many articles a model took one topic for another.",
      covers(model),
      columns.length > 2 && "A dash means that the pair is not among that model's commonest.",
      "The search applies here too, and the slice does not.",
      leftOut("confusions", "pairs, the commonest", "confusions"),
    ),
    ...pagedTable("confusions", view, columns, pairs),
  ];
}
