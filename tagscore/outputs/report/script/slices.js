// The values of one slice, the weakest first. Each leads to its topics.

const sliceSizes = new Map(data.sliceSizes);

function valuesOf(slice) {
  return Map.groupBy(tables.slices.filter(row => row.slice === slice), row => row.slice_value);
}

function drawSlices(view) {
  const slices = [...sliceSizes.keys()].map(name => [name, name]);
  const slice = offer("slices-slice", slices, view.get("by"), by => ({ by, values: null }));
  const values = [...valuesOf(slice)];
  const name = ([value]) => {
    const changes = { at: "topics", model: null, slice, value, search: null, open: null, rows: null };
    return tables.topics.length ? viewLink(value, changes) : value;
  };
  const columns = [
    { key: "name", title: slice, isText: true, value: ([value]) => value, cell: name },
    { key: "articles", title: "Articles", value: ([, rows]) => rows[0].articles, cell: ([, rows]) => articlesOf(rows) },
    ...data.models.map(barColumn),
  ];
  return [
    caption(
      `${data.titles[data.mainMetric]}, with a 95% confidence interval where there are enough articles.`,
      data.windows.includes(slice) ? `A window such as last_7d ends on ${data.lastDay}.` : covers(null),
      tables.topics.length && "Choose a value to see its topics.",
      fewerThanAll(values.length, sliceSizes.get(slice), "values, the weakest", "metrics"),
    ),
    ...pagedTable("values", view, columns, values),
  ];
}

/** One number, or else one for each model. */
function articlesOf(rows) {
  if (rows.every(row => row.articles === rows[0].articles)) return count(rows[0].articles);
  return rows.map(row => element("small", {}, `${data.models[row.model]}: ${count(row.articles)}`));
}

function barColumn(title, model) {
  const rowOf = ([, rows]) => ofModel(rows, model)[0] ?? { value: null, lower: null };
  return {
    key: `model${model}`,
    title,
    value: value => rowOf(value).value,
    cell: value => [element("b", {}, number(rowOf(value).value)), element("small", {}, interval(rowOf(value)))],
    decorate: (cell, value) => {
      cell.classList.add("bar");
      cell.style.setProperty("--share", `${100 * rowOf(value).value}%`);
      cell.style.setProperty("--colour", colourOf(model));
    },
  };
}
