// Elements, controls and numbers. Users' text only ever goes into text nodes.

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
