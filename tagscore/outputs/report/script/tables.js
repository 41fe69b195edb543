// Tables that can be sorted, and that show more rows on demand.

const FIRST_ROWS = 15;
const MORE_ROWS = 50;

/**
 * A column has a `title` and the `cell` of a row, and may be text. `after` may give a row's details,
 * which go beneath it.
 */
function table(columns, rows, { header = column => column.title, after = () => null } = {}) {
  const className = column => (column.isText ? "text" : "");
  const heading = column => {
    const cell = element("th", { className: className(column) }, header(column));
    if (column.order) cell.ariaSort = column.order;
    return cell;
  };
  const cell = (column, row) => {
    const made = element("td", { className: className(column) }, ...[column.cell(row)].flat());
    made.dataset.label = column.title;
    column.decorate?.(made, row);
    return made;
  };
  const lines = rows.flatMap(row => {
    const line = element("tr", {}, ...columns.map(column => cell(column, row)));
    const details = after(row);
    if (!details) return [line];
    const wide = element("td", { className: "text", colSpan: columns.length }, ...details);
    return [line, element("tr", { className: "examples" }, wide)];
  });
  const head = element("thead", {}, element("tr", {}, ...columns.map(heading)));
  const whole = element("table", {}, head, element("tbody", {}, ...lines));
  return element("div", { className: "scrolls" }, whole);
}

/**
 * The first rows, and a button for more. How many are shown is that key of the view, and their
 * order is KEY-sort, like "-cost". A column with a `key` and a row's `value` can be sorted by.
 */
function pagedTable(key, view, columns, rows, { usualOrder = "", after } = {}) {
  const order = view.get(`${key}-sort`) ?? usualOrder;
  const sortedBy = columns.find(column => column.key === order.replace(/^-/, ""));
  const sign = order.startsWith("-") ? -1 : 1;
  if (sortedBy) rows = rows.toSorted(byValue(sortedBy.value, sign));
  const direction = sign > 0 ? "ascending" : "descending";
  columns = columns.map(column => ({ ...column, order: column === sortedBy && direction }));

  const shown = Math.min(rows.length, Number(view.get(key)) || FIRST_ROWS);
  const drawn = table(columns, rows.slice(0, shown), { header: column => sortingButton(key, column), after });
  drawn.id = `${key}-table`;
  const more = element("button", { className: "more" }, "Show more");
  more.onclick = () => {
    changeView({ [key]: shown + MORE_ROWS }, more);
    const next = document.querySelectorAll(`#${key}-table tbody tr:not(.examples)`)[shown];
    const target = next.querySelector("button, a") ?? Object.assign(next, { tabIndex: -1 });
    target.focus();
  };
  const told = rows.length > FIRST_ROWS && `Showing ${count(shown)} of ${count(rows.length)}. `;
  return [drawn, element("p", { className: "quiet" }, told, shown < rows.length && more)];
}

/** Rows without a value come last, either way. */
function byValue(valueOf, sign) {
  return (first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return sign * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  };
}

function sortingButton(key, column) {
  if (!column.key) return column.title;
  const button = element("button", { id: `${key}-by-${column.key}` }, column.title);
  const ascends = column.order ? column.order === "descending" : column.isText;
  button.onclick = () => changeView({ [`${key}-sort`]: `${ascends ? "" : "-"}${column.key}` }, button);
  return button;
}

/** A column of the rows' numbers under that key, which can be sorted by. */
function numberColumn(key, title, format) {
  return { key, title, value: row => row[key], cell: row => format(row[key]) };
}

function modelColumns(model) {
  const column = { title: "Model", isText: true, cell: row => data.models[row.model] };
  return model === null && data.models.length > 1 ? [column] : [];
}

/** A chart's values, for those who cannot hover. It is drawn when it is first opened. */
function asTable(columns, rows) {
  const details = element("details", {}, element("summary", {}, "Show these values as a table"));
  details.addEventListener("toggle", () => details.append(table(columns, rows)), { once: true });
  return details;
}
