// Tables, controls and numbers. Users' text only ever goes into text nodes.

const FIRST_ROWS = 15;
const MORE_ROWS = 50;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child !== null && child !== false));
  return made;
}

function caption(...sentences) {
  return element("p", { className: "quiet" }, sentences.filter(Boolean).join(" "));
}

function count(value) {
  return value === null ? "n/a" : value.toLocaleString("en", { maximumFractionDigits: 1 });
}

/** Three digits that matter, as in the summary. */
function number(value) {
  if (value === null) return "n/a";
  if (value === 0 || (Math.abs(value) >= 0.1 && Math.abs(value) <= 1)) return value.toFixed(3);
  return value.toLocaleString("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
}

function ratio(part, whole) {
  return whole ? part / whole : null;
}

function interval(row) {
  return row.lower === null ? null : `${number(row.lower)} to ${number(row.upper)}`;
}

function topicLabel(topic, name) {
  return name && name !== topic ? `${name} (${topic})` : topic;
}

/** A sentence on the rows that are not in the page, if there are any. */
function leftOut(name, what, file) {
  return fewerThanAll(tables[name].length, data.tables[name].of, what, file);
}

function fewerThanAll(held, all, what, file) {
  return held < all && `This page holds ${count(held)} of ${count(all)} ${what}; all are in ${file}.parquet.`;
}

/** Shows the view's choice in a select, and returns it. `options` are [value, text] pairs. */
function offer(id, options, chosen, changesFor) {
  const select = document.getElementById(id);
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  select.value = options.some(([value]) => value === chosen) ? chosen : options[0]?.[0];
  select.parentNode.hidden = options.length < 2;
  select.onchange = () => changeView(changesFor(select.value), select);
  return select.value;
}

/**
 * A column has a `title` and the `cell` of a row, and may be text. With a `key`, it can be sorted
 * by. `after` may give a row's details, which go beneath it.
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

/** The first rows, and a button for more. How many are shown is that key of the view. */
function pagedTable(key, view, columns, rows, options) {
  const shown = Math.min(rows.length, Number(view.get(key)) || FIRST_ROWS);
  const drawn = table(columns, rows.slice(0, shown), options);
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
